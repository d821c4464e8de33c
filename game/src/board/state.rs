//! The state of a board in play, and the only code that decides what each viewer sees of it.
//!
//! A board is a layout of mines with layers on top, which record what has been opened or marked.
//! Everybody sees the public layer. A player also sees their own private layer, which holds what
//! others must not see. A viewer is a player, or `None` for somebody who sees only the public layer.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::board::layer::{Cover, Layer};
use crate::{Cell, Layout, PlayerId, Size, Tile};

/// Who may see a change to the board.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Audience {
    /// Players and spectators.
    Everyone,
    /// One player.
    Seat(PlayerId),
}

impl Audience {
    /// The player whose private layer this audience sees, if any.
    pub(crate) fn viewer(self) -> Option<PlayerId> {
        match self {
            Self::Everyone => None,
            Self::Seat(player) => Some(player),
        }
    }
}

/// Consecutive cells of one row, as their audience now sees them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CellRun {
    /// The first cell's column.
    pub x: u32,
    /// The row.
    pub y: u32,
    /// One [`Tile`] character for each cell.
    pub cells: String,
    /// The player who opened or marked them, or `None` if the server did.
    pub by: Option<PlayerId>,
}

/// The mines of a board, and what has been done to its cells.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Board {
    pub size: Size,
    /// `None` until the mines are laid.
    pub layout: Option<Layout>,
    /// Whether the stage is over, so that the mines show.
    pub revealed: bool,
    public: Layer,
    private: BTreeMap<PlayerId, Layer>,
}

impl Board {
    pub fn new(size: Size) -> Self {
        Self {
            size,
            layout: None,
            revealed: false,
            public: Layer::default(),
            private: BTreeMap::new(),
        }
    }

    fn private_layer(&self, viewer: Option<PlayerId>) -> Option<&Layer> {
        self.private.get(&viewer?)
    }

    /// Returns a function that gives what `viewer` sees in each cell.
    pub fn sight(&self, viewer: Option<PlayerId>) -> impl Fn(Cell) -> Tile + '_ {
        let private = self.private_layer(viewer);
        let layout = self.layout.as_ref();
        let revealed_layout = if self.revealed { layout } else { None };
        move |cell| {
            // The public layer wins, so a cell that is opened for all loses everybody's private marks.
            let cover = match self.public.cover(cell) {
                Cover::Hidden => private.map_or(Cover::Hidden, |layer| layer.cover(cell)),
                public => public,
            };
            let is_revealed_mine = || revealed_layout.is_some_and(|layout| layout.is_mine(cell));
            let is_revealed_safe = || revealed_layout.is_some_and(|layout| !layout.is_mine(cell));
            match cover {
                Cover::Open => Tile::Open(layout.map_or(0, |layout| layout.number(cell))),
                Cover::Exploded => Tile::Exploded,
                Cover::Found(side) => Tile::Found(side),
                Cover::Flag if is_revealed_safe() => Tile::WrongFlag,
                Cover::Flag => Tile::Flag,
                Cover::Question | Cover::Hidden if is_revealed_mine() => Tile::Mine,
                Cover::Question => Tile::Question,
                Cover::Hidden => Tile::Hidden,
            }
        }
    }

    /// For each cell in reading order, the player who opened it, as far as `viewer` can see.
    pub fn openers(&self, viewer: Option<PlayerId>) -> impl Iterator<Item = Option<PlayerId>> + '_ {
        let private = self.private_layer(viewer);
        self.size
            .cells()
            .map(move |cell| self.public.opener(cell).or_else(|| private?.opener(cell)))
    }

    /// How many cells `viewer` sees open.
    pub fn open_count(&self, viewer: Option<PlayerId>) -> u32 {
        self.public.open_count() + self.private_layer(viewer).map_or(0, Layer::open_count)
    }

    /// Sets the cover of `cells` in the audience's layer, and returns how they now look to that
    /// audience. The cells must be in reading order.
    pub fn paint(
        &mut self,
        audience: Audience,
        cells: &[Cell],
        cover: Cover,
        by: Option<PlayerId>,
    ) -> Vec<CellRun> {
        let layer = match audience {
            Audience::Everyone => &mut self.public,
            Audience::Seat(player) => self.private.entry(player).or_default(),
        };
        for &cell in cells {
            layer.set(self.size, cell, cover, by);
        }
        self.runs(audience.viewer(), cells, by)
    }

    /// Removes a player's private layer.
    pub fn forget(&mut self, player: PlayerId) {
        self.private.remove(&player);
    }

    /// Gives the private layer of `from` to `to`, in place of their own.
    pub fn hand_over(&mut self, from: PlayerId, to: PlayerId) {
        self.private.remove(&to);
        if let Some(layer) = self.private.remove(&from) {
            self.private.insert(to, layer);
        }
    }

    /// Shows the mines, and returns what that changes for each audience.
    pub fn reveal(&mut self) -> Vec<(Audience, Vec<CellRun>)> {
        self.revealed = true;
        let public_tile = self.sight(None);
        let shown: Vec<_> = self
            .size
            .cells()
            .filter(|&cell| matches!(public_tile(cell), Tile::Mine | Tile::WrongFlag))
            .collect();
        let mut changes = vec![(Audience::Everyone, self.runs(None, &shown, None))];
        for &player in self.private.keys() {
            // The public change shows every mine, even those under this player's private flags.
            // Sending the player's marks after it puts them back on top.
            let own_tile = self.sight(Some(player));
            let is_private_mark =
                |&cell: &Cell| !own_tile(cell).is_open() && own_tile(cell) != public_tile(cell);
            let marks: Vec<_> = self.size.cells().filter(is_private_mark).collect();
            let runs = self.runs(Some(player), &marks, Some(player));
            changes.push((Audience::Seat(player), runs));
        }
        changes
    }

    /// How `cells`, which are in reading order, look to `viewer`.
    fn runs(&self, viewer: Option<PlayerId>, cells: &[Cell], by: Option<PlayerId>) -> Vec<CellRun> {
        let tile = self.sight(viewer);
        let is_next_in_row =
            |a: &Cell, b: &Cell| a.0 + 1 == b.0 && !b.0.is_multiple_of(self.size.width);
        cells
            .chunk_by(is_next_in_row)
            .map(|run| {
                let (x, y) = self.size.xy(run[0]);
                let cells = run.iter().map(|&cell| tile(cell).to_char()).collect();
                CellRun { x, y, cells, by }
            })
            .collect()
    }
}

/// Draws a board as text, with one string for each row and one `character` for each cell.
pub(crate) fn draw(size: Size, character: impl Fn(Cell) -> char) -> Vec<String> {
    let row = |y| {
        (0..size.width)
            .map(|x| character(Cell(y * size.width + x)))
            .collect()
    };
    (0..size.height).map(row).collect()
}
