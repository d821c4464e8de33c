//! A loaded room. It runs ahead of the store by one batch, and shows none of that to anybody.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use sweepers_api::pb;
use sweepers_game::{
    Action, Audience, Changes, Command, Millis, Outcome, PlayerId, Refusal, Room, RoomName, Stop,
};
use tokio::time::Instant;
use tonic::Status;

use super::feed::{Feed, Passing};
use super::presence::Presence;
use super::{Answer, Ask, Reply};
use crate::cluster::Lease;
use crate::context::Context;
use crate::status;
use crate::store::{Checkpoint, Commit, Head, Listing};
use crate::wire::{self, Update};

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

pub(super) struct Live {
    context: Arc<Context>,
    name: RoomName,
    feed: Arc<Feed>,
    lease: Option<Arc<Lease>>,
    room: Room,
    head: Head,
    /// The room's time, and the moment at which it was that. `None` while time stands still.
    clock: Option<(Millis, Instant)>,
    timeouts_resume: Instant,
    presence: Presence,
    /// The version and the stage of the last checkpoint. Stage 0 asks for another.
    checkpointed: (u64, u32),
    listed: (Listing, Instant),
    pending: Pending,
}

/// This copy of the room may differ from the stored one.
pub(super) struct MustReload;

/// What waits for the next commit.
#[derive(Default)]
struct Pending {
    commit: Commit,
    updates: Vec<Update>,
    passing: Vec<Passing>,
    replies: Vec<(Reply, Result<Answer, Status>)>,
}

impl Live {
    pub async fn load(
        context: Arc<Context>,
        name: RoomName,
        feed: Arc<Feed>,
        lease: Option<Arc<Lease>>,
    ) -> Result<Self, Status> {
        let (head, room, behind) =
            context.store.load_room(&name).await?.ok_or_else(|| status::no_room(&name))?;
        feed.reset(room.version());
        let now = Instant::now();
        Ok(Self {
            presence: Presence::new(&room, &context.limits),
            // A new room's first checkpoint is from before its first deal.
            checkpointed: (
                room.version() - behind,
                if room.version() == 0 { 0 } else { room.stage().number },
            ),
            listed: ((&room).into(), now.checked_sub(RELIST).unwrap_or(now)),
            clock: None,
            timeouts_resume: now,
            pending: Pending::default(),
            context,
            name,
            feed,
            lease,
            room,
            head,
        })
    }

    fn now(&self) -> Millis {
        self.clock.map_or(self.room.time(), |(time, at)| time + at.elapsed().as_millis() as Millis)
    }

    pub fn cells(&self) -> u32 {
        self.room.settings().size().area().max(self.room.next_settings().map_or(0, |next| next.size().area()))
    }

    pub fn is_vacant(&self) -> bool {
        self.room.seats().len() == 0
    }

    /// When [`Live::catch_up`] next has something to do.
    pub fn deadline(&self) -> Option<Instant> {
        let Some((time, at)) = self.clock else { return Some(Instant::now() + RETRY) };
        Some(self.timeouts_resume.max(at + Duration::from_millis(self.room.deadline()?.saturating_sub(time))))
    }

    /// Starts the room's time, once the store can take what that leads to, and does what is due.
    pub async fn catch_up(&mut self) {
        if self.clock.is_none() && self.context.store.is_healthy() {
            self.clock = Some((self.room.time(), Instant::now()));
            _ = self.execute(&Command::Resume).await;
            if self.name.is_lobby() {
                _ = self.execute(&Command::Configure(self.context.lobby)).await;
            }
        }
        self.settle().await;
    }

    pub async fn sweep(&mut self) {
        let limits = &self.context.limits;
        let watching =
            self.feed.inspect(limits.config.unread_timeout(), |peer| limits.is_banned(peer.address));
        for player in self.presence.absentees(&self.room, &watching) {
            _ = self.run(&Command::Presence { player, away: true }).await;
        }
        _ = self.run(&Command::Expire).await;
    }

    pub async fn suspend(&mut self) {
        _ = self.execute(&Command::Suspend).await;
    }

    pub async fn answer(&mut self, ask: Ask, reply: Reply) {
        // Looking for somebody who has hung up would be wasted.
        if !(ask.commands.is_empty() && reply.is_closed()) {
            let answer = self.decide(ask).await;
            self.pending.replies.push((reply, answer));
        }
        if self.cells() > LARGE_BOARD {
            tokio::task::yield_now().await;
        }
    }

