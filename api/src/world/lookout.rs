//! The [`Lookout`], which follows the part of the world that a player is looking at.

use std::future::pending;
use std::mem;

use sweepers_game::world::{SIDE, WorldCell};
use tonic::Status;

use super::terrain::{Terrain, TerrainEvent};
use crate::client::Client;
use crate::pb;
use crate::reconnect::{ReconnectingStream, StreamEvent};

/// How many cells beyond each side of the viewport are watched too.
const MARGIN: i32 = SIDE;

/// What [`Lookout::next`] returns.
#[derive(Clone, Debug)]
pub enum LookoutEvent {
    /// The terrain has been replaced by a whole window. This happens at the start, after the
    /// viewport has moved far enough, and after a reconnection.
    Opened,
    /// Cells have changed. This has what happened to sectors, and the diggers who made the moves.
    Changed(Vec<TerrainEvent>, Vec<pb::Digger>),
    /// The server's operator has made an announcement.
    Announcement(pb::Announcement),
    /// The diggers with these ids have been erased, so stop showing their names. The terrain may
    /// have changed too.
    Erased(Vec<u64>),
    /// The connection is down, for this reason, and the lookout is trying again.
    Interrupted(Status),
}

/// Keeps a [`Terrain`] up to date around a viewport, which is a rectangle of the world's cells. It
/// reconnects by itself.
///
/// It also watches a margin around the viewport, so that the cells are already there when the
/// viewport scrolls.
///
/// ```no_run
/// # async fn watch(client: sweepers_api::Client) -> Result<(), sweepers_api::Status> {
/// let origin = sweepers_game::world::WorldCell::default();
/// let mut lookout = sweepers_api::Lookout::new(client, origin, origin.offset(31, 31));
/// loop {
///     lookout.next().await?;
///     println!("{:?} cells are hidden", lookout.terrain().hidden_in(origin.sector()));
/// }
/// # }
/// ```
pub struct Lookout {
    client: Client,
    /// The feed that `terrain` is built from.
    current: Option<WindowFeed>,
    /// A feed that has sent nothing yet. It replaces `current` once its first message arrives, so
    /// that there is no gap when the viewport moves.
    opening: Option<WindowFeed>,
    terrain: Terrain,
    /// The time of the last announcement that was returned. Every new feed repeats the current
    /// announcement, and this keeps it from being returned twice.
    announced_at_ms: u64,
    activity: NearbyActivity,
}

/// What one message of the feed says about the people in the window.
#[derive(Clone, Debug, Default)]
pub struct NearbyActivity {
    /// Those who look at a place, or point at it.
    pub visitors: Vec<pb::Visitor>,
    /// Lines of chat. A new feed repeats the latest ones.
    pub chat: Vec<pb::WorldChatLine>,
    /// Lines that the operator has deleted.
    pub deleted_chat_ids: Vec<u64>,
}

/// The feed of one window of sectors.
struct WindowFeed {
    window: pb::Window,
    stream: ReconnectingStream<pb::WatchWorldResponse>,
}

impl WindowFeed {
    /// Opens a feed for the viewport from `first` to `last`, and its margin.
    fn open(client: &Client, first: WorldCell, last: WorldCell) -> Self {
        let window = window_around(first, last, MARGIN);
        let request = pb::WatchWorldRequest {
            window: Some(window),
            heartbeats: true,
        };
        Self {
            window,
            stream: ReconnectingStream::new(client.clone(), request),
        }
    }
}

/// The window that holds the viewport from `first` to `last`, and `margin` cells on each side.
fn window_around(first: WorldCell, last: WorldCell, margin: i32) -> pb::Window {
    let farthest = first.offset(Lookout::WIDEST - 1, Lookout::WIDEST - 1);
    let last = WorldCell {
        x: last.x.min(farthest.x).max(first.x),
        y: last.y.min(farthest.y).max(first.y),
    };
    pb::Window::between(
        first.offset(-margin, -margin).clamped().sector(),
        last.offset(margin, margin).clamped().sector(),
    )
}

