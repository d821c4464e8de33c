//! How well somebody played: the verdict on one move, and the figures of a whole game.

use crate::{Cell, Layout, Millis, Position};

/// What kind of move it was to open a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// Nothing was open yet.
    First,
    /// The cell could not be a mine.
    Certain,
    /// A guess, when no hidden cell was certainly safe.
    Forced,
    /// A guess, although another cell was certainly safe.
    Needless,
    /// The cell had to be a mine.
    Blunder,
}

/// The solver's opinion of opening one cell.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Judgement {
    /// What kind of move it was.
    pub verdict: Verdict,
    /// The cell's chance of a mine, from 0 to 1.
    pub risk: f64,
    /// The hidden cell with the lowest chance of a mine. Of several, the nearest.
    pub safest: Cell,
    /// That cell's chance of a mine.
    pub least_risk: f64,
    /// False if the position was too tangled to count, so that chances between 0 and 1 are estimates.
    pub is_exact: bool,
}

impl Position {
    /// Judges opening `cell`. `None` if it is not hidden, or if no layout fits the position.
    ///
    /// ```
    /// use sweepers_game::{Position, Size, Tile, Verdict};
    ///
    /// let size = Size::new(4, 1)?;
    /// let position = Position::new(size, 1, |cell| if cell.index() == 1 { Tile::Open(1) } else { Tile::Hidden });
    /// let judged = size.cell(0, 0).and_then(|cell| position.judge(cell)).ok_or("not hidden")?;
    /// assert_eq!((judged.verdict, judged.risk, size.xy(judged.safest)), (Verdict::Needless, 0.5, (3, 0)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn judge(&self, cell: Cell) -> Option<Judgement> {
        let odds = self.odds().ok()?;
        let risk = odds.chance(cell)?;
        let distance = |other| self.size().distance(other, cell);
        let (safest, least_risk) =
            odds.iter().min_by(|a, b| a.1.total_cmp(&b.1).then(distance(a.0).cmp(&distance(b.0))))?;
        let verdict = if !self.size().cells().any(|cell| self.tile(cell).is_open()) {
            Verdict::First
        } else if risk == 0.0 {
            Verdict::Certain
        } else if risk == 1.0 {
            Verdict::Blunder
        } else if least_risk == 0.0 {
            Verdict::Needless
        } else {
            Verdict::Forced
        };
        Some(Judgement { verdict, risk, safest, least_risk, is_exact: odds.is_exact() })
    }
}

/// The figures of a game that is over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Performance {
    /// The whole board's 3BV.
    pub bbbv: u32,
    /// The part of it that was opened.
    pub bbbv_solved: u32,
    /// The moves that changed the board.
    pub moves: u32,
    /// The final clock.
    pub elapsed: Millis,
}

impl Performance {
    /// Of a game on `layout` that ended with the cells open for which `is_open` holds.
    pub fn new(layout: &Layout, is_open: impl Fn(Cell) -> bool, moves: u32, elapsed: Millis) -> Self {
        Self { bbbv: layout.figures().bbbv, bbbv_solved: layout.figures_of(is_open).bbbv, moves, elapsed }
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Size, Tile};

    #[test]
    fn each_verdict_has_its_position() {
        for (row, mines, x, verdict, risk) in [
            ("####", 1, 0, Verdict::First, 0.25),
            ("#1##", 1, 3, Verdict::Certain, 0.0),
            ("#1#", 1, 0, Verdict::Forced, 0.5),
            ("#1##", 1, 0, Verdict::Needless, 0.5),
            ("1#1##", 2, 1, Verdict::Blunder, 1.0),
            ("1###", 2, 1, Verdict::Blunder, 1.0),
        ] {
            let tiles: Vec<_> = row.chars().filter_map(Tile::from_char).collect();
            let position =
                Position::new(Size::new(row.len() as u32, 1).unwrap(), mines, |cell| tiles[cell.index()]);
            let judged = position.judge(Cell(x)).unwrap();
            assert_eq!((judged.verdict, judged.risk), (verdict, risk), "{row} at {x}");
        }
    }
}
