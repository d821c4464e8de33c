//! The review of one player's moves in a replay.

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};
use sweepers_api::pb::MoveKind;
use sweepers_api::pb::watch_response::Event;
use sweepers_api::{Client, View, pb};
use sweepers_game::{
    Budget, Cell, Layout, Mode, MoveTargets, Performance, Phase, Position, Review, ReviewedMove,
    Size, Tile,
};
use sweepers_limits::JobSize;

use crate::platform::Platform;
use crate::records::lists;
use crate::replay::Replay;
use crate::room::situation;

/// Each move costs a copy of the board and a count of its odds. Moves after so many cells go unreviewed.
const MAX_CELLS_JUDGED: usize = 8_000_000;

/// The board as the player saw it, just before a move.
pub struct Moment {
    pub tiles: Vec<Tile>,
    /// The stage's clock.
    pub clock_ms: u64,
    /// Whether the move set off a mine, which in a chord need not be its riskiest cell.
    pub is_fatal: bool,
}

pub struct GameReview {
    pub review: Review,
    /// One for each of the review's moves, of which there is at least one.
    pub moments: Vec<Moment>,
    /// The room at the end.
    pub end: View,
    /// `None` if the game was given up, and never showed its mines.
    pub solution: Option<Layout>,
    /// Whether there were more moves than a review takes.
    pub is_cut_short: bool,
}

/// Goes through a replay, one move at a time.
#[derive(Default)]
struct Walk {
    review: Review,
    moments: Vec<Moment>,
    /// The board between two moves, of which one frame may have several.
    tiles: Vec<Tile>,
    /// The stage's clock when the player could begin to think of their next move.
    free_since_ms: u64,
    is_cut_short: bool,
    budget: Budget,
}

impl Walk {
    fn judge(&mut self, view: &View, targets: &MoveTargets, clock_ms: u64) {
        self.is_cut_short |= (self.moments.len() + 1) * self.tiles.len() > MAX_CELLS_JUDGED;
        self.is_cut_short |= self.budget.is_spent();
        if self.is_cut_short {
            return;
        }
        let position = Position::new(view.size(), view.settings().mines, |cell| {
            self.tiles[cell.index()]
        });
        if self.review.add(
            &position.within(&self.budget),
            targets,
            clock_ms.saturating_sub(self.free_since_ms),
        ) {
            let is_fatal = matches!(targets, MoveTargets::All(cells) if cells.iter().any(|&cell| view.tile(cell) == Tile::Exploded));
            self.moments.push(Moment {
                tiles: self.tiles.clone(),
                clock_ms,
                is_fatal,
            });
        }
        self.free_since_ms = clock_ms;
    }

    /// Follows one move of a frame that has left the room as `after`, and returns the cells that it tried.
    fn follow(&mut self, kind: MoveKind, cell: Cell, after: &View) -> Vec<Cell> {
        let mark = match kind {
            MoveKind::Open => return vec![cell],
            MoveKind::Chord => {
                return after
                    .size()
                    .neighbors(cell)
                    .filter(|near| self.tiles[near.index()].can_open())
                    .collect();
            }
            MoveKind::Flag => Tile::Flag,
            MoveKind::Question => Tile::Question,
            _ => Tile::Hidden,
        };
        if self.tiles[cell.index()].can_mark() {
            self.tiles[cell.index()] = mark;
        }
        Vec::new()
    }

    fn open(&mut self, mut cells: Vec<Cell>, after: &View) {
        while let Some(cell) = cells.pop() {
            let tile = after.tile(cell);
            let is_shown = tile.is_open() || tile == Tile::Exploded;
            if is_shown
                && std::mem::replace(&mut self.tiles[cell.index()], tile) != tile
                && tile == Tile::Open(0)
            {
                cells.extend(
                    after
                        .size()
                        .neighbors(cell)
                        .filter(|_| !after.settings().no_flood),
                );
            }
        }
    }

