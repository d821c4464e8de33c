//! How a room is stored in a log: loading it, and the statements of one of its commits.

use sweepers_api::pb;
use sweepers_game::{FinishedStage, Identity, Racer, Room, RoomKind, RoomName, Score, Step};

use super::{RoomListing, SeatRecord};
use crate::db::Result;
use crate::db::log::{Change, Checkpoint, Stored, Tail};
use crate::db::sql::{Rows, Statement};
use crate::queries::Keys;
use crate::queries::players::{dailies, races};
use crate::queries::results::{replays, scores};

/// A room as it was last committed.
pub(crate) struct StoredRoom {
    pub room: Room,
    /// The version of the checkpoint that it was read from.
    pub checkpointed: u64,
    /// How many players its listing says are there.
    pub listed_players: u32,
}

impl Stored for StoredRoom {
    const EXTRA_COLUMNS: &[&str] = &["players"];

    fn read(tail: &Tail) -> Result<Self> {
        let mut room: Room = tail.checkpoint()?;
        for step in tail.steps()? {
            room.apply(&step);
        }
        Ok(Self {
            room,
            checkpointed: tail.checkpointed,
            listed_players: tail.extra_column("players")?,
        })
    }
}

/// What a room has done since its last commit.
#[derive(Default)]
pub(crate) struct RoomWrites {
    pub steps: Vec<Step>,
    pub checkpoints: Vec<Checkpoint>,
    pub listing: Option<RoomListing>,
    pub scores: Vec<Score>,
    pub finished: Vec<FinishedStage>,
    pub seat_records: Vec<SeatRecord>,
    /// The racers whose rated race has been decided or called off.
    pub settled: Vec<Racer>,
}

/// One commit of a room: its writes, and what it takes to turn them into statements.
pub(crate) struct RoomChange {
    pub writes: RoomWrites,
    pub name: RoomName,
    pub kind: RoomKind,
    pub keys: Keys,
}

impl Change for RoomChange {
    type Step = Step;
    /// The records that were set, each with the player to tell.
    type Receipt = Vec<(Identity, pb::Record)>;

    fn steps(&self) -> &[Step] {
        &self.writes.steps
    }

    fn statements(&self, id: i64) -> Vec<Statement> {
        let Self {
            writes,
            name,
            kind,
            keys,
        } = self;
        let mut statements = Vec::new();
        // The scores must come first, because `receipt` finds their rows by position.
        for score in &writes.scores {
            statements.extend(scores::insert(keys, id, score));
        }
        for checkpoint in &writes.checkpoints {
            statements.extend(checkpoint.insert(id));
        }
        if let Some(listing) = &writes.listing {
            statements.push(listing.update(keys, id, *kind));
        }
        for stage in &writes.finished {
            statements.extend(replays::insert(keys, id, name, stage));
        }
        for seat in &writes.seat_records {
            statements.extend(seat.insert(keys, id));
        }
        if let Some((who, day)) = kind.daily()
            && let Some(stage) = writes.finished.iter().find(|stage| stage.day.is_some())
        {
            statements.extend(dailies::insert(keys, who, day, stage));
        }
        for racer in &writes.settled {
            statements.extend(races::settle(keys, name, racer));
        }
        if let [first, second] = writes.settled[..]
            && first.after.is_some()
        {
            statements.extend(races::note_meeting(keys, [first.identity, second.identity]));
        }
        statements
    }

    fn receipt(self, rows: &[Rows]) -> Self::Receipt {
        let (rows_by_score, _) = rows.as_chunks::<{ scores::STATEMENTS_PER_SCORE }>();
        let mut records = Vec::new();
        for (score, rows) in self.writes.scores.iter().zip(rows_by_score) {
            if let Some(record) = scores::record(score, rows) {
                for member in &score.members {
                    records.push((member.identity, record.clone()));
                }
            }
        }
        records
    }
}

#[cfg(test)]
impl crate::db::Db {
    /// A room's first checkpoint, and every step since.
    pub async fn whole_log(&self, name: &crate::db::LogName) -> (Room, Vec<Step>) {
        let query = "SELECT id, (SELECT MAX(version) FROM log WHERE room = id) AS last_version
            FROM rooms WHERE name = $1";
        let query = crate::db::sql::sql!(query, name.as_str());
        let row = self.list(query).await.unwrap().remove(0);
        let id = row.int("id").unwrap();
        let last_version = row.int("last_version").unwrap();
        let mut steps = Vec::new();
        while (steps.len() as u64) < last_version {
            let page = self.steps(id, steps.len() as u64, last_version).await;
            steps.extend(page.unwrap().decode().unwrap());
        }
        let first = self.checkpoint(id, 0).await.unwrap();
        (first.decode().unwrap(), steps)
    }
}
