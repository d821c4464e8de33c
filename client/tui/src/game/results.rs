//! The box that shows how a stage ended.

use ratatui::text::{Line, Span};
use sweepers_api::{View, pb};
use sweepers_core::room::modes;
use sweepers_core::room::situation;
use sweepers_core::text::columns::{Column, fit};
use sweepers_core::text::words;
use sweepers_game::Phase;
use unicode_width::UnicodeWidthStr;

use super::rematch;
use super::scene::Scene;
use crate::theme::Theme;
use crate::ui::Look;
use crate::widgets::{Grid, Note, wrap};

/// The viewer is shown too, whatever their place.
const PLACES_SHOWN: usize = 6;
/// The place, the name, and the mode's two figures.
const COLUMNS: [Column; 4] = [
    Column::right(2),
    Column::left(14).fixed(),
    Column::right(9),
    Column::right(7),
];

const STEP_WIDTH: usize = 11;
/// That of the table, and of the podium.
const WIDTH: u16 = 35;
const FRAME_ROWS: usize = 2;

/// `None` in a mode that has no such box. A finished game has a podium, if that fits in `height`.
pub fn note(scene: &Scene, Look { theme, keys, .. }: &Look, height: u16) -> Option<Note> {
    let (view, me, mode) = (&scene.view, scene.me(), modes::current(&scene.view));
    let [first, second] = mode.result_headings(view)?;
    let mut rows = vec![Vec::from(
        ["", "", first, second].map(|heading| Line::styled(heading, theme.dim())),
    )];
    let is_finished = situation::is_finished(view);
    let players = if is_finished || situation::is_match(view) {
        situation::standings(view)
    } else {
        situation::survivors(view)
    };
    // Those who queued for a duel have no place in it.
    let has_played =
        |player: &&pb::Player| !situation::seeks_mines(view) || !player.side.is_empty();
    let placed: Vec<_> = players.iter().copied().filter(has_played).collect();
    let has_podium = is_finished && placed.len() > 1 && !view.progress().winner_ids.is_empty();
    let podium = if has_podium {
        podium(view, &placed, theme)
    } else {
        Vec::new()
    };
    for (index, player) in players
        .iter()
        .enumerate()
        .filter(|(index, player)| *index < PLACES_SHOWN || player.id == me)
    {
        let place = if is_finished {
            final_place(view, &players, index)
        } else {
            index + 1
        };
        let [first, second] = mode.results(view, player);
        let cells = [
            place.to_string(),
            player.name.clone(),
            if player.out && !is_finished {
                "out".to_owned()
            } else {
                first
            },
            second,
        ];
        let style = if player.id == me {
            theme.player(me).bold()
        } else {
            theme.player(player.id)
        };
        rows.push(cells.map(|cell| Line::styled(cell, style)).into());
    }
    let next = match is_finished {
        true => rematch::prompt(scene, keys).unwrap_or_default(),
        false => format!(
            "Next stage in {}",
            words::seconds(view.countdown_ms(scene.now))
        ),
    };
    let mut last = vec![Line::default()];
    let news = words::rating_news(view).filter(|_| !scene.is_replay());
    last.extend(
        news.iter()
            .flat_map(|news| wrap(news, WIDTH))
            .map(|row| Line::styled(row, theme.strong())),
    );
    last.extend(
        wrap(&next, WIDTH)
            .into_iter()
            .map(|row| Line::styled(row, theme.accent().bold())),
    );
    last.push(Line::styled("Esc hides", theme.dim()));
    let has_room = podium.len() + rows.len() + last.len() + FRAME_ROWS <= height.into();
    let mut note = Note::new(title(view), last).under(Grid::new(COLUMNS, rows));
    note.heading = if has_room { podium } else { Vec::new() };
    Some(note)
}

/// From 1. Equal results share it.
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
        .take_while(|it| result(it) != result(standings[index]))
        .count()
}

/// The first three, with the winner in the middle.
fn podium(view: &View, players: &[&pb::Player], theme: &Theme) -> Vec<Line<'static>> {
    let step = |index: usize, row: usize| {
        let Some(player) = players.get(index) else {
            return Span::raw(" ".repeat(STEP_WIDTH));
        };
        let place = final_place(view, players, index);
        let (text, style) = match row.checked_sub(place - 1) {
            None => (String::new(), theme.base()),
            Some(0) => (
                fit(&player.name, STEP_WIDTH - 1).trim_end().to_owned(),
                theme.player(player.id).bold(),
            ),
            Some(1) => (
                words::ordinal(place as u32),
                theme.inverse(theme.player(player.id)).bold(),
            ),
            Some(_) => (String::new(), theme.inverse(theme.player(player.id))),
        };
        Span::styled(
            fit(
                &(" ".repeat(STEP_WIDTH.saturating_sub(text.width()) / 2) + &text),
                STEP_WIDTH,
            ),
            style,
        )
    };
    let row = |row| {
        Line::from(
            [
                step(1, row),
                " ".into(),
                step(0, row),
                " ".into(),
                step(2, row),
            ]
            .to_vec(),
        )
    };
    (0..4).map(row).chain([Line::default()]).collect()
}

fn title(view: &View) -> String {
    match (view.phase(), situation::is_match(view)) {
        _ if situation::is_finished(view) => {
            words::winners(view).unwrap_or("Nobody wins".to_owned())
        }
        _ if situation::has_idled(view) => "Nobody moved in time".to_owned(),
        (Phase::Lost, _) => "Everyone is out".to_owned(),
        (_, true) => format!(
            "Stage {} of {} cleared",
            view.progress().round,
            view.settings().stages
        ),
        (_, false) => format!("Stage {} cleared", view.progress().stage),
    }
}
