//! The popup that shows how a stage ended: a table of the players, and a podium once the whole game
//! is over.

use ratatui::text::{Line, Span};
use sweepers_api::{View, pb};
use sweepers_core::room::modes;
use sweepers_core::room::situation;
use sweepers_core::text::columns::{Column, fit};
use sweepers_core::text::words;
use sweepers_game::Phase;
use unicode_width::UnicodeWidthStr;

use crate::game::rematch;
use crate::game::state::RoomState;
use crate::theme::Theme;
use crate::ui::LookAndFeel;
use crate::widgets::{TextPopup, TextTable, wrap};

/// How many players the table lists. The viewer is added if they are further down.
const PLACES_SHOWN: usize = 6;
/// The place, the name, and the mode's two figures.
const COLUMNS: [Column; 4] = [
    Column::right(2),
    Column::left(14).fixed(),
    Column::right(9),
    Column::right(7),
];

/// The width of one step of the podium.
const STEP_WIDTH: usize = 11;
/// The width of the table and of the podium.
const WIDTH: u16 = 35;
const PODIUM_ROWS: usize = 4;
const FRAME_ROWS: usize = 2;

/// The popup, or `None` in a mode that has none. The podium is left out if it does not fit into
/// `height`.
pub fn note(state: &RoomState, look: &LookAndFeel, height: u16) -> Option<TextPopup> {
    let view = &state.view;
    let theme = &look.theme;
    let [first, second] = modes::current(view).result_headings(view)?;
    let results = situation::results(view);

    let headings = ["", "", first, second].map(|heading| Line::styled(heading, theme.dim()));
    let mut rows = vec![Vec::from(headings)];
    for (index, result) in results.iter().enumerate() {
        if index < PLACES_SHOWN || result.player_id == state.me() {
            rows.push(player_row(state, result, theme));
        }
    }
    let podium = podium(&results, theme);
    let closing = closing_lines(state, look);

    let has_room = podium.len() + rows.len() + closing.len() + FRAME_ROWS <= height.into();
    let mut note = TextPopup::new(title(view), closing).under(TextTable::new(COLUMNS, rows));
    note.heading = if has_room { podium } else { Vec::new() };
    Some(note)
}

/// The cells of one player's row in the table.
fn player_row(state: &RoomState, result: &pb::PlayerResult, theme: &Theme) -> Vec<Line<'static>> {
    let view = &state.view;
    let [mut first, second] = modes::current(view).results(view, result);
    let is_out = view
        .player(result.player_id)
        .is_some_and(|player| player.out);
    if is_out && !situation::is_finished(view) {
        first = "out".to_owned();
    }
    let mut style = theme.player(result.player_id);
    if result.player_id == state.me() {
        style = style.bold();
    }
    let cells = [result.place.to_string(), result.name.clone(), first, second];
    cells.map(|cell| Line::styled(cell, style)).into()
}

/// The lines under the table: the change in rating, and what happens next.
fn closing_lines(
    state: &RoomState,
    LookAndFeel { theme, keys, .. }: &LookAndFeel,
) -> Vec<Line<'static>> {
    let view = &state.view;
    let mut lines = vec![Line::default()];
    if !state.is_replay()
        && let Some(news) = words::rating_change(view)
    {
        for row in wrap(&news, WIDTH) {
            lines.push(Line::styled(row, theme.strong()));
        }
    }
    let next = if situation::is_finished(view) {
        rematch::prompt(state, keys).unwrap_or_default()
    } else {
        let seconds = words::seconds(view.countdown_ms(state.now));
        format!("Next stage in {seconds}")
    };
    for row in wrap(&next, WIDTH) {
        lines.push(Line::styled(row, theme.accent().bold()));
    }
    lines.push(Line::styled("Esc hides", theme.dim()));
    lines
}

/// The first three players, with the winner in the middle. It is empty unless a game of several
/// players is over and has a winner.
fn podium(results: &[pb::PlayerResult], theme: &Theme) -> Vec<Line<'static>> {
    if results.len() < 2 || !results[0].won {
        return Vec::new();
    }
    let mut lines = Vec::new();
    for row in 0..PODIUM_ROWS {
        let step = |index| podium_step(results.get(index), row, theme);
        lines.push(Line::from(vec![
            step(1),
            " ".into(),
            step(0),
            " ".into(),
            step(2),
        ]));
    }
    lines.push(Line::default());
    lines
}

/// One row of the step on which a player stands. Each place starts one row lower than the
/// one before, with the name above the step.
fn podium_step(player: Option<&pb::PlayerResult>, row: usize, theme: &Theme) -> Span<'static> {
    let Some(player) = player else {
        return Span::raw(" ".repeat(STEP_WIDTH));
    };
    let colour = theme.player(player.player_id);
    let (text, style) = match (row + 1).checked_sub(player.place as usize) {
        None => (String::new(), theme.base()),
        Some(0) => (
            fit(&player.name, STEP_WIDTH - 1).trim_end().to_owned(),
            colour.bold(),
        ),
        Some(1) => (words::ordinal(player.place), theme.inverse(colour).bold()),
        Some(_) => (String::new(), theme.inverse(colour)),
    };
    let indent = " ".repeat(STEP_WIDTH.saturating_sub(text.width()) / 2);
    Span::styled(fit(&(indent + &text), STEP_WIDTH), style)
}

fn title(view: &View) -> String {
    match (view.phase(), situation::is_match(view)) {
        _ if situation::is_finished(view) => {
            words::winners(view).unwrap_or("Nobody wins".to_owned())
        }
        _ if situation::ended_idle(view) => "Nobody moved in time".to_owned(),
        (Phase::Lost, _) => "Everyone is out".to_owned(),
        (_, true) => format!(
            "Stage {} of {} cleared",
            view.progress().round,
            view.settings().stages
        ),
        (_, false) => format!("Stage {} cleared", view.progress().stage),
    }
}
