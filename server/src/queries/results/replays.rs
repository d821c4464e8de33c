//! Replays. A replay is a finished stage: a summary, the range of its room's log that holds its steps,
//! and who may see it.

use prost::Message;
use sweepers_api::pb::{self, tag_of};
use sweepers_game::{
    FinishedStage, Identity, Mode, Phase, Placing, PlayerId, RoomKind, RoomName, mines_to_win,
};

use crate::db::log::{EncodedState, EncodedSteps};
use crate::db::sql::{Row, Statement, sql};
use crate::db::{Db, Result};
use crate::queries::access::sanctions;
use crate::queries::keys::{Keys, MAX_NAMED_MEMBERS};
use crate::util::clock::unix_ms;
use crate::wire;

/// The `replay_players.seen_by` of a row that everybody finds among that player's replays. Otherwise
/// the column holds the key of the one player who does, or NULL for nobody.
const EVERYBODY: &str = "";

/// SQL for whether the player with the key `$2` may fetch a row of `replays`. One with `only_for` is
/// for that player alone, until it is released to those who played it.
const MAY_FETCH: &str = "(COALESCE(only_for, $2) = $2 OR (
    stage <= (SELECT released FROM rooms WHERE rooms.id = replays.room)
    AND EXISTS (SELECT 1 FROM replay_players WHERE replay = replays.id AND player = $2)
))";

/// A finished stage, and where it lies in its room's log.
pub(crate) struct Replay {
    pub summary: pb::ReplaySummary,
    room_id: i64,
    first_version: u64,
    pub last_version: u64,
    /// The caller's seat, if they played.
    pub own_seat: Option<PlayerId>,
}

impl Replay {
    /// Reads a row of `replays`, with the caller's seat or 0 in `player_id`.
    pub(super) fn read(row: &Row) -> Result<Self> {
        let own_seat = PlayerId::new(row.int("player_id")?);
        Ok(Self {
            summary: read_summary(row)?,
            room_id: row.int("room")?,
            first_version: row.int("first_version")?,
            last_version: row.int("last_version")?,
            own_seat,
        })
    }
}

fn read_summary(row: &Row) -> Result<pb::ReplaySummary> {
    let mut summary: pb::ReplaySummary = row.message("summary")?;
    if summary.ending() == pb::Ending::Unspecified {
        summary.set_ending(infer_ending(&summary));
    }
    Ok(summary)
}

/// SQL for the column `hides_room`: whether the creator of the room with the id `room` is muted or
/// banned. `now` is the parameter that has the time.
fn hides_room(room: &str, now: &str) -> String {
    let is_hidden = sanctions::hides_room_name(now);
    format!("(SELECT COUNT(*) FROM rooms WHERE rooms.id = {room} AND {is_hidden}) AS hides_room")
}

/// Removes the room's name from a summary, if the column of [`hides_room`] in its row says so.
fn hide_room_name(summary: &mut pb::ReplaySummary, row: &Row) -> Result<()> {
    if row.bool("hides_room")? {
        summary.room.clear();
    }
    Ok(())
}

/// How a stage from before database format 5 ended, as far as the rest of its summary shows that.
fn infer_ending(summary: &pb::ReplaySummary) -> pb::Ending {
    use pb::{Ending, Mode, Phase};

    let rules = summary.settings.unwrap_or_default();
    let winner = summary.results.iter().find(|result| result.won);
    let won_by_forfeit = winner.is_some_and(|winner| match rules.mode() {
        Mode::Race => winner.time_ms.is_none(),
        Mode::Flags => winner.score < mines_to_win(rules.mines).into(),
        Mode::Unspecified | Mode::Versus | Mode::Coop => false,
    });
    let can_idle = rules.idle_ms > 0;
    let all_can_be_out = rules.stages > 0 && rules.freeze_ms == 0;
    match (summary.phase(), rules.mode()) {
        (Phase::Cleared, _) if won_by_forfeit => Ending::Forfeit,
        (Phase::Cleared, _) => Ending::Completed,
        (Phase::Lost, _) if rules.occasion() == pb::Occasion::RatedRace => Ending::CalledOff,
        (Phase::Lost, Mode::Coop) => Ending::Mine,
        (Phase::Lost, Mode::Versus) if !can_idle => Ending::AllOut,
        (Phase::Lost, Mode::Versus) if !all_can_be_out => Ending::Idle,
        (Phase::Lost, _) if can_idle => Ending::Unspecified,
        _ => Ending::Abandoned,
    }
}

/// Whether a replay counts in its player's statistics: a cooperative game that one player played
/// alone, on a board that was not prepared.
pub(crate) fn counts_in_statistics(replay: &pb::ReplaySummary) -> bool {
    let rules = replay.settings.unwrap_or_default();
    rules.mode().known().is_some_and(Mode::is_cooperative)
        && !rules.prepared
        && replay.members.len() == 1
}

