//! The boards that have names.

use crate::Size;

/// A board that has a name, and high scores.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Preset {
    /// In lower case.
    pub name: &'static str,
    /// Its shape.
    pub size: Size,
    /// Its mine count.
    pub mines: u32,
    /// A timed board with a lower 3BV is too easy to be ranked.
    pub(crate) min_bbbv: u32,
}

impl Preset {
    /// 10×10 with 10 mines.
    pub const CLASSIC: Self = Self::new("classic", 10, 10, 10, 2);
    /// 9×9 with 10 mines.
    pub const BEGINNER: Self = Self::new("beginner", 9, 9, 10, 2);
    /// 16×16 with 40 mines.
    pub const INTERMEDIATE: Self = Self::new("intermediate", 16, 16, 40, 30);
    /// 30×16 with 99 mines.
    pub const EXPERT: Self = Self::new("expert", 30, 16, 99, 100);
    /// 32×32 with 160 mines.
    pub const ARENA: Self = Self::new("arena", 32, 32, 160, 0);
    /// Every preset, from the smallest.
    pub const ALL: &[Self] = &[
        Self::BEGINNER,
        Self::CLASSIC,
        Self::INTERMEDIATE,
        Self::EXPERT,
        Self::ARENA,
    ];

    const fn new(name: &'static str, width: u32, height: u32, mines: u32, min_bbbv: u32) -> Self {
        Self {
            name,
            size: Size { width, height },
            mines,
            min_bbbv,
        }
    }

    /// The preset with this size and mine count.
    pub fn matching(size: Size, mines: u32) -> Option<Self> {
        Self::ALL
            .iter()
            .copied()
            .find(|preset| (preset.size, preset.mines) == (size, mines))
    }
}
