//! How co-op and solo games are presented. Everybody shares one result, so there is no table of
//! them.

use sweepers_api::View;
use sweepers_game::{Mode, Options};

use super::{CellOwnership, FormDefaults, Presentation};

pub(super) struct Coop;

impl Presentation for Coop {
    fn tagline(&self) -> &'static str {
        "clear one board together"
    }

    fn form(&self) -> FormDefaults {
        FormDefaults {
            has_presets: true,
            no_guess: Some(false),
            stages: 0,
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

/// The rules of a solo game, which is co-op for one player in an unlisted room.
pub fn solo() -> Options {
    Options {
        mode: Mode::Coop,
        max_players: 1,
        unlisted: true,
        ..Options::default()
    }
}
