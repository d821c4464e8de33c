//! One sector's mines, and how far it has come.

use serde::{Deserialize, Serialize};

use super::place::{AREA, SIDE, Spot};
use crate::{Layout, Tile};

/// Beyond so many diggers in one sector, the one with the fewest points there is forgotten.
const MAX_SHARES: usize = 32;
/// A row with a cell of margin on each side fits in so many bytes.
const ROW_BYTES: usize = 5;

/// Stands for a digger wherever they have worked, and says nothing about them. It is never 0.
pub type DiggerId = u64;

/// A bit for each cell of a sector and of the ring of cells around it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "serde_bytes::ByteBuf", into = "serde_bytes::ByteBuf")]
struct Bits([u64; SIDE as usize + 2]);

impl Bits {
    const NONE: Self = Self([0; SIDE as usize + 2]);

    fn has(&self, (x, y): (i32, i32)) -> bool {
        self.0[(y + 1) as usize] >> (x + 1) & 1 == 1
    }

    fn flip(&mut self, (x, y): (i32, i32)) {
        self.0[(y + 1) as usize] ^= 1 << (x + 1);
    }
}

/// Without the zeros at its end, so that the hidden cells of a cleared sector take no room.
impl From<Bits> for serde_bytes::ByteBuf {
    fn from(Bits(rows): Bits) -> Self {
        let used = rows
            .iter()
            .rposition(|&row| row != 0)
            .map_or(0, |last| last + 1);
        Vec::from_iter(
            rows[..used]
                .iter()
                .flat_map(|row| row.to_le_bytes().into_iter().take(ROW_BYTES)),
        )
        .into()
    }
}

impl From<serde_bytes::ByteBuf> for Bits {
    fn from(bytes: serde_bytes::ByteBuf) -> Self {
        let mut bits = Self::NONE;
        for (row, bytes) in bits.0.iter_mut().zip(bytes.chunks(ROW_BYTES)) {
            *row = bytes
                .iter()
                .rev()
                .fold(0, |row, &byte| row << 8 | u64::from(byte));
        }
        bits
    }
}

/// A sector that has been dealt. It holds its mines, so it is for the server alone.
///
/// A [`Spot`] that it is given stands for its place within any sector.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sector {
    /// Once it is awake, with those of its neighbours that touch it.
    mines: Bits,
    hidden: Bits,
    exploded: Vec<(u8, u8)>,
    start: (u8, u8),
    count: u32,
    safe_left: u32,
    /// 0 while it sleeps.
    version: u64,
    /// Each digger's points in it; once it is cleared, only the best's.
    shares: Vec<(DiggerId, u32)>,
}

impl Sector {
    pub(super) fn asleep(layout: &Layout, start: (u32, u32)) -> Self {
        let (mut mines, mut hidden, count) = (Bits::NONE, Bits::NONE, layout.mine_count());
        for cell in layout.size().cells() {
            let (x, y) = layout.size().xy(cell);
            hidden.flip((x as i32, y as i32));
            if layout.is_mine(cell) {
                mines.flip((x as i32, y as i32));
            }
        }
        let (start, safe_left) = ((start.0 as u8, start.1 as u8), layout.size().area() - count);
        Self {
            mines,
            hidden,
            exploded: Vec::new(),
            start,
            count,
            safe_left,
            version: 0,
            shares: Vec::new(),
        }
    }

    /// Whether it can be seen and dug.
    pub fn is_awake(&self) -> bool {
        self.version > 0
    }

    /// Rises with each change.
    pub fn version(&self) -> u64 {
        self.version
    }

    /// How many mines it has.
    pub fn mine_count(&self) -> u32 {
        self.count
    }

    /// 0 once it is cleared.
    pub fn safe_left(&self) -> u32 {
        self.safe_left
    }

    /// Whoever scored most in it, once it is cleared.
    pub fn credited_to(&self) -> Option<DiggerId> {
        self.shares
            .first()
            .filter(|_| self.safe_left == 0)
            .map(|&(digger, _)| digger)
    }

    /// The column and row of the cell that opens when it wakes.
    pub fn start(&self) -> (i32, i32) {
        (self.start.0.into(), self.start.1.into())
    }

    /// What everybody sees. A mine that was found is a flag.
    pub fn tile(&self, spot: Spot) -> Tile {
        let (x, y) = spot.within();
        match (self.hidden.has((x, y)), self.mines.has((x, y))) {
            (true, _) => Tile::Hidden,
            (_, true) if self.exploded.contains(&(x as u8, y as u8)) => Tile::Exploded,
            (_, true) => Tile::Flag,
            _ => Tile::Open(
                self.mines.0[y as usize..][..3]
                    .iter()
                    .map(|row| (row >> x & 0b111).count_ones() as u8)
                    .sum(),
            ),
        }
    }

    /// The cells that show now and did not in an `earlier` state of it, as columns and rows in reading order.
    pub fn shown_since<'a>(&'a self, earlier: &'a Self) -> impl Iterator<Item = (i32, i32)> + 'a {
        let rows = (0..SIDE)
            .filter(|&y| self.hidden.0[y as usize + 1] != earlier.hidden.0[y as usize + 1]);
        rows.flat_map(|y| (0..SIDE).map(move |x| (x, y)))
            .filter(|&at| self.hidden.has(at) != earlier.hidden.has(at))
    }

    pub(super) fn is_mine(&self, spot: Spot) -> bool {
        self.mines.has(spot.within())
    }

    pub(super) fn is_half_open(&self) -> bool {
        2 * self.safe_left + self.count <= AREA
    }

    /// `mines_around` are columns and rows from -1 to [`SIDE`].
    pub(super) fn wake(&mut self, mines_around: impl IntoIterator<Item = (i32, i32)>) {
        mines_around.into_iter().for_each(|at| self.mines.flip(at));
        self.version = 1;
    }

    /// Shows a hidden cell.
    pub(super) fn show(&mut self, spot: Spot) {
        self.hidden.flip(spot.within());
        self.safe_left = self
            .safe_left
            .saturating_sub(u32::from(!self.is_mine(spot)));
        self.version += 1;
    }

    pub(super) fn explode(&mut self, spot: Spot) {
        self.exploded
            .push((spot.within().0 as u8, spot.within().1 as u8));
        self.show(spot);
    }

    pub(super) fn award(&mut self, digger: DiggerId, points: i32) {
        let before = self
            .shares
            .extract_if(.., |(other, _)| *other == digger)
            .next()
            .map_or(0, |(_, share)| share);
        let share = before.saturating_add_signed(points);
        self.shares.truncate(MAX_SHARES - 1);
        // Of equal shares, the one that was reached first is ahead.
        self.shares.insert(
            self.shares.partition_point(|&(_, other)| other >= share),
            (digger, share),
        );
    }

    /// Shows the rest of its mines, if no safe cell is left.
    pub(super) fn settle(&mut self) {
        if self.safe_left == 0 {
            self.hidden = Bits::NONE;
            self.shares.truncate(1);
        }
    }
}