/// A stage that was restarted before anybody moved is listed only in a refereed room.
fn is_worth_listing(replay: &pb::ReplaySummary) -> bool {
    let is_over = replay.phase().known().is_some_and(Phase::is_over);
    is_over
        || !replay.members.is_empty()
        || replay.settings.is_some_and(|settings| settings.refereed)
}

/// Whose replays to list.
pub(crate) enum ReplayFilter {
    Room(RoomName),
    /// By a tag or a full id.
    Player(String),
    /// The caller's.
    Own,
}

/// A cursor into a list of replays: the last replay of a page. The next page begins below it.
pub(crate) struct ReplayCursor {
    /// Its stage in a room's list, or its time in a player's.
    pub below: u64,
    pub id: String,
}

impl ReplayCursor {
    pub const FIRST: Self = Self {
        below: u64::MAX,
        id: String::new(),
    };
}

fn player_result(keys: &Keys, placing: &Placing) -> pb::PlayerResult {
    let member = keys.member(&placing.member, placing.player.get());
    pb::PlayerResult {
        tag: member.tag,
        full_id: member.full_id,
        ..wire::player_result(placing)
    }
}

/// Describes a stage that has just finished, under a new random id.
fn summarize(
    keys: &Keys,
    name: &RoomName,
    kind: RoomKind,
    finished: &FinishedStage,
) -> pb::ReplaySummary {
    let members = finished.participants.iter().take(MAX_NAMED_MEMBERS);
    let results = finished.results.iter().take(wire::MAX_RESULTS);
    pb::ReplaySummary {
        id: hex::encode(rand::random::<[u8; 8]>()),
        room: if finished.settings.unlisted {
            String::new()
        } else {
            name.to_string()
        },
        stage: finished.stage,
        settings: Some(wire::settings(&finished.settings, kind)),
        phase: pb::Phase::from(finished.phase).into(),
        ending: pb::Ending::from(finished.ending).into(),
        elapsed_ms: finished.elapsed,
        finished_at_ms: unix_ms(),
        members: members
            .map(|(id, member)| keys.member(member, id.get()))
            .collect(),
        results: results
            .map(|placing| player_result(keys, placing))
            .collect(),
    }
}

/// The players among whose replays a stage appears: those who made a move, and in a rated race also
/// those who made none. Erased players are left out.
fn participants(kind: RoomKind, finished: &FinishedStage) -> Vec<(PlayerId, Identity)> {
    let mut players = Vec::new();
    for (id, member) in &finished.participants {
        if !member.is_erased() {
            players.push((*id, member.identity));
        }
    }
    if kind.is_rated() {
        for placing in &finished.results {
            let has_moved = finished
                .participants
                .iter()
                .any(|(id, _)| *id == placing.player);
            if !has_moved && !placing.member.is_erased() {
                players.push((placing.player, placing.member.identity));
            }
        }
    }
    players
}

/// Stores a finished stage of the room with the id `room` as a replay.
pub(in crate::queries) fn insert(
    keys: &Keys,
    room: i64,
    name: &RoomName,
    finished: &FinishedStage,
) -> Vec<Statement> {
    let kind = finished.kind;
    let summary = summarize(keys, name, kind, finished);
    let listed = !finished.settings.unlisted;
    // In a prepared room a replay would give later boards away: a layout is played again, and a seed's
    // next boards can be worked out from an earlier one. So it is only for the room's creator.
    let only_for = finished
        .settings
        .is_prepared()
        .then(|| keys.of(kind.creator()));
    // This inserts nothing if the stage has no first checkpoint, since it could not be replayed.
    let insert_replay = "INSERT INTO replays (id, room, stage, first_version, last_version, finished_at, listed, only_for, summary)
        SELECT $1, room, stage, version, $4, $5, $6, $7, $8 FROM checkpoints
        WHERE room = $2 AND stage = $3 ORDER BY version DESC LIMIT 1";
    let mut statements = vec![sql!(
        insert_replay,
        &summary.id,
        room,
        finished.stage,
        finished.last_version,
        summary.finished_at_ms,
        listed,
        only_for.as_ref(),
        summary.encode_to_vec()
    )];

    let insert_player = "INSERT INTO replay_players (replay, player_id, player, tag, finished_at, seen_by, to_count)
        SELECT id, $2, $3, $4, finished_at, $5, $6 FROM replays WHERE id = $1";
    let to_count = counts_in_statistics(&summary);
    for (player_id, identity) in participants(kind, finished) {
        let key = keys.full_id(identity);
        let seen_by = match only_for.as_deref() {
            None if listed || kind.is_rated() => Some(EVERYBODY),
            None => Some(key.as_str()),
            Some(creator) if listed || creator == key => Some(creator),
            Some(_) => None,
        };
        statements.push(sql!(
            insert_player,
            &summary.id,
            player_id.get(),
            &key,
            tag_of(&key),
            seen_by,
            to_count
        ));
    }
    statements
}

