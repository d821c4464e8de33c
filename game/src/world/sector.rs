//! The state of one sector of the world: its mines, which cells are hidden, and who has dug there.

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::coordinates::{AREA, SIDE, WorldCell};
use crate::{Layout, Tile};

/// A sector remembers the points of this many diggers. Beyond that, it forgets the one with the fewest.
const MAX_SHARES: usize = 32;
/// The side of a sector together with a margin of one cell all round.
const PADDED_SIDE: usize = SIDE as usize + 2;
/// The bytes in which one row of a [`Bitmap`] is stored.
const ROW_BYTES: usize = PADDED_SIDE.div_ceil(8);

/// Identifies a digger across all sectors, without revealing anything about them. It is never 0.
pub type DiggerId = u64;

/// One bit for each cell of a sector and of the margin around it, so columns and rows run from -1 to
/// [`SIDE`]. Each `u64` is one row.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "ByteBuf", into = "ByteBuf")]
struct Bitmap([u64; PADDED_SIDE]);

impl Bitmap {
    const EMPTY: Self = Self([0; PADDED_SIDE]);

    fn row(&self, y: i32) -> u64 {
        self.0[(y + 1) as usize]
    }

    fn get(&self, (x, y): (i32, i32)) -> bool {
        self.row(y) >> (x + 1) & 1 == 1
    }

    fn flip(&mut self, (x, y): (i32, i32)) {
        self.0[(y + 1) as usize] ^= 1 << (x + 1);
    }

    /// How many bits are set in the 3×3 block around a cell of the sector.
    fn count_block(&self, (x, y): (i32, i32)) -> u8 {
        // Because of the margin, the block starts at the array's row `y` and at bit `x`.
        let rows = &self.0[y as usize..][..3];
        rows.iter()
            .map(|row| (row >> x & 0b111).count_ones() as u8)
            .sum()
    }
}

/// Empty rows at the end are left out, so that the hidden cells of a cleared sector take no space.
impl From<Bitmap> for ByteBuf {
    fn from(Bitmap(rows): Bitmap) -> Self {
        let last_used = rows.iter().rposition(|&row| row != 0);
        let used_rows = &rows[..last_used.map_or(0, |last| last + 1)];
        let mut bytes = Vec::with_capacity(used_rows.len() * ROW_BYTES);
        for row in used_rows {
            bytes.extend_from_slice(&row.to_le_bytes()[..ROW_BYTES]);
        }
        bytes.into()
    }
}

impl From<ByteBuf> for Bitmap {
    fn from(bytes: ByteBuf) -> Self {
        let mut bitmap = Self::EMPTY;
        for (row, row_bytes) in bitmap.0.iter_mut().zip(bytes.chunks(ROW_BYTES)) {
            let mut padded = [0; 8];
            padded[..row_bytes.len()].copy_from_slice(row_bytes);
            *row = u64::from_le_bytes(padded);
        }
        bitmap
    }
}

/// A sector that has been dealt. It knows where its mines are, so it must stay on the server.
///
/// A sector does not know its own coordinates. Of a [`WorldCell`], its methods use only the column and row
/// within a sector.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sector {
    /// Once the sector is awake, this includes the neighbouring sectors' mines in the margin.
    mines: Bitmap,
    hidden: Bitmap,
    /// The columns and rows of the mines that were opened by mistake.
    exploded: Vec<(u8, u8)>,
    start: (u8, u8),
    #[serde(rename = "count")]
    mine_count: u32,
    safe_left: u32,
    /// It is 0 while the sector is asleep.
    version: u64,
    /// Each digger's points in this sector, highest first. A cleared sector keeps only the share of
    /// whom it is credited to.
    shares: Vec<(DiggerId, u32)>,
    /// The shares of bots, in the same form. Before database format 5 they were among `shares`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    bot_shares: Vec<(DiggerId, u32)>,
}

/// Who makes a move.
#[derive(Clone, Copy, Debug)]
pub struct Mover {
    /// Their id in the world.
    pub id: DiggerId,
    /// A bot is only credited with a sector in which no person has dug.
    pub is_bot: bool,
}

impl Sector {
    /// A newly dealt sector. `start` is the column and row of the cell that opens when it wakes.
    pub(super) fn asleep(layout: &Layout, (start_x, start_y): (u32, u32)) -> Self {
        let mut mines = Bitmap::EMPTY;
        let mut hidden = Bitmap::EMPTY;
        for cell in layout.size().cells() {
            let (x, y) = layout.size().xy(cell);
            hidden.flip((x as i32, y as i32));
            if layout.is_mine(cell) {
                mines.flip((x as i32, y as i32));
            }
        }
        Self {
            mines,
            hidden,
            exploded: Vec::new(),
            start: (start_x as u8, start_y as u8),
            mine_count: layout.mine_count(),
            safe_left: layout.safe_count(),
            version: 0,
            shares: Vec::new(),
            bot_shares: Vec::new(),
        }
    }

