//! The layout of the world's screen, and what surrounds its board: the header and the side panels.

use std::collections::VecDeque;

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::Widget;
use sweepers_core::text::columns::Column;
use sweepers_core::world::WorldSession;
use sweepers_game::world::{AREA, WorldCell};

use super::board_painter::colour_id;
use crate::theme::Theme;
use crate::widgets::{LogEntry, TextTable, bar, draw_log, lines, section, wrap_styled};

/// A narrower window has no side panels.
const MIN_WIDTH_FOR_SIDE: u16 = 110;
const SIDE_WIDTH: u16 = 30;
const BAR_WIDTH: usize = 10;
const DIGGER_COLUMNS: [Column; 2] = [Column::left(15).fixed(), Column::right(10)];

/// Where each part of the world's screen is.
#[derive(Clone, Copy, Default)]
pub struct WorldLayout {
    pub header: Rect,
    /// The map and its legend fill everything between the header and the status line.
    pub map: Rect,
    pub legend: Rect,
    pub board: Rect,
    pub minimap: Rect,
    diggers: Rect,
    events: Rect,
    chat: Rect,
    pub status: Rect,
    pub footer: Rect,
}

impl WorldLayout {
    /// The list of other players and the chat are left out unless `has_company`.
    pub fn of(window: Rect, has_company: bool) -> Self {
        let line = Constraint::Length(1);
        let rest = Constraint::Fill(1);
        let [header, body, status, footer] =
            Layout::vertical([line, rest, line, line]).areas(window);
        let side_width = if window.width >= MIN_WIDTH_FOR_SIDE {
            SIDE_WIDTH
        } else {
            0
        };
        let [board, side] = Layout::horizontal([rest, Constraint::Length(side_width)]).areas(body);
        let digger_rows = if has_company { side.height / 5 } else { 0 };
        let chat_rows = if has_company { side.height / 4 } else { 0 };
        let [minimap, diggers, events, chat] = Layout::vertical([
            Constraint::Length(side.height * 2 / 5),
            Constraint::Length(digger_rows),
            rest,
            Constraint::Length(chat_rows),
        ])
        .areas(side);
        let [map, legend] = Layout::vertical([rest, Constraint::Length(2)]).areas(body);
        let [header, legend, status, footer] =
            [header, legend, status, footer].map(|row| row.inner(Margin::new(1, 0)));
        Self {
            header,
            map,
            legend,
            board,
            minimap,
            diggers,
            events,
            chat,
            status,
            footer,
        }
    }
}

/// Draws two lines on one row. In a narrow window, `left` is cut off so that `right` stays whole.
pub fn draw_header(left: Line, right: Line, area: Rect, buffer: &mut Buffer) {
    let left_width = area.width.saturating_sub(right.width() as u16 + 1);
    right.right_aligned().render(area, buffer);
    left.render(
        Rect {
            width: left_width,
            ..area
        },
        buffer,
    );
}

pub fn title(text: &'static str, theme: &Theme) -> Line<'static> {
    Line::from(Span::styled(text, theme.accent().bold()))
}

/// The header's text: where the cursor is, and how much of its sector is open.
pub fn location(session: &WorldSession, cursor: WorldCell, theme: &Theme) -> Line<'static> {
    let separator = || Span::styled(theme.glyphs.separator, theme.dim());
    let mut line = title("The world", theme);
    line.extend([
        separator(),
        Span::raw(cursor.to_string()),
        separator(),
        Span::raw("this sector "),
    ]);
    match session.terrain().hidden_in(cursor.sector()) {
        None => line.push_span(Span::styled("is locked", theme.dim())),
        Some(0) => line.push_span(Span::styled("is cleared", theme.good())),
        Some(hidden) => {
            let open_share = 1.0 - hidden as f64 / f64::from(AREA);
            line.extend(bar(theme, open_share, BAR_WIDTH, theme.accent()));
            line.push_span(Span::styled(format!(" {hidden} hidden"), theme.dim()));
        }
    }
    line
}

pub fn score(session: &WorldSession, theme: &Theme) -> Line<'static> {
    Line::from(vec![
        Span::styled("score ", theme.dim()),
        Span::styled(session.score.to_string(), theme.strong()),
    ])
}

/// Draws the side panels. The minimap gets only its frame here. `events` has the latest first.
pub fn draw_side(
    layout: &WorldLayout,
    session: &WorldSession,
    cursor: WorldCell,
    events: &VecDeque<String>,
    theme: &Theme,
    buffer: &mut Buffer,
) {
    section(theme, "Around you", layout.minimap, buffer);
    draw_diggers(layout.diggers, session, cursor, theme, buffer);
    draw_events(layout.events, events, theme, buffer);
    let said = session.chat.lines().rev().map(|line| LogEntry {
        player: colour_id(line.digger_id),
        name: &line.name,
        rest: format!(": {}", line.text),
        style: theme.base(),
    });
    draw_log("Chat", said, theme, layout.chat, buffer);
}

fn draw_diggers(
    area: Rect,
    session: &WorldSession,
    cursor: WorldCell,
    theme: &Theme,
    buffer: &mut Buffer,
) {
    let inside = section(theme, "Other players", area, buffer);
    let others = session.nearby.around(cursor);
    let rows = others.into_iter().take(inside.height.into()).map(|other| {
        vec![
            Line::styled(&other.name, theme.player(colour_id(other.id))),
            Line::styled(
                format!("{} away", other.cell().distance(cursor)),
                theme.dim(),
            ),
        ]
    });
    TextTable::new(DIGGER_COLUMNS, rows).draw(0, inside, buffer);
}

fn draw_events(area: Rect, events: &VecDeque<String>, theme: &Theme, buffer: &mut Buffer) {
    let inside = section(theme, "Events", area, buffer);
    let rows = events.iter().enumerate().flat_map(|(index, text)| {
        let style = if index == 0 {
            theme.base()
        } else {
            theme.dim()
        };
        wrap_styled(text, inside.width, style)
    });
    lines(rows, inside, buffer);
}
