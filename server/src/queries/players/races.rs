//! Rated races, and their effect on ratings.
//!
//! A player's row in `racing` is inserted together with the room, and deleted by the commit that
//! settles the race. So a rating is at stake in one race at a time, and each race changes it once.

use sweepers_game::{Day, Identity, Racer, Room, RoomName};

use super::to_millionths;
use crate::db::sql::{Statement, sql};
use crate::db::{Db, DbError, Result};
use crate::queries::Keys;
use crate::util::clock::unix_ms;

/// A player's count of walkouts starts over after this long without one.
const WALKOUTS_FORGIVEN_AFTER_MS: u64 = Day::MS;
/// SQL for whether the player with the key `$1` is still in the race `$2`. Erasing a player ends that too.
const IS_RACING: &str = "EXISTS (SELECT 1 FROM racing WHERE player = $1 AND room_name = $2)";

/// Enters the players of a new room in its race, if it is rated. If one of them is in another race,
/// this fails, and so does creating the room.
pub(in crate::queries) fn enter(keys: &Keys, name: &RoomName, room: &Room) -> Vec<Statement> {
    let enter = "INSERT INTO racing (player, room_name) VALUES ($1, $2)";
    if !room.kind().is_rated() {
        return Vec::new();
    }
    room.seats()
        .map(|seat| sql!(enter, &keys.full_id(seat.identity), name.as_str()))
        .collect()
}

/// Stores a racer's new rating and any walkout, and frees them for another race.
pub(in crate::queries) fn settle(keys: &Keys, name: &RoomName, racer: &Racer) -> Vec<Statement> {
    let player = &keys.full_id(racer.identity);
    let room = name.as_str();
    let now = unix_ms();
    let mut statements = Vec::new();
    if let Some(rating) = racer.after {
        let rate = format!(
            "UPDATE players SET rating = $3, deviation = $4, volatility = $5, games = games + 1, wins = wins + $6,
             rated_at = $7, ladder_until = $8 WHERE player = $1 AND {IS_RACING}"
        );
        let [value, deviation, volatility] =
            [rating.value, rating.deviation, rating.volatility].map(to_millionths);
        let has_won = rating.value > racer.before.value;
        let ladder_until = rating.time_on_ladder().map_or(0, |time| now + time);
        statements.push(sql!(
            rate,
            player,
            room,
            value,
            deviation,
            volatility,
            has_won,
            now,
            ladder_until
        ));
        let add_to_history = format!(
            "INSERT INTO ratings (player, game, rating) SELECT player, games, rating FROM players WHERE player = $1 AND {IS_RACING}"
        );
        statements.push(sql!(add_to_history, player, room));
    }
    if racer.walked_out {
        let count = format!(
            "UPDATE players SET walkouts = CASE WHEN walked_out_at < $3 THEN 1 ELSE walkouts + 1 END, walked_out_at = $4
             WHERE player = $1 AND {IS_RACING}"
        );
        statements.push(sql!(
            count,
            player,
            room,
            now.saturating_sub(WALKOUTS_FORGIVEN_AFTER_MS),
            now
        ));
    }
    statements.push(release(player, name));
    statements
}

/// Notes that two players have had a rated race, and forgets the races that no longer count.
pub(in crate::queries) fn note_meeting(keys: &Keys, racers: [Identity; 2]) -> [Statement; 2] {
    let now = unix_ms();
    [
        sql!(
            "INSERT INTO meetings (pair, raced_at) VALUES ($1, $2)",
            &pair_key(keys, racers),
            now
        ),
        sql!(
            "DELETE FROM meetings WHERE raced_at < $1",
            now.saturating_sub(Day::MS)
        ),
    ]
}

fn pair_key(keys: &Keys, mut racers: [Identity; 2]) -> String {
    racers.sort_unstable();
    keys.of(racers)
}

fn release(player: &str, name: &RoomName) -> Statement {
    sql!(
        "DELETE FROM racing WHERE player = $1 AND room_name = $2",
        player,
        name.as_str()
    )
}

/// The queries that [`Store::races`](crate::queries::Store::races) returns.
#[derive(Clone, Copy)]
pub(crate) struct RaceQueries<'a> {
    pub db: &'a Db,
    pub keys: Keys,
}

impl RaceQueries<'_> {
    /// The room of a player's race that is not settled yet, if they have one.
    pub async fn open_race(self, who: Identity) -> Result<Option<RoomName>> {
        let query = "SELECT room_name FROM racing WHERE player = $1";
        let query = sql!(query, &self.keys.full_id(who));
        let Some(row) = self.db.look_up(query).await?.pop() else {
            return Ok(None);
        };
        match RoomName::new(&row.string("room_name")?) {
            Ok(name) => Ok(Some(name)),
            Err(error) => Err(DbError::Damaged(error.to_string())),
        }
    }

    /// How many rated races two players have had against each other within the last day.
    pub async fn recent_meetings(self, racers: [Identity; 2]) -> Result<u32> {
        let query = "SELECT COUNT(*) AS races FROM meetings WHERE pair = $1 AND raced_at >= $2";
        let since = unix_ms().saturating_sub(Day::MS);
        let rows = self
            .db
            .look_up(sql!(query, &pair_key(&self.keys, racers), since))
            .await?;
        rows.first().map_or(Ok(0), |row| row.int("races"))
    }

    /// Frees a player from a race that will never be settled, because its room was closed.
    pub async fn release_racer(self, who: Identity, name: &RoomName) -> Result<()> {
        let delete = release(&self.keys.full_id(who), name);
        self.db.write([delete]).await?;
        Ok(())
    }
}
