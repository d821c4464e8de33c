//! Erases players from the rooms in which they had seats, in the background.
//!
//! A room's actor must forget a player before the room's stored history is rewritten, and only the
//! node that owns the room can tell it to. So each node handles the rooms that it owns or can
//! claim, and skips the others.
//!
//! In this file, a checkpoint is SQLite's: it empties the write-ahead log, which would otherwise
//! still hold the erased data.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use sweepers_game::Command;
use tokio::sync::{Notify, watch};
use tokio::time::{Instant, sleep, timeout, timeout_at};
use tonic::{Code, Status};

use super::Rooms;
use crate::db::DbError;
use crate::errors;
use crate::queries::{Erasure, Store};

/// How often a node looks for erasures that another node has begun, or that failed earlier.
const SCAN_INTERVAL: Duration = Duration::from_secs(2);
/// How long a caller waits for their erasure. After that, it continues in the background.
const MAX_CALLER_WAIT: Duration = Duration::from_secs(5);
/// The pause before a room is loaded. Each then stays in memory for half a minute, so all the rooms
/// that a player has ever visited must not be loaded at once.
const ROOM_LOAD_DELAY: Duration = Duration::from_millis(200);
/// How often a waiting caller checks the database for progress.
const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// A checkpoint holds up every commit, so erasures share one, and no two are closer than this.
const MIN_CHECKPOINT_INTERVAL: Duration = Duration::from_secs(2);
/// A requested checkpoint waits this long, so that it also covers the rest of a short erasure.
const CHECKPOINT_DELAY: Duration = Duration::from_millis(150);

pub(crate) struct Eraser {
    rooms: Arc<Rooms>,
    store: Arc<Store>,
    /// Wakes the background work when an erasure begins on this node.
    new_erasure: Notify,
    /// How often a checkpoint has been asked for, and how many of those requests have been met.
    checkpoints_requested: watch::Sender<u64>,
    checkpoints_done: watch::Sender<u64>,
}

/// How far one player's erasure has come in this pass.
struct ErasureProgress {
    /// How many of their seats have been tried.
    turns: u32,
    /// The ids of the room and the seat that were tried last.
    last_seat: (i64, u32),
    is_done: bool,
}

impl ErasureProgress {
    const START: Self = Self {
        turns: 0,
        last_seat: (-1, 0),
        is_done: false,
    };
}

impl Eraser {
    pub fn new(rooms: Arc<Rooms>, store: Arc<Store>) -> Self {
        Self {
            rooms,
            store,
            new_erasure: Notify::new(),
            // Start with one request, in case the server crashed between an erasure and the
            // checkpoint after it.
            checkpoints_requested: watch::Sender::new(1),
            checkpoints_done: watch::Sender::new(0),
        }
    }

    /// Begins to erase the player with this key, and waits a short time for that to finish. Once
    /// this returns `Ok`, the erasure is recorded and will be completed even after a crash.
    pub async fn erase(&self, key: &str) -> Result<(), Status> {
        let deadline = Instant::now() + MAX_CALLER_WAIT;
        while self.store.seats().unread_room().await?.is_some() {
            if Instant::now() >= deadline {
                return Err(errors::unavailable(
                    "the server is still reading its games from before an upgrade; try again later",
                ));
            }
            sleep(POLL_INTERVAL).await;
        }
        self.store.erasure().begin_erasing(key).await?;
        self.new_erasure.notify_one();
        // Request one now as well, because the caller may disconnect during the wait below.
        self.request_checkpoint();
        while Instant::now() < deadline
            && self.store.erasure().is_erasing(key).await.unwrap_or(false)
        {
            sleep(POLL_INTERVAL).await;
        }
        let request = self.request_checkpoint();
        let mut done = self.checkpoints_done.subscribe();
        _ = timeout_at(deadline, done.wait_for(|&done| done >= request)).await;
        Ok(())
    }

    /// Does the background work, for as long as it is polled.
    pub async fn run(&self) {
        tokio::join!(self.erase_seats(), self.make_checkpoints());
    }

