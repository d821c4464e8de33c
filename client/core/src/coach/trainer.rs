//! Chooses drills by spaced repetition, and records how the player does at each pattern.
//!
//! A server makes each drill. It is either generated for a pattern, or it is a "missed position": a
//! piece of the board on which the player made a mistake in a game. Time is counted in answered
//! drills.

use std::collections::BTreeMap;
use std::time::Instant;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use sweepers_api::{Client, View, pb, printable};
use sweepers_game::{Cell, Drill, Pattern};

use super::{GameReview, is_unreviewable};
use crate::context::ClientContext;
use crate::records::archive::Archive;
use crate::records::lists;
use crate::retry::Retry;
use crate::text::words;

/// The key of the [`Trainer`] in the player's [`Memory`](crate::platform::Memory).
const MEMORY_KEY: &str = "drills";
/// How many missed positions are kept. The oldest are dropped first.
const MAX_MISSED_POSITIONS: usize = 30;
/// How many of an archive's latest games are scanned for mistakes when drills begin.
const MAX_GAMES_SCANNED: usize = 10;
/// How many ids of scanned games are remembered.
const MAX_SCANNED_IDS: usize = 10 * MAX_GAMES_SCANNED;
/// A missed position is dropped after this many right answers in a row.
const STREAK_TO_RETIRE: u32 = 3;
/// After a wrong answer, the question is due again this many drills later. Each right answer in a
/// row doubles the interval, up to [`MAX_DOUBLINGS`] times.
const FIRST_INTERVAL: u32 = 2;
const MAX_DOUBLINGS: u32 = 6;
/// Answer times are capped at this, since a player who took longer was having a break.
const MAX_ANSWER_MS: u64 = 60_000;

/// When a pattern or a missed position is to be asked again.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Schedule {
    /// Right answers in a row.
    streak: u32,
    /// It is due when the total of answered drills reaches this number.
    due: u32,
}

/// How the player has done at one pattern.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct PatternRecord {
    schedule: Schedule,
    right: u32,
    missed: u32,
    /// A moving average of the time that right answers took.
    usual_ms: Option<u64>,
}

/// The player's progress at drills. It is stored between runs.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Trainer {
    /// How many drills the player has ever answered.
    answered: u32,
    patterns: BTreeMap<Pattern, PatternRecord>,
    #[serde(rename = "cards")]
    missed_positions: Vec<(Drill, Schedule)>,
    /// The ids of the latest games that were scanned for mistakes, from any archive.
    #[serde(rename = "harvested")]
    scanned_replays: Vec<String>,
}

/// A drill that is being asked.
pub struct Exercise {
    pub drill: pb::GetDrillResponse,
    /// The drill's board.
    pub board: View,
    /// The pattern under which the answer is recorded.
    pattern: Pattern,
    /// The missed position of which `drill` is a rotation or reflection, if any.
    missed_position: Option<Drill>,
    /// Whether the player has never answered a drill of this pattern.
    is_new: bool,
    asked_at: Instant,
}

/// The response to a player's answer.
pub struct Answer {
    pub is_right: bool,
    /// Whether it was right, and why.
    pub text: String,
    /// The proof that goes with that.
    pub proof: pb::Proof,
}

impl Schedule {
    fn record_answer(&mut self, is_right: bool, answered: u32) {
        self.streak = if is_right {
            self.streak.saturating_add(1)
        } else {
            0
        };
        self.due = answered.saturating_add(FIRST_INTERVAL << self.streak.min(MAX_DOUBLINGS));
    }
}

impl PatternRecord {
    fn add_right_answer(&mut self, answer_ms: u64) {
        self.right = self.right.saturating_add(1);
        self.usual_ms = Some(match self.usual_ms {
            Some(usual) => (usual.min(MAX_ANSWER_MS) * 2 + answer_ms) / 3,
            None => answer_ms,
        });
    }
}

impl Exercise {
    /// A line that states the task. If the pattern is new to the player, a second line explains it.
    pub fn question(&self) -> Vec<String> {
        let mut task = printable(&self.drill.question);
        if self.missed_position.is_some() {
            task += " You missed this one in a game.";
        }
        let mut lines = vec![task];
        if self.is_new {
            lines.push(printable(&self.drill.lesson));
        }
        lines
    }

    fn answer_at(&self, cell: Cell) -> Option<&pb::DrillAnswer> {
        let at = self.board.size().xy(cell);
        let mut answers = self.drill.answers.iter();
        answers.find(|answer| (answer.x, answer.y) == at)
    }
}

impl Trainer {
    /// Loads the player's progress.
    pub fn load(context: &ClientContext) -> Self {
        context
            .platform
            .memory()
            .get(MEMORY_KEY)
            .unwrap_or_default()
    }

