//! A room as messages. It reads only what the rules show to a viewer, and never asks the mode.

use sweepers_api::pb;
use sweepers_game::{
    Action, Audience, CellRun, Changes, Identity, Line, LineKind, Mark, Millis, Occasion, Played,
    PlayerId, Room, RoomKind, Seat, Settings, Tile,
};

/// A larger delta goes as a snapshot, which keeps every message under gRPC's usual 4 MiB.
pub(crate) const MAX_DELTA_BYTES: usize = 1 << 20;

pub(crate) fn snapshot(
    room: &Room,
    name: &str,
    viewer: Option<PlayerId>,
    now: Millis,
) -> pb::Snapshot {
    pb::Snapshot {
        version: room.version_for(viewer),
        room: name.to_owned(),
        settings: Some(settings(room.settings(), room.kind())),
        progress: Some(progress(room, now)),
        rows: room.rows(viewer),
        players: room.seats().map(|seat| player(room, seat, now)).collect(),
        you: viewer.map_or(0, PlayerId::get),
        opened_by: room
            .openers(viewer)
            .map(|opener| opener.map_or(0, PlayerId::get))
            .collect(),
        log: room.log().map(log_line).collect(),
        locked: room.is_locked(),
        next_settings: room.next_settings().map(Into::into),
    }
}

pub(crate) fn settings(settings: &Settings, kind: RoomKind) -> pb::Settings {
    let occasion = match kind {
        RoomKind::Arranged(Occasion::RatedRace) => pb::Occasion::RatedRace,
        RoomKind::Arranged(Occasion::Daily(..)) => pb::Occasion::Daily,
        _ => pb::Occasion::Unspecified,
    };
    pb::Settings {
        occasion: occasion.into(),
        ..settings.into()
    }
}

fn time_left(until: Millis, now: Millis) -> u32 {
    until.saturating_sub(now).try_into().unwrap_or(u32::MAX)
}

fn progress(room: &Room, now: Millis) -> pb::Progress {
    let stage = room.stage();
    pb::Progress {
        stage: stage.number,
        phase: pb::Phase::from(stage.phase).into(),
        safe_left: stage.safe_left,
        lives: stage.lives,
        elapsed_ms: stage.elapsed(now),
        countdown_ms: stage
            .deadline
            .map_or(0, |deadline| time_left(deadline, now)),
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
    }
}

