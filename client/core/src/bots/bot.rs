//! One bot in a room. It is an ordinary client of the public API, so it sees only what a player
//! sees.

use std::time::Duration;

use sweepers_api::pb::MoveKind;
use sweepers_api::{Client, Code, Feed, Status, View, pb, retry_delay};
use sweepers_game::{BotMove, Budget, Cell, Phase, Tile};
use sweepers_limits::JobSize;
use tokio::sync::watch;
use tokio::time::{Instant, sleep, timeout, timeout_at};

use crate::bots::skill::Skill;
use crate::platform::compute::Compute;
use crate::room::request;
use crate::room::situation;

/// How long a bot waits before it looks again, when it has found no move.
const NO_MOVE_DELAY: Duration = Duration::from_secs(2);
/// How long a bot that is host waits before it starts or restarts a game.
const START_DELAY: Duration = Duration::from_secs(6);
/// The least time that a bot stays out of an endless game, so that a mine costs it time too.
const MIN_REJOIN_DELAY: Duration = Duration::from_secs(5);
/// How long a bot waits after a failed call, unless the server names a delay.
const RETRY_DELAY: Duration = Duration::from_millis(250);
const MAX_RETRY_DELAY: Duration = Duration::from_secs(60);
/// How long a bot with nothing to do waits for the room to change, before it looks again anyway.
const IDLE_TIMEOUT: Duration = Duration::from_secs(60);
/// How long a bot waits for its own move to appear in its feed.
const MOVE_ECHO_TIMEOUT: Duration = Duration::from_secs(10);
/// How much faster bots play in a hurried stage. They keep their paces relative to each other.
const HURRY_FACTOR: f64 = 60.0;

pub(crate) struct Bot {
    client: Client,
    feed: Feed,
    skill: Skill,
    compute: Compute,
    /// The number of a stage that is to be played at high speed. See [`super::Bots::hurry`].
    hurried_stage: watch::Receiver<u32>,
    /// Where the bot last moved. It looks for its next move near there.
    last_cell: Option<Cell>,
    /// How long the last move took to appear in the feed. It is subtracted from the next delay.
    lag: Duration,
}

impl Bot {
    pub fn new(
        client: Client,
        skill: Skill,
        compute: Compute,
        hurried_stage: watch::Receiver<u32>,
    ) -> Self {
        Self {
            feed: client.follow(),
            client,
            skill,
            compute,
            hurried_stage,
            last_cell: None,
            lag: Duration::ZERO,
        }
    }

    /// Plays until its seat or its room is gone, and returns the error that says so.
    pub async fn run(mut self) -> Status {
        loop {
            let Err(status) = self.step().await else {
                continue;
            };
            if matches!(
                status.code(),
                Code::NotFound | Code::Cancelled | Code::DataLoss
            ) {
                return status;
            }
            // Other errors are temporary. For example, the room may have moved on since the bot
            // last looked.
            let delay = retry_delay(&status).unwrap_or(RETRY_DELAY);
            sleep(delay.min(MAX_RETRY_DELAY)).await;
        }
    }

    /// Does the one thing that the room's state calls for: a move, a rejoin, a start, or a wait.
    async fn step(&mut self) -> Result<(), Status> {
        // Wait for the first snapshot.
        self.feed.until(|_| true).await?;
        let view = self.feed.view();
        let now = self.feed.now_ms();
        let me = view
            .me()
            .ok_or_else(|| Status::cancelled("the bots have lost their seats"))?;
        let stage = view.progress().stage;
        let wait = Duration::from_millis(view.wait_ms(me.id, now));
        let only_bots = view.players().all(|player| player.bot || player.away);

        if view.can_move(now) {
            self.make_move().await?;
        } else if situation::can_rejoin(view) {
            self.follow_feed_for(wait.max(MIN_REJOIN_DELAY)).await?;
            self.client.join("", true).await?;
        } else if me.host && view.phase() == Phase::Waiting && view.settings().wait_for_host {
            // Only the host can start the game, so a bot that has become host must.
            self.follow_feed_for(START_DELAY).await?;
            let start = pb::StartRequest {
                stage,
                ..Default::default()
            };
            self.client.call(start).await?;
        } else if me.host && only_bots && situation::is_finished(view) {
            self.follow_feed_for(START_DELAY).await?;
            let restart = pb::RestartRequest {
                stage,
                ..Default::default()
            };
            self.client.call(restart).await?;
        } else {
            let limit = if wait.is_zero() { IDLE_TIMEOUT } else { wait };
            if let Ok(changed) = timeout(limit, self.feed.changed()).await {
                changed?;
            }
        }
        Ok(())
    }

