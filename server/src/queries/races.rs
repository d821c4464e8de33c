//! Rated races. A player's row in `racing` is made with the room, and goes in the commit that settles
//! it. So a rating is at stake in one race at a time, and changes once.

use sweepers_game::{Day, Identity, Racer, Room, RoomName};

use super::RaceQueries;
use super::keys::Keys;
use super::players::in_millionths;
use crate::clock::unix_ms;
use crate::db::sql::{Statement, sql};
use crate::db::{DbError, Result};

/// Walking out is forgiven after this long without doing so.
const FORGIVEN_AFTER: u64 = Day::MS;
/// Holds while the player with the key `$1` is in the race `$2`. Being erased ends that too.
const IS_RACING: &str = "EXISTS (SELECT 1 FROM racing WHERE player = $1 AND room_name = $2)";

/// Fails, and with it the making of the room, if either is in another race.
pub(super) fn enter(keys: &Keys, name: &RoomName, room: &Room) -> Vec<Statement> {
    let enter = "INSERT INTO racing (player, room_name) VALUES ($1, $2)";
    let racers = room.seats().filter(|_| room.kind().is_rated());
    racers
        .map(|seat| sql!(enter, &keys.of([seat.identity]), name.as_str()))
        .collect()
}

pub(super) fn settle(keys: &Keys, name: &RoomName, racer: &Racer) -> Vec<Statement> {
    let (player, room, now, mut statements) = (
        &keys.of([racer.identity]),
        name.as_str(),
        unix_ms(),
        Vec::new(),
    );
    if let Some(rating) = racer.after {
        let rate = format!(
            "UPDATE players SET rating = $3, deviation = $4, volatility = $5, games = games + 1, wins = wins + $6,
             rated_at = $7, ladder_until = $8 WHERE player = $1 AND {IS_RACING}"
        );
        let [value, deviation, volatility] =
            [rating.value, rating.deviation, rating.volatility].map(in_millionths);
        let (has_won, ladder_until) = (
            rating.value > racer.before.value,
            rating.time_on_ladder().map_or(0, |time| now + time),
        );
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
        let chart = format!(
            "INSERT INTO ratings (player, game, rating) SELECT player, games, rating FROM players WHERE player = $1 AND {IS_RACING}"
        );
        statements.push(sql!(chart, player, room));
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
            now.saturating_sub(FORGIVEN_AFTER),
            now
        ));
    }
    statements.push(release(player, name));
    statements
}

fn release(player: &str, name: &RoomName) -> Statement {
    sql!(
        "DELETE FROM racing WHERE player = $1 AND room_name = $2",
        player,
        name.as_str()
    )
}

impl RaceQueries<'_> {
    /// The race that is not settled yet, if somebody is in one.
    pub async fn open_race(self, who: Identity) -> Result<Option<RoomName>> {
        let found = self
            .db
            .look_up(sql!(
                "SELECT room_name FROM racing WHERE player = $1",
                &self.keys.of([who])
            ))
            .await?;
        let name = |text: String| {
            RoomName::new(&text).map_err(|error| DbError::Damaged(error.to_string()))
        };
        found.first().map(|row| name(row.text(0)?)).transpose()
    }

    /// For a race whose room was closed, so that it will never be settled.
    pub async fn release_racer(self, who: Identity, name: &RoomName) -> Result<()> {
        self.db
            .write([release(&self.keys.of([who]), name)])
            .await
            .map(drop)
    }
}
