//! The whole of a board that scrolls, with the part in view marked.

use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Position, Rect};
use ratatui::widgets::Widget;
use sweepers_api::View;
use sweepers_game::Size;

use crate::cells::Viewport;
use crate::theme::Theme;
use crate::widgets::frame;

const TALLEST: u16 = 10;
/// Cells looked at along each side of one spot, so that a huge board costs no more than a large one.
const SAMPLES: u32 = 4;

pub struct Minimap {
    /// With its frame.
    area: Rect,
    size: Size,
}

impl Minimap {
    /// `None` if there is no room for one.
    pub fn at_bottom_of(side: Rect, size: Size) -> Option<Self> {
        let (most_columns, most_rows) = (
            side.width.saturating_sub(3),
            (side.height / 2).saturating_sub(2).min(TALLEST),
        );
        if most_columns == 0 || most_rows == 0 {
            return None;
        }
        // A spot is half as wide as it is high.
        let cells_a_row = size
            .height()
            .div_ceil(most_rows.into())
            .max((2 * size.width()).div_ceil(most_columns.into()));
        let (columns, rows) = (
            (2 * size.width()).div_ceil(cells_a_row),
            size.height().div_ceil(cells_a_row),
        );
        let area = Rect::new(
            side.x,
            side.bottom() - rows as u16 - 2,
            columns as u16 + 2,
            rows as u16 + 2,
        );
        Some(Self { area, size })
    }

    pub fn height(&self) -> u16 {
        self.area.height
    }

    fn map(&self) -> Rect {
        self.area.inner(Margin::new(1, 1))
    }

    /// The cell that a click on the map stands for.
    pub fn clicked(
        &self,
        MouseEvent {
            kind, column, row, ..
        }: MouseEvent,
    ) -> Option<(u32, u32)> {
        let middle = |at: u16, length: u16, cells: u32| {
            (2 * u32::from(at) + 1) * cells / (2 * u32::from(length))
        };
        let (map, size) = (self.map(), self.size);
        (kind == MouseEventKind::Down(MouseButton::Left)
            && map.contains(Position::new(column, row)))
        .then(|| {
            (
                middle(column - map.x, map.width, size.width()),
                middle(row - map.y, map.height, size.height()),
            )
        })
    }

    pub fn draw(&self, view: &View, viewport: &Viewport, theme: &Theme, buffer: &mut Buffer) {
        frame(theme).render(self.area, buffer);
        let (map, size) = (self.map(), self.size);
        let (origin, span) = (viewport.origin, viewport.span());
        let share = |spot: u32, spots: u32, cells: u32| {
            spot * cells / spots..((spot + 1) * cells).div_ceil(spots)
        };
        for position in map.positions() {
            let xs = share((position.x - map.x).into(), map.width.into(), size.width());
            let ys = share(
                (position.y - map.y).into(),
                map.height.into(),
                size.height(),
            );
            let in_view = xs.start < origin.0 + span.0
                && origin.0 < xs.end
                && ys.start < origin.1 + span.1
                && origin.1 < ys.end;
            let sampled = |range: std::ops::Range<u32>| {
                range
                    .clone()
                    .step_by(range.len().div_ceil(SAMPLES as usize))
            };
            let cells: Vec<_> = sampled(ys)
                .flat_map(|y| sampled(xs.clone()).filter_map(move |x| size.cell(x, y)))
                .collect();
            let done = cells
                .iter()
                .filter(|&&cell| !view.tile(cell).can_open())
                .count();
            let shade = theme.glyphs.shades[if done == cells.len() {
                3
            } else {
                (2 * done).div_ceil(cells.len())
            }];
            let style = if in_view {
                theme.inverse(theme.accent())
            } else {
                theme.dim()
            };
            buffer
                .cell_mut(position)
                .map(|spot| spot.set_char(shade).set_style(style));
        }
    }
}
