//! An actor's task. It loads the state, serves batches of requests, and reloads after a failure.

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

use super::handle::{ActorMessage, ActorShared};
use super::{ActorContext, ActorHandle, ActorState, Lease, SWEEP_INTERVAL};
use crate::db::Db;
use crate::db::log::Change;
use crate::db::{ClaimResult, Head, LogName};
use crate::errors;

/// The most messages that are handled in one batch, and so share one commit.
const MAX_BATCH_SIZE: usize = 128;
/// An actor that fails more often than this in a row ends. The next caller starts it again.
const MAX_RELOADS: u32 = 5;
/// An actor that has run for longer than this since its last load starts a new count of failures.
const STABLE_AFTER: Duration = Duration::from_secs(5);
/// How long an actor that could be unloaded stays in memory after its last request.
const UNLOAD_AFTER: Duration = Duration::from_secs(30);

pub(super) type RunningActors<S> = Arc<Mutex<HashMap<LogName, ActorHandle<S>>>>;

pub(super) struct Actor<S: ActorState> {
    pub name: LogName,
    pub mailbox: mpsc::Receiver<ActorMessage<S>>,
    pub shared: Arc<ActorShared<S>>,
    pub db: Arc<Db>,
    /// In a cluster, the actor owns its state only while this lease is valid.
    pub lease: Option<Arc<Lease>>,
    pub stopping: CancellationToken,
    /// The directory's map, from which the actor removes itself when it ends.
    pub running: RunningActors<S>,
}

/// Why an actor has stopped serving the state that it loaded.
enum ActorExit {
    /// The state in memory may differ from the stored one.
    Reload,
    /// The actor ends, and its callers get this error.
    End(Status),
}

impl<S: ActorState> Actor<S> {
    pub async fn run(mut self) {
        let mut reloads = 0;
        let final_status = loop {
            let started = Instant::now();
            match AssertUnwindSafe(self.load_and_serve()).catch_unwind().await {
                Ok(ActorExit::End(status)) => break status,
                Ok(ActorExit::Reload) => {}
                Err(_) => tracing::error!("a room panicked, and reloads"),
            }
            if let Some(status) = self.shared.ended.get() {
                break status.clone();
            }
            if started.elapsed() > STABLE_AFTER {
                reloads = 0;
            }
            reloads += 1;
            if reloads > MAX_RELOADS {
                break errors::unavailable("the room keeps failing; try again shortly");
            }
        };
        self.shared.end(final_status);
        self.deregister(&mut self.running.lock());
    }

    async fn load_and_serve(&mut self) -> ActorExit {
        let context = self.shared.context.clone();
        // A slow load counts as a backlog, so that requests are rejected and do not pile up.
        self.shared.backlog.begin_batch(Instant::now());
        // The future is boxed, or the task would reserve memory for it for as long as it runs.
        let (head, state) = match Box::pin(self.load()).await {
            Ok(loaded) => loaded,
            Err(status) => return ActorExit::End(status),
        };
        tokio::select! {
            biased;
            exit = self.serve(head, state) => exit,
            never = context.background_work() => match never {},
        }
    }

    /// Reads the state from the database. In a cluster, it first claims the name for this node.
    async fn load(&self) -> Result<(Head, S), Status> {
        let claim = match &self.lease {
            Some(lease) if !lease.holds() => return Err(errors::moved()),
            Some(lease) => Some(self.db.claim(&self.name, lease.node).await?),
            None => None,
        };
        if claim == Some(ClaimResult::Refused) {
            return Err(errors::moved());
        }
        let context = &self.shared.context;
        let Some((head, stored)) = self.db.load(&self.name).await? else {
            return Err(context.not_found());
        };
        // Another node may have created or claimed the name between the claim and the load. Each
        // epoch must have only one writer, so go on only under the epoch that this node won.
        let expected = ClaimResult::Won {
            id: head.id,
            epoch: head.epoch,
        };
        if claim.is_some_and(|claim| claim != expected) {
            return Err(errors::moved());
        }
        Ok((head, S::from_stored(context.clone(), stored)))
    }

