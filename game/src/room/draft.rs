//! A step in the making, and the moves that every mode builds on.

use std::ops::Deref;

use super::{Event, Executed, Outcome, Room, Step, Stop};
use crate::board::Opening;
use crate::board::cell_set::Runs;
use crate::board::dig::{self, Dig, Uncovered};
use crate::modes::{ModeRules, MoveKind};
use crate::{
    Audience, Cell, Deal, Difficulty, Mark, Millis, Order, Phase, PlayerId, Refusal, Score, Source,
    Unranked,
};

/// Reads like the room, but can change it only by recording facts. Whatever can refuse a
/// command must come before its first fact.
pub(crate) struct Draft<'a> {
    room: &'a mut Room,
    pub now: Millis,
    deal: Option<Deal>,
    facts: Vec<Event>,
    pub(super) executed: Executed,
}

impl Deref for Draft<'_> {
    type Target = Room;

    fn deref(&self) -> &Room {
        self.room
    }
}

impl<'a> Draft<'a> {
    pub(super) fn new(room: &'a mut Room, now: Millis, deal: Option<Deal>) -> Self {
        Self {
            now: now.max(room.time),
            room,
            deal,
            facts: Vec::new(),
            executed: Executed::default(),
        }
    }

    pub(super) fn finish(mut self) -> Executed {
        if !self.facts.is_empty() {
            self.room.finish_step(&self.executed.changes);
            self.executed.step = Some(Step {
                at: self.now,
                facts: self.facts,
            });
        }
        self.executed
    }

    pub fn record(&mut self, fact: Event) {
        self.room
            .apply_event(self.now, &fact, &mut self.executed.changes);
        self.facts.push(fact);
    }

