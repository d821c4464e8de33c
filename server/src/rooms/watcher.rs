//! One `Watch` stream.

use std::pin::Pin;
use std::task::{self, Poll, ready};

use futures_util::future::BoxFuture;
use futures_util::{FutureExt, Stream};
use sweepers_api::{pb, retry_delay};
use tonic::Status;

use super::ask::Ask;
use super::history::Next;
use super::live::RoomHandle;
use crate::encoded::Encoded;
use crate::identity::{Caller, InUse};
use crate::limits::Permit;

/// How often a feed waits for its address's snapshot allowance before it gives up.
const SNAPSHOT_TRIES: usize = 20;

/// A snapshot, and then whatever keeps the caller's view current.
pub(crate) struct Watcher {
    room: RoomHandle,
    caller: Caller,
    tap: u64,
    snapshot: Option<BoxFuture<'static, Result<Encoded, Status>>>,
    _held: (Permit, InUse),
}

impl Watcher {
    pub async fn open(room: RoomHandle, caller: Caller, permit: Permit) -> Result<Self, Status> {
        let tap = room.surroundings().broadcast.tap(caller.identity, caller.peer.clone());
        let mut watcher = Self { room, tap, snapshot: None, _held: (permit, caller.peer.in_use()), caller };
        let first = snapshot(&watcher.room, &watcher.caller, tap).await?;
        watcher.snapshot = Some(Box::pin(std::future::ready(Ok(first))));
        Ok(watcher)
    }
}

async fn snapshot(room: &RoomHandle, caller: &Caller, tap: u64) -> Result<Encoded, Status> {
    let answer = room.ask(Ask::new(caller).with_snapshot()).await?;
    room.surroundings().broadcast.place(tap, answer.room_version, answer.seat);
    Ok(Encoded::new(&pb::WatchResponse::from(*answer.snapshot.unwrap_or_default())))
}

async fn patient_snapshot(room: RoomHandle, caller: Caller, tap: u64) -> Result<Encoded, Status> {
    for _ in 1..SNAPSHOT_TRIES {
        let result = snapshot(&room, &caller, tap).await;
        match result.as_ref().err().and_then(retry_delay) {
            Some(delay) => tokio::time::sleep(delay).await,
            None => return result,
        }
    }
    snapshot(&room, &caller, tap).await
}

impl Stream for Watcher {
    type Item = Result<Encoded, Status>;

    fn poll_next(self: Pin<&mut Self>, task: &mut task::Context<'_>) -> Poll<Option<Self::Item>> {
        let Self { room, caller, tap, snapshot, .. } = self.get_mut();
        let coming = match snapshot {
            Some(coming) => coming,
            None => match room.surroundings().broadcast.next(*tap, task.waker())? {
                Next::Send(message) => return Poll::Ready(Some(Ok(message))),
                Next::Wait => return Poll::Pending,
                Next::Snapshot => {
                    snapshot.insert(patient_snapshot(room.clone(), caller.clone(), *tap).boxed())
                }
            },
        };
        let message = ready!(coming.poll_unpin(task));
        *snapshot = None;
        Poll::Ready(Some(message))
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        self.room.surroundings().broadcast.untap(self.tap);
    }
}
