//! `sweepers board` and `sweepers solve`.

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

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    Text,
    Mbf,
}

pub fn board(
    platform: &dyn Platform,
    path: &Path,
    to: Option<Format>,
    output: Option<&Path>,
    json: bool,
) -> Result<()> {
    let layout = files::read_board(platform, path)?;
    let is_mbf = |path: &Path| {
        path.extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case("mbf"))
    };
    let converted = match to.or(output.map(|path| {
        if is_mbf(path) {
            Format::Mbf
        } else {
            Format::Text
        }
    })) {
        Some(Format::Text) => (layout.to_rows().join("\n") + "\n").into_bytes(),
        Some(Format::Mbf) => layout
            .to_mbf()
            .context("MBF holds at most 255 columns and 255 rows; use --to text")?,
        None => return Ok(writeln!(io::stdout(), "{}", figures(&layout, json))?),
    };
    match output.filter(|&path| path != Path::new("-")) {
        Some(path) => files::create(platform, path, &converted),
        None => Ok(io::stdout().write_all(&converted)?),
    }
}

fn figures(layout: &Layout, json: bool) -> String {
    let (size, mines, figures) = (layout.size(), layout.mine_count(), layout.figures());
    if json {
        let (width, height) = (size.width(), size.height());
        return json!({"width": width, "height": height, "mines": mines, "bbbv": figures.bbbv, "openings": figures.openings}).to_string();
    }
    format!(
        "{size}, {}, 3BV {}, {}",
        words::count(mines, "mine"),
        figures.bbbv,
        words::count(figures.openings, "opening")
    )
}

pub fn solve(
    platform: &dyn Platform,
    path: &Path,
    mines: Option<u32>,
    json: bool,
    coloured: bool,
) -> Result<()> {
    let file = files::read_position(platform, path)?;
    let position = file.position(
        mines
            .or(file.mines)
            .context("this file does not say how many mines there are; give --mines")?,
    );
    let odds = position.odds().context("the position is impossible")?;
    let paint = |label: String, risk| {
        if coloured {
            label.with(colour(risk)).to_string()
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
fn colour(risk: Option<u32>) -> Color {
    match risk {
        None => Color::DarkGrey,
        Some(0) => Color::Green,
        Some(..25) => Color::Cyan,
        Some(100) => Color::Red,
        Some(_) => Color::Yellow,
    }
}
