//! Following a room: the [`Feed`] of its updates, and the [`View`] that they are applied to.

mod convert;
mod feed;
mod view;

pub use feed::{Feed, FeedEvent};
pub use view::{MalformedFeed, View};
