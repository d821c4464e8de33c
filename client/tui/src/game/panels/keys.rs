//! The panel of keys beside a solo game.

use ratatui::layout::Rect;
use ratatui::text::Line;
use sweepers_core::text::columns::Column;

use crate::game::actions;
use crate::game::state::RoomState;
use crate::keys::Control;
use crate::scene::Scene;
use crate::ui::LookAndFeel;
use crate::widgets::{TextTable, add_section};

const COLUMNS: [Column; 2] = [Column::left(6), Column::left(0)];

pub fn add_to(
    state: &RoomState,
    LookAndFeel { theme, keys, .. }: &LookAndFeel,
    area: Rect,
    scene: &mut Scene,
) {
    let mut entries = Vec::new();
    if state.is_playing() {
        let moving_keys = keys.moving_keys();
        let first_set = moving_keys.split(' ').next().unwrap_or_default();
        entries.push((first_set.to_owned(), "move"));
    }
    for action in actions::available(state) {
        let label = match action.control {
            Control::Again => action.label.or(Some("new game")),
            _ => action.label,
        };
        entries.extend(label.map(|label| (keys.key(action.control), label)));
    }
    entries.push((keys.key(Control::Help), "help"));
    let rows = entries
        .into_iter()
        .map(|(key, label)| vec![Line::styled(key, theme.accent()), label.into()]);
    let inside = add_section("Keys", area, scene);
    scene.add(inside, Vec::from_iter(rows), |rows, _, area, buffer| {
        TextTable::new(COLUMNS, rows.iter().cloned()).draw(0, area, buffer);
    });
}
