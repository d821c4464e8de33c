//! The screen's link to a room. Nothing here makes its caller wait for the network.

use std::collections::VecDeque;
use std::time::Duration;

use sweepers_api::Status;
use sweepers_api::{Client, Feed, FeedEvent, pb};
use sweepers_game::Level;
use tokio::sync::{mpsc, watch};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, timeout};

use crate::bots::{Bots, MAX_BOTS};
use crate::request::{self, RoomRequest};

/// Requests that may wait for the network: a drag across the widest board, and as much again.
pub const OUTBOX: usize = 1_024;
const CURSOR_EVERY: Duration = Duration::from_millis(100);
const PING_EVERY: Duration = Duration::from_secs(2);
/// How long a quit waits for moves that are on their way.
const FLUSH: Duration = Duration::from_secs(2);

/// Sent in the order in which they were made.
#[derive(Clone, Debug, PartialEq)]
pub enum Outgoing {
    Move { stage: u32, play: pb::Move },
    Request(RoomRequest),
}

#[derive(Debug)]
#[allow(clippy::large_enum_variant)]
pub enum News {
    Feed(FeedEvent),
    /// The oldest `moves` that had no answer are in the feed from `version` on, or never will be.
    Settled {
        moves: usize,
        version: u64,
    },
    Refused(Status),
    RoundTrip(Duration),
}

pub struct Session {
    feed: Feed,
    outbox: mpsc::Sender<Outgoing>,
    news: mpsc::Receiver<News>,
    cursor: watch::Sender<(u32, u32)>,
    new_bots: mpsc::Sender<Level>,
    /// These finish their work when their channel closes.
    workers: JoinSet<()>,
    _chores: JoinSet<()>,
}

impl Session {
    pub fn open(client: &Client, bots: Bots, measures_round_trip: bool) -> Self {
        let (outbox, requests) = mpsc::channel(OUTBOX);
        let (reports, news) = mpsc::channel(64);
        let (cursor, cursors) = watch::channel((0, 0));
        let (new_bots, levels) = mpsc::channel(MAX_BOTS as usize);
        let (mut workers, mut chores) = (JoinSet::new(), JoinSet::new());
        chores.spawn(share_cursor(client.clone(), cursors));
        if measures_round_trip {
            chores.spawn(measure(client.clone(), reports.clone()));
        }
        workers.spawn(run_bots(client.clone(), bots, levels, reports.clone()));
        workers.spawn(send_in_order(client.clone(), requests, reports));
        let feed = client.follow_with(pb::WatchRequest { count_spectators: true, ..Default::default() });
        Self { feed, outbox, news, cursor, new_bots, workers, _chores: chores }
    }

    /// Returns false if too much is waiting already.
    pub fn send(&self, request: Outgoing) -> bool {
        self.outbox.try_send(request).is_ok()
    }

    /// The bot plays until the session closes.
    pub fn add_bot(&self, level: Level) {
        _ = self.new_bots.try_send(level);
    }

    /// Only the latest position is sent.
    pub fn point(&self, x: u32, y: u32) {
        self.cursor.send_replace((x, y));
    }

    /// An error is the end of the feed. Cancel-safe.
    pub async fn next(&mut self) -> Result<News, Status> {
        tokio::select! {
            event = self.feed.next() => event.map(News::Feed),
            Some(news) = self.news.recv() => Ok(news),
        }
    }

    /// Gives the requests that are waiting a moment to arrive.
    pub async fn close(self) {
        let Self { outbox, news, new_bots, mut workers, .. } = self;
        drop((outbox, news, new_bots));
        _ = timeout(FLUSH, async { while workers.join_next().await.is_some() {} }).await;
    }
}

/// One call at a time, with all the moves that were made while the last one was under way.
async fn send_in_order(client: Client, mut requests: mpsc::Receiver<Outgoing>, reports: mpsc::Sender<News>) {
    let mut waiting = VecDeque::new();
    loop {
        if waiting.is_empty() {
            waiting.extend(requests.recv().await);
        }
        top_up(&mut waiting, &mut requests);
        let refusal = match waiting.pop_front() {
            None => return,
            Some(Outgoing::Request(request)) => request.send(&client).await.err(),
            Some(Outgoing::Move { stage, play }) => {
                let mut batch = vec![play];
                batch.extend(take_moves(&mut waiting, stage, pb::MAX_BATCH - 1));
                let mut moves = batch.len();
                let reply = request::play(&client, stage, batch).await;
                if reply.as_ref().map_or(true, |reply| reply.outcomes().any(|it| it == pb::Outcome::Mine)) {
                    // The moves that wait were made before the player knew of this, so they are dropped.
                    top_up(&mut waiting, &mut requests);
                    moves += take_moves(&mut waiting, stage, OUTBOX).len();
                }
                let version = reply.as_ref().map_or(0, |reply| reply.version);
                _ = reports.send(News::Settled { moves, version }).await;
                reply.err()
            }
        };
        if let Some(status) = refusal {
            _ = reports.send(News::Refused(status)).await;
        }
    }
}

fn top_up(waiting: &mut VecDeque<Outgoing>, requests: &mut mpsc::Receiver<Outgoing>) {
    waiting.extend(std::iter::from_fn(|| requests.try_recv().ok()).take(OUTBOX - waiting.len()));
}

fn take_moves(waiting: &mut VecDeque<Outgoing>, of_stage: u32, most: usize) -> Vec<pb::Move> {
    let next = || match *waiting.front()? {
        Outgoing::Move { stage, play } if stage == of_stage => waiting.pop_front().map(|_| play),
        _ => None,
    };
    std::iter::from_fn(next).take(most).collect()
}

async fn run_bots(
    room: Client,
    mut bots: Bots,
    mut levels: mpsc::Receiver<Level>,
    reports: mpsc::Sender<News>,
) {
    while let Some(level) = levels.recv().await {
        if let Err(status) = bots.add(&room, level).await {
            _ = reports.send(News::Refused(status)).await;
        }
    }
    bots.dismiss().await;
}

async fn share_cursor(client: Client, mut cursors: watch::Receiver<(u32, u32)>) {
    while cursors.changed().await.is_ok() {
        let (x, y) = *cursors.borrow_and_update();
        _ = client.call(pb::PointRequest { x, y, ..Default::default() }).await;
        sleep(CURSOR_EVERY).await;
    }
}

async fn measure(client: Client, reports: mpsc::Sender<News>) {
    while !reports.is_closed() {
        let sent = Instant::now();
        if client.call(pb::PingRequest {}).await.is_ok() {
            _ = reports.try_send(News::RoundTrip(sent.elapsed()));
        }
        sleep(PING_EVERY).await;
    }
}

#[cfg(test)]
mod tests;
