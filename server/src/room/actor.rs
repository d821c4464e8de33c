//! A room's task: it loads, serves batches of letters, and reloads after any failure.

use std::panic::AssertUnwindSafe;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use sweepers_game::RoomName;
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep_until};
use tonic::Status;

use super::Letter;
use super::audience::Audience;
use super::feed::Feed;
use super::live::{Live, MustReload};
use super::presence::SWEEP;
use crate::cluster::Lease;
use crate::context::Context;
use crate::limits::RoomPermit;
use crate::status;

/// Letters in one commit.
const BATCH: usize = 128;
/// A room that fails this often without a quiet spell gives up, until somebody asks for it again.
const MAX_RELOADS: u32 = 5;
/// How long a room without seats or watchers stays loaded.
const IDLE: Duration = Duration::from_secs(30);

pub(super) struct Actor {
    pub context: Arc<Context>,
    pub name: RoomName,
    pub letters: mpsc::Receiver<Letter>,
    pub feed: Arc<Feed>,
    pub permit: RoomPermit,
    /// In a cluster, the room is this actor's only while this holds.
    pub lease: Option<Arc<Lease>>,
}

enum Exit {
    Reload,
    End(Status),
}

impl Actor {
    pub async fn run(mut self) {
        let mut reloads = 0;
        let end = loop {
            let loaded = Instant::now();
            match AssertUnwindSafe(self.load_and_serve()).catch_unwind().await {
                Ok(Exit::End(status)) => break status,
                Ok(Exit::Reload) => {}
                Err(_) => tracing::error!("a room panicked, and reloads"),
            }
            reloads = if loaded.elapsed() > SWEEP { 1 } else { reloads + 1 };
            if let Some(status) = self.feed.ended() {
                break status;
            } else if reloads > MAX_RELOADS {
                break status::unavailable("the room keeps failing; try again shortly");
            }
        };
        self.feed.end(end);
        self.context.rooms.retire(&self, false);
    }

    async fn load_and_serve(&mut self) -> Exit {
        let (context, audience) = (self.context.clone(), Audience::new(self.feed.clone()));
        let live = match Live::load(context, self.name.clone(), self.feed.clone(), self.lease.clone()).await {
            Ok(live) => live,
            Err(status) => return Exit::End(status),
        };
        tokio::select! {
            biased;
            exit = self.serve(live, &audience) => exit,
            never = audience.rounds() => match never {},
        }
    }

    async fn serve(&mut self, mut live: Live, audience: &Audience) -> Exit {
        let context = self.context.clone();
        let mut stopping = pin!(context.stopping.cancelled());
        let lease = self.lease.as_ref().map(|lease| lease.lost.clone()).unwrap_or_default();
        let mut dispossessed = pin!(lease.cancelled());
        let mut alarm = pin!(sleep_until(Instant::now()));
        let mut letters = Vec::new();
        let (mut next_sweep, mut last_used) = (Instant::now() + SWEEP, Instant::now());
        loop {
            let stop = tokio::select! {
                biased;
                () = &mut dispossessed => return Exit::End(status::moved()),
                () = &mut stopping => true,
                count = self.letters.recv_many(&mut letters, BATCH) => count == 0,
                () = &mut alarm => false,
            };
            let now = Instant::now();
            if !letters.is_empty() {
                last_used = now;
            }
            live.catch_up().await;
            for letter in letters.drain(..) {
                match letter {
                    Letter::Ask(ask, reply) => live.answer(ask, reply).await,
                    Letter::Reload => return Exit::Reload,
                    #[cfg(test)]
                    Letter::Panic => panic!("asked to"),
                }
            }
            let sweeps = now >= next_sweep;
            if sweeps {
                next_sweep = now + SWEEP;
                live.sweep().await;
            }
            if stop {
                live.suspend().await;
            }
            let news = live.commit().await;
            self.permit.resize(live.cells());
            match news {
                _ if stop => return Exit::End(status::shutting_down()),
                Ok(news) if news || sweeps => audience.tell(),
                Ok(_) => {}
                Err(MustReload) => return Exit::Reload,
            }
            if sweeps && live.is_vacant() && now - last_used >= IDLE && context.rooms.retire(self, true) {
                return Exit::End(status::unavailable("the room was unloaded"));
            }
            let next = live.deadline().map_or(next_sweep, |deadline| deadline.min(next_sweep));
            if next != alarm.deadline() || alarm.is_elapsed() {
                alarm.as_mut().reset(next);
            }
        }
    }
}

#[cfg(test)]
mod tests;
