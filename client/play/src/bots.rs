//! Bots: ordinary clients of the public API, which see only their own feed.

use std::sync::Arc;
use std::time::Duration;

use sha2::{Digest, Sha256};
use sweepers_api::{Client, Feed, View, pb, reason, retry_delay};
use sweepers_api::{Code, Status};
use sweepers_game::{Cell, Level, Phase, Plan};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, timeout, timeout_at};

use crate::patience::Patience;
use crate::{request, situation};

/// The most that one client runs.
pub const MAX_BOTS: u32 = 200;
/// The highest number in the name of a bot that is taken up again.
const MAX_NUMBER: usize = 1_000;
/// How long a bot takes to press a key, as to rejoin or to start.
const PAUSE: Duration = Duration::from_secs(2);
/// A bot that is out of an endless game sits out this long, so that a mine costs it time too.
const SULK: Duration = Duration::from_secs(5);

pub fn level(text: &str) -> Result<Level, String> {
    let level = Level::ALL.iter().copied().find(|level| level.name().eq_ignore_ascii_case(text.trim()));
    level.ok_or_else(|| "the levels are easy, medium and hard".to_owned())
}

/// Limits that bots count against, each with what to say when it is reached. Clones share them.
#[derive(Clone, Default)]
pub struct BotAllowance(Vec<(Arc<Semaphore>, String)>);

impl BotAllowance {
    /// The same limits, and one more.
    pub fn and(mut self, places: Arc<Semaphore>, when_full: String) -> Self {
        self.0.insert(0, (places, when_full));
        self
    }

    fn admit(&self) -> Result<Vec<OwnedSemaphorePermit>, Status> {
        let take = |(places, when_full): &(Arc<Semaphore>, String)| {
            places.clone().try_acquire_owned().map_err(|_| Status::resource_exhausted(when_full))
        };
        self.0.iter().map(take).collect()
    }
}

/// The bots that this client runs. They stop with it.
#[derive(Default)]
pub struct Bots {
    seats: Vec<Client>,
    playing: JoinSet<Status>,
    /// Their room stops with this client too, and they come back with it.
    keep_seats: bool,
    allowance: BotAllowance,
}

impl Bots {
    pub fn within(allowance: BotAllowance) -> Self {
        Self { allowance, ..Self::default() }
    }

    /// Seats one more in `room`, and returns its name.
    pub async fn add(&mut self, room: &Client, level: Level) -> Result<String, Status> {
        if self.seats.len() >= MAX_BOTS as usize {
            return Err(Status::resource_exhausted(format!("one client runs at most {MAX_BOTS} bots")));
        }
        let places = self.allowance.admit()?;
        let mut taken: Vec<_> =
            room.look().await?.players.into_iter().map(|player| player.name.to_lowercase()).collect();
        for _ in 0..20 {
            let mut names = (1..=taken.len() + 1).map(|number| bot_name(level, number));
            let name = names.find(|name| !taken.contains(name)).unwrap_or_default();
            let (mut client, join) = (
                bot_of(room, &name),
                pb::JoinRequest { name: name.clone(), bot: true, ..Default::default() },
            );
            match Patience::default().call(&client, join).await {
                Err(status) if matches!(reason(&status).as_deref(), Some("NAME_TAKEN" | "REMOVED")) => {
                    taken.push(name)
                }
                Err(status) => return Err(status),
                Ok(seat) => {
                    client = client.with_token(Some(seat.token));
                    self.run(client, level, places);
                    return Ok(name);
                }
            }
        }
        Err(Status::already_exists("no free name was found for a bot"))
    }

    /// The bots of a room that this client hosts, with those that it had the last time.
    pub async fn hosted(room: &Client) -> Self {
        let mut bots = Self { keep_seats: true, ..Self::default() };
        _ = bots.adopt(room).await;
        bots
    }

    async fn adopt(&mut self, room: &Client) -> Result<(), Status> {
        let players = room.look().await?.players;
        for seat in players.iter().filter(|seat| seat.bot && room.token().is_some()).take(MAX_BOTS as usize) {
            let client = bot_of(room, &seat.name);
            let is_its_name = |level| (1..=MAX_NUMBER).any(|number| bot_name(level, number) == seat.name);
            if let Some(level) = Level::ALL.iter().copied().find(|&level| is_its_name(level))
                && client.look().await?.you == seat.id
            {
                self.run(client, level, self.allowance.admit()?);
            }
        }
        Ok(())
    }

    fn run(&mut self, client: Client, level: Level, places: Vec<OwnedSemaphorePermit>) {
        self.seats.push(client.clone());
        self.playing.spawn(Bot { feed: client.follow(), client, level, last: None, _places: places }.run());
    }

    /// Waits for all of them to stop, and returns why the last one did.
    pub async fn finished(&mut self) -> Option<Status> {
        let mut last = None;
        while let Some(stopped) = self.playing.join_next().await {
            last = stopped.ok();
        }
        last
    }

