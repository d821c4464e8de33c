//! Limits on how many bots may run at once. A gateway sets them, since its visitors' bots run in
//! its process.

use std::sync::Arc;

use sweepers_api::Status;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// The limits that each of a player's bots counts against. Clones share the counts, and the default
/// has no limits.
#[derive(Clone, Default)]
pub struct BotAllowance {
    limits: Vec<Limit>,
}

#[derive(Clone)]
struct Limit {
    /// Has one permit for each further bot that may run.
    slots: Arc<Semaphore>,
    /// The error message when there is no permit left.
    when_full: String,
}

impl BotAllowance {
    /// Adds a limit, which is checked before those that were added earlier.
    pub fn and(mut self, slots: Arc<Semaphore>, when_full: String) -> Self {
        self.limits.insert(0, Limit { slots, when_full });
        self
    }

    /// Takes one permit from every limit. A bot holds them for as long as it runs.
    pub(super) fn acquire(&self) -> Result<Vec<OwnedSemaphorePermit>, Status> {
        let mut permits = Vec::new();
        for limit in &self.limits {
            match limit.slots.clone().try_acquire_owned() {
                Ok(permit) => permits.push(permit),
                Err(_) => return Err(Status::resource_exhausted(&limit.when_full)),
            }
        }
        Ok(permits)
    }
}
