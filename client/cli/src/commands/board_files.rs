//! `sweepers board` and `sweepers solve`, which work on a file and need no server.

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};
use crossterm::style::{Color, Stylize};
use serde_json::json;
use sweepers_core::platform::Platform;
use sweepers_core::platform::files;
use sweepers_core::text::odds;
use sweepers_core::text::words;
use sweepers_game::Layout;

use crate::args::BoardFormat;

/// Converts the board in `path` if a format or an output file is given, and otherwise describes it.
pub fn board(
    platform: &dyn Platform,
    path: &Path,
    to: Option<BoardFormat>,
    output: Option<&Path>,
    json: bool,
) -> Result<()> {
    let layout = files::read_board(platform, path)?;
    let converted = match to.or(output.map(format_of_file)) {
        Some(BoardFormat::Text) => (layout.to_rows().join("\n") + "\n").into_bytes(),
        Some(BoardFormat::Mbf) => layout
            .to_mbf()
            .context("MBF holds at most 255 columns and 255 rows; use --to text")?,
        None => return Ok(writeln!(io::stdout(), "{}", describe(&layout, json))?),
    };
    match output.filter(|&path| path != Path::new("-")) {
        Some(path) => files::create(platform, path, &converted),
        None => Ok(io::stdout().write_all(&converted)?),
    }
}

fn format_of_file(path: &Path) -> BoardFormat {
    match path.extension() {
        Some(extension) if extension.eq_ignore_ascii_case("mbf") => BoardFormat::Mbf,
        _ => BoardFormat::Text,
    }
}

/// One line with a board's size, mines, 3BV and openings.
fn describe(layout: &Layout, json: bool) -> String {
    let size = layout.size();
    let mines = layout.mine_count();
    let figures = layout.figures();
    if json {
        let object = json!({
            "width": size.width(),
            "height": size.height(),
            "mines": mines,
            "bbbv": figures.bbbv,
            "openings": figures.openings,
        });
        return object.to_string();
    }
    format!(
        "{size}, {}, 3BV {}, {}",
        words::count(mines, "mine"),
        figures.bbbv,
        words::count(figures.openings, "opening")
    )
}

/// Prints each hidden cell's chance of a mine, for the position in `path`.
pub fn solve(
    platform: &dyn Platform,
    path: &Path,
    mines: Option<u32>,
    json: bool,
    coloured: bool,
) -> Result<()> {
    let file = files::read_position(platform, path)?;
    let mines = mines
        .or(file.mines)
        .context("this file does not say how many mines there are; give --mines")?;
    let position = file.position(mines);
    let odds = position.odds().context("the position is impossible")?;
    let paint = |label: String, risk| {
        if coloured {
            label.with(risk_colour(risk)).to_string()
        } else {
            label
        }
    };
    let text = if json {
        odds::json(&position, &odds).to_string()
    } else {
        odds::grid(&position, &odds, paint)
    };
    Ok(writeln!(io::stdout(), "{text}")?)
}

/// `risk` is in percent, and `None` for an open cell.
fn risk_colour(risk: Option<u32>) -> Color {
    match risk {
        None => Color::DarkGrey,
        Some(0) => Color::Green,
        Some(..25) => Color::Cyan,
        Some(100) => Color::Red,
        Some(_) => Color::Yellow,
    }
}