    fn take(
        &mut self,
        delta: &pb::Delta,
        moves: &[pb::ReplayMove],
        player: u32,
        after: &View,
        at_ms: u64,
    ) {
        let (size, clock_ms) = (after.size(), after.elapsed_ms(at_ms));
        let mut has_opened = false;
        for play in moves {
            let Some(cell) = size.cell(play.x, play.y) else {
                continue;
            };
            let mut tried = self.follow(play.kind(), cell, after);
            // Of equal risks the last counts.
            tried.sort_by_key(|&cell| after.tile(cell) == Tile::Exploded);
            if play.player_id == player && !tried.is_empty() {
                has_opened = true;
                self.judge(after, &MoveTargets::All(tried.clone()), clock_ms);
            }
            self.open(tried, after);
        }
        let own = delta
            .cells
            .iter()
            .filter(|run| run.player_id == player)
            .flat_map(|run| cells_of(run, size));
        let is_new = |cell: &Cell| self.tiles[cell.index()].can_mark() && !has_opened;
        if let Some(targets) = guess_targets(&Vec::from_iter(own.filter(is_new)), after) {
            self.judge(after, &targets, clock_ms);
        }
        for cell in delta.cells.iter().flat_map(|run| cells_of(run, size)) {
            self.tiles[cell.index()] = after.tile(cell);
        }
        // Nobody hesitates while they are frozen or out.
        let is_out = after.player(player).is_none_or(|it| it.out);
        match after.wait_ms(player, at_ms) {
            0 if !is_out => {}
            wait => self.free_since_ms = clock_ms.saturating_add(wait),
        }
    }
}

fn cells_of(run: &pb::CellRun, size: Size) -> impl Iterator<Item = Cell> {
    (run.x..=u32::MAX)
        .take(run.cells.len())
        .map_while(move |x| size.cell(x, run.y))
}

/// What a move was aimed at, from the cells that it `changed`. The first release kept no more than those.
fn guess_targets(changed: &[Cell], after: &View) -> Option<MoveTargets> {
    let with = |holds: &dyn Fn(Cell) -> bool| {
        Some(Vec::from_iter(
            changed.iter().copied().filter(|&it| holds(it)),
        ))
        .filter(|it| !it.is_empty())
    };
    let is_zero = |cell| after.tile(cell) == Tile::Open(0);
    let is_flooded = |cell| !after.settings().no_flood && after.size().block(cell, 1).any(is_zero);
    let aimed_at = with(&|cell| after.tile(cell) == Tile::Exploded)
        .or_else(|| with(&|cell| after.tile(cell).is_open() && !is_flooded(cell)));
    aimed_at
        .map(MoveTargets::All)
        .or_else(|| with(&is_zero).map(MoveTargets::OneOf))
}

