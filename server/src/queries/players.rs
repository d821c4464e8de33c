//! Profiles and the ladder.

use sweepers_api::pb::{self, tag_of};
use sweepers_game::{Day, Identity, Millis, PlayerName, Rating, RoomName, walkout_penalty};

use super::PlayerQueries;
use super::seats::{RENAME, note_player};
use crate::clock::unix_ms;
use crate::db::Result;
use crate::db::engine::Job;
use crate::db::sql::{Row, Statement, sql};

/// The columns that [`PlayerRecord::read`] takes.
const COLUMNS: &str =
    "player, name, bot, rating, deviation, volatility, games, wins, rated_at, ladder_until,
    walkouts, walked_out_at, streak, streak_day";
/// A place is counted only this far, so that a profile costs the same among any number of players.
const RANKS_COUNTED: u32 = 1_000;
const RATINGS_SHOWN: u32 = 100;
const BESTS_SHOWN: u32 = 50;
/// Players who are taken off the ladder in one transaction.
const LAPSED_AT_ONCE: u32 = 1_000;
const MILLIONTHS: f64 = 1e6;

pub(super) fn in_millionths(number: f64) -> i64 {
    (number * MILLIONTHS).round() as i64
}

fn fraction(row: &Row, column: usize) -> Result<f64> {
    Ok(row.int::<i64>(column)? as f64 / MILLIONTHS)
}

/// What is kept about somebody, as it stands now.
#[derive(Default)]
pub(crate) struct PlayerRecord {
    pub key: String,
    pub profile: pb::Profile,
    pub rating: Rating,
    /// How long they may not search, for walking out.
    pub barred_for: Millis,
    is_on_ladder: bool,
    /// The rating as it is stored, which the ladder is ordered by.
    sort: i64,
}

impl PlayerRecord {
    fn read(row: &Row) -> Result<Self> {
        let (key, now) = (row.text(0)?, unix_ms());
        let stored = Rating::new(fraction(row, 3)?, fraction(row, 4)?, fraction(row, 5)?);
        let rating = stored.after_idling(now.saturating_sub(row.int(8)?));
        let keeps_streak = row.int::<u32>(13)?.saturating_add(1) >= Day::at(now).number();
        let profile = pb::Profile {
            name: row.text(1)?,
            bot: row.int::<u8>(2)? == 1,
            rated_games: row.int(6)?,
            rated_wins: row.int(7)?,
            streak: if keeps_streak { row.int(12)? } else { 0 },
            ..profile(&key, rating)
        };
        // A walkout seems to lie in the future after the clock has been set back. It bars nobody then.
        let barred_for = match now.checked_sub(row.int(11)?) {
            Some(since_walkout) => walkout_penalty(row.int(10)?).saturating_sub(since_walkout),
            None => 0,
        };
        Ok(Self {
            key,
            profile,
            rating,
            barred_for,
            is_on_ladder: row.int::<u64>(9)? > now,
            sort: row.int(3)?,
        })
    }
}

fn profile(key: &str, rating: Rating) -> pb::Profile {
    pb::Profile {
        tag: tag_of(key).to_owned(),
        full_id: key.to_owned(),
        rating: rating.value,
        deviation: rating.deviation,
        provisional: rating.is_provisional(),
        ..Default::default()
    }
}

/// Where a page of the ladder ends. The next begins below it.
pub(crate) struct LadderPage {
    pub rank: u32,
    pub sort: i64,
    pub key: String,
}

impl LadderPage {
    pub const FIRST: Self = Self {
        rank: 0,
        sort: i64::MAX,
        key: String::new(),
    };
}

/// Finds those whose key begins with `start`, the busiest first. Two can have the same tag.
fn by_key(start: &str) -> Statement {
    let find = format!(
        "SELECT {COLUMNS} FROM players WHERE player >= $1 AND player < $2 ORDER BY games DESC, player LIMIT 8"
    );
    sql!(find, start, &format!("{start}g"))
}

