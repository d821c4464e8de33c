//! Follows a game's board as its player saw it, and judges each of their moves.

use std::collections::HashMap;

use super::wrong_flag::{self, PlacedFlag};
use super::{Review, ReviewedMove};
use crate::analysis::{Drill, Judgement, Verdict};
use crate::{Advice, Budget, Cell, Guess, GuessReason, Layout, Millis, Position, Size, Tile};

/// Each judged move costs a computation of the whole board's odds. Judging stops when the number of
/// moves times the board's area would pass this limit.
const MAX_CELLS_JUDGED: usize = 8_000_000;
/// It also stops once it holds this many changes of cells, which bounds its memory.
const MAX_CHANGES: usize = 1_000_000;
/// Finding the best guess costs about a hundred times as much as the odds. After this many forced
/// guesses in one game, a guess is compared with the safest cell instead.
const MAX_GUESSES_SEARCHED: usize = 32;
/// Only so many of a game's last mistakes get a drill, and so many of its last mines are traced to
/// a flag.
const MAX_MISTAKES_STUDIED: usize = 30;

/// The cells that a move tried to open.
#[derive(Clone, Debug)]
pub enum MoveTargets {
    /// The move tried all of these: one cell for an open, or several for a chord. The riskiest is
    /// judged.
    All(Vec<Cell>),
    /// The move opened one of these, but which is unknown, as when only its flood was recorded. The
    /// safest is judged.
    OneOf(Vec<Cell>),
}

/// A move that is to be judged.
#[derive(Clone, Debug)]
pub struct Attempt {
    /// What it tried to open.
    pub targets: MoveTargets,
    /// For a chord, the number on which it was made.
    pub chord: Option<Cell>,
    /// The mine that it set off.
    pub mine: Option<Cell>,
    /// The stage's clock when it was made.
    pub at: Millis,
    /// How long the player thought about it.
    pub thought: Millis,
}

/// Builds a [`Review`]. Tell it of each change to the board with [`ReviewBuilder::set_tile`], and of
/// each move before the changes that the move causes.
pub struct ReviewBuilder {
    size: Size,
    mines: u32,
    /// The board now.
    tiles: Vec<Tile>,
    /// The board before the last judged move.
    judged_tiles: Vec<Tile>,
    /// The cells that have been uncovered, in that order.
    uncovered: Vec<Cell>,
    /// The flags that are on the board now.
    flags: HashMap<Cell, PlacedFlag>,
    /// For each move that set off a mine, its index and the flags of which one must be wrong.
    suspects: Vec<(usize, Vec<PlacedFlag>)>,
    review: Review,
    change_count: usize,
    guesses_searched: usize,
}

impl ReviewBuilder {
    /// Starts with a hidden board.
    pub fn new(size: Size, mines: u32) -> Self {
        let hidden = vec![Tile::Hidden; size.area() as usize];
        Self {
            size,
            mines,
            tiles: hidden.clone(),
            judged_tiles: hidden,
            uncovered: Vec::new(),
            flags: HashMap::new(),
            suspects: Vec::new(),
            review: Review {
                moves: Vec::new(),
                is_cut_short: false,
            },
            change_count: 0,
            guesses_searched: 0,
        }
    }

    /// What a cell shows now.
    pub fn tile(&self, cell: Cell) -> Tile {
        self.tiles[cell.index()]
    }

    /// Notes what a cell shows from the time `at` on.
    pub fn set_tile(&mut self, cell: Cell, tile: Tile, at: Millis) {
        let before = std::mem::replace(&mut self.tiles[cell.index()], tile);
        if before.can_mark() && (tile.is_open() || tile == Tile::Exploded) {
            self.uncovered.push(cell);
        }
        if tile == Tile::Flag && before != Tile::Flag {
            let flag = PlacedFlag {
                cell,
                at,
                next_move: self.review.moves.len(),
                uncovered_count: self.uncovered.len(),
            };
            self.flags.insert(cell, flag);
        } else if before == Tile::Flag && tile != Tile::Flag {
            self.flags.remove(&cell);
        }
    }

    /// Judges a move on the board as it is now. A move is skipped if no layout fits that board, or
    /// if it has no hidden target. Once a limit is reached or `budget` is spent, all are skipped.
    pub fn add(&mut self, attempt: &Attempt, budget: &Budget) {
        let cells_judged = (self.review.moves.len() + 1) * self.tiles.len();
        self.review.is_cut_short |= cells_judged > MAX_CELLS_JUDGED;
        self.review.is_cut_short |= self.change_count > MAX_CHANGES;
        if self.review.is_cut_short {
            return;
        }
        let judged = self.judge(attempt, budget);
        // Without its budget the solver only estimates, which could give a wrong verdict.
        if budget.is_spent() {
            self.review.is_cut_short = true;
            return;
        }
        let Some(judged) = judged else { return };
        if let Some(mine) = attempt.mine {
            let cells = wrong_flag::suspects(self.size, &self.tiles, mine, attempt.chord);
            let flags = cells.iter().map(|cell| self.flags[cell]).collect();
            self.suspects.push((self.review.moves.len(), flags));
        }
        self.change_count += judged.changes.len();
        self.judged_tiles.clone_from(&self.tiles);
        self.review.moves.push(judged);
    }

