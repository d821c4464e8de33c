//! A small map of a board that does not fit on the screen. It shows how far each region is cleared,
//! and which part is in view. Each of its characters stands for a block of cells.

use std::ops::Range;

use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Position, Rect};
use ratatui::style::Style;
use ratatui::widgets::Widget;
use sweepers_api::View;
use sweepers_game::{Cell, Size};

use crate::cells::Viewport;
use crate::theme::Theme;
use crate::widgets::frame;

/// The most rows that the map has, without its frame.
const MAX_ROWS: u16 = 10;
/// How many cells are looked at along each side of a block, so that a huge board costs no more to
/// draw than a large one.
const SAMPLES_PER_SIDE: u32 = 4;

pub struct Minimap {
    /// Includes the frame.
    area: Rect,
    size: Size,
}

impl Minimap {
    /// `None` if there is no room for one.
    pub fn at_bottom_of(side: Rect, size: Size) -> Option<Self> {
        let max_columns = side.width.saturating_sub(3);
        let max_rows = (side.height / 2).saturating_sub(2).min(MAX_ROWS);
        if max_columns == 0 || max_rows == 0 {
            return None;
        }
        // A character is half as wide as it is high, so a column covers half as many cells as a
        // row.
        let cells_per_row = size
            .height()
            .div_ceil(max_rows.into())
            .max((2 * size.width()).div_ceil(max_columns.into()));
        let columns = (2 * size.width()).div_ceil(cells_per_row);
        let rows = size.height().div_ceil(cells_per_row);
        let area = Rect::new(
            side.x,
            side.bottom() - rows as u16 - 2,
            columns as u16 + 2,
            rows as u16 + 2,
        );
        Some(Self { area, size })
    }

    pub fn area(&self) -> Rect {
        self.area
    }

    /// The area inside the frame.
    fn map(&self) -> Rect {
        self.area.inner(Margin::new(1, 1))
    }

    /// If `event` is a click on the map, returns the cell in the middle of the clicked block.
    pub fn clicked(&self, event: MouseEvent) -> Option<(u32, u32)> {
        let map = self.map();
        let is_click = event.kind == MouseEventKind::Down(MouseButton::Left);
        if !is_click || !map.contains(Position::new(event.column, event.row)) {
            return None;
        }
        let middle = |block: u16, blocks: u16, cells: u32| {
            (2 * u32::from(block) + 1) * cells / (2 * u32::from(blocks))
        };
        let x = middle(event.column - map.x, map.width, self.size.width());
        let y = middle(event.row - map.y, map.height, self.size.height());
        Some((x, y))
    }

    pub fn draw(&self, view: &View, viewport: &Viewport, theme: &Theme, buffer: &mut Buffer) {
        frame(theme).render(self.area, buffer);
        let map = self.map();
        let (left, top) = viewport.origin;
        let (columns, rows) = viewport.span();
        for position in map.positions() {
            let xs = block_range(position.x - map.x, map.width, self.size.width());
            let ys = block_range(position.y - map.y, map.height, self.size.height());
            let is_in_view =
                xs.start < left + columns && left < xs.end && ys.start < top + rows && top < ys.end;
            let style = if is_in_view {
                theme.inverse(theme.accent())
            } else {
                theme.dim()
            };
            let shade = theme.glyphs.shades[self.shade_index(view, xs, ys)];
            if let Some(target) = buffer.cell_mut(position) {
                target.set_char(shade).set_style(style);
            }
        }
    }

    /// Marks the block in which a partner points at `cell`, which may be out of view.
    pub fn draw_ping(&self, cell: Cell, style: Style, buffer: &mut Buffer) {
        let map = self.map();
        let (x, y) = self.size.xy(cell);
        let column = map.x + (x * u32::from(map.width) / self.size.width()) as u16;
        let row = map.y + (y * u32::from(map.height) / self.size.height()) as u16;
        if let Some(target) = buffer.cell_mut((column, row)) {
            target.set_char('!').set_style(style);
        }
    }

    /// How much of a block is opened or flagged: 0 for none, 1 for up to half, 2 for more, and 3
    /// for all.
    fn shade_index(&self, view: &View, xs: Range<u32>, ys: Range<u32>) -> usize {
        let sample = |range: &Range<u32>| {
            range
                .clone()
                .step_by(range.len().div_ceil(SAMPLES_PER_SIDE as usize))
        };
        let mut total = 0_usize;
        let mut done = 0_usize;
        for y in sample(&ys) {
            for cell in sample(&xs).filter_map(|x| self.size.cell(x, y)) {
                total += 1;
                if !view.tile(cell).can_open() {
                    done += 1;
                }
            }
        }
        if done == total {
            3
        } else {
            (2 * done).div_ceil(total)
        }
    }
}

/// The cells that one block covers, along an axis with so many `blocks` and `cells`.
fn block_range(block: u16, blocks: u16, cells: u32) -> Range<u32> {
    let block = u32::from(block);
    let blocks = u32::from(blocks);
    block * cells / blocks..((block + 1) * cells).div_ceil(blocks)
}
