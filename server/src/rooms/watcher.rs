//! The stream behind one `Watch` call.

use std::pin::Pin;
use std::task::{self, Poll};

use futures_util::future::BoxFuture;
use futures_util::{FutureExt, Stream};
use sweepers_api::pb;
use sweepers_limits::Permit;
use tonic::Status;

use super::live::RoomHandle;
use super::request::{RoomReply, RoomRequest, SnapshotCharge};
use crate::actor::{FeedAction, SubscriberId};
use crate::identity::{Caller, InUse};
use crate::limits::snapshot_cost;
use crate::online::{Activity, OnlineGuard, OnlinePlayer};
use crate::wire::encoded::Encoded;
use crate::wire::heartbeats::LastAnswer;

/// Yields a snapshot of a room, and then the messages that keep the caller's view up to date.
pub(crate) struct RoomWatcher {
    room: RoomHandle,
    caller: Caller,
    subscriber: SubscriberId,
    /// A snapshot that must be sent before anything else.
    pending_snapshot: Option<SnapshotFuture>,
    /// The cost of the last snapshot. The next one is paid for in advance, at the same price.
    snapshot_cost: u32,
    /// Counts this feed against the limit on open feeds.
    _permit: Permit,
    /// Keeps the connection from being closed as idle.
    _connection: InUse,
    /// Lists the caller as online.
    online_entry: Option<OnlineGuard>,
}

type SnapshotFuture = BoxFuture<'static, Result<EncodedSnapshot, Status>>;

struct EncodedSnapshot {
    message: Encoded,
    /// What it counts as, in the rate limit on snapshots.
    cost: u32,
}

impl RoomWatcher {
    /// Subscribes to a room. `last_answer` is `None` for a feed without heartbeats.
    pub async fn open(
        room: RoomHandle,
        caller: Caller,
        permit: Permit,
        wants_spectator_count: bool,
        last_answer: Option<LastAnswer>,
    ) -> Result<Self, Status> {
        let feed = &room.context().feed;
        let subscriber = feed.subscribe(&caller, wants_spectator_count, last_answer);
        // Build the watcher before anything can fail, because dropping it unsubscribes.
        let mut watcher = Self {
            room,
            subscriber,
            pending_snapshot: None,
            snapshot_cost: 0,
            _permit: permit,
            _connection: caller.peer.in_use(),
            online_entry: None,
            caller,
        };
        let request = RoomRequest::new(&watcher.caller).with_snapshot();
        let reply = watcher.room.request(request).await?;

        let context = watcher.room.context();
        let player = OnlinePlayer {
            who: watcher.caller.identity,
            address: watcher.caller.peer.address,
            activity: Activity::Room(context.name.clone()),
            is_bot: reply.is_bot,
        };
        watcher.online_entry = Some(context.services.online.register(player));
        let snapshot = accept_snapshot(&watcher.room, subscriber, reply);
        watcher.pending_snapshot = Some(std::future::ready(Ok(snapshot)).boxed());
        Ok(watcher)
    }

    /// Asks the room for another snapshot. If the caller's address is over its rate limit, this
    /// waits: a feed that is already open is slowed down, but never cut off.
    fn request_snapshot(&self, charge: SnapshotCharge) -> SnapshotFuture {
        let room = self.room.clone();
        let subscriber = self.subscriber;
        let address = self.caller.peer.address;
        let cost = self.snapshot_cost;
        let request = RoomRequest {
            snapshot: Some(SnapshotCharge::Paid),
            is_sign_of_life: false,
            ..RoomRequest::new(&self.caller)
        };
        Box::pin(async move {
            if charge == SnapshotCharge::Due {
                let snapshots = &room.context().services.limits.snapshots;
                snapshots.charge_and_wait(address, cost).await;
            }
            let reply = room.request_admitted(request).await?;
            Ok(accept_snapshot(&room, subscriber, reply))
        })
    }
}

/// Encodes the snapshot in `reply`, and makes the subscriber's feed continue from it.
fn accept_snapshot(
    room: &RoomHandle,
    subscriber: SubscriberId,
    reply: RoomReply,
) -> EncodedSnapshot {
    let feed = &room.context().feed;
    feed.note_snapshot(subscriber, reply.room_version, reply.seat);
    let snapshot = *reply.snapshot.unwrap_or_default();
    let cells = snapshot.opened_by.len() as u32;
    EncodedSnapshot {
        cost: snapshot_cost(cells, snapshot.players.len()),
        message: Encoded::new(&pb::WatchResponse::from(snapshot)),
    }
}

impl Stream for RoomWatcher {
    type Item = Result<Encoded, Status>;

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut task::Context<'_>) -> Poll<Option<Self::Item>> {
        let mut future = match self.pending_snapshot.take() {
            Some(future) => future,
            None => match self
                .room
                .context()
                .feed
                .next_action(self.subscriber, cx.waker())?
            {
                FeedAction::Send(message) => return Poll::Ready(Some(Ok(message))),
                FeedAction::Wait => return Poll::Pending,
                FeedAction::Resync(charge) => self.request_snapshot(charge),
            },
        };
        let Poll::Ready(snapshot) = future.poll_unpin(cx)? else {
            self.pending_snapshot = Some(future);
            return Poll::Pending;
        };
        self.snapshot_cost = snapshot.cost;
        Poll::Ready(Some(Ok(snapshot.message)))
    }
}

impl Drop for RoomWatcher {
    fn drop(&mut self) {
        self.room.context().feed.unsubscribe(self.subscriber);
    }
}
