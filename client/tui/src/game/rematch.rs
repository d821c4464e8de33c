//! The sentence that tells the viewer how to start the next game.

use sweepers_core::room::situation;
use sweepers_core::text::words;

use super::state::RoomState;
use crate::keys::{Control, Keymap};

/// If more players than this are not ready, they are counted instead of named.
const MAX_NAMED_PLAYERS: usize = 2;

/// `None` for a spectator and in a replay, where the viewer cannot start a game.
pub fn prompt(state: &RoomState, keys: &Keymap) -> Option<String> {
    let view = &state.view;
    let again = keys.key(Control::Again);
    if state.is_referee() {
        return Some(format!("Press {again} to start the next game."));
    }
    if state.is_replay() {
        return None;
    }
    let me = view.me()?;
    if state.has_finished_lesson() {
        return Some(format!(
            "You have finished the tutorial. Press {again} to play a real game."
        ));
    }
    if situation::is_arranged(view) {
        let effect = if situation::is_daily(view) {
            "to see today's scores"
        } else {
            "to search for another race"
        };
        return Some(format!("Press {again} {effect}."));
    }
    let players_not_ready = situation::players_not_ready(view);
    let names = match players_not_ready.len() {
        ..=MAX_NAMED_PLAYERS => {
            Vec::from_iter(players_not_ready.iter().map(|player| player.name.as_str()))
                .join(" and ")
        }
        more => words::count(more as u64, "player"),
    };
    let host_tip = if me.host {
        format!(" Press {} to start now.", keys.key(Control::Start))
    } else {
        String::new()
    };
    Some(if view.settings().refereed {
        "The referee starts the next game.".to_owned()
    } else if me.ready {
        format!("Waiting for {names}.{host_tip}")
    } else if !players_not_ready.is_empty() {
        format!("Press {again} when you are ready to play again.")
    } else if situation::guests(view) > 0 {
        format!("The others are ready. Press {again} to play again.")
    } else {
        format!("Press {again} to play again.")
    })
}

/// After a rated race: who has offered a rematch, and how to offer or accept one.
pub fn offer(state: &RoomState, keys: &Keymap) -> Option<String> {
    let view = &state.view;
    let opponent = situation::rematch_opponent(view).filter(|_| !state.is_replay())?;
    let (name, key) = (&opponent.name, keys.key(Control::Start));
    Some(if opponent.ready {
        format!("{name} offers a rematch. Press {key} to accept.")
    } else if view.me()?.ready {
        format!("You have offered {name} a rematch.")
    } else {
        format!("Press {key} to offer a rematch, which is not rated.")
    })
}
