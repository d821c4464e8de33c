//! Chooses drills by spaced repetition, and records how the player does at each pattern.
//!
//! A drill is either generated for a pattern, or it is a "missed position": a piece of the board on
//! which the player made a mistake in a game. Time is counted in answered drills.

use std::collections::BTreeMap;
use std::time::Instant;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use sweepers_api::Client;
use sweepers_game::{Cell, Drill, Pattern, Proof};
use sweepers_limits::JobSize;

use super::{GameReview, explain};
use crate::context::ClientContext;
use crate::platform::compute::Compute;
use crate::records::archive::Archive;
use crate::records::lists;
use crate::replay::Replay;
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
/// The number of ways to rotate and reflect a board.
const ORIENTATIONS: u8 = 8;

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
    pub drill: Drill,
    /// The missed position of which `drill` is a rotation or reflection, if any.
    missed_position: Option<Drill>,
    /// Whether the player has never answered a drill of this pattern.
    is_new: bool,
    asked_at: Instant,
}

/// The response to a player's answer.
pub struct Answer {
    pub is_right: bool,
    /// Why the player's cell was right, or else what the right answer was.
    pub proof: Option<Proof>,
    /// The verdict, and the pattern's lesson.
    pub text: [String; 2],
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
        let task = if self.drill.asks_for_a_mine() {
            "Flag a cell that must be a mine."
        } else {
            "Open a cell that must be safe."
        };
        let source = if self.missed_position.is_some() {
            " This one was missed in a game."
        } else {
            ""
        };
        let mines = words::count(self.drill.mines(), "mine");
        let mut lines = vec![format!("{task} The board has {mines}.{source}")];
        if self.is_new {
            lines.push(explain::pattern(self.drill.pattern()));
        }
        lines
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
        Self::default().update(context, |trainer| trainer.collect_missed(game));
    }

    /// Turns the mistakes of a game into missed positions.
    fn collect_missed(&mut self, game: &GameReview) {
        let Some(solution) = &game.solution else {
            return;
        };
        let moves = game.moves().iter().enumerate();
        let mistakes = moves.filter(|(_, played)| played.judgement.verdict.is_mistake());
        for (index, mistake) in mistakes.rev().take(MAX_MISSED_POSITIONS) {
            let Some(proof) = &mistake.proof else {
                continue;
            };
            let Some(drill) = Drill::cut_out(solution, &game.position(index), proof) else {
                continue;
            };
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
        let platform = &*context.platform;
        let mut trainer = Self::load(context);
        let scan = async |client: &Client| {
            let page = lists::replays(client, "", String::new()).await;
            let newest_first = page.unwrap_or_default().replays;
            for summary in newest_first.into_iter().take(MAX_GAMES_SCANNED).rev() {
                if trainer.scanned_replays.contains(&summary.id) {
                    continue;
                }
                let Ok(replay) = Replay::fetch(platform, client, &summary.id, None).await else {
                    continue;
                };
                let review = GameReview::make(platform, replay).await;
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

    /// Returns the next exercise. It is a missed position in a random orientation, or else a new
    /// drill, which is generated on `compute`.
    pub async fn next(&self, compute: &Compute, only: Option<Pattern>) -> Result<Exercise> {
        let (pattern, missed) = self.choose(only);
        let drill = match missed {
            Some(missed) => missed.turned(rand::random_range(0..ORIENTATIONS)),
            None => compute
                .run(JobSize::Small, move |_| {
                    Drill::generate(pattern, &mut rand::rng())
                })
                .await?
                .context("no drill was found; try again")?,
        };
        Ok(Exercise {
            drill,
            missed_position: missed.cloned(),
            is_new: !self.patterns.contains_key(&pattern),
            asked_at: Instant::now(),
        })
    }

    /// Checks the player's answer, and schedules the pattern's next drill. `cell` is `None` if they
    /// gave up.
    pub fn answer(&mut self, exercise: &Exercise, cell: Option<Cell>) -> Answer {
        let drill = &exercise.drill;
        let answer_ms = (exercise.asked_at.elapsed().as_millis() as u64).min(MAX_ANSWER_MS);
        let own_proof = cell.and_then(|cell| drill.check(cell));
        let is_right = own_proof.is_some();
        let record = self.patterns.entry(drill.pattern()).or_default();

        let verdict = if is_right {
            let time = explain::seconds(answer_ms);
            match record.usual_ms.map(explain::seconds) {
                Some(usual) => format!("Right, in {time}; you usually take {usual}."),
                None => format!("Right, in {time}."),
            }
        } else if cell.is_none() {
            "Here is the answer. It will come back soon.".to_owned()
        } else {
            "The numbers do not prove that. It will come back soon.".to_owned()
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

        let proof = own_proof.or_else(|| drill.answer());
        let pattern = proof
            .as_ref()
            .map_or(drill.pattern(), |proof| proof.pattern);
        Answer {
            is_right,
            proof,
            text: [verdict, explain::pattern(pattern)],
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
                record.usual_ms.map(explain::seconds).unwrap_or_default(),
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
            stored.missed_positions[0].0.answer().unwrap().pattern,
            Pattern::ReducedOneTwo
        );
    }

    #[tokio::test]
    async fn the_basics_come_first_and_a_miss_comes_back_soonest() {
        let mut trainer = Trainer::default();
        let mut asked = Vec::new();
        for _ in 0..12 {
            let exercise = trainer.next(&Compute::default(), None).await.unwrap();
            let drill = &exercise.drill;
            let proof = drill.answer().unwrap();
            let cell = if drill.asks_for_a_mine() {
                proof.mines[0]
            } else {
                proof.safe[0]
            };
            let knows = drill.pattern() != Pattern::OneOne;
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
