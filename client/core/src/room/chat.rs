//! Which chat a player wants to see, in a room or in the world.

use std::collections::BTreeSet;

/// Hiding one more player than this brings back the one with the lowest id.
const MAX_HIDDEN: usize = 1_000;

/// What to say once a line has been reported.
pub const REPORTED: &str = "The line is reported to whoever runs this server.";

/// Lasts until the player leaves the screen. `Id` is the type of a player's id.
#[derive(Default)]
pub struct ChatFilter<Id> {
    pub hides_all: bool,
    hidden: BTreeSet<Id>,
}

impl<Id: Ord> ChatFilter<Id> {
    /// Whether to show the chat and the pings of `author`.
    pub fn shows(&self, author: Id) -> bool {
        !self.hides_all && !self.hidden.contains(&author)
    }

    pub fn hide(&mut self, author: Id) {
        if self.hidden.len() >= MAX_HIDDEN {
            self.hidden.pop_first();
        }
        self.hidden.insert(author);
    }

    pub fn hides_somebody(&self) -> bool {
        !self.hidden.is_empty()
    }

    /// Undoes every [`Self::hide`].
    pub fn show_everybody(&mut self) {
        self.hidden.clear();
    }
}
