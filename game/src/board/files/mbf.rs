//! MBF: the width, the height, the mine count in two bytes big-endian, then x and y a mine.

use super::FileError;
use super::text::{TITLE_LINES, TextLine};
use crate::board::cell_set::CellSet;
use crate::{Layout, Size};

/// The header, and as many mines as it can count.
const MAX_BYTES: usize = 4 + 2 * u16::MAX as usize;

/// An error has the offset of the byte at fault.
pub(super) fn read(bytes: &[u8]) -> Result<Layout, (usize, String)> {
    let Some((&[width, height, high, low], places)) = bytes.split_first_chunk() else {
        return Err((bytes.len(), "the header of 4 bytes is cut short".to_owned()));
    };
    let size = Size::new(width.into(), height.into())
        .map_err(|error| (usize::from(width != 0), error.to_string()))?;
    let count = usize::from(u16::from_be_bytes([high, low]));
    if places.len() != 2 * count {
        return Err((
            2,
            format!(
                "the count of {count} mines needs {} more bytes, but {} follow",
                2 * count,
                places.len()
            ),
        ));
    }
    let mut mines = CellSet::new(size);
    for (offset, &[x, y]) in (4..).step_by(2).zip(places.as_chunks().0) {
        let cell = size.cell(x.into(), y.into()).ok_or_else(|| {
            (
                offset,
                format!("the mine at {x},{y} is off the {size} board"),
            )
        })?;
        if !mines.insert(cell) {
            return Err((offset, format!("the mine at {x},{y} is listed twice")));
        }
    }
    Ok(Layout::new(
        size,
        size.cells().filter(|&cell| mines.contains(cell)),
    ))
}

/// `None` unless, after any title, a line starts with a byte in hexadecimal.
pub(super) fn read_hexadecimal(lines: &[TextLine]) -> Option<Result<Layout, FileError>> {
    let byte = |word: &str| {
        u8::from_str_radix(word, 16)
            .ok()
            .filter(|_| word.len() == 2 && !word.starts_with('+'))
    };
    let is_bytes = |line: &TextLine| {
        line.text
            .split_whitespace()
            .take(4)
            .all(|word| byte(word).is_some())
    };
    let first = lines.iter().take(TITLE_LINES + 1).position(is_bytes)?;
    // A title can look like a byte, and so can a narrow RAWVF row.
    if lines.iter().any(|line| line.text.contains('*')) {
        return None;
    }
    let (mut bytes, mut places) = (Vec::new(), Vec::new());
    for line in &lines[first..] {
        let mut column = 0;
        for word in line.text.split(char::is_whitespace) {
            match byte(word) {
                Some(_) if bytes.len() == MAX_BYTES => {
                    return Some(Err(
                        line.error(column, format_args!("MBF has at most {MAX_BYTES} bytes"))
                    ));
                }
                Some(value) => bytes.push(value),
                None if word.is_empty() => {}
                None => {
                    return Some(Err(
                        line.error(column, "expected a byte as two hexadecimal digits")
                    ));
                }
            }
            places.resize(bytes.len(), (line, column));
            column += word.chars().count() + 1;
        }
    }
    let last = *places.last()?;
    Some(read(&bytes).map_err(|(offset, why)| {
        let (line, column) = places.get(offset).copied().unwrap_or(last);
        line.error(column, why)
    }))
}

pub(super) fn write(layout: &Layout) -> Option<Vec<u8>> {
    let size = layout.size();
    let mut bytes = vec![size.width.try_into().ok()?, size.height.try_into().ok()?];
    bytes.extend(u16::try_from(layout.mine_count()).ok()?.to_be_bytes());
    bytes.extend(
        layout
            .mines()
            .map(|mine| size.xy(mine))
            .flat_map(|(x, y)| [x as u8, y as u8]),
    );
    Some(bytes)
}
