//! One `Watch` stream.

use std::sync::Arc;

use futures_util::stream::{self, Stream, StreamExt};
use sweepers_api::{pb, retry_delay};
use tokio::sync::Notify;
use tonic::Status;

use super::feed::Next;
use super::{Ask, RoomHandle};
use crate::caller::Caller;
use crate::limits::Permit;
use crate::listener::InUse;

/// How often a feed waits for its address's snapshot allowance before it gives up.
const SNAPSHOT_TRIES: usize = 20;

struct Watcher {
    room: RoomHandle,
    caller: Caller,
    tap: u64,
    wake: Arc<Notify>,
    _held: (Permit, InUse),
}

impl RoomHandle {
    /// A snapshot, and then whatever keeps the caller's view current.
    pub async fn watch(
        self,
        caller: Caller,
        permit: Permit,
    ) -> Result<impl Stream<Item = Result<pb::WatchResponse, Status>> + Send + use<>, Status> {
        let wake = Arc::new(Notify::new());
        let tap = self.feed.tap(caller.identity, caller.peer.clone(), wake.clone());
        let watcher = Watcher { room: self, tap, wake, _held: (permit, caller.peer.in_use()), caller };
        let first = watcher.snapshot().await?;
        let rest = stream::try_unfold(watcher, async |watcher| Ok(Some((watcher.next().await?, watcher))));
        Ok(tokio_stream::once(Ok(first)).chain(rest))
    }
}

impl Watcher {
    async fn next(&self) -> Result<pb::WatchResponse, Status> {
        loop {
            match self.room.feed.next(self.tap)? {
                Next::Send(event) => return Ok(pb::WatchResponse { event: Some(event) }),
                // Boxed, or every idle watcher would carry room for it.
                Next::Snapshot => return Box::pin(self.patient_snapshot()).await,
                Next::Wait => self.wake.notified().await,
            }
        }
    }

    async fn patient_snapshot(&self) -> Result<pb::WatchResponse, Status> {
        for _ in 1..SNAPSHOT_TRIES {
            let result = self.snapshot().await;
            match result.as_ref().err().and_then(retry_delay) {
                Some(delay) => tokio::time::sleep(delay).await,
                None => return result,
            }
        }
        self.snapshot().await
    }

    async fn snapshot(&self) -> Result<pb::WatchResponse, Status> {
        let answer = self.room.ask(Ask::new(&self.caller).with_snapshot()).await?;
        self.room.feed.place(self.tap, answer.room_version, answer.seat);
        Ok(answer.snapshot.map(|snapshot| *snapshot).unwrap_or_default().into())
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        self.room.feed.untap(self.tap);
    }
}