    /// The commit loop. Each pass handles one batch, commits it, and then sends its replies.
    async fn serve(&mut self, mut head: Head, mut state: S) -> ActorExit {
        let stopping = self.stopping.clone();
        let mut stopping = pin!(stopping.cancelled());
        let lease_lost = match &self.lease {
            Some(lease) => lease.lost.clone(),
            None => CancellationToken::new(),
        };
        let mut lease_lost = pin!(lease_lost.cancelled());
        let mut timer = pin!(sleep_until(Instant::now()));
        let mut batch = Vec::new();
        let mut replies = Vec::new();
        let mut next_sweep = Instant::now() + SWEEP_INTERVAL;
        let mut last_request = Instant::now();
        loop {
            self.shared.backlog.clear();
            let is_last_batch = tokio::select! {
                biased;
                () = &mut lease_lost => return ActorExit::End(errors::moved()),
                () = &mut stopping => true,
                count = self.mailbox.recv_many(&mut batch, MAX_BATCH_SIZE) => count == 0,
                () = &mut timer => false,
                () = state.wait_for_result() => false,
            };
            let now = Instant::now();
            batch.retain(|message| !message.is_abandoned());
            let mut oldest_request = now;
            if let Some(ActorMessage::Request { sent_at, .. }) = batch.first() {
                oldest_request = *sent_at;
                last_request = now;
            }
            self.shared.backlog.begin_batch(oldest_request);

            state.run_due_work().await;
            for message in batch.drain(..) {
                match message {
                    ActorMessage::Request {
                        request, reply_to, ..
                    } => {
                        replies.push((reply_to, state.handle_request(request).await));
                    }
                    // `run` then finds that the actor has been ended, and does not reload.
                    ActorMessage::Close => return ActorExit::Reload,
                }
                if state.should_yield() {
                    tokio::task::yield_now().await;
                }
            }
            let is_sweep_due = now >= next_sweep;
            if is_sweep_due {
                next_sweep = now + SWEEP_INTERVAL;
                state.sweep().await;
            }
            if is_last_batch {
                state.suspend().await;
            }

            let committed = self.commit(&mut head, &mut state).await;
            for (reply_to, reply) in replies.drain(..) {
                _ = reply_to.send(committed.clone().and(reply));
            }

            if is_last_batch {
                return ActorExit::End(errors::shutting_down());
            }
            if committed.is_err() {
                return ActorExit::Reload;
            }
            let is_idle = is_sweep_due && state.can_unload() && now - last_request >= UNLOAD_AFTER;
            if is_idle && self.deregister_if_unused() {
                return ActorExit::End(errors::unavailable("the room was unloaded"));
            }
            let wake_at = match state.deadline() {
                Some(deadline) => deadline.min(next_sweep),
                None => next_sweep,
            };
            if wake_at != timer.deadline() || timer.is_elapsed() {
                timer.as_mut().reset(wake_at);
            }
        }
    }

    /// Stores the batch and then publishes it. On failure, all its callers get the returned error.
    async fn commit(&self, head: &mut Head, state: &mut S) -> Result<(), Status> {
        let mut receipt = None;
        if let Some(change) = state.take_change() {
            let step_count = change.steps().len() as u64;
            let started = Instant::now();
            receipt = Some(self.db.append(*head, change).await?);
            head.version += step_count;
            state.note_commit_time(started.elapsed());
        }
        // Without the lease, another node may have changed the state. Then even the reply to a
        // request that only reads could be out of date.
        if self.lease.as_ref().is_some_and(|lease| !lease.holds()) {
            return Err(errors::unavailable(
                "the room has moved to another node; try again",
            ));
        }
        state.publish(receipt);
        Ok(())
    }

    /// Removes the actor from its directory, and returns whether it did. It stays if somebody else
    /// holds a handle or a message is waiting, because their request would be lost.
    fn deregister_if_unused(&self) -> bool {
        let mut running = self.running.lock();
        let is_unused = self.mailbox.sender_strong_count() <= 1 && self.mailbox.is_empty();
        if is_unused {
            self.deregister(&mut running);
        }
        is_unused
    }

    fn deregister(&self, running: &mut HashMap<LogName, ActorHandle<S>>) {
        // A newer actor may already be registered under the same name.
        if let Some(handle) = running.get(&self.name)
            && Arc::ptr_eq(&handle.shared, &self.shared)
        {
            running.remove(&self.name);
        }
    }
}
