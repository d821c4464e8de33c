//! A stream that reconnects by itself. The feeds of rooms and of the world are both built on it.

use std::time::Duration;

use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use tonic::Status;

use crate::backoff::Backoff;
use crate::client::{Client, FeedRequest};

/// How many events may wait for the caller. Once that many do, reading pauses, and the server
/// merges the updates that follow.
const READ_AHEAD: usize = 16;
/// How long to keep reconnecting. A server keeps an absent player's seat for this long.
const RECONNECT_LIMIT: Duration = Duration::from_secs(60 * 60);

/// What a [`ReconnectingStream`] yields.
pub(crate) enum StreamEvent<M> {
    /// The first message after connecting or reconnecting, which has the whole state.
    First(M),
    /// Any later message.
    Update(M),
    /// The stream broke or could not be opened, and another attempt will follow.
    Interrupted(Status),
}

type EventSender<M> = mpsc::Sender<Result<StreamEvent<M>, Status>>;

/// Reads a server stream on a background task, and reopens it after a temporary error. Dropping
/// this closes the stream.
pub(crate) struct ReconnectingStream<M> {
    events: mpsc::Receiver<Result<StreamEvent<M>, Status>>,
    reader: JoinHandle<()>,
}

impl<M: Send + 'static> ReconnectingStream<M> {
    pub fn new(client: Client, request: impl FeedRequest<Message = M>) -> Self {
        let (sender, events) = mpsc::channel(READ_AHEAD);
        let reader = tokio::spawn(async move {
            let error = read_with_retries(&client, request, &sender).await;
            _ = sender.send(Err(error)).await;
        });
        Self { events, reader }
    }

    /// Waits for the next event. After an error, the stream has ended for good. This is
    /// cancel-safe.
    pub async fn next(&mut self) -> Result<StreamEvent<M>, Status> {
        match self.events.recv().await {
            Some(event) => event,
            None => Err(Status::cancelled("the feed has ended")),
        }
    }

    /// Returns the next event if it has already arrived.
    pub fn try_next(&mut self) -> Option<Result<StreamEvent<M>, Status>> {
        self.events.try_recv().ok()
    }
}

impl<M> Drop for ReconnectingStream<M> {
    fn drop(&mut self) {
        self.reader.abort();
    }
}

/// Opens the stream again and again, and returns the first error that is not worth retrying.
async fn read_with_retries<M>(
    client: &Client,
    request: impl FeedRequest<Message = M>,
    events: &EventSender<M>,
) -> Status {
    let mut backoff = Backoff::new(RECONNECT_LIMIT);
    loop {
        let status = match read_once(client, request.clone(), events, &mut backoff).await {
            Ok(()) => Status::unavailable("the server ended the feed"),
            Err(status) => status,
        };
        let Some(delay) = backoff.next_delay(&status) else {
            return status;
        };
        _ = events.send(Ok(StreamEvent::Interrupted(status))).await;
        tokio::time::sleep(delay).await;
    }
}

/// Opens the stream, and forwards its messages until it ends. A message shows that the connection
/// works, so it resets `backoff`.
async fn read_once<M>(
    client: &Client,
    request: impl FeedRequest<Message = M>,
    events: &EventSender<M>,
    backoff: &mut Backoff,
) -> Result<(), Status> {
    let mut stream = client.open_stream(request).await?;
    let mut is_first = true;
    while let Some(message) = stream.message().await? {
        backoff.reset();
        let event = if is_first {
            StreamEvent::First(message)
        } else {
            StreamEvent::Update(message)
        };
        is_first = false;
        _ = events.send(Ok(event)).await;
    }
    Ok(())
}
