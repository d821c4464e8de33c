//! Translates keys into the actions of the world's screen, and lists the buttons in its footer.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use crate::keys::{Control, Keymap};
use crate::widgets::Buttons;

/// Why the screen's event loop stops: to open a dialog, or to leave the world.
#[derive(Clone, Copy, PartialEq)]
pub enum WorldExit {
    GoToCell,
    GoToPlayer,
    HighScores,
    /// The menu for hiding and reporting chat.
    ChatMenu,
    Leave,
}

/// What a key or a button asks the world's screen to do.
#[derive(Clone, Copy, PartialEq)]
pub enum WorldAction {
    MoveCursor(i32, i32),
    /// Opens or chords the cell under the cursor. On the map, it goes to the selected sector.
    Open,
    Flag,
    /// Moves to the next cell that the numbers decide.
    NextCell,
    /// Moves to another sector that has work left.
    NextSector,
    /// Zooms in by this many steps, or out if it is negative.
    Zoom(isize),
    ToggleMap,
    CloseMap,
    NextColouring,
    Invite,
    Chat,
    /// Asks those nearby to look at the cell under the cursor.
    Ping,
    Help,
    /// Closes the map if it is open, and otherwise leaves the world.
    Back,
    Exit(WorldExit),
}

impl WorldAction {
    /// The action of a key. The keymap comes before the world's fixed keys, because the config may
    /// have bound one of those to something else.
    pub fn of(key: KeyEvent, keys: &Keymap) -> Option<Self> {
        let control = keys.control(key);
        if let Some((dx, dy)) = control.and_then(Control::direction) {
            return Some(Self::MoveCursor(dx, dy));
        }
        let is_plain = (key.modifiers - KeyModifiers::SHIFT).is_empty();
        let character = match key.code {
            KeyCode::Char(character) if is_plain => Some(character.to_ascii_lowercase()),
            _ => None,
        };
        Some(match (control, character) {
            (Some(Control::Open), _) => Self::Open,
            (Some(Control::Flag), _) => Self::Flag,
            (Some(Control::Next), _) => Self::NextCell,
            (Some(Control::Previous), _) => Self::NextSector,
            (Some(Control::Invite), _) => Self::Invite,
            (Some(Control::Help), _) => Self::Help,
            (Some(Control::Quit | Control::Leave), _) => Self::Back,
            (Some(Control::ZoomIn), _) => Self::Zoom(1),
            (Some(Control::ZoomOut), _) => Self::Zoom(-1),
            (Some(Control::Report), _) => Self::Exit(WorldExit::ChatMenu),
            _ if key.code == KeyCode::Enter => Self::Chat,
            (_, Some('x')) => Self::Ping,
            (_, Some('m')) => Self::ToggleMap,
            (_, Some('c')) => Self::NextColouring,
            (_, Some('g')) => Self::Exit(WorldExit::GoToCell),
            (_, Some('p')) => Self::Exit(WorldExit::GoToPlayer),
            (_, Some('t')) => Self::Exit(WorldExit::HighScores),
            _ if key.code == KeyCode::Esc => Self::CloseMap,
            _ => return None,
        })
    }
}

/// `has_company` says whether other players are around, and `can_invite` whether any could come.
pub fn board_buttons(keys: &Keymap, has_company: bool, can_invite: bool) -> Buttons<WorldAction> {
    let mut buttons = Buttons::new([(keys.key(Control::Help), "help", WorldAction::Help)])
        .and(keys.key(Control::Quit), "quit", WorldAction::Back)
        .and(keys.key(Control::Open), "open", WorldAction::Open)
        .and(keys.key(Control::Flag), "flag", WorldAction::Flag)
        .and(keys.key(Control::Next), "next cell", WorldAction::NextCell)
        .and("m", "map", WorldAction::ToggleMap);
    if has_company {
        buttons = buttons
            .and("Enter", "chat", WorldAction::Chat)
            .and("p", "players", WorldAction::Exit(WorldExit::GoToPlayer))
            .and("x", "point", WorldAction::Ping);
    }
    if can_invite {
        buttons = buttons
            .and("t", "scores", WorldAction::Exit(WorldExit::HighScores))
            .and(keys.key(Control::Invite), "invite", WorldAction::Invite);
    }
    buttons.and("g", "go to", WorldAction::Exit(WorldExit::GoToCell))
}

pub fn map_buttons(keys: &Keymap) -> Buttons<WorldAction> {
    Buttons::new([("m", "back", WorldAction::ToggleMap)])
        .and(keys.key(Control::Open), "go there", WorldAction::Open)
        .and("c", "change colours", WorldAction::NextColouring)
        .and(keys.key(Control::ZoomIn), "zoom in", WorldAction::Zoom(1))
        .and(
            keys.key(Control::ZoomOut),
            "zoom out",
            WorldAction::Zoom(-1),
        )
}
