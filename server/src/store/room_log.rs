//! A room in its log: reading it back, and what one of its commits writes.

use sweepers_api::pb;
use sweepers_game::{FinishedStage, Identity, Room, RoomKind, RoomName, Score, Step};

use super::keys::Keys;
use super::log::{self, Change, Checkpoint, Head, Stored};
use super::rooms::Listing;
use super::sql::{Sql, params};
use super::{Result, replays, scores, unix_ms};

/// A room as it was last committed.
pub(crate) struct StoredRoom {
    pub room: Room,
    /// The version of the checkpoint that it was read from.
    pub checkpointed: u64,
    /// How many players its listing says are there.
    pub listed_players: u32,
}

impl Stored for StoredRoom {
    fn read(sql: &mut dyn Sql, head: Head) -> Result<Self> {
        let mut room: Room = log::checkpoint(sql, head.id, head.version)?;
        let checkpointed = room.version();
        while room.version() < head.version {
            log::steps(sql, head.id, room.version(), head.version)?
                .iter()
                .for_each(|step| _ = room.apply(step));
        }
        let listed = sql.first("SELECT players FROM rooms WHERE id = $1", params![head.id])?;
        Ok(Self { room, checkpointed, listed_players: listed.map_or(Ok(0), |row| row.int(0))? })
    }
}

/// What a room has done since its last commit.
#[derive(Default)]
pub(crate) struct RoomNews {
    pub steps: Vec<Step>,
    pub checkpoints: Vec<Checkpoint>,
    pub listing: Option<Listing>,
    pub scores: Vec<Score>,
    pub finished: Vec<FinishedStage>,
}

/// A room's news, with what the store must know to file its scores and replays.
pub(crate) struct RoomChange {
    pub news: RoomNews,
    pub name: RoomName,
    pub kind: RoomKind,
    pub keys: Keys,
}

impl Change for RoomChange {
    /// The records that were set, each with the player to tell.
    type Receipt = Vec<(Identity, pb::Record)>;

    fn steps(&self) -> u64 {
        self.news.steps.len() as u64
    }

    fn write(&self, sql: &mut dyn Sql, head: Head) -> Result<Self::Receipt> {
        let Self { news, name, kind, keys } = self;
        log::insert_steps(sql, head, &news.steps)?;
        news.checkpoints.iter().try_for_each(|checkpoint| checkpoint.insert(sql, head.id))?;
        news.listing.iter().try_for_each(|listing| listing.update(sql, head.id, *kind))?;
        for finished in &news.finished {
            replays::insert(sql, keys, (head.id, name), kind.creator(), finished)?;
        }
        let mut records = Vec::new();
        for score in &news.scores {
            if let Some(record) = scores::insert(sql, keys, head.id, score, unix_ms())? {
                records.extend(score.members.iter().map(|member| (member.identity, record.clone())));
            }
        }
        Ok(records)
    }
}
