//! Which drill comes next, and how the player has done at each pattern.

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

const NOTE: &str = "drills";
/// Of the player's own missed positions, the latest are kept.
const MAX_CARDS: usize = 30;
/// The games that are looked through for those, when drills begin.
const GAMES_HARVESTED: usize = 10;
const GAMES_REMEMBERED: usize = 10 * GAMES_HARVESTED;
/// A missed position is put away after so many right answers in a row.
const LEARNT: u32 = 3;
/// In drills: how soon a miss comes back. Each right answer in a row doubles it, up to a limit.
const FIRST_GAP: u32 = 2;
const MAX_DOUBLINGS: u32 = 6;
/// A longer answer was a break.
const LONGEST_ANSWER_MS: u64 = 60_000;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Schedule {
    /// Right answers in a row.
    streak: u32,
    /// Comes back when so many drills have been answered.
    due: u32,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Record {
    schedule: Schedule,
    right: u32,
    missed: u32,
    /// Of right answers, leaning to the latest.
    usual_ms: Option<u64>,
}

/// What is kept from one visit to the next.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Trainer {
    answered: u32,
    patterns: BTreeMap<Pattern, Record>,
    cards: Vec<(Drill, Schedule)>,
    /// The ids of the latest replays that were looked through, from any archive.
    harvested: Vec<String>,
}

/// A drill that is being asked.
pub struct Exercise {
    pub drill: Drill,
    /// The missed position that it is a turn of.
    card: Option<Drill>,
    is_new: bool,
    asked_at: Instant,
}

pub struct Answer {
    pub is_right: bool,
    pub proof: Option<Proof>,
    /// The verdict, and the pattern's lesson.
    pub text: [String; 2],
}

impl Schedule {
    fn note(&mut self, is_right: bool, answered: u32) {
        self.streak = if is_right {
            self.streak.saturating_add(1)
        } else {
            0
        };
        self.due = answered.saturating_add(FIRST_GAP << self.streak.min(MAX_DOUBLINGS));
    }
}

impl Exercise {
    /// The task, and for a pattern that is new its lesson.
    pub fn question(&self) -> Vec<String> {
        let task = if self.drill.asks_for_a_mine() {
            "Flag a cell that must be a mine."
        } else {
            "Open a cell that must be safe."
        };
        let source = if self.card.is_some() {
            " This one was missed in a game."
        } else {
            ""
        };
        let task = format!(
            "{task} The board has {}.{source}",
            crate::text::words::count(self.drill.mines(), "mine")
        );
        [task]
            .into_iter()
            .chain(self.is_new.then(|| explain::pattern(self.drill.pattern())))
            .collect()
    }
}

impl Trainer {
    pub fn of(context: &ClientContext) -> Self {
        context.platform.memory().note(NOTE).unwrap_or_default()
    }

    pub fn save(&self, context: &ClientContext) {
        context.remember(|memory| memory.set_note(NOTE, self));
    }

    /// Keeps the positions that the player missed in a game of their own.
    pub fn learn_from(context: &ClientContext, game: &GameReview) {
        let mut trainer = Self::of(context);
        if trainer.harvest(game) {
            trainer.save(context);
        }
    }

    /// Returns whether there were any.
    fn harvest(&mut self, game: &GameReview) -> bool {
        let missed = game
            .moves()
            .iter()
            .enumerate()
            .filter(|(_, it)| it.judgement.verdict.is_mistake());
        let cut_out = |(place, it): (usize, &sweepers_game::ReviewedMove)| {
            Drill::cut_out(
                game.solution.as_ref()?,
                &game.position(place),
                it.proof.as_ref()?,
            )
        };
        let drills = Vec::from_iter(missed.rev().take(MAX_CARDS).filter_map(cut_out));
        for drill in &drills {
            if self.cards.iter().all(|(card, _)| card != drill) {
                self.cards.push((
                    drill.clone(),
                    Schedule {
                        streak: 0,
                        due: self.answered,
                    },
                ));
            }
        }
        self.cards
            .drain(..self.cards.len().saturating_sub(MAX_CARDS));
        !drills.is_empty()
    }

    /// Looks through the player's latest games in `archive`, whether or not they have reviewed them.
    pub async fn catch_up(context: &ClientContext, archive: Archive) -> Result<()> {
        let mut trainer = Self::of(context);
        let look_through = async |client: &Client| {
            let replays = lists::replays(client, "", String::new())
                .await
                .unwrap_or_default()
                .replays;
            for id in replays
                .into_iter()
                .take(GAMES_HARVESTED)
                .rev()
                .map(|summary| summary.id)
            {
                if !trainer.harvested.contains(&id)
                    && let Ok(replay) = Replay::fetch(&*context.platform, client, &id, None).await
                {
                    if let Ok(game) = GameReview::make(&*context.platform, replay).await {
                        trainer.harvest(&game);
                    }
                    trainer.harvested.push(id);
                }
            }
            Ok(())
        };
        archive.read(context, look_through).await?;
        trainer
            .harvested
            .drain(..trainer.harvested.len().saturating_sub(GAMES_REMEMBERED));
        trainer.save(context);
        Ok(())
    }

