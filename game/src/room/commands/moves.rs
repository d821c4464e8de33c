//! Moves on the board: the checks that all modes share, and the operations from which each mode
//! builds its own rules.

use super::{ExecuteError, Outcome, Refusal, RoomDraft};
use crate::board::StartRule;
use crate::board::cell_set::Runs;
use crate::board::dig::{self, Dig, Uncovered};
use crate::modes::MoveKind;
use crate::room::Event;
use crate::{Audience, Cell, Deal, DealRequest, Difficulty, Mark, Millis, Phase, PlayerId, Source};

/// Who may see the result of an open or a chord.
#[derive(Clone, Copy)]
pub(crate) struct Visibility {
    /// Who sees the safe cells that it opens.
    pub safe_cells: Audience,
    /// Who sees the mine, if it hits one.
    pub mine: Audience,
}

impl Visibility {
    /// Shows every result to the same audience.
    pub fn all(audience: Audience) -> Self {
        Self {
            safe_cells: audience,
            mine: audience,
        }
    }
}

impl RoomDraft<'_> {
    /// Checks that the player may move, and lets the room's mode carry out the open, chord or bomb.
    pub(super) fn play_move(
        &mut self,
        player: PlayerId,
        x: u32,
        y: u32,
        kind: MoveKind,
    ) -> Result<Outcome, ExecuteError> {
        let cell = self.check_move(player, x, y)?;
        let outcome = self.rules().play_move(self, player, cell, kind)?;
        if outcome == Outcome::Unchanged {
            self.count_wasted_click();
        }
        Ok(outcome)
    }

    /// Sets or removes a mark. Marks are shared in co-op, and private in every other mode.
    pub(super) fn mark(&mut self, by: PlayerId, x: u32, y: u32, mark: Mark) -> Result<(), Refusal> {
        let cell = self.check_move(by, x, y)?;
        let tile = self.stage.board.sight(Some(by))(cell);
        if tile.can_mark() && tile != mark.into() {
            let to = if self.rules().is_cooperative() {
                Audience::Everyone
            } else {
                Audience::Seat(by)
            };
            self.record(Event::Marked { by, to, cell, mark });
            self.rules().on_mark_changed(self, by);
        } else {
            self.count_wasted_click();
        }
        Ok(())
    }

    /// Checks that the cell exists and that the player may move now, and returns the cell.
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
            let advice = if self.settings.is_contest() {
                "wait for the next stage"
            } else {
                "join again for a new run"
            };
            return Err(Refusal::Out(advice));
        }
        if seat.contest.finish.is_some() {
            return Err(Refusal::WrongPhase("you have finished"));
        }
        if self.now < seat.waits_until {
            return Err(Refusal::TooSoon(seat.waits_until - self.now));
        }
        if self.stage.turn.is_some_and(|turn| turn != player) {
            return Err(Refusal::NotYourTurn);
        }
        Ok(cell)
    }

    /// Counts a move that changed nothing, for the stage's efficiency. Only a co-op stage has an
    /// efficiency, because only there do all moves belong to one game.
    fn count_wasted_click(&mut self) {
        if self.rules().is_cooperative() && self.stage.phase == Phase::Playing {
            self.record(Event::ClickWasted);
        }
    }

    /// Lays the mines, and returns the cells of the starting area if the board has one. It does not
    /// open them.
    ///
    /// Fails with [`ExecuteError::NeedsDeal`] if a board must be generated first.
    pub fn lay_mines(&mut self, opening: StartRule) -> Result<Option<Runs>, ExecuteError> {
        let Deal { layout, start } = self.take_deal(opening)?;
        let starting_area = start.map(|start| {
            dig::uncover(&self.stage.board, &layout, &self.settings, None, &[start]).cells
        });
        self.record(Event::MinesLaid { layout });
        Ok(starting_area)
    }

    /// Returns the room's fixed layout, or else the board that the caller supplied. If none was
    /// supplied, or it does not fit the settings, the error says which board to generate.
    fn take_deal(&mut self, opening: StartRule) -> Result<Deal, ExecuteError> {
        let mut order = DealRequest {
            opening,
            ..DealRequest::new(&self.settings, None)
        };
        match &self.source {
            Source::Layout(layout) => {
                return Ok(Deal {
                    layout: layout.clone(),
                    start: None,
                });
            }
            Source::Seed(seed) => order.seed = Some((*seed, self.stage.number)),
            Source::Random => order.difficulty = self.daily_attempt_day().map(Difficulty::of_day),
        }
        let supplied = self.deal.take();
        let fits_settings = |deal: &Deal| {
            deal.layout.size() == self.settings.size()
                && deal.layout.mine_count() == self.settings.mines
        };
        supplied
            .filter(fits_settings)
            .ok_or(ExecuteError::NeedsDeal(order))
    }

    /// Lays the mines, and opens the starting area for everyone.
    pub fn lay_mines_with_starting_area(&mut self) -> Result<(), ExecuteError> {
        if let Some(cells) = self.lay_mines(StartRule::Area)? {
            self.record(Event::Opened {
                by: None,
                to: Audience::Everyone,
                cells,
                points: 0,
            });
        }
        Ok(())
    }

    /// Freezes a player who hit a mine. Their Nth mine on a stage freezes them N times as long as
    /// their first.
    pub fn freeze(&mut self, player: PlayerId) {
        let mines_hit = self.seat(player).map_or(0, |seat| seat.contest.faults) + 1;
        let until = self.now + Millis::from(self.settings.freeze_ms) * Millis::from(mines_hit);
        self.record(Event::Faulted { player, until });
    }

    /// Makes an open or a chord by the classic rules. The caller decides what follows from a mine
    /// or from a cleared board.
    pub fn open_or_chord(
        &mut self,
        by: PlayerId,
        cell: Cell,
        kind: MoveKind,
        visibility: Visibility,
    ) -> Outcome {
        let is_chord = kind == MoveKind::Chord;
        match dig::dig(&self.stage.board, &self.settings, by, cell, is_chord) {
            Dig::Nothing => Outcome::Unchanged,
            Dig::Mine(mine) => {
                let to = visibility.mine;
                self.start_clock();
                self.record(Event::MovePlayed(by, to, cell, kind));
                self.record(Event::Exploded { by, to, cell: mine });
                Outcome::Mine
            }
            Dig::Safe(Uncovered {
                cells,
                points,
                clears,
            }) => {
                let to = visibility.safe_cells;
                self.start_clock();
                self.record(Event::MovePlayed(by, to, cell, kind));
                self.record_opened(by, to, cells, points);
                if clears {
                    Outcome::Cleared
                } else {
                    Outcome::Opened
                }
            }
        }
    }

    /// Opens cells that the caller knows to be safe, with their floods.
    pub fn open_for_everyone(&mut self, by: PlayerId, safe: &[Cell]) {
        let board = &self.stage.board;
        if let Some(layout) = &board.layout
            && !safe.is_empty()
        {
            let Uncovered { cells, points, .. } =
                dig::uncover(board, layout, &self.settings, None, safe);
            self.record_opened(by, Audience::Everyone, cells, points);
        }
    }

    /// Records that a player opened `cells`. The mode may award other points than `default_points`.
    fn record_opened(&mut self, by: PlayerId, to: Audience, cells: Runs, default_points: u64) {
        let cell_count = cells.iter().count() as u64;
        let points = self.rules().points(cell_count, default_points);
        self.record(Event::Opened {
            by: Some(by),
            to,
            cells,
            points,
        });
    }
}
