//! The screen's connection to a room. Calls are made by background tasks and their results come
//! back as events, so that the screen never waits for the network.

use std::time::Duration;

use sweepers_api::Status;
use sweepers_api::{Client, Feed, FeedEvent, pb};
use tokio::sync::{mpsc, watch};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep};

use crate::coach::BestTime;
use crate::move_queue::{MoveQueue, QueueItem};
use crate::room::request::{self, RoomRequest};

/// The shortest time between two updates of the player's cursor.
const CURSOR_INTERVAL: Duration = Duration::from_millis(100);
const PING_INTERVAL: Duration = Duration::from_secs(2);
/// How many events from the background tasks may wait to be read.
const MAX_UNREAD_EVENTS: usize = 64;

/// A move or a request for the server. They are sent in the order in which they were made.
#[derive(Clone, Debug, PartialEq)]
pub enum Outgoing {
    Move { stage: u32, play: pb::Move },
    Request(RoomRequest),
}

impl QueueItem for Outgoing {
    /// `None` for a request that is not a move.
    type Reply = Option<pb::PlayResponse>;

    fn batches_with(&self, next: &Self) -> bool {
        match (self, next) {
            (Self::Move { stage, .. }, Self::Move { stage: next, .. }) => stage == next,
            _ => false,
        }
    }

    async fn send(client: &Client, batch: &[Self]) -> Result<Self::Reply, Status> {
        match &batch[0] {
            Self::Request(request) => request.clone().send(client).await.map(|()| None),
            Self::Move { stage, .. } => {
                let moves = batch.iter().filter_map(|item| match item {
                    Self::Move { play, .. } => Some(*play),
                    Self::Request(_) => None,
                });
                request::play(client, *stage, moves.collect())
                    .await
                    .map(Some)
            }
        }
    }

    fn is_mistake(reply: &Self::Reply) -> bool {
        reply
            .as_ref()
            .is_some_and(|reply| reply.outcomes().any(|outcome| outcome == pb::Outcome::Mine))
    }
}

/// What [`RoomSession::next`] returns.
#[derive(Debug)]
#[allow(clippy::large_enum_variant)]
pub enum SessionEvent {
    Feed(FeedEvent),
    /// The oldest `moves` unanswered moves are no longer pending. Those that were played are in the
    /// feed from `version` on. The version is 0 if the call failed.
    Settled {
        moves: usize,
        version: u64,
    },
    /// A move or a request has failed.
    Refused(Status),
    /// How long the server took to answer a ping.
    RoundTrip(Duration),
    /// The player's best time on this board. It is only sent in a solo game.
    BestTime(BestTime),
}

/// A player's link to a room: its feed, and their moves and requests.
pub struct RoomSession {
    feed: Feed,
    queue: MoveQueue<Outgoing>,
    /// An error of the last call, which is reported after its moves were reported as settled.
    refusal: Option<Status>,
    /// Reports from the tasks below.
    events: mpsc::Receiver<SessionEvent>,
    cursor: watch::Sender<(u32, u32)>,
    /// Tasks that are simply stopped with the session.
    _background: JoinSet<()>,
}

impl RoomSession {
    /// Starts following the room of `client`. With `measures_round_trip`, it also pings the server.
    pub fn open(client: &Client, measures_round_trip: bool) -> Self {
        let (reports, events) = mpsc::channel(MAX_UNREAD_EVENTS);
        let (cursor, cursors) = watch::channel((0, 0));
        let mut background = JoinSet::new();
        background.spawn(share_cursor(client.clone(), cursors));
        if measures_round_trip {
            background.spawn(measure_round_trips(client.clone(), reports.clone()));
        }
        background.spawn(look_up_best(client.clone(), reports));
        let feed = client.follow_with(pb::WatchRequest {
            count_spectators: true,
            ..Default::default()
        });
        Self {
            feed,
            queue: MoveQueue::new(client.clone()),
            refusal: None,
            events,
            cursor,
            _background: background,
        }
    }

    /// Queues a move or a request. Returns false if too many are waiting already.
    pub fn send(&mut self, request: Outgoing) -> bool {
        self.queue.push(request)
    }

    /// Shows the player's cursor to their partners. Only the latest position is sent.
    pub fn share_cursor(&self, x: u32, y: u32) {
        self.cursor.send_replace((x, y));
    }

    /// Waits for the next event. An error is the end of the feed. Cancel-safe.
    pub async fn next(&mut self) -> Result<SessionEvent, Status> {
        loop {
            if let Some(status) = self.refusal.take() {
                return Ok(SessionEvent::Refused(status));
            }
            let sent = tokio::select! {
                event = self.feed.next() => return event.map(SessionEvent::Feed),
                Some(event) = self.events.recv() => return Ok(event),
                Some(sent) = self.queue.next_result() => sent,
            };
            let version = match sent.reply {
                Ok(reply) => reply.map_or(0, |reply| reply.version),
                Err(status) => {
                    self.refusal = Some(status);
                    0
                }
            };
            if matches!(sent.items.first(), Some(Outgoing::Move { .. })) {
                let moves = sent.items.len() + sent.dropped;
                return Ok(SessionEvent::Settled { moves, version });
            }
        }
    }

    /// Waits a moment for the remaining requests to be sent.
    pub async fn close(mut self) {
        self.queue.close().await;
    }
}

async fn share_cursor(client: Client, mut cursors: watch::Receiver<(u32, u32)>) {
    while cursors.changed().await.is_ok() {
        let (x, y) = *cursors.borrow_and_update();
        let request = pb::PointRequest {
            x,
            y,
            ..Default::default()
        };
        _ = client.call(request).await;
        sleep(CURSOR_INTERVAL).await;
    }
}

async fn look_up_best(room: Client, reports: mpsc::Sender<SessionEvent>) {
    if let Some(best) = BestTime::fetch(&room).await {
        _ = reports.send(SessionEvent::BestTime(best)).await;
    }
}

async fn measure_round_trips(client: Client, reports: mpsc::Sender<SessionEvent>) {
    while !reports.is_closed() {
        let sent = Instant::now();
        if client.call(pb::PingRequest {}).await.is_ok() {
            _ = reports.try_send(SessionEvent::RoundTrip(sent.elapsed()));
        }
        sleep(PING_INTERVAL).await;
    }
}

#[cfg(test)]
mod tests;
