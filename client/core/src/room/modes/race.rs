//! How a race is presented: each racer's progress, and then their place and time.

use sweepers_api::{View, pb};

use super::{CellOwnership, FormDefaults, Presentation};
use crate::room::situation;
use crate::text::words::{duration, final_time, ordinal, rating, seconds, winners};

pub(super) struct Race;

/// How far a racer has got, such as "40%".
fn percent_done(opened: u32, safe_left: u32) -> String {
    let whole = u64::from(opened) + u64::from(safe_left);
    format!("{}%", 100 * u64::from(opened) / whole.max(1))
}

impl Presentation for Race {
    fn tagline(&self) -> &'static str {
        "be first to clear the same board"
    }

    fn form(&self) -> FormDefaults {
        FormDefaults {
            has_presets: true,
            offers_no_guess: false,
        }
    }

    fn rules(&self, settings: &pb::Settings) -> Vec<String> {
        let freeze = duration(settings.freeze_ms);
        vec![
            "Each player has a copy of the same board, which never needs a guess.".to_owned(),
            "The first to open every cell that has no mine wins.".to_owned(),
            format!("A mine freezes you for {freeze}, and each further one for longer."),
        ]
    }

    fn cell_ownership(&self, _: &View) -> CellOwnership {
        CellOwnership::AllMine
    }

    fn result_headings(&self, view: &View) -> Option<[&'static str; 2]> {
        let is_rated = situation::is_rated(view);
        Some(["result", if is_rated { "rating" } else { "wins" }])
    }

    fn results(&self, view: &View, result: &pb::PlayerResult) -> [String; 2] {
        let outcome = match result.time_ms {
            Some(time_ms) => final_time(time_ms),
            None if result.safe_left == 0 => "left".to_owned(),
            None => percent_done(result.opened, result.safe_left),
        };
        let seat = view.player(result.player_id);
        let rating_or_wins = match (seat.and_then(|seat| seat.rating), result.rating_change) {
            (Some(race_rating), _) => rating(&pb::RaceRating {
                provisional: false,
                ..race_rating
            }),
            (None, Some(change)) => format!("{change:+}"),
            (None, None) => result.wins.to_string(),
        };
        [outcome, rating_or_wins]
    }

    fn standing(&self, _: &View, player: &pb::Player) -> String {
        if player.place > 0 {
            ordinal(player.place)
        } else {
            percent_done(player.opened, player.safe_left)
        }
    }

    fn share(&self, _: &View, player: &pb::Player, _: u64) -> f64 {
        f64::from(player.opened) / (f64::from(player.opened) + f64::from(player.safe_left)).max(1.0)
    }

    /// A viewer without a board of their own gets the leader's count.
    fn safe_left(&self, view: &View) -> u32 {
        let racer = view.me().filter(|me| me.safe_left > 0 || me.place > 0);
        racer.map_or(view.progress().safe_left, |me| me.safe_left)
    }

    fn status(&self, view: &View, now: u64) -> Option<String> {
        let status = match view.me() {
            None => "The boards are secret until the race ends.".to_owned(),
            Some(me) if me.out => {
                "This race started without you. You will be in the next one.".to_owned()
            }
            Some(me) if me.place > 0 => {
                format!(
                    "You finished {}, in {}.",
                    ordinal(me.place),
                    final_time(me.finish_ms)
                )
            }
            Some(me) => match seconds(view.wait_ms(me.id, now)) {
                0 => format!("{}.", winners(view)?),
                frozen => format!("A mine! You are frozen for {frozen} s."),
            },
        };
        Some(match seconds(view.countdown_ms(now)) {
            0 => status,
            left => format!("{status} The race ends in {left} s."),
        })
    }
}
