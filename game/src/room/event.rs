//! What has happened in a room. Facts record outcomes, so replaying them needs no rules.
//!
//! They are stored by name. Add variants, and fields with `#[serde(default)]`; never rename
//! or remove one.

use serde::{Deserialize, Serialize};

use super::Receipt;
use crate::board::cell_set::Runs;
use crate::modes::MoveKind;
use crate::{
    Audience, Cell, ChatText, Identity, Layout, Mark, Millis, Phase, PlayerId, PlayerName, Rating,
    Settings, Unranked,
};

/// The facts of one command. Each step raises the room's version by one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub(super) at: Millis,
    pub(super) facts: Vec<Event>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Event {
    Joined {
        identity: Identity,
        name: PlayerName,
        bot: bool,
    },
    Renamed {
        player: PlayerId,
        name: PlayerName,
        bot: bool,
    },
    Left {
        player: PlayerId,
        removed: bool,
    },
    Away {
        player: PlayerId,
        away: bool,
    },
    /// A racer is not heard from, and loses at that time. Without one, they are back.
    Missing {
        player: PlayerId,
        until: Option<Millis>,
    },
    RunBegan {
        player: PlayerId,
    },
    PutOut {
        player: PlayerId,
        until: Millis,
    },

    /// A `round` of 1 starts a match afresh.
    StageBegan {
        round: u32,
        new_runs: bool,
    },
    Entered {
        phase: Phase,
        deadline: Option<Millis>,
    },
    Laid {
        layout: Layout,
    },
    /// The move that the next facts come from, and who may know of it.
    Struck(PlayerId, Audience, Cell, MoveKind),
    Opened {
        by: Option<PlayerId>,
        to: Audience,
        cells: Runs,
        points: u64,
    },
    Marked {
        by: PlayerId,
        to: Audience,
        cell: Cell,
        mark: Mark,
    },
    Exploded {
        by: PlayerId,
        to: Audience,
        cell: Cell,
    },
    /// A move that changed nothing.
    Wasted,
    LifeLost,
    /// Those of this stage.
    PointsLost {
        player: PlayerId,
    },
    /// Was frozen by a mine, or missed a turn.
    Faulted {
        player: PlayerId,
        until: Millis,
    },
    Finished {
        player: PlayerId,
    },
    DuelBegan {
        players: [PlayerId; 2],
        first: PlayerId,
    },
    /// Goes to the back of the queue.
    Queued {
        player: PlayerId,
    },
    TurnGiven {
        to: PlayerId,
    },
    Found {
        by: PlayerId,
        cells: Vec<Cell>,
        bomb: bool,
    },
    Banked,
    Won {
        players: Vec<PlayerId>,
    },
    Unranked(Unranked),
    Readied {
        player: PlayerId,
        ready: bool,
    },

    Said {
        player: PlayerId,
        text: ChatText,
    },
    Configured {
        settings: Settings,
    },
    Locked(bool),
    HostPassed {
        to: Identity,
    },
    /// A rated race is decided, or without ratings called off.
    Settled {
        ratings: Option<[Rating; 2]>,
        walked_out: Option<PlayerId>,
    },
    /// Their name and their chat are gone.
    Erased {
        player: PlayerId,
    },
    /// Their chat is gone.
    Silenced {
        player: PlayerId,
    },

    /// Only records the time, so that a running clock goes on from here after a shutdown.
    Idled,
    /// Nobody sees it. It is there for a repeat of the request.
    Answered(PlayerId, Receipt),
}
