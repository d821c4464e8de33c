//! Creating, finding, listing and closing rooms.

pub(super) mod log;
pub(super) mod seats;

use prost::Message;
use sweepers_api::pb;
use sweepers_game::{Room, RoomKind, RoomName, Step};

use seats::SeatRecord;

use super::Keys;
use super::access::sanctions;
use super::players::races;
use crate::db::log::Checkpoint;
use crate::db::sql::{Dialect, Rows, Statement, sql};
use crate::db::{self, Db, LogName, Result, leases};
use crate::util::clock::{DAY_MS, unix_ms};

/// A room's entry in the list of rooms.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct RoomListing {
    pub settings: pb::Settings,
    pub players: u32,
}

impl RoomListing {
    pub fn new(room: &Room, players: u32) -> Self {
        Self {
            settings: room.settings().into(),
            players,
        }
    }

    /// Stores the entry, and marks the room as active. The statement returns a row if the room exists.
    fn update(&self, keys: &Keys, room: i64, kind: RoomKind) -> Statement {
        // The lobby never counts as idle.
        let active_at = if kind == RoomKind::Lobby {
            u64::MAX
        } else {
            unix_ms()
        };
        let Self { settings, players } = *self;
        // The creator is set once, so that it stays blank after they have been erased.
        let list = "UPDATE rooms SET listed = $1, players = $2, settings = $3, active_at = $4,
            creator = COALESCE(creator, $6)
            WHERE id = $5 RETURNING 1";
        let creator = kind
            .creator()
            .map(|who| keys.full_id(who))
            .unwrap_or_default();
        sql!(
            list,
            !settings.unlisted,
            players,
            settings.encode_to_vec(),
            active_at,
            room,
            &creator
        )
    }
}

/// The queries that [`Store::rooms`](crate::queries::Store::rooms) returns.
#[derive(Clone, Copy)]
pub(crate) struct RoomQueries<'a> {
    pub db: &'a Db,
    pub keys: Keys,
}

