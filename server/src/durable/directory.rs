//! The running actors of one kind, by name.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use tonic::Status;

use super::actor::{Actor, Running};
use super::{Base, Durable, Handle};
use crate::errors;
use crate::store::Name;

pub(crate) struct Directory<D: Durable> {
    base: Base,
    running: Running<D>,
}

impl<D: Durable> Directory<D> {
    pub fn new(base: Base) -> Self {
        Self { base, running: Arc::new(Mutex::new(HashMap::new())) }
    }

    pub fn running(&self, name: &Name) -> Option<Handle<D>> {
        self.running.lock().get(name).cloned()
    }

    /// Starts the actor of something that is in the store, unless it is running.
    pub fn start(&self, name: &Name, surroundings: D::Surroundings) -> Result<Handle<D>, Status> {
        let mut running = self.running.lock();
        if self.base.stopping.is_cancelled() {
            return Err(errors::shutting_down());
        }
        let handle = running.entry(name.clone()).or_insert_with(|| {
            let (handle, letters) = Handle::new(surroundings);
            let actor = Actor {
                name: name.clone(),
                letters,
                shared: handle.shared.clone(),
                store: self.base.store.clone(),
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
    pub async fn close(&self, name: &Name) {
        let handle = self.running.lock().remove(name);
        if let Some(handle) = handle {
            handle.close().await;
        }
    }
}
