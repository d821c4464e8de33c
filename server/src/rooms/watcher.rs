//! One `Watch` stream.

use std::pin::Pin;
use std::task::{self, Poll, ready};

use futures_util::future::BoxFuture;
use futures_util::{FutureExt, Stream};
use sweepers_api::pb;
use tonic::Status;

use super::history::Next;
use super::live::RoomHandle;
use super::request::{Payment, RoomReply, RoomRequest};
use crate::encoded::Encoded;
use crate::heartbeats::LastAnswer;
use crate::identity::{Caller, InUse};
use crate::limits::snapshot_cost;
use crate::online::{Activity, Attendance, OnlinePlayer};
use sweepers_limits::Permit;

/// A snapshot, and then whatever keeps the caller's view current.
pub(crate) struct Watcher {
    room: RoomHandle,
    caller: Caller,
    tap: u64,
    snapshot: Option<BoxFuture<'static, Result<Taken, Status>>>,
    /// What the last snapshot counted as, and so what the next is charged.
    snapshot_cost: u32,
    _held: (Permit, InUse),
    attendance: Option<Attendance>,
}

/// A snapshot, and what it counts as.
type Taken = (Encoded, u32);

impl Watcher {
    pub async fn open(
        room: RoomHandle,
        caller: Caller,
        permit: Permit,
        counts_spectators: bool,
        last_answer: Option<LastAnswer>,
    ) -> Result<Self, Status> {
        let tap = room.context().broadcast.tap(
            caller.identity,
            caller.peer.clone(),
            counts_spectators,
            last_answer,
        );
        let _held = (permit, caller.peer.in_use());
        let mut watcher = Self {
            room,
            tap,
            snapshot: None,
            snapshot_cost: 0,
            _held,
            attendance: None,
            caller,
        };
        let (room, caller) = (&watcher.room, &watcher.caller);
        let answer = room
            .request(RoomRequest::new(caller).with_snapshot())
            .await?;
        let (who, address, around) = (caller.identity, caller.peer.address, room.context());
        let attendee = OnlinePlayer {
            who,
            address,
            place: Activity::Room(around.name.clone()),
            is_bot: answer.is_bot,
        };
        watcher.attendance = Some(around.parts.online.attend(attendee));
        watcher.snapshot = Some(Box::pin(std::future::ready(Ok(take_snapshot(
            room, tap, answer,
        )))));
        Ok(watcher)
    }

    /// A feed that is open is slowed to its address's allowance, and never cut off.
    fn next_snapshot(&self, payment: Payment) -> BoxFuture<'static, Result<Taken, Status>> {
        let (room, caller, tap, cost) = (
            self.room.clone(),
            self.caller.clone(),
            self.tap,
            self.snapshot_cost,
        );
        Box::pin(async move {
            if payment == Payment::Due {
                room.context()
                    .parts
                    .limits
                    .snapshots
                    .charge_and_wait(caller.peer.address, cost)
                    .await;
            }
            let ask = RoomRequest {
                snapshot: Some(Payment::Made),
                is_sign_of_life: false,
                ..RoomRequest::new(&caller)
            };
            Ok(take_snapshot(&room, tap, room.request_anyway(ask).await?))
        })
    }
}

fn take_snapshot(room: &RoomHandle, tap: u64, answer: RoomReply) -> Taken {
    room.context()
        .broadcast
        .place(tap, answer.room_version, answer.seat);
    let snapshot = *answer.snapshot.unwrap_or_default();
    let cost = snapshot_cost(snapshot.opened_by.len() as u32, snapshot.players.len());
    (Encoded::new(&pb::WatchResponse::from(snapshot)), cost)
}

impl Stream for Watcher {
    type Item = Result<Encoded, Status>;

    fn poll_next(
        mut self: Pin<&mut Self>,
        task: &mut task::Context<'_>,
    ) -> Poll<Option<Self::Item>> {
        let mut coming = match self.snapshot.take() {
            Some(coming) => coming,
            None => match self.room.context().broadcast.next(self.tap, task.waker())? {
                Next::Send(message) => return Poll::Ready(Some(Ok(message))),
                Next::Wait => return Poll::Pending,
                Next::Snapshot(payment) => self.next_snapshot(payment),
            },
        };
        let polled = coming.poll_unpin(task);
        self.snapshot = polled.is_pending().then_some(coming);
        let (message, cost) = ready!(polled)?;
        self.snapshot_cost = cost;
        Poll::Ready(Some(Ok(message)))
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        self.room.context().broadcast.untap(self.tap);
    }
}
