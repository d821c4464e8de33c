//! Constraint propagation: finds the cells that one number, or a pair of numbers, makes certain.
//!
//! A constraint is an open number with unknown neighbours. There are three rules:
//!
//! - **Single.** If a constraint needs no more mines, its unknown neighbours are safe. If it needs
//!   as many mines as it has unknown neighbours, they are all mines.
//! - **Pair.** Take two constraints A and B that share cells. If A needs `n` more mines than B, and
//!   exactly `n` cells belong to A alone, then those are mines, and the cells that belong to B
//!   alone are safe. This covers the patterns 1-1 and 1-2.
//! - **Mine count.** Once no constraint is left, the unknown cells are all safe if no mines are
//!   left, and all mines if there are as many mines as cells.
//!
//! The work is incremental. Deciding a cell queues the numbers around it, and only queued numbers
//! are examined, so opening more cells never means starting over.

use super::Budget;
use super::neighbor_mask::{DIRECTIONS, Offset, set_bits, to_window, window_offset};
use crate::board::neighbor_bits::{BOTTOM_ROW, LEFT_COLUMN, RIGHT_COLUMN, TOP_ROW};
use crate::{Cell, Size};

/// A cell's index in the deducer's grid. That grid has a border around the board, so code that
/// visits neighbours never has to check for the board's edge.
pub(super) type CellIndex = usize;

/// The width of the border. Two numbers can share a neighbour from two cells apart.
const BORDER: usize = 2;

/// What the deducer knows about a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum CellState {
    Unknown,
    /// Known to be safe, but its number has not been seen.
    Safe,
    Open,
    Mine,
    /// Outside the board.
    Border,
}

#[derive(Clone, Copy)]
struct CellInfo {
    state: CellState,
    /// The neighbours that are `Unknown`, as a neighbour mask.
    unknown_mask: u8,
    /// The cell's number minus the known mines around it. A number that is unseen counts as 0.
    mines_needed: i8,
    in_single_queue: bool,
    in_pair_queue: bool,
}

/// What is known about each cell of a board, and the numbers that are still to be examined.
#[derive(Clone)]
pub(super) struct Deducer {
    pub size: Size,
    /// The length of a row of `grid`, border included.
    stride: usize,
    grid: Vec<CellInfo>,
    /// The numbers that have changed since the single rule was last tried on them.
    single_queue: Vec<CellIndex>,
    /// The numbers that have changed since the pair rule was last tried on them.
    pair_queue: Vec<CellIndex>,
    /// The numbers that had unknown neighbours when they were opened. Some may have none left;
    /// [`Self::active_constraints`] skips those.
    pub constraints: Vec<CellIndex>,
    /// The cells that were found to be safe, for the caller to take.
    pub safe: Vec<CellIndex>,
    /// How many cells are `Unknown`.
    pub unknown_total: u32,
    /// The total mine count minus the known mines. It can be negative in an impossible position.
    pub mines_left: i64,
    /// Whether the board is a part of a larger one. The mine count and the numbers along the edge
    /// then depend on cells outside it, so they are not used.
    pub is_partial: bool,
    /// Whether the total mine count is left unused, although the board is whole.
    pub ignores_mine_count: bool,
    pub budget: Budget,
}

impl Deducer {
    /// A board on which every cell is unknown.
    pub fn new(size: Size, mines: u32) -> Self {
        let width = size.width as usize;
        let height = size.height as usize;
        let stride = width + 2 * BORDER;
        let border = CellInfo {
            state: CellState::Border,
            unknown_mask: 0,
            mines_needed: 0,
            in_single_queue: false,
            in_pair_queue: false,
        };
        let mut grid = vec![border; stride * (height + 2 * BORDER)];
        let mask_if = |at_edge: bool, mask: u8| if at_edge { mask } else { 0 };
        for y in 0..height {
            let rows_outside = mask_if(y == 0, TOP_ROW) | mask_if(y + 1 == height, BOTTOM_ROW);
            let row_start = (y + BORDER) * stride + BORDER;
            for (x, info) in grid[row_start..row_start + width].iter_mut().enumerate() {
                let columns_outside =
                    mask_if(x == 0, LEFT_COLUMN) | mask_if(x + 1 == width, RIGHT_COLUMN);
                info.state = CellState::Unknown;
                info.unknown_mask = !(rows_outside | columns_outside);
            }
        }
        Self {
            size,
            stride,
            grid,
            single_queue: Vec::new(),
            pair_queue: Vec::new(),
            constraints: Vec::new(),
            safe: Vec::new(),
            unknown_total: size.area(),
            mines_left: mines.into(),
            is_partial: false,
            ignores_mine_count: false,
            budget: Budget::default(),
        }
    }

