//! The machine-readable part of a refusal, and text that is safe to print.

use std::collections::HashMap;
use std::time::Duration;

use tonic::{Code, Status};
use tonic_types::{ErrorDetails, StatusExt};

/// The `domain` of every `google.rpc.ErrorInfo` that a server sends.
const DOMAIN: &str = "sweepers";

/// A status with a `google.rpc.ErrorInfo` and, if waiting helps, a `google.rpc.RetryInfo`.
///
/// ```
/// use std::time::Duration;
/// use sweepers_api::{reason, refusal, retry_delay};
///
/// let wait = Duration::from_millis(20);
/// let status = refusal(tonic::Code::ResourceExhausted, "RATE_LIMITED", "too many moves", Some(wait));
/// assert_eq!((reason(&status).as_deref(), retry_delay(&status)), (Some("RATE_LIMITED"), Some(wait)));
/// ```
pub fn refusal(
    code: Code,
    reason: &str,
    message: impl Into<String>,
    retry_after: Option<Duration>,
) -> Status {
    let mut details = ErrorDetails::with_error_info(reason, DOMAIN, HashMap::new());
    if retry_after.is_some() {
        details.set_retry_info(retry_after);
    }
    Status::with_error_details(code, message, details)
}

/// A refusal's reason, such as `NAME_TAKEN`.
pub fn reason(status: &Status) -> Option<String> {
    status.get_details_error_info().map(|info| info.reason)
}

/// How long to wait before the same call can succeed.
pub fn retry_delay(status: &Status) -> Option<Duration> {
    status.get_details_retry_info()?.retry_delay
}

/// Replaces whatever could move a terminal's cursor or reorder its text.
///
/// ```
/// assert_eq!(sweepers_api::printable("a\x1b[2Jb"), "a\u{fffd}[2Jb");
/// ```
pub fn printable(text: &str) -> String {
    text.replace(sweepers_game::is_unprintable, "\u{fffd}")
}
