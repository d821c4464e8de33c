//! Chooses a bot's next move, and how long the bot should seem to think about it.
//!
//! In most modes a bot clears a board, so it looks for safe cells. In Flags it scores by finding
//! mines, so it looks for those instead.

use std::ops::Range;

use rand::seq::IndexedRandom;
use rand::{Rng, RngExt};
use serde::{Deserialize, Serialize};

use crate::{Advice, BOMB_RADIUS, Cell, Millis, Odds, Position, Tile, may_bomb, mines_to_win};

/// Moving this many cells across the board takes as long as one plain move. Further is no slower.
const MAX_TRAVEL_DISTANCE: u32 = 20;
/// Each delay is multiplied by a random factor from this range.
const DELAY_JITTER: Range<f64> = 0.6..1.3;
/// A bot is this many times as likely to be careless when no single number shows a safe cell.
const CARELESSNESS_WHEN_STUCK: f64 = 4.0;

/// In Flags, the chance that an easy bot notices a mine that a single number shows.
const EASY_NOTICE_CHANCE: f64 = 0.7;
/// In Flags, a medium bot overrates each cell's chance of a mine by a random amount up to this.
const MEDIUM_MISJUDGEMENT: f64 = 0.45;
/// In Flags, a hard bot adds a random amount up to this to each cell's score, to break ties.
const HARD_TIE_BREAK: f64 = 1e-6;
/// In Flags, what a hard bot thinks a miss costs, for each hidden cell around the number it shows.
const MISS_COST_PER_NEIGHBOR: f64 = 0.02;
/// An easy bot that is behind drops its bomb once its rival needs at most this many mines.
const EASY_LAST_CHANCE_MINES: u32 = 5;
/// The same for the stronger bots.
const LAST_CHANCE_MINES: u32 = 4;

/// How long each kind of thinking takes, as a multiple of the time for a plain move.
mod effort {
    pub const PLAIN: f64 = 1.0;
    pub const HARD_DEDUCTION: f64 = 2.0;
    pub const PAIR_OF_NUMBERS: f64 = 2.5;
    pub const EASY_GUESS: f64 = 3.0;
    pub const HARD_GUESS: f64 = 4.0;
    pub const MEDIUM_GUESS: f64 = 6.0;
}

/// How well, and how fast, a bot plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Level {
    /// Slow, sees one number at a time, and makes mistakes.
    Easy,
    /// Steady, and sees two numbers at a time.
    Medium,
    /// As fast as an expert, with exact odds and the best guesses.
    Hard,
}

/// A bot's next move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BotMove {
    /// The cell to open.
    pub cell: Cell,
    /// In Flags, whether to drop the bomb on it.
    pub bomb: bool,
    /// How long a person of the bot's level would take to make the move.
    pub delay: Millis,
}

impl Level {
    /// Every level, from the weakest.
    pub const ALL: &[Self] = &[Self::Easy, Self::Medium, Self::Hard];

