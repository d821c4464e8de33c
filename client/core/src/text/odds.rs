//! A position's odds, as text and as JSON.

use serde_json::{Value, json};
use sweepers_game::{Odds, Position};

/// Never rounds a risk to none or to all.
pub fn percent(chance: f64) -> u32 {
    if chance.fract() == 0.0 {
        chance as u32 * 100
    } else {
        ((chance * 100.0).round() as u32).clamp(1, 99)
    }
}

pub fn json(position: &Position, odds: &Odds) -> Value {
    let chances: Vec<_> = position
        .size()
        .cells()
        .map(|cell| odds.chance(cell))
        .collect();
    let rows: Vec<_> = chances.chunks(position.size().width() as usize).collect();
    json!({"odds": rows, "exact": odds.is_exact()})
}

/// `paint` gets each cell's label and, for a hidden one, its risk in percent.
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
