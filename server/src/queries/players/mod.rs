//! Players' names, profiles and ratings, and the ladder that ranks them.

pub(super) mod dailies;
pub(super) mod races;

use sweepers_api::pb::{self, tag_of};
use sweepers_game::{Day, Identity, Millis, PlayerName, Rating, RoomName, walkout_penalty};

use super::Keys;
use super::access::sanctions::is_banned;
use crate::db::sql::{Row, Statement, sql};
use crate::db::{Db, Result};
use crate::util::clock::unix_ms;

/// The columns that [`PlayerRecord::read`] needs.
const COLUMNS: &str =
    "player, name, bot, rating, deviation, volatility, games, wins, rated_at, ladder_until,
    walkouts, walked_out_at, streak, streak_day";
/// A rank is counted only this far, so that a profile costs the same among any number of players.
const MAX_RANK: u32 = 1_000;
const MAX_RATINGS_SHOWN: u32 = 100;
const MAX_BESTS_SHOWN: u32 = 50;
/// How many players are taken off the ladder in one transaction.
const LADDER_REMOVAL_BATCH: u32 = 1_000;
/// The parts of a rating are stored as whole millionths.
const MILLION: f64 = 1e6;

fn to_millionths(number: f64) -> i64 {
    (number * MILLION).round() as i64
}

fn read_millionths(row: &Row, column: &str) -> Result<f64> {
    Ok(row.int::<i64>(column)? as f64 / MILLION)
}

/// A player's row, adjusted for the time that has passed since it was written.
#[derive(Default)]
pub(crate) struct PlayerRecord {
    pub key: String,
    pub profile: pb::Profile,
    pub rating: Rating,
    /// How much longer they may not search for a race, as the penalty for walking out of one.
    pub barred_for: Millis,
    is_on_ladder: bool,
    /// The rating in millionths, which the ladder is ordered by.
    stored_rating: i64,
}

impl PlayerRecord {
    fn read(row: &Row) -> Result<Self> {
        let key = row.string("player")?;
        let now = unix_ms();
        let last_rating = Rating::new(
            read_millionths(row, "rating")?,
            read_millionths(row, "deviation")?,
            read_millionths(row, "volatility")?,
        );
        let rating = last_rating.after_idling(now.saturating_sub(row.int("rated_at")?));
        // A streak lasts as long as its last day is today or yesterday.
        let streak_day: u32 = row.int("streak_day")?;
        let keeps_streak = streak_day.saturating_add(1) >= Day::at(now).number();
        let profile = pb::Profile {
            name: row.string("name")?,
            bot: row.bool("bot")?,
            rated_games: row.int("games")?,
            rated_wins: row.int("wins")?,
            streak: if keeps_streak { row.int("streak")? } else { 0 },
            ..basic_profile(&key, rating)
        };
        let barred_for = match now.checked_sub(row.int("walked_out_at")?) {
            Some(elapsed) => walkout_penalty(row.int("walkouts")?).saturating_sub(elapsed),
            // The walkout lies in the future, so the clock has been set back. It bars nobody then.
            None => 0,
        };
        Ok(Self {
            key,
            profile,
            rating,
            barred_for,
            is_on_ladder: row.int::<u64>("ladder_until")? > now,
            stored_rating: row.int("rating")?,
        })
    }
}

/// A profile with only the ids and the rating.
fn basic_profile(key: &str, rating: Rating) -> pb::Profile {
    pb::Profile {
        tag: tag_of(key).to_owned(),
        full_id: key.to_owned(),
        rating: rating.value,
        deviation: rating.deviation,
        provisional: rating.is_provisional(),
        ..Default::default()
    }
}

/// A cursor into the ladder: the last player of a page. The next page begins below them.
pub(crate) struct LadderCursor {
    pub rank: u32,
    /// Their rating in millionths.
    pub sort: i64,
    pub key: String,
}

impl LadderCursor {
    pub const FIRST: Self = Self {
        rank: 0,
        sort: i64::MAX,
        key: String::new(),
    };
}

/// What [`upsert_player`] does if the player already has a row.
#[derive(Clone, Copy)]
pub(super) enum IfKnown {
    /// Stores the new name. A player who was ever a bot stays one.
    Rename,
    Keep,
}

