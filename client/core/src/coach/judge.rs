//! Steps through a replay one move at a time, and has the solver judge one player's moves.
//!
//! A frame can hold several moves, but it only says how the board looks after all of them. The board
//! between those moves is reconstructed here.

use sweepers_api::View;
use sweepers_api::pb::{self, MoveKind};
use sweepers_game::{Budget, Cell, MoveTargets, Position, Review, Size, Tile};

use super::BoardBeforeMove;

/// Each judged move costs a copy of the board and a computation of its odds. Judging stops when the
/// number of moves times the board's area would pass this limit.
const MAX_CELLS_JUDGED: usize = 8_000_000;

/// Builds the review of one player's moves from the frames of a replay.
///
/// In its methods, `after` is the room after the whole of the current frame.
#[derive(Default)]
pub(super) struct MoveJudge {
    pub review: Review,
    /// The board before each of the review's moves.
    pub moments: Vec<BoardBeforeMove>,
    /// Whether judging stopped early, at [`MAX_CELLS_JUDGED`] or at the end of the budget.
    pub is_cut_short: bool,
    player_id: u32,
    /// The board before the next move.
    tiles: Vec<Tile>,
    /// The stage's clock when the player could start thinking about their next move.
    thinking_since_ms: u64,
    budget: Budget,
}

impl MoveJudge {
    pub fn new(player_id: u32, budget: Budget) -> Self {
        Self {
            player_id,
            budget,
            ..Self::default()
        }
    }

    /// Replaces the board with that of a snapshot.
    pub fn apply_snapshot(&mut self, after: &View) {
        self.tiles = after.size().cells().map(|cell| after.tile(cell)).collect();
    }

    /// Plays the moves of one frame, and judges those with which the player opened cells.
    pub fn apply_delta(
        &mut self,
        delta: &pb::Delta,
        moves: &[pb::ReplayMove],
        after: &View,
        at_ms: u64,
    ) {
        let size = after.size();
        let clock_ms = after.elapsed_ms(at_ms);
        let mut has_judged = false;
        for played in moves {
            let Some(cell) = size.cell(played.x, played.y) else {
                continue;
            };
            self.apply_mark(played.kind(), cell);
            let mut targets = self.targets_of(played.kind(), cell, size);
            // Among targets of equal risk the review reports the last, so a mine goes last.
            targets.sort_by_key(|&cell| after.tile(cell) == Tile::Exploded);
            if played.player_id == self.player_id && !targets.is_empty() {
                has_judged = true;
                self.judge(&MoveTargets::All(targets.clone()), after, clock_ms);
            }
            self.open(targets, after);
        }
        if !has_judged {
            self.judge_unrecorded_move(delta, after, clock_ms);
        }
        for cell in delta.cells.iter().flat_map(|run| cells_of(run, size)) {
            self.tiles[cell.index()] = after.tile(cell);
        }

        // Time during which the player is frozen or out does not count as thinking.
        let is_out = after.player(self.player_id).is_none_or(|player| player.out);
        let wait_ms = after.wait_ms(self.player_id, at_ms);
        if is_out || wait_ms > 0 {
            self.thinking_since_ms = clock_ms.saturating_add(wait_ms);
        }
    }

    /// The oldest replays record which cells changed, but not the moves. This infers the move.
    fn judge_unrecorded_move(&mut self, delta: &pb::Delta, after: &View, clock_ms: u64) {
        let changed: Vec<_> = delta
            .cells
            .iter()
            .filter(|run| run.player_id == self.player_id)
            .flat_map(|run| cells_of(run, after.size()))
            .filter(|cell| self.tiles[cell.index()].can_mark())
            .collect();
        if let Some(targets) = infer_targets(&changed, after) {
            self.judge(&targets, after, clock_ms);
        }
    }