    /// The length that a list needs in order to have an entry for every [`CellIndex`].
    pub fn grid_len(&self) -> usize {
        self.grid.len()
    }

    /// The index of every cell of the board, in reading order.
    pub fn indices(&self) -> impl Iterator<Item = CellIndex> + Clone + use<> {
        let stride = self.stride;
        let width = self.size.width as usize;
        let height = self.size.height as usize;
        (BORDER..BORDER + height).flat_map(move |y| {
            let row_start = y * stride + BORDER;
            row_start..row_start + width
        })
    }

    /// The cells that are `Unknown`, in reading order.
    pub fn unknown_cells(&self) -> impl Iterator<Item = CellIndex> + Clone {
        self.indices().filter(|&cell| self.is_unknown(cell))
    }

    /// The numbers that still have unknown neighbours.
    pub fn active_constraints(&self) -> impl Iterator<Item = CellIndex> {
        let all = self.constraints.iter().copied();
        all.filter(|&cell| self.is_constraint(cell))
    }

    pub fn index_of(&self, cell: Cell) -> CellIndex {
        let (x, y) = self.size.xy(cell);
        (y as usize + BORDER) * self.stride + x as usize + BORDER
    }

    /// The inverse of [`Self::index_of`].
    pub fn cell_at(&self, index: CellIndex) -> Cell {
        let x = (index % self.stride - BORDER) as u32;
        let y = (index / self.stride - BORDER) as u32;
        Cell(y * self.size.width + x)
    }

    fn offset(&self, cell: CellIndex, (dx, dy): Offset) -> CellIndex {
        cell.wrapping_add_signed(dy * self.stride as isize + dx)
    }

    /// The eight cells around `cell`, border included, in the order of a neighbour mask's bits.
    pub fn neighbors(&self, cell: CellIndex) -> [CellIndex; 8] {
        DIRECTIONS.map(|direction| self.offset(cell, direction))
    }

    pub fn unknown_neighbors(&self, cell: CellIndex) -> impl Iterator<Item = CellIndex> {
        self.unknown_neighbors_with_offsets(cell)
            .map(|(neighbor, _)| neighbor)
    }

    /// The unknown neighbours, each with its offset from `cell`.
    pub fn unknown_neighbors_with_offsets(
        &self,
        cell: CellIndex,
    ) -> impl Iterator<Item = (CellIndex, Offset)> {
        set_bits(self.grid[cell].unknown_mask.into())
            .map(move |bit| (self.offset(cell, DIRECTIONS[bit]), DIRECTIONS[bit]))
    }

    /// The open neighbours, as a neighbour mask.
    pub fn open_mask(&self, cell: CellIndex) -> u8 {
        let mut mask = 0;
        for (bit, neighbor) in self.neighbors(cell).into_iter().enumerate() {
            mask |= u8::from(self.state(neighbor) == CellState::Open) << bit;
        }
        mask
    }

    /// Whether a neighbour is open. An unknown cell is then on the frontier.
    pub fn touches_number(&self, cell: CellIndex) -> bool {
        self.open_mask(cell) != 0
    }

    pub fn state(&self, cell: CellIndex) -> CellState {
        self.grid[cell].state
    }

    pub fn is_unknown(&self, cell: CellIndex) -> bool {
        self.state(cell) == CellState::Unknown
    }

    /// How many of the cell's neighbours are unknown.
    pub fn unknown_count(&self, cell: CellIndex) -> i8 {
        self.grid[cell].unknown_mask.count_ones() as i8
    }