    /// The basics first, then whatever is due, then something new, and else what is due soonest.
    fn choose(&self, only: Option<Pattern>) -> (Pattern, Option<&Drill>) {
        let is_wanted = |pattern: &Pattern| only.is_none_or(|only| only == *pattern);
        let unseen = Pattern::ALL
            .iter()
            .copied()
            .filter(is_wanted)
            .find(|it| !self.patterns.contains_key(it));
        let cards = self
            .cards
            .iter()
            .map(|(drill, schedule)| (schedule.due, drill.pattern(), Some(drill)));
        let patterns = self
            .patterns
            .iter()
            .map(|(&pattern, record)| (record.schedule.due, pattern, None));
        let soonest = cards
            .chain(patterns)
            .filter(|(_, pattern, _)| is_wanted(pattern))
            .min_by_key(|(due, ..)| *due);
        match (soonest, unseen) {
            (Some((due, pattern, card)), _)
                if unseen.is_none_or(|it| due <= self.answered && !it.is_basic()) =>
            {
                (pattern, card)
            }
            _ => (unseen.unwrap_or(Pattern::FullNumber), None),
        }
    }

    /// Makes one up off the async threads.
    pub async fn next(&self, compute: &Compute, only: Option<Pattern>) -> Result<Exercise> {
        let (pattern, card) = self.choose(only);
        let drill = match card {
            Some(card) => Some(card.turned(rand::random_range(0..8))),
            None => {
                compute
                    .run(JobSize::Small, move |_| {
                        Drill::generate(pattern, &mut rand::rng())
                    })
                    .await?
            }
        };
        let (drill, is_new) = (
            drill.context("no drill was found; try again")?,
            !self.patterns.contains_key(&pattern),
        );
        Ok(Exercise {
            drill,
            card: card.cloned(),
            is_new,
            asked_at: Instant::now(),
        })
    }

    /// Without a cell, the player gives up.
    pub fn answer(&mut self, exercise: &Exercise, cell: Option<Cell>) -> Answer {
        let (drill, ms) = (
            &exercise.drill,
            (exercise.asked_at.elapsed().as_millis() as u64).min(LONGEST_ANSWER_MS),
        );
        let own_proof = cell.and_then(|cell| drill.check(cell));
        let (is_right, record) = (
            own_proof.is_some(),
            self.patterns.entry(drill.pattern()).or_default(),
        );
        let verdict = match record.usual_ms {
            Some(usual) if is_right => {
                format!(
                    "Right, in {}; you usually take {}.",
                    explain::seconds(ms),
                    explain::seconds(usual)
                )
            }
            None if is_right => format!("Right, in {}.", explain::seconds(ms)),
            _ if cell.is_none() => "Here is the answer. It will come back soon.".to_owned(),
            _ => "The numbers do not prove that. It will come back soon.".to_owned(),
        };
        self.answered = self.answered.saturating_add(1);
        record.schedule.note(is_right, self.answered);
        if is_right {
            record.right = record.right.saturating_add(1);
            record.usual_ms = Some(
                record
                    .usual_ms
                    .map_or(ms, |usual| (usual.min(LONGEST_ANSWER_MS) * 2 + ms) / 3),
            );
        } else {
            record.missed = record.missed.saturating_add(1);
        }
        for (_, schedule) in self
            .cards
            .iter_mut()
            .filter(|(card, _)| Some(card) == exercise.card.as_ref())
        {
            schedule.note(is_right, self.answered);
        }
        self.cards.retain(|(_, schedule)| schedule.streak < LEARNT);
        let proof = own_proof.or_else(|| drill.answer());
        Answer {
            is_right,
            text: [
                verdict,
                explain::pattern(proof.as_ref().map_or(drill.pattern(), |it| it.pattern)),
            ],
            proof,
        }
    }

    /// For each pattern that has been met: its name, the right answers, and the usual time.
    pub fn table(&self) -> Vec<[String; 3]> {
        let row = |(pattern, record): (&Pattern, &Record)| {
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::platform::Memory;

    #[test]
    fn a_kept_record_is_read_with_its_missed_position() {
        let memory: Memory =
            serde_json::from_str(include_str!("../../tests/fixtures/memory.json")).unwrap();
        let kept: Trainer = memory.note(NOTE).unwrap();
        assert_eq!(
            (kept.answered, kept.patterns[&Pattern::FullNumber].missed),
            (2, 1)
        );
        assert_eq!(kept.harvested, ["5c1f0e7a9b3d2486"]);
        assert_eq!(
            kept.cards[0].0.answer().unwrap().pattern,
            Pattern::ReducedOneTwo
        );
    }

    #[tokio::test]
    async fn the_basics_come_first_and_a_miss_comes_back_soonest() {
        let (mut trainer, mut asked) = (Trainer::default(), Vec::new());
        for _ in 0..12 {
            let exercise = trainer.next(&Compute::default(), None).await.unwrap();
            let (drill, proof) = (&exercise.drill, exercise.drill.answer().unwrap());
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
        let kept: Trainer =
            serde_json::from_value(serde_json::to_value(&trainer).unwrap()).unwrap();
        assert_eq!(kept.table(), trainer.table());
    }
}