/// Finds the replays of the player with the tag or key `player` that the caller may see. It returns
/// the same columns as [`find_by_room`].
fn find_by_player(player: &str, caller: &str, after: &ReplayCursor, limit: u32) -> Statement {
    let hides_room = hides_room("(SELECT room FROM replays WHERE id = replay)", "$7");
    // The public rows and the caller's private ones are two ranges of one index.
    let query = format!(
        "SELECT (SELECT summary FROM replays WHERE id = replay) AS summary, {hides_room},
            CAST(1 AS BIGINT) AS may_fetch, finished_at AS sort, replay AS id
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
        ) AS latest ORDER BY finished_at DESC, replay DESC LIMIT $3");
    let pattern = &format!("{player}%");
    sql!(
        query,
        tag_of(player),
        caller,
        limit,
        after.below,
        &after.id,
        pattern,
        unix_ms()
    )
}

/// Finds a room's replays. `may_fetch` says whether the caller may see each, and `sort` and `id` make
/// its cursor.
fn find_by_room(name: &RoomName, caller: &str, after: &ReplayCursor, limit: u32) -> Statement {
    // In a prepared room, anybody but the creator starts at the last released stage. A room is prepared
    // for all of its life or not at all, so any one of its replays tells who the creator is.
    let hides_room = hides_room("replays.room", "$5");
    let query = format!(
        "SELECT summary, {hides_room}, CAST(CASE WHEN {MAY_FETCH} THEN 1 ELSE 0 END AS BIGINT) AS may_fetch, stage AS sort, id
        FROM replays WHERE room = (SELECT id FROM rooms WHERE name = $1) AND stage < (
            SELECT CASE WHEN released < $4 AND $2 <> (
                SELECT only_for FROM replays AS one WHERE one.room = rooms.id LIMIT 1
            ) THEN released + 1 ELSE $4 END FROM rooms WHERE name = $1
        ) ORDER BY stage DESC LIMIT $3"
    );
    sql!(query, name.as_str(), caller, limit, after.below, unix_ms())
}

/// The queries that [`Store::replays`](crate::queries::Store::replays) returns.
#[derive(Clone, Copy)]
pub(crate) struct ReplayQueries<'a> {
    pub db: &'a Db,
    pub keys: Keys,
}

impl ReplayQueries<'_> {
    /// The replay with this id, or `None` if there is none or the caller may not fetch it.
    pub async fn replay(self, id: String, caller: Option<Identity>) -> Result<Option<Replay>> {
        let hides_room = hides_room("replays.room", "$3");
        let find = format!(
            "SELECT summary, {hides_room}, room, first_version, last_version,
                (SELECT COALESCE(MAX(player_id), 0) FROM replay_players WHERE replay = $1 AND player = $2) AS player_id
            FROM replays WHERE id = $1 AND {MAY_FETCH}"
        );
        let found = self
            .db
            .list(sql!(find, &id, &self.keys.of(caller), unix_ms()))
            .await?;
        let Some(row) = found.first() else {
            return Ok(None);
        };
        let mut replay = Replay::read(row)?;
        hide_room_name(&mut replay.summary, row)?;
        Ok(Some(replay))
    }

    /// The room as it was when the replay's stage began.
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

    /// A page of replays, newest first, and the cursor for the next page if there is one. It reads a
    /// bounded number of rows, however many are hidden from the caller.
    pub async fn list_replays(
        self,
        filter: ReplayFilter,
        caller: Option<Identity>,
        after: ReplayCursor,
        limit: u32,
    ) -> Result<(Vec<pb::ReplaySummary>, Option<ReplayCursor>)> {
        let caller = self.keys.of(caller);
        // One extra row shows whether there is another page.
        let query = match filter {
            ReplayFilter::Player(id) => find_by_player(&id, &caller, &after, limit + 1),
            ReplayFilter::Own => find_by_player(&caller, &caller, &after, limit + 1),
            ReplayFilter::Room(name) => find_by_room(&name, &caller, &after, limit + 1),
        };
        let mut rows = self.db.list(query).await?;
        let has_more = rows.len() > limit as usize;
        rows.truncate(limit as usize);
        let mut replays: Vec<pb::ReplaySummary> = Vec::new();
        for row in &rows {
            if row.bool("may_fetch")? {
                let mut summary = read_summary(row)?;
                hide_room_name(&mut summary, row)?;
                replays.push(summary);
            }
        }
        // Somebody who left a stage and came back had two seats on it, and so has two rows.
        replays.dedup();
        replays.retain(is_worth_listing);
        let next = match rows.last() {
            Some(last) if has_more => Some(ReplayCursor {
                below: last.int("sort")?,
                id: last.string("id")?,
            }),
            _ => None,
        };
        Ok((replays, next))
    }

    /// Lets the players of a prepared room fetch the replays that it has so far.
    pub async fn release_replays(self, name: &RoomName) -> Result<()> {
        let release = "UPDATE rooms
            SET released = (SELECT COALESCE(MAX(stage), 0) FROM replays WHERE room = rooms.id) WHERE name = $1";
        self.db.write([sql!(release, name.as_str())]).await?;
        Ok(())
    }
}
