//! An actor's task: it loads, serves batches of letters, and reloads after any failure.

use std::collections::HashMap;
use std::panic::AssertUnwindSafe;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use parking_lot::Mutex;
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::CancellationToken;
use tonic::Status;

use super::handle::{Letter, Shared};
use super::{ActorContext, ActorState, Handle, Lease, SWEEP};
use crate::db::Db;
use crate::db::log::Change;
use crate::db::{ClaimResult, Head, LogName};
use crate::errors;

/// Letters in one commit.
const BATCH: usize = 128;
/// An actor that fails this often without a quiet spell gives up, until somebody asks for it again.
const MAX_RELOADS: u32 = 5;
/// How long a vacant actor without callers stays loaded.
const IDLE: Duration = Duration::from_secs(30);

pub(super) type Running<D> = Arc<Mutex<HashMap<LogName, Handle<D>>>>;

pub(super) struct Actor<D: ActorState> {
    pub name: LogName,
    pub letters: mpsc::Receiver<Letter<D>>,
    pub shared: Arc<Shared<D>>,
    pub db: Arc<Db>,
    /// In a cluster, the state is this actor's only while this holds.
    pub lease: Option<Arc<Lease>>,
    pub stopping: CancellationToken,
    /// Where callers find it.
    pub running: Running<D>,
}

enum Exit {
    /// This copy of the state may differ from the stored one.
    Reload,
    End(Status),
}

impl<D: ActorState> Actor<D> {
    pub async fn run(mut self) {
        let mut reloads = 0;
        let end = loop {
            let loaded = Instant::now();
            match AssertUnwindSafe(self.load_and_serve()).catch_unwind().await {
                Ok(Exit::End(status)) => break status,
                Ok(Exit::Reload) => {}
                Err(_) => tracing::error!("a room panicked, and reloads"),
            }
            reloads = if loaded.elapsed() > SWEEP {
                1
            } else {
                reloads + 1
            };
            if let Some(status) = self.shared.ended.get() {
                break status.clone();
            } else if reloads > MAX_RELOADS {
                break errors::unavailable("the room keeps failing; try again shortly");
            }
        };
        self.shared.end(end);
        self.deregister(&mut self.running.lock());
    }

    async fn load_and_serve(&mut self) -> Exit {
        let context = self.shared.context.clone();
        self.shared.backlog.take_up(Instant::now());
        // Boxed, or the task would keep room for it all its life.
        let (head, state) = match Box::pin(self.load()).await {
            Ok(loaded) => loaded,
            Err(status) => return Exit::End(status),
        };
        tokio::select! {
            biased;
            exit = self.serve(head, state) => exit,
            never = context.beside() => match never {},
        }
    }

    async fn load(&self) -> Result<(Head, D), Status> {
        let claim = match &self.lease {
            Some(lease) if !lease.holds() => return Err(errors::moved()),
            Some(lease) => Some(self.db.claim(&self.name, lease.node).await?),
            None => None,
        };
        if claim == Some(ClaimResult::Refused) {
            return Err(errors::moved());
        }
        let context = &self.shared.context;
        let (head, stored) = self
            .db
            .load(&self.name)
            .await?
            .ok_or_else(|| context.not_found())?;
        // Somebody may have made or claimed it since, and an epoch must have only one writer.
        if claim.is_some_and(|claim| {
            claim
                != ClaimResult::Won {
                    id: head.id,
                    epoch: head.epoch,
                }
        }) {
            return Err(errors::moved());
        }
        Ok((head, D::open(context.clone(), stored)))
    }

    async fn serve(&mut self, mut head: Head, mut state: D) -> Exit {
        let stopping = self.stopping.clone();
        let mut stopping = pin!(stopping.cancelled());
        let lease = self
            .lease
            .as_ref()
            .map(|lease| lease.lost.clone())
            .unwrap_or_default();
        let mut dispossessed = pin!(lease.cancelled());
        let mut alarm = pin!(sleep_until(Instant::now()));
        let (mut letters, mut answers) = (Vec::new(), Vec::new());
        let (mut next_sweep, mut last_used) = (Instant::now() + SWEEP, Instant::now());
        loop {
            self.shared.backlog.clear();
            let stops = tokio::select! {
                biased;
                () = &mut dispossessed => return Exit::End(errors::moved()),
                () = &mut stopping => true,
                count = self.letters.recv_many(&mut letters, BATCH) => count == 0,
                () = &mut alarm => false,
            };
            let now = Instant::now();
            letters
                .retain(|letter| !matches!(letter, Letter::Ask { reply, .. } if reply.is_closed()));
            let mut oldest = now;
            if let Some(Letter::Ask { came_in, .. }) = letters.first() {
                (oldest, last_used) = (*came_in, now);
            }
            self.shared.backlog.take_up(oldest);
            state.catch_up().await;
            for letter in letters.drain(..) {
                match letter {
                    Letter::Ask { ask, reply, .. } => {
                        answers.push((reply, state.answer(ask).await))
                    }
                    Letter::Close => return Exit::Reload,
                }
            }
            let sweeps = now >= next_sweep;
            if sweeps {
                next_sweep = now + SWEEP;
                state.sweep().await;
            }
            if stops {
                state.suspend().await;
            }
            let committed = self.commit(&mut head, &mut state).await;
            for (reply, answer) in answers.drain(..) {
                _ = reply.send(committed.clone().and(answer));
            }
            if stops {
                return Exit::End(errors::shutting_down());
            } else if committed.is_err() {
                return Exit::Reload;
            } else if sweeps && state.is_vacant() && now - last_used >= IDLE && self.retire() {
                return Exit::End(errors::unavailable("the room was unloaded"));
            }
            let next = state
                .deadline()
                .map_or(next_sweep, |deadline| deadline.min(next_sweep));
            if next != alarm.deadline() || alarm.is_elapsed() {
                alarm.as_mut().reset(next);
            }
        }
    }

    /// Stores the batch, and then publishes it. An error is what its callers are told.
    async fn commit(&self, head: &mut Head, state: &mut D) -> Result<(), Status> {
        let mut receipt = None;
        if let Some(change) = state.take_change() {
            let (steps, began) = (change.steps().len() as u64, Instant::now());
            receipt = Some(self.db.append(*head, change).await?);
            head.version += steps;
            state.waited(began.elapsed());
        }
        // Without the lease, another node may have changed the state, so even a look could be stale.
        if self.lease.as_ref().is_some_and(|lease| !lease.holds()) {
            return Err(errors::unavailable(
                "the room has moved to another node; try again",
            ));
        }
        state.publish(receipt);
        Ok(())
    }

    /// Leaves the directory, unless somebody holds a handle or has left a letter, whose call would
    /// be lost. Returns whether it has left.
    fn retire(&self) -> bool {
        let mut running = self.running.lock();
        let is_unused = self.letters.sender_strong_count() <= 1 && self.letters.is_empty();
        if is_unused {
            self.deregister(&mut running);
        }
        is_unused
    }

    fn deregister(&self, running: &mut HashMap<LogName, Handle<D>>) {
        // The name may already belong to a successor.
        if running
            .get(&self.name)
            .is_some_and(|handle| Arc::ptr_eq(&handle.shared, &self.shared))
        {
            running.remove(&self.name);
        }
    }
}
