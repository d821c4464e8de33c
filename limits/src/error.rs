//! The error that a limit refuses with, and its gRPC status.

use std::time::Duration;

use sweepers_api::{Code, Status, refusal};

/// A limit has been reached. The message names it.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum LimitError {
    /// A rate limit is used up for now.
    #[error("{message}")]
    RateLimited {
        /// Says which limit it is.
        message: String,
        /// How long until the same request would be allowed.
        retry_after: Duration,
    },
    /// A quota is full. There is no telling when some of it will be free.
    #[error("{0}")]
    AtCapacity(String),
}

impl From<LimitError> for Status {
    fn from(error: LimitError) -> Self {
        match error {
            LimitError::RateLimited {
                message,
                retry_after,
            } => refusal(
                Code::ResourceExhausted,
                "RATE_LIMITED",
                message,
                Some(retry_after),
            ),
            LimitError::AtCapacity(message) => {
                refusal(Code::ResourceExhausted, "AT_CAPACITY", message, None)
            }
        }
    }
}
