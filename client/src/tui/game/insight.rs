//! What the solver adds to the screen: a hint, the odds, and the review of a death.

use sweepers_game::{Cell, Layout, Odds, Position, Tile};

use super::Game;
use crate::advice::{self, Remark};
use crate::order::Order;

#[derive(Default)]
pub struct Insight {
    /// A hint, or a review.
    pub remark: Option<Remark>,
    /// The mines, once the stage is over.
    pub solution: Option<Layout>,
    pub figures: Option<String>,
    pub shows_odds: bool,
    /// The odds, and the position that they are for.
    odds: Option<(Position, Odds)>,
    /// A mine to review, and the position in which it was hit.
    death: Option<(Position, Cell)>,
    /// What was asked for. It is shown once the feed says that the stage is unranked.
    wanted: Option<Help>,
}

#[derive(Clone, Copy)]
pub enum Help {
    Hint,
    Odds,
}

impl Game {
    pub(super) fn ask_for(&mut self, help: Help) {
        let is_free = self.replay_bar.is_some() || self.view.phase().is_over();
        match help {
            Help::Odds if self.insight.shows_odds || is_free => self.insight.shows_odds ^= true,
            _ if !self.is_coop() => self.notify("Hints and odds are for solo and co-op games."),
            _ if !self.view.phase().takes_moves() => {}
            _ => {
                self.insight.wanted = Some(help);
                self.order(Order::UseHint(self.view.progress().stage));
                self.update_insight();
            }
        }
    }

    /// Keeps the position before a mine. In versus that is only ever the viewer's own.
    pub(super) fn note_death(&mut self, mine: Cell) {
        self.insight.death = Some((self.view.position(), mine));
    }

    pub(super) fn update_insight(&mut self) {
        let (view, insight) = (&self.view, &mut self.insight);
        let (over, ranked) = (view.phase().is_over(), view.progress().unranked == 0);
        match insight.wanted.take_if(|_| !ranked).zip(view.size().cell(self.cursor.0, self.cursor.1)) {
            Some((Help::Odds, _)) => insight.shows_odds = true,
            Some((Help::Hint, near)) => {
                let hint = insight.remark.insert(advice::hint(view, near));
                if let Some((x, y)) = hint.cell.map(|cell| view.size().xy(cell)) {
                    return self.move_cursor(x, y);
                }
            }
            None => {}
        }
        if !over
            && insight.remark.as_ref().and_then(|it| it.cell).is_some_and(|cell| !view.tile(cell).can_mark())
        {
            insight.remark = None;
        }
        if over && insight.solution.is_none() {
            insight.solution = advice::solution(view);
            insight.remark = None;
            let is_classic = view.mode() == Some(sweepers_game::Mode::Coop);
            insight.figures = insight
                .solution
                .as_ref()
                .filter(|_| is_classic)
                .map(|solution| advice::figures(view, solution));
        }
        // A review tells where a safe cell is, so it waits while anybody could profit from that.
        let is_harmless = over
            || self.replay_bar.is_some()
            || (!ranked && (view.players().len() == 1 || view.settings().lives > 0));
        if let Some((position, mine)) = insight.death.take_if(|_| is_harmless) {
            insight.remark = advice::review(&position, mine);
        }
    }

    /// Brings the odds up to date, if they are shown.
    pub fn refresh_odds(&mut self) {
        let Some(position) = self.insight.shows_odds.then(|| self.view.position()) else { return };
        if self.insight.odds.as_ref().is_none_or(|(known, _)| *known != position) {
            self.insight.odds = position.odds().ok().map(|odds| (position, odds));
        }
    }

    fn odds(&self) -> Option<&Odds> {
        self.insight.odds.as_ref().filter(|_| self.insight.shows_odds).map(|(_, odds)| odds)
    }

    fn is_behind_the_front(&self, cell: Cell) -> bool {
        self.view.tile(cell).can_open()
            && !self.view.size().neighbors(cell).any(|near| self.view.tile(near).is_open())
    }

    /// What the odds on the board mean. Cells that touch no number all have the same chance, which
    /// is said here once.
    pub fn odds_legend(&self) -> Option<String> {
        let odds = self.odds()?;
        let elsewhere = odds.iter().find(|&(cell, _)| self.is_behind_the_front(cell));
        let elsewhere = elsewhere
            .map(|(_, chance)| format!(" Elsewhere: {}%.", advice::percent(chance)))
            .unwrap_or_default();
        let kind = if odds.is_exact() { "Chances" } else { "Estimated chances" };
        Some(format!("{kind} of a mine, in %; ok is safe, ** a mine.{elsewhere}"))
    }

    /// The chance to write on a cell in place of `tile`.
    pub fn chance(&self, cell: Cell, tile: Tile) -> Option<f64> {
        let chance = self.odds()?.chance(cell).filter(|_| !self.is_behind_the_front(cell))?;
        // A flag stays unless it might be wrong.
        (tile != Tile::Exploded && !(tile.counts_as_mine() && chance == 1.0)).then_some(chance)
    }
}
