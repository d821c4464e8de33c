//! What stands around the world's board: the top line, and the panels at its side.

use std::collections::VecDeque;

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::Widget;
use sweepers_core::text::columns::Column;
use sweepers_core::world::WorldSession;
use sweepers_game::world::{AREA, WorldCell};

use super::scenery::seat;
use crate::theme::Theme;
use crate::widgets::{Grid, bar, lines, section, wrap};

const SIDE_FROM: u16 = 110;
const SIDE_WIDTH: u16 = 30;
const BAR_WIDTH: usize = 10;
const DIGGERS: [Column; 2] = [Column::left(15).fixed(), Column::right(10)];

#[derive(Clone, Copy, Default)]
pub struct Areas {
    pub header: Rect,
    /// All between the header and the status.
    pub middle: Rect,
    pub board: Rect,
    pub minimap: Rect,
    diggers: Rect,
    events: Rect,
    pub status: Rect,
    pub footer: Rect,
}

impl Areas {
    pub fn of(window: Rect) -> Self {
        let (line, rest) = (Constraint::Length(1), Constraint::Fill(1));
        let [header, middle, status, footer] =
            Layout::vertical([line, rest, line, line]).areas(window);
        let side = if window.width >= SIDE_FROM {
            SIDE_WIDTH
        } else {
            0
        };
        let [board, side] = Layout::horizontal([rest, Constraint::Length(side)]).areas(middle);
        let [minimap, diggers, events] =
            Layout::vertical([4, 3, 4].map(Constraint::Fill)).areas(side);
        let [header, status, footer] =
            [header, status, footer].map(|row| row.inner(Margin::new(1, 0)));
        Self {
            header,
            middle,
            board,
            minimap,
            diggers,
            events,
            status,
            footer,
        }
    }
}

/// `right` goes first, so that a narrow window keeps it.
pub fn header(left: Line, right: Line, area: Rect, buffer: &mut Buffer) {
    let room = area.width.saturating_sub(right.width() as u16 + 1);
    right.right_aligned().render(area, buffer);
    left.render(
        Rect {
            width: room,
            ..area
        },
        buffer,
    );
}

pub fn title(text: &'static str, theme: &Theme) -> Line<'static> {
    Line::from(Span::styled(text, theme.accent().bold()))
}

/// Where the cursor is, and how far its sector has come.
pub fn whereabouts(session: &WorldSession, cursor: WorldCell, theme: &Theme) -> Line<'static> {
    let (mut line, gap) = (title("The world", theme), || {
        Span::styled(theme.glyphs.separator, theme.dim())
    });
    line.extend([
        gap(),
        Span::raw(cursor.to_string()),
        gap(),
        Span::raw(format!("sector {} ", cursor.sector())),
    ]);
    match session.terrain().hidden_in(cursor.sector()) {
        None => line.push_span(Span::styled("sleeps", theme.dim())),
        Some(0) => line.push_span(Span::styled("cleared", theme.good())),
        Some(hidden) => {
            line.extend(bar(
                theme,
                1.0 - hidden as f64 / f64::from(AREA),
                BAR_WIDTH,
                theme.accent(),
            ));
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

/// Without the minimap's inside. `events` has the latest first.
pub fn side(
    areas: &Areas,
    session: &WorldSession,
    cursor: WorldCell,
    events: &VecDeque<String>,
    theme: &Theme,
    buffer: &mut Buffer,
) {
    section(theme, "Around you", areas.minimap, buffer);
    let (inside, others) = (
        section(theme, "Digging now", areas.diggers, buffer),
        session.nearby.around(cursor),
    );
    if others.is_empty() {
        lines([Line::styled("Nobody else.", theme.dim())], inside, buffer);
    }
    let rows = others.into_iter().take(inside.height.into()).map(|other| {
        vec![
            Line::styled(&other.name, theme.player(seat(other.id))),
            Line::styled(other.spot().to_string(), theme.dim()),
        ]
    });
    Grid::new(DIGGERS, rows).draw(0, inside, buffer);
    let inside = section(theme, "Events", areas.events, buffer);
    let rows = events.iter().enumerate().flat_map(|(age, text)| {
        let style = if age == 0 { theme.base() } else { theme.dim() };
        wrap(text, inside.width)
            .into_iter()
            .map(move |row| Line::styled(row, style))
    });
    lines(rows, inside, buffer);
}
