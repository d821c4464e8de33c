//! A loaded room: its rules, its clock, and what waits for its next commit.

mod calls;
mod clock;
mod costs;

use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use sweepers_api::pb;
use sweepers_game::{
    Changes, Command, Deal, Executed, Identity, Millis, Order, Outcome, Phase, Racer, Room,
    RoomKind, Stop,
};
use tokio::time::Instant;
use tonic::Status;

use super::broadcast::Passing;
use super::context::RoomContext;
use super::presence::Presence;
use super::request::{RoomReply, RoomRequest, THE_SERVER};
use crate::actor::{ActorState, Handle};
use crate::clock::unix_ms;
use crate::db::log::Checkpoint;
use crate::db::sql::encoded_len;
use crate::errors;
use crate::limits::payer;
use crate::queries::{RoomChange, RoomListing, RoomWrites, SeatRecord, StoredRoom};
use crate::wire::Update;
use clock::Clock;

/// Bounds what a load has to replay.
const STEPS_BETWEEN_CHECKPOINTS: u64 = 4_096;
/// How stale the list's note of a room's last activity may get.
const RELIST: Duration = Duration::from_secs(10 * 60);
/// After an outage or a failed deal, how soon to look again.
const RETRY: Duration = Duration::from_millis(500);
/// One deadline can make the next one due at once, but no chain is this long.
const TIMEOUTS_AT_ONCE: usize = 8;
/// Work on a board this large takes long enough to give other rooms a turn after it.
const LARGE_BOARD: u32 = 10_000;
/// After a stage without a move, the next deal waits this long, and as long again for each so many cells.
const IDLE_DEAL: Duration = Duration::from_secs(1);
const CELLS_PER_IDLE_DEAL: u32 = 2_000;
/// A commit that takes this long is not held against idlers. Taking back every commit would slow the
/// clock of a busy race.
const STALL: Duration = Duration::from_millis(500);
/// How often a rated race looks for a racer who has gone. Other rooms do that in their sweep.
const RATED_PRESENCE_CHECK: Duration = Duration::from_millis(500);

pub(crate) type RoomHandle = Handle<LiveRoom>;

pub(crate) struct LiveRoom {
    around: Arc<RoomContext>,
    room: Room,
    /// `None` while time stands still.
    clock: Option<Clock>,
    timeouts_resume: Instant,
    presence: Presence,
    presence_checked: Instant,
    /// The address whose clear caused the latest deal here. While it is in debt, it opens nothing more here.
    last_clearer: Option<IpAddr>,
    /// The address of the player who called last. It pays for what the room does by itself.
    last_caller: IpAddr,
    /// The version and the stage of the last checkpoint. Stage 0 asks for another.
    checkpointed: (u64, u32),
    listed: (RoomListing, Instant),
    pending: Pending,
}

/// What waits for the next commit.
#[derive(Default)]
struct Pending {
    news: RoomWrites,
    updates: Vec<Update>,
    passing: Vec<Passing>,
    settled: Vec<Racer>,
    /// The encoded size of the steps in `news`.
    step_bytes: usize,
}

impl ActorState for LiveRoom {
    type Context = RoomContext;
    type Stored = StoredRoom;
    type Change = RoomChange;
    type Request = RoomRequest;
    type Reply = RoomReply;

    fn open(around: Arc<RoomContext>, stored: StoredRoom) -> Self {
        let StoredRoom {
            room,
            checkpointed,
            listed_players,
        } = stored;
        around.broadcast.reset(room.version());
        around
            .broadcast
            .announce(around.parts.online.announcement());
        let now = Instant::now();
        Self {
            presence: Presence::new(&room, &around.parts.limits),
            // A new room's first checkpoint is from before its first deal.
            checkpointed: (
                checkpointed,
                if room.version() == 0 {
                    0
                } else {
                    room.stage().number
                },
            ),
            listed: (
                RoomListing::new(&room, listed_players),
                now.checked_sub(RELIST).unwrap_or(now),
            ),
            last_clearer: None,
            last_caller: around.creator.unwrap_or(THE_SERVER),
            clock: None,
            timeouts_resume: now,
            presence_checked: now,
            pending: Pending::default(),
            around,
            room,
        }
    }

    fn deadline(&self) -> Option<Instant> {
        if self.clock.is_none() {
            return Some(Instant::now() + RETRY);
        }
        self.next_timeout()
            .into_iter()
            .chain(self.next_presence_check())
            .min()
    }

    /// The room's time starts only once the store can take what that leads to.
    async fn catch_up(&mut self) {
        if self.clock.is_none() && self.around.parts.store.db.takes_moves() {
            self.clock = Some(Clock::start(self.room.time_on_loading(unix_ms())));
            if !self.around.is_new.swap(false, Ordering::Relaxed) {
                _ = self.execute(self.last_caller, &Command::Resume).await;
            }
            if self.room.kind() == RoomKind::Lobby {
                _ = self
                    .execute(
                        THE_SERVER,
                        &Command::Configure(self.around.parts.lobby_rules),
                    )
                    .await;
            }
        }
        if self
            .next_presence_check()
            .is_some_and(|due| due <= Instant::now())
        {
            self.check_presence().await;
        }
        self.settle().await;
    }

