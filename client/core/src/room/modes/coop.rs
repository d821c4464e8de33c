//! How co-op and solo games are presented. Everybody shares one result, so there is no table of
//! them.

use sweepers_api::{View, pb};

use super::{CellOwnership, FormDefaults, Presentation};
use crate::text::words::{count, is_solo};

pub(super) struct Coop;

impl Presentation for Coop {
    fn tagline(&self) -> &'static str {
        "clear one board together"
    }

    fn form(&self) -> FormDefaults {
        FormDefaults {
            has_presets: true,
            offers_no_guess: true,
        }
    }

    fn rules(&self, settings: &pb::Settings) -> Vec<String> {
        let mut sentences = vec!["You win by opening every cell that has no mine.".to_owned()];
        sentences.push(match settings.lives {
            0 | 1 => "If you open a mine, you lose.".to_owned(),
            lives => format!("You have {lives} lives, and each mine that is opened costs one."),
        });
        if !is_solo(settings) {
            sentences.push("Everybody shares the board, the flags and the result.".to_owned());
        }
        sentences
    }

    /// Partners do not compete, so the scoreboard shows only their part of the work.
    fn standing(&self, _: &View, player: &pb::Player) -> String {
        count(player.opened, "cell")
    }

    fn share(&self, view: &View, player: &pb::Player, _: u64) -> f64 {
        let safe_cells = view.size().area().saturating_sub(view.settings().mines);
        f64::from(player.opened) / f64::from(safe_cells.max(1))
    }

    fn cell_ownership(&self, view: &View) -> CellOwnership {
        if view.settings().max_players == 1 {
            CellOwnership::AllMine
        } else {
            CellOwnership::Openers
        }
    }

    fn result_headings(&self, _: &View) -> Option<[&'static str; 2]> {
        None
    }
}
