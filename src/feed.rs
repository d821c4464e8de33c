//! A room's feed that outlives its connection.

use std::time::Duration;

use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use tokio::time::Instant;
use tonic::{Code, Status};

use crate::{Client, View, pb, retry_delay};

/// Messages read ahead. When they are not taken, the server merges what follows.
const READ_AHEAD: usize = 16;
const FIRST_RETRY: Duration = Duration::from_millis(25);
const LONGEST_RETRY: Duration = Duration::from_secs(1);
/// How long to keep reconnecting: as long as a server keeps an absent player's seat.
const PATIENCE: Duration = Duration::from_secs(60 * 60);

/// What happens on a [`Feed`].
#[derive(Clone, Debug)]
#[allow(clippy::large_enum_variant)]
#[non_exhaustive]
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
    events: mpsc::Receiver<Result<FeedEvent, Status>>,
    reader: JoinHandle<()>,
    view: View,
    opened: Instant,
}

impl Feed {
    pub(crate) fn new(client: Client, request: pb::WatchRequest) -> Self {
        let (sender, events) = mpsc::channel(READ_AHEAD);
        let reader = tokio::spawn(async move {
            let end = read(&client, request, &sender).await;
            _ = sender.send(Err(end)).await;
        });
        Self { events, reader, view: View::default(), opened: Instant::now() }
    }

    /// The next event. An error, such as `NOT_FOUND` for a closed room, is final. Cancel-safe.
    pub async fn next(&mut self) -> Result<FeedEvent, Status> {
        self.events.recv().await.unwrap_or_else(|| Err(Status::cancelled("the feed has ended")))
    }

    /// Waits for a message, folds it and all that have arrived behind it, and returns the room.
    /// Cancel-safe.
    pub async fn changed(&mut self) -> Result<&View, Status> {
        let mut changed = false;
        loop {
            let event = match self.events.try_recv() {
                Ok(event) => event?,
                Err(_) if changed => return Ok(&self.view),
                Err(_) => self.next().await?,
            };
            if let FeedEvent::Message(message) = event {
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

impl Drop for Feed {
    fn drop(&mut self) {
        self.reader.abort();
    }
}

/// Returns the error that ended the feed for good.
async fn read(
    client: &Client,
    request: pb::WatchRequest,
    events: &mpsc::Sender<Result<FeedEvent, Status>>,
) -> Status {
    let (mut pause, mut failing_since) = (FIRST_RETRY, None);
    loop {
        let status = match client.call(request.clone()).await {
            Ok(mut stream) => loop {
                match stream.message().await {
                    Ok(Some(message)) => {
                        (pause, failing_since) = (FIRST_RETRY, None);
                        _ = events.send(Ok(FeedEvent::Message(message))).await;
                    }
                    Ok(None) => break Status::unavailable("the server ended the feed"),
                    Err(status) => break client.explain(&status),
                }
            },
            Err(status) => status,
        };
        let passing = matches!(
            status.code(),
            Code::Unavailable | Code::ResourceExhausted | Code::Unknown | Code::Internal | Code::Cancelled
        );
        if !passing || failing_since.get_or_insert_with(Instant::now).elapsed() > PATIENCE {
            return status;
        }
        let wait = retry_delay(&status).unwrap_or(pause);
        _ = events.send(Ok(FeedEvent::Interrupted(status))).await;
        tokio::time::sleep(wait.clamp(pause, 10 * LONGEST_RETRY)).await;
        pause = (pause * 2).min(LONGEST_RETRY);
    }
}
