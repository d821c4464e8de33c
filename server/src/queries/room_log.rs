//! A room in its log: reading it back, and what one of its commits writes.

use sweepers_api::pb;
use sweepers_game::{FinishedStage, Identity, Racer, Room, RoomKind, RoomName, Score, Step};

use super::keys::Keys;
use super::rooms::RoomListing;
use super::{SeatRecord, dailies, races, replays, scores};
use crate::db::Result;
use crate::db::log::{Change, Checkpoint, Stored, Tail};
use crate::db::sql::{Rows, Statement};

/// A room as it was last committed.
pub(crate) struct StoredRoom {
    pub room: Room,
    /// The version of the checkpoint that it was read from.
    pub checkpointed: u64,
    /// How many players its listing says are there.
    pub listed_players: u32,
}

impl Stored for StoredRoom {
    fn read(tail: &Tail) -> Result<Self> {
        let mut room: Room = tail.checkpoint()?;
        tail.steps()?.iter().for_each(|step| _ = room.apply(step));
        Ok(Self {
            room,
            checkpointed: tail.checkpointed,
            listed_players: tail.listed_players,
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
    pub settled: Vec<Racer>,
}

/// A room's news, with what the store must know to file its scores and replays.
pub(crate) struct RoomChange {
    pub news: RoomWrites,
    pub name: RoomName,
    pub kind: RoomKind,
    pub keys: Keys,
}

impl Change for RoomChange {
    type Step = Step;
    /// The records that were set, each with the player to tell.
    type Receipt = Vec<(Identity, pb::Record)>;

    fn steps(&self) -> &[Step] {
        &self.news.steps
    }

    fn statements(&self, id: i64) -> Vec<Statement> {
        let Self {
            news,
            name,
            kind,
            keys,
        } = self;
        // The scores come first, where the receipt looks for them.
        let scores = news
            .scores
            .iter()
            .flat_map(|score| scores::insert(keys, id, score));
        let checkpoints = news
            .checkpoints
            .iter()
            .flat_map(|checkpoint| checkpoint.insert(id));
        let listing = news.listing.iter().map(|listing| listing.update(id, *kind));
        let replays = news
            .finished
            .iter()
            .flat_map(|stage| replays::insert(keys, (id, name), *kind, stage));
        let seat_records = news
            .seat_records
            .iter()
            .flat_map(|arrival| arrival.insert(keys, id));
        let tries = news
            .finished
            .iter()
            .filter(|stage| stage.day.is_some())
            .zip(kind.daily());
        let dailies = tries.flat_map(|(stage, daily)| dailies::insert(keys, daily, stage));
        let ratings = news
            .settled
            .iter()
            .flat_map(|racer| races::settle(keys, name, racer));
        scores
            .chain(checkpoints)
            .chain(listing)
            .chain(replays)
            .chain(seat_records)
            .chain(dailies)
            .chain(ratings)
            .collect()
    }

    fn receipt(self, rows: &[Rows]) -> Self::Receipt {
        let mut records = Vec::new();
        for (score, rows) in self.news.scores.iter().zip(rows.as_chunks().0) {
            if let Some(record) = scores::record(score, rows) {
                records.extend(
                    score
                        .members
                        .iter()
                        .map(|member| (member.identity, record.clone())),
                );
            }
        }
        records
    }
}
