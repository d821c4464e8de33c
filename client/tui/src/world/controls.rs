//! What the keys and buttons do in the world.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use crate::keys::{Control, Keymap};
use crate::widgets::Buttons;

/// Something that takes a dialog.
#[derive(Clone, Copy, PartialEq)]
pub enum Errand {
    GoTo,
    Players,
    Tables,
    Leave,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Step(i32, i32),
    /// On the map, it goes there.
    Open,
    Flag,
    NextCell,
    NextSector,
    /// Closer, by so many steps.
    Zoom(isize),
    Map,
    Colours,
    Invite,
    Help,
    /// Out of the map, or else out of the world.
    Back,
    Errand(Errand),
}

impl Action {
    /// A board's keys come first, since the config may have moved one of them onto one of the world's.
    pub fn of(key: KeyEvent, keys: &Keymap) -> Option<Self> {
        let control = keys.control(key);
        if let Some((dx, dy)) = control.and_then(Control::direction) {
            return Some(Self::Step(dx, dy));
        }
        let own = key
            .code
            .as_char()
            .filter(|_| (key.modifiers - KeyModifiers::SHIFT).is_empty());
        Some(match (control, own.map(|it| it.to_ascii_lowercase())) {
            (Some(Control::Open), _) => Self::Open,
            (Some(Control::Flag), _) => Self::Flag,
            (Some(Control::Next), _) => Self::NextCell,
            (Some(Control::Previous), _) => Self::NextSector,
            (Some(Control::Invite), _) => Self::Invite,
            (Some(Control::Help), _) => Self::Help,
            (Some(Control::Quit | Control::Leave), _) => Self::Back,
            (_, Some('+' | '=')) => Self::Zoom(1),
            (_, Some('-')) => Self::Zoom(-1),
            (_, Some('m')) => Self::Map,
            (_, Some('c')) => Self::Colours,
            (_, Some('g')) => Self::Errand(Errand::GoTo),
            (_, Some('p')) => Self::Errand(Errand::Players),
            (_, Some('t')) => Self::Errand(Errand::Tables),
            _ if key.code == KeyCode::Esc => Self::Back,
            _ => return None,
        })
    }
}

pub fn on_board(keys: &Keymap) -> Buttons<Action> {
    Buttons::new([(keys.key(Control::Help), "keys", Action::Help)])
        .and(keys.key(Control::Quit), "quit", Action::Back)
        .and(keys.key(Control::Open), "open", Action::Open)
        .and(keys.key(Control::Flag), "flag", Action::Flag)
        .and(keys.key(Control::Next), "next", Action::NextCell)
        .and("m", "map", Action::Map)
        .and("p", "players", Action::Errand(Errand::Players))
        .and("t", "tables", Action::Errand(Errand::Tables))
        .and("g", "go to", Action::Errand(Errand::GoTo))
        .and(keys.key(Control::Invite), "invite", Action::Invite)
}

pub fn on_map(keys: &Keymap) -> Buttons<Action> {
    Buttons::new([("m", "back", Action::Map)])
        .and(
            keys.key(Control::Open),
            "or a click goes there",
            Action::Open,
        )
        .and("c", "colours", Action::Colours)
        .and("+", "closer", Action::Zoom(1))
        .and("-", "further", Action::Zoom(-1))
}
