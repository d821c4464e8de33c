//! The columns of a table, which the screen and line mode lay out alike.

use unicode_truncate::{Alignment, UnicodeTruncateStr};
use unicode_width::UnicodeWidthStr;

/// Widths are in a terminal's columns, of which some characters take two.
#[derive(Clone, Copy)]
pub struct Column {
    least: usize,
    most: usize,
    pub is_right_aligned: bool,
    /// The space after it.
    pub gap: usize,
}

impl Column {
    /// At least this wide.
    pub const fn left(least: usize) -> Self {
        Self {
            least,
            most: usize::MAX,
            is_right_aligned: false,
            gap: 1,
        }
    }

    pub const fn right(least: usize) -> Self {
        Self {
            is_right_aligned: true,
            ..Self::left(least)
        }
    }

    /// Cuts what is wider, instead of growing.
    pub const fn fixed(self) -> Self {
        Self {
            most: self.least,
            ..self
        }
    }

    pub const fn gap(self, gap: usize) -> Self {
        Self { gap, ..self }
    }

    /// Its width, when its widest entry is `widest`.
    pub fn width(self, widest: usize) -> usize {
        widest.clamp(self.least, self.most)
    }
}

/// One row as plain text, without any padding after its last cell.
pub fn line(columns: &[Column], cells: &[String]) -> String {
    let Some((last, others)) = cells.split_last() else {
        return String::new();
    };
    let padded = others.iter().zip(columns).map(|(cell, column)| {
        let alignment = if column.is_right_aligned {
            Alignment::Right
        } else {
            Alignment::Left
        };
        format!(
            "{}{}",
            cell.unicode_pad(column.width(cell.width()), alignment, true),
            " ".repeat(column.gap)
        )
    });
    padded.collect::<String>() + last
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