/// The viewer; in a spectator's view, the only one who played.
fn subject(replay: &Replay, end: &View) -> Result<u32> {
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
    /// Runs the solver for every move.
    pub fn of(replay: &Replay, budget: &Budget) -> Result<Self> {
        let end = replay.view_after(usize::MAX);
        ensure!(
            !situation::seeks_mines(&end),
            "in Flags the aim is to hit mines, so there is nothing to review"
        );
        let player = subject(replay, &end)?;
        let mut walk = Walk {
            budget: budget.clone(),
            ..Walk::default()
        };
        let mut view = View::default();
        for pb::ReplayFrame {
            at_ms,
            event,
            moves,
        } in replay.frames(0..replay.frame_count())
        {
            let event = event.unwrap_or_default();
            view.apply(event.clone(), at_ms)?;
            ensure!(view.size() == end.size(), "its board changes size");
            match event.event {
                Some(Event::Delta(delta)) => walk.take(&delta, &moves, player, &view, at_ms),
                Some(Event::Snapshot(_)) => {
                    walk.tiles = view.size().cells().map(|cell| view.tile(cell)).collect()
                }
                _ => {}
            }
        }
        let Walk {
            review,
            moments,
            is_cut_short,
            ..
        } = walk;
        ensure!(
            !moments.is_empty(),
            "that player opened no cell, so there is nothing to review"
        );
        Ok(Self {
            review,
            moments,
            solution: end.solution(),
            end,
            is_cut_short,
        })
    }

    /// The same, off the async threads.
    pub async fn make(platform: &dyn Platform, replay: Replay) -> Result<Self> {
        platform
            .environment()
            .compute
            .run(JobSize::Large, move |budget| Self::of(&replay, budget))
            .await?
    }

    /// Of the last stage that the player of `room` has finished there.
    pub async fn of_last_stage(
        platform: &dyn Platform,
        room: &Client,
        player: u32,
    ) -> Result<Self> {
        let replays = lists::replays(room, "", String::new()).await?.replays;
        let last = replays
            .iter()
            .find(|replay| replay.members.iter().any(|it| it.player_id == player));
        let last = last.context(
            "a review comes once a stage that you have played is over, and its replay is yours to see",
        )?;
        Self::make(
            platform,
            Replay::fetch(platform, room, &last.id, None).await?,
        )
        .await
    }

    pub fn moves(&self) -> &[ReviewedMove] {
        self.review.moves()
    }

    pub fn position(&self, place: usize) -> Position {
        Position::new(self.end.size(), self.end.settings().mines, |cell| {
            self.moments[place].tiles[cell.index()]
        })
    }

    pub fn last_mine(&self) -> Option<usize> {
        self.moments.iter().rposition(|moment| moment.is_fatal)
    }

    /// The places of the guesses, the mistakes and the longest hesitations, in order.
    pub fn highlights(&self) -> Vec<usize> {
        let hesitations = self.review.hesitations();
        let is_a_risk =
            |it: &ReviewedMove| it.judgement.verdict.is_mistake() || it.advice.is_some();
        (0..self.moments.len())
            .filter(|place| is_a_risk(&self.moves()[*place]) || hesitations.contains(place))
            .collect()
    }

    /// `None` unless the stage was this player's own game, and has shown its mines.
    pub fn performance(&self) -> Option<Performance> {
        let rules = self.end.settings();
        let is_teamwork =
            rules.max_players > 1 && rules.mode().known().is_some_and(Mode::is_cooperative);
        crate::text::advice::performance(
            &self.end,
            self.solution.as_ref().filter(|_| !is_teamwork)?,
        )
    }

    pub fn json(&self) -> Value {
        let (size, performance) = (self.end.size(), self.performance());
        let cells = |cells: &[Cell]| Vec::from_iter(cells.iter().map(|&cell| size.xy(cell)));
        let moves = self.moves().iter().zip(&self.moments).map(|(it, moment)| {
            let proof = it.proof.as_ref().map(|proof| {
                json!({"pattern": proof.pattern.name(), "numbers": cells(&proof.clues), "safe": cells(&proof.safe), "mines": cells(&proof.mines)})
            });
            let advice = it.advice.map(|(cell, risk)| json!({"x": size.xy(cell).0, "y": size.xy(cell).1, "risk": risk}));
            json!({
                "x": size.xy(it.cell).0, "y": size.xy(it.cell).1,
                "risk": it.judgement.risk, "exact": it.judgement.is_exact, "verdict": it.judgement.verdict.name(),
                "at_ms": moment.clock_ms, "thought_ms": it.thought, "proof": proof, "solver": advice,
            })
        });
        json!({
            "width": size.width(), "height": size.height(), "mines": self.end.settings().mines,
            "bbbv": self.solution.as_ref().map(|layout| layout.figures().bbbv),
            "bbbv_solved": performance.map(|it| it.bbbv_solved),
            "time_s": self.end.progress().elapsed_ms as f64 / 1e3,
            "clicks": performance.and_then(|it| it.clicks),
            "ioe": performance.and_then(|it| it.efficiency()),
            "completed": self.end.phase() == Phase::Cleared,
            "luck": self.review.luck(),
            "practise": self.review.worth_practising().map(|pattern| pattern.name()),
            "cut_short": self.is_cut_short,
            "moves": Vec::from_iter(moves),
        })
    }
}
