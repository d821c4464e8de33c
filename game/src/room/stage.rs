//! One board from its deal to its end.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::board::Board;
use crate::{Member, Millis, PlayerId, Settings, Unranked};

/// Where a stage stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Phase {
    /// For the host, or for enough players.
    Waiting,
    /// The board is dealt when the deadline comes.
    Countdown,
    /// No player has opened a cell yet.
    Ready,
    /// The clock runs.
    Playing,
    /// The clock stands and the board is hidden.
    Paused,
    /// Over, with a result.
    Cleared,
    /// Over, without one.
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

/// A room's current board and what everyone may know about it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stage {
    /// Counts the room's boards, from 1.
    pub number: u32,
    /// Counts the boards since everybody last started afresh, from 1.
    pub round: u32,
    /// Where it stands.
    pub phase: Phase,
    /// When the phase, or the turn, ends by itself.
    pub deadline: Option<Millis>,
    /// Safe cells still hidden from whoever has opened the most.
    pub safe_left: u32,
    /// Lives left, where they are shared.
    pub lives: u32,
    /// Who won, once that is known.
    pub winners: Vec<PlayerId>,
    /// The only player who may move, where they take turns.
    #[serde(default)]
    pub turn: Option<PlayerId>,
    /// How many have finished a board of their own.
    #[serde(default)]
    pub(crate) finishers: u32,
    /// The place, time and score of each of those who has left since.
    #[serde(default)]
    pub(crate) finished_and_left: BTreeMap<PlayerId, ((u32, Millis), u64)>,
    /// Racers and duelists who left before a first move, and have a result all the same.
    #[serde(default)]
    pub(crate) deserters: BTreeMap<PlayerId, Member>,
    /// Why results on this stage do not count.
    pub unranked: Option<Unranked>,
    /// Moves that changed the board. Private ones count too, so it is secret until the end.
    pub(crate) moves: u32,
    /// Moves that changed nothing. `None` where they are not counted, as before database format 4.
    #[serde(default)]
    pub(crate) wasted: Option<u32>,
    /// Everyone who made a move that did, whether or not they are still here.
    pub(crate) crew: BTreeMap<PlayerId, Member>,
    pub(crate) board: Board,
    /// The time of the deal, of the last open, or of an arrival in a room where nobody was.
    #[serde(default)]
    pub(crate) active_at: Millis,
    /// What the clock showed when the phase began, and the room's time then.
    clock: (Millis, Millis),
}

impl Stage {
    /// A stage that is due to be dealt.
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
            safe_left: settings.size().area() - settings.mines,
            lives: settings.lives,
            winners: Vec::new(),
            turn: None,
            finishers: 0,
            finished_and_left: BTreeMap::new(),
            deserters: BTreeMap::new(),
            unranked,
            moves: 0,
            wasted: settings.mode.is_cooperative().then_some(0),
            crew: BTreeMap::new(),
            board: Board::new(settings.size()),
            active_at: 0,
            clock: (0, 0),
        }
    }

    /// The stage's clock at the room's time `now`.
    pub fn elapsed(&self, now: Millis) -> Millis {
        let (shown, since) = self.clock;
        shown
            + if self.phase == Phase::Playing {
                now.saturating_sub(since)
            } else {
                0
            }
    }

    /// The moves that changed the board, once the stage is over.
    pub fn moves(&self) -> Option<u32> {
        self.phase.is_over().then_some(self.moves)
    }

    /// Those and the moves that changed nothing, where they are counted.
    pub fn clicks(&self) -> Option<u32> {
        Some(self.moves()?.saturating_add(self.wasted?))
    }

    pub(crate) fn enter(&mut self, now: Millis, phase: Phase, deadline: Option<Millis>) {
        self.clock = (self.elapsed(now), now);
        (self.phase, self.deadline) = (phase, deadline);
    }
}
