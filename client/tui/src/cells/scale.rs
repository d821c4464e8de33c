//! How large a cell is on the screen.

use ratatui::layout::Rect;
use serde::{Deserialize, Serialize};

/// The size of cells that a player can choose.
#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum, Serialize, Deserialize)]
pub enum CellSize {
    /// The largest at which the whole board fits.
    #[default]
    Auto,
    Tiny,
    Small,
    Tall,
    Medium,
    Large,
    Huge,
}

impl CellSize {
    /// The size of each scale in [`Scale::ALL`].
    const FIXED: [Self; 6] = [
        Self::Tiny,
        Self::Small,
        Self::Tall,
        Self::Medium,
        Self::Large,
        Self::Huge,
    ];

    /// `None` if the window decides.
    pub(crate) fn scale(self) -> Option<Scale> {
        let index = Self::FIXED.iter().position(|&size| size == self)?;
        Some(Scale::ALL[index])
    }

    /// The size that is `steps` larger than `scale`, or as near to that as there is.
    pub(crate) fn zoomed(scale: Scale, steps: isize) -> Self {
        let index = Scale::ALL.iter().position(|&other| other == scale);
        let zoomed = index.unwrap_or(0).saturating_add_signed(steps);
        Self::FIXED[zoomed.min(Self::FIXED.len() - 1)]
    }
}

/// The columns and rows that one cell takes. No character shows parts of two cells, because the mouse
/// could not tell them apart.
///
/// A glyph can only be centred in an odd number of characters. So where a side is even, its last
/// character is a spacer, which the larger scales draw as half cell and half gap.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub struct Scale {
    pub width: u16,
    pub height: u16,
}

impl Default for Scale {
    fn default() -> Self {
        Self::ALL[0]
    }
}

impl Scale {
    /// Every scale, smallest first.
    pub const ALL: [Self; 6] = [
        Self::new(2, 1),
        Self::new(3, 1),
        Self::new(3, 2),
        Self::new(4, 2),
        Self::new(7, 3),
        Self::new(8, 4),
    ];

    const fn new(width: u16, height: u16) -> Self {
        Self { width, height }
    }

    /// The columns and rows of a cell without its spacers.
    pub fn inside(self) -> (u16, u16) {
        let own = |side: u16| side - 1 + side % 2;
        (own(self.width), own(self.height))
    }

    /// Whether a spacer is half a gap. In a single row, gaps would only look like stripes.
    pub fn has_gaps(self) -> bool {
        self.height > 1
    }

    /// Whether a cell has room for a text such as "42%".
    pub fn fits_percentage(self) -> bool {
        self.inside().0 >= 3
    }

    /// The offset of a cell's glyph from its top left corner.
    pub fn middle(self) -> (u16, u16) {
        (self.inside().0 / 2, self.inside().1 / 2)
    }

    /// The columns and rows that the board's edge adds to its cells. That is one on each side,
    /// except where the last cell's spacer serves as the edge.
    pub fn edge(self) -> (u16, u16) {
        (1 + self.width % 2, 1 + self.height % 2)
    }

    /// The part of a board's `area` that is left for its cells.
    pub fn inside_edge(self, area: Rect) -> Rect {
        let (edge_width, edge_height) = self.edge();
        Rect::new(
            area.x + 1,
            area.y + 1,
            area.width.saturating_sub(edge_width),
            area.height.saturating_sub(edge_height),
        )
    }

    /// The columns and rows that a board of so many cells takes, including its edge.
    pub fn framed(self, (columns, rows): (u32, u32)) -> (u16, u16) {
        (
            columns as u16 * self.width + self.edge().0,
            rows as u16 * self.height + self.edge().1,
        )
    }
}
