//! How a bot chooses its moves, and how long it takes over them.

use rand::seq::IndexedRandom;
use rand::{Rng, RngExt};

use crate::{Advice, BOMB_RADIUS, Cell, Millis, Position, Tile};

/// How well, and how fast, a bot plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
pub struct Plan {
    /// The cell to open.
    pub cell: Cell,
    /// In Flags: whether to drop the bomb on it.
    pub bomb: bool,
    /// How long a person of its level would take to make it.
    pub delay: Millis,
}

impl Level {
    /// Every level, from the weakest.
    pub const ALL: &[Self] = &[Self::Easy, Self::Medium, Self::Hard];

    /// In lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Easy => "easy",
            Self::Medium => "medium",
            Self::Hard => "hard",
        }
    }

    /// The 3BV a second at which it clears the presets, on average and leaving its mines aside.
    pub fn pace(self) -> f64 {
        match self {
            Self::Easy => 0.28,
            Self::Medium => 0.72,
            Self::Hard => 2.1,
        }
    }

    /// The time of a plain move, and the chance of opening a cell without thinking.
    fn temper(self) -> (f64, f64) {
        match self {
            Self::Easy => (2_400.0, 0.08),
            Self::Medium => (950.0, 0.004),
            Self::Hard => (330.0, 0.0),
        }
    }

    /// `effort` is in plain moves. Reaching across the board takes time too.
    fn plan(
        self,
        position: &Position,
        from: Cell,
        cell: Cell,
        effort: f64,
        rng: &mut impl Rng,
    ) -> Plan {
        let reach = f64::from(position.size().distance(from, cell).min(20)) / 20.0;
        Plan {
            cell,
            bomb: false,
            delay: (self.temper().0 * (effort + reach) * rng.random_range(0.6..1.3)) as Millis,
        }
    }

    /// The next open of a bot that clears boards and whose last move was at `from`.
    pub fn sweep(self, position: &Position, from: Cell, rng: &mut impl Rng) -> Option<Plan> {
        let nearest = |cells: Vec<Cell>| {
            cells
                .into_iter()
                .min_by_key(|&cell| position.size().distance(from, cell))
        };
        let (safe, mines) = position.obvious(false).ok()?;
        let careless = rng.random_bool(if safe.is_empty() { 4.0 } else { 1.0 } * self.temper().1);
        let (cell, effort) = match (careless, nearest(safe)) {
            (true, _) => (blind_pick(position, &mines, rng)?, 1.0),
            (false, Some(cell)) => (cell, 1.0),
            (false, None) if self == Self::Hard => match position.advise(from).ok()?? {
                Advice::Safe(cell, _) => (cell, 2.0),
                Advice::Guess(cell, _) => (cell, 4.0),
            },
            (false, None) => match nearest(position.obvious(true).ok()?.0) {
                Some(cell) => (cell, 2.5),
                None if self == Self::Easy => (blind_pick(position, &mines, rng)?, 3.0),
                None => (
                    position
                        .odds()
                        .ok()?
                        .iter()
                        .min_by(|a, b| a.1.total_cmp(&b.1))?
                        .0,
                    6.0,
                ),
            },
        };
        Some(self.plan(position, from, cell, effort, rng))
    }

    /// The next move of a bot in Flags. `needs` are the mines that it and its rival still need to
    /// win, and `has_bomb` is whether it has not used its bomb.
    pub fn hunt(
        self,
        position: &Position,
        from: Cell,
        needs: (u32, u32),
        has_bomb: bool,
        rng: &mut impl Rng,
    ) -> Option<Plan> {
        let size = position.size();
        let may_bomb = has_bomb && needs.0 > needs.1;
        let (cell, bomb) = if self == Self::Easy {
            let seen = position
                .obvious(false)
                .ok()?
                .1
                .choose(rng)
                .copied()
                .filter(|_| rng.random_bool(0.7));
            (
                seen.or_else(|| blind_pick(position, &[], rng))?,
                may_bomb && seen.is_none() && needs.1 <= 5,
            )
        } else {
            let odds = position.odds().ok()?;
            let hidden = odds
                .iter()
                .filter(|&(cell, _)| position.tile(cell) == Tile::Hidden);
            // A miss shows the rival a number, which helps them more the more hidden cells it touches.
            let tells = |cell| {
                size.neighbors(cell)
                    .filter(|&near| position.tile(near) == Tile::Hidden)
                    .count() as f64
            };
            let mut worth = |(cell, chance): (Cell, f64)| match self {
                Self::Hard => {
                    chance - (1.0 - chance) * 0.02 * tells(cell) + rng.random_range(0.0..1e-6)
                }
                _ => chance + rng.random_range(0.0..0.45),
            };
            let best = |cells: &mut dyn Iterator<Item = (Cell, f64)>| {
                cells.max_by(|a, b| a.1.total_cmp(&b.1))
            };
            let (cell, _) = best(&mut hidden.clone().map(|it| (it.0, worth(it))))?;
            let haul = |centre| {
                size.block(centre, BOMB_RADIUS)
                    .filter(|&it| position.tile(it) == Tile::Hidden)
                    .filter_map(|it| odds.chance(it))
                    .sum()
            };
            let target = (may_bomb && odds.chance(cell) < Some(1.0))
                .then(|| best(&mut hidden.map(|(cell, _)| (cell, haul(cell)))))
                .flatten();
            // A bomb opens much for the rival, so it is for a win or for a last chance.
            target
                .filter(|&(_, haul)| haul >= needs.0.into() || needs.1 <= 4)
                .map_or((cell, false), |(centre, _)| (centre, true))
        };
        // An opponent has to be able to follow, whatever the level.
        Some(Plan {
            bomb,
            ..Self::Medium.plan(position, from, cell, 1.0, rng)
        })
    }
}

/// Any hidden cell but the plain `mines`, beside an open one if there is such a cell.
fn blind_pick(position: &Position, mines: &[Cell], rng: &mut impl Rng) -> Option<Cell> {
    let size = position.size();
    let hidden = size
        .cells()
        .filter(|cell| position.tile(*cell) == Tile::Hidden && mines.binary_search(cell).is_err());
    let (front, back): (Vec<_>, Vec<_>) = hidden.partition(|&cell| {
        size.neighbors(cell)
            .any(|near| position.tile(near).is_open())
    });
    front.choose(rng).or(back.choose(rng)).copied()
}