    /// For an open cell, how many of its unknown neighbours are mines. For any other cell, the
    /// negated count of the known mines around it.
    pub fn mines_needed(&self, cell: CellIndex) -> i8 {
        self.grid[cell].mines_needed
    }

    /// Whether the cell is an open number with unknown neighbours.
    pub fn is_constraint(&self, cell: CellIndex) -> bool {
        self.state(cell) == CellState::Open && self.grid[cell].unknown_mask != 0
    }

    /// Queues the cell for the single rule, if it is open and not queued already.
    fn enqueue(&mut self, cell: CellIndex) {
        let info = &mut self.grid[cell];
        if info.state == CellState::Open && !info.in_single_queue {
            info.in_single_queue = true;
            self.single_queue.push(cell);
        }
    }

    /// Records that an unknown cell is `Safe` or a `Mine`, and updates its neighbours.
    fn decide(&mut self, cell: CellIndex, state: CellState) {
        let is_mine = state == CellState::Mine;
        self.grid[cell].state = state;
        self.unknown_total -= 1;
        self.mines_left -= i64::from(is_mine);
        for (bit, neighbor) in self.neighbors(cell).into_iter().enumerate() {
            // Seen from the neighbour, this cell lies in the opposite direction.
            let opposite_bit = 0b1000_0000 >> bit;
            self.grid[neighbor].unknown_mask &= !opposite_bit;
            self.grid[neighbor].mines_needed -= i8::from(is_mine);
            self.enqueue(neighbor);
        }
    }

    /// Records that an unknown cell is a mine.
    pub fn set_mine(&mut self, cell: CellIndex) {
        self.decide(cell, CellState::Mine);
    }

    /// Records that an unknown cell is safe, and adds it to [`Self::safe`].
    pub fn set_safe(&mut self, cell: CellIndex) {
        self.decide(cell, CellState::Safe);
        self.safe.push(cell);
    }

    /// Records the number of a cell that is unknown or safe.
    pub fn open(&mut self, cell: CellIndex, number: u8) {
        if self.is_unknown(cell) {
            self.decide(cell, CellState::Safe);
        }
        if self.is_partial && self.is_at_edge(cell) {
            return;
        }
        self.grid[cell].state = CellState::Open;
        self.grid[cell].mines_needed += number as i8;
        self.enqueue(cell);
        if self.is_constraint(cell) {
            self.constraints.push(cell);
        }
    }

    fn is_at_edge(&self, cell: CellIndex) -> bool {
        self.neighbors(cell)
            .into_iter()
            .any(|neighbor| self.state(neighbor) == CellState::Border)
    }

    /// Updates the deducer after the no-guess generator has put a mine on `cell`, or taken one off
    /// it. `number` is the count of mines around `cell`.
    ///
    /// Cells that were known stay known, even if they could no longer be deduced. The generator
    /// therefore has to solve the board again from the start.
    pub fn change_mine(&mut self, cell: CellIndex, is_now_mine: bool, number: u8) {
        let change = if is_now_mine { 1 } else { -1 };
        let old_state = self.state(cell);
        let was_known = old_state != CellState::Unknown;
        for neighbor in self.neighbors(cell) {
            // An open neighbour shows a different number now. If the changed cell is known, the
            // neighbour's count of known mines has changed as well.
            let is_open = self.state(neighbor) == CellState::Open;
            self.grid[neighbor].mines_needed += change * (i8::from(is_open) - i8::from(was_known));
            self.enqueue(neighbor);
        }
        match old_state {
            CellState::Unknown => self.mines_left += i64::from(change),
            CellState::Mine => {
                self.grid[cell].state = CellState::Safe;
                self.open(cell, number);
            }
            CellState::Safe | CellState::Open | CellState::Border => {
                self.grid[cell].state = CellState::Mine;
                self.grid[cell].mines_needed -= number as i8;
            }
        }
    }