    async fn decide(&mut self, ask: Ask) -> Result<Answer, Status> {
        let seat_of = |room: &Room| ask.who.and_then(|who| room.seat_of(who)).map(|seat| seat.id);
        if let Some(seat) = ask.who.and_then(|who| self.room.seat_of(who)) {
            self.presence.saw(seat.id);
            if seat.away_since.is_some() {
                _ = self.run(&Command::Presence { player: seat.id, away: false }).await;
            }
        }
        if ask.wants_snapshot {
            self.context.limits.charge_snapshot(ask.address, self.cells(), self.room.seats().len())?;
        }
        if let Some(cursor) = ask.cursor {
            self.point(seat_of(&self.room), cursor).map_err(|refusal| status::from_rules(&refusal))?;
        }
        let mut answer = self.play(&ask).await?;
        let seat = seat_of(&self.room);
        answer.version = self.room.version_for(seat);
        answer.snapshot = ask
            .wants_snapshot
            .then(|| wire::snapshot(&self.room, self.name.as_str(), seat, self.now()).into());
        Ok(Answer { seat, room_version: self.room.version(), ..answer })
    }

    fn point(&mut self, seat: Option<PlayerId>, cursor: pb::Cursor) -> Result<(), Refusal> {
        let player_id = seat.ok_or(Refusal::NotSeated)?.get();
        self.check_on_board(cursor.x, cursor.y)?;
        if !self.room.shares_cursors() {
            return Err(Refusal::NotInThisMode("cursors are shared only in co-op"));
        }
        self.pending.passing.push(Passing::Cursor(pb::Cursor { player_id, ..cursor }));
        Ok(())
    }

    fn check_on_board(&self, x: u32, y: u32) -> Result<(), Refusal> {
        let size = self.room.settings().size();
        size.cell(x, y).map(drop).ok_or(Refusal::OffBoard { x, y, size })
    }

    async fn play(&mut self, ask: &Ask) -> Result<Answer, Status> {
        // The rules check the first move. A fault in a later one must refuse the batch too.
        for command in ask.commands.iter().skip(1) {
            if let Command::Act { action, .. } = command
                && let Some((x, y)) = action.cell()
            {
                self.check_on_board(x, y).map_err(|refusal| status::from_rules(&refusal))?;
            }
        }
        let (mut answer, stage) = (Answer::default(), self.room.stage().number);
        for command in &ask.commands {
            let (outcome, changes) = match self.execute_for(ask.address, command).await {
                Ok(executed) => executed,
                Err(status) if answer.outcomes.is_empty() => return Err(status),
                Err(_) => break,
            };
            if let Some(seat) = ask.who.and_then(|who| self.room.seat_of(who)) {
                // The move's own cells come first, before any that the stage's end reveals.
                let moved = changes.cells.iter().take(changes.moved_runs);
                let own = moved.filter(|(to, _)| [Audience::Everyone, Audience::Seat(seat.id)].contains(to));
                answer.cells.extend(own.map(|(_, run)| run.into()));
                answer.score = seat.score;
            }
            answer.outcomes.push(outcome);
            self.settle().await;
            if outcome == Outcome::Mine || self.room.stage().number != stage {
                break;
            }
        }
        Ok(answer)
    }

    /// Executes a caller's command within the limits of their address.
    async fn execute_for(
        &mut self,
        address: IpAddr,
        command: &Command,
    ) -> Result<(Outcome, Changes), Status> {
        let context = self.context.clone();
        let limits = &context.limits;
        let mut new_seat = None;
        match command {
            Command::Join { who, .. } if self.room.seat_of(*who).is_none() => {
                new_seat = Some((*who, limits.admit_seat(address)?))
            }
            Command::Act { action: Action::Restart, .. } => limits.charge_deal(address, self.cells())?,
            Command::Act { action: Action::Configure(options), .. } => {
                let cells = options.width.saturating_mul(options.height).min(sweepers_game::MAX_SIDE.pow(2));
                limits.check_cells(cells.saturating_sub(self.cells()))?;
                limits.charge_deal(address, cells)?;
            }
            Command::Act { action: Action::Open { .. } | Action::Chord { .. }, .. } => {
                limits.check_deals(address)?
            }
            _ => {}
        }
        let executed = self.execute(command).await?;
        if let Some((seat, permit)) =
            new_seat.and_then(|(who, permit)| Some((self.room.seat_of(who)?, permit)))
        {
            self.presence.seat(seat.id, permit);
        }
        // This move has earned the room another board.
        if executed.0 == Outcome::Cleared && self.room.deadline().is_some() {
            limits.owe_deal(address, self.cells());
        }
        Ok(executed)
    }

