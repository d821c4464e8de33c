//! The popups of the world's screen. Each covers the board until the next key or click.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Line;
use sweepers_core::world::RULES;
use sweepers_core::world::entry::WorldEntry;
use sweepers_game::world::WorldCell;

use crate::glossary;
use crate::keys::{Control, Keymap};
use crate::ui::{LookAndFeel, Screen};
use crate::widgets::{HelpPage, TextPopup, join_commands, paragraph};

pub enum WorldPopup {
    Rules,
    Help(HelpPage),
    Invitation,
}

impl WorldPopup {
    /// The help. `has_company` says whether other players are around.
    pub fn help(keys: &Keymap, has_company: bool) -> Self {
        let all = |control| keys.all_keys(control);
        let mut list = vec![
            (keys.moving_keys(), "move the cursor"),
            (keys.jumping_keys(), "move it by 5 cells"),
            (
                all(Control::Open),
                "open a cell; on a number, open the cells around it (chord)",
            ),
            (all(Control::Flag), "flag a mine"),
            (
                all(Control::Next),
                "go to a cell that you can work out, in this sector if it has one",
            ),
            (
                all(Control::Previous),
                "go to another sector that is not cleared",
            ),
            (all(Control::ZoomIn), "larger cells"),
            (all(Control::ZoomOut), "smaller cells"),
            ("m".to_owned(), "show the map"),
            ("g".to_owned(), "go to a place by its coordinates"),
            ("t".to_owned(), "show the high scores"),
            (
                all(Control::Invite),
                "show the command that leads to this place",
            ),
        ];
        if has_company {
            list.extend([
                ("p".to_owned(), "go to another player"),
                ("enter".to_owned(), "say something to those nearby"),
                ("x".to_owned(), "point them to this cell"),
                (
                    all(Control::Report),
                    "read the chat, hide a player's, or report a line",
                ),
            ]);
        }
        let mouse = [
            ("left button", "open a cell, or chord a number"),
            ("right button", "flag a mine"),
            ("drag, wheel", "scroll; the wheel scrolls sideways with Alt"),
        ];
        let page = HelpPage::new("Help")
            .with_text(
                "How to play",
                [[glossary::NUMBERS, &RULES.join(" ")].join(" ")],
            )
            .with_list("Keys", list)
            .with_list("Mouse", mouse)
            .with_list("Words", [glossary::SECTOR, glossary::CHORD]);
        Self::Help(page)
    }

    /// Draws the popup over the area `over`.
    pub fn draw(
        &self,
        entry: &WorldEntry,
        cursor: WorldCell,
        look: &LookAndFeel,
        over: Rect,
        buffer: &mut Buffer,
    ) {
        let popup = match self {
            Self::Help(page) => return page.draw(look, buffer),
            Self::Rules => rules(look, over),
            Self::Invitation => {
                let invitation = entry.invitation_to(cursor);
                let lines = join_commands(&entry.role, &invitation, &look.theme, over);
                TextPopup::new("How to get here", lines)
            }
        };
        popup.draw(&look.theme, over, buffer);
    }
}

fn rules(look: &LookAndFeel, over: Rect) -> TextPopup {
    let mut lines = Vec::new();
    for rule in RULES {
        lines.extend(paragraph(rule, over));
        lines.push(Line::default());
    }
    let hint = format!(
        "Press any key to begin. Then {} finds a cell to work on.",
        look.keys.key(Control::Next)
    );
    lines.push(Line::styled(hint, look.theme.dim()));
    TextPopup::new("The world", lines)
}