/// Waits for a feed's next event, and returns it with the feed's window. If there is no feed, it
/// waits for ever.
async fn next_event(
    feed: &mut Option<WindowFeed>,
) -> Result<(pb::Window, StreamEvent<pb::WatchWorldResponse>), Status> {
    let Some(feed) = feed else {
        return pending().await;
    };
    let event = feed.stream.next().await?;
    Ok((feed.window, event))
}

impl Lookout {
    /// The most cells along each side of a viewport. A larger one is cut off at the right and the
    /// bottom.
    pub const WIDEST: i32 = 5 * SIDE;

    /// Starts watching the viewport whose top left cell is `first` and bottom right cell is `last`.
    pub fn new(client: Client, first: WorldCell, last: WorldCell) -> Self {
        let opening = WindowFeed::open(&client, first, last);
        Self {
            client,
            current: None,
            opening: Some(opening),
            terrain: Terrain::default(),
            announced_at_ms: 0,
            activity: NearbyActivity::default(),
        }
    }

    /// Moves the viewport. This opens a new feed only when the viewport nears the edge of the
    /// margin, so it is cheap to call often.
    pub fn look_at(&mut self, first: WorldCell, last: WorldCell) {
        // A feed that is still opening is kept until the viewport has left its window altogether.
        // Otherwise a quick scroll would replace each feed before it had sent anything.
        let needed_margin = if self.opening.is_some() {
            0
        } else {
            MARGIN / 2
        };
        let needed = window_around(first, last, needed_margin);
        let latest = self.opening.as_ref().or(self.current.as_ref());
        if !latest.is_some_and(|feed| feed.window.encloses(needed)) {
            self.opening = Some(WindowFeed::open(&self.client, first, last));
        }
    }

    /// Whether the terrain is loaded for the whole rectangle from `first` to `last`. If so, any
    /// sector that it lacks there is asleep.
    pub fn covers(&self, first: WorldCell, last: WorldCell) -> bool {
        self.current
            .as_ref()
            .is_some_and(|feed| feed.window.encloses(window_around(first, last, 0)))
    }

    /// The cells as [`Lookout::next`] last left them.
    pub fn terrain(&self) -> &Terrain {
        &self.terrain
    }

    /// Takes what was said in the message behind the last event.
    pub fn take_activity(&mut self) -> NearbyActivity {
        mem::take(&mut self.activity)
    }

    /// Waits for the next event, and applies it to the terrain. After an error, the feed has ended
    /// for good. This is cancel-safe.
    pub async fn next(&mut self) -> Result<LookoutEvent, Status> {
        let (window, mut event) = tokio::select! {
            biased;
            result = next_event(&mut self.opening) => {
                if let Ok((_, StreamEvent::First(_))) = result {
                    self.current = self.opening.take();
                }
                result?
            }
            result = next_event(&mut self.current) => result?,
        };
        if let StreamEvent::First(message) | StreamEvent::Update(message) = &mut event {
            self.activity = NearbyActivity {
                visitors: mem::take(&mut message.visitors),
                chat: mem::take(&mut message.chat),
                deleted_chat_ids: mem::take(&mut message.deleted_chat_ids),
            };
        }
        match event {
            StreamEvent::First(message) => {
                self.terrain = Terrain::default();
                self.terrain.apply(window, &message);
                Ok(LookoutEvent::Opened)
            }
            StreamEvent::Update(message) => Ok(self.apply_update(window, message)),
            StreamEvent::Interrupted(status) => Ok(LookoutEvent::Interrupted(status)),
        }
    }

    fn apply_update(
        &mut self,
        window: pb::Window,
        mut message: pb::WatchWorldResponse,
    ) -> LookoutEvent {
        if let Some(announcement) = message.announcement.take()
            && announcement.made_at_ms != self.announced_at_ms
        {
            self.announced_at_ms = announcement.made_at_ms;
            return LookoutEvent::Announcement(announcement);
        }
        let events = self.terrain.apply(window, &message);
        if message.erased_ids.is_empty() {
            LookoutEvent::Changed(events, message.diggers)
        } else {
            LookoutEvent::Erased(message.erased_ids)
        }
    }
}
