//! Steps through the frames of a replay one move at a time, and has one player's moves judged.
//!
//! A frame can hold several moves, but it only says how the board looks after all of them. The board
//! between those moves is reconstructed here.

use sweepers_game::{Attempt, Budget, Cell, MoveTargets, ReviewBuilder, Size, Tile};

use crate::View;
use crate::pb::{self, MoveKind};

/// A frame that has just been applied.
#[derive(Clone, Copy)]
pub(super) struct Frame<'a> {
    /// The room after the whole of the frame.
    pub after: &'a View,
    /// The frame's time in the replay.
    pub at_ms: u64,
    pub budget: &'a Budget,
}

impl Frame<'_> {
    fn clock_ms(&self) -> u64 {
        self.after.elapsed_ms(self.at_ms)
    }
}

/// Follows one player through a replay.
pub(super) struct MoveFollower {
    /// Holds the board before the next move, and the moves that have been judged.
    pub builder: ReviewBuilder,
    player_id: u32,
    /// The stage's clock when the player could start thinking about their next move.
    thinking_since_ms: u64,
}

impl MoveFollower {
    pub fn new(view: &View, player_id: u32) -> Self {
        Self {
            builder: ReviewBuilder::new(view.size(), view.settings().mines),
            player_id,
            thinking_since_ms: 0,
        }
    }

    /// Makes `cells` look as they do after the frame.
    pub fn copy_cells(&mut self, cells: impl Iterator<Item = Cell>, frame: Frame) {
        let clock_ms = frame.clock_ms();
        for cell in cells {
            self.builder
                .set_tile(cell, frame.after.tile(cell), clock_ms);
        }
    }

    /// Plays the moves of a frame, and judges those with which the player opened cells. `runs` are
    /// the cells that the frame changed.
    pub fn play(&mut self, moves: &[pb::ReplayMove], runs: &[pb::CellRun], frame: Frame) {
        let Frame { after, at_ms, .. } = frame;
        let size = after.size();
        let mut has_judged = false;
        for played in moves {
            let Some(cell) = size.cell(played.x, played.y) else {
                continue;
            };
            self.apply_mark(played.kind(), cell, frame);
            let targets = self.targets_of(played.kind(), cell, size);
            if played.player_id == self.player_id && !targets.is_empty() {
                has_judged = true;
                let chord = (played.kind() == MoveKind::Chord).then_some(cell);
                self.judge(MoveTargets::All(targets.clone()), chord, frame);
            }
            self.open(targets, frame);
        }
        if !has_judged {
            self.judge_unrecorded_move(runs, frame);
        }
        self.copy_cells(runs.iter().flat_map(|run| cells_of(run, size)), frame);

        // Time during which the player is frozen or out does not count as thinking.
        let is_out = after.player(self.player_id).is_none_or(|player| player.out);
        let wait_ms = after.wait_ms(self.player_id, at_ms);
        if is_out || wait_ms > 0 {
            self.thinking_since_ms = frame.clock_ms().saturating_add(wait_ms);
        }
    }

    /// The oldest replays record which cells changed, but not the moves. This infers the move.
    fn judge_unrecorded_move(&mut self, runs: &[pb::CellRun], frame: Frame) {
        let changed: Vec<_> = runs
            .iter()
            .filter(|run| run.player_id == self.player_id)
            .flat_map(|run| cells_of(run, frame.after.size()))
            .filter(|&cell| self.builder.tile(cell).can_mark())
            .collect();
        if let Some(targets) = infer_targets(&changed, frame.after) {
            self.judge(targets, None, frame);
        }
    }

    fn judge(&mut self, targets: MoveTargets, chord: Option<Cell>, frame: Frame) {
        let has_exploded = |&cell: &Cell| frame.after.tile(cell) == Tile::Exploded;
        let mine = match &targets {
            MoveTargets::All(cells) => cells.iter().copied().find(has_exploded),
            MoveTargets::OneOf(_) => None,
        };
        let attempt = Attempt {
            targets,
            chord,
            mine,
            at: frame.clock_ms(),
            thought: frame.clock_ms().saturating_sub(self.thinking_since_ms),
        };
        self.builder.add(&attempt, frame.budget);
        self.thinking_since_ms = attempt.at;
    }

    /// Sets or clears the mark on `cell`, unless the move is one that opens cells.
    fn apply_mark(&mut self, kind: MoveKind, cell: Cell, frame: Frame) {
        let mark = match kind {
            MoveKind::Unspecified | MoveKind::Open | MoveKind::Chord | MoveKind::Bomb => return,
            MoveKind::Flag => Tile::Flag,
            MoveKind::Question => Tile::Question,
            MoveKind::Unflag => Tile::Hidden,
        };
        if self.builder.tile(cell).can_mark() {
            self.builder.set_tile(cell, mark, frame.clock_ms());
        }
    }

    /// The cells that a move at `cell` tries to open.
    fn targets_of(&self, kind: MoveKind, cell: Cell, size: Size) -> Vec<Cell> {
        match kind {
            MoveKind::Open => vec![cell],
            MoveKind::Chord => size
                .neighbors(cell)
                .filter(|&near| self.builder.tile(near).can_open())
                .collect(),
            _ => Vec::new(),
        }
    }

    /// Uncovers those of `cells` that are uncovered after the frame, and floods from any zeros.
    fn open(&mut self, mut cells: Vec<Cell>, frame: Frame) {
        let after = frame.after;
        while let Some(cell) = cells.pop() {
            let tile = after.tile(cell);
            let is_uncovered = tile.is_open() || tile == Tile::Exploded;
            if !is_uncovered || self.builder.tile(cell) == tile {
                continue;
            }
            self.builder.set_tile(cell, tile, frame.clock_ms());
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
