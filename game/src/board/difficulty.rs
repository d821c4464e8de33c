//! The difficulty of the daily board.
//!
//! Each try at the daily board gets a different random board. To keep that fair, all the boards of
//! one day have the same 3BV and the same number of openings.

use std::ops::RangeInclusive;

use crate::{Day, Layout};

/// This and [`DAILY_OPENINGS`] are the commonest values among no-guess Intermediate boards with a
/// starting area. The rarest pair of them turns up about once in 180 deals.
const DAILY_BBBV: RangeInclusive<u32> = 58..=68;
const DAILY_OPENINGS: RangeInclusive<u32> = 6..=8;
/// Each day moves on by this many pairs of a 3BV and a number of openings. It shares no factor with
/// the number of pairs, so the days go through all of them, in no obvious order.
const DAILY_STRIDE: u32 = 14;

/// The figures by which two boards with the same rules count as equally hard.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Difficulty {
    /// 3BV: the fewest clicks that clear the board without flags.
    pub bbbv: u32,
    /// How many separate areas of zeros it has.
    pub openings: u32,
}

impl Difficulty {
    /// Measures a board.
    pub fn of(layout: &Layout) -> Self {
        let figures = layout.figures();
        Self {
            bbbv: figures.bbbv,
            openings: figures.openings,
        }
    }

    /// The difficulty of every daily board of `day`. It is the same on every server.
    pub fn of_day(day: Day) -> Self {
        let bbbv_choices = DAILY_BBBV.count() as u32;
        let pairs = bbbv_choices * DAILY_OPENINGS.count() as u32;
        let pair = day.number() * DAILY_STRIDE % pairs;
        Self {
            bbbv: DAILY_BBBV.start() + pair % bbbv_choices,
            openings: DAILY_OPENINGS.start() + pair / bbbv_choices,
        }
    }
}
