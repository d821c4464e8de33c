//! A summary of what a step changed, from which the server builds its updates for viewers.

use std::collections::BTreeSet;

use crate::{Audience, CellRun, Identity, PlayerId, RoomLogLine};

/// What one step changed, and for whom.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Changes {
    /// The cells that changed, in the order in which they changed, each with those who may see it.
    pub cells: Vec<(Audience, CellRun)>,
    /// How many entries at the start of `cells` came from a player's move. The rest came from the
    /// room itself, as when it shows the mines at the end of a stage.
    pub moved_runs: usize,
    /// Seats that are new or changed.
    pub players: BTreeSet<PlayerId>,
    /// Seats that were taken, or got another name.
    pub named: Vec<PlayerId>,
    /// The player to whom the host has given an earlier seat, with its name.
    pub returned: Option<PlayerId>,
    /// Seats that were freed.
    pub left: Vec<PlayerId>,
    /// Whether [`Room::stage`](crate::Room::stage) changed in more than its clock.
    pub progress: bool,
    /// Whether the game has ended, so that the stage has its results.
    pub results: bool,
    /// Whether the room's table changed.
    pub table: bool,
    /// New lines of the log.
    pub lines: Vec<RoomLogLine>,
    /// Whether so much changed that every viewer needs a snapshot.
    pub reset: bool,
    /// Viewers who need a snapshot because they took or lost a seat.
    pub reseated: Vec<Identity>,
}

impl Changes {
    /// Whether a spectator can see any of these changes.
    pub fn is_public(&self) -> bool {
        self.reset
            || self.progress
            || self.results
            || self.table
            || !(self.players.is_empty() && self.left.is_empty() && self.lines.is_empty())
            || self.cells.iter().any(|(to, _)| *to == Audience::Everyone)
    }
}
