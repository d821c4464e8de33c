//! Bots. `strategy` chooses a move at each level, and `skill` sets how fast it is played. The server's
//! bots and outside ones use this same code.

mod skill;
mod strategy;

use rand::{Rng, RngExt};

pub use skill::{Pace, Skill, SkillError};
pub use strategy::{BotMove, Duel, Level};

use crate::{Cell, Millis, Options, Position};

/// The least time that a bot stays out of an endless game, so that a mine costs it time too.
pub const REJOIN_DELAY: Millis = 5_000;
/// A bot uses at most this part of a time limit, so that it never misses a turn or lets a stage end
/// by idling.
const TIME_LIMIT_DIVISOR: u32 = 3;

/// All that a bot is told about its game. It has no place for a hidden mine.
#[derive(Clone, Debug)]
pub struct BotView {
    /// The board, as the bot's seat sees it.
    pub position: Position,
    /// The room's rules.
    pub rules: Options,
    /// In Flags, how the duel stands.
    pub duel: Option<Duel>,
}

impl Skill {
    /// Chooses a move near the bot's last one, with a delay that keeps the bot to its pace. Returns
    /// `None` if there is nothing to open, or if no layout fits the position.
    pub fn next_move(
        self,
        view: &BotView,
        last_cell: Option<Cell>,
        rng: &mut impl Rng,
    ) -> Option<BotMove> {
        let area = view.position.size().area();
        let from = match last_cell {
            Some(cell) if cell.0 < area => cell,
            _ => Cell(rng.random_range(0..area)),
        };
        let mut chosen = match &view.duel {
            Some(duel) => self
                .level
                .next_flags_move(&view.position, from, duel, rng)?,
            None => self.level.next_clearing_move(&view.position, from, rng)?,
        };
        // The pace does not apply in Flags, where the opponent must be able to follow the moves.
        if view.duel.is_none() {
            chosen.delay = (chosen.delay as f64 * self.delay_factor()) as Millis;
        }
        for limit in [view.rules.turn_ms, view.rules.idle_ms] {
            if limit > 0 {
                chosen.delay = chosen.delay.min((limit / TIME_LIMIT_DIVISOR).into());
            }
        }
        Some(chosen)
    }
}
