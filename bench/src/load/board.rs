//! The board that load is played on. Its mines are known, so a simulated player needs no solver.

/// A board on which every odd row is full of mines. Every safe cell touches a mine, so each move
/// opens exactly one cell.
#[derive(Clone, Copy)]
pub struct StripedBoard {
    pub width: u32,
    pub height: u32,
}

impl StripedBoard {
    pub const EXPERT: Self = Self {
        width: 30,
        height: 16,
    };
    pub const LARGEST: Self = Self {
        width: 512,
        height: 512,
    };

    pub fn area(self) -> u32 {
        self.width * self.height
    }

    /// The column and row of the nth safe cell, in reading order. A room's nth move opens it.
    pub fn nth_safe_cell(self, n: u32) -> (u32, u32) {
        (n % self.width, 2 * (n / self.width))
    }

    /// The index of a cell among all cells, in reading order.
    pub fn index(self, (x, y): (u32, u32)) -> u32 {
        y * self.width + x
    }

    /// The number of the move that opens the safe cell with this index.
    pub fn move_number(self, index: u32) -> u32 {
        let x = index % self.width;
        let y = index / self.width;
        y / 2 * self.width + x
    }

    /// The rows, in the form that `CreateRoom` takes.
    pub fn layout(self) -> Vec<String> {
        let row = |y| {
            let cell = if y % 2 == 1 { "*" } else { "." };
            cell.repeat(self.width as usize)
        };
        (0..self.height).map(row).collect()
    }
}
