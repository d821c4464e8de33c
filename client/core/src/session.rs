//! The screen's link to a room. Nothing here makes its caller wait for the network.

use std::collections::VecDeque;
use std::time::Duration;

use sweepers_api::Status;
use sweepers_api::{Client, Feed, FeedEvent, pb};
use tokio::sync::{mpsc, watch};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, timeout};

use crate::bots::{Bots, MAX_BOTS};
use crate::coach::Best;
use crate::request::{self, RoomRequest};
use crate::skill::Skill;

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

/// What a player wants of the bots that their client runs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BotOrder {
    /// One more, which plays until the session closes.
    Add(Skill),
    /// Play this stage out at once.
    Hurry(u32),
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
    /// In a solo game.
    Best(Best),
    /// The ids of the bots that this client runs.
    OwnBots(Vec<u32>),
}

pub struct Session {
    feed: Feed,
    outbox: mpsc::Sender<Outgoing>,
    news: mpsc::Receiver<News>,
    cursor: watch::Sender<(u32, u32)>,
    bot_orders: mpsc::Sender<BotOrder>,
    /// These finish their work when their channel closes.
    workers: JoinSet<()>,
    _chores: JoinSet<()>,
}

impl Session {
    pub fn open(client: &Client, bots: Bots, measures_round_trip: bool) -> Self {
        let (outbox, requests) = mpsc::channel(OUTBOX);
        let (reports, news) = mpsc::channel(64);
        let (cursor, cursors) = watch::channel((0, 0));
        let (bot_orders, orders) = mpsc::channel(MAX_BOTS as usize);
        let (mut workers, mut chores) = (JoinSet::new(), JoinSet::new());
        chores.spawn(share_cursor(client.clone(), cursors));
        if measures_round_trip {
            chores.spawn(measure(client.clone(), reports.clone()));
        }
        chores.spawn(look_up_best(client.clone(), reports.clone()));
        workers.spawn(run_bots(client.clone(), bots, orders, reports.clone()));
        workers.spawn(send_in_order(client.clone(), requests, reports));
        let feed = client.follow_with(pb::WatchRequest {
            count_spectators: true,
            ..Default::default()
        });
        Self {
            feed,
            outbox,
            news,
            cursor,
            bot_orders,
            workers,
            _chores: chores,
        }
    }

    /// Returns false if too much is waiting already.
    pub fn send(&self, request: Outgoing) -> bool {
        self.outbox.try_send(request).is_ok()
    }

    pub fn order(&self, order: BotOrder) {
        _ = self.bot_orders.try_send(order);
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
        let Self {
            outbox,
            news,
            bot_orders,
            mut workers,
            ..
        } = self;
        drop((outbox, news, bot_orders));
        _ = timeout(FLUSH, async {
            while workers.join_next().await.is_some() {}
        })
        .await;
    }
}

/// One call at a time, with all the moves that were made while the last one was under way.
async fn send_in_order(
    client: Client,
    mut requests: mpsc::Receiver<Outgoing>,
    reports: mpsc::Sender<News>,
) {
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
                if reply.as_ref().map_or(true, |reply| {
                    reply.outcomes().any(|it| it == pb::Outcome::Mine)
                }) {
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
    mut orders: mpsc::Receiver<BotOrder>,
    reports: mpsc::Sender<News>,
) {
    loop {
        if !bots.ids().is_empty() {
            _ = reports.send(News::OwnBots(bots.ids().to_vec())).await;
        }
        match orders.recv().await {
            Some(BotOrder::Add(skill)) => {
                if let Err(status) = bots.add(&room, skill).await {
                    _ = reports.send(News::Refused(status)).await;
                }
            }
            Some(BotOrder::Hurry(stage)) => bots.hurry(stage),
            None => break,
        }
    }
    bots.dismiss().await;
}

async fn share_cursor(client: Client, mut cursors: watch::Receiver<(u32, u32)>) {
    while cursors.changed().await.is_ok() {
        let (x, y) = *cursors.borrow_and_update();
        _ = client
            .call(pb::PointRequest {
                x,
                y,
                ..Default::default()
            })
            .await;
        sleep(CURSOR_EVERY).await;
    }
}

async fn look_up_best(room: Client, reports: mpsc::Sender<News>) {
    if let Some(best) = Best::fetch(&room).await {
        _ = reports.send(News::Best(best)).await;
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
