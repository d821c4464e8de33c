//! [`GameReview`]: the solver's verdict on each of one player's moves in a replay.

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};
use sweepers_api::pb::watch_response::Event;
use sweepers_api::{Client, View};
use sweepers_game::{
    Budget, Cell, Layout, Mode, Performance, Phase, Position, Review, ReviewedMove, Tile,
};
use sweepers_limits::JobSize;

use super::judge::MoveJudge;
use crate::platform::Platform;
use crate::records::lists;
use crate::replay::Replay;
use crate::room::situation;
use crate::text::advice;

/// The board as the player saw it, just before a move.
pub struct BoardBeforeMove {
    pub tiles: Vec<Tile>,
    /// The stage's clock when the move was made.
    pub clock_ms: u64,
    /// Whether the move set off a mine. In a chord, that need not be the riskiest cell.
    pub is_fatal: bool,
}

/// A reviewed game. Moves are referred to by their index in [`GameReview::moves`].
pub struct GameReview {
    pub review: Review,
    /// The board before each of the review's moves. There is at least one.
    pub moments: Vec<BoardBeforeMove>,
    /// The room at the end.
    pub end: View,
    /// Where the mines were. `None` if the game was given up, so that they were never shown.
    pub solution: Option<Layout>,
    /// Whether the game was too long to review in full, so that its later moves are missing.
    pub is_cut_short: bool,
}

/// The id of the player whose view the replay shows. A spectator's view will do if it has only one
/// player.
fn reviewed_player(replay: &Replay, end: &View) -> Result<u32> {
    let viewer = replay.view_after(0).snapshot().you.max(end.snapshot().you);
    match (viewer, &Vec::from_iter(end.players())[..]) {
        (1.., _) => Ok(viewer),
        (0, [only]) => Ok(only.id),
        _ => bail!(
            "this is a spectator's view of several players; review it with --player and one's id"
        ),
    }
}

impl GameReview {
    /// Reviews a replay. It runs the solver for every move, so it must not run on an async thread.
    pub fn of(replay: &Replay, budget: &Budget) -> Result<Self> {
        let end = replay.view_after(usize::MAX);
        ensure!(
            !situation::seeks_mines(&end),
            "in Flags the aim is to hit mines, so there is nothing to review"
        );
        let player = reviewed_player(replay, &end)?;
        let mut judge = MoveJudge::new(player, budget.clone());
        let mut view = View::default();
        for frame in replay.frames(0..replay.frame_count()) {
            let event = frame.event.unwrap_or_default();
            view.apply(event.clone(), frame.at_ms)?;
            ensure!(view.size() == end.size(), "its board changes size");
            match event.event {
                Some(Event::Delta(delta)) => {
                    judge.apply_delta(&delta, &frame.moves, &view, frame.at_ms)
                }
                Some(Event::Snapshot(_)) => judge.apply_snapshot(&view),
                _ => {}
            }
        }
        ensure!(
            !judge.moments.is_empty(),
            "that player opened no cell, so there is nothing to review"
        );
        Ok(Self {
            review: judge.review,
            moments: judge.moments,
            solution: end.solution(),
            end,
            is_cut_short: judge.is_cut_short,
        })
    }

    /// Runs [`GameReview::of`] on the platform's compute pool.
    pub async fn make(platform: &dyn Platform, replay: Replay) -> Result<Self> {
        let compute = &platform.environment().compute;
        compute
            .run(JobSize::Large, move |budget| Self::of(&replay, budget))
            .await?
    }

    /// Reviews the last finished stage that `player` played in `room`.
    pub async fn of_last_stage(
        platform: &dyn Platform,
        room: &Client,
        player: u32,
    ) -> Result<Self> {
        let replays = lists::replays(room, "", String::new()).await?.replays;
        let last = replays.iter().find(|replay| {
            replay
                .members
                .iter()
                .any(|member| member.player_id == player)
        });
        let last = last.context(
            "a review comes once a stage that you have played is over, and its replay is yours to see",
        )?;
        let replay = Replay::fetch(platform, room, &last.id, None).await?;
        Self::make(platform, replay).await
    }

    pub fn moves(&self) -> &[ReviewedMove] {
        self.review.moves()
    }

    /// The board just before the move at `index`, for the solver.
    pub fn position(&self, index: usize) -> Position {
        Position::new(self.end.size(), self.end.settings().mines, |cell| {
            self.moments[index].tiles[cell.index()]
        })
    }

    /// The index of the last move that set off a mine.
    pub fn last_mine(&self) -> Option<usize> {
        self.moments.iter().rposition(|moment| moment.is_fatal)
    }

    /// The indices of the guesses, the mistakes and the longest hesitations, in order.
    pub fn highlights(&self) -> Vec<usize> {
        let hesitations = self.review.hesitations();
        let is_guess_or_mistake = |played: &ReviewedMove| {
            played.judgement.verdict.is_mistake() || played.advice.is_some()
        };
        (0..self.moments.len())
            .filter(|index| {
                is_guess_or_mistake(&self.moves()[*index]) || hesitations.contains(index)
            })
            .collect()
    }

    /// The player's speed and efficiency. `None` unless the board was theirs alone and its mines
    /// were shown.
    pub fn performance(&self) -> Option<Performance> {
        let rules = self.end.settings();
        let is_teamwork =
            rules.max_players > 1 && rules.mode().known().is_some_and(Mode::is_cooperative);
        if is_teamwork {
            return None;
        }
        advice::performance(&self.end, self.solution.as_ref()?)
    }

    pub fn json(&self) -> Value {
        let size = self.end.size();
        let performance = self.performance();
        let moves: Vec<_> = (0..self.moments.len())
            .map(|index| self.move_json(index))
            .collect();
        json!({
            "width": size.width(),
            "height": size.height(),
            "mines": self.end.settings().mines,
            "bbbv": self.solution.as_ref().map(|layout| layout.figures().bbbv),
            "bbbv_solved": performance.map(|performance| performance.bbbv_solved),
            "time_s": self.end.progress().elapsed_ms as f64 / 1e3,
            "clicks": performance.and_then(|performance| performance.clicks),
            "ioe": performance.and_then(|performance| performance.efficiency()),
            "completed": self.end.phase() == Phase::Cleared,
            "luck": self.review.luck(),
            "practise": self.review.worth_practising().map(|pattern| pattern.name()),
            "cut_short": self.is_cut_short,
            "moves": moves,
        })
    }

    fn move_json(&self, index: usize) -> Value {
        let size = self.end.size();
        let played = &self.moves()[index];
        let coordinates = |cells: &[Cell]| Vec::from_iter(cells.iter().map(|&cell| size.xy(cell)));
        let proof = played.proof.as_ref().map(|proof| {
            json!({
                "pattern": proof.pattern.name(),
                "numbers": coordinates(&proof.clues),
                "safe": coordinates(&proof.safe),
                "mines": coordinates(&proof.mines),
            })
        });
        let solver_choice = played.advice.map(|(cell, risk)| {
            let (x, y) = size.xy(cell);
            json!({"x": x, "y": y, "risk": risk})
        });
        let (x, y) = size.xy(played.cell);
        json!({
            "x": x,
            "y": y,
            "risk": played.judgement.risk,
            "exact": played.judgement.is_exact,
            "verdict": played.judgement.verdict.name(),
            "at_ms": self.moments[index].clock_ms,
            "thought_ms": played.thought,
            "proof": proof,
            "solver": solver_choice,
        })
    }
}
