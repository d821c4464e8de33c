//! Starts the actors of one kind, and finds the running ones by name.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use tonic::Status;

use super::task::{Actor, RunningActors};
use super::{ActorEnv, ActorHandle, ActorState};
use crate::db::LogName;
use crate::errors;

pub(crate) struct Directory<S: ActorState> {
    env: ActorEnv,
    running: RunningActors<S>,
}

impl<S: ActorState> Directory<S> {
    pub fn new(env: ActorEnv) -> Self {
        Self {
            env,
            running: Arc::new(Mutex::new(HashMap::new())),
        }
    }

    /// Returns the actor with this name, if it is running on this node.
    pub fn get(&self, name: &LogName) -> Option<ActorHandle<S>> {
        self.running.lock().get(name).cloned()
    }

    /// Returns the actor with this name, and starts it with `context` unless it is running. Its
    /// state must already be in the database.
    pub fn start(&self, name: &LogName, context: S::Context) -> Result<ActorHandle<S>, Status> {
        let mut running = self.running.lock();
        if self.env.stopping.is_cancelled() {
            return Err(errors::shutting_down());
        }
        if let Some(handle) = running.get(name) {
            return Ok(handle.clone());
        }
        let (handle, mailbox) = ActorHandle::new(context);
        let actor = Actor {
            name: name.clone(),
            mailbox,
            shared: handle.shared.clone(),
            db: self.env.db.clone(),
            lease: self.env.lease.as_ref().map(|current| current.get()),
            stopping: self.env.stopping.clone(),
            running: self.running.clone(),
        };
        self.env.tasks.spawn(actor.run());
        running.insert(name.clone(), handle.clone());
        Ok(handle)
    }

    /// Ends an actor whose state has been closed in the database, and waits until it is gone.
    pub async fn close(&self, name: &LogName) {
        let handle = self.running.lock().remove(name);
        if let Some(handle) = handle {
            handle.close().await;
        }
    }
}
