//! What the gateway keeps about each visitor. Simultaneous visits of one visitor share it.
//!
//! Their name is not part of it. Only the server stores the name, so that erasing a player there
//! erases it everywhere.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Weak};

use anyhow::Result;
use parking_lot::Mutex;
use sweepers_core::platform::{InUseGuard, Memory};
use sweepers_game::RoomName;
use tokio::sync::watch;
use tokio::task::spawn_blocking;
use tokio_util::task::TaskTracker;

/// Where visitors' settings are kept between visits. Its methods may block.
///
/// A `key` identifies one visitor, and consists of hexadecimal digits.
pub trait VisitorStore: Send + Sync {
    /// Returns `None` if nothing is stored for this visitor.
    fn read(&self, key: &str) -> Option<Memory>;

    fn write(&self, key: &str, memory: &Memory);

    /// Records that this visitor has played, so that their settings are not deleted to make room
    /// for those of new visitors.
    fn mark_as_player(&self, key: &str);
}

/// The visitors who are connected now, by their keys in the [`VisitorStore`].
pub struct ActiveVisitors {
    store: Arc<dyn VisitorStore>,
    visitors: Mutex<HashMap<String, Weak<VisitorState>>>,
    /// One task for each visitor, which saves every change of their settings. It ends after that
    /// visitor's last visit.
    pub writers: TaskTracker,
}

/// What all simultaneous visits of one visitor share.
pub struct VisitorState {
    key: String,
    /// Their settings. Whatever is sent here is saved.
    pub memory: watch::Sender<Memory>,
    /// The solo games that one of their visits is showing.
    claimed_rooms: Mutex<HashSet<RoomName>>,
}

impl ActiveVisitors {
    pub fn new(store: Arc<dyn VisitorStore>) -> Self {
        Self {
            store,
            visitors: Mutex::default(),
            writers: TaskTracker::new(),
        }
    }

    /// Returns a visitor's state, and whether the gateway knew them already.
    pub async fn load(&self, key: String) -> Result<(Arc<VisitorState>, bool)> {
        let store = self.store.clone();
        let file_key = key.clone();
        let stored = spawn_blocking(move || store.read(&file_key)).await?;
        let mut visitors = self.visitors.lock();
        if let Some(visitor) = visitors.get(&key).and_then(Weak::upgrade) {
            return Ok((visitor, true));
        }
        let is_known = stored.is_some();
        let mut memory = stored.unwrap_or_default();
        memory.name = None;
        let (memory, changes) = watch::channel(memory);
        self.writers
            .spawn(write_changes(changes, self.store.clone(), key.clone()));
        let visitor = Arc::new(VisitorState {
            key: key.clone(),
            memory,
            claimed_rooms: Mutex::default(),
        });
        visitors.retain(|_, other| other.strong_count() > 0);
        visitors.insert(key, Arc::downgrade(&visitor));
        Ok((visitor, is_known))
    }

    pub async fn mark_as_player(&self, visitor: &VisitorState) {
        let store = self.store.clone();
        let key = visitor.key.clone();
        _ = spawn_blocking(move || store.mark_as_player(&key)).await;
    }
}

/// Saves a visitor's settings after each change, until their state is dropped.
async fn write_changes(
    mut changes: watch::Receiver<Memory>,
    store: Arc<dyn VisitorStore>,
    key: String,
) {
    while changes.changed().await.is_ok() {
        let memory = changes.borrow_and_update().clone();
        let store = store.clone();
        let key = key.clone();
        _ = spawn_blocking(move || store.write(&key, &memory)).await;
    }
}

impl VisitorState {
    /// Marks a solo game as shown by one visit, until the guard is dropped. Returns `None` if
    /// another visit is showing it.
    pub fn claim_room(self: &Arc<Self>, room: &RoomName) -> Option<InUseGuard> {
        let is_free = self.claimed_rooms.lock().insert(room.clone());
        if !is_free {
            return None;
        }
        Some(Box::new(RoomClaim {
            visitor: self.clone(),
            room: room.clone(),
        }))
    }
}

/// Releases a claimed room when it is dropped.
struct RoomClaim {
    visitor: Arc<VisitorState>,
    room: RoomName,
}

impl Drop for RoomClaim {
    fn drop(&mut self) {
        self.visitor.claimed_rooms.lock().remove(&self.room);
    }
}
