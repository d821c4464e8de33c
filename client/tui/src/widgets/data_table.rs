//! A table with headings, in which one row is selected. It scrolls, and spreads over its area.

use crossterm::event::KeyCode;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Line;
use ratatui::widgets::Widget;
use sweepers_core::text::columns::Column;
use unicode_width::UnicodeWidthStr;

use super::buttons::click;
use super::frames::take_top;
use super::scrolling::{rows_moved, scrollbar};
use super::text::bar;
use crate::keys::Keymap;
use crate::theme::Theme;
use crate::ui::Input;

/// The columns that the pointer takes before a row.
const POINTER_WIDTH: u16 = 2;
const MIN_GAP: usize = 2;
const MAX_GAP: usize = 8;
/// The rows' bars are left out if they would be narrower than this.
const MIN_BAR_WIDTH: u16 = 12;

#[derive(Default)]
pub struct DataRow {
    /// A lone cell spans all the columns.
    pub cells: Vec<String>,
    /// The length of a bar after the cells, from 0 to 1.
    pub share: Option<f64>,
    /// Whether the row matters less than the others.
    pub is_dim: bool,
}

/// What an input asks of the table's owner.
pub enum TableAction {
    /// Open the row with this index.
    Open(usize),
    /// The heading of this column was clicked.
    Heading(usize),
}

#[derive(Default)]
pub struct DataTable {
    pub headings: Vec<String>,
    /// Says what the bars show.
    pub bar_heading: &'static str,
    columns: &'static [Column],
    pub rows: Vec<DataRow>,
    selected: usize,
    first_shown: usize,
    heading_area: Rect,
    rows_area: Rect,
    /// Where each column is, within the heading's row.
    column_areas: Vec<Rect>,
}

impl DataTable {
    pub fn new(headings: &[&str], columns: &'static [Column], rows: Vec<DataRow>) -> Self {
        Self {
            headings: headings.iter().map(|&heading| heading.to_owned()).collect(),
            columns,
            rows,
            ..Self::default()
        }
    }

    /// The index of the selected row, unless there are none.
    pub fn selected(&self) -> Option<usize> {
        (self.selected < self.rows.len()).then_some(self.selected)
    }

    pub fn select(&mut self, index: usize) {
        self.selected = index.min(self.rows.len().saturating_sub(1));
    }

    fn column_width(&self, index: usize) -> usize {
        let rows = self.rows.iter().filter(|row| row.cells.len() > 1);
        let cells = rows.filter_map(|row| row.cells.get(index));
        let widths = cells.chain(self.headings.get(index)).map(|it| it.width());
        widths.max().unwrap_or(0)
    }

    pub fn arrange(&mut self, mut area: Rect) {
        self.heading_area = take_top(&mut area, 1);
        self.rows_area = area;
        let min_first = (self.selected + 1).saturating_sub(area.height.max(1).into());
        self.first_shown = self.first_shown.clamp(min_first, self.selected);

        let widths: Vec<_> = (0..self.columns.len())
            .map(|it| self.column_width(it))
            .collect();
        let needed = usize::from(POINTER_WIDTH) + widths.iter().sum::<usize>();
        let spare = usize::from(area.width).saturating_sub(needed);
        // Bars get most of the spare width.
        let has_bars = self.rows.iter().any(|row| row.share.is_some());
        let for_gaps = if has_bars { spare / 4 } else { spare };
        let gap = (for_gaps / widths.len().max(1)).clamp(MIN_GAP, MAX_GAP);

        self.column_areas.clear();
        let right = usize::from(area.right());
        let mut start = usize::from(area.x + POINTER_WIDTH);
        for width in widths {
            let x = start.min(right);
            self.column_areas.push(Rect {
                x: x as u16,
                width: width.min(right - x) as u16,
                ..self.heading_area
            });
            start += width + gap;
        }
    }

    /// Moves the selection. Enter, Space or a click opens a row.
    pub fn input(&mut self, input: &Input, keys: &Keymap) -> Option<TableAction> {
        if let Some(rows) = rows_moved(input, keys, self.rows_area.height) {
            self.select(self.selected.saturating_add_signed(rows));
            return None;
        }
        if let Input::Key(key) = input
            && matches!(key.code, KeyCode::Enter | KeyCode::Char(' '))
        {
            return self.selected().map(TableAction::Open);
        }
        let position = click(input)?;
        if !self.rows_area.contains(position) {
            let column = self
                .column_areas
                .iter()
                .position(|it| it.contains(position));
            return column.map(TableAction::Heading);
        }
        let index = self.first_shown + usize::from(position.y - self.rows_area.y);
        self.rows.get(index)?;
        self.selected = index;
        Some(TableAction::Open(index))
    }

    /// Draws the table. The scrollbar goes on the frame, one column of padding to its right.
    pub fn draw(&self, theme: &Theme, buffer: &mut Buffer) {
        if self.rows.iter().any(|row| row.cells.len() > 1) {
            buffer.set_style(self.heading_area, theme.dim().bold());
            self.draw_cells(&self.headings, self.heading_area, buffer);
            if let Some(area) = self.bar_area(self.heading_area) {
                Line::raw(self.bar_heading).render(area, buffer);
            }
        }
        let shown = self.rows.iter().enumerate().skip(self.first_shown);
        for ((index, row), area) in shown.zip(self.rows_area.rows()) {
            if index == self.selected {
                buffer.set_style(area, theme.selected_row());
                Line::raw(theme.glyphs.pointer.to_string()).render(area, buffer);
            } else if row.is_dim {
                buffer.set_style(area, theme.dim());
            }
            self.draw_cells(&row.cells, area, buffer);
            if let Some((share, area)) = row.share.zip(self.bar_area(area)) {
                Line::from_iter(bar(theme, share, area.width.into(), theme.good()))
                    .render(area, buffer);
            }
        }
        let track = Rect {
            x: self.rows_area.right() + 1,
            width: 1,
            ..self.rows_area
        };
        scrollbar(self.first_shown, self.rows.len(), track, theme, buffer);
    }

    fn draw_cells(&self, cells: &[String], row: Rect, buffer: &mut Buffer) {
        if let [label] = cells {
            let area = Rect {
                x: row.x + POINTER_WIDTH,
                ..row
            };
            return Line::raw(label).render(area.intersection(row), buffer);
        }
        for ((cell, column), &area) in cells.iter().zip(self.columns).zip(&self.column_areas) {
            let area = Rect {
                y: row.y,
                height: row.height,
                ..area
            };
            if column.is_right_aligned {
                Line::raw(cell).right_aligned().render(area, buffer);
            } else {
                Line::raw(cell).render(area, buffer);
            }
        }
    }

    /// The part of `row` that is left for a bar, if that is wide enough.
    fn bar_area(&self, row: Rect) -> Option<Rect> {
        let x = self.column_areas.last()?.right() + MIN_GAP as u16;
        let width = row.right().saturating_sub(x);
        (width >= MIN_BAR_WIDTH).then_some(Rect { x, width, ..row })
    }
}