    /// Applies all three rules until nothing more follows. The error is a number that cannot be
    /// satisfied.
    pub fn deduce_all(&mut self) -> Result<(), CellIndex> {
        self.deduce_singles()?;
        while self.deduce_one_pair() {
            self.deduce_singles()?;
        }
        Ok(())
    }

    /// Applies the single rule until nothing more follows. The error is a number that cannot be
    /// satisfied.
    pub fn deduce_singles(&mut self) -> Result<(), CellIndex> {
        while let Some(cell) = self.single_queue.pop() {
            self.grid[cell].in_single_queue = false;
            let needed = self.mines_needed(cell);
            let unknown = self.unknown_count(cell);
            if self.state(cell) != CellState::Open || (needed == 0 && unknown == 0) {
                continue;
            }
            if !(0..=unknown).contains(&needed) {
                return Err(cell);
            }
            let window = to_window(self.grid[cell].unknown_mask, (0, 0));
            if needed == 0 {
                self.decide_window(cell, 0, window);
            } else if needed == unknown {
                self.decide_window(cell, window, 0);
            } else if !self.grid[cell].in_pair_queue {
                self.grid[cell].in_pair_queue = true;
                self.pair_queue.push(cell);
            }
        }
        Ok(())
    }

    /// Applies the pair rule once, or else the mine count rule. Returns whether that decided a cell.
    pub fn deduce_one_pair(&mut self) -> bool {
        // A number stays in the queue for as long as its pairs decide something.
        while let Some(&cell) = self.pair_queue.last() {
            if self.is_constraint(cell) && self.apply_pair_rule(cell) {
                return true;
            }
            self.grid[cell].in_pair_queue = false;
            self.pair_queue.pop();
        }
        !self.is_partial && !self.ignores_mine_count && self.apply_mine_count_rule()
    }

    /// Pairs the constraint at `cell` with each one nearby, until a pair decides something.
    fn apply_pair_rule(&mut self, cell: CellIndex) -> bool {
        let own_cells = to_window(self.grid[cell].unknown_mask, (0, 0));
        for offset in (-2..=2).flat_map(|dy| (-2..=2).map(move |dx| (dx, dy))) {
            let other = self.offset(cell, offset);
            if !self.is_constraint(other) {
                continue;
            }
            let other_cells = to_window(self.grid[other].unknown_mask, offset);
            if own_cells & other_cells == 0 || own_cells == other_cells {
                continue;
            }
            let only_own = own_cells & !other_cells;
            let only_other = other_cells & !own_cells;
            // The shared cells hold at most the mines that `b` needs, so `a` must find the rest in
            // the cells that it has to itself. If that takes all of those, then the shared cells
            // hold all of `b`'s mines.
            for (a, b, only_a, only_b) in [
                (cell, other, only_own, only_other),
                (other, cell, only_other, only_own),
            ] {
                if self.mines_needed(a) - self.mines_needed(b) == only_a.count_ones() as i8 {
                    self.decide_window(cell, only_a, only_b);
                    return true;
                }
            }
        }
        false
    }

    fn apply_mine_count_rule(&mut self) -> bool {
        let all_safe = self.mines_left == 0;
        let all_mines = self.mines_left == i64::from(self.unknown_total);
        if self.unknown_total == 0 || !(all_safe || all_mines) {
            return false;
        }
        // A constraint that the single rule has left needs both a mine and a safe cell, so the
        // mine count must be wrong. Applying the rule would put the blame on that number instead.
        if self.active_constraints().next().is_some() {
            return false;
        }
        for cell in self.indices() {
            if !self.is_unknown(cell) {
                continue;
            }
            if all_safe {
                self.set_safe(cell);
            } else {
                self.set_mine(cell);
            }
        }
        true
    }

    /// Decides the cells in `mines` and `safe`, which are windows centred on `centre`.
    fn decide_window(&mut self, centre: CellIndex, mines: u64, safe: u64) {
        for bit in set_bits(mines | safe) {
            let cell = self.offset(centre, window_offset(bit));
            if mines >> bit & 1 == 1 {
                self.set_mine(cell);
            } else {
                self.set_safe(cell);
            }
        }
    }
}
