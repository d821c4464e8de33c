//! One bot in a room. It is an ordinary client of the public API, so it sees only what a player
//! sees.

use std::time::Duration;

use sweepers_api::pb::MoveKind;
use sweepers_api::{Client, Code, Feed, Status, View, pb, retry_delay};
use sweepers_game::{BotMove, BotView, Budget, Cell, Duel, Options, Phase, REJOIN_DELAY, Tile};
use sweepers_limits::JobSize;
use tokio::time::{Instant, sleep, timeout, timeout_at};

use crate::platform::compute::Compute;
use crate::room::request;
use crate::room::situation;
use sweepers_game::Skill;

/// How long a bot waits before it looks again, when it has found no move.
const NO_MOVE_DELAY: Duration = Duration::from_secs(2);
/// How long a bot that is host waits before it starts or restarts a game.
const START_DELAY: Duration = Duration::from_secs(6);
/// How long a bot waits after a failed call, unless the server names a delay.
const RETRY_DELAY: Duration = Duration::from_millis(250);
const MAX_RETRY_DELAY: Duration = Duration::from_secs(60);
/// How long a bot with nothing to do waits for the room to change, before it looks again anyway.
const IDLE_TIMEOUT: Duration = Duration::from_secs(60);
/// How long a bot waits for its own move to appear in its feed.
const MOVE_ECHO_TIMEOUT: Duration = Duration::from_secs(10);

pub(crate) struct Bot {
    client: Client,
    feed: Feed,
    skill: Skill,
    compute: Compute,
    /// Where the bot last moved. It looks for its next move near there.
    last_cell: Option<Cell>,
    /// How long the last move took to appear in the feed. It is subtracted from the next delay.
    lag: Duration,
}

impl Bot {
    pub fn new(client: Client, skill: Skill, compute: Compute) -> Self {
        Self {
            feed: client.follow(),
            client,
            skill,
            compute,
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
            .ok_or_else(|| Status::cancelled("the bots are no longer in the room"))?;
        let stage = view.progress().stage;
        let wait = Duration::from_millis(view.wait_ms(me.id, now));
        let only_bots = view.players().all(|player| player.bot || player.away);

        if view.can_move(now) {
            self.make_move().await?;
        } else if me.may_rejoin {
            self.follow_feed_for(wait.max(Duration::from_millis(REJOIN_DELAY)))
                .await?;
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

    /// Follows the feed for `time`. If the stage or its phase changes first, so that a planned move
    /// would be stale, it returns false at once.
    async fn follow_feed_for(&mut self, time: Duration) -> Result<bool, Status> {
        let stage_and_phase = |view: &View| {
            (
                view.progress().stage,
                view.phase().takes_moves(),
                view.phase() == Phase::Waiting,
            )
        };
        let before = stage_and_phase(self.feed.view());
        let deadline = Instant::now() + time;
        let change = self.feed.until(|view| stage_and_phase(view) != before);
        match timeout_at(deadline, change).await {
            Ok(changed) => changed.map(|_| false),
            Err(_elapsed) => Ok(true),
        }
    }

    /// Runs the solver to choose a move near the previous one.
    async fn choose_move(&self) -> Option<BotMove> {
        let view = self.feed.view();
        let rules = Options::try_from(view.settings()).ok()?;
        let duel = situation::viewer_and_rival(view)
            .map(|(me, rival)| Duel::new(rules.mines, me.score, rival.score, me.bomb_used));
        let position = view.position();
        let skill = self.skill;
        let last_cell = self.last_cell;
        let solve = move |budget: &Budget| {
            let view = BotView {
                position: position.within(budget),
                rules,
                duel,
            };
            skill.next_move(&view, last_cell, &mut rand::rng())
        };
        self.compute.run(JobSize::Small, solve).await.ok()?
    }

    /// Chooses a move, waits as a person would, plays it, and waits to see it in the feed.
    async fn make_move(&mut self) -> Result<(), Status> {
        let planned = self.choose_move().await;
        let delay = planned.map_or(NO_MOVE_DELAY, |planned| {
            Duration::from_millis(planned.delay).saturating_sub(self.lag)
        });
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
