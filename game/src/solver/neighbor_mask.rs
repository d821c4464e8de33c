//! Sets of nearby cells as bit masks, so that comparing two constraints takes a few instructions.
//!
//! A *neighbour mask* is a `u8` with one bit for each neighbour of a cell, in the order of
//! [`DIRECTIONS`]. The masks of two different cells cannot be compared directly, so both are first
//! drawn into a *window*: a `u64` that stands for 8×8 cells, one byte for each row.

/// The column and row of a cell, relative to another cell.
pub(super) type Offset = (isize, isize);

/// The neighbour that each bit of a neighbour mask stands for, from the lowest bit up.
pub(super) const DIRECTIONS: [Offset; 8] = [
    (-1, -1),
    (0, -1),
    (1, -1),
    (-1, 0),
    (1, 0),
    (-1, 1),
    (0, 1),
    (1, 1),
];

const WINDOW_SIDE: isize = 8;
/// The column and the row of a window's centre. There is room around it for the neighbours of a
/// cell that is two steps away.
const WINDOW_CENTRE: isize = 3;

/// Every neighbour mask, drawn around the centre of a window.
const CENTRED_WINDOWS: [u64; 256] = {
    let mut windows = [0; 256];
    let mut mask = 0;
    while mask < windows.len() {
        let mut bit = 0;
        while bit < DIRECTIONS.len() {
            if mask >> bit & 1 == 1 {
                let (dx, dy) = DIRECTIONS[bit];
                windows[mask] |= 1 << ((WINDOW_CENTRE + dy) * WINDOW_SIDE + WINDOW_CENTRE + dx);
            }
            bit += 1;
        }
        mask += 1;
    }
    windows
};

/// Draws into a window the neighbour mask of a cell that lies at this offset from its centre.
pub(super) fn to_window(mask: u8, (dx, dy): Offset) -> u64 {
    // A rotation can move the bits either way, as a negative offset needs.
    let distance = (dy * WINDOW_SIDE + dx) as u32 % u64::BITS;
    CENTRED_WINDOWS[usize::from(mask)].rotate_left(distance)
}

/// The offset from a window's centre of the cell that `bit` stands for.
pub(super) fn window_offset(bit: usize) -> Offset {
    let column = bit as isize % WINDOW_SIDE;
    let row = bit as isize / WINDOW_SIDE;
    (column - WINDOW_CENTRE, row - WINDOW_CENTRE)
}

/// The positions of the bits that are set, from the lowest up.
pub(super) fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        if bits == 0 {
            return None;
        }
        let lowest = bits.trailing_zeros() as usize;
        bits &= bits - 1;
        Some(lowest)
    })
}
