//! A feed from another node, passed on to a client of this node.
//!
//! The link is always read, since one stalled stream would hold up the others on it. A client
//! that falls too far behind gets a new feed, and so a snapshot, once it has caught up.

use std::sync::Arc;
use std::time::Duration;

use futures_util::{Stream, StreamExt};
use sweepers_api::Call;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};
use tokio::time::timeout;
use tokio_stream::wrappers::UnboundedReceiverStream;
use tokio_util::sync::CancellationToken;
use tonic::{Status, Streaming};

use super::node::{Node, passed_on};
use crate::encoded::Encoded;
use crate::errors;
use crate::identity::Caller;
use crate::limits::Limits;

/// Holds the largest message.
const QUEUED_BYTES: u32 = 4 << 20;
/// What a message counts as beyond its size, which also bounds their number.
const MESSAGE_BYTES: usize = 1_024;
/// How often a quiet feed looks for a ban.
const BAN_CHECK: Duration = Duration::from_secs(5);

/// The queue has no bound of its own: each entry holds its share of [`QUEUED_BYTES`].
type Queue = mpsc::UnboundedSender<(Result<Encoded, Status>, Option<OwnedSemaphorePermit>)>;

/// Passes on the stream of any call whose stream starts with a snapshot.
pub(crate) async fn relay<
    C: Call<Reply = Streaming<Message>>,
    Message: prost::Message + 'static,
>(
    limits: Arc<Limits>,
    stopping: CancellationToken,
    node: Arc<Node>,
    request: C,
    caller: Caller,
) -> Result<impl Stream<Item = Result<Encoded, Status>> + use<C, Message>, Status> {
    let held = (
        limits.feeds.take(Some(caller.peer.address), 1)?,
        caller.peer.in_use(),
    );
    let (queue, queued) = mpsc::unbounded_channel();
    let relay = Relay {
        connection: node.feed_connection(),
        limits,
        node,
        request,
        caller,
        queue,
    };
    let feed = relay.open().await?;
    tokio::spawn(async move {
        let _held = held;
        let end = tokio::select! {
            end = relay.pump(feed) => end,
            () = stopping.cancelled() => errors::shutting_down(),
            () = relay.queue.closed() => return,
        };
        _ = relay.queue.send((Err(end), None));
    });
    Ok(UnboundedReceiverStream::new(queued).map(|(message, _)| message))
}

struct Relay<C> {
    limits: Arc<Limits>,
    node: Arc<Node>,
    connection: Arc<tonic::transport::Channel>,
    request: C,
    caller: Caller,
    queue: Queue,
}

impl<C: Call<Reply = Streaming<Message>>, Message: prost::Message> Relay<C> {
    async fn open(&self) -> Result<Streaming<Message>, Status> {
        let token = self.caller.token.map(|token| token.reveal());
        self.node
            .forward_on(
                (*self.connection).clone(),
                self.request.clone(),
                token,
                self.caller.peer.address,
            )
            .await
    }

    /// Returns what ended the feed.
    async fn pump(&self, mut feed: Streaming<Message>) -> Status {
        let (space, limits) = (
            Arc::new(Semaphore::new(QUEUED_BYTES as usize)),
            &self.limits,
        );
        while !limits.is_banned(self.caller.peer.address) {
            let message = match timeout(BAN_CHECK, feed.message()).await {
                Ok(Ok(Some(message))) => Encoded::new(&message),
                Ok(Ok(None)) => return errors::moved(),
                Ok(Err(status)) => return passed_on(status),
                Err(_) => continue,
            };
            let bytes = (message.len() + MESSAGE_BYTES).min(QUEUED_BYTES as usize) as u32;
            if let Ok(share) = space.clone().try_acquire_many_owned(bytes) {
                _ = self.queue.send((Ok(message), Some(share)));
                continue;
            }
            drop(feed);
            if timeout(
                limits.config.unread_timeout(),
                space.acquire_many(QUEUED_BYTES),
            )
            .await
            .is_err()
            {
                break;
            }
            feed = match self.open().await {
                Ok(feed) => feed,
                Err(status) => return status,
            };
        }
        self.caller.peer.hang_up();
        errors::unavailable("the feed was closed")
    }
}