/// Gives a player a row.
pub(super) fn upsert_player(
    key: &str,
    name: &PlayerName,
    is_bot: bool,
    if_known: IfKnown,
) -> Statement {
    let upsert = match if_known {
        IfKnown::Rename => {
            "INSERT INTO players (player, name, bot) VALUES ($1, $2, $3) ON CONFLICT (player)
            DO UPDATE SET name = $2, bot = players.bot | $3 WHERE players.name <> $2 OR players.bot < $3"
        }
        IfKnown::Keep => {
            "INSERT INTO players (player, name, bot) VALUES ($1, $2, $3) ON CONFLICT (player)
            DO NOTHING"
        }
    };
    sql!(upsert, key, name.as_str(), is_bot)
}

/// Finds a few players whose key begins with `prefix`, those with the most rated games first.
fn find_by_prefix(prefix: &str) -> Statement {
    let query = format!(
        "SELECT {COLUMNS} FROM players WHERE player >= $1 AND player < $2 ORDER BY games DESC, player LIMIT 8"
    );
    // Keys are hexadecimal, so `g` sorts after any character that can follow the prefix.
    sql!(query, prefix, &format!("{prefix}g"))
}

/// The queries that [`Store::players`](crate::queries::Store::players) returns.
#[derive(Clone, Copy)]
pub(crate) struct PlayerQueries<'a> {
    pub db: &'a Db,
    pub keys: Keys,
}

