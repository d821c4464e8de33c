//! The two ways in which a limit refuses.

use std::time::Duration;

use sweepers_api::{Code, Status, refusal};

/// A limit has been reached. The message names it.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum LimitError {
    /// An allowance is used up for now.
    #[error("{message}")]
    RateLimited {
        /// Which allowance it is.
        message: String,
        /// How long it takes to earn what was asked for.
        retry_after: Duration,
    },
    /// As much is in use as may be. Nobody knows when some of it will be free.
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
