//! `sweepers board` and `sweepers solve`.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use crossterm::style::{Color, Stylize};
use serde_json::json;
use sweepers_game::{Layout, Odds, Position, PositionFile};

use crate::advice::percent;
use crate::words;

/// A RAWVF file has its whole replay after the board.
const MAX_BYTES: u64 = 64 << 20;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    Text,
    Mbf,
}

fn read<T, E: std::error::Error + Send + Sync + 'static>(
    path: &Path,
    parse: fn(&[u8]) -> Result<T, E>,
) -> Result<T> {
    let is_stdin = path == Path::new("-");
    let read = || {
        let source: Box<dyn Read> =
            if is_stdin { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
        let mut bytes = Vec::new();
        source.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
        ensure!(bytes.len() as u64 <= MAX_BYTES, "it is over {} MiB", MAX_BYTES >> 20);
        Ok(parse(&bytes)?)
    };
    read().with_context(|| if is_stdin { "standard input".to_owned() } else { path.display().to_string() })
}

pub fn read_board(path: &Path) -> Result<Layout> {
    read(path, Layout::read)
}

pub fn board(path: &Path, to: Option<Format>, output: Option<&Path>, json: bool) -> Result<()> {
    let layout = read_board(path)?;
    let is_mbf =
        |path: &Path| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("mbf"));
    let converted = match to.or(output.map(|path| if is_mbf(path) { Format::Mbf } else { Format::Text })) {
        Some(Format::Text) => (layout.to_rows().join("\n") + "\n").into_bytes(),
        Some(Format::Mbf) => {
            layout.to_mbf().context("MBF holds at most 255 columns and 255 rows; use --to text")?
        }
        None => return Ok(writeln!(io::stdout(), "{}", figures(&layout, json))?),
    };
    match output.filter(|&path| path != Path::new("-")) {
        Some(path) => File::create_new(path)
            .and_then(|mut file| file.write_all(&converted))
            .with_context(|| format!("cannot write {}", path.display())),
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

pub fn solve(path: &Path, mines: Option<u32>, json: bool, coloured: bool) -> Result<()> {
    let file = read(path, PositionFile::read)?;
    let position = file.position(
        mines.or(file.mines).context("this file does not say how many mines there are; give --mines")?,
    );
    let odds = position.odds().context("the position is impossible")?;
    let text =
        if json { odds_json(&position, &odds).to_string() } else { odds_grid(&position, &odds, coloured) };
    Ok(writeln!(io::stdout(), "{text}")?)
}

pub fn odds_json(position: &Position, odds: &Odds) -> serde_json::Value {
    let chances: Vec<_> = position.size().cells().map(|cell| odds.chance(cell)).collect();
    json!({"odds": chances.chunks(position.size().width() as usize).collect::<Vec<_>>(), "exact": odds.is_exact()})
}

pub fn odds_grid(position: &Position, odds: &Odds, coloured: bool) -> String {
    let mut text = String::new();
    for cell in position.size().cells() {
        let (label, colour) = match odds.chance(cell).map(percent) {
            None => (format!(" {}  ", position.tile(cell).to_char()), Color::DarkGrey),
            Some(0) => (" ok ".to_owned(), Color::Green),
            Some(100) => (" ** ".to_owned(), Color::Red),
            Some(risk) => (format!("{risk:>2}% "), if risk < 25 { Color::Cyan } else { Color::Yellow }),
        };
        text += &if coloured { label.with(colour).to_string() } else { label };
        if position.size().xy(cell).0 + 1 == position.size().width() {
            text.push('\n');
        }
    }
    let estimate =
        if odds.is_exact() { "" } else { " This position is too tangled to count: those are estimates." };
    text + "ok is safe, ** is a mine, and the rest are chances of a mine." + estimate
}
