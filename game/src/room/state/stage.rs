//! A stage: one board, from the countdown before it is dealt until play on it ends.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::board::Board;
use crate::{Member, Millis, Placing, PlayerId, Settings, Unranked};

/// A racer's place, from 1, and the time on the stage's clock when they finished.
pub(super) type Finish = (u32, Millis);

/// How far a stage has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Phase {
    /// The room waits for the host to start the game, or for enough players.
    Waiting,
    /// The board will be dealt at the stage's deadline.
    Countdown,
    /// Moves are allowed, but no player has opened a cell yet, so the clock has not started.
    Ready,
    /// Moves are allowed, and the clock is running.
    Playing,
    /// The clock is stopped and the board is hidden.
    Paused,
    /// The stage ended successfully: the board was cleared, or somebody won the race or duel.
    Cleared,
    /// The stage ended without that success.
    Lost,
}

impl Phase {
    /// Whether moves can be made.
    pub fn takes_moves(self) -> bool {
        matches!(self, Self::Ready | Self::Playing)
    }

    /// Whether the stage has ended.
    pub fn is_over(self) -> bool {
        matches!(self, Self::Cleared | Self::Lost)
    }

    /// Whether play has begun and has not ended.
    pub fn is_under_way(self) -> bool {
        matches!(self, Self::Playing | Self::Paused)
    }
}

/// How a stage came to an end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    /// The board was cleared, or in a duel enough mines were found.
    Completed,
    /// In co-op, a mine took the last life.
    Mine,
    /// In a match, every player was out.
    AllOut,
    /// Nobody opened a cell in time.
    Idle,
    /// Somebody won because their opponent left, was cut off, or missed too many turns.
    Forfeit,
    /// It was restarted, or its players left.
    Abandoned,
    /// A rated race ended without a winner.
    CalledOff,
}

/// What a stage needs to go on after a pause.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pause {
    /// Who paused. It may be [`REFEREE`](crate::REFEREE).
    pub by: PlayerId,
    /// When they did.
    pub at: Millis,
    /// The phase before the pause.
    pub(crate) phase: Phase,
    /// The time that was left until the stage's deadline.
    pub(crate) time_left: Option<Millis>,
}

/// A room's current board, and the state of play on it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stage {
    /// Counts the room's boards, from 1.
    pub number: u32,
    /// Counts the boards since the game was last restarted, from 1.
    pub round: u32,
    /// How far the stage has got.
    pub phase: Phase,
    /// When the phase, or the turn, ends by itself.
    pub deadline: Option<Millis>,
    /// Set during a pause, except one from before database format 5.
    #[serde(default)]
    pub pause: Option<Pause>,
    /// While the room waits for its players after a restart of the server, the time at which its
    /// timers stand still.
    #[serde(default)]
    pub held_at: Option<Millis>,
    /// The safe cells that are still hidden. In a race, this is the count of the leader.
    pub safe_left: u32,
    /// The lives left, in a mode where players share them.
    pub lives: u32,
    /// Who won, once that is known.
    pub winners: Vec<PlayerId>,
    /// How it ended, once it is over.
    #[serde(default)]
    pub ending: Option<Ending>,
    /// The results of the whole game, best first, if it has ended with this stage. They are fixed at
    /// that moment.
    #[serde(default)]
    pub results: Option<Vec<Placing>>,
    /// The only player who may move, in a mode where players take turns.
    #[serde(default)]
    pub turn: Option<PlayerId>,
    /// How many racers have cleared their boards.
    #[serde(default)]
    pub(crate) finishers: u32,
    /// The finish and the score of each racer who cleared their board and then left the room.
    #[serde(default)]
    pub(crate) finished_and_left: BTreeMap<PlayerId, (Finish, u64)>,
    /// Rated racers and duelists who left before their first move. They still appear in the
    /// results.
    #[serde(default, rename = "deserters")]
    pub(crate) left_before_moving: BTreeMap<PlayerId, Member>,
    /// The participants whose seat the host has given to somebody else, who gets their points in the table.
    #[serde(default)]
    pub(crate) returned: BTreeSet<PlayerId>,
    /// Why results on this stage do not count for the high scores. `None` if they do count.
    pub unranked: Option<Unranked>,
    /// The number of moves that changed the board. It includes private moves, so it is kept secret
    /// until the stage is over.
    pub(crate) moves: u32,
    /// The number of moves that changed nothing. It is `None` outside co-op, and for stages from
    /// before database format 4.
    #[serde(default, rename = "wasted")]
    pub(crate) wasted_clicks: Option<u32>,
    /// Everyone who has made a move that changed the board, including players who have left since.
    #[serde(rename = "crew")]
    pub(crate) participants: BTreeMap<PlayerId, Member>,
    pub(crate) board: Board,
    /// The time from which the idle limit counts: the deal, the last open, or the arrival of a
    /// player in an empty room.
    #[serde(default)]
    pub(crate) active_at: Millis,
    /// What the clock showed when the phase began, and the room's time then.
    clock: (Millis, Millis),
}

impl Stage {
    /// Creates a stage whose countdown has already run out, so that it is due to be dealt.
    pub(crate) fn new(
        number: u32,
        round: u32,
        settings: &Settings,
        unranked: Option<Unranked>,
    ) -> Self {
        Self {
            number,
            round,
            phase: Phase::Countdown,
            deadline: Some(0),
            pause: None,
            held_at: None,
            safe_left: settings.size().area() - settings.mines,
            lives: settings.lives,
            winners: Vec::new(),
            ending: None,
            results: None,
            turn: None,
            finishers: 0,
            finished_and_left: BTreeMap::new(),
            left_before_moving: BTreeMap::new(),
            returned: BTreeSet::new(),
            unranked,
            moves: 0,
            wasted_clicks: settings.mode.is_cooperative().then_some(0),
            participants: BTreeMap::new(),
            board: Board::new(settings.size()),
            active_at: 0,
            clock: (0, 0),
        }
    }

    /// The stage's clock at the room's time `now`.
    pub fn elapsed(&self, now: Millis) -> Millis {
        let (elapsed_before_phase, phase_began_at) = self.clock;
        if self.phase == Phase::Playing {
            elapsed_before_phase + now.saturating_sub(phase_began_at)
        } else {
            elapsed_before_phase
        }
    }

    /// The number of moves that changed the board. `None` until the stage is over.
    pub fn moves(&self) -> Option<u32> {
        self.phase.is_over().then_some(self.moves)
    }

    /// The number of all moves, including those that changed nothing. `None` until the stage is
    /// over, and on stages that do not count such moves.
    pub fn clicks(&self) -> Option<u32> {
        Some(self.moves()?.saturating_add(self.wasted_clicks?))
    }

    /// Changes the phase at the room's time `now`.
    pub(crate) fn enter(&mut self, now: Millis, phase: Phase, deadline: Option<Millis>) {
        self.clock = (self.elapsed(now), now);
        self.phase = phase;
        self.deadline = deadline;
        // The new deadline counts from now, so no earlier waiting is to be made up for.
        self.held_at = self.held_at.map(|_| now);
    }
}
