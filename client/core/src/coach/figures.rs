//! A player's statistics on one kind of board, as sentences, rows and JSON.

use serde_json::{Value, json};
use sweepers_api::pb;
use sweepers_api::pb::GameEnd;

use crate::records::lists::Entry;
use crate::text::columns::Column;
use crate::text::json::Json;
use crate::text::words;

/// The numbers of latest wins over which averages are shown.
const AVERAGE_WINDOWS: [usize; 3] = [5, 12, 100];

/// A player's statistics on one kind of board.
pub struct Figures {
    pub tally: pb::Tally,
    /// The fastest wins, fastest first.
    pub best: Vec<pb::Game>,
    /// The wins with the highest 3BV/s, best first.
    pub best_by_speed: Vec<pb::Game>,
    /// The fastest wins in which no flag was set, fastest first.
    pub best_without_flags: Vec<pb::Game>,
    /// The latest games, newest first.
    pub recent: Vec<pb::Game>,
    /// The latest wins, newest first.
    pub recent_wins: Vec<pb::Game>,
}

/// The means over a number of latest wins.
struct Average {
    wins: usize,
    elapsed_ms: u64,
    /// In 3BV/s.
    speed: f64,
}

/// A game's speed in 3BV/s. `None` if its 3BV is not known, or if its first move ended it.
pub fn speed(game: &pb::Game) -> Option<f64> {
    let is_known = game.bbbv > 0 && game.elapsed_ms > 0;
    is_known.then(|| f64::from(game.bbbv_solved) / (game.elapsed_ms as f64 / 1e3))
}

/// The 3BV that a game solved for each click, in percent. `None` if either is not known.
pub fn efficiency(game: &pb::Game) -> Option<f64> {
    let clicks = game.clicks.filter(|_| game.bbbv > 0)?;
    Some(100.0 * f64::from(game.bbbv_solved) / f64::from(clicks.max(1)))
}

/// How a game ended, in a word or two.
pub fn ending(game: &pb::Game) -> &'static str {
    match game.end() {
        GameEnd::Won => "won",
        GameEnd::ForcedLoss => "forced loss",
        GameEnd::AvoidableLoss => "avoidable loss",
        _ => "given up",
    }
}

fn percentage(part: u32, whole: u32) -> String {
    format!("{:.0}%", 100.0 * f64::from(part) / f64::from(whole.max(1)))
}

/// Names the kind of board that a tally counts, such as "expert, no-guess".
pub fn board_name(tally: &pb::Tally) -> String {
    let rules = tally.board.unwrap_or_default();
    let phrases = words::each_rule(&rules);
    // The first phrase is the mode, which is always solo. For a daily board it names the occasion
    // instead, and then only the board is added, because the rules are always the same.
    if rules.occasion == 0 {
        phrases[1..].join(", ")
    } else {
        phrases[..2].join(", ")
    }
}

impl Figures {
    pub const NONE_YET: &str = "There are no statistics yet. Finish a solo game to see them.";

    pub fn title(&self) -> String {
        board_name(&self.tally)
    }

    /// An average for each of [`AVERAGE_WINDOWS`] for which there are enough wins.
    fn averages(&self) -> impl Iterator<Item = Average> {
        AVERAGE_WINDOWS.into_iter().filter_map(|count| {
            let wins = self.recent_wins.get(..count)?;
            let total_ms: f64 = wins.iter().map(|game| game.elapsed_ms as f64).sum();
            let speeds: Vec<f64> = wins.iter().filter_map(speed).collect();
            Some(Average {
                wins: count,
                elapsed_ms: (total_ms / count as f64).round() as u64,
                speed: speeds.iter().sum::<f64>() / speeds.len().max(1) as f64,
            })
        })
    }

    fn recent_win_count(&self) -> usize {
        self.recent
            .iter()
            .filter(|game| game.end() == GameEnd::Won)
            .count()
    }

    /// The main figures, each with its label, the most important first.
    pub fn facts(&self) -> Vec<(String, String)> {
        let tally = &self.tally;
        let best_of = |games: &[pb::Game], value: fn(&pb::Game) -> String| {
            games.first().map_or("none yet".to_owned(), value)
        };
        let time = |game: &pb::Game| words::final_time(game.elapsed_ms);
        let won = percentage(tally.wins, tally.games);
        let totals = [
            ("Won", format!("{} of {} ({won})", tally.wins, tally.games)),
            ("Best time", best_of(&self.best, time)),
            (
                "Best 3BV/s",
                best_of(&self.best_by_speed, |game| {
                    format!("{:.2}", speed(game).unwrap_or(0.0))
                }),
            ),
            (
                "Best without flags",
                best_of(&self.best_without_flags, time),
            ),
            (
                "Wins in a row",
                format!("{} (best {})", tally.streak, tally.best_streak),
            ),
            ("Avoidable losses", tally.avoidable_losses.to_string()),
            ("Forced losses", tally.forced_losses.to_string()),
        ];
        let mut facts = Vec::from(totals.map(|(label, value)| (label.to_owned(), value)));
        for average in self.averages() {
            let label = format!("Average of {} wins", average.wins);
            facts.push((label, words::final_time(average.elapsed_ms)));
        }
        facts
    }

    /// Describes the wins, losses, streaks and averages, with one sentence on each line.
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
        let lately = format!(
            "{} of the last {}",
            self.recent_win_count(),
            self.recent.len()
        );
        let mut lines = vec![
            format!(
                "Won {wins} of {} ({}), and {lately}.",
                words::count(games, "game"),
                percentage(wins, games)
            ),
            format!(
                "Lost {forced_losses} to a forced guess and {avoidable_losses} avoidably; gave up {given_up}."
            ),
            format!("The winning streak is {streak}, and the longest was {best_streak}."),
        ];
        for Average {
            wins,
            elapsed_ms,
            speed,
        } in self.averages()
        {
            let time = words::final_time(elapsed_ms);
            lines.push(format!(
                "The last {wins} wins average {time}, at {speed:.2} 3BV/s."
            ));
        }
        lines
    }

    pub fn json(&self) -> Value {
        let averages = self.averages().map(
            |Average {
                 wins,
                 elapsed_ms,
                 speed,
             }| {
                json!({"wins": wins, "elapsed_ms": elapsed_ms, "bbbv_per_s": speed})
            },
        );
        let mut line = self.tally.json();
        line["wins_in_last_100"] = self.recent_win_count().into();
        line["averages"] = averages.collect();
        line["best"] = self.best.json();
        line["best_by_speed"] = self.best_by_speed.json();
        line["best_without_flags"] = self.best_without_flags.json();
        line
    }
}

impl Entry for pb::Game {
    const HEADINGS: &[&str] = &["Time", "Result", "Speed", "Efficiency", "When"];
    const COLUMNS: &[Column] = &[
        Column::right(9).gap(2),
        Column::left(3).gap(2),
        Column::right(10).gap(2),
        Column::left(0).gap(2),
        Column::left(0),
    ];

    fn cells(&self) -> Vec<String> {
        let pace = speed(self).map_or(String::new(), |it| format!("{it:.2} 3BV/s"));
        let efficiency = efficiency(self).map(|percent| format!("efficiency {percent:.0}%"));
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