    fn judge(&mut self, attempt: &Attempt, budget: &Budget) -> Option<ReviewedMove> {
        let position = Position::new(self.size, self.mines, |cell| self.tile(cell)).within(budget);
        let odds = position.odds().ok()?;
        let risk = |cell| odds.chance(cell).unwrap_or(0.0);
        let is_mine = |cell| attempt.mine == Some(cell);
        // Among targets of equal risk, the mine is the one to talk about.
        let by_risk = |&a: &Cell, &b: &Cell| {
            let by_outcome = is_mine(a).cmp(&is_mine(b));
            risk(a).total_cmp(&risk(b)).then(by_outcome)
        };
        let cell = match &attempt.targets {
            MoveTargets::All(cells) => cells.iter().copied().max_by(by_risk)?,
            MoveTargets::OneOf(cells) => cells.iter().copied().min_by(by_risk)?,
        };
        let judgement = position.judge_with_odds(&odds, cell)?;
        let proof = match judgement.verdict {
            Verdict::Certain | Verdict::Blunder => position.prove_with_odds(&odds, cell),
            Verdict::Needless => position
                .easiest_safe_cell(&odds, cell)
                .map(|(_, proof)| proof),
            Verdict::First | Verdict::Forced => None,
        };
        let mut advice = None;
        if judgement.verdict == Verdict::Forced && !judgement.is_undecidable {
            advice = Some(self.best_guess(&position, cell, &judgement));
        }
        let changes = self
            .size
            .cells()
            .filter(|cell| self.tiles[cell.index()] != self.judged_tiles[cell.index()])
            .map(|cell| (cell, self.tile(cell)));
        Some(ReviewedMove {
            cell,
            chord: attempt.chord,
            mine: attempt.mine,
            at: attempt.at,
            thought: attempt.thought,
            changes: changes.collect(),
            judgement,
            proof,
            advice,
            wrong_flag: None,
            drill: None,
        })
    }

    /// The guess that the solver would have made in place of `played`.
    fn best_guess(&mut self, position: &Position, played: Cell, judgement: &Judgement) -> Guess {
        self.guesses_searched += 1;
        if self.guesses_searched <= MAX_GUESSES_SEARCHED
            && let Ok(Some(Advice::Guess(guess))) = position.advise(played)
        {
            return guess;
        }
        Guess {
            cell: judgement.safest,
            risk: judgement.least_risk,
            reason: GuessReason::Safest,
        }
    }

    /// Ends the game. `solution` is where its mines were, if the player came to see that.
    pub fn finish(mut self, solution: Option<&Layout>, budget: &Budget) -> Review {
        let suspects = std::mem::take(&mut self.suspects);
        for (index, flags) in suspects.into_iter().rev().take(MAX_MISTAKES_STUDIED) {
            if !flags.is_empty() && !budget.is_spent() {
                self.blame_flag(index, &flags, solution, budget);
            }
        }
        if let Some(solution) = solution {
            self.add_drills(solution, budget);
        }
        self.review
    }

    fn position_before(&self, index: usize, budget: &Budget) -> Position {
        let mut tiles = vec![Tile::Hidden; self.tiles.len()];
        for played in &self.review.moves[..=index] {
            for &(cell, tile) in &played.changes {
                tiles[cell.index()] = tile;
            }
        }
        Position::new(self.size, self.mines, |cell| tiles[cell.index()]).within(budget)
    }

    /// The board on which `flag` was set. Partners may have opened more before the next move.
    fn position_when_set(&self, flag: PlacedFlag, budget: &Budget) -> Position {
        let mut tiles = vec![Tile::Hidden; self.tiles.len()];
        for &cell in &self.uncovered[..flag.uncovered_count] {
            tiles[cell.index()] = self.tile(cell);
        }
        Position::new(self.size, self.mines, |cell| tiles[cell.index()]).within(budget)
    }

    /// Works out which of `flags` misled the move at `index`, and adds that to the move.
    fn blame_flag(
        &mut self,
        index: usize,
        flags: &[PlacedFlag],
        solution: Option<&Layout>,
        budget: &Budget,
    ) -> Option<()> {
        let position = self.position_before(index, budget);
        let odds = position.odds().ok()?;
        let flag = wrong_flag::identify(flags, &odds, solution)?;
        let wrong_flag = flag.judge(&self.position_when_set(flag, budget))?;
        let played = &mut self.review.moves[index];
        played.wrong_flag = Some(wrong_flag);
        if let Some(proof) = position.prove_with_odds(&odds, flag.cell) {
            played.proof = Some(proof);
        }
        Some(())
    }

    fn add_drills(&mut self, solution: &Layout, budget: &Budget) {
        let is_mistake = |&index: &usize| self.review.moves[index].judgement.verdict.is_mistake();
        let latest_first = (0..self.review.moves.len()).rev().filter(is_mistake);
        let mistakes: Vec<_> = latest_first.take(MAX_MISTAKES_STUDIED).collect();
        for index in mistakes {
            if let Some(proof) = &self.review.moves[index].proof
                && !budget.is_spent()
            {
                let drill = Drill::cut_out(solution, &self.position_before(index, budget), proof);
                self.review.moves[index].drill = drill;
            }
        }
    }
}
