//! A view of the world that can move, and that outlives its connection.

use std::future::pending;

use sweepers_game::world::{SIDE, Spot};
use tonic::Status;

use crate::following::{Following, Heard};
use crate::{Client, Terrain, TerrainEvent, pb};

/// What a [`Lookout`] has seen.
#[derive(Clone, Debug)]
pub enum Sighting {
    /// A window has come whole, at first, after a move or after an interruption.
    Opened,
    /// Cells have changed, with these events, by the moves of these diggers.
    Changed(Vec<TerrainEvent>, Vec<pb::Digger>),
    /// Whoever runs the server has something to say.
    Announcement(pb::Announcement),
    /// The diggers with these ids have been erased, so their names must go. The terrain may have changed too.
    Erased(Vec<u64>),
    /// The connection is down, for this reason, and the lookout is trying again.
    Interrupted(Status),
}

/// Keeps a [`Terrain`] current around a view. It watches a margin too, so that a view that moves finds
/// its cells already there.
///
/// ```no_run
/// # async fn watch(client: sweepers_api::Client) -> Result<(), sweepers_api::Status> {
/// let origin = sweepers_game::world::Spot::default();
/// let mut lookout = sweepers_api::Lookout::new(client, origin, origin.offset(31, 31));
/// loop {
///     lookout.next().await?;
///     println!("{:?} cells are hidden", lookout.terrain().hidden_in(origin.sector()));
/// }
/// # }
/// ```
pub struct Lookout {
    client: Client,
    /// What the terrain has.
    shown: Option<Watched>,
    /// What takes its place once it opens.
    coming: Option<Watched>,
    terrain: Terrain,
    /// The time of the last announcement that was passed on. Every new feed repeats the one that stands.
    announced_at_ms: u64,
}

struct Watched {
    window: pb::Window,
    feed: Following<pb::WatchWorldResponse>,
}

/// The sectors of a view, and of so many cells around it.
fn window(first: Spot, last: Spot, margin: i32) -> pb::Window {
    let farthest = first.offset(Lookout::WIDEST - 1, Lookout::WIDEST - 1);
    let last = Spot {
        x: last.x.min(farthest.x).max(first.x),
        y: last.y.min(farthest.y).max(first.y),
    };
    pb::Window::between(
        first.offset(-margin, -margin).clamped().sector(),
        last.offset(margin, margin).clamped().sector(),
    )
}

fn watch(client: &Client, first: Spot, last: Spot) -> Option<Watched> {
    let window = window(first, last, SIDE);
    Some(Watched {
        window,
        feed: Following::new(
            client.clone(),
            pb::WatchWorldRequest {
                window: Some(window),
                heartbeats: true,
            },
        ),
    })
}

async fn hear(
    watched: &mut Option<Watched>,
) -> Result<(pb::Window, Heard<pb::WatchWorldResponse>), Status> {
    let Some(Watched { window, feed }) = watched else {
        return pending().await;
    };
    Ok((*window, feed.next().await?))
}

impl Lookout {
    /// The most cells along each side of a view. More are cut off.
    pub const WIDEST: i32 = 5 * SIDE;

    /// The view runs from its `first` cell, at the top left, to its `last`.
    pub fn new(client: Client, first: Spot, last: Spot) -> Self {
        let coming = watch(&client, first, last);
        Self {
            client,
            shown: None,
            coming,
            terrain: Terrain::default(),
            announced_at_ms: 0,
        }
    }

    /// Moves the view. It costs nothing until the view nears the end of the margin.
    pub fn look_at(&mut self, first: Spot, last: Spot) {
        // A feed that has yet to open is given up later, or a quick scroll would never see one open.
        let margin = if self.coming.is_none() { SIDE / 2 } else { 0 };
        let latest = self.coming.as_ref().or(self.shown.as_ref());
        if !latest.is_some_and(|it| it.window.encloses(window(first, last, margin))) {
            self.coming = watch(&self.client, first, last);
        }
    }

    /// Whether the terrain has all of a view, so that what it lacks there sleeps.
    pub fn covers(&self, first: Spot, last: Spot) -> bool {
        self.shown
            .as_ref()
            .is_some_and(|shown| shown.window.encloses(window(first, last, 0)))
    }

    /// What has been seen.
    pub fn terrain(&self) -> &Terrain {
        &self.terrain
    }

    /// Waits for the next message, and folds it. An error is final. Cancel-safe.
    pub async fn next(&mut self) -> Result<Sighting, Status> {
        let (window, heard) = tokio::select! {
            biased;
            heard = hear(&mut self.coming) => {
                if let Ok((_, Heard::First(_))) = heard {
                    self.shown = self.coming.take();
                }
                heard?
            }
            heard = hear(&mut self.shown) => heard?,
        };
        Ok(match heard {
            Heard::First(message) => {
                self.terrain = Terrain::default();
                self.terrain.apply(window, &message);
                Sighting::Opened
            }
            Heard::Next(pb::WatchWorldResponse {
                announcement: Some(announcement),
                ..
            }) if announcement.made_at_ms != self.announced_at_ms => {
                self.announced_at_ms = announcement.made_at_ms;
                Sighting::Announcement(announcement)
            }
            Heard::Next(message) if !message.erased_ids.is_empty() => {
                self.terrain.apply(window, &message);
                Sighting::Erased(message.erased_ids)
            }
            Heard::Next(message) => {
                Sighting::Changed(self.terrain.apply(window, &message), message.diggers)
            }
            Heard::Interrupted(status) => Sighting::Interrupted(status),
        })
    }
}
