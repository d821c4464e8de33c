//! The running actors of one kind, by name.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use tonic::Status;

use super::task::{Actor, Running};
use super::{ActorEnv, ActorState, Handle};
use crate::db::LogName;
use crate::errors;

pub(crate) struct Directory<D: ActorState> {
    base: ActorEnv,
    running: Running<D>,
}

impl<D: ActorState> Directory<D> {
    pub fn new(base: ActorEnv) -> Self {
        Self {
            base,
            running: Arc::new(Mutex::new(HashMap::new())),
        }
    }

    pub fn running(&self, name: &LogName) -> Option<Handle<D>> {
        self.running.lock().get(name).cloned()
    }

    /// Starts the actor of something that is in the store, unless it is running.
    pub fn start(&self, name: &LogName, context: D::Context) -> Result<Handle<D>, Status> {
        let mut running = self.running.lock();
        if self.base.stopping.is_cancelled() {
            return Err(errors::shutting_down());
        }
        let handle = running.entry(name.clone()).or_insert_with(|| {
            let (handle, letters) = Handle::new(context);
            let actor = Actor {
                name: name.clone(),
                letters,
                shared: handle.shared.clone(),
                db: self.base.db.clone(),
                lease: self.base.lease.as_ref().map(|current| current.get()),
                stopping: self.base.stopping.clone(),
                running: self.running.clone(),
            };
            self.base.tasks.spawn(actor.run());
            handle
        });
        Ok(handle.clone())
    }

    /// Ends the actor of something that was closed in the store, and waits until it is gone.
    pub async fn close(&self, name: &LogName) {
        let handle = self.running.lock().remove(name);
        if let Some(handle) = handle {
            handle.close().await;
        }
    }
}