    /// Adds a move on the current board to the review.
    fn judge(&mut self, targets: &MoveTargets, after: &View, clock_ms: u64) {
        self.is_cut_short |= (self.moments.len() + 1) * self.tiles.len() > MAX_CELLS_JUDGED;
        self.is_cut_short |= self.budget.is_spent();
        if self.is_cut_short {
            return;
        }
        let position = Position::new(after.size(), after.settings().mines, |cell| {
            self.tiles[cell.index()]
        });
        let position = position.within(&self.budget);
        let thought_ms = clock_ms.saturating_sub(self.thinking_since_ms);
        if self.review.add(&position, targets, thought_ms) {
            let is_fatal = match targets {
                MoveTargets::All(cells) => {
                    cells.iter().any(|&cell| after.tile(cell) == Tile::Exploded)
                }
                MoveTargets::OneOf(_) => false,
            };
            self.moments.push(BoardBeforeMove {
                tiles: self.tiles.clone(),
                clock_ms,
                is_fatal,
            });
        }
        self.thinking_since_ms = clock_ms;
    }

    /// Sets or clears the mark on `cell`, unless the move is one that opens cells.
    fn apply_mark(&mut self, kind: MoveKind, cell: Cell) {
        let mark = match kind {
            MoveKind::Open | MoveKind::Chord => return,
            MoveKind::Flag => Tile::Flag,
            MoveKind::Question => Tile::Question,
            _ => Tile::Hidden,
        };
        if self.tiles[cell.index()].can_mark() {
            self.tiles[cell.index()] = mark;
        }
    }

    /// The cells that a move at `cell` tries to open.
    fn targets_of(&self, kind: MoveKind, cell: Cell, size: Size) -> Vec<Cell> {
        match kind {
            MoveKind::Open => vec![cell],
            MoveKind::Chord => size
                .neighbors(cell)
                .filter(|near| self.tiles[near.index()].can_open())
                .collect(),
            _ => Vec::new(),
        }
    }

    /// Uncovers those of `cells` that are uncovered in `after`, and floods from any zeros.
    fn open(&mut self, mut cells: Vec<Cell>, after: &View) {
        while let Some(cell) = cells.pop() {
            let tile = after.tile(cell);
            let is_uncovered = tile.is_open() || tile == Tile::Exploded;
            if !is_uncovered || self.tiles[cell.index()] == tile {
                continue;
            }
            self.tiles[cell.index()] = tile;
            if tile == Tile::Open(0) && !after.settings().no_flood {
                cells.extend(after.size().neighbors(cell));
            }
        }
    }
}

/// The cells that a run covers, as far as they are on the board.
fn cells_of(run: &pb::CellRun, size: Size) -> impl Iterator<Item = Cell> {
    (run.x..=u32::MAX)
        .take(run.cells.len())
        .map_while(move |x| size.cell(x, run.y))
}

/// Infers what a move was aimed at from the cells that it changed. Those are the mines that it set
/// off, or else the cells that no flood explains, or else any one of the zeros.
fn infer_targets(changed: &[Cell], after: &View) -> Option<MoveTargets> {
    let changed_where = |test: &dyn Fn(Cell) -> bool| -> Vec<Cell> {
        changed.iter().copied().filter(|&cell| test(cell)).collect()
    };
    let is_zero = |cell| after.tile(cell) == Tile::Open(0);
    let is_flooded = |cell| !after.settings().no_flood && after.size().block(cell, 1).any(is_zero);

    let exploded = changed_where(&|cell| after.tile(cell) == Tile::Exploded);
    if !exploded.is_empty() {
        return Some(MoveTargets::All(exploded));
    }
    let clicked = changed_where(&|cell| after.tile(cell).is_open() && !is_flooded(cell));
    if !clicked.is_empty() {
        return Some(MoveTargets::All(clicked));
    }
    let zeros = changed_where(&is_zero);
    if !zeros.is_empty() {
        return Some(MoveTargets::OneOf(zeros));
    }
    None
}
