//! A room's log of steps, and its checkpoints.

use sweepers_api::pb;
use sweepers_game::{FinishedStage, Identity, Room, RoomName, Score, Step};

use super::sql::{Sql, encode, params};
use super::{Listing, Result, Store, StoreError, replays, scores, unix_ms};

/// The end of a room's log, as its writer believes it to be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Head {
    pub room: i64,
    pub epoch: i64,
    pub version: u64,
}

impl Head {
    /// The epoch cannot rise until the transaction ends. Each has one writer, so neither can the version.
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

    pub(super) fn insert(self, sql: &mut dyn Sql, room: i64) -> Result<()> {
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

impl Store {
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
            commit.listing.iter().try_for_each(|listing| listing.update(sql, room, &name))?;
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
