//! A grid of characters, as people save it.

use std::fmt::Display;

use super::FileError;
use crate::{MAX_SIDE, Size};

/// How many lines may stand above a grid.
pub(super) const TITLE_LINES: usize = 4;
/// More than any format has before its board ends: the longest is MBF with a byte on each line.
const MAX_LINES: usize = 200_000;

/// A line that is not blank.
#[derive(Clone, Copy)]
pub(super) struct TextLine<'a> {
    number: usize,
    pub text: &'a str,
}

impl<'a> TextLine<'a> {
    pub const START: Self = Self {
        number: 1,
        text: "",
    };

    /// `column` counts from 0.
    pub fn error(&self, column: usize, why: impl Display) -> FileError {
        FileError::Text {
            line: self.number,
            column: column + 1,
            why: why.to_string(),
        }
    }

    /// The characters that are not spaces, each with its column.
    pub fn cells(&self) -> impl Iterator<Item = (usize, char)> + Clone + use<'a> {
        self.text
            .chars()
            .enumerate()
            .filter(|(_, character)| !character.is_whitespace())
    }

    /// Whether it is `width` characters in one word, or each in a word of its own.
    pub fn is_shaped_like_a_row(&self, width: usize) -> bool {
        self.cells().count() == width && [1, width].contains(&self.text.split_whitespace().count())
    }

    /// The value of a `Key: value` line.
    pub fn value_of(&self, key: &str) -> Option<&'a str> {
        let (found, value) = self.text.split_once(':')?;
        found
            .trim()
            .eq_ignore_ascii_case(key)
            .then_some(value.trim())
    }
}

/// `None` if the bytes are not text. A title or a player's name may be in any encoding.
pub(super) fn decode(bytes: &[u8]) -> Option<String> {
    let text =
        crate::decode_text(bytes).unwrap_or_else(|| String::from_utf8_lossy(bytes).into_owned());
    let is_text = !text
        .contains(|character: char| character.is_ascii_control() && !character.is_whitespace());
    is_text.then_some(text)
}

pub(super) fn lines(text: &str) -> Vec<TextLine<'_>> {
    let lines = (1..).zip(text.lines().flat_map(|line| line.split('\r')));
    let lines = lines.map(|(number, text)| TextLine { number, text });
    lines
        .filter(|line| !line.text.trim().is_empty())
        .take(MAX_LINES)
        .collect()
}

/// The rows of a board whose height is stated, without whatever follows them. A further line that
/// looks like a row is kept, so that it is an error.
pub(super) fn stated_rows<'a, 'b>(lines: &'a [TextLine<'b>], height: usize) -> &'a [TextLine<'b>] {
    let width = lines.first().map_or(0, |line| line.cells().count());
    let further = lines
        .iter()
        .skip(height)
        .take_while(|line| line.is_shaped_like_a_row(width))
        .count();
    &lines[..lines.len().min(height.saturating_add(further))]
}

pub(super) struct Grid<T> {
    pub size: Size,
    pub cells: Vec<T>,
}

/// Reads one cell a character. If `titled`, lines that do not look like rows may come first.
pub(super) fn grid<T>(
    lines: &[TextLine],
    titled: bool,
    cell: impl Fn(char) -> Option<T>,
    expected: &str,
) -> Result<Grid<T>, FileError> {
    // A first row with a slip in it must be an error, and not be dropped as a title.
    let last_width = lines.last().map_or(0, |line| line.cells().count());
    let is_title = |line: &&TextLine| {
        let (all, known) = (
            line.cells().count(),
            line.cells()
                .filter(|&(_, character)| cell(character).is_some())
                .count(),
        );
        let is_a_word = |word: &str| {
            word.chars()
                .filter(|&it| it.is_alphabetic() && cell(it).is_none())
                .count()
                >= 3
        };
        known < all
            && !line.is_shaped_like_a_row(last_width)
            && (line.text.split_whitespace().any(is_a_word) || 2 * known < all)
    };
    let titles = lines
        .iter()
        .take(if titled { TITLE_LINES } else { 0 })
        .take_while(is_title)
        .count();
    let rows = if titles < lines.len() {
        &lines[titles..]
    } else {
        lines
    };
    let first = rows
        .first()
        .ok_or_else(|| TextLine::START.error(0, "there are no rows of cells"))?;
    let (width, mut cells) = (first.cells().count(), Vec::new());
    for (y, row) in rows.iter().enumerate() {
        for (x, (column, character)) in row.cells().enumerate() {
            cells.push(cell(character).ok_or_else(|| {
                let could_be_a_title =
                    titled && y == 0 && row.cells().all(|(_, it)| cell(it).is_none());
                let remedy = if could_be_a_title {
                    "; a title cannot be as wide as the board"
                } else {
                    ""
                };
                row.error(
                    column,
                    format_args!("found {character:?}, but expected {expected}{remedy}"),
                )
            })?);
            if x.max(y) >= MAX_SIDE as usize {
                return Err(row.error(
                    column,
                    format_args!("a board has at most {MAX_SIDE} columns and rows"),
                ));
            }
        }
        let count = row.cells().count();
        if count != width {
            let column = row
                .cells()
                .nth(width)
                .map_or(row.text.trim_end().chars().count(), |(column, _)| column);
            return Err(row.error(
                column,
                format_args!(
                    "this row has {count} cells, but line {} has {width}",
                    first.number
                ),
            ));
        }
    }
    Ok(Grid {
        size: Size {
            width: width as u32,
            height: rows.len() as u32,
        },
        cells,
    })
}
