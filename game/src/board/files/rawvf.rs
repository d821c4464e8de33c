//! Reads the board of a RAWVF file, the text format for Minesweeper videos.
//!
//! The file has a header of `Key: value` lines. Then come a line `Board:` and rows of `*` for a mine
//! and `0` for a safe cell. The events that follow are ignored.

use super::text::{self, TextLine, Titles};
use super::{FileError, read_layout_rows};
use crate::Layout;

/// Returns `None` if the lines are not RAWVF, which is recognised by `Width:` and then `Board:`.
pub(super) fn read(lines: &[TextLine]) -> Option<Result<Layout, FileError>> {
    let board_line = find_key(lines, "Board")?;
    let header = &lines[..board_line];
    find_key(header, "Width")?;
    Some(read_board(header, &lines[board_line + 1..]))
}

/// The index of the first line with this key.
fn find_key(lines: &[TextLine], key: &str) -> Option<usize> {
    lines.iter().position(|line| line.value_of(key).is_some())
}

fn read_board(header: &[TextLine], body: &[TextLine]) -> Result<Layout, FileError> {
    let before_events = &body[..find_key(body, "Events").unwrap_or(body.len())];
    let height = header
        .iter()
        .find_map(|line| line.value_of("Height")?.parse().ok())
        .unwrap_or(before_events.len());
    let rows = text::rows_of_stated_height(before_events, height);
    let layout = read_layout_rows(rows, Titles::Forbidden, '0')?;
    check_header(header, "Width", layout.size().width)?;
    check_header(header, "Height", layout.size().height)?;
    check_header(header, "Mines", layout.mine_count())?;
    Ok(layout)
}

/// Fails if the header gives a value for `key` that differs from what was `found` on the board.
fn check_header(header: &[TextLine], key: &str, found: u32) -> Result<(), FileError> {
    let stated = header
        .iter()
        .find_map(|line| Some((line, line.value_of(key)?)));
    match stated {
        Some((line, value)) if value.parse() != Ok(found) => {
            let value_column = line.end_column() - value.chars().count();
            let why = format!("{key} is {value:?} here, but {found} on the board");
            Err(line.error(value_column, why))
        }
        _ => Ok(()),
    }
}
