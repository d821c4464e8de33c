//! Where things are in the world.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// The cells along one side of a sector.
pub const SIDE: i32 = 32;
/// The cells of a sector.
pub const AREA: u32 = (SIDE * SIDE) as u32;
/// Coordinates run from minus this to one less than it.
const REACH: i32 = 1 << 30;

/// A cell. `x` grows to the right, and `y` downwards.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[allow(missing_docs)]
pub struct Spot {
    pub x: i32,
    pub y: i32,
}

/// A sector, by its column and row among the sectors.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs)]
pub struct SectorId {
    pub x: i32,
    pub y: i32,
}

fn steps_around() -> impl Iterator<Item = (i32, i32)> + Clone {
    [
        (-1, -1),
        (0, -1),
        (1, -1),
        (-1, 0),
        (1, 0),
        (-1, 1),
        (0, 1),
        (1, 1),
    ]
    .into_iter()
}

impl Spot {
    /// Whether it is on the board.
    pub fn exists(self) -> bool {
        (-REACH..REACH).contains(&self.x) && (-REACH..REACH).contains(&self.y)
    }

    /// The nearest one that is on the board.
    pub fn clamped(self) -> Self {
        Self {
            x: self.x.clamp(-REACH, REACH - 1),
            y: self.y.clamp(-REACH, REACH - 1),
        }
    }

    /// It may be off the board.
    pub fn offset(self, dx: i32, dy: i32) -> Self {
        Self {
            x: self.x.saturating_add(dx),
            y: self.y.saturating_add(dy),
        }
    }

    /// The one that it is in.
    pub fn sector(self) -> SectorId {
        SectorId {
            x: self.x.div_euclid(SIDE),
            y: self.y.div_euclid(SIDE),
        }
    }

    /// Its column and row within its sector.
    pub fn within(self) -> (i32, i32) {
        (self.x.rem_euclid(SIDE), self.y.rem_euclid(SIDE))
    }

    /// The eight that touch it.
    pub fn neighbors(self) -> impl Iterator<Item = Self> + Clone {
        steps_around().map(move |(dx, dy)| self.offset(dx, dy))
    }

    /// In steps along rows and columns.
    pub fn distance(self, other: Self) -> u64 {
        u64::from(self.x.abs_diff(other.x)) + u64::from(self.y.abs_diff(other.y))
    }
}

impl fmt::Display for Spot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{}", self.x, self.y)
    }
}

/// Reads `X,Y` or `X Y`.
impl FromStr for Spot {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parts = text
            .split(|it: char| it.is_whitespace() || it == ',')
            .filter(|part| !part.is_empty());
        match Vec::from_iter(parts.map(str::parse))[..] {
            [Ok(x), Ok(y)] => Some(Self { x, y })
                .filter(|it| it.exists())
                .ok_or("that is beyond the edge of the world"),
            _ => Err("give a column and a row, such as 40,-12"),
        }
    }
}

impl SectorId {
    /// Whether it is on the board.
    pub fn exists(self) -> bool {
        self.corner().exists()
    }

    /// It may be off the board.
    pub fn offset(self, dx: i32, dy: i32) -> Self {
        Self {
            x: self.x.saturating_add(dx),
            y: self.y.saturating_add(dy),
        }
    }

    /// Its top left cell.
    pub fn corner(self) -> Spot {
        Spot {
            x: self.x.saturating_mul(SIDE),
            y: self.y.saturating_mul(SIDE),
        }
    }

    /// A cell in its middle.
    pub fn centre(self) -> Spot {
        self.corner().offset(SIDE / 2, SIDE / 2)
    }

    /// Its cells, in reading order.
    pub fn spots(self) -> impl Iterator<Item = Spot> + Clone {
        (0..SIDE * SIDE).map(move |at| self.corner().offset(at % SIDE, at / SIDE))
    }

    /// Those of the eight around it that are on the board.
    pub fn neighbors(self) -> impl Iterator<Item = Self> + Clone {
        steps_around()
            .map(move |(dx, dy)| self.offset(dx, dy))
            .filter(|it| it.exists())
    }

    /// Those of them that share a side with it.
    pub fn beside(self) -> impl Iterator<Item = Self> + Clone {
        self.neighbors()
            .filter(move |other| other.x == self.x || other.y == self.y)
    }
}

impl fmt::Display for SectorId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{}", self.x, self.y)
    }
}
