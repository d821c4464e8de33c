//! Rows and columns.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Rect};
use ratatui::text::Line;
use ratatui::widgets::{Row, Table, Widget};
use sweepers_core::text::columns::Column;

/// A ratatui table whose columns are as wide as their entries. In too little room it is cut at the
/// right, where a plain one would squeeze every column.
pub struct Grid<'a> {
    columns: Vec<Column>,
    rows: Vec<Vec<Line<'a>>>,
}

impl<'a> Grid<'a> {
    pub fn new(
        columns: impl Into<Vec<Column>>,
        rows: impl IntoIterator<Item = Vec<Line<'a>>>,
    ) -> Self {
        Self {
            columns: columns.into(),
            rows: rows.into_iter().collect(),
        }
    }

    /// Each column's width, followed by that of the gap after it.
    fn widths(&self) -> Vec<usize> {
        let widest = |at: usize| {
            self.rows
                .iter()
                .filter_map(|row| row.get(at))
                .map(Line::width)
                .max()
                .unwrap_or(0)
        };
        let columns = self.columns.iter().enumerate();
        let mut widths: Vec<_> = columns
            .flat_map(|(at, column)| [column.width(widest(at)), column.gap])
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
        let mut room = area.width;
        let widths = self.widths().into_iter().map(|wanted| {
            let width = wanted.min(room.into()) as u16;
            room -= width;
            Constraint::Length(width)
        });
        let rows = self
            .rows
            .into_iter()
            .skip(first)
            .take(area.height.into())
            .map(|row| {
                let aligned = |(cell, column): (Line<'a>, &Column)| {
                    if column.is_right_aligned {
                        cell.right_aligned()
                    } else {
                        cell
                    }
                };
                Row::new(
                    row.into_iter()
                        .zip(&self.columns)
                        .map(aligned)
                        .flat_map(|cell| [cell, Line::default()]),
                )
            });
        Table::new(rows, widths)
            .column_spacing(0)
            .render(area, buffer);
    }
}