    /// Stops them, and gives up their seats unless they are [`Bots::hosted`].
    pub async fn dismiss(mut self) {
        self.playing.abort_all();
        if self.keep_seats {
            return;
        }
        let leaving =
            self.seats.into_iter().map(async |seat| _ = seat.call(pb::LeaveRequest::default()).await);
        _ = timeout(PAUSE, leaving.collect::<JoinSet<_>>().join_all()).await;
    }
}

fn bot_name(level: Level, number: usize) -> String {
    if number == 1 { level.name().to_owned() } else { format!("{}-{number}", level.name()) }
}

/// A bot's token follows from its owner's and its name, so it need not be stored.
fn bot_of(owner: &Client, name: &str) -> Client {
    owner.with_token(owner.token().map(|token| hex::encode(Sha256::digest(format!("{token} {name}")))))
}

struct Bot {
    client: Client,
    feed: Feed,
    level: Level,
    last: Option<Cell>,
    _places: Vec<OwnedSemaphorePermit>,
}

impl Bot {
    async fn run(mut self) -> Status {
        loop {
            match self.turn().await {
                Ok(()) => {}
                // The room may have moved on since the bot last looked.
                Err(status)
                    if !matches!(status.code(), Code::NotFound | Code::Cancelled | Code::DataLoss) =>
                {
                    sleep(retry_delay(&status).unwrap_or(PAUSE / 8).min(30 * PAUSE)).await;
                }
                Err(status) => return status,
            }
        }
    }

    /// Keeps up with the feed for `time`. Returns whether the stage and its phase still stand.
    async fn watch_for(&mut self, time: Duration) -> Result<bool, Status> {
        let stands =
            |view: &View| (view.progress().stage, view.phase().takes_moves(), view.phase() == Phase::Waiting);
        let (before, end) = (stands(self.feed.view()), Instant::now() + time);
        timeout_at(end, self.feed.until(|view| stands(view) != before))
            .await
            .map_or(Ok(true), |changed| changed.map(|_| false))
    }

    async fn turn(&mut self) -> Result<(), Status> {
        self.feed.until(|_| true).await?;
        let (view, now) = (self.feed.view(), self.feed.now_ms());
        let me = view.me().ok_or_else(|| Status::cancelled("the bots have lost their seats"))?;
        let (stage, wait) = (view.progress().stage, Duration::from_millis(view.wait_ms(me.id, now)));
        let only_bots = view.players().all(|player| player.bot || player.away);
        if view.can_move(now) {
            self.play().await
        } else if situation::can_rejoin(view) {
            self.watch_for(wait.max(SULK)).await?;
            self.client.join("", true).await.map(drop)
        } else if me.host && view.phase() == Phase::Waiting && view.settings().wait_for_host {
            // Only the host can start the game, so a bot that has become host must.
            self.watch_for(3 * PAUSE).await?;
            self.client.call(pb::StartRequest { stage, ..Default::default() }).await.map(drop)
        } else if me.host && only_bots && situation::is_finished(view) {
            self.watch_for(3 * PAUSE).await?;
            self.client.call(pb::RestartRequest { stage, ..Default::default() }).await.map(drop)
        } else {
            let patience = if wait.is_zero() { 30 * PAUSE } else { wait };
            timeout(patience, self.feed.changed()).await.map_or(Ok(()), |changed| changed.map(drop))
        }
    }

    async fn plan(&self) -> Option<Plan> {
        let (view, level) = (self.feed.view(), self.level);
        let (position, size) = (view.position(), view.size());
        let anywhere = || size.cells().nth(rand::random_range(..size.area() as usize));
        let from = self.last.filter(|last| last.index() < size.area() as usize).or_else(anywhere)?;
        let (needs, has_bomb) = (situation::needs(view), situation::can_bomb(view));
        let think = move || match needs {
            Some(needs) => level.hunt(&position, from, needs, has_bomb, &mut rand::rng()),
            None => level.sweep(&position, from, &mut rand::rng()),
        };
        tokio::task::spawn_blocking(think).await.ok()?
    }

    async fn play(&mut self) -> Result<(), Status> {
        let plan = self.plan().await;
        // A bot thinks for at most a third of a turn, so that it never misses one.
        let longest =
            Some(self.feed.view().settings().turn_ms / 3).filter(|&ms| ms > 0).map_or(u64::MAX, u64::from);
        let stands =
            self.watch_for(plan.map_or(PAUSE, |plan| Duration::from_millis(plan.delay.min(longest)))).await?;
        let Some(Plan { cell, bomb, .. }) = plan.filter(|_| stands) else { return Ok(()) };
        let view = self.feed.view();
        let ((x, y), stage) = (view.size().xy(cell), view.progress().stage);
        // In co-op a partner's flag may be in the way.
        let unflag = (view.tile(cell) == sweepers_game::Tile::Flag).then_some(pb::MoveKind::Unflag);
        let moves = unflag
            .into_iter()
            .chain([if bomb { pb::MoveKind::Bomb } else { pb::MoveKind::Open }])
            .map(|kind| pb::Move::new(kind, x, y))
            .collect();
        self.last = Some(cell);
        let version = request::play(&self.client, stage, moves).await?.version;
        timeout(5 * PAUSE, self.feed.until(|view| view.version() >= version))
            .await
            .map_or(Ok(()), |seen| seen.map(drop))
    }
}
