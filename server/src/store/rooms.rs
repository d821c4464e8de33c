//! Rooms: their list, their logs and their checkpoints.

use prost::Message;
use sweepers_api::pb;
use sweepers_game::{FinishedStage, Identity, Room, RoomName, Score, Step};

use super::sql::{Sql, encode, params};
use super::{DAY_MS, Result, Store, StoreError, replays, scores, unix_ms};

/// The end of a room's log, as its writer believes it to be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Head {
    pub room: i64,
    pub epoch: i64,
    pub version: u64,
}

impl Head {
    /// The epoch cannot rise until the transaction ends.
    fn read(sql: &mut dyn Sql, room: i64) -> Result<Option<Self>> {
        // A log that is new, or that retention has emptied, ends at its checkpoint.
        let find = "SELECT epoch, COALESCE(
                (SELECT MAX(version) FROM log WHERE room = ?1),
                (SELECT MAX(version) FROM checkpoints WHERE room = ?1)
            ) FROM heads WHERE room = ?1 /* FOR SHARE */";
        let row = sql.first(find, params![room])?;
        row.map(|row| Ok(Self { room, epoch: row.int(0)?, version: row.int(1)? })).transpose()
    }
}

pub(crate) struct Checkpoint {
    version: u64,
    /// The stage that starts here, or 0.
    stage: u32,
    state: Vec<u8>,
}

impl Checkpoint {
    pub fn new(room: &Room, starts_stage: bool) -> Result<Self> {
        let stage = if starts_stage { room.stage().number } else { 0 };
        Ok(Self { version: room.version(), stage, state: encode(room)? })
    }

    fn insert(self, sql: &mut dyn Sql, room: i64) -> Result<()> {
        // Only the checkpoint before this one can be of the kind that is not kept.
        sql.execute(
            "DELETE FROM checkpoints WHERE room = ?1 AND stage = 0
             AND version = (SELECT MAX(version) FROM checkpoints WHERE room = ?1)",
            params![room],
        )?;
        let insert = "INSERT INTO checkpoints (room, version, stage, state) VALUES (?1, ?2, ?3, ?4)";
        sql.execute(insert, params![room, self.version, self.stage, self.state]).map(drop)
    }
}

/// What the list of rooms says of one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Listing {
    pub settings: pb::Settings,
    pub players: u32,
}

impl From<&Room> for Listing {
    fn from(room: &Room) -> Self {
        Self { settings: room.settings().into(), players: room.seats().len() as u32 }
    }
}

/// A room's steps and all that follows from them, to be stored together or not at all.
#[derive(Default)]
pub(crate) struct Commit {
    pub steps: Vec<Step>,
    pub checkpoints: Vec<Checkpoint>,
    pub listing: Option<Listing>,
    pub scores: Vec<Score>,
    pub finished: Vec<FinishedStage>,
    pub creator: Option<Identity>,
}

/// The lobby never counts as idle.
fn active_at(name: &RoomName) -> u64 {
    if name.is_lobby() { u64::MAX } else { unix_ms() }
}

impl Store {
    /// Returns false if the name is taken.
    pub async fn create_room(&self, name: &RoomName, room: &Room) -> Result<bool> {
        let (name, Listing { settings, .. }, checkpoint) =
            (name.clone(), room.into(), Checkpoint::new(room, true)?);
        let id = i64::from_ne_bytes(rand::random()) & i64::MAX;
        self.write(move |sql| {
            let new = sql.execute(
                "INSERT INTO rooms (id, name, listed, players, active_at, settings) VALUES (?1, ?2, ?3, 0, ?4, ?5)
                 ON CONFLICT DO NOTHING",
                params![id, name.as_str(), !settings.unlisted, active_at(&name), settings.encode_to_vec()],
            )? == 1;
            if new {
                sql.execute("INSERT INTO heads (room, epoch) VALUES (?1, 0)", params![id])?;
                checkpoint.insert(sql, id)?;
            }
            Ok(new)
        })
        .await
    }

    pub async fn find_room(&self, name: &RoomName) -> Result<Option<Listing>> {
        let name = name.clone();
        let find = "SELECT settings, players FROM rooms WHERE name = ?1";
        let row = self.read(move |sql| sql.first(find, params![name.as_str()])).await?;
        row.map(|row| Ok(Listing { settings: row.message(0)?, players: row.int(1)? })).transpose()
    }

    /// The room as it was last committed, and how many steps that is past its checkpoint.
    pub async fn load_room(&self, name: &RoomName) -> Result<Option<(Head, Room, u64)>> {
        let name = name.clone();
        self.read(move |sql| {
            // Read with the name, the epoch is one that closing the room will end.
            let find = "SELECT id, epoch FROM rooms JOIN heads ON room = id WHERE name = ?1";
            let Some(row) = sql.first(find, params![name.as_str()])? else { return Ok(None) };
            let Some(head) = Head::read(sql, row.int(0)?)? else { return Ok(None) };
            let head = Head { epoch: row.int(1)?, ..head };
            let mut room = checkpoint(sql, head.room, head.version)?;
            let behind = head.version - room.version();
            while room.version() < head.version {
                steps(sql, head.room, room.version(), head.version)?
                    .iter()
                    .for_each(|step| _ = room.apply(step));
            }
            Ok(Some((head, room, behind)))
        })
        .await
    }

