//! Reads and writes MBF, the binary Minesweeper Board Format.
//!
//! A file has one byte for the width, one for the height, and two for the mine count (big-endian).
//! Then each mine has one byte for its column and one for its row. People also pass boards around as
//! the same bytes written in hexadecimal.

use super::FileError;
use super::text::{MAX_TITLE_LINES, TextLine};
use crate::board::cell_set::CellSet;
use crate::{Layout, Size};

const WIDTH_OFFSET: usize = 0;
const HEIGHT_OFFSET: usize = 1;
const MINE_COUNT_OFFSET: usize = 2;
const HEADER_BYTES: usize = 4;
const BYTES_PER_MINE: usize = 2;
/// The length of a file with as many mines as the header can count.
const MAX_BYTES: usize = HEADER_BYTES + BYTES_PER_MINE * u16::MAX as usize;

pub(super) struct MbfError {
    /// The offset of the byte at fault, from 0.
    pub offset: usize,
    pub why: String,
}

pub(super) fn read(bytes: &[u8]) -> Result<Layout, MbfError> {
    let Some((&[width, height, count_high, count_low], body)) = bytes.split_first_chunk() else {
        return Err(MbfError {
            offset: bytes.len(),
            why: "the header of 4 bytes is cut short".to_owned(),
        });
    };
    let size = Size::new(width.into(), height.into()).map_err(|error| MbfError {
        offset: if width == 0 {
            WIDTH_OFFSET
        } else {
            HEIGHT_OFFSET
        },
        why: error.to_string(),
    })?;
    let count = usize::from(u16::from_be_bytes([count_high, count_low]));
    let needed = BYTES_PER_MINE * count;
    let found = body.len();
    if found != needed {
        return Err(MbfError {
            offset: MINE_COUNT_OFFSET,
            why: format!(
                "the count of {count} mines needs {needed} more bytes, but {found} follow"
            ),
        });
    }
    let mut mines = CellSet::new(size);
    let (coordinates, _) = body.as_chunks::<BYTES_PER_MINE>();
    for (index, &[x, y]) in coordinates.iter().enumerate() {
        let offset = HEADER_BYTES + BYTES_PER_MINE * index;
        let Some(cell) = size.cell(x.into(), y.into()) else {
            let why = format!("the mine at {x},{y} is off the {size} board");
            return Err(MbfError { offset, why });
        };
        if !mines.insert(cell) {
            let why = format!("the mine at {x},{y} is listed twice");
            return Err(MbfError { offset, why });
        }
    }
    let mines = size.cells().filter(|&cell| mines.contains(cell));
    Ok(Layout::new(size, mines))
}

/// Reads MBF that is written in hexadecimal. Returns `None` if the text is in another format, which
/// it is unless, after any title, a line starts with hexadecimal bytes.
pub(super) fn read_hexadecimal(lines: &[TextLine]) -> Option<Result<Layout, FileError>> {
    let starts_with_bytes = |line: &TextLine| {
        let mut first_words = line.text.split_whitespace().take(HEADER_BYTES);
        first_words.all(|word| parse_hex_byte(word).is_some())
    };
    let first = lines
        .iter()
        .take(MAX_TITLE_LINES + 1)
        .position(starts_with_bytes)?;
    // A title can look like a byte, and so can a narrow RAWVF row. But only those formats have a `*`.
    if lines.iter().any(|line| line.text.contains('*')) {
        return None;
    }
    Some(read_hex_lines(&lines[first..]))
}

/// Reads lines that should hold nothing but bytes. The first line has at least one.
fn read_hex_lines(lines: &[TextLine]) -> Result<Layout, FileError> {
    let mut bytes = Vec::new();
    // The line and column of each byte, for error messages.
    let mut locations = Vec::new();
    for line in lines {
        let mut column = 0;
        for word in line.text.split(char::is_whitespace) {
            if !word.is_empty() {
                let Some(byte) = parse_hex_byte(word) else {
                    return Err(line.error(column, "expected a byte as two hexadecimal digits"));
                };
                if bytes.len() == MAX_BYTES {
                    return Err(line.error(column, format!("MBF has at most {MAX_BYTES} bytes")));
                }
                bytes.push(byte);
                locations.push((line, column));
            }
            column += word.chars().count() + 1;
        }
    }
    read(&bytes).map_err(|error| {
        // If the bytes end too early, the error points at the last one.
        let location = locations.get(error.offset).or(locations.last());
        let (line, column) = location.copied().unwrap_or((&TextLine::START, 0));
        line.error(column, error.why)
    })
}

fn parse_hex_byte(word: &str) -> Option<u8> {
    // `from_str_radix` would also accept a sign.
    if word.len() != 2 || word.starts_with('+') {
        return None;
    }
    u8::from_str_radix(word, 16).ok()
}

/// Returns `None` if the board is too large for the format.
pub(super) fn write(layout: &Layout) -> Option<Vec<u8>> {
    let size = layout.size();
    let width = u8::try_from(size.width).ok()?;
    let height = u8::try_from(size.height).ok()?;
    let mine_count = u16::try_from(layout.mine_count()).ok()?;
    let mut bytes = vec![width, height];
    bytes.extend(mine_count.to_be_bytes());
    for mine in layout.mines() {
        let (x, y) = size.xy(mine);
        bytes.extend([x as u8, y as u8]);
    }
    Some(bytes)
}
