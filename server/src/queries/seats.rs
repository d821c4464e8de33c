//! Who has sat where, and under which name.

use sweepers_game::{Changes, PlayerName, Room, Seat, Step};

use super::SeatQueries;
use super::keys::Keys;
use crate::db::sql::{Statement, sql};
use crate::db::{Result, off_thread};

/// Somebody has taken a seat, or another name.
pub(crate) struct SeatRecord {
    seat: Seat,
    /// A version before that.
    since: u64,
}

/// For a player who is known. Somebody who was a bot once stays one.
pub(super) const RENAME: &str =
    "DO UPDATE SET name = $2, bot = players.bot | $3 WHERE players.name <> $2 OR players.bot < $3";

pub(super) fn note_player(key: &str, name: &PlayerName, is_bot: bool, if_known: &str) -> Statement {
    let note = format!(
        "INSERT INTO players (player, name, bot) VALUES ($1, $2, $3) ON CONFLICT (player) {if_known}"
    );
    sql!(note, key, name.as_str(), is_bot)
}

impl SeatRecord {
    /// Those of the step that `room` has just taken.
    pub fn of_step<'a>(room: &'a Room, changes: &'a Changes) -> impl Iterator<Item = Self> + 'a {
        let seats = changes.named.iter().filter_map(|&player| room.seat(player));
        seats.map(|seat| Self {
            seat: seat.clone(),
            since: room.version() - 1,
        })
    }

    /// Of everybody in a room that has no earlier history.
    pub(super) fn of_room(room: &Room) -> impl Iterator<Item = Self> + '_ {
        room.seats().map(|seat| Self {
            seat: seat.clone(),
            since: room.version(),
        })
    }

    pub(super) fn insert(&self, keys: &Keys, room: i64) -> [Statement; 2] {
        self.statements(keys, room, RENAME)
    }

    fn statements(&self, keys: &Keys, room: i64, if_known: &str) -> [Statement; 2] {
        let Self { seat, since } = self;
        let sit = "INSERT INTO seats (room, player_id, player, since) SELECT room, $2, $3, $4 FROM heads WHERE room = $1
            ON CONFLICT DO NOTHING";
        let player = &keys.of([seat.identity]);
        [
            sql!(sit, room, seat.id.get(), player, *since),
            note_player(player, &seat.name, seat.bot, if_known),
        ]
    }
}

impl SeatQueries<'_> {
    /// A room from before seats were listed, if one is still to be read.
    pub async fn unread_room(self) -> Result<Option<i64>> {
        self.db
            .list(sql!("SELECT room FROM unread_rooms LIMIT 1"))
            .await?
            .first()
            .map(|row| row.int(0))
            .transpose()
    }

    /// Lists the seats in all that is left of such a room's history.
    pub async fn read_seats(self, id: i64) -> Result<()> {
        let span =
            "SELECT version, COALESCE((SELECT MAX(version) FROM log WHERE room = $1), 0) FROM checkpoints
            WHERE room = $1 ORDER BY version LIMIT 1";
        if let Some(span) = self.db.list(sql!(span, id)).await?.first() {
            let first = self.db.checkpoint(id, span.int(0)?).await?;
            let mut room: Room = off_thread(move || first.decode()).await?;
            let last: u64 = span.int(1)?;
            let mut seat_records = Vec::from_iter(SeatRecord::of_room(&room));
            loop {
                // A name that is already kept may be a later one.
                let statements = seat_records
                    .drain(..)
                    .flat_map(|it| it.statements(&self.keys, id, "DO NOTHING"));
                self.db.tidy(statements.collect()).await?;
                if room.version() >= last {
                    break;
                }
                let page = self.db.steps(id, room.version(), last).await?;
                for step in off_thread(move || page.decode::<Step>()).await? {
                    let changes = room.apply(&step);
                    seat_records.extend(SeatRecord::of_step(&room, &changes));
                }
            }
        }
        self.pass_over_room(id).await
    }

    pub async fn pass_over_room(self, id: i64) -> Result<()> {
        self.db
            .tidy(vec![sql!("DELETE FROM unread_rooms WHERE room = $1", id)])
            .await
            .map(drop)
    }
}
