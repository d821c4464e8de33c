//! One bot: an ordinary client of the public API, which sees only its own feed.

use std::time::Duration;

use sweepers_api::{Client, Code, Feed, Status, View, pb, retry_delay};
use sweepers_game::{BotMove, Budget, Cell, Phase};
use sweepers_limits::JobSize;
use tokio::sync::watch;
use tokio::time::{Instant, sleep, timeout, timeout_at};

use crate::bots::skill::Skill;
use crate::platform::compute::Compute;
use crate::room::request;
use crate::room::situation;

/// How long a bot takes to press a key, as to rejoin or to start.
const PAUSE: Duration = Duration::from_secs(2);
/// A bot that is out of an endless game sits out this long, so that a mine costs it time too.
const SULK: Duration = Duration::from_secs(5);
/// How much faster all bots play when nobody else does. They keep their paces relative to each other.
const HURRY: f64 = 60.0;

pub(crate) struct Bot {
    client: Client,
    feed: Feed,
    skill: Skill,
    compute: Compute,
    /// The stage to hurry through.
    hurried: watch::Receiver<u32>,
    last: Option<Cell>,
    /// How long its last move took to show, which counts towards the next one's delay.
    lag: Duration,
}

impl Bot {
    pub fn new(
        client: Client,
        skill: Skill,
        compute: Compute,
        hurried: watch::Receiver<u32>,
    ) -> Self {
        Self {
            feed: client.follow(),
            client,
            skill,
            compute,
            hurried,
            last: None,
            lag: Duration::ZERO,
        }
    }

    /// Plays until its seat or its room is gone.
    pub async fn run(mut self) -> Status {
        loop {
            match self.turn().await {
                Ok(()) => {}
                // The room may have moved on since the bot last looked.
                Err(status)
                    if !matches!(
                        status.code(),
                        Code::NotFound | Code::Cancelled | Code::DataLoss
                    ) =>
                {
                    sleep(retry_delay(&status).unwrap_or(PAUSE / 8).min(30 * PAUSE)).await;
                }
                Err(status) => return status,
            }
        }
    }

    /// Keeps up with the feed for `time`. Returns whether the stage and its phase still stand.
    async fn watch_for(&mut self, time: Duration) -> Result<bool, Status> {
        let stands = |view: &View| {
            (
                view.progress().stage,
                view.phase().is_committing_moves(),
                view.phase() == Phase::Waiting,
            )
        };
        let (before, end) = (stands(self.feed.view()), Instant::now() + time);
        tokio::select! {
            changed = timeout_at(end, self.feed.until(|view| stands(view) != before)) => {
                changed.map_or(Ok(true), |changed| changed.map(|_| false))
            }
            Ok(()) = self.hurried.changed() => Ok(true),
        }
    }

    async fn turn(&mut self) -> Result<(), Status> {
        self.feed.until(|_| true).await?;
        let (view, now) = (self.feed.view(), self.feed.now_ms());
        let me = view
            .me()
            .ok_or_else(|| Status::cancelled("the bots have lost their seats"))?;
        let (stage, wait) = (
            view.progress().stage,
            Duration::from_millis(view.wait_ms(me.id, now)),
        );
        let only_bots = view.players().all(|player| player.bot || player.away);
        if view.can_move(now) {
            self.play().await
        } else if situation::can_rejoin(view) {
            self.watch_for(wait.max(SULK)).await?;
            self.client.join("", true).await.map(drop)
        } else if me.host && view.phase() == Phase::Waiting && view.settings().wait_for_host {
            // Only the host can start the game, so a bot that has become host must.
            self.watch_for(3 * PAUSE).await?;
            self.client
                .call(pb::StartRequest {
                    stage,
                    ..Default::default()
                })
                .await
                .map(drop)
        } else if me.host && only_bots && situation::is_finished(view) {
            self.watch_for(3 * PAUSE).await?;
            self.client
                .call(pb::RestartRequest {
                    stage,
                    ..Default::default()
                })
                .await
                .map(drop)
        } else {
            let patience = if wait.is_zero() { 30 * PAUSE } else { wait };
            timeout(patience, self.feed.changed())
                .await
                .map_or(Ok(()), |changed| changed.map(drop))
        }
    }

    async fn plan(&self) -> Option<BotMove> {
        let (view, level) = (self.feed.view(), self.skill.level);
        let (position, size) = (view.position(), view.size());
        let anywhere = || size.cells().nth(rand::random_range(..size.area() as usize));
        let from = self
            .last
            .filter(|last| last.index() < size.area() as usize)
            .or_else(anywhere)?;
        let (needs, has_bomb) = (situation::needs(view), situation::can_bomb(view));
        let think = move |budget: &Budget| match needs {
            Some(needs) => level.next_flags_move(
                &position.within(budget),
                from,
                needs,
                has_bomb,
                &mut rand::rng(),
            ),
            None => level.next_clearing_move(&position.within(budget), from, &mut rand::rng()),
        };
        self.compute.run(JobSize::Small, think).await.ok()?
    }

    fn delay(&self, plan: BotMove) -> Duration {
        let view = self.feed.view();
        let hurry = if *self.hurried.borrow() == view.progress().stage {
            HURRY
        } else {
            1.0
        };
        // A duel has no pace, since an opponent has to be able to follow.
        let slowness = if situation::seeks_mines(view) {
            1.0
        } else {
            self.skill.slowness()
        };
        // A bot never misses a turn, nor lets a stage end by idling.
        let pb::Settings {
            turn_ms, idle_ms, ..
        } = view.settings();
        let longest = [turn_ms, idle_ms]
            .into_iter()
            .filter(|&ms| ms > 0)
            .min()
            .map_or(u32::MAX, |ms| ms / 3);
        let delay = Duration::from_millis(plan.delay).mul_f64(slowness / hurry);
        delay
            .min(Duration::from_millis(longest.into()))
            .saturating_sub(self.lag)
    }

    async fn play(&mut self) -> Result<(), Status> {
        let plan = self.plan().await;
        let stands = self
            .watch_for(plan.map_or(PAUSE, |plan| self.delay(plan)))
            .await?;
        let Some(BotMove { cell, bomb, .. }) = plan.filter(|_| stands) else {
            return Ok(());
        };
        let view = self.feed.view();
        let ((x, y), stage) = (view.size().xy(cell), view.progress().stage);
        // In co-op a partner's flag may be in the way.
        let unflag = (view.tile(cell) == sweepers_game::Tile::Flag).then_some(pb::MoveKind::Unflag);
        let moves = unflag
            .into_iter()
            .chain([if bomb {
                pb::MoveKind::Bomb
            } else {
                pb::MoveKind::Open
            }])
            .map(|kind| pb::Move::new(kind, x, y))
            .collect();
        self.last = Some(cell);
        let sent = Instant::now();
        let version = request::play(&self.client, stage, moves).await?.version;
        let seen = timeout(5 * PAUSE, self.feed.until(|view| view.version() >= version)).await;
        self.lag = sent.elapsed();
        seen.map_or(Ok(()), |seen| seen.map(drop))
    }
}
