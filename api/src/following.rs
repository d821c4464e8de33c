//! A stream that outlives its connection.

use std::time::Duration;

use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use tokio::time::Instant;
use tonic::{Code, Status};

use crate::{Client, FeedRequest, retry_delay};

/// Messages read ahead. When they are not taken, the server merges what follows.
const READ_AHEAD: usize = 16;
const FIRST_RETRY: Duration = Duration::from_millis(25);
const LONGEST_RETRY: Duration = Duration::from_secs(1);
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
    let (mut pause, mut failing_since) = (FIRST_RETRY, None);
    loop {
        let mut heard: fn(M) -> Heard<M> = Heard::First;
        let status = match client.open_stream(request.clone()).await {
            Ok(mut stream) => loop {
                match stream.message().await {
                    Ok(Some(message)) => {
                        (pause, failing_since) = (FIRST_RETRY, None);
                        _ = events.send(Ok(heard(message))).await;
                        heard = Heard::Next;
                    }
                    Ok(None) => break Status::unavailable("the server ended the feed"),
                    Err(status) => break status,
                }
            },
            Err(status) => status,
        };
        let passing = matches!(
            status.code(),
            Code::Unavailable
                | Code::ResourceExhausted
                | Code::Unknown
                | Code::Internal
                | Code::Cancelled
        );
        if !passing || failing_since.get_or_insert_with(Instant::now).elapsed() > PATIENCE {
            return status;
        }
        let wait = retry_delay(&status).unwrap_or(pause);
        _ = events.send(Ok(Heard::Interrupted(status))).await;
        tokio::time::sleep(wait.clamp(pause, 10 * LONGEST_RETRY)).await;
        pause = (pause * 2).min(LONGEST_RETRY);
    }
}
