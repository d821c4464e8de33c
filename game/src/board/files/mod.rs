//! Boards and positions as other programs and people write them. Formats are told by content.

mod mbf;
mod text;

use crate::{Layout, Position, Size, Tile};
use text::{Grid, TextLine};

/// Why bytes are no board or position. Lines, columns and bytes count from 1.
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

/// What a position's file holds.
#[derive(Clone, Debug, PartialEq)]
pub struct PositionFile {
    /// The total mine count, if the file gives it.
    pub mines: Option<u32>,
    size: Size,
    tiles: Vec<Tile>,
}

impl PositionFile {
    /// Reads rows of digits, with `#` or `H` for a hidden cell and `F` for a flag, after an
    /// optional `WIDTHxHEIGHTxMINES` line as in a `.mine` file. That may also show mines, as `M`,
    /// which count as hidden, and end in a remark.
    pub fn read(bytes: &[u8]) -> Result<Self, FileError> {
        let tile = |character: char| match character.to_ascii_uppercase() {
            'H' | 'M' => Some(Tile::Hidden),
            known @ ('0'..='8' | '#' | 'F' | '?' | 'X') => Tile::from_char(known),
            _ => None,
        };
        let text = text::decode(bytes).ok_or_else(|| {
            TextLine::START.error(0, "this is not text; a position is rows of digits, # and F")
        })?;
        let lines = text::lines(&text);
        let header = lines
            .iter()
            .take(text::TITLE_LINES)
            .enumerate()
            .find_map(|(at, line)| {
                let numbers: Option<Vec<u32>> = line
                    .text
                    .splitn(3, ['x', 'X'])
                    .map(|part| part.trim().parse().ok())
                    .collect();
                // A row can have exploded mines too, but is then as long as the next.
                let is_row = !line.text.contains('x')
                    && lines
                        .get(at + 1)
                        .is_some_and(|next| next.cells().count() == line.cells().count());
                Some((at, <[u32; 3]>::try_from(numbers?).ok().filter(|_| !is_row)?))
            });
        let rows = match header {
            Some((at, [_, height, _])) => text::stated_rows(&lines[at + 1..], height as usize),
            None => &lines,
        };
        let Grid { size, cells } = text::grid(
            rows,
            header.is_none(),
            tile,
            "a digit up to 8, # or H for a hidden cell, or F for a flag",
        )?;
        if let Some((at, [width, height, _])) =
            header.filter(|&(_, [width, height, _])| (width, height) != size.into())
        {
            return Err(lines[at].error(
                0,
                format_args!("this says {width}x{height}, but the rows are {size}"),
            ));
        }
        Ok(Self {
            mines: header.map(|(_, [.., mines])| mines),
            size,
            tiles: cells,
        })
    }

    /// The position, with this many mines in all.
    pub fn position(&self, mines: u32) -> Position {
        Position::new(self.size, mines, |cell| self.tiles[cell.index()])
    }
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
        let text = match (mbf::read(bytes), text::decode(bytes)) {
            (Ok(layout), _) => return Ok(layout),
            (Err(_), Some(text)) => text,
            (Err((at, why)), None) => return Err(FileError::Binary { byte: at + 1, why }),
        };
        let lines = text::lines(&text);
        if let Some(read) = mbf::read_hexadecimal(&lines) {
            return read;
        }
        let board = lines
            .iter()
            .position(|line| line.value_of("Board").is_some());
        match board.filter(|&at| {
            lines[..at]
                .iter()
                .any(|line| line.value_of("Width").is_some())
        }) {
            Some(at) => read_rawvf(&lines[..at], &lines[at + 1..]),
            None => read_rows(&lines, true, '.'),
        }
    }

    /// MBF; `None` if a side is over 255, which it cannot hold.
    pub fn to_mbf(&self) -> Option<Vec<u8>> {
        mbf::write(self)
    }
}

fn read_rows(lines: &[TextLine], titled: bool, safe: char) -> Result<Layout, FileError> {
    let is_mine = |character| (character == '*' || character == safe).then_some(character == '*');
    let Grid { size, cells } = text::grid(
        lines,
        titled,
        is_mine,
        &format!("* for a mine or {safe} for a safe cell"),
    )?;
    Ok(Layout::new(
        size,
        size.cells().filter(|cell| cells[cell.index()]),
    ))
}

fn read_rawvf(header: &[TextLine], rest: &[TextLine]) -> Result<Layout, FileError> {
    let end = rest
        .iter()
        .position(|line| line.value_of("Events").is_some())
        .unwrap_or(rest.len());
    let height = header
        .iter()
        .find_map(|line| line.value_of("Height")?.parse().ok());
    let layout = read_rows(
        text::stated_rows(&rest[..end], height.unwrap_or(end)),
        false,
        '0',
    )?;
    for (key, found) in [
        ("Width", layout.size().width),
        ("Height", layout.size().height),
        ("Mines", layout.mine_count()),
    ] {
        let stated = header
            .iter()
            .find_map(|line| Some((line, line.value_of(key)?)));
        if let Some((line, value)) = stated.filter(|(_, value)| value.parse() != Ok(found)) {
            let column = line.text.trim_end().chars().count() - value.chars().count();
            return Err(line.error(
                column,
                format_args!("{key} is {value:?} here, but {found} on the board"),
            ));
        }
    }
    Ok(layout)
}
