//! The commands that a room accepts.

use crate::{ChatText, Identity, Mark, Millis, Options, PlayerId, PlayerName, Skill};

/// A request to a room, from a player or from the server. See
/// [`Room::execute`](crate::Room::execute).
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub enum Command {
    /// Takes a seat. A player who already has one is renamed instead, and starts a new run if they
    /// are out.
    Join {
        who: Identity,
        name: Option<PlayerName>,
        bot: bool,
    },
    /// An action by a seated player or by the referee. It is refused unless `stage` is the number
    /// of the current stage, or 0 for any stage.
    Act {
        who: Identity,
        stage: u32,
        action: Action,
    },
    /// Reports that a player is away, because the server has not heard from them lately, or that
    /// they are back.
    Presence { player: PlayerId, away: bool },
    /// Reports that the server has lost contact with a player in a rated race, who will count as
    /// away after `time_left`. `None` reports that they are back.
    Missing {
        player: PlayerId,
        time_left: Option<Millis>,
    },
    /// Takes those who have been away for five minutes out of the standings, and frees the seats
    /// that have been away for an hour.
    Expire,
    /// Changes the settings on behalf of the server's operator, as a host would.
    Configure(Options),
    /// Does whatever is due at [`Room::deadline`](crate::Room::deadline), such as dealing a board.
    Timeout,
    /// The room is about to be unloaded.
    Suspend,
    /// The room was loaded again.
    Resume,
    /// Has the server run the bots that the host's client ran in this room before database format 5.
    AdoptClientBots,
    /// Stops the stage's timers until the players are back after a restart, or with `false` lets them run.
    HoldTimers(bool),
    /// Gives a made-up name to a player whom the operator has muted.
    HideName(PlayerId),
    /// Deletes the line of chat with this id, for the operator.
    DeleteLine(u64),
    /// Replaces a player's name by a placeholder and drops their chat. It also frees their seat, if
    /// they still have it. This is also what a room does about a ban.
    Erase(PlayerId),
    /// Keeps the reply to a player's request, for [`Room::reply_to`](crate::Room::reply_to). It
    /// replaces the reply to their previous request.
    Remember {
        player: PlayerId,
        request_id: String,
        reply: Vec<u8>,
    },
}

/// What a seated player can do.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub enum Action {
    /// Opens a cell.
    Open { x: u32, y: u32 },
    /// Opens the hidden neighbours of a number that has as many flags around it as it shows.
    Chord { x: u32, y: u32 },
    /// Sets or removes the mark on a cell.
    Mark { x: u32, y: u32, mark: Mark },
    /// In Flags, uncovers the block of cells around this one.
    Bomb { x: u32, y: u32 },
    /// Gives up the seat.
    Leave,
    /// Starts a new game.
    Restart,
    /// Starts a game that is waiting for its host.
    Start,
    /// Pauses the game with `true`, and resumes it with `false`.
    Pause(bool),
    /// Makes the stage unranked, in return for help from the solver.
    UseHint,
    /// Sends a chat line.
    Say(ChatText),
    /// Changes the settings for the next stage.
    Configure(Options),
    /// Locks the room against newcomers with `true`, and unlocks it with `false`.
    Lock(bool),
    /// Removes the player with this id.
    Remove(u32),
    /// Makes the player with this id the host.
    PassHost(u32),
    /// Asks for the next game, or takes that back.
    Ready(bool),
    /// Offers a rematch after a rated race, or takes that back.
    OfferRematch(bool),
    /// Mutes the player with this id, or lifts that.
    Mute { player: u32, muted: bool },
    /// Gives `player` what they had under the id `old`.
    ReturnSeat { player: u32, old: u32 },
    /// Empties the room's table.
    ResetTable,
    /// Lets anybody see the racers' boards with `true`, and hides them with `false`.
    ShowBoards(bool),
    /// Seats a bot that the server runs. Its `identity` must be new, and belong to no token.
    AddBot { identity: Identity, skill: Skill },
    /// Asks that the caller's bots play the rest of the stage at high speed. The room only checks
    /// that this is allowed.
    Skip,
}

impl Action {
    /// The column and row of the cell that the action targets, if it is a move.
    pub fn cell(&self) -> Option<(u32, u32)> {
        match *self {
            Self::Open { x, y }
            | Self::Chord { x, y }
            | Self::Bomb { x, y }
            | Self::Mark { x, y, .. } => Some((x, y)),
            Self::Leave
            | Self::Restart
            | Self::Start
            | Self::Pause(_)
            | Self::UseHint
            | Self::Say(_)
            | Self::Configure(_)
            | Self::Lock(_)
            | Self::Remove(_)
            | Self::PassHost(_)
            | Self::Ready(_)
            | Self::OfferRematch(_)
            | Self::Mute { .. }
            | Self::ReturnSeat { .. }
            | Self::ResetTable
            | Self::ShowBoards(_)
            | Self::AddBot { .. }
            | Self::Skip => None,
        }
    }
}
