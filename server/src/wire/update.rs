//! Turns the steps of a room into deltas, and merges several of them for a viewer who is behind.

use sweepers_api::pb;
use sweepers_game::{Audience, Changes, Identity, PlayerId, Room};

use super::room::{cell_run, log_line, player, progress, results, table};

/// A larger delta is replaced by a snapshot, which keeps every message under gRPC's usual 4 MiB.
pub(crate) const MAX_DELTA_BYTES: usize = 1 << 20;

/// What one step of a room changed, for all of its viewers.
pub(crate) struct Update {
    pub version: u64,
    /// What everybody sees. It is `None` if only single seats see any of the step.
    pub public: Option<pb::Delta>,
    /// The changed cells that only one seat sees.
    private: Vec<(PlayerId, pb::CellRun)>,
    /// Whether every viewer needs a new snapshot.
    reset: bool,
    /// The viewers whose seat changed, and who therefore need a new snapshot.
    reseated: Vec<Identity>,
}

impl Update {
    /// Describes `changes`, which must come from the step that `room` has just taken.
    pub fn new(room: &Room, changes: &Changes) -> Self {
        let version = room.version();
        let now = room.time();
        let mut cells = Vec::new();
        let mut private = Vec::new();
        for (audience, run) in &changes.cells {
            match *audience {
                Audience::Everyone => cells.push(cell_run(run)),
                Audience::Seat(seat) => private.push((seat, cell_run(run))),
            }
        }
        let ranks = room.ranks();
        let public = changes.is_public().then(|| pb::Delta {
            version,
            cells,
            players: changes
                .players
                .iter()
                .filter_map(|&id| Some(player(room, &ranks, room.seat(id)?, now)))
                .collect(),
            left_player_ids: changes.left.iter().map(|player| player.get()).collect(),
            progress: changes.progress.then(|| progress(room, now)),
            log: changes.lines.iter().map(log_line).collect(),
            table: changes.table.then(|| table(room)).flatten(),
            results: if changes.results {
                results(room)
            } else {
                Vec::new()
            },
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

    /// Estimates its size in memory, which is larger than its size on the wire.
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

/// Merges `updates` into one delta for `seat`. Returns `None` if that seat sees none of them.
///
/// Each update comes with its age in milliseconds, by which its clocks and timers are advanced.
pub(crate) fn merge<'a>(
    updates: impl Iterator<Item = (&'a Update, u32)>,
    seat: Option<PlayerId>,
) -> Option<pb::Delta> {
    let mut merged = pb::Delta::default();
    let mut players = Vec::new();
    let mut latest_progress = None;
    for (update, age) in updates {
        if let Some(delta) = &update.public {
            merged.version = update.version;
            merged.cells.extend_from_slice(&delta.cells);
            merged
                .left_player_ids
                .extend_from_slice(&delta.left_player_ids);
            merged.log.extend_from_slice(&delta.log);
            // A new game starts with a snapshot, so one delta never has the results of two.
            merged.results.extend_from_slice(&delta.results);
            if delta.table.is_some() {
                merged.table.clone_from(&delta.table);
            }
            players.extend(delta.players.iter().map(|player| (player, age)));
            if let Some(progress) = &delta.progress {
                latest_progress = Some((progress, age));
            }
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
    merged.players = players
        .into_iter()
        .map(|(player, age)| aged_player(player, age))
        .collect();
    merged.progress = latest_progress.map(|(progress, age)| aged_progress(progress, age));
    (merged.version > 0).then_some(merged)
}

/// `player` with its timers as they stand `age_ms` later.
fn aged_player(player: &pb::Player, age_ms: u32) -> pb::Player {
    let forfeit_ms = match player.forfeit_ms {
        0 => 0,
        // A running timer must not reach zero, which would mean that the player is back.
        ms => ms.saturating_sub(age_ms).max(1),
    };
    pb::Player {
        wait_ms: player.wait_ms.saturating_sub(age_ms),
        forfeit_ms,
        ..player.clone()
    }
}

/// `progress` with its clocks as they stand `age_ms` later.
fn aged_progress(progress: &pb::Progress, age_ms: u32) -> pb::Progress {
    let mut aged = progress.clone();
    if progress.phase() == pb::Phase::Playing {
        aged.elapsed_ms += u64::from(age_ms);
    }
    if !progress.awaiting_players {
        aged.countdown_ms = progress.countdown_ms.saturating_sub(age_ms);
    }
    aged.idle_left_ms = progress.idle_left_ms.saturating_sub(age_ms);
    aged
}