    /// Changes the player's progress and saves it. The change is made to what is stored now, since
    /// another window may have saved progress of its own.
    pub fn update<T>(&mut self, context: &ClientContext, change: impl FnOnce(&mut Self) -> T) -> T {
        context.remember(|memory| {
            if let Some(stored) = memory.get(MEMORY_KEY) {
                *self = stored;
            }
            let result = change(self);
            memory.set(MEMORY_KEY, self);
            result
        })
    }

    /// Saves the positions that the player missed in `game`, which must be one of their own.
    pub fn learn_from(context: &ClientContext, game: &GameReview) {
        if game.moves().iter().any(|played| played.missed.is_some()) {
            Self::default().update(context, |trainer| trainer.collect_missed(game));
        }
    }

    /// Keeps the positions of a game's mistakes.
    fn collect_missed(&mut self, game: &GameReview) {
        let read = |missed: &pb::MissedPosition| {
            Drill::from_board_text(missed.pattern().known()?, &missed.board).ok()
        };
        let latest_first = game.moves().iter().rev();
        for drill in latest_first.filter_map(|played| read(played.missed.as_ref()?)) {
            if self
                .missed_positions
                .iter()
                .all(|(known, _)| *known != drill)
            {
                let due_now = Schedule {
                    streak: 0,
                    due: self.answered,
                };
                self.missed_positions.push((drill, due_now));
            }
        }
        keep_last(&mut self.missed_positions, MAX_MISSED_POSITIONS);
    }

    /// Collects missed positions from the player's latest games in `archive`, whether or not they
    /// have reviewed those games. A game that cannot be fetched or reviewed is skipped.
    pub async fn catch_up(context: &ClientContext, archive: Archive) -> Result<()> {
        let mut trainer = Self::load(context);
        let scan = async |client: &Client| {
            let page = lists::replays(client, "", String::new()).await;
            let newest_first = page.unwrap_or_default().replays;
            for summary in newest_first.into_iter().take(MAX_GAMES_SCANNED).rev() {
                if trainer.scanned_replays.contains(&summary.id) {
                    continue;
                }
                let review = GameReview::fetch(client, &summary.id, None).await;
                if review.as_ref().is_err_and(|error| !is_unreviewable(error)) {
                    continue;
                }
                trainer.update(context, |trainer| {
                    if let Ok(game) = &review {
                        trainer.collect_missed(game);
                    }
                    trainer.scanned_replays.push(summary.id);
                    keep_last(&mut trainer.scanned_replays, MAX_SCANNED_IDS);
                });
            }
            Ok(())
        };
        archive.read(context, scan).await
    }

    /// Chooses the next pattern, together with a missed position if it is one of those.
    ///
    /// The order is: a basic pattern that is new, then whatever is due, then any other new pattern,
    /// and last whatever will be due soonest.
    fn choose(&self, only: Option<Pattern>) -> (Pattern, Option<&Drill>) {
        let is_wanted = |pattern: &Pattern| only.is_none_or(|only| only == *pattern);
        let unseen = Pattern::ALL
            .iter()
            .copied()
            .filter(is_wanted)
            .find(|pattern| !self.patterns.contains_key(pattern));
        let missed = self
            .missed_positions
            .iter()
            .map(|(drill, schedule)| (schedule.due, drill.pattern(), Some(drill)));
        let seen = self
            .patterns
            .iter()
            .map(|(&pattern, record)| (record.schedule.due, pattern, None));
        let soonest = missed
            .chain(seen)
            .filter(|(_, pattern, _)| is_wanted(pattern))
            .min_by_key(|(due, ..)| *due);

        let Some((due, pattern, missed)) = soonest else {
            return (unseen.unwrap_or(Pattern::FullNumber), None);
        };
        let is_due = due <= self.answered;
        match unseen {
            Some(new) if new.is_basic() || !is_due => (new, None),
            _ => (pattern, missed),
        }
    }

    /// Fetches the next exercise from `server`.
    pub async fn next(&self, server: &Client, only: Option<Pattern>) -> Result<Exercise> {
        let (pattern, missed) = self.choose(only);
        let request = pb::GetDrillRequest {
            pattern: pb::Pattern::from(pattern).into(),
            missed: missed.map(Into::into),
        };
        let drill = Retry::default().call(server, request).await?;
        self.exercise(pattern, missed, drill)
    }

    fn exercise(
        &self,
        pattern: Pattern,
        missed: Option<&Drill>,
        drill: pb::GetDrillResponse,
    ) -> Result<Exercise> {
        let snapshot = pb::Snapshot {
            rows: drill.rows.clone(),
            ..Default::default()
        };
        let mut board = View::default();
        board
            .apply(snapshot, 0)
            .context("the server's drill is malformed")?;
        Ok(Exercise {
            drill,
            board,
            pattern,
            missed_position: missed.cloned(),
            is_new: !self.patterns.contains_key(&pattern),
            asked_at: Instant::now(),
        })
    }

