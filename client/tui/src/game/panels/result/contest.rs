//! The result of a game between players: a table, and a podium once the whole game is over.

use ratatui::style::Style;
use ratatui::text::{Line, Span};
use sweepers_api::pb;
use sweepers_core::room::{modes, situation};
use sweepers_core::text::columns::fit;
use sweepers_core::text::words;
use unicode_width::UnicodeWidthStr;

use super::{CardSpace, ResultCard};
use crate::game::state::RoomState;
use crate::theme::Theme;

const PODIUM_ROWS: usize = 4;
/// A podium is left out if its steps would be narrower than this.
const MIN_STEP_WIDTH: usize = 7;
/// The table drops one of its two figures if that leaves less for a name and its place.
const MIN_NAME_WIDTH: usize = 9;

/// One row of the table.
struct ResultRow {
    /// The place and the name.
    player: String,
    figures: [String; 2],
    style: Style,
}

/// `headings` are those of the mode's two figures.
pub fn card(state: &RoomState, headings: [&str; 2], theme: &Theme, space: CardSpace) -> ResultCard {
    let results = situation::results(&state.view);
    let mut table = vec![ResultRow {
        player: String::new(),
        figures: headings.map(str::to_owned),
        style: theme.dim(),
    }];
    // If the viewer is too far down to be shown, they take the last row.
    let places = space.height.saturating_sub(1).max(1);
    let mut shown: Vec<_> = results.iter().take(places).collect();
    if let Some(own) = results
        .iter()
        .skip(places)
        .find(|it| it.player_id == state.me())
    {
        shown[places - 1] = own;
    }
    table.extend(
        shown
            .into_iter()
            .map(|result| player_row(state, result, theme)),
    );

    let mut rows = Vec::new();
    if table.len() + PODIUM_ROWS < space.height {
        rows = podium(&results, space.width.into(), theme);
    }
    rows.extend(table_lines(&table, space.width.into()));
    let title = if situation::is_finished(&state.view) {
        "Results"
    } else {
        "So far"
    };
    ResultCard {
        title: title.to_owned(),
        rows,
    }
}

fn player_row(state: &RoomState, result: &pb::PlayerResult, theme: &Theme) -> ResultRow {
    let view = &state.view;
    let mut figures = modes::current(view).results(view, result);
    let is_out = view
        .player(result.player_id)
        .is_some_and(|player| player.out);
    if is_out && !situation::is_finished(view) {
        figures[1] = "out".to_owned();
    }
    let mut style = theme.player(result.player_id);
    if result.player_id == state.me() {
        style = style.bold();
    }
    ResultRow {
        player: format!("{} {}", result.place, result.name),
        figures,
        style,
    }
}

/// Lays the table out in `width` columns. The first figure is the one that ranks the players.
fn table_lines(table: &[ResultRow], width: usize) -> impl Iterator<Item = Line<'static>> {
    let column_width = |index: usize| {
        let widths = table.iter().map(|row| row.figures[index].width());
        widths.max().unwrap_or(0) + 1
    };
    let first_width = column_width(0);
    let second_width = column_width(1) + 1;
    let has_second = MIN_NAME_WIDTH + first_width + second_width <= width;
    table.iter().map(move |row| {
        let [first, second] = &row.figures;
        let mut figures = format!("{first:>first_width$}");
        if has_second {
            figures += &format!("{second:>second_width$}");
        }
        let player = fit(&row.player, width.saturating_sub(figures.len()));
        Line::styled(player + &figures, row.style)
    })
}

/// The first three players, with the winner in the middle. It is empty unless a game of several
/// players is over and has a winner.
fn podium(results: &[pb::PlayerResult], width: usize, theme: &Theme) -> Vec<Line<'static>> {
    let step_width = width.saturating_sub(2) / 3;
    if results.len() < 2 || !results[0].won || step_width < MIN_STEP_WIDTH {
        return Vec::new();
    }
    let mut lines = Vec::new();
    for row in 0..PODIUM_ROWS {
        let step = |index| podium_step(results.get(index), row, step_width, theme);
        lines.push(Line::from(vec![step(1), " ".into(), step(0), " ".into(), step(2)]).centered());
    }
    lines.push(Line::default());
    lines
}

/// One row of the step on which a player stands. Each place starts one row lower than the
/// one before, with the name above the step.
fn podium_step(
    player: Option<&pb::PlayerResult>,
    row: usize,
    width: usize,
    theme: &Theme,
) -> Span<'static> {
    let Some(player) = player else {
        return Span::raw(" ".repeat(width));
    };
    let colour = theme.player(player.player_id);
    let (text, style) = match (row + 1).checked_sub(player.place as usize) {
        None => (String::new(), theme.base()),
        Some(0) => (
            fit(&player.name, width).trim_end().to_owned(),
            colour.bold(),
        ),
        Some(1) => (words::ordinal(player.place), theme.inverse(colour).bold()),
        Some(_) => (String::new(), theme.inverse(colour)),
    };
    let indent = " ".repeat(width.saturating_sub(text.width()) / 2);
    Span::styled(fit(&(indent + &text), width), style)
}