    /// The level's name for players, in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Easy => "easy",
            Self::Medium => "medium",
            Self::Hard => "hard",
        }
    }

    /// The average speed, in 3BV per second, at which the bot clears the preset boards. It leaves
    /// out the time that hitting mines costs.
    pub fn pace(self) -> f64 {
        match self {
            Self::Easy => 0.28,
            Self::Medium => 0.72,
            Self::Hard => 2.1,
        }
    }

    /// The time that a plain move takes, in milliseconds.
    fn plain_move_ms(self) -> f64 {
        match self {
            Self::Easy => 2_400.0,
            Self::Medium => 950.0,
            Self::Hard => 330.0,
        }
    }

    /// The chance of opening a random cell without thinking.
    fn carelessness(self) -> f64 {
        match self {
            Self::Easy => 0.08,
            Self::Medium => 0.004,
            Self::Hard => 0.0,
        }
    }

    /// The time for a move that takes `effort` to find, and is `distance` cells from the last one.
    fn delay(self, effort: f64, distance: u32, rng: &mut impl Rng) -> Millis {
        let travel = f64::from(distance.min(MAX_TRAVEL_DISTANCE)) / f64::from(MAX_TRAVEL_DISTANCE);
        (self.plain_move_ms() * (effort + travel) * rng.random_range(DELAY_JITTER)) as Millis
    }

    /// The next move of a bot that is clearing a board, and whose last move was at `from`. Returns
    /// `None` if there is nothing to open, or if no layout fits the position.
    pub(super) fn next_clearing_move(
        self,
        position: &Position,
        from: Cell,
        rng: &mut impl Rng,
    ) -> Option<BotMove> {
        let (cell, effort) = self.choose_cell_to_clear(position, from, rng)?;
        let distance = position.size().distance(from, cell);
        Some(BotMove {
            cell,
            bomb: false,
            delay: self.delay(effort, distance, rng),
        })
    }

    /// The cell to open, and the effort of finding it.
    fn choose_cell_to_clear(
        self,
        position: &Position,
        from: Cell,
        rng: &mut impl Rng,
    ) -> Option<(Cell, f64)> {
        let nearest = |cells: Vec<Cell>| {
            let distance = |&cell: &Cell| position.size().distance(from, cell);
            cells.into_iter().min_by_key(distance)
        };
        let (safe, mines) = position.obvious(false).ok()?;
        let mut carelessness = self.carelessness();
        if safe.is_empty() {
            carelessness *= CARELESSNESS_WHEN_STUCK;
        }
        if rng.random_bool(carelessness) {
            return Some((random_hidden_cell(position, &mines, rng)?, effort::PLAIN));
        }
        if let Some(cell) = nearest(safe) {
            return Some((cell, effort::PLAIN));
        }
        if self == Self::Hard {
            return match position.advise(from).ok()?? {
                Advice::Safe(cell) => Some((cell, effort::HARD_DEDUCTION)),
                Advice::Guess(guess) => Some((guess.cell, effort::HARD_GUESS)),
            };
        }
        let (safe_by_pairs, _) = position.obvious(true).ok()?;
        if let Some(cell) = nearest(safe_by_pairs) {
            return Some((cell, effort::PAIR_OF_NUMBERS));
        }
        if self == Self::Easy {
            let cell = random_hidden_cell(position, &mines, rng)?;
            return Some((cell, effort::EASY_GUESS));
        }
        let odds = position.odds().ok()?;
        let (safest, _) = odds.iter().min_by(|(_, a), (_, b)| a.total_cmp(b))?;
        Some((safest, effort::MEDIUM_GUESS))
    }

    /// The next move of a bot in Flags, whose last move was at `from`.
    pub(super) fn next_flags_move(
        self,
        position: &Position,
        from: Cell,
        duel: &Duel,
        rng: &mut impl Rng,
    ) -> Option<BotMove> {
        let shot = match self {
            Self::Easy => duel.shoot_by_sight(position, rng)?,
            Self::Medium | Self::Hard => duel.shoot_by_odds(self, position, rng)?,
        };
        // Every level moves at a medium pace here, so that a human rival can follow the game.
        let distance = position.size().distance(from, shot.cell);
        Some(BotMove {
            cell: shot.cell,
            bomb: shot.bomb,
            delay: Self::Medium.delay(effort::PLAIN, distance, rng),
        })
    }
}

/// The state of a game of Flags, from the bot's side.
#[derive(Clone, Copy, Debug)]
pub struct Duel {
    /// How many more mines the bot needs to win.
    own_need: u32,
    rival_need: u32,
    /// Whether the bot still has its bomb and is behind, as the rules require for dropping it.
    may_bomb: bool,
}

/// A move in Flags.
struct Shot {
    cell: Cell,
    bomb: bool,
}

impl Duel {
    /// A duel on a board with `mines` mines, of which the bot and its rival have found so many.
    pub fn new(mines: u32, own_score: u64, rival_score: u64, bomb_used: bool) -> Self {
        let need = |score: u64| u64::from(mines_to_win(mines)).saturating_sub(score) as u32;
        Self {
            own_need: need(own_score),
            rival_need: need(rival_score),
            may_bomb: may_bomb(bomb_used, own_score, rival_score),
        }
    }

