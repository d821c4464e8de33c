//! What has been said, and apart from it what has happened.

use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Rect};
use ratatui::text::Line;
use sweepers_api::{View, pb};
use sweepers_core::text::words;

use super::layout::Areas;
use crate::theme::Theme;
use crate::widgets::{highlighted, lines, section};

/// A lower area has no room for a frame.
const FRAMED_FROM: u16 = 4;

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
    /// Towards older lines, or with a negative number towards the latest.
    pub fn scroll(&mut self, view: &View, by: isize) {
        let oldest = view
            .log()
            .iter()
            .filter(|line| is_chat(line))
            .count()
            .saturating_sub(1);
        self.scrolled = self.scrolled.saturating_add_signed(by).min(oldest);
    }

    /// Somebody who is reading older lines stays where they are.
    pub fn follow(&mut self, delta: &pb::Delta) {
        if self.scrolled > 0 {
            self.scrolled += delta.log.iter().filter(|line| is_chat(line)).count();
        }
    }

    pub fn draw(&self, view: &View, theme: &Theme, areas: &Areas, buffer: &mut Buffer) {
        let title = match self.scrolled {
            _ if self.muted => "Chat, muted".to_owned(),
            0 => "Chat".to_owned(),
            newer => format!("Chat, {newer} newer"),
        };
        let latest_first = || view.log().iter().rev();
        // Where events have no place of their own, they go between the lines of chat.
        let has_events = areas.events.is_empty() && self.scrolled == 0;
        let said = latest_first().filter(|line| {
            if is_chat(line) {
                !self.muted
            } else {
                has_events
            }
        });
        draw_log(&title, said.skip(self.scrolled), theme, areas.chat, buffer);
        draw_log(
            "Events",
            latest_first().filter(|line| !is_chat(line)),
            theme,
            areas.events,
            buffer,
        );
    }
}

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
    let inside = if area.height >= FRAMED_FROM {
        section(theme, title, area, buffer)
    } else {
        area.inner(Margin::new(1, 0))
    };
    let rows = latest_first.flat_map(|line| rows_of(line, theme, inside.width).into_iter().rev());
    let rows: Vec<_> = rows.take(inside.height.into()).collect();
    lines(rows.into_iter().rev(), inside, buffer);
}

fn rows_of(line: &pb::LogLine, theme: &Theme, width: u16) -> Vec<Line<'static>> {
    let Some(deed) = words::deed(line) else {
        return Vec::new();
    };
    let (text, style) = (
        format!("{}{deed}", line.name),
        if is_chat(line) {
            theme.base()
        } else {
            theme.dim()
        },
    );
    let mut rows = highlighted(
        &text,
        width.saturating_sub(1),
        style,
        0..line.name.len(),
        theme.player(line.player_id),
    );
    // Indented, so that nobody can make a line look like another player's.
    rows.iter_mut()
        .skip(1)
        .for_each(|row| row.spans.insert(0, " ".into()));
    rows
}
