//! Reads a position, which is a board as a player sees it, from text.

use super::FileError;
use super::text::{self, MAX_TITLE_LINES, ParsedGrid, TextLine, Titles};
use crate::{Position, Size, Tile};

/// The contents of a position file.
#[derive(Clone, Debug, PartialEq)]
pub struct PositionFile {
    /// The total mine count, if the file gives it.
    pub mines: Option<u32>,
    size: Size,
    tiles: Vec<Tile>,
}

impl PositionFile {
    /// Reads rows of digits, with `#` or `H` for a hidden cell and `F` for a flag.
    ///
    /// It also reads `.mine` files. These start with a `WIDTHxHEIGHTxMINES` line, and may end in a
    /// remark. They may show mines as `M`, which count as hidden cells here.
    pub fn read(bytes: &[u8]) -> Result<Self, FileError> {
        let Some(text) = text::decode(bytes) else {
            let why = "this is not text; a position is rows of digits, # and F";
            return Err(TextLine::START.error(0, why));
        };
        let lines = text::non_blank_lines(&text);
        let Some(header) = MineHeader::find(&lines) else {
            let ParsedGrid { size, cells } = parse_tiles(&lines, Titles::Allowed)?;
            return Ok(Self {
                mines: None,
                size,
                tiles: cells,
            });
        };

        let MineHeader {
            line_index,
            width,
            height,
            mines,
        } = header;
        let rows = text::rows_of_stated_height(&lines[line_index + 1..], height as usize);
        let ParsedGrid { size, cells } = parse_tiles(rows, Titles::Forbidden)?;
        if size.width != width || size.height != height {
            let why = format!("this says {width}x{height}, but the rows are {size}");
            return Err(lines[line_index].error(0, why));
        }
        Ok(Self {
            mines: Some(mines),
            size,
            tiles: cells,
        })
    }

    /// The position, with this many mines in all.
    pub fn position(&self, mines: u32) -> Position {
        Position::new(self.size, mines, |cell| self.tiles[cell.index()])
    }
}

fn parse_tiles(lines: &[TextLine], titles: Titles) -> Result<ParsedGrid<Tile>, FileError> {
    let parse_tile = |character: char| match character.to_ascii_uppercase() {
        'H' | 'M' => Some(Tile::Hidden),
        known @ ('0'..='8' | '#' | 'F' | '?' | 'X') => Tile::from_char(known),
        _ => None,
    };
    let expected = "a digit up to 8, # or H for a hidden cell, or F for a flag";
    text::parse_grid(lines, titles, parse_tile, expected)
}

/// The `WIDTHxHEIGHTxMINES` line of a `.mine` file.
struct MineHeader {
    line_index: usize,
    width: u32,
    height: u32,
    mines: u32,
}

impl MineHeader {
    /// Looks for the header among the first few lines.
    fn find(lines: &[TextLine]) -> Option<Self> {
        (0..lines.len().min(MAX_TITLE_LINES)).find_map(|index| Self::parse(lines, index))
    }

    fn parse(lines: &[TextLine], line_index: usize) -> Option<Self> {
        let line = lines[line_index];
        // `1X2X3` could also be a row with exploded mines. It is one if the next line is as long.
        let is_as_long = |next: &TextLine| next.cell_count() == line.cell_count();
        if !line.text.contains('x') && lines.get(line_index + 1).is_some_and(is_as_long) {
            return None;
        }
        let mut parts = line.text.splitn(3, ['x', 'X']);
        let mut next_number = || parts.next()?.trim().parse().ok();
        Some(Self {
            line_index,
            width: next_number()?,
            height: next_number()?,
            mines: next_number()?,
        })
    }
}
