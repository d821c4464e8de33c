//! A server stream with heartbeats.
//!
//! The server sends a heartbeat every few seconds, and the client answers with an `AnswerHeartbeat`
//! call. That way each side notices when the other has gone, even if the connection still looks
//! open.

use std::time::Duration;

use tokio::task::JoinSet;
use tokio::time::{interval, timeout};
use tonic::{Status, Streaming};

use super::connections::StreamSlot;
use super::{Call, Client};
use crate::pb;
use crate::pb::watch_response::Event;

/// How long a stream may be silent before its connection counts as dead. This is two heartbeat
/// intervals and some slack.
const SILENCE_TIMEOUT: Duration = Duration::from_secs(12);

/// A request for a stream that can have heartbeats.
pub trait FeedRequest: Call<Reply = Streaming<<Self as FeedRequest>::Message>> {
    /// What the stream carries.
    type Message: Send + 'static;

    /// Returns the same request, but asking for heartbeats.
    fn with_heartbeats(self) -> Self;

    /// Returns the heartbeat, if `message` is one.
    fn heartbeat(message: &Self::Message) -> Option<&pb::Heartbeat>;
}

impl FeedRequest for pb::WatchRequest {
    type Message = pb::WatchResponse;

    fn with_heartbeats(self) -> Self {
        Self {
            heartbeats: true,
            ..self
        }
    }

    fn heartbeat(message: &Self::Message) -> Option<&pb::Heartbeat> {
        match &message.event {
            Some(Event::Heartbeat(heartbeat)) => Some(heartbeat),
            _ => None,
        }
    }
}

impl FeedRequest for pb::WatchWorldRequest {
    type Message = pb::WatchWorldResponse;

    fn with_heartbeats(self) -> Self {
        Self {
            heartbeats: true,
            ..self
        }
    }

    fn heartbeat(message: &Self::Message) -> Option<&pb::Heartbeat> {
        message.heartbeat.as_ref()
    }
}

impl FeedRequest for pb::FindMatchRequest {
    type Message = pb::FindMatchResponse;

    fn with_heartbeats(self) -> Self {
        Self {
            heartbeats: true,
            ..self
        }
    }

    fn heartbeat(message: &Self::Message) -> Option<&pb::Heartbeat> {
        message.heartbeat.as_ref()
    }
}

/// A stream from [`Client::open_stream`]. It answers the server's heartbeats, and returns only the
/// other messages.
pub struct LiveStream<R: FeedRequest> {
    client: Client,
    stream: Streaming<R::Message>,
    /// The id in the latest heartbeat. Until one has arrived, silence is not treated as an error,
    /// since the server may be one that sends none.
    feed_id: Option<String>,
    /// The task that answers heartbeats, which stops when this set is dropped. It is a separate
    /// task so that a player who is slow to read still counts as present.
    answer_task: JoinSet<()>,
    /// Counts this stream against its connection's limit for as long as it is open.
    _slot: StreamSlot,
}

impl<R: FeedRequest> LiveStream<R> {
    pub(super) fn new(client: Client, stream: Streaming<R::Message>, slot: StreamSlot) -> Self {
        Self {
            client,
            stream,
            feed_id: None,
            answer_task: JoinSet::new(),
            _slot: slot,
        }
    }

    /// Waits for the next message, and returns `None` after the last.
    ///
    /// A dead connection gives `UNAVAILABLE` within 15 s. Other errors are as in [`Client::call`].
    pub async fn message(&mut self) -> Result<Option<R::Message>, Status> {
        loop {
            let Some(message) = self.read().await? else {
                return Ok(None);
            };
            let Some(heartbeat) = R::heartbeat(&message) else {
                return Ok(Some(message));
            };
            // The id changes when a cluster moves the feed to another node.
            if self.feed_id.as_ref() != Some(&heartbeat.feed_id) {
                self.feed_id = Some(heartbeat.feed_id.clone());
                self.answer_task = JoinSet::new();
                self.answer_task.spawn(answer_heartbeats(
                    self.client.clone(),
                    heartbeat.feed_id.clone(),
                ));
            }
        }
    }

    /// Reads the next message of any kind, heartbeats included.
    async fn read(&mut self) -> Result<Option<R::Message>, Status> {
        let result = if self.feed_id.is_some() {
            let Ok(result) = timeout(SILENCE_TIMEOUT, self.stream.message()).await else {
                let server = self.client.address().server();
                let seconds = SILENCE_TIMEOUT.as_secs();
                return Err(Status::unavailable(format!(
                    "{server} has sent nothing for {seconds} s"
                )));
            };
            result
        } else {
            self.stream.message().await
        };
        result.map_err(|status| self.client.explain(&status))
    }
}

/// Tells the server, once in each heartbeat interval, that the reader of this feed is still there.
async fn answer_heartbeats(client: Client, feed_id: String) {
    let mut ticks = interval(pb::HEARTBEAT_INTERVAL);
    ticks.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
    // The server counts the opening of the feed as the first answer.
    ticks.tick().await;
    loop {
        ticks.tick().await;
        if client.is_player_responsive() {
            let answer = client.call(pb::AnswerHeartbeatRequest {
                feed_id: feed_id.clone(),
            });
            // A failed answer needs no retry, since the next one follows.
            _ = timeout(pb::HEARTBEAT_INTERVAL, answer).await;
        }
    }
}
