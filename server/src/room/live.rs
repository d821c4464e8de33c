//! A loaded room. It runs ahead of the store by one batch, and shows none of that to anybody.

mod calls;

use std::sync::Arc;
use std::time::Duration;

use sweepers_game::{Changes, Command, Millis, Outcome, Room, RoomName, Stop};
use tokio::time::Instant;
use tonic::Status;

use super::feed::{Feed, Passing};
use super::presence::Presence;
use super::{Answer, Reply};
use crate::cluster::Lease;
use crate::context::Context;
use crate::status;
use crate::store::{Checkpoint, Claim, Commit, Head, Listing};
use crate::wire::Update;

/// Bounds what a load has to replay.
const STEPS_BETWEEN_CHECKPOINTS: u64 = 4_096;
/// How stale the list's note of a room's last activity may get.
const RELIST: Duration = Duration::from_secs(10 * 60);
/// After an outage or a failed deal, how soon to look again.
const RETRY: Duration = Duration::from_millis(500);
/// One deadline can make the next one due at once, but no chain is this long.
const TIMEOUTS_AT_ONCE: usize = 8;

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
        let claim = match &lease {
            Some(lease) if !lease.holds() => return Err(status::moved()),
            Some(lease) => Some(context.store.claim_room(&name, lease.node).await?),
            None => None,
        };
        if claim == Some(Claim::Taken) {
            return Err(status::moved());
        }
        let (head, room, behind) =
            context.store.load_room(&name).await?.ok_or_else(|| status::no_room(&name))?;
        // Somebody may have made or claimed the room since, and an epoch must have only one writer.
        if claim.is_some_and(|claim| claim != Claim::Won { room: head.room, epoch: head.epoch }) {
            return Err(status::moved());
        }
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
