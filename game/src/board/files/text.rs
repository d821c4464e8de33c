//! Reads a grid of characters from text that a person has typed or saved.
//!
//! It is lenient about encodings, line endings, blank lines, spaces between cells and a title above
//! the grid. Anything else is an error that names its line and column.

use std::fmt::Display;

use super::FileError;
use crate::{MAX_SIDE, Size};

/// The most lines of title that may stand above a grid.
pub(super) const MAX_TITLE_LINES: usize = 4;
/// Lines after this many are ignored. No format has as many before its board ends; the longest is
/// hexadecimal MBF with one byte on each line.
const MAX_LINES: usize = 200_000;

/// A line that is not blank.
#[derive(Clone, Copy)]
pub(super) struct TextLine<'a> {
    /// The line's number in the file, from 1.
    number: usize,
    pub text: &'a str,
}

impl<'a> TextLine<'a> {
    /// The start of the file, for errors that belong to no line.
    pub const START: Self = Self {
        number: 1,
        text: "",
    };

    /// An error in this line. `column` counts from 0.
    pub fn error(&self, column: usize, why: impl Display) -> FileError {
        FileError::Text {
            line: self.number,
            column: column + 1,
            why: why.to_string(),
        }
    }

    /// The characters that are not spaces, each with its column.
    fn cells(&self) -> impl Iterator<Item = (usize, char)> + Clone + use<'a> {
        self.text
            .chars()
            .enumerate()
            .filter(|(_, character)| !character.is_whitespace())
    }

    /// How many characters are not spaces.
    pub fn cell_count(&self) -> usize {
        self.cells().count()
    }

    /// The column just after the last character that is not a space.
    pub fn end_column(&self) -> usize {
        self.text.trim_end().chars().count()
    }

    /// Whether the line has `width` cells, with spaces between either all of them or none.
    fn is_shaped_like_a_row(&self, width: usize) -> bool {
        self.cell_count() == width && [1, width].contains(&self.text.split_whitespace().count())
    }

    /// The value, if this is a `Key: value` line with that key in either case.
    pub fn value_of(&self, key: &str) -> Option<&'a str> {
        let (found, value) = self.text.split_once(':')?;
        found
            .trim()
            .eq_ignore_ascii_case(key)
            .then_some(value.trim())
    }
}

/// Returns `None` if the bytes are not text. Invalid UTF-8 is tolerated, because a title or a
/// player's name may be in any encoding.
pub(super) fn decode(bytes: &[u8]) -> Option<String> {
    let text =
        crate::decode_text(bytes).unwrap_or_else(|| String::from_utf8_lossy(bytes).into_owned());
    let is_text = !text
        .contains(|character: char| character.is_ascii_control() && !character.is_whitespace());
    is_text.then_some(text)
}

/// Splits text at LF, CRLF or CR, and drops the blank lines.
pub(super) fn non_blank_lines(text: &str) -> Vec<TextLine<'_>> {
    let lines = text.lines().flat_map(|line| line.split('\r'));
    (1..)
        .zip(lines)
        .map(|(number, text)| TextLine { number, text })
        .filter(|line| !line.text.trim().is_empty())
        .take(MAX_LINES)
        .collect()
}

/// The rows of a board whose header states its height, without whatever follows them. Further lines
/// that look like rows are kept, so that a wrong height is reported as an error.
pub(super) fn rows_of_stated_height<'a, 'b>(
    lines: &'a [TextLine<'b>],
    height: usize,
) -> &'a [TextLine<'b>] {
    let width = lines.first().map_or(0, TextLine::cell_count);
    let extra_rows = lines
        .iter()
        .skip(height)
        .take_while(|line| line.is_shaped_like_a_row(width))
        .count();
    &lines[..lines.len().min(height.saturating_add(extra_rows))]
}

/// Whether lines of title may stand above a grid.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Titles {
    Allowed,
    Forbidden,
}

pub(super) struct ParsedGrid<T> {
    pub size: Size,
    /// The cells in reading order.
    pub cells: Vec<T>,
}

/// Reads a grid with one character for each cell. `parse_cell` returns `None` for a character that is
/// not allowed, and `expected` describes the allowed ones for the error message.
pub(super) fn parse_grid<T>(
    lines: &[TextLine],
    titles: Titles,
    parse_cell: impl Fn(char) -> Option<T>,
    expected: &str,
) -> Result<ParsedGrid<T>, FileError> {
    let is_cell = |character| parse_cell(character).is_some();
    let rows = match titles {
        Titles::Allowed => skip_titles(lines, is_cell),
        Titles::Forbidden => lines,
    };
    let Some(first_row) = rows.first() else {
        return Err(TextLine::START.error(0, "there are no rows of cells"));
    };
    let width = first_row.cell_count();
    let mut cells = Vec::new();
    for (y, row) in rows.iter().enumerate() {
        for (x, (column, character)) in row.cells().enumerate() {
            let Some(cell) = parse_cell(character) else {
                let mut why = format!("found {character:?}, but expected {expected}");
                let may_be_meant_as_title = titles == Titles::Allowed
                    && y == 0
                    && !row.cells().any(|(_, other)| is_cell(other));
                if may_be_meant_as_title {
                    why.push_str("; a title cannot be as wide as the board");
                }
                return Err(row.error(column, why));
            };
            if x.max(y) >= MAX_SIDE as usize {
                let why = format!("a board has at most {MAX_SIDE} columns and rows");
                return Err(row.error(column, why));
            }
            cells.push(cell);
        }
        check_same_width(row, first_row)?;
    }
    let size = Size {
        width: width as u32,
        height: rows.len() as u32,
    };
    Ok(ParsedGrid { size, cells })
}

fn check_same_width(row: &TextLine, first_row: &TextLine) -> Result<(), FileError> {
    let width = first_row.cell_count();
    let count = row.cell_count();
    if count == width {
        return Ok(());
    }
    let column = match row.cells().nth(width) {
        Some((first_extra_column, _)) => first_extra_column,
        None => row.end_column(),
    };
    let first_line = first_row.number;
    let why = format!("this row has {count} cells, but line {first_line} has {width}");
    Err(row.error(column, why))
}

/// Drops the title lines at the start. If there is nothing else, they are kept, so that the error
/// points at one of their characters.
fn skip_titles<'a, 'b>(
    lines: &'a [TextLine<'b>],
    is_cell: impl Fn(char) -> bool,
) -> &'a [TextLine<'b>] {
    let width = lines.last().map_or(0, TextLine::cell_count);
    let titles = lines
        .iter()
        .take(MAX_TITLE_LINES)
        .take_while(|line| is_title(line, width, &is_cell))
        .count();
    if titles < lines.len() {
        &lines[titles..]
    } else {
        lines
    }
}

/// Whether a line above a grid of this `width` is a title. The test is strict, because a first row
/// with a typing error must be reported, and not dropped as a title.
fn is_title(line: &TextLine, width: usize, is_cell: impl Fn(char) -> bool) -> bool {
    const MIN_WORD_LETTERS: usize = 3;

    let characters = line.cell_count();
    let valid_cells = line.cells().filter(|&(_, it)| is_cell(it)).count();
    if valid_cells == characters || line.is_shaped_like_a_row(width) {
        return false;
    }
    let has_a_word = line.text.split_whitespace().any(|word| {
        let letters = word
            .chars()
            .filter(|&it| it.is_alphabetic() && !is_cell(it));
        letters.count() >= MIN_WORD_LETTERS
    });
    has_a_word || 2 * valid_cells < characters
}
