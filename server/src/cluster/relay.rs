//! Passes a feed from another node on to a client of this node.
//!
//! The feed from the other node is always read, because one stalled stream would hold up the others
//! on its connection. If the client falls too far behind, that feed is dropped. Once the client has
//! caught up, a new one is opened, which starts with a snapshot.

use std::sync::Arc;
use std::time::Duration;

use futures_util::{Stream, StreamExt};
use sweepers_api::Call;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};
use tokio::time::timeout;
use tokio_stream::wrappers::UnboundedReceiverStream;
use tokio_util::sync::CancellationToken;
use tonic::{Status, Streaming};

use super::node::{Node, status_for_client};
use crate::errors;
use crate::identity::Caller;
use crate::limits::Limits;
use crate::wire::encoded::Encoded;

/// How much may wait for one client. It is enough for the largest message.
const MAX_QUEUED_BYTES: u32 = 4 << 20;
/// Added to each message's size, so that the number of queued messages is bounded too.
const MESSAGE_OVERHEAD_BYTES: usize = 1_024;
/// How often a quiet feed checks whether its client has been banned.
const BAN_CHECK_INTERVAL: Duration = Duration::from_secs(5);

/// The messages that wait for the client. The channel is unbounded, but each message holds a permit
/// for its share of [`MAX_QUEUED_BYTES`].
type Queue = mpsc::UnboundedSender<(Result<Encoded, Status>, Option<OwnedSemaphorePermit>)>;

/// Opens a feed on `node`, and returns the stream for the client. The feed must be one that starts
/// with a snapshot, because it may be opened again.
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
    let feed_permit = limits.feeds.take(Some(caller.peer.address), 1)?;
    let in_use = caller.peer.in_use();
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
        let _feed_permit = feed_permit;
        let _in_use = in_use;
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
        let token = self.caller.revealed_token();
        self.node
            .forward_on(
                (*self.connection).clone(),
                self.request.clone(),
                token,
                self.caller.peer.address,
            )
            .await
    }

    /// Moves messages from `feed` to the queue. Returns the status that ends the stream.
    async fn pump(&self, mut feed: Streaming<Message>) -> Status {
        let limits = &self.limits;
        // One permit for each free byte in the queue.
        let space = Arc::new(Semaphore::new(MAX_QUEUED_BYTES as usize));
        while !limits.is_banned(self.caller.peer.address) {
            let message = match timeout(BAN_CHECK_INTERVAL, feed.message()).await {
                Ok(Ok(Some(message))) => Encoded::new(&message),
                Ok(Ok(None)) => return errors::moved(),
                Ok(Err(status)) => return status_for_client(status),
                // The feed is quiet. Go round to check for a ban.
                Err(_) => continue,
            };
            let bytes =
                (message.len() + MESSAGE_OVERHEAD_BYTES).min(MAX_QUEUED_BYTES as usize) as u32;
            if let Ok(share) = space.clone().try_acquire_many_owned(bytes) {
                _ = self.queue.send((Ok(message), Some(share)));
                continue;
            }
            // The queue is full. Drop the feed, and open a new one once the client has read it all.
            drop(feed);
            let emptied = space.acquire_many(MAX_QUEUED_BYTES);
            if timeout(limits.config.unread_timeout(), emptied)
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
        // The client is banned, or has stopped reading.
        self.caller.peer.hang_up();
        errors::unavailable("the feed was closed")
    }
}
