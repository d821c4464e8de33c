//! The table of all seats that were ever taken. It tells where to look in order to erase a player.

use sweepers_game::{Changes, Identity, PlayerId, PlayerName, REFEREE, Room, RoomName, Seat, Step};

use crate::db::sql::{Statement, sql};
use crate::db::{Db, Result, off_thread};
use crate::queries::Keys;
use crate::queries::players::{IfKnown, upsert_player};

/// A seat to store, because a player has taken it or has changed their name. A referee who chats is
/// stored like a seat, so that they can be erased too.
pub(crate) struct SeatRecord {
    player: PlayerId,
    identity: Identity,
    /// The seat's name, and whether it is a bot's. A referee has none.
    profile: Option<(PlayerName, bool)>,
    /// A version of the room that precedes every step about this seat.
    since: u64,
}

impl SeatRecord {
    fn new(seat: &Seat, since: u64) -> Self {
        Self {
            player: seat.id,
            identity: seat.identity,
            profile: Some((seat.name.clone(), seat.bot)),
            since,
        }
    }

    /// The seats that were taken or renamed by the step that `room` has just applied.
    pub fn of_step<'a>(room: &'a Room, changes: &'a Changes) -> impl Iterator<Item = Self> + 'a {
        let since = room.version() - 1;
        // A name that the host has given somebody stays in the room, and out of their profile.
        let named = changes
            .named
            .iter()
            .filter(|&&player| Some(player) != changes.returned);
        let seats = named.filter_map(|&player| room.seat(player));
        let has_referee_spoken = changes.lines.iter().any(|line| line.player == REFEREE);
        let referee = room.referee().filter(|_| has_referee_spoken);
        let referee = referee.map(|identity| Self {
            player: REFEREE,
            identity,
            profile: None,
            since,
        });
        seats.map(move |seat| Self::new(seat, since)).chain(referee)
    }

    /// All seats of a room that has no earlier history.
    pub(super) fn of_room(room: &Room) -> impl Iterator<Item = Self> + '_ {
        room.seats().map(|seat| Self::new(seat, room.version()))
    }

    /// Stores the seat unless it is stored already, and the player's current name.
    pub(super) fn insert(&self, keys: &Keys, room: i64) -> Vec<Statement> {
        self.statements(keys, room, IfKnown::Rename)
    }

    fn statements(&self, keys: &Keys, room: i64, if_known: IfKnown) -> Vec<Statement> {
        let insert = "INSERT INTO seats (room, player_id, player, since)
            SELECT room, $2, $3, $4 FROM heads WHERE room = $1 ON CONFLICT DO NOTHING";
        let key = &keys.full_id(self.identity);
        let mut statements = vec![sql!(insert, room, self.player.get(), key, self.since)];
        if let Some((name, is_bot)) = &self.profile {
            statements.push(upsert_player(key, name, *is_bot, if_known));
        }
        statements
    }
}

/// The queries that [`Store::seats`](crate::queries::Store::seats) returns.
#[derive(Clone, Copy)]
pub(crate) struct SeatQueries<'a> {
    pub db: &'a Db,
    pub keys: Keys,
}

/// Rooms from before format 4 have no rows in `seats`. They are listed in `unread_rooms` until these
/// queries have read their seats from their logs.
impl SeatQueries<'_> {
    /// The key of whoever has or had this seat, or an empty one. The API's id 0 is the referee.
    pub async fn holder(self, room: &RoomName, player_id: u32) -> Result<String> {
        let player = PlayerId::new(player_id).unwrap_or(REFEREE);
        let query = "SELECT player FROM seats WHERE room = (SELECT id FROM rooms WHERE name = $1) AND player_id = $2";
        match self
            .db
            .list(sql!(query, room.as_str(), player.get()))
            .await?
            .first()
        {
            Some(row) => row.string("player"),
            None => Ok(String::new()),
        }
    }

    /// The id of a room whose seats are still to be read, if there is one.
    pub async fn unread_room(self) -> Result<Option<i64>> {
        let query = sql!("SELECT room FROM unread_rooms LIMIT 1");
        let rows = self.db.list(query).await?;
        rows.first().map(|row| row.int("room")).transpose()
    }

    /// Stores the seats in what is left of a room's history, and marks the room as read.
    pub async fn read_seats(self, id: i64) -> Result<()> {
        let query = "SELECT version AS first_version,
                COALESCE((SELECT MAX(version) FROM log WHERE room = $1), 0) AS last_version
            FROM checkpoints WHERE room = $1 ORDER BY version LIMIT 1";
        if let Some(row) = self.db.list(sql!(query, id)).await?.first() {
            let first = self.db.checkpoint(id, row.int("first_version")?).await?;
            let mut room: Room = off_thread(move || first.decode()).await?;
            let last_version: u64 = row.int("last_version")?;
            self.store_old_seats(id, SeatRecord::of_room(&room).collect())
                .await?;
            while room.version() < last_version {
                let page = self.db.steps(id, room.version(), last_version).await?;
                let mut seats = Vec::new();
                for step in off_thread(move || page.decode::<Step>()).await? {
                    let changes = room.apply(&step);
                    seats.extend(SeatRecord::of_step(&room, &changes));
                }
                self.store_old_seats(id, seats).await?;
            }
        }
        self.mark_room_read(id).await
    }

    async fn store_old_seats(self, room: i64, seats: Vec<SeatRecord>) -> Result<()> {
        let mut statements = Vec::new();
        for seat in seats {
            // A name that is already stored may be more recent, so it is kept.
            statements.extend(seat.statements(&self.keys, room, IfKnown::Keep));
        }
        self.db.write_background(statements).await?;
        Ok(())
    }

    /// Marks a room as read.
    pub async fn mark_room_read(self, id: i64) -> Result<()> {
        let delete = sql!("DELETE FROM unread_rooms WHERE room = $1", id);
        self.db.write_background(vec![delete]).await?;
        Ok(())
    }
}
