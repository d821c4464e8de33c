//! [`GameReview`]: the verdict on each of one player's moves in a game.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};
use sweepers_api::{Client, Reviewer, pb, printable};
use sweepers_game::{Budget, Layout, Pattern, Size, Tile, Verdict};
use sweepers_limits::JobSize;

use crate::platform::Platform;
use crate::records::lists;
use crate::replay::Replay;
use crate::retry::Retry;

/// A review that has been checked to have moves, all of which are on its board. Moves are referred to
/// by their index in [`GameReview::moves`].
pub struct GameReview {
    response: pb::GetReviewResponse,
    pub size: Size,
    /// Where the mines were. `None` if the game was given up, so that they were never shown.
    pub solution: Option<Layout>,
}

/// The id of the player whose view the replay shows. A spectator's view will do if it has only one
/// player.
fn reviewed_player(replay: &Replay) -> Result<u32> {
    let end = replay.view_after(usize::MAX);
    let viewer = replay.view_after(0).snapshot().you.max(end.snapshot().you);
    match (viewer, &Vec::from_iter(end.players())[..]) {
        (1.., _) => Ok(viewer),
        (0, [only]) => Ok(only.id),
        _ => bail!("this is a spectator's view of several players; choose one with --player ID"),
    }
}

/// Whether the error says that a game has no review, so that asking again is useless.
pub(crate) fn is_unreviewable(error: &anyhow::Error) -> bool {
    let reason = error.downcast_ref().and_then(sweepers_api::reason);
    reason.as_deref() == Some("NOTHING_TO_REVIEW")
}

impl GameReview {
    fn new(response: pb::GetReviewResponse) -> Result<Self> {
        let rules = response.settings.unwrap_or_default();
        let size = Size::new(rules.width, rules.height)?;
        let moves = &response.moves;
        let is_valid = |played: &pb::ReviewedMove| {
            let flag_move = played.wrong_flag.as_ref().map_or(0, |flag| flag.next_move);
            size.cell(played.x, played.y).is_some() && (flag_move as usize) < moves.len()
        };
        ensure!(
            !moves.is_empty() && moves.iter().all(is_valid),
            "the server's review is malformed"
        );
        let layout = Layout::from_rows(&response.layout).ok();
        Ok(Self {
            solution: layout.filter(|layout| layout.size() == size),
            size,
            response,
        })
    }

    /// Asks a server to review one of its replays. Without `player_id`, it judges the caller's moves.
    pub async fn fetch(client: &Client, replay_id: &str, player_id: Option<u32>) -> Result<Self> {
        let request = pb::GetReviewRequest {
            replay_id: replay_id.to_owned(),
            player_id,
        };
        Self::new(Retry::default().call(client, request).await?)
    }

    /// Reviews a replay that this client holds. It runs the solver for every move, so it must not
    /// run on an async thread.
    pub fn of(replay: &Replay, budget: &Budget) -> Result<Self> {
        let mut reviewer = Reviewer::new(reviewed_player(replay)?);
        for frame in replay.frames(0..replay.frame_count()) {
            reviewer.add(frame, budget)?;
        }
        Self::new(reviewer.finish(budget)?)
    }

    /// Runs [`GameReview::of`] on the platform's compute pool.
    pub async fn make(platform: &dyn Platform, replay: Replay) -> Result<Self> {
        let compute = &platform.environment().compute;
        compute
            .run(JobSize::Large, move |budget| Self::of(&replay, budget))
            .await?
    }

    /// Reviews the last finished stage that `player` played in `room`.
    pub async fn of_last_stage(room: &Client, player: u32) -> Result<Self> {
        let replays = lists::replays(room, "", String::new()).await?.replays;
        let last = replays.iter().find(|replay| {
            replay
                .members
                .iter()
                .any(|member| member.player_id == player)
        });
        let last = last.context(
            "you can review a game once it is over, if you played in it and may see its replay",
        )?;
        Self::fetch(room, &last.id, None).await
    }

    pub fn moves(&self) -> &[pb::ReviewedMove] {
        &self.response.moves
    }

    pub fn rules(&self) -> pb::Settings {
        self.response.settings.unwrap_or_default()
    }