    pub fn rules(&self) -> &'static dyn ModeRules {
        self.settings.mode.rules()
    }

    /// Moves to `phase`, which ends by itself after `lasting`.
    pub fn enter(&mut self, phase: Phase, lasting: Option<Millis>) {
        self.record(Event::Entered {
            phase,
            deadline: lasting.map(|lasting| self.now + lasting),
        });
    }

    pub fn start_clock(&mut self) {
        if self.stage.phase == Phase::Ready {
            self.enter(Phase::Playing, None);
        }
    }

    pub fn unrank(&mut self, why: Unranked) {
        if self.stage.unranked.is_none() {
            self.record(Event::Unranked(why));
        }
    }

    pub fn submit(&mut self, score: Score) {
        self.executed.scores.push(score);
    }

    pub fn has_fixed_layout(&self) -> bool {
        matches!(self.source, Source::Layout(_))
    }

    /// Lays the mines, and returns the cells of the starting area if there is one.
    pub fn lay(&mut self, opening: Opening) -> Result<Option<Runs>, Stop> {
        let (size, mines) = (self.settings.size(), self.settings.mines);
        let fitting = self
            .deal
            .take()
            .filter(|it| (it.layout.size(), it.layout.mine_count()) == (size, mines));
        let order = Order {
            opening,
            ..Order::new(&self.settings, None)
        };
        let Deal { layout, start } = match &self.source {
            Source::Layout(layout) => Deal {
                layout: layout.clone(),
                start: None,
            },
            Source::Seed(seed) => {
                let seed = Some((*seed, self.stage.number));
                fitting.ok_or(Stop::NeedsDeal(Order { seed, ..order }))?
            }
            Source::Random => {
                let difficulty = self.day_at_stake().map(Difficulty::of_day);
                fitting.ok_or(Stop::NeedsDeal(Order {
                    difficulty,
                    ..order
                }))?
            }
        };
        let area = start.map(|start| {
            dig::uncover(&self.stage.board, &layout, &self.settings, None, &[start]).cells
        });
        self.record(Event::Laid { layout });
        Ok(area)
    }

    /// Lays the mines, and opens their starting area for everyone.
    pub fn lay_with_public_area(&mut self) -> Result<(), Stop> {
        if let Some(cells) = self.lay(Opening::Area)? {
            self.record(Event::Opened {
                by: None,
                to: Audience::Everyone,
                cells,
                points: 0,
            });
        }
        Ok(())
    }

    /// A player's Nth mine on a stage freezes them N times as long as their first.
    pub fn freeze(&mut self, player: PlayerId) {
        let mines = self.seat(player).map_or(0, |seat| seat.contest.faults) + 1;
        let until = self.now + Millis::from(self.settings.freeze_ms) * Millis::from(mines);
        self.record(Event::Faulted { player, until });
    }

    /// Makes an open or a chord, and shows it to `cells_to`, or a mine to `mine_to`.
    pub fn dig(
        &mut self,
        by: PlayerId,
        cell: Cell,
        stroke: MoveKind,
        cells_to: Audience,
        mine_to: Audience,
    ) -> Outcome {
        let (fact, outcome) = match dig::dig(
            &self.stage.board,
            &self.settings,
            by,
            cell,
            stroke == MoveKind::Chord,
        ) {
            Dig::Nothing => return Outcome::Unchanged,
            Dig::Mine(cell) => (
                Event::Exploded {
                    by,
                    to: mine_to,
                    cell,
                },
                Outcome::Mine,
            ),
            Dig::Safe(Uncovered {
                cells,
                points,
                clears,
            }) => (
                self.opened(by, cells_to, cells, points),
                if clears {
                    Outcome::Cleared
                } else {
                    Outcome::Opened
                },
            ),
        };
        self.start_clock();
        self.record(Event::Struck(
            by,
            if outcome == Outcome::Mine {
                mine_to
            } else {
                cells_to
            },
            cell,
            stroke,
        ));
        self.record(fact);
        outcome
    }

    /// Opens cells that the caller knows to be safe, with their floods.
    pub fn open_for_everyone(&mut self, by: PlayerId, safe: &[Cell]) {
        let board = &self.stage.board;
        if let Some(layout) = board.layout.as_ref().filter(|_| !safe.is_empty()) {
            let Uncovered { cells, points, .. } =
                dig::uncover(board, layout, &self.settings, None, safe);
            self.record(self.opened(by, Audience::Everyone, cells, points));
        }
    }

    fn opened(&self, by: PlayerId, to: Audience, cells: Runs, usual_points: u64) -> Event {
        Event::Opened {
            by: Some(by),
            to,
            points: self
                .rules()
                .points(cells.iter().count() as u64, usual_points),
            cells,
        }
    }

    pub(super) fn strike(
        &mut self,
        player: PlayerId,
        x: u32,
        y: u32,
        stroke: MoveKind,
    ) -> Result<Outcome, Stop> {
        let cell = self.check_move(player, x, y)?;
        let outcome = self.rules().strike(self, player, cell, stroke)?;
        if outcome == Outcome::Unchanged {
            self.waste_click();
        }
        Ok(outcome)
    }

    /// Only where a stage is one game for all does it have an efficiency.
    fn waste_click(&mut self) {
        if self.rules().is_cooperative() && self.stage.phase == Phase::Playing {
            self.record(Event::Wasted);
        }
    }

    pub(super) fn mark(&mut self, by: PlayerId, x: u32, y: u32, mark: Mark) -> Result<(), Refusal> {
        let cell = self.check_move(by, x, y)?;
        let seen = self.stage.board.sight(Some(by))(cell);
        if seen.can_mark() && seen != mark.into() {
            let shared = self.rules().is_cooperative();
            self.record(Event::Marked {
                by,
                to: if shared {
                    Audience::Everyone
                } else {
                    Audience::Seat(by)
                },
                cell,
                mark,
            });
            self.rules().moved(self, by);
        } else {
            self.waste_click();
        }
        Ok(())
    }

    fn check_move(&self, player: PlayerId, x: u32, y: u32) -> Result<Cell, Refusal> {
        let cell = self.cell(x, y)?;
        match self.stage.phase {
            Phase::Ready | Phase::Playing => {}
            Phase::Waiting | Phase::Countdown => {
                return Err(Refusal::WrongPhase("the stage has not started"));
            }
            Phase::Paused => return Err(Refusal::WrongPhase("the game is paused")),
            Phase::Cleared | Phase::Lost => return Err(Refusal::WrongPhase("the stage is over")),
        }
        let seat = self.seat(player).ok_or(Refusal::NotSeated)?;
        if seat.out {
            let contest = self.settings.is_contest();
            return Err(Refusal::Out(if contest {
                "wait for the next stage"
            } else {
                "join again for a new run"
            }));
        }
        match self.stage.turn {
            _ if seat.contest.finish.is_some() => Err(Refusal::WrongPhase("you have finished")),
            _ if self.now < seat.waits_until => Err(Refusal::TooSoon(seat.waits_until - self.now)),
            Some(turn) if turn != player => Err(Refusal::NotYourTurn),
            _ => Ok(cell),
        }
    }
}
