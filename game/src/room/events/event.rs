//! The events that a room's log stores. They record outcomes rather than requests, so replaying
//! them needs no rules.
//!
//! Variants and fields are stored by name. You may add variants, and fields with
//! `#[serde(default)]`. Never remove one, and keep the stored name with `#[serde(rename)]` if you
//! rename one.

use serde::{Deserialize, Serialize};

use crate::board::cell_set::Runs;
use crate::modes::MoveKind;
use crate::room::state::{Award, RequestReceipt};
use crate::{
    Audience, Cell, ChatText, Identity, Layout, Mark, Millis, Phase, PlayerId, PlayerName, Rating,
    ServerBot, Settings, Unranked,
};

/// The events that one command caused. Each step raises the room's version by one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    /// The room's time when the command was executed.
    pub(in crate::room) at: Millis,
    #[serde(rename = "facts")]
    pub(in crate::room) events: Vec<Event>,
}

impl Step {
    /// The reply that [`Command::Remember`](crate::Command::Remember) recorded in this step, if
    /// any.
    pub fn reply(&self) -> Option<&[u8]> {
        self.events.iter().find_map(|event| match event {
            Event::ReplyRemembered(_, RequestReceipt(_, reply)) => Some(&reply[..]),
            _ => None,
        })
    }
}

/// One change to a room. Where a variant has these fields, `by` is the player who made the move,
/// and `to: Audience` says who may see the result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Event {
    /// A newcomer took a seat, which gets the next unused id.
    Joined {
        identity: Identity,
        name: PlayerName,
        bot: bool,
    },
    /// From now on, the server plays this seat.
    BotAdded { player: PlayerId, bot: ServerBot },
    /// The bots that a client ran in this room, if it had any, have been handed to the server.
    ClientBotsAdopted,
    /// A seated player changed their name, or declared that they are a bot.
    Renamed {
        player: PlayerId,
        name: PlayerName,
        bot: bool,
    },
    /// A seat was freed. If `removed` is set, the host removed its player, who may not join again.
    Left { player: PlayerId, removed: bool },
    /// A player went away, or came back.
    Away { player: PlayerId, away: bool },
    /// A player has been away for so long that they leave the standings, until they are back.
    Absent { player: PlayerId },
    /// The host gave `player` what they had under the id `old`, with an earlier token.
    SeatReturned { player: PlayerId, old: PlayerId },
    /// The server lost contact with a racer, who forfeits at `until`. `None` means that they are
    /// back.
    Missing {
        player: PlayerId,
        until: Option<Millis>,
    },
    /// A player who was out started again with a score of zero.
    RunBegan { player: PlayerId },
    /// A player is out, and cannot join again before `until`.
    PutOut { player: PlayerId, until: Millis },

    /// A new stage began. A `round` of 1 starts a new game. With `new_runs`, every player starts
    /// again with a score of zero.
    StageBegan { round: u32, new_runs: bool },
    /// The stage changed its phase, or only its deadline.
    #[serde(rename = "Entered")]
    PhaseEntered {
        phase: Phase,
        deadline: Option<Millis>,
    },
    /// Somebody paused the stage. The change of phase follows.
    PausedBy(PlayerId),
    /// The room began to wait for its players after a restart of the server, or stopped waiting.
    TimersHeld(bool),
    /// The positions of the mines were decided.
    #[serde(rename = "Laid")]
    MinesLaid { layout: Layout },
    /// A player opened, chorded or bombed this cell, and this audience may know of it. It only
    /// serves replays: the events after it hold what the move changed.
    #[serde(rename = "Struck")]
    MovePlayed(PlayerId, Audience, Cell, MoveKind),
    /// Safe cells were opened. `by` is `None` for a starting area.
    Opened {
        by: Option<PlayerId>,
        to: Audience,
        cells: Runs,
        points: u64,
    },
    /// The stage began with flags on these cells.
    FlagsPlaced { cells: Runs },
    /// A player set or removed a mark.
    Marked {
        by: PlayerId,
        to: Audience,
        cell: Cell,
        mark: Mark,
    },
    /// A player hit a mine.
    Exploded {
        by: PlayerId,
        to: Audience,
        cell: Cell,
    },
    /// A player made a move that changed nothing.
    #[serde(rename = "Wasted")]
    ClickWasted,
    /// The team lost one of its shared lives.
    LifeLost,
    /// A player lost the points that they had scored on this stage.
    PointsLost { player: PlayerId },
    /// A player was frozen by a mine until `until`, or missed a turn in a duel.
    Faulted { player: PlayerId, until: Millis },
    /// A racer cleared their board.
    Finished { player: PlayerId },
    /// A duel began. The players take sides A and B in this order, and `first` has the first turn.
    DuelBegan {
        players: [PlayerId; 2],
        first: PlayerId,
    },
    /// A player went to the back of the queue for a duel.
    Queued { player: PlayerId },
    /// It is now this player's turn.
    TurnGiven { to: PlayerId },
    /// A duelist found these mines. With `bomb` they used their bomb, which may have found none.
    #[serde(rename = "Found")]
    MinesFound {
        by: PlayerId,
        cells: Vec<Cell>,
        bomb: bool,
    },
    /// In a match, every player who is not out added their score to their banked points.
    #[serde(rename = "Banked")]
    PointsBanked,
    /// These players won the match, the race or the duel.
    Won { players: Vec<PlayerId> },
    /// A game was entered in the room's table.
    TableScored(Vec<Award>),
    /// The host emptied the table.
    TableReset,
    /// The host allowed anybody to see the racers' boards, or hid them again.
    BoardsShown(bool),
    /// A rated race's room became an ordinary one, which has no host.
    RatingsEnded,
    /// The stage no longer counts for the high scores.
    Unranked(Unranked),
    /// A player asked for the next game, or took that back.
    Readied { player: PlayerId, ready: bool },

    /// A player, or [`REFEREE`](crate::REFEREE), sent a chat line.
    Said { player: PlayerId, text: ChatText },
    /// The operator deleted the line of chat with this id.
    LineDeleted(u64),
    /// The host muted a player, or lifted that.
    Muted { player: PlayerId, muted: bool },
    /// The settings for the next stage were changed.
    Configured { settings: Settings },
    /// The room was locked against newcomers, or unlocked.
    Locked(bool),
    /// The host passed the role on.
    HostPassed { to: Identity },
    /// A rated race was decided, and these are the new ratings. Without ratings, it was called off.
    #[serde(rename = "Settled")]
    RaceSettled {
        ratings: Option<[Rating; 2]>,
        walked_out: Option<PlayerId>,
    },
    /// A player's name was replaced by a placeholder, and their chat was dropped.
    Erased { player: PlayerId },
    /// A player's chat was dropped from the log.
    #[serde(rename = "Silenced")]
    ChatDropped { player: PlayerId },
    /// The table, the results and the log show a made-up name for this player, who may have left.
    NameHidden { player: PlayerId },

    /// Changes nothing but the room's time, so that a running clock continues from here after a
    /// shutdown. It also takes the place of an erased chat line.
    #[serde(rename = "Idled")]
    TimeRecorded,
    /// The reply to a player's request was kept in case they repeat the request. No viewer sees
    /// this.
    #[serde(rename = "Answered")]
    ReplyRemembered(PlayerId, RequestReceipt),
}
