//! A room's feed that outlives its connection.

use tokio::time::Instant;
use tonic::Status;

use crate::following::{Following, Heard};
use crate::{Client, View, pb};

/// What happens on a [`Feed`].
#[derive(Clone, Debug)]
#[allow(clippy::large_enum_variant)]
pub enum FeedEvent {
    /// Fold it into a [`View`]. The first after every connection is a snapshot.
    Message(pb::WatchResponse),
    /// The connection is down, for this reason, and the feed is trying again.
    Interrupted(Status),
}

/// Reads `Watch` on a task of its own, and reconnects. Dropping it closes the stream.
///
/// Use either [`Feed::changed`], which folds for you, or [`Feed::next`], which does not.
///
/// ```no_run
/// # async fn watch(client: sweepers_api::Client) -> Result<(), sweepers_api::Status> {
/// let mut feed = client.follow();
/// let end = feed.until(|view| view.phase().is_over()).await?; // Through any restart of the server.
/// println!("{}", end.rows().join("\n"));
/// # Ok(()) }
/// ```
pub struct Feed {
    events: Following<pb::WatchResponse>,
    view: View,
    opened: Instant,
}

impl Feed {
    pub(crate) fn new(client: Client, request: pb::WatchRequest) -> Self {
        Self {
            events: Following::new(client, request),
            view: View::default(),
            opened: Instant::now(),
        }
    }

    /// The next event. An error, such as `NOT_FOUND` for a closed room, is final. Cancel-safe.
    pub async fn next(&mut self) -> Result<FeedEvent, Status> {
        Ok(match self.events.next().await? {
            Heard::First(message) | Heard::Next(message) => FeedEvent::Message(message),
            Heard::Interrupted(status) => FeedEvent::Interrupted(status),
        })
    }

    /// Waits for a message, folds it and all that have arrived behind it, and returns the room.
    /// Cancel-safe.
    pub async fn changed(&mut self) -> Result<&View, Status> {
        let mut changed = false;
        loop {
            let heard = match self.events.try_next() {
                Some(heard) => heard?,
                None if changed => return Ok(&self.view),
                None => self.events.next().await?,
            };
            if let Heard::First(message) | Heard::Next(message) = heard {
                self.view.apply(message, self.now_ms())?;
                changed = true;
            }
        }
    }

    /// Folds until `condition` holds of the room, which may be at once.
    pub async fn until(&mut self, condition: impl Fn(&View) -> bool) -> Result<&View, Status> {
        while self.view.progress().stage == 0 || !condition(&self.view) {
            self.changed().await?;
        }
        Ok(&self.view)
    }

    /// The room as [`Feed::changed`] last left it.
    pub fn view(&self) -> &View {
        &self.view
    }

    /// The time to pass to the clocks of [`Feed::view`].
    pub fn now_ms(&self) -> u64 {
        self.opened.elapsed().as_millis() as u64
    }
}
