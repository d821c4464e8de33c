//! The result of a solo or co-op game: the winning time in large digits, any record, and figures.

use ratatui::text::{Line, Span};
use sweepers_core::room::situation;
use sweepers_core::text::words;
use sweepers_game::Performance;

use super::{CardSpace, ResultCard};
use crate::game::panels::banner::Banner;
use crate::game::state::RoomState;
use crate::theme::Theme;
use crate::widgets::{fact, large_text};

/// From this time on, the large digits show no tenths.
const LONG_GAME_MS: u64 = 100_000;

pub fn card(
    state: &RoomState,
    banner: &Banner,
    performance: Option<&Performance>,
    theme: &Theme,
    space: CardSpace,
) -> ResultCard {
    let figures = figures(state, performance);
    let figures = figures
        .iter()
        .map(|(label, value)| fact(label, value, space.width, theme));
    if !situation::is_cleared(&state.view) {
        return ResultCard {
            title: "Game over".to_owned(),
            rows: figures.collect(),
        };
    }

    let honour = match &banner.record {
        Some(record) if record.rank == 1 => Some(" NEW RECORD "),
        Some(_) => Some(" PERSONAL BEST "),
        None if banner.best.is_some_and(|best| best.is_beaten()) => Some(" PERSONAL BEST "),
        None => None,
    };
    let mut rows = Vec::new();
    if let Some(honour) = honour {
        let style = theme.inverse(theme.accent()).bold();
        rows.push(Line::from(Span::styled(honour, style)).centered());
    }
    rows.push(Line::default());
    rows.extend(figures);

    let elapsed_ms = state.elapsed_ms();
    let mut seconds = (elapsed_ms / 1_000).to_string();
    if elapsed_ms < LONG_GAME_MS {
        seconds += &format!(".{}", elapsed_ms % 1_000 / 100);
    }
    let style = if honour.is_some() {
        theme.accent()
    } else {
        theme.good()
    };
    let fits = |digits: &Vec<Line>| {
        digits[0].width() <= space.width.into() && digits.len() + rows.len() < space.height
    };
    let mut sizes = [2, 1]
        .into_iter()
        .map(|size| large_text(theme, &seconds, size, |_| style));
    let rows = match sizes.find(fits) {
        Some(digits) => [
            digits,
            vec![Line::styled("seconds", theme.dim()).centered()],
            rows,
        ]
        .concat(),
        None => rows,
    };
    let title = if state.is_replay() || state.view.me().is_none() {
        "Cleared"
    } else {
        "You won!"
    };
    ResultCard {
        title: title.to_owned(),
        rows,
    }
}

fn figures(state: &RoomState, performance: Option<&Performance>) -> Vec<(&'static str, String)> {
    let mut figures = vec![("Time", words::final_time(state.elapsed_ms()))];
    let Some(performance) = performance else {
        return figures;
    };
    let Performance {
        bbbv, bbbv_solved, ..
    } = performance;
    figures.push(if bbbv_solved == bbbv {
        ("3BV", bbbv.to_string())
    } else {
        ("3BV", format!("{bbbv_solved} of {bbbv}"))
    });
    if let Some(speed) = performance.speed() {
        figures.push(("3BV/s", format!("{speed:.2}")));
    }
    if let Some(efficiency) = performance.efficiency() {
        figures.push(("Efficiency", format!("{:.0}%", 100.0 * efficiency)));
    }
    figures
}
