//! The help for a game: its rules, the keys that work now, and what its words mean.

use sweepers_core::room::{modes, situation};

use crate::game::actions;
use crate::game::state::RoomState;
use crate::glossary::{self, Term};
use crate::keys::{Control, Keymap};
use crate::widgets::HelpPage;

pub fn page(state: &RoomState, keys: &Keymap) -> HelpPage {
    let view = &state.view;
    let mut rules = vec![glossary::NUMBERS.to_owned()];
    rules.extend(modes::current(view).rules(&view.settings()));
    HelpPage::new("Help")
        .with_text("How to play", [rules.join(" ")])
        .with_list("Keys", key_list(state, keys))
        .with_list("Mouse", mouse_list(state))
        .with_list("Words", terms(state))
}

fn key_list(state: &RoomState, keys: &Keymap) -> Vec<(String, &'static str)> {
    let is_seated = state.view.me().is_some();
    let (moving, jumping) = if is_seated {
        ("move the cursor", "move it by 5 cells")
    } else {
        ("scroll a large board", "scroll it by 5 cells")
    };
    let mut list = vec![(keys.moving_keys(), moving), (keys.jumping_keys(), jumping)];
    for action in actions::available(state) {
        list.push((keys.all_keys(action.control), action.description));
    }
    let quitting = if situation::rating_is_at_stake(&state.view) || !is_seated {
        "quit"
    } else {
        "quit; you can come back to this game"
    };
    list.push((keys.all_keys(Control::Quit), quitting));
    list.push(("ctrl-l".to_owned(), "redraw the screen"));
    list
}

fn mouse_list(state: &RoomState) -> Vec<(&'static str, &'static str)> {
    let mut list = Vec::new();
    if state.is_playing() {
        list.push(("left button", "open a cell, or chord a number"));
        list.push(("right button", "set or remove a flag"));
        list.push(("middle, or both", "chord a number"));
    }
    list.push(("wheel", "scroll a large board; with Alt, sideways"));
    list
}

/// The words that the screen uses in this game.
fn terms(state: &RoomState) -> Vec<Term> {
    let view = &state.view;
    let mut terms = vec![glossary::COUNTERS, glossary::FLAG];
    if !situation::seeks_mines(view) {
        terms.push(glossary::CHORD);
    }
    if view.settings().no_guess {
        terms.push(glossary::NO_GUESS);
    }
    if !situation::is_solo(view) {
        terms.push(glossary::STAGE);
    }
    terms.extend([
        glossary::BBBV,
        glossary::SPEED,
        glossary::EFFICIENCY,
        glossary::RANKED,
    ]);
    terms
}
