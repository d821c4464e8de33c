//! Estimates the storage that a room's commands take, and refuses those whose caller's address is
//! over a limit on storage, CPU time or resets.

use std::net::IpAddr;

use sweepers_game::{Action, Command, Executed, MAX_SIDE};
use sweepers_limits::LimitError;

use super::LiveRoom;
use crate::limits::{INDEXED_ROW_BYTES, payer};

/// The overhead of one row of the log, including its index entry but not its steps.
const LOG_ROW_BYTES: usize = 50;

/// If a row of the log is longer than this, SQLite moves most of it to overflow pages, which it
/// shares with no other row.
const MAX_INLINE_ROW_BYTES: usize = 1_000;
const PAGE_BYTES: usize = 4_096;

/// The space that is wasted when a batch's steps, which take `bytes`, are stored in one row.
pub(super) fn padding_bytes(bytes: usize) -> usize {
    if bytes > MAX_INLINE_ROW_BYTES {
        bytes.next_multiple_of(PAGE_BYTES) - bytes
    } else {
        0
    }
}

/// Estimates how much a command makes the database grow, not counting its encoded step.
pub(super) fn row_bytes(executed: &Executed) -> usize {
    if executed.step.is_none() {
        return 0;
    }
    // A replay has a row of its own, and one for each of its players.
    let replay_rows = executed
        .finished
        .as_ref()
        .map_or(0, |stage| 1 + stage.participants.len());
    let rows =
        executed.changes.named.len() + executed.scores.len() + executed.settled.len() + replay_rows;
    LOG_ROW_BYTES + rows * INDEXED_ROW_BYTES
}

impl LiveRoom {
    /// Refuses a command that its caller's address cannot afford.
    ///
    /// Nothing here depends on a hidden mine, so a refusal tells nothing about the board.
    pub(super) fn check_costs(&self, address: IpAddr, command: &Command) -> Result<(), LimitError> {
        let storage = &self.context.services.limits.storage;
        match command {
            // A player can always return to their seat under the same name. A new name has to be
            // stored, and also counts towards `--join-rate`.
            Command::Join { who, name, .. } => match self.room.seat_of(*who) {
                Some(seat) if name.as_ref().is_none_or(|name| *name == seat.name) => Ok(()),
                _ => storage.check(address),
            },
            Command::Act { action, .. } => {
                // Others at the same address may have used up its storage. That must not keep a
                // player from leaving, or cost them rating points.
                if !matches!(action, Action::Leave) && !self.room.has_ratings_at_stake() {
                    storage.check(address)?;
                }
                self.check_expensive_action(address, action)
            }
            _ => Ok(()),
        }
    }

    /// Checks the limits for an action that leads to a deal, or to a snapshot for every subscriber.
    /// Resuming and unlocking are never refused, since each needs a pause or a lock before it.
    fn check_expensive_action(&self, address: IpAddr, action: &Action) -> Result<(), LimitError> {
        let limits = &self.context.services.limits;
        let cells = self.cell_count();
        match action {
            Action::Pause(true)
            | Action::Lock(true)
            | Action::ShowBoards(true)
            | Action::Mute { muted: true, .. }
            | Action::ReturnSeat { .. }
            | Action::ResetTable => limits.check_resets(address, cells),
            Action::Ready(true) | Action::OfferRematch(true) | Action::Restart => {
                limits.check_resets(address, cells)?;
                limits.compute.check(payer(address, cells))
            }
            Action::Configure(options) => {
                let new_cells = options
                    .width
                    .saturating_mul(options.height)
                    .min(MAX_SIDE.pow(2));
                limits.check_cells(new_cells.saturating_sub(cells))?;
                limits.check_resets(address, new_cells.max(cells))?;
                limits.compute.check(payer(address, new_cells))
            }
            Action::Leave if self.room.is_unfinished_solo() => {
                limits.compute.check(payer(address, cells))
            }
            Action::Open { .. } | Action::Chord { .. } if self.last_clearer == Some(address) => {
                limits.compute.check(payer(address, cells))
            }
            _ => Ok(()),
        }
    }

    /// Whether the next stage has to wait, because nobody played the last one and whoever was here
    /// last cannot pay for another. Otherwise an idle room would deal and store boards for ever.
    pub(super) fn cannot_afford_idle_deal(&self) -> bool {
        let stage = self.room.stage();
        if !stage.phase.is_over() || stage.moves() != Some(0) {
            return false;
        }
        let limits = &self.context.services.limits;
        let payer = payer(self.last_caller, self.cell_count());
        limits.storage.check(self.last_caller).is_err() || limits.compute.check(payer).is_err()
    }
}
