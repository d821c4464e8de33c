//! Flags: whose turn it is, and who has their bomb.

use sweepers_api::{View, pb};
use sweepers_game::{MISSED_TURNS_TO_FORFEIT, mines_to_win};

use super::{Authorship, Form, Presentation};
use crate::words::seconds;

pub(super) struct Flags;

impl Presentation for Flags {
    fn tagline(&self) -> &'static str {
        "two take turns to find mines"
    }

    fn form(&self) -> Form {
        Form { has_presets: false, no_guess: None, stages: 0 }
    }

    fn authorship(&self, _: &View) -> Authorship {
        Authorship::Nobodys
    }

    fn result_headings(&self, _: &View) -> Option<[&'static str; 2]> {
        Some(["mines", "wins"])
    }

    fn share(&self, view: &View, player: &pb::Player, _: u64) -> f64 {
        player.score as f64 / f64::from(mines_to_win(view.settings().mines))
    }

    fn badges<'a>(&self, player: &'a pb::Player) -> Vec<&'a str> {
        match (player.side.as_str(), player.bomb_used) {
            ("", _) => Vec::new(),
            (side, true) => vec![side],
            (side, false) => vec![side, "bomb"],
        }
    }

    fn status(&self, view: &View, now: u64) -> Option<String> {
        let turn = view.player(view.progress().turn_player_id)?;
        let whose = if view.me() == Some(turn) { "Your".to_owned() } else { format!("{}'s", turn.name) };
        let missed = match turn.faults {
            0 => String::new(),
            missed => format!(" Turns missed: {missed} of {MISSED_TURNS_TO_FORFEIT}."),
        };
        let (left, goal) = (seconds(view.countdown_ms(now)), mines_to_win(view.settings().mines));
        Some(format!("{whose} turn, {left} s. The first to find {goal} mines wins.{missed}"))
    }
}
