//! Converts a room and its parts to the API's messages.

use sweepers_api::pb;
use sweepers_game::{
    Action, CellRun, Mark, Millis, Occasion, Placing, PlayedMove, PlayerId, REFEREE, Ranks, Room,
    RoomKind, RoomLogKind, RoomLogLine, Seat, Settings, Tile,
};

/// The most players' results in a message. It keeps a page of replays under 4 MiB.
pub(crate) const MAX_RESULTS: usize = 200;
const MAX_RACE_BOARDS: usize = 24;
const MAX_CELLS_OF_RACE_BOARDS: u32 = 512 * 512;

/// The whole room as `viewer` sees it at the time `now`. A viewer of `None` is a spectator.
pub(crate) fn snapshot(
    room: &Room,
    name: &str,
    viewer: Option<PlayerId>,
    now: Millis,
) -> pb::Snapshot {
    let ranks = room.ranks();
    pb::Snapshot {
        version: room.version_for(viewer),
        room: name.to_owned(),
        settings: Some(settings(room.settings(), room.kind())),
        progress: Some(progress(room, now)),
        rows: room.rows(viewer),
        players: room
            .seats()
            .map(|seat| player(room, &ranks, seat, now))
            .collect(),
        you: viewer.map_or(0, PlayerId::get),
        opened_by: room
            .openers(viewer)
            .map(|opener| opener.map_or(0, PlayerId::get))
            .collect(),
        log: room.log().map(log_line).collect(),
        locked: room.is_locked(),
        next_settings: room.next_settings().map(Into::into),
        results: results(room),
        chat: room.chat().map(log_line).collect(),
        table: table(room),
        shows_boards: room.shows_boards(),
        challenge_ms: room.challenge_time(),
    }
}

/// The room's running score, once it has counted a game.
pub(super) fn table(room: &Room) -> Option<pb::RoomTable> {
    let table = room.table();
    let rows = table.ranked().into_iter().map(|(rank, row)| pb::TableRow {
        player_id: row.player.get(),
        name: row.member.name.to_string(),
        rank,
        points: row.points,
        games: row.games,
        wins: row.wins,
        last_points: row.last_points,
    });
    (table.games > 0).then(|| pb::RoomTable {
        games: table.games,
        rows: rows.collect(),
    })
}

/// The racers' boards that `viewer` may see, as far as they fit into one message.
pub(crate) fn race_boards(room: &Room, viewer: Option<PlayerId>) -> pb::GetRaceBoardsResponse {
    let fitting = (MAX_CELLS_OF_RACE_BOARDS / room.settings().size().area()) as usize;
    let mut racers = room.racers_on_show(viewer);
    racers.truncate(fitting.min(MAX_RACE_BOARDS));
    racers.sort_unstable();
    let board = |racer: PlayerId| pb::RaceBoard {
        player_id: racer.get(),
        rows: room.rows(Some(racer)),
    };
    pb::GetRaceBoardsResponse {
        boards: racers.into_iter().map(board).collect(),
        stage: room.stage().number,
    }
}

/// A player's id in the API, which has 0 for the referee.
fn public_id(player: PlayerId) -> u32 {
    if player == REFEREE { 0 } else { player.get() }
}

/// The final results of the room's game, if it is over.
pub(super) fn results(room: &Room) -> Vec<pb::PlayerResult> {
    let placings = room.stage().results.iter().flatten();
    placings.take(MAX_RESULTS).map(player_result).collect()
}

/// One player's result, without their tag and full id.
pub(crate) fn player_result(placing: &Placing) -> pb::PlayerResult {
    pb::PlayerResult {
        tag: String::new(),
        full_id: String::new(),
        name: placing.member.name.to_string(),
        player_id: placing.player.get(),
        score: placing.score,
        place: placing.place,
        won: placing.won,
        time_ms: placing.finish.map(|(_, time)| time),
        rating_change: placing.rating_change,
        opened: placing.opened,
        safe_left: placing.safe_left,
        wins: placing.wins,
    }
}

pub(crate) fn settings(settings: &Settings, kind: RoomKind) -> pb::Settings {
    let occasion = match kind {
        RoomKind::Arranged(Occasion::RatedRace) => pb::Occasion::RatedRace,
        RoomKind::Arranged(Occasion::Daily(..)) => pb::Occasion::Daily,
        RoomKind::Lobby | RoomKind::Created(_) => pb::Occasion::Unspecified,
    };
    pb::Settings {
        occasion: occasion.into(),
        ..settings.into()
    }
}

fn time_left(until: Millis, now: Millis) -> u32 {
    until.saturating_sub(now).try_into().unwrap_or(u32::MAX)
}

