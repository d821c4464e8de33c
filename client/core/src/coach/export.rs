//! Games as CSV.

use anyhow::Result;
use serde::Serialize;
use sweepers_api::{pb, printable};

use super::figures::{ending, kind, speed};

#[derive(Serialize)]
struct Row {
    board: String,
    name: String,
    finished_at_ms: u64,
    end: &'static str,
    time_s: f64,
    bbbv: Option<u32>,
    bbbv_solved: Option<u32>,
    bbbv_per_s: Option<f64>,
    clicks: Option<u32>,
    efficiency: Option<f64>,
    throughput: Option<f64>,
    ranked: bool,
    replay: String,
}

/// A table with a row for each game.
pub struct Export(csv::Writer<Vec<u8>>);

impl Default for Export {
    fn default() -> Self {
        Self(csv::Writer::from_writer(Vec::new()))
    }
}

/// A spreadsheet takes what does not start with a letter for a formula, a number or a date.
fn as_text(text: &str) -> String {
    let text = printable(text);
    if text.is_empty() || text.starts_with(char::is_alphabetic) {
        text
    } else {
        format!("'{text}")
    }
}

impl Export {
    pub fn add(&mut self, tally: &pb::Tally, game: &pb::Game) -> Result<()> {
        // A game that was given up never showed its mines.
        let bbbv_solved = (game.bbbv > 0).then_some(game.bbbv_solved);
        let rounded = |figure: f64| bbbv_solved.map(|_| (figure * 1e3).round() / 1e3);
        let for_each =
            |clicks: u32| rounded(f64::from(game.bbbv_solved) / f64::from(clicks.max(1)));
        Ok(self.0.serialize(Row {
            board: kind(tally),
            name: as_text(&game.name),
            finished_at_ms: game.finished_at_ms,
            end: ending(game),
            time_s: game.elapsed_ms as f64 / 1e3,
            bbbv: bbbv_solved.map(|_| game.bbbv),
            bbbv_solved,
            bbbv_per_s: rounded(speed(game)),
            clicks: game.clicks,
            efficiency: game.clicks.and_then(for_each),
            throughput: for_each(game.moves),
            ranked: !game.unranked,
            // With its slash, an id of digits alone is no number, and `sweepers review` still takes it.
            replay: format!("/{}", printable(&game.replay_id)),
        })?)
    }

    pub fn finish(self) -> Result<Vec<u8>> {
        Ok(self.0.into_inner()?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_stays_text() {
        for (name, cell) in [
            ("=1+1", "'=1+1"),
            ("@a,\"b", "'@a,\"b"),
            ("-2", "'-2"),
            ("007", "'007"),
            ("ann", "ann"),
        ] {
            let mut export = Export::default();
            export
                .add(
                    &pb::Tally::default(),
                    &pb::Game {
                        name: name.into(),
                        ..Default::default()
                    },
                )
                .unwrap();
            let bytes = export.finish().unwrap();
            assert_eq!(
                &csv::Reader::from_reader(&bytes[..])
                    .records()
                    .next()
                    .unwrap()
                    .unwrap()[1],
                cell
            );
        }
    }
}
