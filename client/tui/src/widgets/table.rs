//! A table of text whose columns are sized to their contents.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Rect};
use ratatui::text::Line;
use ratatui::widgets::{Row, Table, Widget};
use sweepers_core::text::columns::Column;

/// A table that is cut off at the right when it lacks room. ratatui's own would squeeze every
/// column instead.
pub struct TextTable<'a> {
    columns: Vec<Column>,
    rows: Vec<Vec<Line<'a>>>,
}

impl<'a> TextTable<'a> {
    pub fn new(
        columns: impl Into<Vec<Column>>,
        rows: impl IntoIterator<Item = Vec<Line<'a>>>,
    ) -> Self {
        Self {
            columns: columns.into(),
            rows: rows.into_iter().collect(),
        }
    }

    /// The widths of the columns, alternating with those of the gaps between them.
    fn widths(&self) -> Vec<usize> {
        let widest = |index: usize| {
            self.rows
                .iter()
                .filter_map(|row| row.get(index))
                .map(Line::width)
                .max()
                .unwrap_or(0)
        };
        let columns = self.columns.iter().enumerate();
        let mut widths: Vec<_> = columns
            .flat_map(|(index, column)| [column.width(widest(index)), column.gap])
            .collect();
        widths.pop();
        widths
    }

    pub fn width(&self) -> usize {
        self.widths().iter().sum()
    }

    pub fn height(&self) -> usize {
        self.rows.len()
    }

    /// Draws the rows from `first` on.
    pub fn draw(self, first: usize, area: Rect, buffer: &mut Buffer) {
        let mut remaining = area.width;
        let widths = self.widths().into_iter().map(|wanted| {
            let width = wanted.min(remaining.into()) as u16;
            remaining -= width;
            Constraint::Length(width)
        });
        let mut rows = Vec::new();
        for row in self.rows.into_iter().skip(first).take(area.height.into()) {
            let mut cells = Vec::new();
            for (cell, column) in row.into_iter().zip(&self.columns) {
                cells.push(if column.is_right_aligned {
                    cell.right_aligned()
                } else {
                    cell
                });
                // Gaps differ in width, so each is an empty column of its own.
                cells.push(Line::default());
            }
            rows.push(Row::new(cells));
        }
        Table::new(rows, widths)
            .column_spacing(0)
            .render(area, buffer);
    }
}
