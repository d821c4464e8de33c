//! One `WatchWorld` stream.

use std::sync::Arc;
use std::time::Duration;

use futures_util::{Stream, stream};
use sweepers_api::pb;
use sweepers_game::world::AREA;
use tokio::sync::Notify;
use tokio::time::{Instant, sleep_until};
use tonic::Status;

use super::ask::{Answer, Wish};
use super::errand;
use super::live::Live;
use super::taps::Next;
use crate::actor::Handle;
use crate::encoded::Encoded;
use crate::identity::{Caller, InUse};
use crate::limits::snapshot_cost;
use crate::online::{Activity, Attendance, OnlinePlayer};
use sweepers_limits::Permit;

/// What happens this soon after a message waits for the next, so that a crowd's moves share messages.
const PACE: Duration = Duration::from_millis(30);

pub(super) struct Watcher {
    world: Handle<Live>,
    caller: Caller,
    window: pb::Window,
    tap: u64,
    bell: Arc<Notify>,
    next_message: Instant,
    _held: (Permit, InUse),
    attendance: Option<Attendance>,
}

impl Watcher {
    pub async fn open(
        world: Handle<Live>,
        caller: Caller,
        window: pb::Window,
    ) -> Result<Self, Status> {
        let (around, address, bell) = (
            world.context(),
            caller.peer.address,
            Arc::new(Notify::new()),
        );
        let _held = (
            around.parts.limits.feeds.take(Some(address), 1)?,
            caller.peer.in_use(),
        );
        around.parts.store.world().admit_loads()?;
        around.parts.limits.snapshots.take(address, cost(window))?;
        let (tap, online) = (
            around.taps.add(window, caller.clone(), bell.clone()),
            around.parts.online.clone(),
        );
        let mut watcher = Self {
            world,
            caller,
            window,
            tap,
            bell,
            next_message: Instant::now(),
            _held,
            attendance: None,
        };
        let shown = errand::ask(&watcher.world, watcher.wish(), address).await?;
        let is_bot = matches!(shown, Answer::Shown { is_bot: true });
        watcher.attendance = Some(online.attend(OnlinePlayer {
            who: watcher.caller.identity,
            address,
            place: Activity::World,
            is_bot,
        }));
        Ok(watcher)
    }

    fn wish(&self) -> Wish {
        Wish::Show {
            tap: self.tap,
            window: self.window,
            who: self.caller.identity,
        }
    }

    async fn next(mut self) -> Result<Option<(Encoded, Self)>, Status> {
        if Instant::now() < self.next_message {
            sleep_until(self.next_message).await;
        }
        loop {
            let around = self.world.context();
            match around.taps.take(self.tap) {
                Next::Send(bytes) => {
                    self.next_message = Instant::now() + PACE;
                    return Ok(Some((Encoded::from_bytes(&bytes), self)));
                }
                Next::Wait => self.bell.notified().await,
                Next::Stale => {
                    // A feed that is open is slowed to its address's allowance, and never cut off.
                    around
                        .parts
                        .limits
                        .snapshots
                        .charge_and_wait(self.caller.peer.address, cost(self.window))
                        .await;
                    Box::pin(errand::request_anyway(
                        &self.world,
                        self.wish(),
                        self.caller.peer.address,
                    ))
                    .await?;
                }
                Next::End(status) => return Err(status),
            }
        }
    }

    pub fn into_stream(self) -> impl Stream<Item = Result<Encoded, Status>> {
        stream::try_unfold(self, Self::next)
    }
}

fn cost(window: pb::Window) -> u32 {
    snapshot_cost(window.area() as u32 * AREA, 0)
}

impl Drop for Watcher {
    fn drop(&mut self) {
        self.world.context().taps.remove(self.tap);
    }
}
