//! Finished stages: where each lies in its room's log, and who may see it.

use prost::Message;
use sweepers_api::pb::{self, tag_of};
use sweepers_game::{FinishedStage, Identity, Phase, Placing, PlayerId, RoomKind, RoomName};

use super::keys::{Keys, MEMBERS_NAMED};
use super::{ReplayQueries, statistics};
use crate::clock::unix_ms;
use crate::db::log::{EncodedState, EncodedSteps};
use crate::db::sql::{Row, Statement, sql};
use crate::db::{DbError, Result};
use crate::wire;

/// In `replay_players.seen_by`, which otherwise holds the key of the one player who may see the row.
const EVERYBODY: &str = "";

/// Keeps a page of replays under 4 MiB.
const RESULTS_KEPT: usize = 200;
/// Whether the player with the key `$2` may fetch a row of `replays`.
const MAY_FETCH: &str = "(COALESCE(only_for, $2) = $2 OR (
    stage <= (SELECT released FROM rooms WHERE rooms.id = replays.room)
    AND EXISTS (SELECT 1 FROM replay_players WHERE replay = replays.id AND player = $2)
))";

/// Where a finished stage lies in its room's log.
pub(crate) struct Replay {
    pub summary: pb::ReplaySummary,
    room_id: i64,
    first_version: u64,
    pub last_version: u64,
    /// The caller's seat, if they played.
    pub own_seat: Option<PlayerId>,
}

impl Replay {
    /// Takes the summary, the room, the first and the last version, and the caller's id or 0.
    pub(super) fn read(row: &Row) -> Result<Self> {
        let own_seat = PlayerId::new(row.int(4)?);
        Ok(Self {
            summary: row.message(0)?,
            room_id: row.int(1)?,
            first_version: row.int(2)?,
            last_version: row.int(3)?,
            own_seat,
        })
    }
}

/// A stage that was restarted before anybody moved is of interest to a referee alone.
fn is_worth_listing(replay: &pb::ReplaySummary) -> bool {
    let is_over = replay.phase().known().is_some_and(Phase::is_over);
    is_over
        || !replay.members.is_empty()
        || replay.settings.is_some_and(|settings| settings.refereed)
}

pub(crate) enum ReplayFilter {
    Room(RoomName),
    /// By a tag or a full id.
    Player(String),
    /// The caller's.
    Own,
}

/// Where a page of replays ends: at a stage of a room, or else at a time. The next begins below it.
pub(crate) struct ReplayPage {
    pub below: u64,
    pub id: String,
}

impl ReplayPage {
    pub const FIRST: Self = Self {
        below: u64::MAX,
        id: String::new(),
    };
}

fn result(keys: &Keys, placing: &Placing) -> pb::PlayerResult {
    let pb::Member {
        name,
        tag,
        player_id,
        full_id,
    } = keys.member(&placing.member, placing.player.get());
    let &Placing {
        score,
        place,
        won,
        time: time_ms,
        rating_change,
        ..
    } = placing;
    pb::PlayerResult {
        tag,
        name,
        score,
        place,
        won,
        player_id,
        time_ms,
        rating_change,
        full_id,
    }
}

pub(super) fn insert(
    keys: &Keys,
    (room, name): (i64, &RoomName),
    kind: RoomKind,
    finished: &FinishedStage,
) -> Vec<Statement> {
    let (id, now, listed) = (
        hex::encode(rand::random::<[u8; 8]>()),
        unix_ms(),
        !finished.settings.unlisted,
    );
    let named = finished.crew.iter().take(MEMBERS_NAMED);
    let summary = pb::ReplaySummary {
        id: id.clone(),
        room: if listed {
            name.to_string()
        } else {
            String::new()
        },
        stage: finished.stage,
        settings: Some(wire::settings(&finished.settings, kind)),
        phase: pb::Phase::from(finished.phase).into(),
        elapsed_ms: finished.elapsed,
        finished_at_ms: now,
        members: named
            .map(|(id, member)| keys.member(member, id.get()))
            .collect(),
        results: finished
            .results
            .iter()
            .take(RESULTS_KEPT)
            .map(|placing| result(keys, placing))
            .collect(),
    };
    // A layout is played again, and a seed's next boards can be worked out from an earlier one.
    let only_for = finished
        .settings
        .is_prepared()
        .then(|| keys.of(kind.creator()));
    // A stage without a first checkpoint cannot be replayed.
    let insert = "INSERT INTO replays (id, room, stage, first_version, last_version, finished_at, listed, only_for, summary)
        SELECT $1, room, stage, version, $4, $5, $6, $7, $8 FROM checkpoints
        WHERE room = $2 AND stage = $3 ORDER BY version DESC LIMIT 1";
    let to_count = statistics::counts_in_statistics(&summary);
    let (stage, last_version, summary) = (
        finished.stage,
        finished.last_version,
        summary.encode_to_vec(),
    );
    let mut statements = vec![sql!(
        insert,
        &id,
        room,
        stage,
        last_version,
        now,
        listed,
        only_for.as_ref(),
        summary
    )];
    // A rated race counts for both, with or without a move.
    let idlers = finished
        .results
        .iter()
        .filter(|it| kind.is_rated() && finished.crew.iter().all(|(id, _)| *id != it.player));
    let players = finished
        .crew
        .iter()
        .map(|(id, member)| (id, member))
        .chain(idlers.map(|it| (&it.player, &it.member)));
    for (player, member) in players.filter(|(_, member)| !member.is_erased()) {
        let key = keys.of([member.identity]);
        let seen_by = match only_for.as_deref() {
            None if listed || kind.is_rated() => Some(EVERYBODY),
            None => Some(key.as_str()),
            Some(creator) => (listed || creator == key).then_some(creator),
        };
        let insert =
            "INSERT INTO replay_players (replay, player_id, player, tag, finished_at, seen_by, to_count)
            SELECT id, $2, $3, $4, finished_at, $5, $6 FROM replays WHERE id = $1";
        statements.push(sql!(
            insert,
            &id,
            player.get(),
            &key,
            tag_of(&key),
            seen_by,
            to_count
        ));
    }
    statements
}