    /// An easy bot's move: a mine that a single number shows, if it notices one, or a random cell.
    fn shoot_by_sight(&self, position: &Position, rng: &mut impl Rng) -> Option<Shot> {
        let (_, mines) = position.obvious(false).ok()?;
        if let Some(&cell) = mines.choose(rng)
            && rng.random_bool(EASY_NOTICE_CHANCE)
        {
            return Some(Shot { cell, bomb: false });
        }
        Some(Shot {
            cell: random_hidden_cell(position, &[], rng)?,
            bomb: self.may_bomb && self.rival_need <= EASY_LAST_CHANCE_MINES,
        })
    }

    /// A stronger bot's move: the cell that it thinks most likely to be a mine, or the bomb.
    fn shoot_by_odds(&self, level: Level, position: &Position, rng: &mut impl Rng) -> Option<Shot> {
        let odds = position.odds().ok()?;
        let is_hidden = |cell| position.tile(cell) == Tile::Hidden;
        let scored = odds.iter().filter(|&(cell, _)| is_hidden(cell));
        let (cell, _) = highest(scored.map(|(cell, chance)| {
            let score = if level == Level::Hard {
                // A miss shows the rival a number, which helps more the more hidden cells it touches.
                let neighbors = position.size().neighbors(cell);
                let hidden_neighbors = neighbors.filter(|&it| is_hidden(it)).count() as f64;
                let miss_cost = (1.0 - chance) * MISS_COST_PER_NEIGHBOR * hidden_neighbors;
                chance - miss_cost + rng.random_range(0.0..HARD_TIE_BREAK)
            } else {
                chance + rng.random_range(0.0..MEDIUM_MISJUDGEMENT)
            };
            (cell, score)
        }))?;

        // A bomb opens many cells for the rival, so it is kept for a likely win or a last chance.
        let is_certain_mine = odds.chance(cell) == Some(1.0);
        if self.may_bomb
            && !is_certain_mine
            && let Some((centre, expected_mines)) = best_bomb_target(position, &odds)
            && (expected_mines >= f64::from(self.own_need) || self.rival_need <= LAST_CHANCE_MINES)
        {
            return Some(Shot {
                cell: centre,
                bomb: true,
            });
        }
        Some(Shot { cell, bomb: false })
    }
}

/// The hidden cell on which a bomb is expected to find the most mines, and how many that is.
fn best_bomb_target(position: &Position, odds: &Odds) -> Option<(Cell, f64)> {
    let size = position.size();
    let is_hidden = |&cell: &Cell| position.tile(cell) == Tile::Hidden;
    highest(size.cells().filter(is_hidden).map(|centre| {
        let blast = size.block(centre, BOMB_RADIUS).filter(is_hidden);
        (centre, blast.filter_map(|cell| odds.chance(cell)).sum())
    }))
}

/// The cell with the highest score, and that score.
fn highest(scored: impl Iterator<Item = (Cell, f64)>) -> Option<(Cell, f64)> {
    scored.max_by(|(_, a), (_, b)| a.total_cmp(b))
}

/// A random hidden cell, next to an open one if possible. It avoids `known_mines`, which must be
/// sorted.
fn random_hidden_cell(
    position: &Position,
    known_mines: &[Cell],
    rng: &mut impl Rng,
) -> Option<Cell> {
    let size = position.size();
    let (frontier, interior): (Vec<_>, Vec<_>) = size
        .cells()
        .filter(|&cell| position.tile(cell) == Tile::Hidden)
        .filter(|cell| known_mines.binary_search(cell).is_err())
        .partition(|&cell| {
            size.neighbors(cell)
                .any(|neighbor| position.tile(neighbor).is_open())
        });
    let on_frontier = frontier.choose(rng);
    let in_interior = interior.choose(rng);
    on_frontier.or(in_interior).copied()
}
