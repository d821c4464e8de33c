//! Which rooms there are.

use prost::Message;
use sweepers_api::pb;
use sweepers_game::{Room, RoomKind, RoomName, Step};

use super::{RoomQueries, SeatRecord, races};
use crate::clock::{DAY_MS, unix_ms};
use crate::db::LogName;
use crate::db::log::{self, Checkpoint};
use crate::db::sql::{Dialect, Statement, sql};
use crate::db::{Result, leases, off_thread};

/// What the list of rooms says of one.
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

    /// Returns a row if there is such a room.
    pub(super) fn update(&self, room: i64, kind: RoomKind) -> Statement {
        // The lobby never counts as idle.
        let active_at = if kind == RoomKind::Lobby {
            u64::MAX
        } else {
            unix_ms()
        };
        let Self { settings, players } = *self;
        let list = "UPDATE rooms SET listed = $1, players = $2, settings = $3, active_at = $4 WHERE id = $5 RETURNING 1";
        sql!(
            list,
            !settings.unlisted,
            players,
            settings.encode_to_vec(),
            active_at,
            room
        )
    }
}

impl RoomQueries<'_> {
    /// Returns the size of its first checkpoint, or `None` if the name is taken.
    pub async fn create_room(self, name: &RoomName, room: &Room) -> Result<Option<usize>> {
        let first = Checkpoint::new(room, room.version(), room.stage().number)?;
        let (id, mut statements) = log::begin(&LogName::from(name), &first);
        statements
            .extend(SeatRecord::of_room(room).flat_map(|arrival| arrival.insert(&self.keys, id)));
        statements.extend(races::enter(&self.keys, name, room));
        statements.push(RoomListing::new(room, 0).update(id, room.kind()));
        let is_made = !self.db.write(statements).await?.is_empty();
        Ok(is_made.then_some(first.bytes()))
    }

    /// The step that took a room to `version`. `None` if retention has deleted it.
    pub async fn room_step(self, name: &RoomName, version: u64) -> Result<Option<Step>> {
        let find = "SELECT version, steps FROM log
            WHERE room = (SELECT id FROM rooms WHERE name = $1) AND version >= $2 ORDER BY version LIMIT 1";
        let Some(commit) = self
            .db
            .look_up(sql!(find, name.as_str(), version))
            .await?
            .pop()
        else {
            return Ok(None);
        };
        let later_steps = commit.int::<u64>(0)? - version;
        let steps: Vec<Step> = off_thread(move || commit.decode(1)).await?;
        Ok(steps.into_iter().nth_back(later_steps as usize))
    }

    pub async fn find_room(self, name: &RoomName) -> Result<Option<RoomListing>> {
        let found = self
            .db
            .look_up(sql!(
                "SELECT settings, players FROM rooms WHERE name = $1",
                name.as_str()
            ))
            .await?;
        found
            .first()
            .map(|row| {
                Ok(RoomListing {
                    settings: row.message(0)?,
                    players: row.int(1)?,
                })
            })
            .transpose()
    }

    /// `None` if the room is closed.
    pub async fn room_name(self, id: i64) -> Result<Option<RoomName>> {
        let found = self
            .db
            .list(sql!(
                "SELECT name FROM rooms WHERE id = $1 AND name IS NOT NULL",
                id
            ))
            .await?;
        Ok(found
            .first()
            .map(|row| row.text(0))
            .transpose()?
            .and_then(|name| RoomName::new(&name).ok()))
    }

    /// Frees the name and fences the room's writer. Returns false if there is no such room.
    pub async fn close_room(self, name: &RoomName) -> Result<bool> {
        let fence = "UPDATE heads SET epoch = epoch + 1 WHERE room = (SELECT id FROM rooms WHERE name = $1)";
        let close =
            "UPDATE rooms SET name = NULL, listed = 0, active_at = $2 WHERE name = $1 RETURNING 1";
        Ok(!self
            .db
            .write([
                sql!(fence, name.as_str()),
                sql!(close, name.as_str(), unix_ms()),
            ])
            .await?
            .is_empty())
    }

    /// For a server that has the database to itself, and has just started: nobody is in any room.
    pub async fn empty_listings(self) -> Result<()> {
        let empty = "UPDATE rooms SET players = 0 WHERE active_at > $1 AND players > 0";
        self.db.write([sql!(empty, listed_since())]).await.map(drop)
    }

    /// Listed rooms, occupied ones first, that come after `(is empty, name)` in that order.
    pub async fn list_rooms(
        self,
        after: (bool, String),
        limit: u32,
    ) -> Result<Vec<pb::RoomSummary>> {
        let players = match self.db.dialect {
            Dialect::Sqlite => "players".to_owned(),
            // A count is true only while the node that made it runs.
            Dialect::Postgres => format!(
                "CASE WHEN players > 0 AND EXISTS (SELECT 1 FROM heads JOIN nodes ON nodes.id = owner
                 WHERE room = rooms.id AND expires_at > {}) THEN players ELSE 0 END",
                leases::now(self.db.dialect)
            ),
        };
        let list = format!(
            "SELECT name, settings, players FROM (
                SELECT *, CAST(CASE players WHEN 0 THEN 1 ELSE 0 END AS BIGINT) AS vacant FROM (
                    SELECT name, settings, {players} AS players FROM rooms WHERE active_at > $1 AND listed = 1
                ) AS counted
            ) AS active WHERE (vacant, name) > ($2, $3) ORDER BY vacant, name LIMIT $4"
        );
        let rows = self
            .db
            .list(sql!(list, listed_since(), after.0, &after.1, limit))
            .await?;
        rows.iter()
            .map(|row| {
                Ok(pb::RoomSummary {
                    room: row.text(0)?,
                    settings: Some(row.message(1)?),
                    players: row.int(2)?,
                })
            })
            .collect()
    }
}

/// Rooms that were last used before this are in no list.
fn listed_since() -> u64 {
    unix_ms().saturating_sub(DAY_MS)
}

/// A room's log goes by the room's name.
impl From<&RoomName> for LogName {
    fn from(room: &RoomName) -> Self {
        Self::new(room.as_str())
    }
}
