//! What happens to a player in the world.

use sweepers_api::{Status, pb};
use sweepers_game::world::{Claim, DiggerId, SectorId, WorldCell};

/// For a first visit, a paragraph each.
pub const RULES: [&str; 3] = [
    "One endless board, which everybody clears together. It never needs a guess.",
    "Flags are checked here. Each right flag or open scores 1. A wrong one costs 25, and freezes you for 3 s.",
    "Dig next to open cells. A sector that is half open wakes those beside it, out of the fog.",
];

#[derive(Clone, Debug)]
pub enum WorldEvent {
    /// The view has come whole.
    Opened,
    Woke(SectorId),
    /// With whom it is credited to.
    Cleared(SectorId, DiggerId),
    /// One of the player's own moves.
    Dug(Claim, WorldCell, pb::DigOutcome),
    /// Some of their moves were not made.
    Refused(Status),
    Interrupted(Status),
    Announcement(pb::Announcement),
    /// There is a new map. With the first, a player who was here before learns what has changed.
    MapUpdated {
        is_first: bool,
    },
    /// The old map stays, until the next try.
    MapFailed(Status),
}
