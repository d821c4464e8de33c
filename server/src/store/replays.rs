//! Finished stages: where each lies in its room's log, and who may see it.

use prost::Message;
use sweepers_api::pb;
use sweepers_game::{FinishedStage, Identity, PlayerId, Room, RoomName, Step};

use super::keys::{Keys, MEMBERS_NAMED, TAG_LENGTH};
use super::sql::{Sql, params};
use super::{Result, Store, log, unix_ms};

/// A stage, ready to be played again.
pub(crate) struct Replay {
    pub summary: pb::ReplaySummary,
    pub room_id: i64,
    /// The room when the stage began.
    pub room: Room,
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
    sql: &mut dyn Sql,
    keys: &Keys,
    (room, name): (i64, &RoomName),
    creator: Option<Identity>,
    finished: &FinishedStage,
) -> Result<()> {
    let start =
        "SELECT version FROM checkpoints WHERE room = $1 AND stage = $2 ORDER BY version DESC LIMIT 1";
    let Some(start) = sql.first(start, params![room, finished.stage])? else { return Ok(()) };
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
    sql.execute(
        "INSERT INTO replays (id, room, stage, first_version, last_version, finished_at, listed, only_for, summary)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)",
        params![
            &id, room, finished.stage, start.int::<i64>(0)?, finished.last_version, now, listed, only_for.as_ref(),
            summary.encode_to_vec()
        ],
    )?;
    for (player, member) in &finished.crew {
        let key = keys.of([member.identity]);
        sql.execute(
            "INSERT INTO replay_players (replay, player_id, player, tag, finished_at) VALUES ($1, $2, $3, $4, $5)",
            params![&id, player.get(), &key, &key[..TAG_LENGTH], now],
        )?;
    }
    Ok(())
}

impl Store {
    /// `None` also if it is not for this caller.
    pub async fn replay(&self, id: String, caller: Option<Identity>) -> Result<Option<Replay>> {
        let caller = self.keys.of(caller);
        self.read(move |sql| {
            let find = "SELECT summary, room, first_version, last_version FROM replays
                WHERE id = $1 AND COALESCE(only_for, $2) = $2";
            let Some(row) = sql.first(find, params![&id, &caller])? else { return Ok(None) };
            let seat = "SELECT player_id FROM replay_players WHERE replay = $1 AND player = $2 ORDER BY player_id DESC";
            let seat = sql.first(seat, params![&id, &caller])?.map(|row| row.int(0)).transpose()?;
            Ok(Some(Replay {
                summary: row.message(0)?,
                room_id: row.int(1)?,
                room: log::checkpoint(sql, row.int(1)?, row.int(2)?)?,
                last_version: row.int(3)?,
                own_seat: seat.and_then(PlayerId::new),
            }))
        })
        .await
    }

    /// Reads the next page of a replay's steps, and hands it to `project` off the async threads.
    pub async fn advance_replay<T: Send + 'static>(
        &self,
        mut replay: Replay,
        project: impl FnOnce(&mut Replay, Vec<Step>) -> T + Send + 'static,
    ) -> Result<(Replay, T)> {
        self.read(move |sql| {
            let steps = log::steps(sql, replay.room_id, replay.room.version(), replay.last_version)?;
            let projected = project(&mut replay, steps);
            Ok((replay, projected))
        })
        .await
    }

    pub async fn list_replays(
        &self,
        filter: ReplayFilter,
        caller: Option<Identity>,
        limit: u32,
    ) -> Result<Vec<pb::ReplaySummary>> {
        const BY_ROOM: &str = "SELECT summary FROM replays
            WHERE room = (SELECT id FROM rooms WHERE name = $1) AND COALESCE(only_for, $2) = $2
            ORDER BY stage DESC LIMIT $3";
        const BY_TAG: &str = "SELECT summary FROM replay_players JOIN replays ON id = replay
            WHERE tag = $1 AND COALESCE(only_for, $2) = $2 AND (listed = 1 OR player = $2)
            ORDER BY replay_players.finished_at DESC LIMIT $3";
        let caller = self.keys.of(caller);
        let (list, key) = match filter {
            ReplayFilter::Room(name) => (BY_ROOM, name.to_string()),
            ReplayFilter::Tag(tag) => (BY_TAG, tag),
            ReplayFilter::Own => (BY_TAG, caller[..TAG_LENGTH].to_owned()),
        };
        let rows = self.read(move |sql| sql.query(list, params![&key, &caller, limit])).await?;
        let mut replays: Vec<pb::ReplaySummary> =
            rows.iter().map(|row| row.message(0)).collect::<Result<_>>()?;
        // Somebody who left a stage and came back had two seats on it.
        replays.dedup();
        Ok(replays)
    }
}
