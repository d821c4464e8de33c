//! Lays out rows of cells as text, with the coordinates along the top and the left.

use std::fmt::Write;

/// Lays out a grid whose top left cell is at 0, 0. Each row has one character for each cell.
pub fn grid(rows: &[String]) -> String {
    grid_from((0, 0), rows)
}

/// Lays out a grid whose top left cell has the given coordinates.
pub fn grid_from((left, top): (i32, i32), rows: &[String]) -> String {
    let row_labels = labels(top, rows.len());
    let column_labels = labels(left, rows.first().map_or(0, String::len));
    let margin = row_labels.first().map_or(0, String::len);
    let heading_lines = column_labels.first().map_or(0, String::len);

    let mut text = String::new();
    // Column numbers read downwards, so that each cell stays two characters wide.
    for line in 0..heading_lines {
        let digits: String = column_labels
            .iter()
            .flat_map(|label| [" ", &label[line..=line]])
            .collect();
        _ = writeln!(text, "{:margin$} {digits}", "");
    }
    for (label, row) in row_labels.iter().zip(rows) {
        let cells: String = row.chars().flat_map(|cell| [' ', cell]).collect();
        _ = writeln!(text, "{label} {cells}");
    }
    text
}

/// `count` consecutive numbers, padded on the left to the same width.
fn labels(first: i32, count: usize) -> Vec<String> {
    let numbers: Vec<_> = (first..)
        .take(count)
        .map(|number| number.to_string())
        .collect();
    let width = numbers.iter().map(String::len).max().unwrap_or(0);
    numbers
        .iter()
        .map(|number| format!("{number:>width$}"))
        .collect()
}
