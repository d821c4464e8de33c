//! Player ratings, calculated with the Glicko-2 system.

use serde::{Deserialize, Serialize};
use skillratings::Outcomes;
use skillratings::glicko2::{Glicko2Config, Glicko2Rating, glicko2};

use crate::{Day, Millis};

/// Converts from Glicko-2's internal scale, in which volatility is measured, to rating points.
const GLICKO2_SCALE: f64 = 173.7178;
/// The Glicko-2 system constant, which limits how fast a volatility can change.
const GLICKO2_TAU: f64 = 0.5;
/// A rating with a larger deviation is provisional. A newcomer needs about a dozen races to get
/// down to it.
const MAX_SETTLED_DEVIATION: f64 = 110.0;
/// The longest that a player stays on the ladder after their last race.
const MAX_TIME_ON_LADDER: Millis = 30 * Day::MS;

/// An estimate of a player's strength, with its uncertainty.
///
/// ```
/// let newcomer = sweepers_game::Rating::default();
/// let (winner, loser) = newcomer.beats(newcomer);
/// assert_eq!((winner.points(), loser.points(), winner.deviation.round()), (1662, 1338, 290.0));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rating {
    /// The estimated strength. A newcomer has 1,500.
    pub value: f64,
    /// The uncertainty of `value`. A newcomer has 350, which is also the maximum.
    pub deviation: f64,
    /// How erratic their results are.
    pub volatility: f64,
}

impl Default for Rating {
    fn default() -> Self {
        Self::new(1_500.0, 350.0, 0.06)
    }
}

impl Rating {
    /// Creates a rating from its stored parts.
    pub fn new(value: f64, deviation: f64, volatility: f64) -> Self {
        Self {
            value,
            deviation,
            volatility,
        }
    }

    /// The value, rounded as it is shown to players.
    pub fn points(self) -> i32 {
        self.value.round() as i32
    }

    /// Whether the rating is still too uncertain to rely on.
    pub fn is_provisional(self) -> bool {
        self.deviation > MAX_SETTLED_DEVIATION
    }

    /// The new ratings of the winner (`self`) and of the loser after one game. Each game is a
    /// Glicko-2 rating period of its own.
    pub fn beats(self, loser: Self) -> (Self, Self) {
        let config = Glicko2Config {
            tau: GLICKO2_TAU,
            ..Glicko2Config::new()
        };
        let (winner, loser) = glicko2(
            &self.to_glicko2(),
            &loser.to_glicko2(),
            &Outcomes::WIN,
            &config,
        );
        (Self::from_glicko2(winner), Self::from_glicko2(loser))
    }

    fn to_glicko2(self) -> Glicko2Rating {
        Glicko2Rating {
            rating: self.value,
            deviation: self.deviation,
            volatility: self.volatility,
        }
    }

    fn from_glicko2(rating: Glicko2Rating) -> Self {
        // Idling for no time adds no uncertainty, but caps the deviation at a newcomer's.
        Self::new(rating.rating, rating.deviation, rating.volatility).after_idling(0)
    }

    /// The rating after the player has not raced for the time `idle`. Each whole day counts as a
    /// rating period without a game, and raises the deviation.
    pub fn after_idling(self, idle: Millis) -> Self {
        let idle_days = idle / Day::MS;
        let variance = self.deviation.powi(2) + self.daily_variance() * idle_days as f64;
        Self {
            deviation: variance.sqrt().min(Self::default().deviation),
            ..self
        }
    }

    /// How long after a race the player stays on the ladder: until idling makes the rating
    /// provisional, and for 30 days at most. `None` if it is provisional already.
    pub fn time_on_ladder(self) -> Option<Millis> {
        if self.is_provisional() {
            return None;
        }
        let spare_variance = MAX_SETTLED_DEVIATION.powi(2) - self.deviation.powi(2);
        let settled_days = (spare_variance / self.daily_variance()) as Millis;
        let until_provisional = settled_days.saturating_add(1).saturating_mul(Day::MS);
        Some(until_provisional.min(MAX_TIME_ON_LADDER))
    }

    /// How much the square of the deviation grows on each day without a race.
    fn daily_variance(self) -> f64 {
        (self.volatility * GLICKO2_SCALE).powi(2)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rating_leaves_the_ladder_on_the_day_that_it_turns_provisional() {
        for deviation in [100.0, 105.0, 109.9] {
            let rating = Rating::new(1_500.0, deviation, 0.06);
            let time_on_ladder = rating.time_on_ladder().unwrap();
            assert_eq!(
                [time_on_ladder - 1, time_on_ladder]
                    .map(|idle| rating.after_idling(idle).is_provisional()),
                [false, true]
            );
        }
        assert_eq!(
            [60.0, 111.0].map(|deviation| Rating::new(1_500.0, deviation, 0.06).time_on_ladder()),
            [Some(MAX_TIME_ON_LADDER), None]
        );
        assert_eq!(
            Rating::default().after_idling(Millis::MAX),
            Rating::default()
        );
    }
}
