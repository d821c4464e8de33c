//! What viewers must be told of a step.

use std::collections::BTreeSet;

use super::Line;
use crate::{Audience, CellRun, Identity, PlayerId};

/// What one step changed, and for whom.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Changes {
    /// Cells, in order.
    pub cells: Vec<(Audience, CellRun)>,
    /// How many of `cells`, from the first, a player's move made. The rest is the server's doing.
    pub moved_runs: usize,
    /// Seats that are new or changed.
    pub players: BTreeSet<PlayerId>,
    /// Seats that were taken, or got another name.
    pub named: Vec<PlayerId>,
    /// Seats that were freed.
    pub left: Vec<PlayerId>,
    /// Whether [`Room::stage`](super::Room::stage) changed in more than its clock.
    pub progress: bool,
    /// New lines of the log.
    pub lines: Vec<Line>,
    /// Whether so much changed that every viewer needs a snapshot.
    pub reset: bool,
    /// Viewers who need a snapshot because they took or lost a seat.
    pub reseated: Vec<Identity>,
}

impl Changes {
    /// Whether a spectator sees any of it.
    pub fn is_public(&self) -> bool {
        self.reset
            || self.progress
            || !(self.players.is_empty() && self.left.is_empty() && self.lines.is_empty())
            || self.cells.iter().any(|(to, _)| *to == Audience::Everyone)
    }
}
