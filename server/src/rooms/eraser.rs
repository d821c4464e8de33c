//! Works through the seats of players who are being erased.
//!
//! A room must let go of a player before its history is rewritten, and only its owner can tell it to.
//! So every node does the rooms that it owns or can claim, and passes over the rest.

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

/// How soon a node finds work that came in through another, or that failed.
const LOOK_EVERY: Duration = Duration::from_secs(2);
/// How long a caller is kept waiting for work that goes on without them.
const PATIENCE: Duration = Duration::from_secs(5);
/// A room stays in memory for half a minute, so somebody's whole past must not be loaded at once.
const BETWEEN_LOADS: Duration = Duration::from_millis(200);
const ASK_EVERY: Duration = Duration::from_millis(50);
/// A checkpoint holds up every commit, so erasures share one, and no two are closer than this.
const BETWEEN_CHECKPOINTS: Duration = Duration::from_secs(2);
/// How long a checkpoint waits for the rest of the erasure that asked for it.
const BEFORE_CHECKPOINT: Duration = Duration::from_millis(150);

pub(crate) struct Eraser {
    rooms: Arc<Rooms>,
    store: Arc<Store>,
    work: Notify,
    /// How often a checkpoint has been asked for, and how many of those requests have been met.
    checkpoints_asked: watch::Sender<u64>,
    checkpoints_done: watch::Sender<u64>,
}

/// How far one player's erasure has come in this pass.
struct Progress {
    turns: u32,
    /// The room's id and the seat's.
    last_seat: (i64, u32),
    is_done: bool,
}

impl Progress {
    const START: Self = Self {
        turns: 0,
        last_seat: (-1, 0),
        is_done: false,
    };
}

impl Eraser {
    pub fn new(rooms: Arc<Rooms>, store: Arc<Store>) -> Self {
        // The first checkpoint is for an erasure that a crash cut short just before its own.
        Self {
            rooms,
            store,
            work: Notify::new(),
            checkpoints_asked: watch::Sender::new(1),
            checkpoints_done: watch::Sender::new(0),
        }
    }

    /// Erases the player with this key. Once it returns, the rest is sure to follow.
    pub async fn erase(&self, key: &str) -> Result<(), Status> {
        let give_up = Instant::now() + PATIENCE;
        while self.store.seats().unread_room().await?.is_some() {
            if Instant::now() >= give_up {
                return Err(errors::unavailable(
                    "the server is still reading its games from before an upgrade; try again later",
                ));
            }
            sleep(ASK_EVERY).await;
        }
        self.store.erasure().begin_erasing(key).await?;
        self.work.notify_one();
        // The caller may hang up while it waits below.
        self.ask_for_checkpoint();
        while Instant::now() < give_up
            && self.store.erasure().is_erasing(key).await.unwrap_or(false)
        {
            sleep(ASK_EVERY).await;
        }
        let request = self.ask_for_checkpoint();
        _ = timeout_at(
            give_up,
            self.checkpoints_done
                .subscribe()
                .wait_for(|&done| done >= request),
        )
        .await;
        Ok(())
    }

    /// Runs for as long as it is polled.
    pub async fn run(&self) {
        tokio::join!(self.erase_seats(), self.make_checkpoints());
    }

    /// Until a checkpoint, the database's files still hold what has been erased. Returns the request's number.
    fn ask_for_checkpoint(&self) -> u64 {
        self.checkpoints_asked.send_modify(|asked| *asked += 1);
        *self.checkpoints_asked.borrow()
    }

    async fn make_checkpoints(&self) {
        loop {
            let done = *self.checkpoints_done.borrow();
            _ = self
                .checkpoints_asked
                .subscribe()
                .wait_for(|&asked| asked > done)
                .await;
            sleep(BEFORE_CHECKPOINT).await;
            let asked = *self.checkpoints_asked.borrow();
            if self.store.db.empty_log().await.unwrap_or(false) {
                self.checkpoints_done.send_replace(asked);
            }
            sleep(BETWEEN_CHECKPOINTS).await;
        }
    }

    async fn erase_seats(&self) {
        while self.read_old_rooms().await.is_err() {
            sleep(LOOK_EVERY).await;
        }
        loop {
            self.erase_in_turns().await;
            _ = timeout(LOOK_EVERY, self.work.notified()).await;
        }
    }

    /// Tries every waiting seat once. The next seat is always of the player who has had the fewest
    /// turns, so a short erasure does not wait for a long one.
    async fn erase_in_turns(&self) {
        let mut players = HashMap::<String, Progress>::new();
        let mut next_look = Instant::now();
        loop {
            if Instant::now() >= next_look || self.work.notified().now_or_never().is_some() {
                next_look = Instant::now() + LOOK_EVERY;
                let Ok(keys) = self.store.erasure().players_being_erased().await else {
                    return;
                };
                players.retain(|key, progress| !progress.is_done || keys.contains(key));
                for key in keys {
                    players.entry(key).or_insert(Progress::START);
                }
            }
            let waiting = players.iter_mut().filter(|(_, progress)| !progress.is_done);
            let Some((key, progress)) = waiting.min_by_key(|(_, progress)| progress.turns) else {
                return;
            };
            progress.turns += 1;
            let Ok(Some(erasure)) = self
                .store
                .erasure()
                .next_erasure(key, progress.last_seat)
                .await
            else {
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

    async fn read_old_rooms(&self) -> Result<(), DbError> {
        while let Some(room) = self.store.seats().unread_room().await? {
            match self.store.seats().read_seats(room).await {
                Err(error @ DbError::Damaged(_)) => {
                    tracing::warn!(room, %error, "nobody can be erased from this room");
                    self.store.seats().pass_over_room(room).await?;
                }
                read => read?,
            }
        }
        Ok(())
    }

    async fn erase_seat(&self, erasure: &Erasure) -> Result<(), Status> {
        // Read only now, since a name can pass to another room.
        let name = self.store.rooms().room_name(erasure.room).await?;
        if let Some(name) = &name {
            if !self.rooms.is_loaded(name) {
                sleep(BETWEEN_LOADS).await;
            }
            match self
                .rooms
                .order(name, Command::Erase(erasure.player_id))
                .await
            {
                Err(status) if status.code() != Code::NotFound => return Err(status),
                _ => {}
            }
        }
        if self.store.erasure().is_own_room(erasure).await? {
            if let Some(name) = &name {
                self.rooms.close(name).await?;
            }
            self.store.erasure().purge_room(erasure.room).await?;
        }
        self.store.erasure().erase(erasure).await?;
        self.ask_for_checkpoint();
        Ok(())
    }
}