    async fn answer(&mut self, ask: RoomRequest) -> Result<RoomReply, Status> {
        let answer = self.decide(ask).await;
        if self.cells() > LARGE_BOARD {
            tokio::task::yield_now().await;
        }
        answer
    }

    async fn sweep(&mut self) {
        let RoomContext {
            parts,
            broadcast,
            rounds,
            ..
        } = &*self.around;
        let patience = parts.limits.config.unread_timeout();
        broadcast.inspect(patience, |peer| parts.limits.is_banned(peer.address));
        broadcast.dismiss(|who| parts.check_ban(who));
        broadcast.count_spectators();
        broadcast.announce(parts.online.announcement());
        // Even without news, a round drops the history that everybody has now read.
        rounds.tell(broadcast);
        let banned = self
            .room
            .seats()
            .filter(|seat| parts.check_ban(seat.identity).is_err());
        for player in Vec::from_iter(banned.map(|seat| seat.id)) {
            _ = self.run(&Command::Expel(player)).await;
        }
        self.check_presence().await;
        _ = self.run(&Command::Expire).await;
    }

    async fn suspend(&mut self) {
        _ = self.execute(THE_SERVER, &Command::Suspend).await;
    }

    fn take_change(&mut self) -> Option<RoomChange> {
        let mut news = std::mem::take(&mut self.pending.news);
        let padding = costs::padding(std::mem::take(&mut self.pending.step_bytes));
        if padding > 0 {
            self.around
                .parts
                .limits
                .storage
                .charge(self.last_caller, padding);
        }
        let listing = RoomListing::new(&self.room, self.presence.here());
        let in_use = self.clock.is_some() && !self.is_vacant();
        if listing != self.listed.0 || (in_use && self.listed.1.elapsed() >= RELIST) {
            self.listed = (listing, Instant::now());
            news.listing = Some(listing);
        }
        (!news.steps.is_empty() || news.listing.is_some()).then(|| RoomChange {
            news,
            name: self.around.name.clone(),
            kind: self.room.kind(),
            keys: self.around.parts.store.keys(),
        })
    }

    /// Only a deadline in play runs against anybody: a turn's, the time to finish a race, or the limit
    /// on idling. The stages that are ranked by time have none, so nobody can stop their clock.
    fn waited(&mut self, wait: Duration) {
        let in_play = self
            .room
            .stage()
            .deadline
            .filter(|_| self.room.stage().phase == Phase::Playing);
        let deadline = in_play.or(self.room.idle_deadline().filter(|_| wait >= STALL));
        if let (Some(clock), Some(deadline)) = (&mut self.clock, deadline) {
            clock.excuse(wait, deadline);
        }
    }

    fn publish(&mut self, records: Option<Vec<(Identity, pb::Record)>>) {
        self.around.permit.lock().resize(self.cells());
        let Pending {
            updates,
            passing,
            settled,
            ..
        } = &mut self.pending;
        if !settled.is_empty() {
            self.around.settled.send_replace(std::mem::take(settled));
        }
        passing.extend(
            records
                .into_iter()
                .flatten()
                .map(|(who, record)| Passing::Record(who, record)),
        );
        if !(updates.is_empty() && passing.is_empty()) {
            self.around
                .broadcast
                .publish(updates.drain(..), passing.drain(..));
            self.around.rounds.tell(&self.around.broadcast);
        }
    }

    /// An unfinished solo game keeps its seat for good, and waits in the store while its player is away.
    fn is_vacant(&self) -> bool {
        let is_put_aside = self.room.is_unfinished_solo()
            && self.room.seats().all(|seat| seat.away_since.is_some());
        is_put_aside || self.room.seats().len() == 0
    }
}

impl LiveRoom {
    fn now(&self) -> Millis {
        self.clock.as_ref().map_or(self.room.time(), Clock::now)
    }

    fn cells(&self) -> u32 {
        self.room.settings().size().area().max(
            self.room
                .next_settings()
                .map_or(0, |next| next.size().area()),
        )
    }

    fn next_timeout(&self) -> Option<Instant> {
        let due = self.clock.as_ref()?.moment_of(self.room.deadline()?);
        Some(due.max(self.timeouts_resume))
    }

    fn next_presence_check(&self) -> Option<Instant> {
        self.room
            .has_ratings_at_stake()
            .then(|| self.presence_checked + RATED_PRESENCE_CHECK)
    }

    async fn check_presence(&mut self) {
        self.presence_checked = Instant::now();
        let feeds = self.around.broadcast.feed_states();
        for command in self.presence.review(&self.room, &feeds) {
            _ = self.run(&command).await;
        }
    }