    /// Looks up the player's answer, and schedules the pattern's next drill. `cell` is `None` if they
    /// gave up.
    pub fn answer(&mut self, exercise: &Exercise, cell: Option<Cell>) -> Answer {
        let answer_ms = (exercise.asked_at.elapsed().as_millis() as u64).min(MAX_ANSWER_MS);
        let chosen = cell.and_then(|cell| exercise.answer_at(cell));
        let is_right = chosen.is_some_and(|answer| answer.right);
        let record = self.patterns.entry(exercise.pattern).or_default();

        let time = words::short_time(answer_ms);
        let text = match (chosen, record.usual_ms.map(words::short_time)) {
            (None, _) => "Here is the answer. You will be asked again soon.".to_owned(),
            (Some(answer), _) if !is_right => format!("Wrong. {}", answer.text),
            (Some(answer), None) => format!("Right, in {time}. {}", answer.text),
            (Some(answer), Some(usual)) => {
                format!(
                    "Right, in {time}; you usually take {usual}. {}",
                    answer.text
                )
            }
        };

        self.answered = self.answered.saturating_add(1);
        record.schedule.record_answer(is_right, self.answered);
        if is_right {
            record.add_right_answer(answer_ms);
        } else {
            record.missed = record.missed.saturating_add(1);
        }
        for (position, schedule) in &mut self.missed_positions {
            if exercise.missed_position.as_ref() == Some(position) {
                schedule.record_answer(is_right, self.answered);
            }
        }
        self.missed_positions
            .retain(|(_, schedule)| schedule.streak < STREAK_TO_RETIRE);

        let own_proof = chosen.and_then(|answer| answer.proof.as_ref());
        let proof = own_proof.or(exercise.drill.solution.as_ref());
        Answer {
            is_right,
            text: printable(&text),
            proof: proof.cloned().unwrap_or_default(),
        }
    }

    /// A row for each pattern that has been asked: its name, the right answers, and the usual time.
    pub fn table(&self) -> Vec<[String; 3]> {
        let row = |(pattern, record): (&Pattern, &PatternRecord)| {
            let right = format!(
                "{} of {}",
                record.right,
                record.right.saturating_add(record.missed)
            );
            [
                pattern.name().to_owned(),
                right,
                record.usual_ms.map(words::short_time).unwrap_or_default(),
            ]
        };
        self.patterns.iter().map(row).collect()
    }
}

/// Removes all but the last `count` items.
fn keep_last<T>(items: &mut Vec<T>, count: usize) {
    items.drain(..items.len().saturating_sub(count));
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand::rngs::StdRng;

    use super::*;
    use crate::platform::Memory;

    #[test]
    fn stored_progress_is_read_with_its_missed_position() {
        let memory: Memory =
            serde_json::from_str(include_str!("../../tests/fixtures/memory.json")).unwrap();
        let stored: Trainer = memory.get(MEMORY_KEY).unwrap();
        assert_eq!(
            (
                stored.answered,
                stored.patterns[&Pattern::FullNumber].missed
            ),
            (2, 1)
        );
        assert_eq!(stored.scanned_replays, ["5c1f0e7a9b3d2486"]);
        assert_eq!(
            stored.missed_positions[0].0.solution().unwrap().pattern,
            Pattern::ReducedOneTwo
        );
    }

    #[test]
    fn the_basics_come_first_and_a_miss_comes_back_soonest() {
        let rng = &mut StdRng::seed_from_u64(1);
        let mut trainer = Trainer::default();
        let mut asked = Vec::new();
        for _ in 0..12 {
            let (pattern, _) = trainer.choose(None);
            let drill = Drill::generate(pattern, rng).unwrap();
            let response = pb::GetDrillResponse::of(&drill).unwrap();
            let exercise = trainer.exercise(pattern, None, response).unwrap();
            let right = drill.answers().into_iter().find(|answer| answer.is_right);
            let cell = right.unwrap().cell;
            let knows = pattern != Pattern::OneOne;
            assert_eq!(
                trainer.answer(&exercise, knows.then_some(cell)).is_right,
                knows
            );
            asked.push(drill.pattern());
        }
        let times = |pattern| asked.iter().filter(|&&it| it == pattern).count();
        assert_eq!(
            asked[..3],
            [
                Pattern::FullNumber,
                Pattern::SatisfiedNumber,
                Pattern::OneOne
            ]
        );
        assert!(
            times(Pattern::OneOne) > times(Pattern::FullNumber),
            "{asked:?}"
        );
        let stored: Trainer =
            serde_json::from_value(serde_json::to_value(&trainer).unwrap()).unwrap();
        assert_eq!(stored.table(), trainer.table());
    }
}
