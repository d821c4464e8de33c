//! What the solver adds to the screen during one stage: a hint, the odds, and the review of a fatal
//! move. This decides what to ask the solver and keeps its answers, but never runs it.

use sweepers_api::{View, pb};
use sweepers_core::coach::Remark;
use sweepers_game::words::percent;
use sweepers_game::{Cell, Layout, Odds, Performance, Phase, Position};

use super::query::{HelpRequest, LocalQuery, SolverAnswer, SolverQuery};
use crate::cells::Scale;
use crate::game::state::RoomState;
use crate::theme::Theme;

/// Keys wait for a hint, which waits for the player's earlier moves. This bounds the latter wait.
const MAX_HINT_DELAY_MS: u64 = 2_000;

/// The solver's results for the current stage. Each stage starts with a new one.
#[derive(Default)]
pub struct SolverState {
    pub shows_odds: bool,
    pub shows_solution: bool,
    /// The hint or the review that is on the screen.
    remark: Option<Remark>,
    /// Where the mines were, once the stage is over.
    solution: Option<Layout>,
    performance: Option<Performance>,
    odds: Option<Odds>,
    /// The position whose odds were last asked for.
    odds_position: Option<Position>,
    /// Whether the view has changed since it was last compared with `odds_position`.
    view_has_changed: bool,
    /// A mine that has not been reviewed yet, and the room just before it was hit.
    unreviewed_mine: Option<(View, Cell)>,
    /// The position just before the latest mine was hit. A lost stage shows the odds of this one.
    position_before_mine: Option<Position>,
    /// Is set while the player has asked for a hint that has not been requested yet. It is the time
    /// at which that is given up.
    hint_deadline: Option<u64>,
    /// Whether the solver is working on a query of this stage. An answer that arrives while this is
    /// false is about an earlier stage's board.
    awaits_answer: bool,
    /// Whether that query is for a hint.
    awaits_hint: bool,
}

impl SolverState {
    /// Goes on to the next step of the hint that is shown, or else asks for a hint.
    pub fn ask_for_hint(&mut self, now: u64) {
        if !self.remark.as_mut().is_some_and(Remark::advance) {
            self.hint_deadline = Some(now + MAX_HINT_DELAY_MS);
        }
    }

    pub fn hint_deadline(&self) -> Option<u64> {
        self.hint_deadline
    }

    pub fn give_up_late_hint(&mut self, now: u64) {
        self.hint_deadline.take_if(|deadline| *deadline <= now);
    }

    /// Remembers the room as it was before `mine` was hit, to review that move later. In versus, the
    /// feed only ever shows the viewer's own mine.
    pub fn on_mine_hit(&mut self, before: &View, mine: Cell) {
        self.position_before_mine = Some(before.position());
        self.unreviewed_mine = Some((before.clone(), mine));
    }

    /// Drops a remark that the new view has made useless, and reads the solution once the stage is
    /// over.
    pub fn on_view_changed(&mut self, view: &View) {
        self.view_has_changed = true;
        if !view.phase().is_over() {
            self.remark
                .take_if(|remark| points_at_uncovered_cell(remark, view));
        } else if self.solution.is_none() {
            self.solution = view.solution();
            self.performance = view.performance();
            self.remark = None;
        }
    }

    /// What to ask next. The answer must be passed to [`Self::on_answer`] before this is called again.
    ///
    /// The server answers for the board that it has, so it is asked only once `is_in_sync`: the
    /// connection is up, and the feed shows all of the player's moves.
    pub fn next_query(
        &mut self,
        state: &RoomState,
        cursor: (u32, u32),
        is_in_sync: bool,
    ) -> Option<SolverQuery> {
        self.awaits_hint = is_in_sync && self.hint_deadline.take().is_some();
        let query = if self.awaits_hint {
            let (x, y) = cursor;
            Some(help_query(&state.view, false, Some(pb::Cell { x, y })))
        } else {
            self.review_query(state)
                .or_else(|| self.odds_query(state, is_in_sync))
        };
        self.awaits_answer = query.is_some();
        query
    }

    /// Whether a hint has been asked for, and has not arrived yet.
    pub fn is_solving_hint(&self) -> bool {
        self.hint_deadline.is_some() || (self.awaits_answer && self.awaits_hint)
    }

    fn review_query(&mut self, state: &RoomState) -> Option<SolverQuery> {
        let view = &state.view;
        // A review gives away a safe cell, so it waits while anybody could profit from that.
        let has_no_rivals = view.players().len() == 1 || view.settings().lives > 0;
        let is_harmless =
            view.phase().is_over() || state.is_replay() || (!is_ranked(view) && has_no_rivals);
        if !is_harmless {
            return None;
        }
        let (before, mine) = self.unreviewed_mine.take()?;
        let before = Box::new(before);
        Some(SolverQuery::Local(LocalQuery::Review { before, mine }))
    }