    /// Whether it can be seen and dug.
    pub fn is_awake(&self) -> bool {
        self.version > 0
    }

    /// A number that rises with each change to what the sector shows.
    pub fn version(&self) -> u64 {
        self.version
    }

    /// How many mines it has.
    pub fn mine_count(&self) -> u32 {
        self.mine_count
    }

    /// How many of its safe cells are still hidden. At 0, the sector is cleared.
    pub fn safe_left(&self) -> u32 {
        self.safe_left
    }

    /// The person who scored most in the sector, or the best bot if no person dug in it. `None`
    /// until it is cleared.
    pub fn credited_to(&self) -> Option<DiggerId> {
        if self.safe_left > 0 {
            return None;
        }
        self.shares
            .first()
            .or(self.bot_shares.first())
            .map(|&(digger, _)| digger)
    }

    /// The column and row of the cell that opens when it wakes.
    pub fn start(&self) -> (i32, i32) {
        (self.start.0.into(), self.start.1.into())
    }

    /// What everybody sees in a cell. A mine that was found shows as a flag.
    pub fn tile(&self, cell: WorldCell) -> Tile {
        let (x, y) = cell.within();
        if self.hidden.get((x, y)) {
            Tile::Hidden
        } else if !self.mines.get((x, y)) {
            Tile::Open(self.mines.count_block((x, y)))
        } else if self.exploded.contains(&(x as u8, y as u8)) {
            Tile::Exploded
        } else {
            Tile::Flag
        }
    }

    /// The columns and rows of the cells that were hidden in an `earlier` state of this sector and
    /// are not now, in reading order.
    pub fn shown_since<'a>(&'a self, earlier: &'a Self) -> impl Iterator<Item = (i32, i32)> + 'a {
        (0..SIDE)
            .filter(|&y| self.hidden.row(y) != earlier.hidden.row(y))
            .flat_map(|y| (0..SIDE).map(move |x| (x, y)))
            .filter(|&xy| self.hidden.get(xy) != earlier.hidden.get(xy))
    }

    pub(super) fn is_mine(&self, cell: WorldCell) -> bool {
        self.mines.get(cell.within())
    }

    /// Whether at least half of its safe cells are open.
    pub(super) fn is_half_open(&self) -> bool {
        2 * self.safe_left + self.mine_count <= AREA
    }

    /// Wakes the sector. `margin_mines` are the neighbouring sectors' mines that touch it, as columns
    /// and rows from -1 to [`SIDE`]. The numbers along its edge count them.
    pub(super) fn wake(&mut self, margin_mines: impl IntoIterator<Item = (i32, i32)>) {
        for xy in margin_mines {
            self.mines.flip(xy);
        }
        self.version = 1;
    }

    /// Reveals a cell, which must be hidden. A mine then shows as a flag.
    pub(super) fn reveal(&mut self, cell: WorldCell) {
        self.hidden.flip(cell.within());
        if !self.is_mine(cell) {
            self.safe_left = self.safe_left.saturating_sub(1);
        }
        self.version += 1;
    }

    /// Reveals a hidden mine as exploded.
    pub(super) fn explode(&mut self, cell: WorldCell) {
        let (x, y) = cell.within();
        self.exploded.push((x as u8, y as u8));
        self.reveal(cell);
    }

    /// Adds `points` to a digger's share of the sector. A share never falls below 0.
    pub(super) fn award(&mut self, mover: Mover, points: i32) {
        let digger = mover.id;
        let shares = if mover.is_bot {
            &mut self.bot_shares
        } else {
            &mut self.shares
        };
        let old_share = match shares.iter().position(|&(other, _)| other == digger) {
            Some(index) => shares.remove(index).1,
            None => 0,
        };
        let share = old_share.saturating_add_signed(points);
        shares.truncate(MAX_SHARES - 1);
        // Of equal shares, the one that was reached first stays ahead.
        let rank = shares.partition_point(|&(_, other)| other >= share);
        shares.insert(rank, (digger, share));
    }

    /// If no safe cell is left, reveals the remaining mines and forgets all but the best digger.
    pub(super) fn finish_if_cleared(&mut self) {
        if self.safe_left == 0 {
            self.hidden = Bitmap::EMPTY;
            self.shares.truncate(1);
            self.bot_shares.truncate(1 - self.shares.len());
        }
    }
}