    /// Follows the feed for `time`, or until the bots are hurried. If the stage or its phase changes
    /// first, so that a planned move would be stale, it returns false at once.
    async fn follow_feed_for(&mut self, time: Duration) -> Result<bool, Status> {
        let stage_and_phase = |view: &View| {
            (
                view.progress().stage,
                view.phase().is_committing_moves(),
                view.phase() == Phase::Waiting,
            )
        };
        let before = stage_and_phase(self.feed.view());
        let deadline = Instant::now() + time;
        let change = self.feed.until(|view| stage_and_phase(view) != before);
        tokio::select! {
            result = timeout_at(deadline, change) => match result {
                Ok(changed) => changed.map(|_| false),
                Err(_elapsed) => Ok(true),
            },
            Ok(()) = self.hurried_stage.changed() => Ok(true),
        }
    }

    /// Runs the solver to choose a move, starting from the previous move or from a random cell.
    async fn choose_move(&self) -> Option<BotMove> {
        let view = self.feed.view();
        let level = self.skill.level;
        let position = view.position();
        let size = view.size();
        let area = size.area() as usize;
        let from = match self.last_cell {
            Some(cell) if cell.index() < area => cell,
            _ => size.cells().nth(rand::random_range(..area))?,
        };
        let mines_needed = situation::mines_needed(view);
        let has_bomb = situation::can_bomb(view);
        let solve = move |budget: &Budget| {
            let position = position.within(budget);
            let rng = &mut rand::rng();
            match mines_needed {
                Some(needed) => level.next_flags_move(&position, from, needed, has_bomb, rng),
                None => level.next_clearing_move(&position, from, rng),
            }
        };
        self.compute.run(JobSize::Small, solve).await.ok()?
    }

    /// How long to wait before making `planned`, so that the bot plays at its pace.
    fn delay_before(&self, planned: BotMove) -> Duration {
        let view = self.feed.view();
        let is_hurried = *self.hurried_stage.borrow() == view.progress().stage;
        let speedup = if is_hurried { HURRY_FACTOR } else { 1.0 };
        // The pace does not apply in Flags, where the opponent must be able to follow the moves.
        let delay_factor = if situation::seeks_mines(view) {
            1.0
        } else {
            self.skill.delay_factor()
        };
        // Use at most a third of any time limit, so that the bot never misses a turn or lets a
        // stage end by idling.
        let settings = view.settings();
        let max_delay_ms = [settings.turn_ms, settings.idle_ms]
            .into_iter()
            .filter(|&ms| ms > 0)
            .min()
            .map_or(u32::MAX, |ms| ms / 3);
        Duration::from_millis(planned.delay)
            .mul_f64(delay_factor / speedup)
            .min(Duration::from_millis(max_delay_ms.into()))
            .saturating_sub(self.lag)
    }

    /// Chooses a move, waits as a person would, plays it, and waits to see it in the feed.
    async fn make_move(&mut self) -> Result<(), Status> {
        let planned = self.choose_move().await;
        let delay = planned.map_or(NO_MOVE_DELAY, |planned| self.delay_before(planned));
        if !self.follow_feed_for(delay).await? {
            return Ok(());
        }
        let Some(BotMove { cell, bomb, .. }) = planned else {
            return Ok(());
        };

        let view = self.feed.view();
        let stage = view.progress().stage;
        let (x, y) = view.size().xy(cell);
        let mut moves = Vec::new();
        // In co-op a partner's flag may be in the way.
        if view.tile(cell) == Tile::Flag {
            moves.push(pb::Move::new(MoveKind::Unflag, x, y));
        }
        let kind = if bomb { MoveKind::Bomb } else { MoveKind::Open };
        moves.push(pb::Move::new(kind, x, y));

        self.last_cell = Some(cell);
        let sent_at = Instant::now();
        let version = request::play(&self.client, stage, moves).await?.version;
        let echo = self.feed.until(|view| view.version() >= version);
        let echoed = timeout(MOVE_ECHO_TIMEOUT, echo).await;
        self.lag = sent_at.elapsed();
        match echoed {
            Ok(result) => result.map(drop),
            Err(_elapsed) => Ok(()),
        }
    }
}
