//! Line mode for the coach: statistics, reviews of games, and drills.

use anyhow::Result;
use serde_json::json;
use sweepers_api::{Client, View, printable};
use sweepers_game::{Cell, Pattern, Size};

use super::console::Console;
use super::explain;
use super::grid::grid;
use super::listing::row;
use super::parse::is_separator;
use crate::coach::{Export, Figures, GameReview, Statistics, Trainer};
use crate::context::ClientContext;
use crate::records::archive::Archive;
use crate::text::json::Json;
use crate::text::words;

const HOW_TO_ANSWER: &str =
    "Answer with the column and the row, as in `3 1`; or `skip`, or `quit`.";

/// A game's review as text: the summary, followed by the moves that stand out.
pub(super) fn review(game: &GameReview) -> String {
    let mut lines = game.summary();
    for index in game.highlights() {
        let played = &game.moves()[index];
        let clock = words::clock(played.at_ms);
        let number = index + 1;
        lines.push(format!(
            "Move {number}, at {clock}. {}",
            explain::reviewed_move(played)
        ));
    }
    lines.join("\n")
}

/// Parses `X Y`, with or without `open` or `flag` before it.
fn parse_cell(line: &str, size: Size) -> Option<Cell> {
    let words: Vec<_> = line
        .split(is_separator)
        .filter(|word| !word.is_empty())
        .collect();
    match words[..] {
        [x, y] | ["open" | "flag", x, y] => size.cell(x.parse().ok()?, y.parse().ok()?),
        _ => None,
    }
}

/// What a player answers to a drill.
enum DrillInput {
    Cell(Cell),
    Skip,
    Quit,
}

impl Console {
    /// Prints the figures for each kind of board. In JSON, they include all of its games.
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
            let mut lines = vec![figures.title()];
            lines.extend(figures.describe());
            for game in &figures.best {
                lines.push(format!("{}  {}", printable(&game.replay_id), row(game)));
            }
            let json = || {
                let mut line = figures.json();
                line["history"] = games.json();
                line
            };
            self.say(&lines.join("\n  "), json).await?;
        }
        Ok(())
    }

    /// Prints all of the player's games as CSV.
    pub async fn export_games(&mut self, statistics: &Statistics) -> Result<()> {
        let mut export = Export::default();
        for tally in statistics.tallies().await? {
            for game in statistics.games(tally.board).await? {
                export.add(&tally, &game)?;
            }
        }
        self.write(&export.finish()?).await
    }

    /// Sets drills until the player quits, and then prints how they did with each pattern.
    pub(super) async fn ask_drills(
        &mut self,
        context: &ClientContext,
        only: Option<Pattern>,
    ) -> Result<()> {
        let server = Archive::of_private_games(context).open(context).await?;
        let asked = self.ask_drills_from(&server.client, context, only).await;
        server.close().await;
        asked
    }

    async fn ask_drills_from(
        &mut self,
        server: &Client,
        context: &ClientContext,
        only: Option<Pattern>,
    ) -> Result<()> {
        let mut trainer = Trainer::load(context);
        self.remark(HOW_TO_ANSWER).await?;
        loop {
            let exercise = trainer.next(server, only).await?;
            let rows = exercise.board.rows();
            let question = exercise.question().join("\n");
            let json = || json!({"event": "drill", "rows": rows, "mines": exercise.drill.mines, "question": question});
            self.say(&format!("{}{question}", grid(&rows)), json)
                .await?;
            let cell = match self.read_drill_input(&exercise.board).await? {
                DrillInput::Cell(cell) => Some(cell),
                DrillInput::Skip => None,
                DrillInput::Quit => break,
            };
            let answer = trainer.update(context, |trainer| trainer.answer(&exercise, cell));
            let text = format!("{}\n{}\n", answer.text, explain::proof(&answer.proof));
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

    /// Reads lines until one names a hidden cell of `board`, skips the drill, or quits.
    async fn read_drill_input(&mut self, board: &View) -> Result<DrillInput> {
        loop {
            let cell = match self.read_answer().await.as_deref() {
                None | Some("quit" | "exit") => return Ok(DrillInput::Quit),
                Some("skip") => return Ok(DrillInput::Skip),
                Some(line) => parse_cell(line, board.size()),
            };
            match cell {
                Some(cell) if !board.tile(cell).is_open() => {
                    return Ok(DrillInput::Cell(cell));
                }
                Some(_) => self.remark("That cell is not hidden.").await?,
                None => self.remark(HOW_TO_ANSWER).await?,
            }
        }
    }
}
