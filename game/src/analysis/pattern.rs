//! The kinds of reasoning that show a cell to be safe or a mine, by the names that players use.

use serde::{Deserialize, Serialize};

use crate::words::capitalized;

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
    /// No pattern above decides the cell, even step by step, but several numbers together do.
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

    /// Its name and how it works, without reference to any board.
    pub fn lesson(self) -> String {
        let rule = match self {
            Self::FullNumber => {
                "A number counts the mines among its eight neighbours. If only that many are hidden, they are all mines."
            }
            Self::SatisfiedNumber => {
                "Once a number's mines are known, its other neighbours are safe."
            }
            Self::OneOne | Self::ReducedOneOne => {
                "One number's mines are all in cells that the other touches too, so the other's remaining cells are safe."
            }
            Self::OneTwo | Self::ReducedOneTwo => {
                "The shared cells cannot hold all that the higher number needs, so its own cells are mines, and the lower one's are safe."
            }
            Self::OneTwoOne | Self::ReducedOneTwoOne => {
                "The mines lie beside the two 1s, and the cell beside the 2 is safe."
            }
            Self::OneTwoTwoOne | Self::ReducedOneTwoTwoOne => {
                "The mines lie beside the two 2s, and the cells beside the 1s are safe."
            }
            Self::Chain => {
                "Suppose that a cell is a mine, and follow that from number to number. If one of them cannot be satisfied, the cell is safe."
            }
            Self::MineCount => {
                "Count the mines that are left. If the numbers need all of them, every other cell is safe."
            }
        };
        let preparation = if self == self.unreduced() {
            ""
        } else {
            "First subtract the known mines from each number. "
        };
        format!("{}: {preparation}{rule}", capitalized(self.name()))
    }

    /// Whether each step of the proof needs only one number.
    pub fn is_basic(self) -> bool {
        self <= Self::SatisfiedNumber
    }

    /// The plain form of a reduced pattern. Any other pattern is returned as it is.
    fn unreduced(self) -> Self {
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
