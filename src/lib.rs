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
mod call;
mod client;
mod codec;
mod convert;
mod fault;
mod feed;
mod following;
mod lookout;
mod refusal;
mod view;
mod world;

pub use address::{Address, AddressError, DEFAULT_PORT, subscriber};
pub use call::Call;
pub use client::{CLIENT_HEADER, Client, GATEWAY_HEADER};
pub use fault::ConnectionFault;
pub use feed::{Feed, FeedEvent};
pub use lookout::{Lookout, Sighting};
pub use refusal::{printable, reason, retry_delay};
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
