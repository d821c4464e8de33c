//! A stream that outlives its connection.

use std::time::Duration;

use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use tonic::Status;

use crate::{Backoff, Client, FeedRequest};

/// Messages read ahead. When they are not taken, the server merges what follows.
const READ_AHEAD: usize = 16;
/// How long to keep reconnecting: as long as a server keeps an absent player's seat.
const PATIENCE: Duration = Duration::from_secs(60 * 60);

pub(crate) enum Heard<M> {
    /// The first message of a connection.
    First(M),
    Next(M),
    Interrupted(Status),
}

/// Reads on a task of its own, and reconnects. Dropping it closes the stream.
pub(crate) struct Following<M> {
    events: mpsc::Receiver<Result<Heard<M>, Status>>,
    reader: JoinHandle<()>,
}

impl<M: Send + 'static> Following<M> {
    pub fn new(client: Client, request: impl FeedRequest<Message = M>) -> Self {
        let (sender, events) = mpsc::channel(READ_AHEAD);
        let reader = tokio::spawn(async move {
            let end = read(&client, request, &sender).await;
            _ = sender.send(Err(end)).await;
        });
        Self { events, reader }
    }

    /// An error is final. Cancel-safe.
    pub async fn next(&mut self) -> Result<Heard<M>, Status> {
        self.events
            .recv()
            .await
            .unwrap_or_else(|| Err(Status::cancelled("the feed has ended")))
    }

    /// What has arrived already, if anything.
    pub fn try_next(&mut self) -> Option<Result<Heard<M>, Status>> {
        self.events.try_recv().ok()
    }
}

impl<M> Drop for Following<M> {
    fn drop(&mut self) {
        self.reader.abort();
    }
}

/// Returns the error that ended the feed for good.
async fn read<M>(
    client: &Client,
    request: impl FeedRequest<Message = M>,
    events: &mpsc::Sender<Result<Heard<M>, Status>>,
) -> Status {
    let mut backoff = Backoff::new(PATIENCE);
    loop {
        let mut heard: fn(M) -> Heard<M> = Heard::First;
        let status = match client.open_stream(request.clone()).await {
            Ok(mut stream) => loop {
                match stream.message().await {
                    Ok(Some(message)) => {
                        backoff.reset();
                        _ = events.send(Ok(heard(message))).await;
                        heard = Heard::Next;
                    }
                    Ok(None) => break Status::unavailable("the server ended the feed"),
                    Err(status) => break status,
                }
            },
            Err(status) => status,
        };
        let Some(delay) = backoff.next_delay(&status) else {
            return status;
        };
        _ = events.send(Ok(Heard::Interrupted(status))).await;
        tokio::time::sleep(delay).await;
    }
}
