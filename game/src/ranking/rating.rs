//! A player's strength, by Glicko-2.

use serde::{Deserialize, Serialize};
use skillratings::Outcomes;
use skillratings::glicko2::{Glicko2Config, Glicko2Rating, glicko2};

use crate::{Day, Millis};

/// Turns a volatility into points of rating.
const SCALE: f64 = 173.7178;
/// A rating with a larger deviation is provisional. It takes about a dozen races to get there.
const SETTLED: f64 = 110.0;
/// How long a player stays on the ladder after their last race.
const ACTIVE: Millis = 30 * Day::MS;

/// How strong somebody is, and how sure that is.
///
/// ```
/// let newcomer = sweepers_game::Rating::default();
/// let (winner, loser) = newcomer.beats(newcomer);
/// assert_eq!((winner.points(), loser.points(), winner.deviation.round()), (1662, 1338, 290.0));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rating {
    /// 1,500 at first.
    pub value: f64,
    /// The uncertainty of that: 350 at first, and never more.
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
    /// As it was stored.
    pub fn new(value: f64, deviation: f64, volatility: f64) -> Self {
        Self {
            value,
            deviation,
            volatility,
        }
    }

    /// The value as it is shown.
    pub fn points(self) -> i32 {
        self.value.round() as i32
    }

    /// Whether it is still too unsure to go by.
    pub fn is_provisional(self) -> bool {
        self.deviation > SETTLED
    }

    /// The winner's and the loser's after one game, which is a period of its own.
    pub fn beats(self, loser: Self) -> (Self, Self) {
        let given = |it: Self| Glicko2Rating {
            rating: it.value,
            deviation: it.deviation,
            volatility: it.volatility,
        };
        let config = Glicko2Config {
            tau: 0.5,
            ..Glicko2Config::new()
        };
        let (winner, loser) = glicko2(&given(self), &given(loser), &Outcomes::WIN, &config);
        let taken =
            |it: Glicko2Rating| Self::new(it.rating, it.deviation, it.volatility).after_idling(0);
        (taken(winner), taken(loser))
    }

    /// Each whole day without a race is a period without a game.
    pub fn after_idling(self, idle: Millis) -> Self {
        let variance = self.deviation.powi(2) + self.daily_variance() * (idle / Day::MS) as f64;
        Self {
            deviation: variance.sqrt().min(Self::default().deviation),
            ..self
        }
    }

    /// For how long after a race it belongs on the ladder: while it is settled, and for 30 days at most.
    pub fn time_on_ladder(self) -> Option<Millis> {
        let days = (SETTLED.powi(2) - self.deviation.powi(2)) / self.daily_variance();
        (!self.is_provisional())
            .then(|| ACTIVE.min((days as Millis).saturating_add(1).saturating_mul(Day::MS)))
    }

    fn daily_variance(self) -> f64 {
        (self.volatility * SCALE).powi(2)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rating_leaves_the_ladder_on_the_day_that_it_turns_provisional() {
        for deviation in [100.0, 105.0, 109.9] {
            let rating = Rating::new(1_500.0, deviation, 0.06);
            let lasts = rating.time_on_ladder().unwrap();
            assert_eq!(
                [lasts - 1, lasts].map(|idle| rating.after_idling(idle).is_provisional()),
                [false, true]
            );
        }
        assert_eq!(
            [60.0, 111.0].map(|it| Rating::new(1_500.0, it, 0.06).time_on_ladder()),
            [Some(ACTIVE), None]
        );
        assert_eq!(
            Rating::default().after_idling(Millis::MAX),
            Rating::default()
        );
    }
}