pub(super) fn progress(room: &Room, now: Millis) -> pb::Progress {
    let stage = room.stage();
    pb::Progress {
        stage: stage.number,
        phase: pb::Phase::from(stage.phase).into(),
        safe_left: stage.safe_left,
        lives: stage.lives,
        elapsed_ms: stage.elapsed(now),
        countdown_ms: match (stage.deadline, stage.held_at) {
            (None, _) => 0,
            (Some(deadline), None) => time_left(deadline, now),
            // At least 1, because zero after a stage means that no other follows.
            (Some(deadline), Some(held_at)) => time_left(deadline, held_at).max(1),
        },
        paused_by: stage.pause.map(|pause| public_id(pause.by)),
        awaiting_players: stage.held_at.is_some(),
        unranked: stage
            .unranked
            .map_or(pb::Unranked::Unspecified, Into::into)
            .into(),
        round: stage.round,
        winner_ids: stage.winners.iter().map(|player| player.get()).collect(),
        turn_player_id: stage.turn.map_or(0, PlayerId::get),
        idle_left_ms: room
            .idle_deadline()
            .map_or(0, |deadline| time_left(deadline, now)),
        moves: stage.moves().unwrap_or(0),
        clicks: stage.clicks(),
        ending: stage
            .ending
            .map_or(pb::Ending::Unspecified, Into::into)
            .into(),
    }
}

pub(super) fn player(room: &Room, ranks: &Ranks, seat: &Seat, now: Millis) -> pb::Player {
    let id_of = |who| room.seat_of(who).map_or(0, |seat| seat.id.get());
    pb::Player {
        id: seat.id.get(),
        name: seat.name.to_string(),
        score: seat.score,
        best: seat.best,
        out: seat.out,
        opened: seat.opened,
        opened_earlier: seat.opened_earlier,
        host: room.host() == Some(seat.id),
        away: seat.away_since.is_some(),
        bot: seat.bot,
        wait_ms: time_left(
            seat.waits_until,
            room.stage().pause.map_or(now, |pause| pause.at),
        ),
        absent: seat.absent,
        muted: room.is_muted(seat.identity),
        // At least 1, because zero means that the player is not about to forfeit.
        forfeit_ms: seat.forfeits_at.map_or(0, |at| time_left(at, now).max(1)),
        banked: seat.banked,
        wins: seat.wins,
        safe_left: seat.contest.safe_left,
        place: seat.contest.finish.map_or(0, |(place, _)| place),
        finish_ms: seat.contest.finish.map_or(0, |(_, time)| time),
        faults: seat.contest.faults,
        side: seat
            .contest
            .side
            .map(|side| Tile::Found(side).to_char())
            .into_iter()
            .collect(),
        bomb_used: seat.contest.bomb_used,
        ready: seat.contest.ready,
        ticket: seat.ticket,
        points: Some(room.points(seat)),
        rank: ranks.of(seat.id).unwrap_or(0),
        may_move: room.may_move(seat),
        may_rejoin: room.may_rejoin(seat),
        added_by: seat.server_bot.map(|bot| id_of(bot.added_by)),
        rating: room.racer(seat.id).map(|racer| pb::RaceRating {
            before: racer.before.points(),
            change: racer.change(),
            provisional: racer.after.unwrap_or(racer.before).is_provisional(),
        }),
    }
}

pub(crate) fn cell_run(run: &CellRun) -> pb::CellRun {
    pb::CellRun {
        x: run.x,
        y: run.y,
        cells: run.cells.clone(),
        player_id: run.by.map_or(0, PlayerId::get),
    }
}

pub(crate) fn replay_move(played: &PlayedMove) -> pb::ReplayMove {
    let kind = match played.action {
        Action::Open { .. } => pb::MoveKind::Open,
        Action::Chord { .. } => pb::MoveKind::Chord,
        Action::Bomb { .. } => pb::MoveKind::Bomb,
        Action::Mark { mark, .. } => match mark {
            Mark::Flag => pb::MoveKind::Flag,
            Mark::Question => pb::MoveKind::Question,
            Mark::None => pb::MoveKind::Unflag,
        },
        // These are not moves, so a `PlayedMove` never holds one.
        Action::Leave
        | Action::Restart
        | Action::Start
        | Action::Pause(_)
        | Action::UseHint
        | Action::Say(_)
        | Action::Configure(_)
        | Action::Lock(_)
        | Action::Remove(_)
        | Action::PassHost(_)
        | Action::Ready(_)
        | Action::OfferRematch(_)
        | Action::Mute { .. }
        | Action::ReturnSeat { .. }
        | Action::ResetTable
        | Action::ShowBoards(_)
        | Action::AddBot { .. }
        | Action::Skip => pb::MoveKind::Open,
    };
    let (x, y) = played.action.cell().unwrap_or_default();
    pb::ReplayMove {
        player_id: played.player.get(),
        kind: kind.into(),
        x,
        y,
    }
}

pub(super) fn log_line(line: &RoomLogLine) -> pb::LogLine {
    let (kind, text) = match &line.kind {
        RoomLogKind::Chat(text) => (pb::LogKind::Chat, text.as_str()),
        RoomLogKind::Joined => (pb::LogKind::Joined, ""),
        RoomLogKind::Left => (pb::LogKind::Left, ""),
        RoomLogKind::Removed => (pb::LogKind::Removed, ""),
        RoomLogKind::Mine => (pb::LogKind::Mine, ""),
        RoomLogKind::Cleared => (pb::LogKind::Cleared, ""),
        RoomLogKind::Bombed => (pb::LogKind::Bombed, ""),
        RoomLogKind::Won => (pb::LogKind::Won, ""),
    };
    pb::LogLine {
        kind: kind.into(),
        id: line.id,
        player_id: public_id(line.player),
        name: line.name.to_string(),
        text: text.to_owned(),
    }
}
