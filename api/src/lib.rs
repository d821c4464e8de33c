//! A Rust client library for Sweepers, multiplayer Minesweeper.
//!
//! - [`pb`] has the messages and services that are generated from `proto/`.
//! - [`Client`] connects to an [`Address`] and sends any of those requests.
//! - [`Feed`] follows a room, and applies its updates to a [`View`] of the board and the players.
//! - [`Lookout`] does the same for a part of the endless world, which it keeps in a [`Terrain`].
//! - [`Reviewer`] makes a review from the frames of a replay, as the server does for `GetReview`.
//! - Errors are gRPC [`Status`]es. [`reason`] says why the server refused a call, and [`Backoff`]
//!   says when to try again.
//!
//! A *feed* is a stream of updates from the server. It starts with the whole state, and then
//! sends what changes.
//!
//! ```no_run
//! use sweepers_api::{Client, pb};
//!
//! # async fn play() -> Result<(), Box<dyn std::error::Error>> {
//! let mut client = Client::new(&"localhost/lobby".parse()?, None)?;
//! client.join("ann", false).await?;
//! client.call(pb::OpenCellRequest { x: 3, y: 4, ..Default::default() }).await?;
//!
//! let mut feed = client.follow();
//! loop {
//!     let view = feed.changed().await?; // Reconnects by itself.
//!     println!("{} safe cells left", view.progress().safe_left);
//! }
//! # }
//! ```

mod address;
mod backoff;
mod client;
mod coach;
mod codec;
mod enums;
mod reconnect;
mod refusal;
mod room;
mod world;

pub use address::{Address, AddressError, DEFAULT_PORT, subscriber};
pub use backoff::Backoff;
pub use client::{
    CLIENT_HEADER, Call, Client, ConnectionFault, FeedRequest, GATEWAY_HEADER, INVITATION_HEADER,
    LiveStream,
};
pub use coach::{NothingToReview, Reviewer, review_mine};
pub use refusal::{printable, reason, refusal, retry_delay};
pub use room::{Feed, FeedEvent, MalformedFeed, View};
#[doc(no_inline)]
pub use tonic::{Code, Status};
pub use world::{Lookout, LookoutEvent, NearbyActivity, Terrain, TerrainEvent};

/// The messages and services that are generated from `proto/`, and the limits that go with them.
#[allow(missing_docs, clippy::large_enum_variant)]
pub mod pb {
    tonic::include_proto!("sweepers.v1");

    /// The encoded `FileDescriptorSet`, for gRPC server reflection.
    pub const DESCRIPTORS: &[u8] = tonic::include_file_descriptor_set!("descriptors");

    /// How many characters a player's full id has.
    pub const FULL_ID_LENGTH: usize = 32;

    /// How many characters a player's tag has. The tag is the start of their full id.
    pub const TAG_LENGTH: usize = 8;

    /// Returns the tag of the player with this full id, or `""` if the id is too short.
    pub fn tag_of(full_id: &str) -> &str {
        full_id.get(..TAG_LENGTH).unwrap_or_default()
    }

    /// The time between two [`Heartbeat`]s of a feed.
    pub const HEARTBEAT_INTERVAL: std::time::Duration = std::time::Duration::from_secs(5);

    /// The most moves in one [`PlayRequest`].
    pub const MAX_BATCH: usize = 100;

    /// The most characters in a `request_id`.
    pub const MAX_REQUEST_ID: usize = 64;

    /// The most sectors in the window of a [`WatchWorldRequest`].
    pub const MAX_WATCHED_SECTORS: u32 = 64;

    /// The most sectors in the window of a [`GetWorldMapRequest`].
    pub const MAX_MAPPED_SECTORS: u32 = 16_384;

    /// The name of the world's high score table.
    pub const WORLD_TABLE: &str = "world";
}