    /// Asks for the odds if they are shown and the position is not the one last asked about.
    fn odds_query(&mut self, state: &RoomState, is_in_sync: bool) -> Option<SolverQuery> {
        let view = &state.view;
        let is_local = state.is_replay() || view.phase().is_over();
        let may_be_stale = self.view_has_changed || self.odds_position.is_none();
        if !self.shows_odds || !may_be_stale || !(is_local || is_in_sync) {
            return None;
        }
        self.view_has_changed = false;
        let position = match &self.position_before_mine {
            Some(position) if view.phase() == Phase::Lost => position.clone(),
            _ => view.position(),
        };
        if self.odds_position.as_ref() == Some(&position) {
            return None;
        }
        self.odds_position = Some(position.clone());
        Some(if is_local {
            SolverQuery::Local(LocalQuery::Odds(position))
        } else {
            help_query(view, true, None)
        })
    }

    /// Keeps the solver's answer, unless it is out of date. Returns the cell of a new hint, to
    /// which the cursor should move.
    pub fn on_answer(&mut self, answer: SolverAnswer, view: &View) -> Option<Cell> {
        if !self.awaits_answer {
            return None;
        }
        self.awaits_answer = false;
        match answer {
            SolverAnswer::Hint(hint) => {
                let hint = hint?;
                // The game went on while the solver ran, and may have made the hint useless.
                if view.phase().is_over() || points_at_uncovered_cell(&hint, view) {
                    return None;
                }
                let cell = hint.cell;
                self.remark = Some(hint);
                return cell;
            }
            SolverAnswer::Review(review) => self.remark = review,
            SolverAnswer::Odds(odds) => self.odds = odds,
            SolverAnswer::Refused(_) if self.awaits_hint => {}
            SolverAnswer::Refused(_) => {
                self.shows_odds = false;
                self.odds_position = None;
            }
        }
        None
    }

    pub fn remark(&self) -> Option<&Remark> {
        self.remark.as_ref()
    }

    /// Where the mines were, while the player has the solution switched on.
    pub fn solution(&self) -> Option<&Layout> {
        self.solution.as_ref().filter(|_| self.shows_solution)
    }

    pub fn performance(&self) -> Option<&Performance> {
        self.performance.as_ref()
    }

    fn odds(&self) -> Option<&Odds> {
        self.odds.as_ref().filter(|_| self.shows_odds)
    }

    /// The chance of a mine under the cursor, and what the glyphs mean. `None` while no odds are
    /// shown.
    pub fn odds_legend(&self, cursor: Option<Cell>, scale: Scale, theme: &Theme) -> Option<String> {
        let odds = self.odds()?;
        let [safe, low, middle, high, mine] = theme.glyphs.risks;
        let about = if odds.is_exact() { "" } else { "about " };
        let far_chance = odds.iter().find(|&(cell, _)| !self.is_beside_number(cell));
        let elsewhere = match far_chance {
            Some((_, chance)) => format!(" Away from the numbers, it is {}%.", percent(chance)),
            None => String::new(),
        };
        if scale.fits_percentage() {
            return Some(format!(
                "The cells show {about}their chance of a mine: {safe} is safe, and {mine} is a mine.{elsewhere}"
            ));
        }
        let here = match cursor.and_then(|cell| odds.chance(cell)) {
            Some(chance) => format!("Chance of a mine here: {about}{}%.", percent(chance)),
            None => "Move to a hidden cell to see its chance of a mine.".to_owned(),
        };
        Some(format!(
            "{here} {safe} safe, {low} under 20%, {middle} under 50%, {high} more, {mine} a mine.{elsewhere}"
        ))
    }

    /// The chance of a mine to show on `cell`, while the odds are shown. The cells away from the
    /// numbers all have the same one, which only the legend gives unless it is certain.
    pub fn shown_chance(&self, cell: Cell) -> Option<f64> {
        let chance = self.odds()?.chance(cell)?;
        (self.is_beside_number(cell) || chance == 0.0 || chance == 1.0).then_some(chance)
    }

    fn is_beside_number(&self, cell: Cell) -> bool {
        self.odds_position.as_ref().is_some_and(|position| {
            let mut neighbours = position.size().neighbors(cell);
            neighbours.any(|near| position.tile(near).is_open())
        })
    }
}

fn help_query(view: &View, odds: bool, near: Option<pb::Cell>) -> SolverQuery {
    SolverQuery::Server(HelpRequest {
        request: pb::UseHintRequest {
            room: String::new(),
            stage: view.progress().stage,
            odds,
            near,
        },
        position: view.position(),
    })
}

fn is_ranked(view: &View) -> bool {
    view.progress().unranked == 0
}

fn points_at_uncovered_cell(remark: &Remark, view: &View) -> bool {
    remark.cell.is_some_and(|cell| !view.tile(cell).can_mark())
}
