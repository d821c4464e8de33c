//! What a viewer can see in one cell, and the character that stands for it in text.

use serde::{Deserialize, Serialize};

/// One of the two players of a Flags duel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Side {
    /// The player who took a seat first.
    A,
    /// The player who took a seat second.
    B,
}

/// What a player may put on a hidden cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Mark {
    /// A flag keeps the cell from being opened, and counts as a mine for chords.
    Flag,
    /// A question mark is only a reminder, and has no effect.
    Question,
    /// No mark. Setting this removes a flag or a question mark.
    None,
}

/// A cell as one viewer sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tile {
    /// `#`: a hidden cell without a mark.
    Hidden,
    /// `0` to `8`: an open cell, with the number of mines around it.
    Open(u8),
    /// `F`: a flag.
    Flag,
    /// `?`: a question mark.
    Question,
    /// `X`: a mine that went off.
    Exploded,
    /// `*`: a mine without a flag, once the stage is over.
    Mine,
    /// `!`: a flag on a safe cell, once the stage is over.
    WrongFlag,
    /// `A` or `B`: a mine that one side found in Flags.
    Found(Side),
}

impl Tile {
    /// The character that stands for the tile on the wire and in text.
    pub fn to_char(self) -> char {
        match self {
            Self::Hidden => '#',
            Self::Open(number) => char::from(b'0' + number.min(8)),
            Self::Flag => 'F',
            Self::Question => '?',
            Self::Exploded => 'X',
            Self::Mine => '*',
            Self::WrongFlag => '!',
            Self::Found(Side::A) => 'A',
            Self::Found(Side::B) => 'B',
        }
    }

    /// The tile that a character stands for.
    pub fn from_char(character: char) -> Option<Self> {
        Some(match character {
            '#' => Self::Hidden,
            '0'..='8' => Self::Open(character as u8 - b'0'),
            'F' => Self::Flag,
            '?' => Self::Question,
            'X' => Self::Exploded,
            '*' => Self::Mine,
            '!' => Self::WrongFlag,
            'A' => Self::Found(Side::A),
            'B' => Self::Found(Side::B),
            _ => return None,
        })
    }

    /// Whether it shows a number.
    pub fn is_open(self) -> bool {
        matches!(self, Self::Open(_))
    }

    /// Whether opening it would do something.
    pub fn can_open(self) -> bool {
        matches!(self, Self::Hidden | Self::Question)
    }

    /// Whether a mark can be set or removed here.
    pub fn can_mark(self) -> bool {
        self.can_open() || self == Self::Flag
    }

    /// Whether the viewer takes the cell for a mine. Once the stage is over, such a cell really is
    /// one, because wrong flags then show as [`Tile::WrongFlag`].
    pub fn counts_as_mine(self) -> bool {
        matches!(
            self,
            Self::Flag | Self::Exploded | Self::Mine | Self::Found(_)
        )
    }
}

impl From<Mark> for Tile {
    fn from(mark: Mark) -> Self {
        match mark {
            Mark::Flag => Self::Flag,
            Mark::Question => Self::Question,
            Mark::None => Self::Hidden,
        }
    }
}
