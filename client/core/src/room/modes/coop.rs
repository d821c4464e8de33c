//! How co-op and solo games are presented. Everybody shares one result, so there is no table of
//! them.

use sweepers_api::View;

use super::{CellOwnership, FormDefaults, Presentation};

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
