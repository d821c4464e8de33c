//! The [`Feed`] of a room's updates, which reconnects by itself.

use tokio::time::Instant;
use tonic::Status;

use super::view::View;
use crate::client::Client;
use crate::pb;
use crate::reconnect::{ReconnectingStream, StreamEvent};

impl Client {
    /// Opens the feed of the client's room. It reconnects by itself until it is dropped.
    pub fn follow(&self) -> Feed {
        self.follow_with(pb::WatchRequest::default())
    }

    /// Like [`Client::follow`], but with the options in `request`.
    pub fn follow_with(&self, request: pb::WatchRequest) -> Feed {
        Feed::new(self.clone(), request)
    }
}

/// What [`Feed::next`] returns.
#[derive(Clone, Debug)]
#[allow(clippy::large_enum_variant)]
pub enum FeedEvent {
    /// A message to pass to [`View::apply`]. The first one after every connection is a snapshot.
    Message(pb::WatchResponse),
    /// The connection is down, for this reason, and the feed is trying again.
    Interrupted(Status),
}

/// A room's updates, from [`Client::follow`]. It reads the `Watch` stream on a background task, and
/// reconnects after a temporary error. Dropping it closes the stream.
///
/// [`Feed::changed`] and [`Feed::until`] keep a [`View`] of the room for you. [`Feed::next`] gives
/// you the raw messages instead. Do not mix the two ways, or the view will miss messages.
///
/// ```no_run
/// # async fn watch(client: sweepers_api::Client) -> Result<(), sweepers_api::Status> {
/// let mut feed = client.follow();
/// // This keeps waiting even if the server restarts.
/// let end = feed.until(|view| view.phase().is_over()).await?;
/// println!("{}", end.rows().join("\n"));
/// # Ok(()) }
/// ```
pub struct Feed {
    events: ReconnectingStream<pb::WatchResponse>,
    view: View,
    created_at: Instant,
}

impl Feed {
    fn new(client: Client, request: pb::WatchRequest) -> Self {
        Self {
            events: ReconnectingStream::new(client, request),
            view: View::default(),
            created_at: Instant::now(),
        }
    }

    /// Waits for the next event, and does not apply it to the view. After an error, such as
    /// `NOT_FOUND` for a closed room, the feed has ended for good. This is cancel-safe.
    pub async fn next(&mut self) -> Result<FeedEvent, Status> {
        Ok(match self.events.next().await? {
            StreamEvent::First(message) | StreamEvent::Update(message) => {
                FeedEvent::Message(message)
            }
            StreamEvent::Interrupted(status) => FeedEvent::Interrupted(status),
        })
    }

    /// Waits for a message, applies it and any others that have already arrived, and returns the
    /// updated view. This is cancel-safe.
    pub async fn changed(&mut self) -> Result<&View, Status> {
        let mut changed = false;
        loop {
            let event = match self.events.try_next() {
                Some(event) => event?,
                None if changed => return Ok(&self.view),
                None => self.events.next().await?,
            };
            if let StreamEvent::First(message) | StreamEvent::Update(message) = event {
                self.view.apply(message, self.now_ms())?;
                changed = true;
            }
        }
    }

    /// Applies messages until `condition` is true of the view, which it may be already.
    pub async fn until(&mut self, condition: impl Fn(&View) -> bool) -> Result<&View, Status> {
        // The stage is 0 until the first snapshot has arrived.
        while self.view.progress().stage == 0 || !condition(&self.view) {
            self.changed().await?;
        }
        Ok(&self.view)
    }

    /// The room as [`Feed::changed`] last left it.
    pub fn view(&self) -> &View {
        &self.view
    }

    /// The current time on the feed's clock. Pass it to the view's methods that take `now_ms`.
    pub fn now_ms(&self) -> u64 {
        self.created_at.elapsed().as_millis() as u64
    }
}
