//! Limits that keep one address from using up a machine. The server and the SSH gateway share them.
//!
//! - A [`RateLimiter`] bounds what is spent over time, such as calls or stored bytes.
//! - A [`Quota`] bounds what is held at once, such as connections or memory.
//! - The [`ComputePool`] shares threads fairly for heavy work, and charges for its CPU time.
//!
//! This crate has only the mechanisms. Their users choose the numbers and word the refusals.

mod compute;
mod error;
mod file;
mod keyed_semaphore;
mod quota;
mod rate;

pub use compute::{ComputePool, JobError, JobSize, Payer, Turn};
pub use error::LimitError;
pub use file::{read_small_file, read_small_text, read_up_to};
pub use keyed_semaphore::KeyedSemaphore;
pub use quota::{Cap, Permit, Quota};
pub use rate::{Rate, RateLimiter};
