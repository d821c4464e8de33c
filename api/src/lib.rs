//! The gRPC API of Sweepers: its types, a [`Client`], and the [`View`] that folds a feed.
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
mod call;
mod client;
mod codec;
mod connections;
mod convert;
mod fault;
mod feed;
mod following;
mod heartbeat;
mod lookout;
mod proxy;
mod refusal;
mod view;
mod world;

pub use address::{Address, AddressError, DEFAULT_PORT, subscriber};
pub use backoff::Backoff;
pub use call::Call;
pub use client::{CLIENT_HEADER, Client, GATEWAY_HEADER, INVITATION_HEADER};
pub use fault::ConnectionFault;
pub use feed::{Feed, FeedEvent};
pub use heartbeat::{FeedRequest, LiveStream};
pub use lookout::{Lookout, Sighting};
pub use refusal::{printable, reason, refusal, retry_delay};
#[doc(no_inline)]
pub use tonic::{Code, Status};
pub use view::{MalformedFeed, View};
pub use world::{Terrain, TerrainEvent};

/// The messages and services of `proto/`, which documents them.
#[allow(missing_docs, clippy::large_enum_variant)]
pub mod pb {
    tonic::include_proto!("sweepers.v1");

    /// The encoded `FileDescriptorSet`, for reflection.
    pub const DESCRIPTORS: &[u8] = tonic::include_file_descriptor_set!("descriptors");

    /// How many characters a player's full id has.
    pub const FULL_ID_LENGTH: usize = 32;

    /// How many characters a player's tag has.
    pub const TAG_LENGTH: usize = 8;

    /// The tag of the player with this full id.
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
    pub const MAX_WATCHED: u32 = 64;

    /// The most sectors in the window of a [`GetWorldMapRequest`].
    pub const MAX_MAPPED: u32 = 16_384;

    /// The high score table of the world.
    pub const WORLD_TABLE: &str = "world";
}