impl RoomQueries<'_> {
    /// Creates a room. Returns the size of its first checkpoint, or `None` if the name is taken.
    pub async fn create_room(self, name: &RoomName, room: &Room) -> Result<Option<usize>> {
        let first = Checkpoint::new(room, room.version(), room.stage().number)?;
        let (id, mut statements) = db::log::begin(&LogName::from(name), &first);
        for seat in SeatRecord::of_room(room) {
            statements.extend(seat.insert(&self.keys, id));
        }
        statements.extend(races::enter(&self.keys, name, room));
        statements.push(RoomListing::new(room, 0).update(&self.keys, id, room.kind()));
        let is_created = !self.db.write(statements).await?.is_empty();
        Ok(is_created.then_some(first.bytes()))
    }

    /// The step that took a room to `version`. `None` if retention has deleted it.
    pub async fn room_step(self, name: &RoomName, version: u64) -> Result<Option<Step>> {
        let find = "SELECT version, steps FROM log
            WHERE room = (SELECT id FROM rooms WHERE name = $1) AND version >= $2 ORDER BY version LIMIT 1";
        let rows = self.db.look_up(sql!(find, name.as_str(), version)).await?;
        let find_step = move |rows: Rows| {
            let Some(commit) = rows.first() else {
                return Ok(None);
            };
            let later_steps = commit.int::<u64>("version")? - version;
            let steps: Vec<Step> = commit.decode("steps")?;
            Ok(steps.into_iter().nth_back(later_steps as usize))
        };
        db::log::decode(rows, find_step).await
    }

    pub async fn find_room(self, name: &RoomName) -> Result<Option<RoomListing>> {
        let query = "SELECT settings, players FROM rooms WHERE name = $1";
        let Some(row) = self.db.look_up(sql!(query, name.as_str())).await?.pop() else {
            return Ok(None);
        };
        Ok(Some(RoomListing {
            settings: row.message("settings")?,
            players: row.int("players")?,
        }))
    }

    /// The rules of a room that anybody may find in the list.
    pub async fn listed_room(self, name: &RoomName) -> Result<Option<pb::Settings>> {
        let query = format!(
            "SELECT settings FROM rooms WHERE name = $1 AND {}",
            is_shown("$2")
        );
        let rows = self.db.list(sql!(query, name.as_str(), unix_ms())).await?;
        rows.first().map(|row| row.message("settings")).transpose()
    }

    /// The name of the room with this id, or `None` if it is closed.
    pub async fn room_name(self, id: i64) -> Result<Option<RoomName>> {
        let query = "SELECT name FROM rooms WHERE id = $1 AND name IS NOT NULL";
        match self.db.list(sql!(query, id)).await?.first() {
            Some(row) => Ok(RoomName::new(&row.string("name")?).ok()),
            None => Ok(None),
        }
    }

    /// Frees the room's name, and raises its epoch so that its writer can commit nothing more. Returns
    /// false if there is no such room.
    pub async fn close_room(self, name: &RoomName) -> Result<bool> {
        let fence = "UPDATE heads SET epoch = epoch + 1 WHERE room = (SELECT id FROM rooms WHERE name = $1)";
        let close =
            "UPDATE rooms SET name = NULL, listed = 0, active_at = $2 WHERE name = $1 RETURNING 1";
        let statements = [
            sql!(fence, name.as_str()),
            sql!(close, name.as_str(), unix_ms()),
        ];
        let closed = self.db.write(statements).await?;
        Ok(!closed.is_empty())
    }

    /// Sets the listed number of players to 0 everywhere. A server that has the database to itself does
    /// this when it starts, since nobody can be in a room then.
    pub async fn reset_player_counts(self) -> Result<()> {
        let update = "UPDATE rooms SET players = 0 WHERE active_at > $1 AND players > 0";
        self.db.write([sql!(update, listed_since())]).await?;
        Ok(())
    }

    /// A page of the listed rooms, with the occupied ones first and then by name. It begins after the
    /// room that the cursor describes.
    pub async fn list_rooms(
        self,
        (after_is_vacant, after_name): (bool, String),
        limit: u32,
    ) -> Result<Vec<pb::RoomSummary>> {
        let players = match self.db.dialect {
            Dialect::Sqlite => "players".to_owned(),
            // A count is only valid while the node that wrote it holds its lease.
            Dialect::Postgres => format!(
                "CASE WHEN players > 0 AND EXISTS (SELECT 1 FROM heads JOIN nodes ON nodes.id = owner
                 WHERE room = rooms.id AND expires_at > {}) THEN players ELSE 0 END",
                leases::now(self.db.dialect)
            ),
        };
        let is_shown = is_shown("$5");
        let list = format!(
            "SELECT name, settings, players FROM (
                SELECT *, CAST(CASE players WHEN 0 THEN 1 ELSE 0 END AS BIGINT) AS vacant FROM (
                    SELECT name, settings, {players} AS players FROM rooms
                    WHERE active_at > $1 AND {is_shown}
                ) AS counted
            ) AS active WHERE (vacant, name) > ($2, $3) ORDER BY vacant, name LIMIT $4"
        );
        let list = sql!(
            list,
            listed_since(),
            after_is_vacant,
            &after_name,
            limit,
            unix_ms()
        );
        let rows = self.db.list(list).await?;
        rows.iter()
            .map(|row| {
                Ok(pb::RoomSummary {
                    room: row.string("name")?,
                    settings: Some(row.message("settings")?),
                    players: row.int("players")?,
                })
            })
            .collect()
    }
}

/// SQL for whether a row of `rooms` may be shown to anybody. `now` is the parameter that has the time.
fn is_shown(now: &str) -> String {
    format!("listed = 1 AND NOT {}", sanctions::hides_room_name(now))
}

/// Rooms that were last used before this are in no list.
fn listed_since() -> u64 {
    unix_ms().saturating_sub(DAY_MS)
}

/// A room's log has the room's name.
impl From<&RoomName> for LogName {
    fn from(room: &RoomName) -> Self {
        Self::new(room.as_str())
    }
}