    /// The game in a few sentences.
    pub fn summary(&self) -> Vec<String> {
        let sentences = self.response.summary.iter();
        sentences.map(|sentence| printable(sentence)).collect()
    }

    pub fn worth_practising(&self) -> Option<Pattern> {
        self.response.practise().known()
    }

    /// The board as the player saw it just before the move at `index`, in reading order.
    pub fn tiles_before(&self, index: usize) -> Vec<Tile> {
        let mut tiles = vec![Tile::Hidden; self.size.area() as usize];
        for run in self.moves()[..=index].iter().flat_map(|it| &it.changes) {
            for (x, character) in (run.x..=u32::MAX).zip(run.cells.chars()) {
                if let Some(cell) = self.size.cell(x, run.y) {
                    tiles[cell.index()] = Tile::from_char(character).unwrap_or(Tile::Hidden);
                }
            }
        }
        tiles
    }

    /// The index of the last move that set off a mine.
    pub fn last_mine(&self) -> Option<usize> {
        self.moves()
            .iter()
            .rposition(|played| played.mine.is_some())
    }

    pub fn is_mistake(&self, index: usize) -> bool {
        let played = &self.moves()[index];
        played.wrong_flag.is_some() || played.verdict().known().is_some_and(Verdict::is_mistake)
    }

    /// The indices of the guesses, the mistakes and the longest hesitations, in order.
    pub fn highlights(&self) -> Vec<usize> {
        let stands_out = |&index: &usize| {
            let played = &self.moves()[index];
            self.is_mistake(index) || played.verdict() == pb::Verdict::Forced || played.hesitation
        };
        (0..self.moves().len()).filter(stands_out).collect()
    }

    pub fn json(&self) -> Value {
        let response = &self.response;
        let progress = response.progress.clone().unwrap_or_default();
        let performance = response.performance;
        json!({
            "width": self.size.width(),
            "height": self.size.height(),
            "mines": self.rules().mines,
            "bbbv": response.bbbv,
            "bbbv_solved": performance.map(|performance| performance.bbbv_solved),
            "time_s": progress.elapsed_ms as f64 / 1e3,
            "clicks": performance.and_then(|performance| performance.clicks),
            "ioe": performance.and_then(|performance| performance.efficiency),
            "completed": progress.phase() == pb::Phase::Cleared,
            "luck": response.luck,
            "practise": self.worth_practising().map(Pattern::name),
            "cut_short": response.cut_short,
            "moves": Vec::from_iter(self.moves().iter().map(move_json)),
        })
    }
}

fn move_json(played: &pb::ReviewedMove) -> Value {
    let solver_choice = played
        .solver_choice
        .map(|choice| json!({"x": choice.x, "y": choice.y, "risk": choice.risk}));
    let wrong_flag = played.wrong_flag.as_ref().map(|flag| {
        json!({"x": flag.x, "y": flag.y, "risk": flag.risk, "at_ms": flag.at_ms, "text": flag.text})
    });
    json!({
        "x": played.x,
        "y": played.y,
        "risk": played.risk,
        "exact": !played.estimated,
        "verdict": played.verdict().known().map(Verdict::name),
        "text": played.text,
        "at_ms": played.at_ms,
        "thought_ms": played.thought_ms,
        "proof": played.proof.as_ref().map(proof_json),
        "solver": solver_choice,
        "wrong_flag": wrong_flag,
    })
}

fn proof_json(proof: &pb::Proof) -> Value {
    let pairs = |cells: &[pb::Cell]| Vec::from_iter(cells.iter().map(|cell| (cell.x, cell.y)));
    let mut numbers = BTreeSet::new();
    let mut safe = BTreeSet::new();
    let mut mines = BTreeSet::new();
    let mut steps = Vec::new();
    for step in &proof.steps {
        numbers.extend(pairs(&step.numbers));
        if !step.supposed {
            safe.extend(pairs(&step.safe));
            mines.extend(pairs(&step.mines));
        }
        steps.push(json!({
            "text": step.text,
            "numbers": pairs(&step.numbers),
            "safe": pairs(&step.safe),
            "mines": pairs(&step.mines),
            "supposed": step.supposed,
        }));
    }
    json!({
        "pattern": proof.pattern().known().map(Pattern::name),
        "numbers": numbers,
        "safe": safe,
        "mines": mines,
        "steps": steps,
    })
}
