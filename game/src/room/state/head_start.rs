//! A fixed board that begins partly played, for practising from the middle of a game.

use serde::{Deserialize, Serialize};

use crate::board::cell_set::Runs;
use crate::{Cell, Layout, Room, SettingsError, Source, Tile};

/// The cells of a room's fixed layout that begin open, and those that begin with a flag.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HeadStart {
    pub(crate) open: Runs,
    pub(crate) flags: Runs,
}

impl HeadStart {
    /// Writes a layout as rows, with the open cells and the flags that `tile` shows. Beside `*` and
    /// `.`, the rows have `o` for an open cell, `F` for a flagged mine and `!` for a wrong flag.
    pub fn write(layout: &Layout, tile: impl Fn(Cell) -> Tile) -> Vec<String> {
        crate::board::draw(layout.size(), |cell| {
            let is_flagged = tile(cell).counts_as_mine();
            match (layout.is_mine(cell), is_flagged) {
                (true, true) => 'F',
                (true, false) => '*',
                (false, true) => '!',
                (false, false) if tile(cell).is_open() => 'o',
                (false, false) => '.',
            }
        })
    }

    /// A head start without flags. The cells must be in reading order.
    pub fn with_open_cells(open: impl IntoIterator<Item = Cell>) -> Self {
        Self {
            open: Runs::new(Vec::from_iter(open)),
            flags: Runs::new(Vec::new()),
        }
    }

    /// Takes apart what [`HeadStart::write`] has written. It returns the rows for
    /// [`Layout::from_rows`], and the head start if they have one.
    pub fn split(rows: &[String]) -> (Vec<String>, Option<Self>) {
        let cells_showing = |wanted: &str| -> Vec<Cell> {
            let characters = (0..).zip(rows.iter().flat_map(|row| row.chars()));
            let found = characters.filter(|&(_, character)| wanted.contains(character));
            found.map(|(index, _)| Cell(index)).collect()
        };
        let open = cells_showing("o");
        let flags = cells_showing("F!");
        let has_any = !open.is_empty() || !flags.is_empty();
        let head_start = has_any.then(|| Self {
            open: Runs::new(open),
            flags: Runs::new(flags),
        });
        let plain = |row: &String| row.replace('F', "*").replace(['o', '!'], ".");
        (rows.iter().map(plain).collect(), head_start)
    }
}

impl Room {
    /// Makes every co-op stage of a new room begin partly played. The head start must come from the
    /// same rows as the room's layout.
    pub fn with_head_start(self, head_start: HeadStart) -> Result<Self, SettingsError> {
        let is_fixed = matches!(self.source, Source::Layout(_));
        SettingsError::refuse_if(
            !is_fixed || !self.settings.mode.is_cooperative(),
            "only in co-op can a layout begin with open cells or flags",
        )?;
        SettingsError::refuse_if(
            head_start.open.iter().count() >= self.stage.safe_left as usize,
            "the layout has no safe cell left to open",
        )?;
        Ok(Self {
            head_start: Some(head_start),
            ..self
        })
    }
}
