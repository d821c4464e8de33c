//! The popups of the world's screen. Each covers the board until the next key or click.

use ratatui::layout::Rect;
use ratatui::text::Line;
use sweepers_core::text::columns::Column;
use sweepers_core::world::RULES;
use sweepers_core::world::entry::WorldEntry;
use sweepers_game::world::WorldCell;

use crate::keys::Control;
use crate::ui::LookAndFeel;
use crate::widgets::{TextPopup, TextTable, join_commands, paragraph};

#[derive(Clone, Copy)]
pub enum WorldPopup {
    Rules,
    Keys,
    Invitation,
}

impl WorldPopup {
    /// Makes the popup's content, wrapped to be shown over the area `over`.
    pub fn build(
        self,
        entry: &WorldEntry,
        cursor: WorldCell,
        look: &LookAndFeel,
        over: Rect,
    ) -> TextPopup {
        match self {
            Self::Rules => rules(look, over),
            Self::Keys => key_help(look, over),
            Self::Invitation => {
                let invitation = entry.invitation_to(cursor);
                let lines = join_commands(&entry.role, &invitation, &look.theme, over);
                TextPopup::new("The way here", lines)
            }
        }
    }
}

fn rules(look: &LookAndFeel, over: Rect) -> TextPopup {
    let mut lines = Vec::new();
    for rule in RULES {
        lines.extend(paragraph(rule, over));
        lines.push(Line::default());
    }
    let hint = format!(
        "Any key begins. {} finds work, and {} has the keys.",
        look.keys.key(Control::Next),
        look.keys.key(Control::Help)
    );
    lines.push(Line::styled(hint, look.theme.dim()));
    TextPopup::new("The world", lines)
}

fn key_help(look: &LookAndFeel, over: Rect) -> TextPopup {
    let key = |control| look.keys.key(control);
    let keys = [
        ("arrows", "move; with Shift, five cells"),
        ("wheel, or a drag", "scroll; sideways with Alt"),
        (
            &format!("{}, left button", key(Control::Open)),
            "open, or chord a number",
        ),
        (&format!("{}, right button", key(Control::Flag)), "flag"),
        (&key(Control::Next), "the next cell that the numbers decide"),
        (&key(Control::Previous), "another sector with work in it"),
        ("m", "the map, whose colours c changes"),
        ("+ -", "closer and further"),
        ("p", "go to another player"),
        ("g", "go to a cell"),
        (&key(Control::Invite), "the line that leads to this cell"),
        ("t", "the tables"),
    ];
    let rows = keys.map(|(key, effect)| {
        vec![
            Line::styled(key.to_owned(), look.theme.accent()),
            Line::from(effect),
        ]
    });
    let table = TextTable::new([Column::left(20), Column::left(0)], rows);
    let mut lines = vec![Line::default()];
    lines.extend(paragraph(RULES[1], over));
    TextPopup::new("Keys", lines).under(table)
}