    async fn run(&mut self, command: &Command) -> Result<(), Status> {
        self.execute(command).await?;
        self.settle().await;
        Ok(())
    }

    /// Does what is due, and then takes a checkpoint if one is.
    async fn settle(&mut self) {
        for _ in 0..TIMEOUTS_AT_ONCE {
            if self.clock.is_none() || self.deadline().is_none_or(|deadline| deadline > Instant::now()) {
                break;
            }
            if self.execute(&Command::Timeout).await.is_err() {
                self.timeouts_resume = Instant::now() + RETRY;
            }
        }
        let (version, stage) = (self.room.version(), self.room.stage().number);
        let (since, starts_stage) = (version - self.checkpointed.0, stage != self.checkpointed.1);
        if (since >= STEPS_BETWEEN_CHECKPOINTS || (starts_stage && since > 0))
            && let Ok(checkpoint) = Checkpoint::new(&self.room, starts_stage)
        {
            self.pending.commit.checkpoints.push(checkpoint);
            self.checkpointed.0 = version;
        }
        if self.clock.is_some() {
            self.checkpointed.1 = stage;
        }
    }

    async fn execute(&mut self, command: &Command) -> Result<(Outcome, Changes), Status> {
        if self.clock.is_none() {
            return Err(status::store_down());
        }
        let executed = match self.room.execute(self.now(), command, None) {
            Err(Stop::NeedsDeal(order)) => {
                let deal = Box::pin(self.context.dealer.deal(order)).await?;
                self.room.execute(self.now(), command, Some(deal))
            }
            other => other,
        };
        let executed = executed.map_err(|stop| match stop {
            Stop::Refused(refusal) => status::from_rules(&refusal),
            Stop::NeedsDeal(_) => status::unavailable("the board could not be dealt"),
        })?;
        if let Some(step) = executed.step {
            let Pending { commit, updates, .. } = &mut self.pending;
            commit.steps.push(step);
            commit.scores.extend(executed.scores);
            commit.finished.extend(executed.finished);
            updates.push(Update::new(&self.room, &executed.changes));
            executed.changes.left.iter().for_each(|&player| self.presence.unseat(player));
        }
        Ok((executed.outcome, executed.changes))
    }

    fn refuse_all(&mut self, status: &Status) -> MustReload {
        self.pending.replies.drain(..).for_each(|(reply, _)| _ = reply.send(Err(status.clone())));
        MustReload
    }

    /// Stores the batch, and then releases its replies and its news. Returns whether there is
    /// news for watchers.
    pub async fn commit(&mut self) -> Result<bool, MustReload> {
        let mut commit = std::mem::take(&mut self.pending.commit);
        let listing = Listing::from(&self.room);
        let in_use = self.clock.is_some() && listing.players > 0;
        if listing != self.listed.0 || (in_use && self.listed.1.elapsed() >= RELIST) {
            self.listed = (listing, Instant::now());
            commit.listing = Some(listing);
        }
        if !commit.steps.is_empty() || commit.listing.is_some() {
            commit.creator = self.room.creator();
            let Ok(Some(records)) = self.context.store.commit(&self.name, self.head, commit).await else {
                return Err(self.refuse_all(&status::store_down()));
            };
            self.head.version = self.room.version();
            self.pending
                .passing
                .extend(records.into_iter().map(|(who, record)| Passing::Record(who, record)));
        }
        // Another node may have moved the room on, so even a look would be a lie.
        if self.lease.as_ref().is_some_and(|lease| !lease.holds()) {
            return Err(
                self.refuse_all(&status::unavailable("the room has moved to another node; try again"))
            );
        }
        let Pending { updates, passing, replies, .. } = &mut self.pending;
        let news = !(updates.is_empty() && passing.is_empty());
        if news {
            self.feed.publish(updates.drain(..), passing.drain(..));
        }
        replies.drain(..).for_each(|(reply, answer)| _ = reply.send(answer));
        Ok(news)
    }
}