    /// Requests a checkpoint, and returns the value that `checkpoints_done` will then reach.
    fn request_checkpoint(&self) -> u64 {
        self.checkpoints_requested
            .send_modify(|requested| *requested += 1);
        *self.checkpoints_requested.borrow()
    }

    async fn make_checkpoints(&self) {
        loop {
            let done = *self.checkpoints_done.borrow();
            _ = self
                .checkpoints_requested
                .subscribe()
                .wait_for(|&requested| requested > done)
                .await;
            sleep(CHECKPOINT_DELAY).await;
            let requested = *self.checkpoints_requested.borrow();
            if self.store.db.truncate_wal().await.unwrap_or(false) {
                self.checkpoints_done.send_replace(requested);
            }
            sleep(MIN_CHECKPOINT_INTERVAL).await;
        }
    }

    async fn erase_seats(&self) {
        while self.index_old_rooms().await.is_err() {
            sleep(SCAN_INTERVAL).await;
        }
        loop {
            self.erase_round_robin().await;
            _ = timeout(SCAN_INTERVAL, self.new_erasure.notified()).await;
        }
    }

    /// Tries every waiting seat once. The next seat is always of the player who has had the fewest
    /// turns, so a short erasure does not wait for a long one.
    async fn erase_round_robin(&self) {
        let mut players = HashMap::<String, ErasureProgress>::new();
        let mut next_scan = Instant::now();
        loop {
            if Instant::now() >= next_scan || self.new_erasure.notified().now_or_never().is_some() {
                next_scan = Instant::now() + SCAN_INTERVAL;
                let Ok(keys) = self.store.erasure().players_being_erased().await else {
                    return;
                };
                players.retain(|key, progress| !progress.is_done || keys.contains(key));
                for key in keys {
                    players.entry(key).or_insert(ErasureProgress::START);
                }
            }
            let waiting = players.iter_mut().filter(|(_, progress)| !progress.is_done);
            let Some((key, progress)) = waiting.min_by_key(|(_, progress)| progress.turns) else {
                return;
            };
            progress.turns += 1;
            let next = self
                .store
                .erasure()
                .next_erasure(key, progress.last_seat)
                .await;
            let Ok(Some(erasure)) = next else {
                progress.is_done = true;
                continue;
            };
            progress.last_seat = (erasure.room, erasure.player_id.get());
            if let Err(status) = self.erase_seat(&erasure).await {
                tracing::debug!(
                    reason = sweepers_api::reason(&status),
                    "a seat is left to erase later"
                );
            }
        }
    }

    /// Records who sat in the rooms that were stored before the database listed seats.
    async fn index_old_rooms(&self) -> Result<(), DbError> {
        while let Some(room) = self.store.seats().unread_room().await? {
            match self.store.seats().read_seats(room).await {
                Err(error @ DbError::Damaged(_)) => {
                    tracing::warn!(room, %error, "nobody can be erased from this room");
                    self.store.seats().mark_room_read(room).await?;
                }
                result => result?,
            }
        }
        Ok(())
    }

    async fn erase_seat(&self, erasure: &Erasure) -> Result<(), Status> {
        // Look the name up only now, because a closed room's name can be reused by another.
        let name = self.store.rooms().room_name(erasure.room).await?;
        if let Some(name) = &name {
            if !self.rooms.is_loaded(name) {
                sleep(ROOM_LOAD_DELAY).await;
            }
            let command = Command::Erase(erasure.player_id);
            // A room that has been closed meanwhile has no actor to tell.
            if let Err(status) = self.rooms.run_server_command(name, command).await
                && status.code() != Code::NotFound
            {
                return Err(status);
            }
        }
        // A room that the player created, and in which nobody else ever sat, is deleted entirely.
        if self.store.erasure().is_own_room(erasure).await? {
            if let Some(name) = &name {
                self.rooms.close(name).await?;
            }
            self.store.erasure().purge_room(erasure.room).await?;
        }
        self.store.erasure().erase(erasure).await?;
        self.request_checkpoint();
        Ok(())
    }
}
