//! The standard boards, such as beginner and expert.

use crate::Size;

/// A standard size and mine count. Each preset has its own tables of high scores.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Preset {
    /// The preset's name, in lower case.
    pub name: &'static str,
    /// The board's width and height.
    pub size: Size,
    /// The number of mines.
    pub mines: u32,
    /// The lowest 3BV for which a time is ranked. 3BV is the least number of clicks that clears a
    /// board without chords, so a board below this limit is too easy.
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
            .find(|preset| preset.size == size && preset.mines == mines)
    }
}
