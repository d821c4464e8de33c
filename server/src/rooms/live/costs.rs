//! What a room's work costs, and which calls an address cannot afford.

use std::net::IpAddr;

use sweepers_game::{Action, Command, Executed, MAX_SIDE};
use sweepers_limits::LimitError;

use super::LiveRoom;
use crate::limits::{INDEXED_ROW_BYTES, payer};

/// What a row of the log takes in the database beside its steps, with its index.
const LOG_ROW_BYTES: usize = 50;

/// SQLite moves most of a row of the log that is longer than this to whole pages of its own.
const LONGEST_INLINE_ROW: usize = 1_000;
const PAGE_BYTES: usize = 4_096;

/// The space that is wasted by storing a batch's steps, of so many `bytes`, in one row of the log.
pub(super) fn padding(bytes: usize) -> usize {
    if bytes > LONGEST_INLINE_ROW {
        bytes.next_multiple_of(PAGE_BYTES) - bytes
    } else {
        0
    }
}

/// About how much the database grows by what a command has done, apart from its step.
pub(super) fn row_bytes(executed: &Executed) -> usize {
    if executed.step.is_none() {
        return 0;
    }
    // A replay has a row of its own, and one for each of its players.
    let replay_rows = executed
        .finished
        .as_ref()
        .map_or(0, |stage| 1 + stage.crew.len());
    let rows =
        executed.changes.named.len() + executed.scores.len() + executed.settled.len() + replay_rows;
    LOG_ROW_BYTES + rows * INDEXED_ROW_BYTES
}

impl LiveRoom {
    /// Refuses a command that its caller's address cannot afford.
    ///
    /// Nothing here depends on a hidden mine, so a refusal tells nothing about the board.
    pub(super) fn check_costs(&self, address: IpAddr, command: &Command) -> Result<(), LimitError> {
        let storage = &self.around.parts.limits.storage;
        match command {
            // Whoever has a seat can always come back to it. A new name is charged to `--join-rate` too.
            Command::Join { who, name, .. } => match self.room.seat_of(*who) {
                Some(seat) if name.as_ref().is_none_or(|name| *name == seat.name) => Ok(()),
                _ => storage.check(address),
            },
            Command::Act { action, .. } => {
                // Nobody is kept in a room, or loses rating points, because of what others have stored.
                if !matches!(action, Action::Leave) && !self.room.has_ratings_at_stake() {
                    storage.check(address)?;
                }
                self.check_work(address, action)
            }
            _ => Ok(()),
        }
    }

    /// Refuses an action that leads to a deal, or to a snapshot for every watcher. Resuming and unlocking
    /// are never refused, since each needs a pause or a lock before it.
    fn check_work(&self, address: IpAddr, action: &Action) -> Result<(), LimitError> {
        let limits = &self.around.parts.limits;
        let cells = self.cells();
        match action {
            Action::Pause(true) | Action::Lock(true) => limits.check_resets(address, cells),
            Action::Ready(true) | Action::Restart => {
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
        let limits = &self.around.parts.limits;
        let stage = self.room.stage();
        stage.phase.is_over()
            && stage.moves() == Some(0)
            && (limits.storage.check(self.last_caller).is_err()
                || limits
                    .compute
                    .check(payer(self.last_caller, self.cells()))
                    .is_err())
    }
}
