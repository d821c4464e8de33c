//! Versus: points decide, and in a match those that were banked.

use sweepers_api::{View, pb};

use super::{Authorship, Form, Presentation};

pub(super) struct Versus;

impl Presentation for Versus {
    fn tagline(&self) -> &'static str {
        "everyone on one board"
    }

    fn form(&self) -> Form {
        Form { has_presets: true, no_guess: Some(true), stages: 3 }
    }

    fn authorship(&self, _: &View) -> Authorship {
        Authorship::Openers
    }

    fn result_headings(&self, view: &View) -> Option<[&'static str; 2]> {
        Some(["cells", if view.settings().stages > 0 { "banked" } else { "score" }])
    }

    fn results(&self, view: &View, player: &pb::Player) -> [String; 2] {
        [
            player.opened.saturating_add(player.opened_earlier).to_string(),
            self.points(view, player).to_string(),
        ]
    }

    /// In a match, that includes the points which a clear would bank.
    fn points(&self, view: &View, player: &pb::Player) -> u64 {
        if view.settings().stages == 0 {
            return player.score;
        }
        player.banked.saturating_add(if player.out || view.phase().is_over() { 0 } else { player.score })
    }
}