impl PlayerQueries<'_> {
    /// Finds players by a tag or a whole key. Several can have the same tag.
    pub async fn players_by_key(self, prefix: &str) -> Result<Vec<PlayerRecord>> {
        let rows = self.db.list(find_by_prefix(prefix)).await?;
        rows.iter().map(PlayerRecord::read).collect()
    }

    /// The player who has or had the seat with this id.
    pub async fn player_at(self, room: &RoomName, player_id: u32) -> Result<Option<PlayerRecord>> {
        let query = format!(
            "SELECT {COLUMNS} FROM players WHERE player = (
                SELECT player FROM seats WHERE room = (SELECT id FROM rooms WHERE name = $1) AND player_id = $2
            )"
        );
        let rows = self.db.list(sql!(query, room.as_str(), player_id)).await?;
        rows.first().map(PlayerRecord::read).transpose()
    }

    /// A player's record, or that of a newcomer if they have no row.
    pub async fn player(self, who: Identity) -> Result<PlayerRecord> {
        let key = self.keys.full_id(who);
        match self.db.look_up(find_by_prefix(&key)).await?.first() {
            Some(row) => PlayerRecord::read(row),
            None => Ok(PlayerRecord {
                profile: basic_profile(&key, Rating::default()),
                key,
                ..PlayerRecord::default()
            }),
        }
    }

    pub async fn set_name(self, who: Identity, name: &PlayerName) -> Result<()> {
        let upsert = upsert_player(&self.keys.full_id(who), name, false, IfKnown::Rename);
        self.db.write([upsert]).await?;
        Ok(())
    }

    /// The name that each player last used. It is empty for an unknown player.
    pub async fn names(self, players: impl Iterator<Item = Identity>) -> Result<Vec<String>> {
        let query = "SELECT name FROM players WHERE player = $1";
        let queries = players.map(|who| sql!(query, &self.keys.full_id(who)));
        let mut names = Vec::new();
        for rows in self.db.list_many(queries.collect()).await? {
            names.push(match rows.first() {
                Some(row) => row.string("name")?,
                None => String::new(),
            });
        }
        Ok(names)
    }

    /// A player's profile with their rank, their recent ratings and their personal bests.
    pub async fn full_profile(self, player: PlayerRecord) -> Result<pb::GetProfileResponse> {
        let ratings = "SELECT rating FROM ratings WHERE player = $1 ORDER BY game DESC LIMIT $2";
        // This leaves out the tables `daily-...`, whose names sort before all others.
        let bests = "SELECT score_table, entry,
                (SELECT id FROM replays WHERE room = scores.room AND stage = scores.stage) AS replay_id
            FROM scores WHERE holder = $1 AND week = 0 AND score_table > 'daily.' ORDER BY score_table LIMIT $2";
        // Adding 0 stops the planner from choosing the index on `ladder_until` over that on the rating.
        let is_banned = is_banned("players.player", "$1");
        let ahead = format!("SELECT COUNT(*) AS players_ahead FROM (
            SELECT 1 FROM players WHERE ladder_until > 0 AND ladder_until + 0 > $1 AND (rating, player) > ($2, $3)
            AND NOT {is_banned} ORDER BY rating, player LIMIT $4
        ) AS ahead");
        let max_rank = if player.is_on_ladder { MAX_RANK } else { 0 };
        let queries = [
            sql!(ratings, &player.key, MAX_RATINGS_SHOWN),
            sql!(bests, &player.key, MAX_BESTS_SHOWN),
            sql!(
                ahead,
                unix_ms(),
                player.stored_rating,
                &player.key,
                max_rank
            ),
        ];
        let [ratings, bests, ahead] = self.db.list_array(queries).await?;

        let players_ahead = match ahead.first() {
            Some(row) => row.int("players_ahead")?,
            None => max_rank,
        };
        // The API has 0 for a player without a rank.
        let rank = if players_ahead < max_rank {
            players_ahead + 1
        } else {
            0
        };
        let ratings = ratings
            .iter()
            .rev()
            .map(|row| read_millionths(row, "rating"));
        let bests = bests.iter().map(|row| read_best(row, &player.key));
        Ok(pb::GetProfileResponse {
            ratings: ratings.collect::<Result<_>>()?,
            bests: bests.collect::<Result<_>>()?,
            profile: Some(pb::Profile {
                rank,
                ..player.profile
            }),
        })
    }

    /// A page of the ladder, and the cursor for the next page if there is one.
    pub async fn ladder(
        self,
        after: LadderCursor,
        limit: u32,
    ) -> Result<(Vec<pb::Profile>, Option<LadderCursor>)> {
        let is_banned = is_banned("players.player", "$4");
        let query = format!(
            "SELECT {COLUMNS} FROM players WHERE ladder_until > 0 AND (rating, player) < ($1, $2) AND NOT {is_banned}
             ORDER BY rating DESC, player DESC LIMIT $3"
        );
        let query = sql!(query, after.sort, &after.key, limit + 1, unix_ms());
        let rows = self.db.list(query).await?;
        let mut cursor = after;
        let mut profiles = Vec::new();
        for row in rows.iter().take(limit as usize) {
            let player = PlayerRecord::read(row)?;
            cursor.sort = player.stored_rating;
            cursor.key = player.key;
            // A player whose time on the ladder is up stays in the index until `remove_expired_from_ladder` runs.
            if player.is_on_ladder {
                cursor.rank = cursor.rank.saturating_add(1);
                profiles.push(pb::Profile {
                    rank: cursor.rank,
                    ..player.profile
                });
            }
        }
        let has_more = rows.len() > limit as usize;
        Ok((profiles, has_more.then_some(cursor)))
    }

    /// Removes from the ladder's index a batch of players whose time on it is up. Returns whether there
    /// were any.
    pub async fn remove_expired_from_ladder(self) -> Result<bool> {
        let query =
            "SELECT player FROM players WHERE ladder_until > 0 AND ladder_until <= $1 LIMIT $2";
        let remove = "UPDATE players SET ladder_until = 0 WHERE player = $1 AND ladder_until <= $2";
        let now = unix_ms();
        let expired = self.db.list(sql!(query, now, LADDER_REMOVAL_BATCH)).await?;
        let mut removals = Vec::new();
        for row in &expired {
            removals.push(sql!(remove, &row.string("player")?, now));
        }
        self.db.write_background(removals).await?;
        Ok(!expired.is_empty())
    }
}

fn read_best(row: &Row, holder: &str) -> Result<pb::PersonalBest> {
    let score = pb::HighScore {
        holder: holder.to_owned(),
        replay_id: row.string("replay_id")?,
        ..row.message("entry")?
    };
    Ok(pb::PersonalBest {
        table: row.string("score_table")?,
        score: Some(score),
    })
}
