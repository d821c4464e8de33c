//! The chat panel, and the panel of events such as joins. Both show lines of the room's log.

use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Rect};
use ratatui::text::Line;
use sweepers_api::{View, pb};
use sweepers_core::text::words;

use crate::game::layout::GameLayout;
use crate::theme::Theme;
use crate::widgets::{highlighted, lines, section};

/// A panel with fewer rows than this is drawn without a frame.
const MIN_FRAMED_ROWS: u16 = 4;

#[derive(Default)]
pub struct Logs {
    pub muted: bool,
    /// How many of the latest lines of chat are scrolled out of view.
    scrolled: usize,
}

fn is_chat(line: &pb::LogLine) -> bool {
    line.kind() == pb::LogKind::Chat
}

impl Logs {
    /// Scrolls the chat towards older lines, or towards newer ones if `by` is negative.
    pub fn scroll(&mut self, view: &View, by: isize) {
        let oldest = view
            .log()
            .iter()
            .filter(|line| is_chat(line))
            .count()
            .saturating_sub(1);
        self.scrolled = self.scrolled.saturating_add_signed(by).min(oldest);
    }

    /// Accounts for new lines of chat, so that somebody who is reading older ones stays where they
    /// are.
    pub fn keep_scroll_position(&mut self, delta: &pb::Delta) {
        if self.scrolled > 0 {
            self.scrolled += delta.log.iter().filter(|line| is_chat(line)).count();
        }
    }

    pub fn draw(&self, view: &View, theme: &Theme, layout: &GameLayout, buffer: &mut Buffer) {
        let title = match self.scrolled {
            _ if self.muted => "Chat, hidden".to_owned(),
            0 => "Chat".to_owned(),
            newer => format!("Chat, {newer} newer"),
        };
        let latest_first = || view.log().iter().rev();
        // If the events have no panel of their own, they are mixed in with the chat.
        let includes_events = layout.events.is_empty() && self.scrolled == 0;
        let chat_lines = latest_first().filter(|line| {
            if is_chat(line) {
                !self.muted
            } else {
                includes_events
            }
        });
        draw_log(
            &title,
            chat_lines.skip(self.scrolled),
            theme,
            layout.chat,
            buffer,
        );
        draw_log(
            "Events",
            latest_first().filter(|line| !is_chat(line)),
            theme,
            layout.events,
            buffer,
        );
    }
}

/// Draws as many of the latest lines as fit, the newest at the bottom.
fn draw_log<'a>(
    title: &str,
    latest_first: impl Iterator<Item = &'a pb::LogLine>,
    theme: &Theme,
    area: Rect,
    buffer: &mut Buffer,
) {
    if area.is_empty() {
        return;
    }
    let inside = if area.height >= MIN_FRAMED_ROWS {
        section(theme, title, area, buffer)
    } else {
        area.inner(Margin::new(1, 0))
    };
    let rows = latest_first.flat_map(|line| rows_of(line, theme, inside.width).into_iter().rev());
    let rows: Vec<_> = rows.take(inside.height.into()).collect();
    lines(rows.into_iter().rev(), inside, buffer);
}

/// Wraps one line of the log, with the name in its player's colour.
fn rows_of(line: &pb::LogLine, theme: &Theme, width: u16) -> Vec<Line<'static>> {
    let Some(predicate) = words::log_action(line) else {
        return Vec::new();
    };
    let text = format!("{}{predicate}", line.name);
    let style = if is_chat(line) {
        theme.base()
    } else {
        theme.dim()
    };
    let mut rows = highlighted(
        &text,
        width.saturating_sub(1),
        style,
        0..line.name.len(),
        theme.player(line.player_id),
    );
    // Continuation rows are indented, so that nobody can fake a line by another player.
    for row in rows.iter_mut().skip(1) {
        row.spans.insert(0, " ".into());
    }
    rows
}
