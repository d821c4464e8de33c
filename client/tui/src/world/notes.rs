//! The boxes that lie over the world until the next key.

use ratatui::layout::Rect;
use ratatui::text::Line;
use sweepers_core::text::columns::Column;
use sweepers_core::world::RULES;
use sweepers_core::world::entry::WorldEntry;
use sweepers_game::world::WorldCell;

use crate::keys::Control;
use crate::ui::Look;
use crate::widgets::{Grid, Note, paragraph, ways_in};

#[derive(Clone, Copy)]
pub enum Topic {
    Rules,
    Keys,
    Invitation,
}

impl Topic {
    pub fn note(self, entry: &WorldEntry, cursor: WorldCell, look: &Look, over: Rect) -> Note {
        let (theme, key) = (&look.theme, |control| look.keys.key(control));
        match self {
            Self::Rules => {
                let rules = RULES
                    .into_iter()
                    .flat_map(|rule| paragraph(rule, over).chain([Line::default()]));
                let last = format!(
                    "Any key begins. {} finds work, and {} has the keys.",
                    key(Control::Next),
                    key(Control::Help)
                );
                Note::new("The world", rules.chain([Line::styled(last, theme.dim())]))
            }
            Self::Keys => {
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
                let row = |(key, effect): (&str, &'static str)| {
                    vec![
                        Line::styled(key.to_owned(), theme.accent()),
                        Line::from(effect),
                    ]
                };
                let grid = Grid::new([Column::left(20), Column::left(0)], keys.map(row));
                Note::new(
                    "Keys",
                    [Line::default()]
                        .into_iter()
                        .chain(paragraph(RULES[1], over)),
                )
                .under(grid)
            }
            Self::Invitation => Note::new(
                "The way here",
                ways_in(&entry.role, &entry.invitation_to(cursor), theme, over),
            ),
        }
    }
}
