//! The ways in which a cell can be certain.

use serde::{Deserialize, Serialize};

/// A kind of proof, in the order in which they are best learnt. A reduced one shows only after the mines
/// that are already known are taken off its numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Pattern {
    /// A number has just as many hidden cells around it, so they are mines.
    FullNumber,
    /// A number's mines are known, so its other cells are safe.
    SatisfiedNumber,
    OneOne,
    OneTwo,
    OneTwoOne,
    OneTwoTwoOne,
    ReducedOneOne,
    ReducedOneTwo,
    ReducedOneTwoOne,
    ReducedOneTwoTwoOne,
    /// It takes three or more numbers, in none of those shapes.
    Chain,
    /// The numbers alone do not settle it.
    MineCount,
}

impl Pattern {
    /// Every pattern, in order.
    pub const ALL: &[Self] = &[
        Self::FullNumber,
        Self::SatisfiedNumber,
        Self::OneOne,
        Self::OneTwo,
        Self::OneTwoOne,
        Self::OneTwoTwoOne,
        Self::ReducedOneOne,
        Self::ReducedOneTwo,
        Self::ReducedOneTwoOne,
        Self::ReducedOneTwoTwoOne,
        Self::Chain,
        Self::MineCount,
    ];

    /// In lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::FullNumber => "full number",
            Self::SatisfiedNumber => "satisfied number",
            Self::OneOne => "1-1",
            Self::OneTwo => "1-2",
            Self::OneTwoOne => "1-2-1",
            Self::OneTwoTwoOne => "1-2-2-1",
            Self::ReducedOneOne => "reduced 1-1",
            Self::ReducedOneTwo => "reduced 1-2",
            Self::ReducedOneTwoOne => "reduced 1-2-1",
            Self::ReducedOneTwoTwoOne => "reduced 1-2-2-1",
            Self::Chain => "chain",
            Self::MineCount => "mine count",
        }
    }

    /// Whether one number shows it.
    pub fn is_basic(self) -> bool {
        self <= Self::SatisfiedNumber
    }

    /// What it is, once the known mines are taken off.
    pub fn unreduced(self) -> Self {
        match self {
            Self::ReducedOneOne => Self::OneOne,
            Self::ReducedOneTwo => Self::OneTwo,
            Self::ReducedOneTwoOne => Self::OneTwoOne,
            Self::ReducedOneTwoTwoOne => Self::OneTwoTwoOne,
            other => other,
        }
    }

    /// The reduced form, unless the numbers that are `shown` are the pattern's own.
    pub(super) fn shown_as(self, shown: &[u8]) -> Self {
        match (self, shown) {
            (Self::OneOne, [1, 1])
            | (Self::OneTwo, [1, 2])
            | (Self::OneTwoOne, [1, 2, 1])
            | (Self::OneTwoTwoOne, [1, 2, 2, 1]) => self,
            _ => Self::ALL
                .iter()
                .copied()
                .rfind(|other| other.unreduced() == self)
                .unwrap_or(self),
        }
    }
}
