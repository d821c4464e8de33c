//! Judges one move: whether the opened cell was safe, a necessary guess or a mistake.

use crate::{Cell, Odds, Position};

/// What kind of move it was to open a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Nothing was open yet.
    First,
    /// The cell could not be a mine.
    Certain,
    /// A guess, when no hidden cell was certainly safe, or when no later move could have decided
    /// this one.
    Forced,
    /// A guess, although another cell was certainly safe.
    Needless,
    /// The cell had to be a mine.
    Blunder,
}

impl Verdict {
    /// The verdict's name for players, in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::First => "first",
            Self::Certain => "certain",
            Self::Forced => "forced",
            Self::Needless => "needless",
            Self::Blunder => "blunder",
        }
    }

    /// Whether the player took a risk that the position did not call for.
    pub fn is_mistake(self) -> bool {
        matches!(self, Self::Needless | Self::Blunder)
    }
}

/// The solver's opinion of opening one cell.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Judgement {
    /// What kind of move it was.
    pub verdict: Verdict,
    /// The cell's chance of a mine, from 0 to 1.
    pub risk: f64,
    /// The hidden cell with the lowest chance of a mine. Of several, the nearest.
    pub safest: Cell,
    /// That cell's chance of a mine.
    pub least_risk: f64,
    /// Whether the cell had to be guessed sooner or later, although another was certainly safe.
    pub is_undecidable: bool,
    /// False if the position was too complex to count. Chances other than 0 and 1 are then estimates.
    pub is_exact: bool,
}

impl Position {
    /// Judges opening `cell`. Returns `None` if it is already open, or if no layout fits the position.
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
        self.judge_with_odds(&self.odds().ok()?, cell)
    }

    /// Like [`Position::judge`], for a caller that already has the odds.
    pub(super) fn judge_with_odds(&self, odds: &Odds, cell: Cell) -> Option<Judgement> {
        let risk = odds.chance(cell)?;
        let distance = |other| self.size().distance(other, cell);
        let (safest, least_risk) = odds.iter().min_by(|&(a, a_risk), &(b, b_risk)| {
            let by_distance = distance(a).cmp(&distance(b));
            a_risk.total_cmp(&b_risk).then(by_distance)
        })?;
        let is_any_open = self.size().cells().any(|cell| self.tile(cell).is_open());
        let is_guess = risk > 0.0 && risk < 1.0;
        let is_undecidable = is_guess && least_risk == 0.0 && self.is_undecidable(odds, cell);
        let verdict = if !is_any_open {
            Verdict::First
        } else if risk == 0.0 {
            Verdict::Certain
        } else if risk == 1.0 {
            Verdict::Blunder
        } else if least_risk == 0.0 && !is_undecidable {
            Verdict::Needless
        } else {
            Verdict::Forced
        };
        Some(Judgement {
            verdict,
            risk,
            safest,
            least_risk,
            is_undecidable,
            is_exact: odds.is_exact(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Size, Tile};

    #[test]
    fn a_move_gets_the_verdict_that_its_risk_and_the_alternatives_call_for() {
        for (row, mines, x, verdict, risk) in [
            ("####", 1, 0, Verdict::First, 0.25),
            ("#1##", 1, 3, Verdict::Certain, 0.0),
            ("#1#", 1, 0, Verdict::Forced, 0.5),
            ("#1##", 1, 0, Verdict::Needless, 0.5),
            ("#1#X#", 2, 0, Verdict::Forced, 0.5),
            ("1#1##", 2, 1, Verdict::Blunder, 1.0),
            ("1###", 2, 1, Verdict::Blunder, 1.0),
        ] {
            let tiles: Vec<_> = row.chars().filter_map(Tile::from_char).collect();
            let size = Size::new(row.len() as u32, 1).unwrap();
            let position = Position::new(size, mines, |cell| tiles[cell.index()]);
            let judged = position.judge(Cell(x)).unwrap();
            assert_eq!(
                (judged.verdict, judged.risk),
                (verdict, risk),
                "{row} at {x}"
            );
        }
    }
}
