//! The top line: the rules on the left, and the counters, the clock and the smiley on the right.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use sweepers_api::pb;
use sweepers_core::room::modes;
use sweepers_core::room::situation;
use sweepers_core::text::words;
use sweepers_game::Phase;

use crate::game::board::MouseState;
use crate::game::state::RoomState;
use crate::theme::Theme;

const SMILEY_WIDTH: u16 = 4;

/// Where the smiley is. A click on it restarts the game, as in the classic Minesweeper.
pub fn smiley_area(header: Rect) -> Rect {
    Rect {
        x: header.right().saturating_sub(SMILEY_WIDTH),
        width: SMILEY_WIDTH,
        ..header
    }
    .intersection(header)
}

/// The left and the right part of the header, to be drawn in this order on one row of `width`.
pub fn lines(
    state: &RoomState,
    mouse: &MouseState,
    theme: &Theme,
    width: u16,
) -> [Line<'static>; 2] {
    let mut right = Line::from(counters(state, theme));
    right.push_span(" ");
    if state.role.plays() {
        right.push_span(smiley(state, mouse, theme));
    }

    // The counters matter more, so a rule that does not fit before them is left out.
    let mut free = usize::from(width).saturating_sub(right.width() + 2);
    let mut left = Vec::new();
    for (index, rule) in rules(state).into_iter().enumerate() {
        let spans = if index == 0 {
            vec![Span::styled(format!(" {rule}"), theme.accent().bold())]
        } else {
            vec![
                Span::styled(theme.glyphs.separator, theme.dim()),
                Span::raw(rule),
            ]
        };
        let needed: usize = spans.iter().map(Span::width).sum();
        if needed <= free {
            free -= needed;
            left.extend(spans);
        }
    }
    if right.width() <= width.into() {
        right = right.right_aligned();
    }
    [left.into(), right]
}

/// The stage's number, the rules and the room's name, as far as each applies.
fn rules(state: &RoomState) -> Vec<String> {
    if state.lesson.is_some() {
        return vec!["tutorial".to_owned()];
    }
    let view = &state.view;
    let settings = view.settings();
    let mut parts = Vec::new();
    if settings.stages > 0 {
        parts.push(format!(
            "stage {} of {}",
            view.progress().round,
            settings.stages
        ));
    }
    // The header shows the current stage and the lives that are left, so neither is listed as a
    // rule.
    parts.extend(words::each_rule(&pb::Settings {
        stages: 0,
        lives: 0,
        ..settings
    }));
    if !situation::is_solo(view) && !view.room().is_empty() && state.role.invitation().is_some() {
        parts.push(view.room().to_owned());
    }
    parts
}

/// The mines, safe cells and lives that are left, and the clock.
fn counters(state: &RoomState, theme: &Theme) -> Vec<Span<'static>> {
    let view = &state.view;
    let mut spans = Vec::new();
    let mut add = |label: &'static str, value: String| {
        spans.push(Span::styled(label, theme.dim()));
        spans.push(Span::styled(value, theme.strong()));
    };
    let mines_left = if situation::is_cleared(view) {
        0
    } else {
        view.mines_left()
    };
    add("mines ", mines_left.to_string());
    add("  safe ", modes::current(view).safe_left(view).to_string());
    if view.settings().lives > 0 {
        add("  lives ", view.progress().lives.to_string());
    }
    let clock = if view.phase().is_over() {
        words::final_time(state.elapsed_ms())
    } else {
        words::clock(state.elapsed_ms())
    };
    add("  ", clock);
    spans
}

fn smiley(state: &RoomState, mouse: &MouseState, theme: &Theme) -> Span<'static> {
    let view = &state.view;
    let has_lost = view.phase() == Phase::Lost || view.me().is_some_and(|me| me.out);
    let (smiley, style) = if situation::has_won(view) {
        ("B)", theme.good())
    } else if has_lost {
        ("X(", theme.bad())
    } else if mouse.held().is_some() {
        (":o", theme.accent())
    } else {
        (":)", theme.accent())
    };
    Span::styled(format!(" {smiley} "), theme.inverse(style).bold())
}
