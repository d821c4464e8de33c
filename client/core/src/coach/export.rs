//! Exports a player's games as CSV, for `sweepers stats --csv`.

use anyhow::Result;
use serde::Serialize;
use sweepers_api::{pb, printable};

use super::figures::{board_name, ending, speed};

/// The first row, which an export without games has too.
const HEADINGS: &str = "board,name,finished_at_ms,end,time_s,bbbv,bbbv_solved,bbbv_per_s,clicks,\
    efficiency,throughput,ranked,replay\n";

/// One game. The fields are in the order of [`HEADINGS`].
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

/// A CSV file that is being built in memory, with a row for each game.
pub struct Export(csv::Writer<Vec<u8>>);

impl Default for Export {
    fn default() -> Self {
        let mut builder = csv::WriterBuilder::new();
        Self(builder.has_headers(false).from_writer(HEADINGS.into()))
    }
}

/// Puts an apostrophe before text that does not start with a letter. A spreadsheet could otherwise
/// take it for a formula, a number or a date.
fn escape_text(text: &str) -> String {
    let text = printable(text);
    if text.is_empty() || text.starts_with(char::is_alphabetic) {
        text
    } else {
        format!("'{text}")
    }
}

impl Export {
    pub fn add(&mut self, tally: &pb::Tally, game: &pb::Game) -> Result<()> {
        // A game that was given up never showed its mines, so its 3BV is unknown. The columns that
        // depend on it are left empty.
        let bbbv_solved = (game.bbbv > 0).then_some(game.bbbv_solved);
        let rounded = |figure: f64| bbbv_solved.map(|_| (figure * 1e3).round() / 1e3);
        let bbbv_per =
            |clicks: u32| rounded(f64::from(game.bbbv_solved) / f64::from(clicks.max(1)));
        let row = Row {
            board: board_name(tally),
            name: escape_text(&game.name),
            finished_at_ms: game.finished_at_ms,
            end: ending(game),
            time_s: game.elapsed_ms as f64 / 1e3,
            bbbv: bbbv_solved.map(|_| game.bbbv),
            bbbv_solved,
            bbbv_per_s: speed(game).and_then(rounded),
            clicks: game.clicks,
            efficiency: game.clicks.and_then(bbbv_per),
            throughput: bbbv_per(game.moves),
            ranked: !game.unranked,
            // The slash stops a spreadsheet from reading an id of only digits as a number.
            // `sweepers review` accepts the id in this form.
            replay: format!("/{}", printable(&game.replay_id)),
        };
        Ok(self.0.serialize(row)?)
    }

    pub fn finish(self) -> Result<Vec<u8>> {
        Ok(self.0.into_inner()?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_that_a_spreadsheet_would_interpret_is_escaped() {
        for (name, cell) in [
            ("=1+1", "'=1+1"),
            ("@a,\"b", "'@a,\"b"),
            ("-2", "'-2"),
            ("007", "'007"),
            ("ann", "ann"),
        ] {
            let mut export = Export::default();
            let game = pb::Game {
                name: name.into(),
                ..Default::default()
            };
            export.add(&pb::Tally::default(), &game).unwrap();
            let bytes = export.finish().unwrap();
            let mut reader = csv::Reader::from_reader(&bytes[..]);
            let row = reader.records().next().unwrap().unwrap();
            assert_eq!(&row[1], cell);
        }
    }
}
