//! Statistics, reviews and drills, as lines.

use anyhow::Result;
use serde_json::json;
use sweepers_game::{Cell, Pattern, Size, Tile};

use super::console::Console;
use super::listing::row;
use super::text;
use crate::coach::{Export, Figures, GameReview, Statistics, Trainer, explain};
use crate::context::ClientContext;
use crate::text::json::Json;
use crate::text::words;

const ANSWERS: &str = "Answer with the column and the row, as in `3 1`; or `skip`, or `quit`.";

/// The summary, and the moves that stand out.
pub(super) fn review(game: &GameReview) -> String {
    let mut lines = explain::summary(game);
    for place in game.highlights() {
        lines.push(format!(
            "Move {}, at {}: {}",
            place + 1,
            words::clock(game.moments[place].clock_ms),
            explain::verdict(game, place)
        ));
        if let Some(proof) = &game.moves()[place].proof {
            lines.push(format!(
                "  {}\n  {}",
                explain::pattern(proof.pattern),
                explain::places(game.end.size(), proof)
            ));
        }
    }
    lines.join("\n")
}

/// `X Y`, with or without the move's name before it.
fn cell_in(line: &str, size: Size) -> Option<Cell> {
    let words = line
        .split(|it: char| it.is_whitespace() || it == ',')
        .filter(|word| !word.is_empty());
    match Vec::from_iter(words)[..] {
        [x, y] | ["open" | "flag", x, y] => size.cell(x.parse().ok()?, y.parse().ok()?),
        _ => None,
    }
}

impl Console {
    /// In JSON, each kind of board has all of its games too.
    pub(super) async fn list_statistics(&mut self, statistics: &Statistics) -> Result<()> {
        let tallies = statistics.tallies().await?;
        if tallies.is_empty() && !self.wants_json() {
            self.print(Figures::NONE_YET).await?;
        }
        for tally in tallies {
            let figures = statistics.figures(tally).await?;
            let games = if self.wants_json() {
                statistics.games(tally.board).await?
            } else {
                Vec::new()
            };
            let best = figures.best.iter().map(|game| {
                format!(
                    "{}  {}",
                    sweepers_api::printable(&game.replay_id),
                    row(game)
                )
            });
            let lines = figures
                .describe()
                .into_iter()
                .chain(best)
                .map(|line| format!("\n  {line}"));
            let json = || {
                let mut line = figures.json();
                line["history"] = games.json();
                line
            };
            self.say(&(figures.title() + &String::from_iter(lines)), json)
                .await?;
        }
        Ok(())
    }

    pub async fn export_games(&mut self, statistics: &Statistics) -> Result<()> {
        let mut export = Export::default();
        for tally in statistics.tallies().await? {
            statistics
                .games(tally.board)
                .await?
                .iter()
                .try_for_each(|game| export.add(&tally, game))?;
        }
        self.write(&export.finish()?).await
    }

    pub(super) async fn ask_drills(
        &mut self,
        context: &ClientContext,
        only: Option<Pattern>,
    ) -> Result<()> {
        let mut trainer = Trainer::of(context);
        self.remark(ANSWERS).await?;
        'drills: loop {
            let exercise = trainer
                .next(&context.platform.environment().compute, only)
                .await?;
            let (rows, size) = (exercise.drill.rows(), exercise.drill.position().size());
            let question = exercise.question().join("\n");
            let json = || json!({"event": "drill", "rows": rows, "mines": exercise.drill.mines(), "question": question});
            self.say(&format!("{}{question}", text::grid(&rows)), json)
                .await?;
            let cell = loop {
                match self
                    .read_line()
                    .await
                    .map(|line| line.trim().to_lowercase())
                    .as_deref()
                {
                    None | Some("quit" | "exit") => break 'drills,
                    Some("skip") => break None,
                    Some(line) => match cell_in(line, size) {
                        Some(cell) if exercise.drill.position().tile(cell) != Tile::Hidden => {
                            self.remark("That cell is not hidden.").await?
                        }
                        Some(cell) => break Some(cell),
                        None => self.remark(ANSWERS).await?,
                    },
                }
            };
            let answer = trainer.answer(&exercise, cell);
            trainer.save(context);
            let places = answer
                .proof
                .as_ref()
                .map(|proof| explain::places(size, proof))
                .unwrap_or_default();
            let text = format!("{}\n{places}\n", answer.text.join("\n"));
            self.say(
                &text,
                || json!({"event": "answer", "right": answer.is_right, "text": text}),
            )
            .await?;
        }
        for [pattern, right, time] in trainer.table() {
            self.remark(format!("{pattern}: {right} right  {time}").trim_end())
                .await?;
        }
        Ok(())
    }
}
