//! The coach's side of the API: reviews of replays, and the messages for what `sweepers_game` works
//! out. The server uses it for `CoachService`, and our client for files.

mod convert;
mod moves;
mod reviewer;

pub use reviewer::{NothingToReview, Reviewer, review_mine};