impl PlayerQueries<'_> {
    /// `start` is a tag, or a whole key.
    pub async fn players_by_key(self, start: &str) -> Result<Vec<PlayerRecord>> {
        self.db
            .list(by_key(start))
            .await?
            .iter()
            .map(PlayerRecord::read)
            .collect()
    }

    /// Whoever has or had the seat with this id.
    pub async fn player_at(self, room: &RoomName, player_id: u32) -> Result<Option<PlayerRecord>> {
        let find = format!(
            "SELECT {COLUMNS} FROM players WHERE player = (
                SELECT player FROM seats WHERE room = (SELECT id FROM rooms WHERE name = $1) AND player_id = $2
            )"
        );
        self.db
            .list(sql!(find, room.as_str(), player_id))
            .await?
            .first()
            .map(PlayerRecord::read)
            .transpose()
    }

    /// A newcomer's, if nothing is kept.
    pub async fn player(self, who: Identity) -> Result<PlayerRecord> {
        let key = self.keys.of([who]);
        let newcomer = || {
            Ok(PlayerRecord {
                profile: profile(&key, Rating::default()),
                key: key.clone(),
                ..PlayerRecord::default()
            })
        };
        self.db
            .look_up(by_key(&key))
            .await?
            .first()
            .map_or_else(newcomer, PlayerRecord::read)
    }

    pub async fn set_name(self, who: Identity, name: &PlayerName) -> Result<()> {
        self.db
            .write([note_player(&self.keys.full_id(who), name, false, RENAME)])
            .await
            .map(drop)
    }

    /// The name that each last played under, or an empty one.
    pub async fn names(self, players: impl Iterator<Item = Identity>) -> Result<Vec<String>> {
        let find = |who| {
            sql!(
                "SELECT name FROM players WHERE player = $1",
                &self.keys.of([who])
            )
        };
        let found = self
            .db
            .lists
            .offer(Job::new(Vec::from_iter(players.map(find))))
            .await?;
        found
            .iter()
            .map(|rows| rows.first().map_or(Ok(String::new()), |row| row.text(0)))
            .collect()
    }

    pub async fn whole_profile(self, player: PlayerRecord) -> Result<pb::GetProfileResponse> {
        let ratings = "SELECT rating FROM ratings WHERE player = $1 ORDER BY game DESC LIMIT $2";
        // The daily tables come before all others.
        let bests = "SELECT score_table, entry, (SELECT id FROM replays WHERE room = scores.room AND stage = scores.stage)
            FROM scores WHERE holder = $1 AND week = 0 AND score_table > 'daily.' ORDER BY score_table LIMIT $2";
        // Adding 0 keeps the planner on the index by rating.
        let ahead = "SELECT COUNT(*) FROM (
            SELECT 1 FROM players WHERE ladder_until > 0 AND ladder_until + 0 > $1 AND (rating, player) > ($2, $3)
            ORDER BY rating, player LIMIT $4
        ) AS ahead";
        let counted = if player.is_on_ladder {
            RANKS_COUNTED
        } else {
            0
        };
        let job = Job::new([
            sql!(ratings, &player.key, RATINGS_SHOWN),
            sql!(bests, &player.key, BESTS_SHOWN),
            sql!(ahead, unix_ms(), player.sort, &player.key, counted),
        ]);
        let found = self.db.lists.offer(job).await?;
        let ahead: u32 = found[2].first().map_or(Ok(counted), |row| row.int(0))?;
        let best = |row: &Row| {
            let score = pb::HighScore {
                holder: player.key.clone(),
                replay_id: row.text(2)?,
                ..row.message(1)?
            };
            Ok(pb::PersonalBest {
                table: row.text(0)?,
                score: Some(score),
            })
        };
        Ok(pb::GetProfileResponse {
            ratings: found[0]
                .iter()
                .rev()
                .map(|row| fraction(row, 0))
                .collect::<Result<_>>()?,
            bests: found[1].iter().map(best).collect::<Result<_>>()?,
            profile: Some(pb::Profile {
                rank: if ahead < counted { ahead + 1 } else { 0 },
                ..player.profile
            }),
        })
    }

    /// A page, and where it ends if another follows.
    pub async fn ladder(
        self,
        after: LadderPage,
        limit: u32,
    ) -> Result<(Vec<pb::Profile>, Option<LadderPage>)> {
        let page = format!(
            "SELECT {COLUMNS} FROM players WHERE ladder_until > 0 AND (rating, player) < ($1, $2)
             ORDER BY rating DESC, player DESC LIMIT $3"
        );
        let rows = self
            .db
            .list(sql!(page, after.sort, &after.key, limit + 1))
            .await?;
        let (mut end, mut players) = (after, Vec::new());
        for row in rows.iter().take(limit as usize) {
            let PlayerRecord {
                key,
                profile,
                sort,
                is_on_ladder,
                ..
            } = PlayerRecord::read(row)?;
            end = LadderPage {
                rank: end.rank.saturating_add(is_on_ladder.into()),
                sort,
                key,
            };
            players.extend(is_on_ladder.then_some(pb::Profile {
                rank: end.rank,
                ..profile
            }));
        }
        Ok((players, (rows.len() > limit as usize).then_some(end)))
    }

    /// Takes some of those whose time is up out of the ladder's index. Returns whether there were any.
    pub async fn tidy_ladder(self) -> Result<bool> {
        let lapsed =
            "SELECT player FROM players WHERE ladder_until > 0 AND ladder_until <= $1 LIMIT $2";
        let (now, mut updates) = (unix_ms(), Vec::new());
        for row in self.db.list(sql!(lapsed, now, LAPSED_AT_ONCE)).await? {
            updates.push(sql!(
                "UPDATE players SET ladder_until = 0 WHERE player = $1 AND ladder_until <= $2",
                &row.text(0)?,
                now
            ));
        }
        self.db.tidy(updates).await
    }
}
