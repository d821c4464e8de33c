//! A player's statistics on one kind of board, as sentences, rows and JSON.

use serde_json::{Value, json};
use sweepers_api::pb;
use sweepers_api::pb::GameEnd;

use crate::records::lists::Entry;
use crate::text::columns::Column;
use crate::text::json::Json;
use crate::text::words;

const AVERAGES: [usize; 3] = [5, 12, 100];

/// Of one kind of board.
pub struct Figures {
    pub tally: pb::Tally,
    pub best: Vec<pb::Game>,
    /// Newest first, like the wins.
    pub recent: Vec<pb::Game>,
    pub recent_wins: Vec<pb::Game>,
}

/// In 3BV/s.
pub(super) fn speed(game: &pb::Game) -> f64 {
    f64::from(game.bbbv_solved) / (game.elapsed_ms.max(1) as f64 / 1e3)
}

pub(super) fn ending(game: &pb::Game) -> &'static str {
    match game.end() {
        GameEnd::Won => "won",
        GameEnd::ForcedLoss => "forced loss",
        GameEnd::AvoidableLoss => "avoidable loss",
        _ => "given up",
    }
}

fn share(part: u32, whole: u32) -> String {
    format!("{:.0}%", 100.0 * f64::from(part) / f64::from(whole.max(1)))
}

/// Such as "expert, no-guess".
pub(super) fn kind(tally: &pb::Tally) -> String {
    let rules = tally.board.unwrap_or_default();
    let words = words::each_rule(&rules);
    // The mode goes without saying, and so do the rules of a daily board.
    if rules.occasion == 0 {
        words[1..].join(", ")
    } else {
        words[..2].join(", ")
    }
}

impl Figures {
    pub const NONE_YET: &str = "No solo game has been finished here yet.";

    pub fn title(&self) -> String {
        kind(&self.tally)
    }

    /// Of the recent wins, oldest first: the seconds, and the 3BV/s.
    pub fn curves(&self) -> [Vec<f64>; 2] {
        let wins = self.recent_wins.iter().rev();
        [
            wins.clone()
                .map(|game| game.elapsed_ms as f64 / 1e3)
                .collect(),
            wins.map(speed).collect(),
        ]
    }

    /// How many of the last wins, their mean time and their mean 3BV/s, as far as there are so many.
    fn averages(&self) -> impl Iterator<Item = (usize, u64, f64)> {
        AVERAGES.into_iter().filter_map(|count| {
            let wins = self.recent_wins.get(..count)?;
            let mean =
                |figure: fn(&pb::Game) -> f64| wins.iter().map(figure).sum::<f64>() / count as f64;
            Some((
                count,
                mean(|game| game.elapsed_ms as f64).round() as u64,
                mean(speed),
            ))
        })
    }

    fn wins_lately(&self) -> usize {
        self.recent
            .iter()
            .filter(|game| game.end() == GameEnd::Won)
            .count()
    }

    /// A sentence a line.
    pub fn describe(&self) -> Vec<String> {
        let pb::Tally {
            games,
            wins,
            forced_losses,
            avoidable_losses,
            streak,
            best_streak,
            ..
        } = self.tally;
        let given_up = [wins, forced_losses, avoidable_losses]
            .into_iter()
            .fold(games, u32::saturating_sub);
        let lately = format!("{} of the last {}", self.wins_lately(), self.recent.len());
        let mut lines = vec![
            format!(
                "Won {wins} of {} ({}), and {lately}.",
                words::count(games, "game"),
                share(wins, games)
            ),
            format!(
                "Lost {forced_losses} to a forced guess and {avoidable_losses} avoidably; gave up {given_up}."
            ),
            format!("The winning streak is {streak}, and the longest was {best_streak}."),
        ];
        lines.extend(self.averages().map(|(count, ms, speed)| {
            format!(
                "The last {count} wins average {}, at {speed:.2} 3BV/s.",
                words::final_time(ms)
            )
        }));
        lines
    }

    pub fn json(&self) -> Value {
        let averages = self
            .averages()
            .map(|(wins, ms, speed)| json!({"wins": wins, "elapsed_ms": ms, "bbbv_per_s": speed}));
        let mut line = self.tally.json();
        (line["wins_in_last_100"], line["averages"], line["best"]) = (
            self.wins_lately().into(),
            averages.collect(),
            self.best.json(),
        );
        line
    }
}

impl Entry for pb::Tally {
    const COLUMNS: &[Column] = &[
        Column::left(20).gap(2),
        Column::right(10).gap(2),
        Column::right(8).gap(2),
        Column::left(0),
    ];

    fn cells(&self) -> Vec<String> {
        let won = format!("{} won", share(self.wins, self.games));
        vec![
            kind(self),
            words::count(self.games, "game"),
            won,
            words::ago(self.last_played_at_ms),
        ]
    }
}

impl Entry for pb::Game {
    const COLUMNS: &[Column] = &[
        Column::right(9).gap(2),
        Column::left(3).gap(2),
        Column::right(10).gap(2),
        Column::left(0).gap(2),
        Column::left(0),
    ];

    fn cells(&self) -> Vec<String> {
        let pace = if self.bbbv == 0 {
            String::new()
        } else {
            format!("{:.2} 3BV/s", speed(self))
        };
        let efficiency = self
            .clicks
            .filter(|_| self.bbbv > 0)
            .map(|clicks| format!("efficiency {}", share(self.bbbv_solved, clicks)));
        let when = words::ago(self.finished_at_ms);
        vec![
            words::final_time(self.elapsed_ms),
            ending(self).to_owned(),
            pace,
            efficiency.unwrap_or_default(),
            when,
        ]
    }
}
