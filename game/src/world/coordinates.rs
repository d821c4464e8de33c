//! The coordinates of cells and of sectors in the world.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// The number of cells along one side of a sector.
pub const SIDE: i32 = 32;
/// The number of cells in a sector.
pub const AREA: u32 = (SIDE * SIDE) as u32;
/// A cell's coordinates are in the range `-COORDINATE_LIMIT..COORDINATE_LIMIT`.
const COORDINATE_LIMIT: i32 = 1 << 30;

/// A cell of the world. `x` grows to the right, and `y` downwards.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[allow(missing_docs)]
pub struct WorldCell {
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

/// The offsets of the eight neighbours of a cell or a sector, in reading order.
const DIRECTIONS: [(i32, i32); 8] = [
    (-1, -1),
    (0, -1),
    (1, -1),
    (-1, 0),
    (1, 0),
    (-1, 1),
    (0, 1),
    (1, 1),
];

impl WorldCell {
    /// Whether it lies within the limits of the world.
    pub fn exists(self) -> bool {
        (-COORDINATE_LIMIT..COORDINATE_LIMIT).contains(&self.x)
            && (-COORDINATE_LIMIT..COORDINATE_LIMIT).contains(&self.y)
    }

    /// The nearest cell that lies within the limits of the world.
    pub fn clamped(self) -> Self {
        Self {
            x: self.x.clamp(-COORDINATE_LIMIT, COORDINATE_LIMIT - 1),
            y: self.y.clamp(-COORDINATE_LIMIT, COORDINATE_LIMIT - 1),
        }
    }

    /// Moves by `dx` columns and `dy` rows. The result may lie outside the world.
    pub fn offset(self, dx: i32, dy: i32) -> Self {
        Self {
            x: self.x.saturating_add(dx),
            y: self.y.saturating_add(dy),
        }
    }

    /// The sector that contains this cell.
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

    /// The eight cells around it.
    pub fn neighbors(self) -> impl Iterator<Item = Self> + Clone {
        DIRECTIONS
            .into_iter()
            .map(move |(dx, dy)| self.offset(dx, dy))
    }

    /// The Manhattan distance: the number of steps along rows and columns.
    pub fn distance(self, other: Self) -> u64 {
        u64::from(self.x.abs_diff(other.x)) + u64::from(self.y.abs_diff(other.y))
    }
}

impl fmt::Display for WorldCell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{}", self.x, self.y)
    }
}

/// Reads `X,Y` or `X Y`.
impl FromStr for WorldCell {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parts = text
            .split(|character: char| character.is_whitespace() || character == ',')
            .filter(|part| !part.is_empty());
        let numbers: Vec<_> = parts.map(str::parse).collect();
        let [Ok(x), Ok(y)] = numbers[..] else {
            return Err("give a column and a row, such as 40,-12");
        };
        let cell = Self { x, y };
        if !cell.exists() {
            return Err("that is beyond the edge of the world");
        }
        Ok(cell)
    }
}

impl SectorId {
    /// Whether it lies within the limits of the world.
    pub fn exists(self) -> bool {
        self.corner().exists()
    }

    /// Moves by `dx` columns and `dy` rows. The result may lie outside the world.
    pub fn offset(self, dx: i32, dy: i32) -> Self {
        Self {
            x: self.x.saturating_add(dx),
            y: self.y.saturating_add(dy),
        }
    }

    /// Its top left cell.
    pub fn corner(self) -> WorldCell {
        WorldCell {
            x: self.x.saturating_mul(SIDE),
            y: self.y.saturating_mul(SIDE),
        }
    }

    /// A cell in its middle.
    pub fn centre(self) -> WorldCell {
        self.corner().offset(SIDE / 2, SIDE / 2)
    }

    /// Its cells, in reading order.
    pub fn cells(self) -> impl Iterator<Item = WorldCell> + Clone {
        (0..SIDE * SIDE).map(move |index| self.corner().offset(index % SIDE, index / SIDE))
    }

    /// The up to eight sectors around it that lie within the world.
    pub fn neighbors(self) -> impl Iterator<Item = Self> + Clone {
        DIRECTIONS
            .into_iter()
            .map(move |(dx, dy)| self.offset(dx, dy))
            .filter(|sector| sector.exists())
    }

    /// The up to four neighbouring sectors that share a side with it.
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
