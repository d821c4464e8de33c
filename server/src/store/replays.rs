//! Finished stages: where each lies in its room's log, and who may see it.

use prost::Message;
use sweepers_api::pb;
use sweepers_game::{FinishedStage, Identity, PlayerId, Room, RoomName, Step};

use super::keys::{Keys, MEMBERS_NAMED, TAG_LENGTH};
use super::sql::{Statement, sql};
use super::{Result, Store, unix_ms};

/// In `replay_players.seen_by`, which otherwise holds the key of the one player who may see the row.
const EVERYBODY: &str = "";

/// Where a finished stage lies in its room's log.
pub(crate) struct Replay {
    pub summary: pb::ReplaySummary,
    room_id: i64,
    first_version: u64,
    pub last_version: u64,
    /// The caller's seat, if they played.
    pub own_seat: Option<PlayerId>,
}

pub(crate) enum ReplayFilter {
    Room(RoomName),
    Tag(String),
    /// The caller's.
    Own,
}

pub(super) fn insert(
    keys: &Keys,
    (room, name): (i64, &RoomName),
    creator: Option<Identity>,
    finished: &FinishedStage,
) -> Vec<Statement> {
    let (id, now, listed) = (hex::encode(rand::random::<[u8; 8]>()), unix_ms(), !finished.settings.unlisted);
    let named = finished.crew.iter().take(MEMBERS_NAMED);
    let summary = pb::ReplaySummary {
        id: id.clone(),
        room: if listed { name.to_string() } else { String::new() },
        stage: finished.stage,
        settings: Some((&finished.settings).into()),
        phase: pb::Phase::from(finished.phase).into(),
        elapsed_ms: finished.elapsed,
        finished_at_ms: now,
        members: named.map(|(id, member)| keys.member(member, id.get())).collect(),
    };
    // A layout is played again, and a seed's next boards can be worked out from an earlier one.
    let only_for = finished.settings.is_prepared().then(|| keys.of(creator));
    // A stage without a first checkpoint cannot be replayed.
    let insert = "INSERT INTO replays (id, room, stage, first_version, last_version, finished_at, listed, only_for, summary)
        SELECT $1, room, stage, version, $4, $5, $6, $7, $8 FROM checkpoints
        WHERE room = $2 AND stage = $3 ORDER BY version DESC LIMIT 1";
    let (stage, last_version, summary) = (finished.stage, finished.last_version, summary.encode_to_vec());
    let mut statements =
        vec![sql!(insert, &id, room, stage, last_version, now, listed, only_for.as_ref(), summary)];
    for (player, member) in &finished.crew {
        let key = keys.of([member.identity]);
        let seen_by = match only_for.as_deref() {
            None if listed => Some(EVERYBODY),
            None => Some(key.as_str()),
            Some(creator) => (listed || creator == key).then_some(creator),
        };
        let insert = "INSERT INTO replay_players (replay, player_id, player, tag, finished_at, seen_by)
            SELECT id, $2, $3, $4, finished_at, $5 FROM replays WHERE id = $1";
        statements.push(sql!(insert, &id, player.get(), &key, &key[..TAG_LENGTH], seen_by));
    }
    statements
}

impl Store {
    /// `None` also if it is not for this caller.
    pub async fn replay(&self, id: String, caller: Option<Identity>) -> Result<Option<Replay>> {
        let find = "SELECT summary, room, first_version, last_version,
                (SELECT COALESCE(MAX(player_id), 0) FROM replay_players WHERE replay = $1 AND player = $2)
            FROM replays WHERE id = $1 AND COALESCE(only_for, $2) = $2";
        let found = self.list(sql!(find, &id, &self.keys.of(caller))).await?;
        let Some(row) = found.first() else { return Ok(None) };
        Ok(Some(Replay {
            summary: row.message(0)?,
            room_id: row.int(1)?,
            first_version: row.int(2)?,
            last_version: row.int(3)?,
            own_seat: PlayerId::new(row.int(4)?),
        }))
    }

    /// The room when the replay's stage began.
    pub async fn replay_start(&self, replay: &Replay) -> Result<Room> {
        self.checkpoint(replay.room_id, replay.first_version).await
    }

    /// The page of a replay's steps that follows version `after`.
    pub async fn replay_steps(&self, replay: &Replay, after: u64) -> Result<Vec<Step>> {
        self.steps(replay.room_id, after, replay.last_version).await
    }

    /// Reads no more rows than it may return, however many are hidden from the caller.
    pub async fn list_replays(
        &self,
        filter: ReplayFilter,
        caller: Option<Identity>,
        limit: u32,
    ) -> Result<Vec<pb::ReplaySummary>> {
        // A room is prepared for all of its life or not at all.
        const BY_ROOM: &str = "SELECT summary FROM (
                SELECT summary, only_for, stage FROM replays WHERE room = (SELECT id FROM rooms WHERE name = $1)
                ORDER BY stage DESC LIMIT $3
            ) AS latest WHERE COALESCE(only_for, $2) = $2 ORDER BY stage DESC";
        const BY_TAG: &str = "SELECT (SELECT summary FROM replays WHERE id = replay) FROM (
                SELECT * FROM (
                    SELECT replay, finished_at FROM replay_players WHERE tag = $1 AND seen_by = ''
                    ORDER BY finished_at DESC LIMIT $3
                ) AS public UNION ALL SELECT * FROM (
                    SELECT replay, finished_at FROM replay_players WHERE tag = $1 AND seen_by = $2
                    ORDER BY finished_at DESC LIMIT $3
                ) AS private
            ) AS latest ORDER BY finished_at DESC, replay LIMIT $3";
        let caller = self.keys.of(caller);
        let (list, key) = match filter {
            ReplayFilter::Room(name) => (BY_ROOM, name.to_string()),
            ReplayFilter::Tag(tag) => (BY_TAG, tag),
            ReplayFilter::Own => (BY_TAG, caller[..TAG_LENGTH].to_owned()),
        };
        let rows = self.list(sql!(list, &key, &caller, limit)).await?;
        let mut replays: Vec<pb::ReplaySummary> =
            rows.iter().map(|row| row.message(0)).collect::<Result<_>>()?;
        // Somebody who left a stage and came back had two seats on it.
        replays.dedup();
        Ok(replays)
    }
}
