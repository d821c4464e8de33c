//! The chance of a mine in each cell of a position, as text and as JSON.

use serde_json::{Value, json};
use sweepers_game::words::percent;
use sweepers_game::{Odds, Position};

/// The chances as rows of numbers from 0 to 1, and whether they are exact.
pub fn json(position: &Position, odds: &Odds) -> Value {
    let chances: Vec<_> = position
        .size()
        .cells()
        .map(|cell| odds.chance(cell))
        .collect();
    let rows: Vec<_> = chances.chunks(position.size().width() as usize).collect();
    json!({"odds": rows, "exact": odds.is_exact()})
}

/// The chances as a grid, followed by a legend. `paint` can colour a cell: it is given the label
/// and, for a hidden cell, the risk in percent.
pub fn grid(
    position: &Position,
    odds: &Odds,
    paint: impl Fn(String, Option<u32>) -> String,
) -> String {
    let mut text = String::new();
    for cell in position.size().cells() {
        let risk = odds.chance(cell).map(percent);
        let label = match risk {
            None => format!(" {}  ", position.tile(cell).to_char()),
            Some(0) => " ok ".to_owned(),
            Some(100) => " ** ".to_owned(),
            Some(risk) => format!("{risk:>2}% "),
        };
        text += &paint(label, risk);
        if position.size().xy(cell).0 + 1 == position.size().width() {
            text.push('\n');
        }
    }
    let estimate = if odds.is_exact() {
        ""
    } else {
        " This position is too tangled to count: those are estimates."
    };
    text + "ok is safe, ** is a mine, and the rest are chances of a mine." + estimate
}
