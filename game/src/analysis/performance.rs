//! The statistics by which Minesweeper players measure a game.
//!
//! They are based on a board's 3BV: the fewest clicks that clear it without chords.

use crate::{Cell, Layout, Millis};

/// The statistics of a finished game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Performance {
    /// The whole board's 3BV.
    pub bbbv: u32,
    /// The part of that 3BV which the player opened.
    pub bbbv_solved: u32,
    /// The moves that changed the board.
    pub moves: u32,
    /// All clicks, including those that changed nothing, if they were counted.
    pub clicks: Option<u32>,
    /// The time on the clock when the game ended.
    pub elapsed: Millis,
}

impl Performance {
    /// Measures a game on `layout`. `is_open` says which cells were open at its end.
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

    /// Adds the number of clicks.
    pub fn with_clicks(self, clicks: Option<u32>) -> Self {
        Self { clicks, ..self }
    }

    /// Solved 3BV for each click, wasted or not. Players also call it IOE.
    pub fn efficiency(&self) -> Option<f64> {
        self.clicks
            .map(|clicks| f64::from(self.bbbv_solved) / f64::from(clicks.max(1)))
    }

    /// Solved 3BV per second, or `None` if the game took no time.
    pub fn speed(&self) -> Option<f64> {
        let seconds = self.elapsed as f64 / 1e3;
        (self.elapsed > 0).then(|| f64::from(self.bbbv_solved) / seconds)
    }

    /// Solved 3BV for each move that changed the board.
    pub fn throughput(&self) -> f64 {
        f64::from(self.bbbv_solved) / f64::from(self.moves.max(1))
    }

    /// The figures in words, such as "3BV 31, 1.52 3BV/s, efficiency 86%". A lost
    /// game counts the part that was solved.
    pub fn describe(&self) -> String {
        let mut parts = Vec::new();
        if self.bbbv_solved == self.bbbv {
            parts.push(format!("3BV {}", self.bbbv));
        } else {
            parts.push(format!("3BV {} of {}", self.bbbv_solved, self.bbbv));
        }
        if let Some(speed) = self.speed() {
            parts.push(format!("{speed:.2} 3BV/s"));
        }
        // Throughput stands in for efficiency in a game whose clicks were not counted.
        parts.push(match self.efficiency() {
            Some(efficiency) => format!("efficiency {:.0}%", 100.0 * efficiency),
            None => format!("throughput {:.0}%", 100.0 * self.throughput()),
        });
        parts.join(", ") + "."
    }
}