fn player(room: &Room, seat: &Seat, now: Millis) -> pb::Player {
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
        wait_ms: time_left(seat.waits_until, now),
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

pub(crate) fn replay_move(played: &Played) -> pb::ReplayMove {
    let kind = match played.action {
        Action::Chord { .. } => pb::MoveKind::Chord,
        Action::Bomb { .. } => pb::MoveKind::Bomb,
        Action::Mark {
            mark: Mark::Flag, ..
        } => pb::MoveKind::Flag,
        Action::Mark {
            mark: Mark::Question,
            ..
        } => pb::MoveKind::Question,
        Action::Mark { .. } => pb::MoveKind::Unflag,
        _ => pb::MoveKind::Open,
    };
    let (x, y) = played.action.cell().unwrap_or_default();
    pb::ReplayMove {
        player_id: played.player.get(),
        kind: kind.into(),
        x,
        y,
    }
}

fn log_line(line: &Line) -> pb::LogLine {
    let (kind, text) = match &line.kind {
        LineKind::Chat(text) => (pb::LogKind::Chat, text.as_str()),
        LineKind::Joined => (pb::LogKind::Joined, ""),
        LineKind::Left => (pb::LogKind::Left, ""),
        LineKind::Removed => (pb::LogKind::Removed, ""),
        LineKind::Mine => (pb::LogKind::Mine, ""),
        LineKind::Cleared => (pb::LogKind::Cleared, ""),
        LineKind::Bombed => (pb::LogKind::Bombed, ""),
        LineKind::Won => (pb::LogKind::Won, ""),
    };
    pb::LogLine {
        kind: kind.into(),
        player_id: line.player.get(),
        name: line.name.to_string(),
        text: text.to_owned(),
    }
}

/// One step, for all of its viewers.
pub(crate) struct Update {
    pub version: u64,
    /// `None` if only single seats see any of it.
    pub public: Option<pb::Delta>,
    private: Vec<(PlayerId, pb::CellRun)>,
    reset: bool,
    reseated: Vec<Identity>,
}

impl Update {
    /// `room` has just taken the step that made `changes`.
    pub fn new(room: &Room, changes: &Changes) -> Self {
        let (version, now) = (room.version(), room.time());
        let (mut cells, mut private) = (Vec::new(), Vec::new());
        for (audience, run) in &changes.cells {
            match *audience {
                Audience::Everyone => cells.push(cell_run(run)),
                Audience::Seat(seat) => private.push((seat, cell_run(run))),
            }
        }
        let public = changes.is_public().then(|| pb::Delta {
            version,
            cells,
            players: changes
                .players
                .iter()
                .filter_map(|&id| Some(player(room, room.seat(id)?, now)))
                .collect(),
            left_player_ids: changes.left.iter().map(|player| player.get()).collect(),
            progress: changes.progress.then(|| progress(room, now)),
            log: changes.lines.iter().map(log_line).collect(),
        });
        Self {
            version,
            public,
            private,
            reset: changes.reset,
            reseated: changes.reseated.clone(),
        }
    }

    /// Whether this viewer needs a snapshot in place of a delta.
    pub fn resets(&self, viewer: Option<Identity>) -> bool {
        self.reset || viewer.is_some_and(|viewer| self.reseated.contains(&viewer))
    }

    /// The cells that only this seat sees. They go on top of the public ones.
    pub fn private_cells(&self, seat: Option<PlayerId>) -> impl Iterator<Item = &pb::CellRun> {
        self.private
            .iter()
            .filter(move |(owner, _)| Some(*owner) == seat)
            .map(|(_, run)| run)
    }

    /// About the memory that it takes, which is more than it takes on the wire.
    pub fn bytes(&self) -> usize {
        let public = self.public.as_ref().map_or(0, |delta| {
            prost::Message::encoded_len(delta)
                + size_of_val(&delta.cells[..])
                + size_of_val(&delta.players[..])
        });
        let private: usize = self
            .private
            .iter()
            .map(|entry| size_of_val(entry) + entry.1.cells.len())
            .sum();
        size_of::<Self>() + public + private
    }
}

/// What `updates` come to for one seat, or `None` if it sees none of them. Each has its age in
/// milliseconds, by which its clocks are put right.
pub(crate) fn merge<'a>(
    updates: impl Iterator<Item = (&'a Update, u32)>,
    seat: Option<PlayerId>,
) -> Option<pb::Delta> {
    let (mut merged, mut players, mut progress) = (pb::Delta::default(), Vec::new(), None);
    for (update, age) in updates {
        if let Some(delta) = &update.public {
            merged.version = update.version;
            merged.cells.extend_from_slice(&delta.cells);
            merged
                .left_player_ids
                .extend_from_slice(&delta.left_player_ids);
            merged.log.extend_from_slice(&delta.log);
            players.extend(delta.players.iter().map(|player| (player, age)));
            progress = delta
                .progress
                .as_ref()
                .map(|progress| (progress, age))
                .or(progress);
        }
        for run in update.private_cells(seat) {
            merged.version = update.version;
            merged.cells.push(run.clone());
        }
    }
    // The sort is stable and the list is reversed, so each player's latest entry is the one kept.
    players.reverse();
    players.sort_by_key(|(player, _)| player.id);
    players.dedup_by_key(|(player, _)| player.id);
    let aged = |(player, age): (&pb::Player, u32)| pb::Player {
        wait_ms: player.wait_ms.saturating_sub(age),
        // Zero would mean that they are back.
        forfeit_ms: player
            .forfeit_ms
            .saturating_sub(age)
            .max(player.forfeit_ms.min(1)),
        ..player.clone()
    };
    merged.players = players.into_iter().map(aged).collect();
    merged.progress = progress.map(|(progress, age)| pb::Progress {
        elapsed_ms: progress.elapsed_ms
            + if progress.phase() == pb::Phase::Playing {
                age.into()
            } else {
                0
            },
        countdown_ms: progress.countdown_ms.saturating_sub(age),
        idle_left_ms: progress.idle_left_ms.saturating_sub(age),
        ..progress.clone()
    });
    (merged.version > 0).then_some(merged)
}
