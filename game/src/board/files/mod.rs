//! Reads and writes boards and positions in the formats that people and other programs use.
//!
//! A board file says where the mines are. It can be plain text, the board of a RAWVF video, or MBF.
//! A position file shows only what a player sees. The format is recognised from the content, and not
//! from the file's name.

mod mbf;
mod position;
mod rawvf;
mod text;

pub use position::PositionFile;

use crate::Layout;
use text::{ParsedGrid, TextLine, Titles};

/// Why a file could not be read as a board or a position. Lines, columns and bytes count from 1.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum FileError {
    #[error("line {line}, column {column}: {why}")]
    Text {
        line: usize,
        column: usize,
        why: String,
    },
    #[error("it is not text, and not an MBF board either: at byte {byte}, {why}")]
    Binary { byte: usize, why: String },
}

impl Layout {
    /// Reads plain text, a RAWVF board, or MBF as bytes or in hexadecimal.
    ///
    /// ```
    /// let layout = sweepers_game::Layout::read(b"My board\r\n. * .\r\n. . .\r\n")?;
    /// assert_eq!(layout.to_mbf(), Some(vec![3, 2, 0, 1, 1, 0]));
    /// # Ok::<(), sweepers_game::FileError>(())
    /// ```
    pub fn read(bytes: &[u8]) -> Result<Self, FileError> {
        let mbf_error = match mbf::read(bytes) {
            Ok(layout) => return Ok(layout),
            Err(error) => error,
        };
        let Some(text) = text::decode(bytes) else {
            return Err(FileError::Binary {
                byte: mbf_error.offset + 1,
                why: mbf_error.why,
            });
        };
        let lines = text::non_blank_lines(&text);
        if let Some(result) = mbf::read_hexadecimal(&lines) {
            return result;
        }
        if let Some(result) = rawvf::read(&lines) {
            return result;
        }
        read_layout_rows(&lines, Titles::Allowed, '.')
    }

    /// The board in the MBF format, or `None` if a side is over 255, which MBF cannot hold.
    pub fn to_mbf(&self) -> Option<Vec<u8>> {
        mbf::write(self)
    }
}

/// Reads rows in which `*` is a mine and the character `safe` is a safe cell.
fn read_layout_rows(lines: &[TextLine], titles: Titles, safe: char) -> Result<Layout, FileError> {
    let is_mine = |character| match character {
        '*' => Some(true),
        other if other == safe => Some(false),
        _ => None,
    };
    let expected = format!("* for a mine or {safe} for a safe cell");
    let ParsedGrid { size, cells } = text::parse_grid(lines, titles, is_mine, &expected)?;
    let mines = size.cells().filter(|cell| cells[cell.index()]);
    Ok(Layout::new(size, mines))
}
