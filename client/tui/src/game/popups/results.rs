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
    let players = if situation::is_finished(view) || situation::is_match(view) {
        situation::standings(view)
    } else {
        situation::survivors(view)
    };

    let headings = ["", "", first, second].map(|heading| Line::styled(heading, theme.dim()));
    let mut rows = vec![Vec::from(headings)];
    for (index, player) in players.iter().enumerate() {
        if index < PLACES_SHOWN || player.id == state.me() {
            rows.push(player_row(state, &players, index, theme));
        }
    }
    let podium = podium(view, &players, theme);
    let closing = closing_lines(state, look);

    let has_room = podium.len() + rows.len() + closing.len() + FRAME_ROWS <= height.into();
    let mut note = TextPopup::new(title(view), closing).under(TextTable::new(COLUMNS, rows));
    note.heading = if has_room { podium } else { Vec::new() };
    Some(note)
}

/// The cells of the table's row for `players[index]`.
fn player_row(
    state: &RoomState,
    players: &[&pb::Player],
    index: usize,
    theme: &Theme,
) -> Vec<Line<'static>> {
    let view = &state.view;
    let player = players[index];
    let is_finished = situation::is_finished(view);
    let place = if is_finished {
        final_place(view, players, index)
    } else {
        index + 1
    };
    let [mut first, second] = modes::current(view).results(view, player);
    if player.out && !is_finished {
        first = "out".to_owned();
    }
    let mut style = theme.player(player.id);
    if player.id == state.me() {
        style = style.bold();
    }
    let cells = [place.to_string(), player.name.clone(), first, second];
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

/// The place of `standings[index]`, counted from 1. Players with equal results share a place.
fn final_place(view: &View, standings: &[&pb::Player], index: usize) -> usize {
    let result = |player: &pb::Player| {
        let has_won = view.progress().winner_ids.contains(&player.id);
        (
            has_won,
            player.place,
            modes::current(view).points(view, player),
        )
    };
    1 + standings
        .iter()
        .take(index)
        .take_while(|player| result(player) != result(standings[index]))
        .count()
}

/// The first three players, with the winner in the middle. It is empty unless a game of several
/// players is over and has a winner.
fn podium(view: &View, players: &[&pb::Player], theme: &Theme) -> Vec<Line<'static>> {
    // In Flags, those who only queued for the duel have no place in it.
    let has_played =
        |player: &&pb::Player| !situation::seeks_mines(view) || !player.side.is_empty();
    let placed: Vec<_> = players.iter().copied().filter(has_played).collect();
    if !situation::is_finished(view) || placed.len() < 2 || view.progress().winner_ids.is_empty() {
        return Vec::new();
    }
    let mut lines = Vec::new();
    for row in 0..PODIUM_ROWS {
        let step = |index| podium_step(view, &placed, index, row, theme);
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

/// One row of the step on which `players[index]` stands. Each place starts one row lower than the
/// one before, with the name above the step.
fn podium_step(
    view: &View,
    players: &[&pb::Player],
    index: usize,
    row: usize,
    theme: &Theme,
) -> Span<'static> {
    let Some(player) = players.get(index) else {
        return Span::raw(" ".repeat(STEP_WIDTH));
    };
    let place = final_place(view, players, index);
    let colour = theme.player(player.id);
    let (text, style) = match row.checked_sub(place - 1) {
        None => (String::new(), theme.base()),
        Some(0) => (
            fit(&player.name, STEP_WIDTH - 1).trim_end().to_owned(),
            colour.bold(),
        ),
        Some(1) => (words::ordinal(place as u32), theme.inverse(colour).bold()),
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
