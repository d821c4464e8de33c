//! Where a board's mines are, and what follows from that alone: its numbers, floods and 3BV.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::board::cell_set::CellSet;
use crate::{Cell, SettingsError, Size};

/// The mines of one board. So that they cannot leak, `Debug` does not show them, and no message of
/// the API can hold this type.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "StoredLayout", into = "StoredLayout")]
pub struct Layout {
    size: Size,
    mines: CellSet,
    mine_count: u32,
    /// The number of mines around each cell, in reading order.
    numbers: Vec<u8>,
}

/// How hard a board is to clear.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LayoutStats {
    /// 3BV: the fewest clicks that clear the board without chords.
    pub bbbv: u32,
    /// The number of openings, which are connected regions of zeros.
    pub openings: u32,
}

/// Why rows of text could not be read as a layout.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum LayoutError {
    #[error("row {row} of the layout has {found} cells, but the first has {expected}")]
    Ragged {
        row: usize,
        found: usize,
        expected: usize,
    },
    #[error("row {row} of the layout has {found:?}; use `*` for a mine and `.` for a safe cell")]
    Character { row: usize, found: char },
    #[error("the layout cannot be played: {0}")]
    Settings(#[from] SettingsError),
}

impl Layout {
    /// A board with mines in these cells. Cells off the board and repeats are skipped.
    pub fn new(size: Size, cells: impl IntoIterator<Item = Cell>) -> Self {
        let numbers = vec![0; size.area() as usize];
        let mut layout = Self {
            size,
            mines: CellSet::new(size),
            mine_count: 0,
            numbers,
        };
        for cell in cells {
            if cell.0 < size.area() && layout.mines.insert(cell) {
                layout.mine_count += 1;
                for neighbor in size.neighbors(cell) {
                    layout.numbers[neighbor.index()] += 1;
                }
            }
        }
        layout
    }

    /// Reads one string for each row, with `*` for a mine and `.` for a safe cell.
    pub fn from_rows(rows: &[impl AsRef<str>]) -> Result<Self, LayoutError> {
        let expected = rows.first().map_or(0, |row| row.as_ref().chars().count());
        let side = |length: usize| u32::try_from(length).unwrap_or(u32::MAX);
        let size = Size::new(side(expected), side(rows.len()))?;
        for (row, text) in (1..).zip(rows.iter().map(AsRef::as_ref)) {
            if let Some(found) = text
                .chars()
                .find(|character| !matches!(character, '*' | '.'))
            {
                return Err(LayoutError::Character { row, found });
            }
            if text.len() != expected {
                return Err(LayoutError::Ragged {
                    row,
                    found: text.len(),
                    expected,
                });
            }
        }
        let characters = rows.iter().flat_map(|row| row.as_ref().bytes());
        let mines = size
            .cells()
            .zip(characters)
            .filter(|&(_, character)| character == b'*')
            .map(|(cell, _)| cell);
        Ok(Self::new(size, mines))
    }

    /// The rows that [`Layout::from_rows`] reads.
    pub fn to_rows(&self) -> Vec<String> {
        crate::board::draw(self.size, |cell| if self.is_mine(cell) { '*' } else { '.' })
    }

    /// The board's shape.
    pub fn size(&self) -> Size {
        self.size
    }

    /// How many mines there are.
    pub fn mine_count(&self) -> u32 {
        self.mine_count
    }

    /// The mines, in reading order.
    pub fn mines(&self) -> impl Iterator<Item = Cell> + '_ {
        self.size.cells().filter(|&cell| self.is_mine(cell))
    }

    /// Whether `cell` holds a mine.
    pub fn is_mine(&self, cell: Cell) -> bool {
        self.mines.contains(cell)
    }

    /// The number of mines around `cell`.
    pub fn number(&self, cell: Cell) -> u8 {
        self.numbers.get(cell.index()).copied().unwrap_or(0)
    }

    /// Whether `cell` is safe and has no mine around it.
    pub(crate) fn is_zero(&self, cell: Cell) -> bool {
        self.number(cell) == 0 && !self.is_mine(cell)
    }

    pub(crate) fn safe_count(&self) -> u32 {
        self.size.area() - self.mine_count
    }

    /// Appends to `reached` the safe cell `start` and its flood: the cells that open with it, because
    /// the neighbours of a zero open by themselves.
    ///
    /// `visit` is called before a cell is appended. It must remember the cell, and return false to
    /// skip one that is already open or was visited before.
    pub(crate) fn flood(
        &self,
        start: Cell,
        reached: &mut Vec<Cell>,
        mut visit: impl FnMut(Cell) -> bool,
    ) {
        let mut next = reached.len();
        if visit(start) {
            reached.push(start);
        }
        while let Some(&cell) = reached.get(next) {
            next += 1;
            if self.number(cell) == 0 {
                reached.extend(
                    self.size
                        .neighbors(cell)
                        .filter(|&neighbor| visit(neighbor)),
                );
            }
        }
    }

    /// The board's 3BV and openings.
    ///
    /// ```
    /// let figures = sweepers_game::Layout::from_rows(&["...*.", "....."])?.figures();
    /// assert_eq!((figures.bbbv, figures.openings), (4, 1));
    /// # Ok::<(), sweepers_game::LayoutError>(())
    /// ```
    pub fn figures(&self) -> LayoutStats {
        self.figures_of(|_| true)
    }

    /// The 3BV and the openings of the part of the board for which `is_open` holds. An opening
    /// counts only if all of it is open.
    pub fn figures_of(&self, is_open: impl Fn(Cell) -> bool) -> LayoutStats {
        let mut seen = CellSet::new(self.size);
        let mut reached = Vec::new();
        let mut openings = 0;
        for cell in self.size.cells() {
            if self.is_zero(cell) && !seen.contains(cell) {
                reached.clear();
                self.flood(cell, &mut reached, |cell| seen.insert(cell));
                openings += u32::from(reached.iter().all(|&cell| is_open(cell)));
            }
        }
        // Each opening takes one click, and so does each number that no opening reveals.
        let lone_numbers = self
            .size
            .cells()
            .filter(|&cell| !self.is_mine(cell) && !seen.contains(cell) && is_open(cell));
        LayoutStats {
            bbbv: openings + lone_numbers.count() as u32,
            openings,
        }
    }
}

impl fmt::Debug for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Layout({}, {} mines)", self.size, self.mine_count)
    }
}

/// A layout as it is stored. The numbers are computed again when it is read.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Packed")]
struct StoredLayout {
    size: Size,
    mines: CellSet,
}

impl From<StoredLayout> for Layout {
    fn from(StoredLayout { size, mines }: StoredLayout) -> Self {
        Self::new(size, size.cells().filter(|&cell| mines.contains(cell)))
    }
}

impl From<Layout> for StoredLayout {
    fn from(Layout { size, mines, .. }: Layout) -> Self {
        Self { size, mines }
    }
}
