//! The stream behind one `WatchWorld` call: the sectors in a window, and then their changes.

use std::future::poll_fn;
use std::task::Poll;
use std::time::Duration;

use futures_util::{Stream, stream};
use sweepers_api::pb;
use sweepers_game::world::AREA;
use sweepers_limits::Permit;
use tokio::time::{Instant, sleep_until};
use tonic::Status;

use super::live::WorldHandle;
use super::loader;
use super::request::{WorldCommand, WorldReply};
use crate::actor::{FeedAction, SubscriberId};
use crate::identity::{Caller, InUse};
use crate::limits::snapshot_cost;
use crate::online::{Activity, OnlineGuard, OnlinePlayer};
use crate::wire::encoded::Encoded;

/// The shortest time between two messages of a feed, so that many players' moves share a message.
const MIN_MESSAGE_INTERVAL: Duration = Duration::from_millis(30);

pub(super) struct WorldWatcher {
    world: WorldHandle,
    caller: Caller,
    window: pb::Window,
    subscriber: SubscriberId,
    next_message_at: Instant,
    /// Counts this feed against the limit on open feeds.
    _permit: Permit,
    /// Keeps the connection from being closed as idle.
    _connection: InUse,
    /// Lists the caller as online.
    online_entry: Option<OnlineGuard>,
}

impl WorldWatcher {
    pub async fn open(
        world: WorldHandle,
        caller: Caller,
        window: pb::Window,
    ) -> Result<Self, Status> {
        let address = caller.peer.address;
        let services = &world.context().services;
        let permit = services.limits.feeds.take(Some(address), 1)?;
        let connection = caller.peer.in_use();
        services.store.world().admit_loads()?;
        services
            .limits
            .snapshots
            .take(address, window_cost(window))?;

        // Build the watcher before anything else can fail, because dropping it unsubscribes.
        let mut watcher = Self {
            subscriber: world.context().feed.subscribe(&caller, window),
            world,
            caller,
            window,
            next_message_at: Instant::now(),
            _permit: permit,
            _connection: connection,
            online_entry: None,
        };
        let reply = loader::run_command(&watcher.world, watcher.window_command(), address).await?;
        let player = OnlinePlayer {
            who: watcher.caller.identity,
            address,
            activity: Activity::World,
            is_bot: matches!(reply, WorldReply::WindowSent { is_bot: true }),
        };
        watcher.online_entry = Some(watcher.world.context().services.online.register(player));
        Ok(watcher)
    }

    pub fn into_stream(self) -> impl Stream<Item = Result<Encoded, Status>> {
        stream::try_unfold(self, async |mut watcher| {
            let message = watcher.next_message().await?;
            Ok(Some((message, watcher)))
        })
    }

    async fn next_message(&mut self) -> Result<Encoded, Status> {
        if Instant::now() < self.next_message_at {
            sleep_until(self.next_message_at).await;
        }
        loop {
            match self.wait_for_update().await? {
                Some(bytes) => {
                    self.next_message_at = Instant::now() + MIN_MESSAGE_INTERVAL;
                    return Ok(Encoded::from_bytes(&bytes));
                }
                // This is rare. Boxing it keeps the future of every open feed small.
                None => Box::pin(self.request_window_again()).await?,
            }
        }
    }

    /// Waits for something to send. Returns `None` if the feed has fallen too far behind for that.
    async fn wait_for_update(&self) -> Result<Option<Vec<u8>>, Status> {
        let feed = &self.world.context().feed;
        poll_fn(|cx| match feed.next_action(self.subscriber, cx.waker())? {
            FeedAction::Send(bytes) => Poll::Ready(Ok(Some(bytes))),
            FeedAction::Resync(()) => Poll::Ready(Ok(None)),
            FeedAction::Wait => Poll::Pending,
        })
        .await
    }

    async fn request_window_again(&self) -> Result<(), Status> {
        let address = self.caller.peer.address;
        // If the address is over its rate limit, an open feed is slowed down but never cut off.
        let snapshots = &self.world.context().services.limits.snapshots;
        snapshots
            .charge_and_wait(address, window_cost(self.window))
            .await;
        loader::run_admitted_command(&self.world, self.window_command(), address).await?;
        Ok(())
    }

    fn window_command(&self) -> WorldCommand {
        WorldCommand::SendWindow {
            subscriber: self.subscriber,
            window: self.window,
            who: self.caller.identity,
        }
    }
}

/// What sending a whole window counts as, in the rate limit on snapshots.
fn window_cost(window: pb::Window) -> u32 {
    snapshot_cost(window.area() as u32 * AREA, 0)
}

impl Drop for WorldWatcher {
    fn drop(&mut self) {
        self.world.context().feed.unsubscribe(self.subscriber);
    }
}
