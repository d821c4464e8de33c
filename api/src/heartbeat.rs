//! A stream with heartbeats, by which the client and the server each notice that the other has gone.

use std::time::Duration;

use tokio::task::JoinSet;
use tokio::time::{interval, timeout};
use tonic::{Status, Streaming};

use crate::connections::StreamSlot;
use crate::pb::watch_response::Event;
use crate::{Call, Client, pb};

/// How long a stream may be silent before its link counts as dead: two heartbeats, and some slack.
const SILENCE_TIMEOUT: Duration = Duration::from_secs(12);

/// A request for a stream that can have heartbeats.
pub trait FeedRequest: Call<Reply = Streaming<<Self as FeedRequest>::Message>> {
    /// What the stream carries.
    type Message: Send + 'static;

    /// The same request, asking for heartbeats.
    fn with_heartbeats(self) -> Self;

    /// The heartbeat, if `message` is one.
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

/// A stream from [`Client::open_stream`]. It answers the server's heartbeats, and keeps them to itself.
pub struct LiveStream<R: FeedRequest> {
    client: Client,
    stream: Streaming<R::Message>,
    /// From the latest heartbeat. An older server sends none, and then silence means nothing.
    feed_id: Option<String>,
    /// Answering has a task of its own, so that a player who is slow to read still counts as present.
    answering: JoinSet<()>,
    _slot: StreamSlot,
}

impl<R: FeedRequest> LiveStream<R> {
    pub(crate) fn new(client: Client, stream: Streaming<R::Message>, slot: StreamSlot) -> Self {
        Self {
            client,
            stream,
            feed_id: None,
            answering: JoinSet::new(),
            _slot: slot,
        }
    }

    /// The next message, or `None` after the last. A dead link gives `UNAVAILABLE` within 15 s. Errors
    /// are as in [`Client::call`].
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
                self.answering = JoinSet::new();
                self.answering.spawn(keep_answering(
                    self.client.clone(),
                    heartbeat.feed_id.clone(),
                ));
            }
        }
    }

    async fn read(&mut self) -> Result<Option<R::Message>, Status> {
        let read = if self.feed_id.is_some() {
            timeout(SILENCE_TIMEOUT, self.stream.message())
                .await
                .map_err(|_| {
                    let server = self.client.address().server();
                    Status::unavailable(format!(
                        "{server} has sent nothing for {} s",
                        SILENCE_TIMEOUT.as_secs()
                    ))
                })?
        } else {
            self.stream.message().await
        };
        read.map_err(|status| self.client.explain(&status))
    }
}

async fn keep_answering(client: Client, feed_id: String) {
    let mut beats = interval(pb::HEARTBEAT_INTERVAL);
    beats.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
    // The server counts the opening of the feed as the first answer.
    beats.tick().await;
    loop {
        beats.tick().await;
        if client.is_player_responsive() {
            let answer = client.call(pb::AnswerHeartbeatRequest {
                feed_id: feed_id.clone(),
            });
            // A failed answer needs no retry, since the next one follows.
            _ = timeout(pb::HEARTBEAT_INTERVAL, answer).await;
        }
    }
}
