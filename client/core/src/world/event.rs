//! The events that a session with the world reports, and the rules that a newcomer is shown.

use sweepers_api::{Status, pb};
use sweepers_game::world::{Claim, DiggerId, SectorId, WorldCell};

/// The rules of the world, as paragraphs. They are shown on a player's first visit.
pub const RULES: [&str; 3] = [
    "One endless board, which everybody clears together. It never needs a guess.",
    "You get 1 point for each safe cell that you open, and for each mine that you flag. Opening a mine, or flagging a safe cell, costs 25 points and freezes you for 3 s.",
    "You can only play next to open cells. The board is divided into sectors, and opening half of one unlocks those beside it.",
];

/// Something that has happened in the world, and that a front end may want to show.
#[derive(Clone, Debug)]
pub enum WorldEvent {
    /// All the cells in view have arrived: at the start, after a long scroll, or on reconnecting.
    Opened,
    /// A sector has woken, and can now be played.
    Woke(SectorId),
    /// A sector's last safe cell has opened. The player with this id gets the credit.
    Cleared(SectorId, DiggerId),
    /// The server has answered one of the player's own moves.
    Dug(Claim, WorldCell, pb::DigOutcome),
    /// A call with some of the player's moves has failed, so they may not have been made.
    Refused(Status),
    /// The feed is down, and is being reconnected. This is reported for each failed attempt.
    Interrupted(Status),
    /// Somebody nearby has said this.
    Said(pb::WorldChatLine),
    /// The player with this id asks the others to look at a cell.
    Pinged(DiggerId, WorldCell),
    /// The server has refused the player's line of chat, ping or report.
    NotSaid(Status),
    /// A message from the server's operator.
    Announcement(pb::Announcement),
    /// A new map of the sectors has arrived. With the first one, a returning player is told what
    /// has changed since their last visit.
    MapUpdated { is_first: bool },
    /// Fetching the map has failed. The old map stays until the next attempt.
    MapFailed(Status),
}
