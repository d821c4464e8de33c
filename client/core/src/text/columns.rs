//! The columns of a table, which the screen and line mode lay out alike.

use unicode_truncate::{Alignment, UnicodeTruncateStr};
use unicode_width::UnicodeWidthStr;

/// The width and alignment of one column. Widths are in terminal cells, and some characters take
/// two.
#[derive(Clone, Copy)]
pub struct Column {
    min_width: usize,
    max_width: usize,
    pub is_right_aligned: bool,
    /// The number of spaces after the column.
    pub gap: usize,
}

impl Column {
    /// A left-aligned column, which grows to fit its entries.
    pub const fn left(min_width: usize) -> Self {
        Self {
            min_width,
            max_width: usize::MAX,
            is_right_aligned: false,
            gap: 1,
        }
    }

    /// A right-aligned column, which grows to fit its entries.
    pub const fn right(min_width: usize) -> Self {
        Self {
            is_right_aligned: true,
            ..Self::left(min_width)
        }
    }

    /// Makes the column cut an entry that is too wide, instead of growing.
    pub const fn fixed(self) -> Self {
        Self {
            max_width: self.min_width,
            ..self
        }
    }

    pub const fn gap(self, gap: usize) -> Self {
        Self { gap, ..self }
    }

    /// The column's width, when its widest entry is `widest`.
    pub fn width(self, widest: usize) -> usize {
        widest.clamp(self.min_width, self.max_width)
    }
}

/// One row as plain text, without any padding after its last cell.
pub fn line(columns: &[Column], cells: &[String]) -> String {
    let Some((last, others)) = cells.split_last() else {
        return String::new();
    };
    let mut line = String::new();
    for (cell, column) in others.iter().zip(columns) {
        let alignment = if column.is_right_aligned {
            Alignment::Right
        } else {
            Alignment::Left
        };
        line += &cell.unicode_pad(column.width(cell.width()), alignment, true);
        line += &" ".repeat(column.gap);
    }
    line + last
}

/// Cuts or pads `text` to exactly `width` columns.
pub fn fit(text: &str, width: usize) -> String {
    text.unicode_pad(width, Alignment::Left, true).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_cut_by_their_width_on_screen() {
        assert_eq!(
            [
                fit("鳩でもわかる", 5),
                fit("🙂🙂", 3),
                fit("ann", 5),
                fit("ann", 0)
            ],
            ["鳩で ", "🙂 ", "ann  ", ""]
        );
    }
}