    /// Appends at `head`. Returns the records that were set, or `None`, with nothing stored, if
    /// the head has moved.
    pub async fn commit(
        &self,
        name: &RoomName,
        head: Head,
        commit: Commit,
    ) -> Result<Option<Vec<(Identity, pb::Record)>>> {
        let (name, keys, room) = (name.clone(), self.keys, head.room);
        self.write(move |sql| {
            if Head::read(sql, room)? != Some(head) {
                return Ok(None);
            }
            if !commit.steps.is_empty() {
                let version = head.version + commit.steps.len() as u64;
                let append = "INSERT INTO log (room, version, steps) VALUES (?1, ?2, ?3)";
                sql.execute(append, params![room, version, encode(&commit.steps)?])?;
            }
            commit.checkpoints.into_iter().try_for_each(|checkpoint| checkpoint.insert(sql, room))?;
            if let Some(Listing { settings, players }) = commit.listing {
                let list = "UPDATE rooms SET players = ?1, settings = ?2, active_at = ?3 WHERE id = ?4";
                sql.execute(list, params![players, settings.encode_to_vec(), active_at(&name), room])?;
            }
            for finished in &commit.finished {
                replays::insert(sql, &keys, (room, &name), commit.creator, finished)?;
            }
            let mut records = Vec::new();
            for score in &commit.scores {
                if let Some(record) = scores::insert(sql, &keys, room, score, unix_ms())? {
                    records.extend(score.members.iter().map(|member| (member.identity, record.clone())));
                }
            }
            Ok(Some(records))
        })
        .await
    }

    /// Frees the name and fences the room's writer. Returns false if there is no such room.
    pub async fn close_room(&self, name: &RoomName) -> Result<bool> {
        let name = name.clone();
        self.write(move |sql| close(sql, name.as_str())).await
    }

    /// Listed rooms, occupied ones first, that come after `(is empty, name)` in that order.
    pub async fn list_rooms(&self, after: (bool, String), limit: u32) -> Result<Vec<pb::RoomSummary>> {
        let list = "SELECT name, settings, players FROM (
                SELECT name, settings, players, CAST(CASE players WHEN 0 THEN 1 ELSE 0 END AS BIGINT) AS vacant
                FROM rooms WHERE active_at > ?1 AND listed = 1
            ) AS active WHERE (vacant, name) > (?2, ?3) ORDER BY vacant, name LIMIT ?4";
        let since = unix_ms().saturating_sub(DAY_MS);
        let rows = self.read(move |sql| sql.query(list, params![since, after.0, &after.1, limit])).await?;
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

pub(super) fn close(sql: &mut dyn Sql, name: &str) -> Result<bool> {
    sql.execute(
        "UPDATE heads SET epoch = epoch + 1 WHERE room = (SELECT id FROM rooms WHERE name = ?1)",
        params![name],
    )?;
    let close = "UPDATE rooms SET name = NULL, listed = 0, active_at = ?2 WHERE name = ?1";
    Ok(sql.execute(close, params![name, unix_ms()])? == 1)
}

/// The latest checkpoint that is not past `version`.
pub(super) fn checkpoint(sql: &mut dyn Sql, room: i64, version: u64) -> Result<Room> {
    let find =
        "SELECT state FROM checkpoints WHERE room = ?1 AND version <= ?2 ORDER BY version DESC LIMIT 1";
    let row = sql.first(find, params![room, version])?;
    row.ok_or_else(|| StoreError::Damaged("a room has no checkpoint".to_owned()))?.decode(0)
}

/// At least one of the steps that follow version `after`, and none past version `last`.
pub(super) fn steps(sql: &mut dyn Sql, room: i64, after: u64, last: u64) -> Result<Vec<Step>> {
    let page = "SELECT version, steps FROM log WHERE room = ?1 AND version > ?2 ORDER BY version LIMIT 256";
    let gap = || StoreError::Damaged("a room's log has a gap".to_owned());
    let (mut found, mut reached) = (Vec::new(), after);
    for row in sql.query(page, params![room, after])? {
        let (version, steps): (u64, Vec<Step>) = (row.int(0)?, row.decode(1)?);
        let known = (reached + steps.len() as u64).checked_sub(version).ok_or_else(gap)?;
        found.extend(steps.into_iter().skip(known as usize));
        reached = version;
        if reached >= last {
            break;
        }
    }
    found.truncate((last - after) as usize);
    if found.is_empty() { Err(gap()) } else { Ok(found) }
}