    async fn run(&mut self, command: &Command) -> Result<(), Status> {
        self.execute(self.last_caller, command).await?;
        self.settle().await;
        Ok(())
    }

    /// Does what is due, and then takes a checkpoint if one is.
    async fn settle(&mut self) {
        for _ in 0..TIMEOUTS_AT_ONCE {
            if self.next_timeout().is_none_or(|due| due > Instant::now()) {
                break;
            }
            if self.cannot_afford_idle_deal() || self.time_out().await.is_err() {
                self.timeouts_resume = Instant::now() + RETRY;
            }
        }
        let (version, stage) = (self.room.version(), self.room.stage().number);
        let (since, starts_stage) = (version - self.checkpointed.0, stage != self.checkpointed.1);
        if since >= STEPS_BETWEEN_CHECKPOINTS || (starts_stage && since > 0) {
            self.take_checkpoint(if starts_stage { stage } else { 0 });
        }
        if self.clock.is_some() {
            self.checkpointed.1 = stage;
        }
    }

    /// With stage 0, the checkpoint replaces the one before it, and so adds nothing to the database.
    fn take_checkpoint(&mut self, stage: u32) {
        let began = Instant::now();
        let Ok(checkpoint) = Checkpoint::new(&self.room, self.room.version(), stage) else {
            return;
        };
        let limits = &self.around.parts.limits;
        limits
            .compute
            .charge(payer(self.last_caller, self.cells()), began.elapsed());
        if stage > 0 {
            limits.storage.charge(self.last_caller, checkpoint.bytes());
        }
        self.pending.news.checkpoints.push(checkpoint);
        self.checkpointed.0 = self.room.version();
    }

    /// A stage that ends without a move causes a deal that nobody asked for, so that deal is held back.
    async fn time_out(&mut self) -> Result<(), Status> {
        let phase = self.room.stage().phase;
        let clearer = self.last_clearer.filter(|_| phase == Phase::Cleared);
        self.execute(clearer.unwrap_or(self.last_caller), &Command::Timeout)
            .await?;
        if phase.takes_moves()
            && self.room.stage().moves() == Some(0)
            && self.room.deadline().is_some()
        {
            self.timeouts_resume =
                Instant::now() + IDLE_DEAL * (1 + self.cells() / CELLS_PER_IDLE_DEAL);
        }
        Ok(())
    }

    /// Executes a command, and charges `address` for the time and the storage that it takes.
    async fn execute(
        &mut self,
        address: IpAddr,
        command: &Command,
    ) -> Result<(Outcome, Changes), Status> {
        if self.clock.is_none() {
            return Err(errors::store_down());
        }
        let mut began = Instant::now();
        let executed = match self.room.execute(self.now(), command, None) {
            Err(Stop::NeedsDeal(order)) => {
                let deal = Box::pin(self.deal(address, order)).await?;
                // The pool has charged for the deal, and waiting for it costs nothing.
                began = Instant::now();
                self.room.execute(self.now(), command, Some(deal))
            }
            other => other,
        };
        let executed = executed.map_err(|stop| match stop {
            Stop::Refused(refusal) => errors::from_rules(&refusal),
            Stop::NeedsDeal(_) => errors::unavailable("the board could not be dealt"),
        })?;
        let step_bytes = executed.step.as_ref().map_or(0, encoded_len);
        let bytes = step_bytes + costs::row_bytes(&executed);
        self.pending.step_bytes += step_bytes;
        let result = self.add_to_batch(executed);
        let limits = &self.around.parts.limits;
        limits.storage.charge(address, bytes);
        limits
            .compute
            .charge(payer(address, self.cells()), began.elapsed());
        Ok(result)
    }

    /// The room needs the board whether or not its caller is still there, so it is never refused here.
    async fn deal(&self, address: IpAddr, order: Order) -> Result<Deal, Status> {
        let turn = self
            .around
            .parts
            .limits
            .compute
            .turn_on_credit(payer(address, order.size().area()))
            .await;
        turn.run(move |_| order.fill(rand::random()))
            .await?
            .map_err(errors::unavailable)
    }

    fn add_to_batch(&mut self, executed: Executed) -> (Outcome, Changes) {
        if let Some(step) = executed.step {
            let Pending {
                news,
                updates,
                settled,
                ..
            } = &mut self.pending;
            news.steps.push(step);
            news.scores.extend(executed.scores);
            news.finished.extend(executed.finished);
            news.settled.extend(&executed.settled);
            news.seat_records
                .extend(SeatRecord::of_step(&self.room, &executed.changes));
            settled.extend(executed.settled);
            updates.push(Update::new(&self.room, &executed.changes));
            for &player in &executed.changes.left {
                self.presence.unseat(player);
            }
        }
        (executed.outcome, executed.changes)
    }
}
