//! The figures of a whole game, as players know them.

use crate::{Cell, Layout, Millis};

/// The figures of a game that is over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Performance {
    /// The whole board's 3BV.
    pub bbbv: u32,
    /// The part of it that was opened.
    pub bbbv_solved: u32,
    /// The moves that changed the board.
    pub moves: u32,
    /// Those and the clicks that changed nothing, where that is known.
    pub clicks: Option<u32>,
    /// The final clock.
    pub elapsed: Millis,
}

impl Performance {
    /// Of a game on `layout` that ended with the cells open for which `is_open` holds.
    pub fn new(
        layout: &Layout,
        is_open: impl Fn(Cell) -> bool,
        moves: u32,
        elapsed: Millis,
    ) -> Self {
        Self {
            bbbv: layout.figures().bbbv,
            bbbv_solved: layout.figures_of(is_open).bbbv,
            moves,
            clicks: None,
            elapsed,
        }
    }

    /// The same, with all of its clicks.
    pub fn with_clicks(self, clicks: Option<u32>) -> Self {
        Self { clicks, ..self }
    }

    /// Solved 3BV for each click, wasted or not. Players also call it IOE.
    pub fn efficiency(&self) -> Option<f64> {
        self.clicks
            .map(|clicks| f64::from(self.bbbv_solved) / f64::from(clicks.max(1)))
    }

    /// Solved 3BV a second; `None` if the game took no time.
    pub fn speed(&self) -> Option<f64> {
        (self.elapsed > 0).then(|| f64::from(self.bbbv_solved) / (self.elapsed as f64 / 1e3))
    }

    /// Solved 3BV for each move that changed the board.
    pub fn throughput(&self) -> f64 {
        f64::from(self.bbbv_solved) / f64::from(self.moves.max(1))
    }
}
