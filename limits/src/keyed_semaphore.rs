//! One semaphore for each key, kept only while somebody uses it.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// A map with fewer entries than this is not worth pruning.
const MIN_PRUNE_LENGTH: usize = 16;

/// Lets a fixed number of tasks with the same key go on at once. The others wait in order.
pub struct KeyedSemaphore<Key> {
    permits: usize,
    entries: Mutex<Entries<Key>>,
}

struct Entries<Key> {
    semaphores: HashMap<Key, Weak<Semaphore>>,
    /// When the map reaches this length, its unused entries are removed.
    prune_at: usize,
}

impl<Key: Eq + Hash> KeyedSemaphore<Key> {
    /// Each key gets this many `permits`.
    pub fn new(permits: usize) -> Self {
        let entries = Entries {
            semaphores: HashMap::new(),
            prune_at: 0,
        };
        Self {
            permits,
            entries: Mutex::new(entries),
        }
    }

    /// The semaphore of one key, which is created if nobody is using one.
    pub fn get(&self, key: Key) -> Arc<Semaphore> {
        let mut entries = self.entries.lock();
        if let Some(semaphore) = entries.semaphores.get(&key).and_then(Weak::upgrade) {
            return semaphore;
        }
        if entries.semaphores.len() >= entries.prune_at {
            entries
                .semaphores
                .retain(|_, semaphore| semaphore.strong_count() > 0);
            // Waiting for the map to double keeps the average cost of an insertion constant.
            entries.prune_at = 2 * entries.semaphores.len() + MIN_PRUNE_LENGTH;
        }
        let semaphore = Arc::new(Semaphore::new(self.permits));
        entries.semaphores.insert(key, Arc::downgrade(&semaphore));
        semaphore
    }

    /// Waits for one of the key's permits.
    pub async fn acquire(&self, key: Key) -> OwnedSemaphorePermit {
        acquire(self.get(key)).await
    }

    /// How many tasks hold or wait for a permit of this key.
    pub fn users(&self, key: &Key) -> usize {
        self.entries
            .lock()
            .semaphores
            .get(key)
            .map_or(0, Weak::strong_count)
    }
}

/// Waits for a permit of a semaphore that is never closed.
pub(crate) async fn acquire(semaphore: Arc<Semaphore>) -> OwnedSemaphorePermit {
    match semaphore.acquire_owned().await {
        Ok(permit) => permit,
        // Acquiring fails only if a semaphore is closed, and ours never are.
        Err(_) => std::future::pending().await,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_key_in_use_keeps_its_semaphore_and_the_others_are_forgotten() {
        let semaphores = KeyedSemaphore::new(1);
        let _held = semaphores.acquire(0).await;
        for key in 1..1_000 {
            drop(semaphores.acquire(key).await);
        }
        assert_eq!(semaphores.get(0).available_permits(), 0);
        assert!(semaphores.entries.lock().semaphores.len() < 32);
    }
}