impl ReplayQueries<'_> {
    /// `None` also if it is not for this caller.
    pub async fn replay(self, id: String, caller: Option<Identity>) -> Result<Option<Replay>> {
        let find = format!(
            "SELECT summary, room, first_version, last_version,
                (SELECT COALESCE(MAX(player_id), 0) FROM replay_players WHERE replay = $1 AND player = $2)
            FROM replays WHERE id = $1 AND {MAY_FETCH}"
        );
        let found = self.db.list(sql!(find, &id, &self.keys.of(caller))).await?;
        found.first().map(Replay::read).transpose()
    }

    /// The room when the replay's stage began.
    pub async fn replay_start(self, replay: &Replay) -> Result<EncodedState> {
        self.db
            .checkpoint(replay.room_id, replay.first_version)
            .await
    }

    /// The page of a replay's steps that follows version `after`.
    pub async fn replay_steps(self, replay: &Replay, after: u64) -> Result<EncodedSteps> {
        self.db
            .steps(replay.room_id, after, replay.last_version)
            .await
    }

    /// A page, and where it ends if another follows. It reads no more rows than it may return, however
    /// many are hidden from the caller.
    pub async fn list_replays(
        self,
        filter: ReplayFilter,
        caller: Option<Identity>,
        after: ReplayPage,
        limit: u32,
    ) -> Result<(Vec<pb::ReplaySummary>, Option<ReplayPage>)> {
        // Each row is a summary, whether the caller may have it, and its place in the order.
        const BY_TAG: &str =
            "SELECT (SELECT summary FROM replays WHERE id = replay), CAST(1 AS BIGINT), finished_at, replay
            FROM (
                SELECT * FROM (
                    SELECT replay, finished_at FROM replay_players
                    WHERE tag = $1 AND seen_by = '' AND (finished_at, replay) < ($4, $5) AND player LIKE $6
                    ORDER BY finished_at DESC, replay DESC LIMIT $3
                ) AS public UNION ALL SELECT * FROM (
                    SELECT replay, finished_at FROM replay_players
                    WHERE tag = $1 AND seen_by = $2 AND (finished_at, replay) < ($4, $5) AND player LIKE $6
                    ORDER BY finished_at DESC, replay DESC LIMIT $3
                ) AS private
            ) AS latest ORDER BY finished_at DESC, replay DESC LIMIT $3";
        let (caller, rows) = (self.keys.of(caller), limit + 1);
        let by_player = |id: &str| {
            sql!(
                BY_TAG,
                tag_of(id),
                &caller,
                rows,
                after.below,
                &after.id,
                &format!("{id}%")
            )
        };
        let list = match filter {
            ReplayFilter::Player(id) => by_player(&id),
            ReplayFilter::Own => by_player(&caller),
            ReplayFilter::Room(name) => {
                // A room is prepared for all of its life or not at all, so any replay tells whose it is.
                let by_room = format!(
                    "SELECT summary, CAST(CASE WHEN {MAY_FETCH} THEN 1 ELSE 0 END AS BIGINT), stage, id FROM replays
                    WHERE room = (SELECT id FROM rooms WHERE name = $1) AND stage < (
                        SELECT CASE WHEN released < $4 AND $2 <> (
                            SELECT only_for FROM replays AS one WHERE one.room = rooms.id LIMIT 1
                        ) THEN released + 1 ELSE $4 END FROM rooms WHERE name = $1
                    ) ORDER BY stage DESC LIMIT $3"
                );
                sql!(by_room, name.as_str(), &caller, rows, after.below)
            }
        };
        let mut rows = self.db.list(list).await?;
        let has_more = rows.len() > limit as usize;
        rows.truncate(limit as usize);
        let mut replays: Vec<pb::ReplaySummary> = Vec::new();
        for row in &rows {
            if row.int::<u32>(1)? == 1 {
                replays.push(row.message(0)?);
            }
        }
        // Somebody who left a stage and came back had two seats on it.
        replays.dedup();
        replays.retain(is_worth_listing);
        let end = |row: &Row| {
            Ok::<_, DbError>(ReplayPage {
                below: row.int(2)?,
                id: row.text(3)?,
            })
        };
        Ok((
            replays,
            rows.last().filter(|_| has_more).map(end).transpose()?,
        ))
    }

    /// Lets a room's players fetch the replays that it has so far.
    pub async fn release_replays(self, name: &RoomName) -> Result<()> {
        let release = "UPDATE rooms
            SET released = (SELECT COALESCE(MAX(stage), 0) FROM replays WHERE room = rooms.id) WHERE name = $1";
        self.db
            .write([sql!(release, name.as_str())])
            .await
            .map(drop)
    }
}
