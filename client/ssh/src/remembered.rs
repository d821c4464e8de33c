//! What the gateway keeps about a visitor. All of their visits at one time share it.
//!
//! Their name is not part of it. Only the server keeps that, so erasing them there erases it everywhere.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Weak};

use anyhow::Result;
use parking_lot::Mutex;
use sweepers_core::platform::{InUseGuard, Memory};
use sweepers_game::RoomName;
use tokio::sync::watch;
use tokio::task::spawn_blocking;
use tokio_util::task::TaskTracker;

use crate::setup::Memories;

/// The visitors who are here now, by their keys.
pub struct Present {
    memories: Arc<dyn Memories>,
    visitors: Mutex<HashMap<String, Weak<Remembered>>>,
    /// The tasks that write their memories. Each ends after its visitor's last visit.
    pub writers: TaskTracker,
}

pub struct Remembered {
    key: String,
    pub memory: watch::Sender<Memory>,
    /// The solo games that one of their visits shows.
    shown_rooms: Mutex<HashSet<RoomName>>,
}

impl Present {
    pub fn new(memories: Arc<dyn Memories>) -> Self {
        Self {
            memories,
            visitors: Mutex::default(),
            writers: TaskTracker::new(),
        }
    }

    /// Also returns whether the gateway knew this visitor.
    pub async fn arrive(&self, key: String) -> Result<(Arc<Remembered>, bool)> {
        let (memories, file_key) = (self.memories.clone(), key.clone());
        let stored = spawn_blocking(move || memories.read(&file_key)).await?;
        let mut visitors = self.visitors.lock();
        if let Some(remembered) = visitors.get(&key).and_then(Weak::upgrade) {
            return Ok((remembered, true));
        }
        let is_known = stored.is_some();
        let mut memory = stored.unwrap_or_default();
        memory.name = None;
        let (memory, changes) = watch::channel(memory);
        self.writers
            .spawn(write_changes(changes, self.memories.clone(), key.clone()));
        let remembered = Arc::new(Remembered {
            key: key.clone(),
            memory,
            shown_rooms: Mutex::default(),
        });
        visitors.retain(|_, visitor| visitor.strong_count() > 0);
        visitors.insert(key, Arc::downgrade(&remembered));
        Ok((remembered, is_known))
    }

    pub async fn mark_as_player(&self, visitor: &Remembered) {
        let memories = self.memories.clone();
        let key = visitor.key.clone();
        _ = spawn_blocking(move || memories.mark_as_player(&key)).await;
    }
}

async fn write_changes(
    mut changes: watch::Receiver<Memory>,
    memories: Arc<dyn Memories>,
    key: String,
) {
    while changes.changed().await.is_ok() {
        let memory = changes.borrow_and_update().clone();
        let (memories, key) = (memories.clone(), key.clone());
        _ = spawn_blocking(move || memories.write(&key, &memory)).await;
    }
}

impl Remembered {
    /// `None` if another visit shows this room.
    pub fn claim_room(self: &Arc<Self>, room: &RoomName) -> Option<InUseGuard> {
        let is_free = self.shown_rooms.lock().insert(room.clone());
        is_free.then(|| {
            Box::new(ShownRoom {
                visitor: self.clone(),
                room: room.clone(),
            }) as InUseGuard
        })
    }
}

struct ShownRoom {
    visitor: Arc<Remembered>,
    room: RoomName,
}

impl Drop for ShownRoom {
    fn drop(&mut self) {
        self.visitor.shown_rooms.lock().remove(&self.room);
    }
}
