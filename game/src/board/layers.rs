//! A layout under its layers, and the one place that turns them into what a viewer sees.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::board::layer::{Cover, Layer};
use crate::{Cell, Layout, PlayerId, Size, Tile};

/// Whom a change is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Audience {
    /// Players and spectators.
    Everyone,
    /// One player.
    Seat(PlayerId),
}

impl Audience {
    /// The seat whose private layer this audience sees.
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
    /// One [`Tile`] character a cell.
    pub cells: String,
    /// Who opened or marked them; `None` for the server.
    pub by: Option<PlayerId>,
}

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

    fn own(&self, viewer: Option<PlayerId>) -> Option<&Layer> {
        self.private.get(&viewer?)
    }

    /// What `viewer` sees in each cell.
    pub fn sight(&self, viewer: Option<PlayerId>) -> impl Fn(Cell) -> Tile + '_ {
        let own = self.own(viewer);
        move |cell| {
            // The public layer wins, which is how an opened cell loses everybody's marks.
            let cover = match self.public.cover(cell) {
                Cover::Hidden => own.map_or(Cover::Hidden, |layer| layer.cover(cell)),
                public => public,
            };
            let shown_mine = || {
                self.layout
                    .as_ref()
                    .filter(|_| self.revealed)
                    .map(|it| it.is_mine(cell))
            };
            match cover {
                Cover::Open => {
                    Tile::Open(self.layout.as_ref().map_or(0, |layout| layout.number(cell)))
                }
                Cover::Exploded => Tile::Exploded,
                Cover::Found(side) => Tile::Found(side),
                Cover::Flag if shown_mine() == Some(false) => Tile::WrongFlag,
                Cover::Flag => Tile::Flag,
                _ if shown_mine() == Some(true) => Tile::Mine,
                Cover::Question => Tile::Question,
                Cover::Hidden => Tile::Hidden,
            }
        }
    }

    pub fn openers(&self, viewer: Option<PlayerId>) -> impl Iterator<Item = Option<PlayerId>> + '_ {
        let own = self.own(viewer);
        self.size
            .cells()
            .map(move |cell| self.public.opener(cell).or_else(|| own?.opener(cell)))
    }

    /// How many cells `viewer` sees open.
    pub fn open_count(&self, viewer: Option<PlayerId>) -> u32 {
        self.public.open_count() + self.own(viewer).map_or(0, Layer::open_count)
    }

    /// Gives `cover` to `cells`, which are in reading order, and returns how they now look.
    pub fn paint(
        &mut self,
        to: Audience,
        cells: &[Cell],
        cover: Cover,
        by: Option<PlayerId>,
    ) -> Vec<CellRun> {
        let layer = match to {
            Audience::Everyone => &mut self.public,
            Audience::Seat(player) => self.private.entry(player).or_default(),
        };
        cells
            .iter()
            .for_each(|&cell| layer.set(self.size, cell, cover, by));
        self.runs(to.viewer(), cells, by)
    }

    pub fn forget(&mut self, player: PlayerId) {
        self.private.remove(&player);
    }

    /// Shows the mines, and returns what that changes for each audience.
    pub fn reveal(&mut self) -> Vec<(Audience, Vec<CellRun>)> {
        self.revealed = true;
        let public = self.sight(None);
        let shown: Vec<_> = self
            .size
            .cells()
            .filter(|&cell| matches!(public(cell), Tile::Mine | Tile::WrongFlag))
            .collect();
        let mut changes = vec![(Audience::Everyone, self.runs(None, &shown, None))];
        for &player in self.private.keys() {
            // The public change shows every mine, also under this seat's own flags. Sending the seat's
            // marks after it puts them back on top.
            let own = self.sight(Some(player));
            let differs = |&cell: &Cell| !own(cell).is_open() && own(cell) != public(cell);
            let marks: Vec<_> = self.size.cells().filter(differs).collect();
            changes.push((
                Audience::Seat(player),
                self.runs(Some(player), &marks, Some(player)),
            ));
        }
        changes
    }

    fn runs(&self, viewer: Option<PlayerId>, cells: &[Cell], by: Option<PlayerId>) -> Vec<CellRun> {
        let sight = self.sight(viewer);
        let runs = cells.chunk_by(|a, b| a.0 + 1 == b.0 && b.0 % self.size.width != 0);
        runs.map(|run| {
            let (x, y) = self.size.xy(run[0]);
            CellRun {
                x,
                y,
                cells: run.iter().map(|&cell| sight(cell).to_char()).collect(),
                by,
            }
        })
        .collect()
    }
}

/// One string a row.
pub(crate) fn draw(size: Size, character: impl Fn(Cell) -> char) -> Vec<String> {
    let row = |y| {
        (y * size.width..(y + 1) * size.width)
            .map(|index| character(Cell(index)))
            .collect()
    };
    (0..size.height).map(row).collect()
}
