//! What the solver adds to the screen: a hint, the odds, and the review of a death.
//!
//! The solver never runs here. This asks a [`Question`], and is handed the [`Finding`].

use sweepers_api::View;
use sweepers_core::text::advice::{self, Remark};
use sweepers_core::text::odds::percent;
use sweepers_game::{Budget, Cell, Layout, Odds, Performance, Phase, Position};

use super::scene::Scene;
use crate::theme::Theme;

#[derive(Default)]
pub struct Insight {
    pub shows_odds: bool,
    pub shows_solution: bool,
    /// A hint, or a review.
    remark: Option<Remark>,
    /// The mines, once the stage is over.
    solution: Option<Layout>,
    performance: Option<Performance>,
    odds: Option<Odds>,
    /// The position whose odds were last asked for.
    odds_position: Option<Position>,
    /// Whether the view may have left that position.
    view_has_changed: bool,
    /// A mine to review, and the position in which it was hit.
    death: Option<(Position, Cell)>,
    /// That position is also what the odds are for, once the stage is over.
    last_position: Option<Position>,
    /// What was asked for. It is shown once the feed says that the stage is unranked.
    wanted: Option<Help>,
    /// Whether the solver is working on a question of this stage. Each stage has a new `Insight`,
    /// so a finding that nobody waits for is about an earlier board.
    awaits_finding: bool,
}

#[derive(Clone, Copy)]
pub enum Help {
    Hint,
    Odds,
}

pub enum Question {
    /// For a cell near this one.
    Hint(Box<View>, Cell),
    Review(Position, Cell),
    Odds(Position),
}

pub enum Finding {
    Hint(Remark),
    Review(Option<Remark>),
    Odds(Option<Odds>),
}

impl Question {
    /// Runs the solver, which on a large board takes a while.
    pub fn answer(self, budget: &Budget) -> Finding {
        match self {
            Self::Hint(view, near) => Finding::Hint(advice::hint(&view, near, budget)),
            Self::Review(position, mine) => {
                Finding::Review(advice::review(&position.within(budget), mine))
            }
            Self::Odds(position) => Finding::Odds(position.within(budget).odds().ok()),
        }
    }
}

impl Insight {
    pub fn want(&mut self, help: Help) {
        self.wanted = Some(help);
    }

    /// Keeps the position before a mine. In versus that is only ever the viewer's own.
    pub fn note_death(&mut self, before: Position, mine: Cell) {
        self.death = Some((self.last_position.insert(before).clone(), mine));
    }

    /// Drops what a new state of the room has made stale.
    pub fn follow(&mut self, view: &View) {
        self.view_has_changed = true;
        if !view.phase().is_over() {
            self.remark
                .take_if(|remark| remark.cell.is_some_and(|cell| !view.tile(cell).can_mark()));
        } else if self.solution.is_none() {
            self.solution = view.solution();
            self.performance = self
                .solution
                .as_ref()
                .and_then(|mines| advice::performance(view, mines));
            self.remark = None;
        }
    }

    /// What the solver should work on next. Its finding must be passed to [`Insight::learn`]
    /// before this is called again.
    pub fn question(&mut self, scene: &Scene, cursor: (u32, u32)) -> Option<Question> {
        let question = self.next_question(scene, cursor);
        self.awaits_finding = question.is_some();
        question
    }

    fn next_question(&mut self, scene: &Scene, (x, y): (u32, u32)) -> Option<Question> {
        let (view, is_ranked) = (&scene.view, scene.view.progress().unranked == 0);
        match self
            .wanted
            .take_if(|_| !is_ranked)
            .zip(view.size().cell(x, y))
        {
            Some((Help::Hint, near)) => return Some(Question::Hint(view.clone().into(), near)),
            Some((Help::Odds, _)) => self.shows_odds = true,
            None => {}
        }
        // A review tells where a safe cell is, so it waits while anybody could profit from that.
        let is_harmless = view.phase().is_over()
            || scene.is_replay()
            || (!is_ranked && (view.players().len() == 1 || view.settings().lives > 0));
        if let Some((position, mine)) = self.death.take_if(|_| is_harmless) {
            return Some(Question::Review(position, mine));
        }
        if self.shows_odds
            && (std::mem::take(&mut self.view_has_changed) || self.odds_position.is_none())
        {
            let before_the_end = self
                .last_position
                .clone()
                .filter(|_| view.phase() == Phase::Lost);
            let position = before_the_end.unwrap_or_else(|| view.position());
            if self.odds_position.as_ref() != Some(&position) {
                return Some(Question::Odds(self.odds_position.insert(position).clone()));
            }
        }
        None
    }

    /// Returns the cell that the cursor should go to, if there is one.
    pub fn learn(&mut self, finding: Finding, view: &View) -> Option<Cell> {
        if !std::mem::take(&mut self.awaits_finding) {
            return None;
        }
        match finding {
            // The game went on while the solver ran, and has made the hint useless.
            Finding::Hint(hint)
                if hint
                    .cell
                    .is_some_and(|cell| view.phase().is_over() || !view.tile(cell).can_mark()) => {}
            Finding::Hint(hint) => return self.remark.insert(hint).cell,
            Finding::Review(review) => self.remark = review,
            Finding::Odds(odds) => self.odds = odds,
        }
        None
    }

    pub fn remark(&self) -> Option<&Remark> {
        self.remark.as_ref()
    }

    /// Only while it is asked for.
    pub fn solution(&self) -> Option<&Layout> {
        self.solution.as_ref().filter(|_| self.shows_solution)
    }

    pub fn performance(&self) -> Option<&Performance> {
        self.performance.as_ref()
    }

    fn odds(&self) -> Option<&Odds> {
        self.odds.as_ref().filter(|_| self.shows_odds)
    }

    /// The figure for the cell under the cursor, and what the glyphs mean.
    pub fn odds_legend(&self, cursor: Option<Cell>, theme: &Theme) -> Option<String> {
        let (odds, [safe, low, middle, high, mine]) = (self.odds()?, theme.glyphs.risks);
        let about = if odds.is_exact() { "" } else { "about " };
        let here = match cursor.and_then(|cell| odds.chance(cell)) {
            Some(chance) => format!("Chance of a mine here: {about}{}%.", percent(chance)),
            None => "Point at a hidden cell for its chance.".to_owned(),
        };
        Some(format!(
            "{here} {safe} safe, {low} under 20%, {middle} under 50%, {high} more, {mine} a mine."
        ))
    }

    pub fn chance(&self, cell: Cell) -> Option<f64> {
        self.odds()?.chance(cell)
    }
}
