//! How Flags is presented: whose turn it is, who still has their bomb, and who is in the queue.

use sweepers_api::{View, pb};
use sweepers_game::{MISSED_TURNS_TO_FORFEIT, mines_to_win};

use super::{CellOwnership, FormDefaults, Presentation};
use crate::text::words::{ordinal, seconds};

pub(super) struct Flags;

impl Presentation for Flags {
    fn tagline(&self) -> &'static str {
        "take turns to find the mines"
    }

    fn form(&self) -> FormDefaults {
        FormDefaults {
            has_presets: false,
            offers_no_guess: false,
        }
    }

    fn rules(&self, settings: &pb::Settings) -> Vec<String> {
        let goal = mines_to_win(settings.mines);
        let mut sentences = vec![
            format!("Here you want to open the mines. The first player to find {goal} wins."),
            "If you find one, you move again. Otherwise it is your opponent's turn.".to_owned(),
            "Once a game, while you are behind, you can drop a bomb that opens 5 by 5 cells."
                .to_owned(),
            format!("If you miss {MISSED_TURNS_TO_FORFEIT} turns, you lose."),
        ];
        sentences.extend(self.explain(settings));
        sentences
    }

    fn explain(&self, settings: &pb::Settings) -> Vec<String> {
        if settings.max_players > 2 {
            vec!["Two people play at a time. The next in line plays the winner.".to_owned()]
        } else {
            Vec::new()
        }
    }

    fn cell_ownership(&self, _: &View) -> CellOwnership {
        CellOwnership::Nobodys
    }

    fn result_headings(&self, _: &View) -> Option<[&'static str; 2]> {
        Some(["mines", "wins"])
    }

    fn standing(&self, view: &View, player: &pb::Player) -> String {
        match place_in_queue(view, player) {
            None => player.score.to_string(),
            Some(_) if player.away => "away".to_owned(),
            Some(1) => "next".to_owned(),
            Some(_) => "waiting".to_owned(),
        }
    }

    fn share(&self, view: &View, player: &pb::Player, _: u64) -> f64 {
        player.score as f64 / f64::from(mines_to_win(view.settings().mines))
    }

    fn badges<'a>(&self, player: &'a pb::Player) -> Vec<&'a str> {
        match (player.side.as_str(), player.bomb_used) {
            ("", _) => Vec::new(),
            ("A", false) => vec!["side A", "1 bomb"],
            ("A", true) => vec!["side A"],
            (_, false) => vec!["side B", "1 bomb"],
            (_, true) => vec!["side B"],
        }
    }

    fn status(&self, view: &View, now: u64) -> Option<String> {
        let turn = view.player(view.progress().turn_player_id)?;
        let whose = if view.me() == Some(turn) {
            "Your".to_owned()
        } else {
            format!("{}'s", turn.name)
        };
        let missed = match turn.faults {
            0 => String::new(),
            missed => format!(" Turns missed: {missed} of {MISSED_TURNS_TO_FORFEIT}."),
        };
        let left = seconds(view.countdown_ms(now));
        let goal = mines_to_win(view.settings().mines);
        let outlook = match view.me().and_then(|me| place_in_queue(view, me)) {
            None => format!("The first to find {goal} mines wins."),
            Some(1) => "You play the winner.".to_owned(),
            Some(place) => format!("You are {} in the queue.", ordinal(place)),
        };
        Some(format!(
            "{whose} turn, with {left} s left. {outlook}{missed}"
        ))
    }
}

/// A waiting player's place in the queue, from 1. It is `None` for the two who play, and while
/// nobody does.
fn place_in_queue(view: &View, player: &pb::Player) -> Option<u32> {
    let is_ahead = |other: &&pb::Player| {
        other.side.is_empty()
            && !other.away
            && (other.ticket, other.id) < (player.ticket, player.id)
    };
    let has_duel = view.players().any(|player| !player.side.is_empty());
    (has_duel && player.side.is_empty()).then(|| view.players().filter(is_ahead).count() as u32 + 1)
}
