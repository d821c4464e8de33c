//! The kinds of reasoning that show a cell to be safe or a mine, by the names that players use.

use serde::{Deserialize, Serialize};

/// A kind of proof. They are ordered as they are best learnt.
///
/// A *reduced* pattern appears only after the known mines are subtracted from its numbers. For
/// example, a 2-3 in which each number touches one known mine is a reduced 1-2.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Pattern {
    /// A number has exactly as many hidden neighbours as it needs mines, so they are all mines.
    FullNumber,
    /// All of a number's mines are known, so its other neighbours are safe.
    SatisfiedNumber,
    OneOne,
    OneTwo,
    OneTwoOne,
    OneTwoTwoOne,
    ReducedOneOne,
    ReducedOneTwo,
    ReducedOneTwoOne,
    ReducedOneTwoTwoOne,
    /// The proof takes three or more numbers, which form none of the patterns above.
    Chain,
    /// The numbers alone are not enough, and the proof also needs the total mine count.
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

    /// The pattern's name for players, in lower case.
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

    /// Whether the proof needs only one number.
    pub fn is_basic(self) -> bool {
        self <= Self::SatisfiedNumber
    }

    /// The plain form of a reduced pattern. Any other pattern is returned as it is.
    pub fn unreduced(self) -> Self {
        match self {
            Self::ReducedOneOne => Self::OneOne,
            Self::ReducedOneTwo => Self::OneTwo,
            Self::ReducedOneTwoOne => Self::OneTwoOne,
            Self::ReducedOneTwoTwoOne => Self::OneTwoTwoOne,
            other => other,
        }
    }

    /// This pattern if the `numbers` on the board are literally its own, and otherwise its reduced
    /// form.
    pub(super) fn reduced_unless_shown(self, numbers: &[u8]) -> Self {
        match self {
            Self::OneOne if numbers != [1, 1] => Self::ReducedOneOne,
            Self::OneTwo if numbers != [1, 2] => Self::ReducedOneTwo,
            Self::OneTwoOne if numbers != [1, 2, 1] => Self::ReducedOneTwoOne,
            Self::OneTwoTwoOne if numbers != [1, 2, 2, 1] => Self::ReducedOneTwoTwoOne,
            other => other,
        }
    }
}
