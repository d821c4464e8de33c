//! Builds and reads refusals, the errors with which a server turns a call down.
//!
//! Besides its message for people, a refusal has details for programs: a reason, and sometimes a
//! delay after which to try again.

use std::collections::HashMap;
use std::time::Duration;

use tonic::{Code, Status};
use tonic_types::{ErrorDetails, StatusExt};

/// The `domain` of every `google.rpc.ErrorInfo`.
const DOMAIN: &str = "sweepers";

/// Builds a refusal as a server sends it: a status with a `google.rpc.ErrorInfo` that holds the
/// reason and, if waiting helps, a `google.rpc.RetryInfo`.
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

/// Returns why the server refused a call, such as `NAME_TAKEN`. `docs/api.md` lists the reasons.
/// An error that did not come from the server has none.
///
/// ```no_run
/// # async fn join(mut client: sweepers_api::Client) -> Result<(), sweepers_api::Status> {
/// if let Err(refusal) = client.join("ann", false).await
///     && sweepers_api::reason(&refusal).as_deref() == Some("NAME_TAKEN")
/// {
///     client.join("ann-2", false).await?;
/// }
/// # Ok(()) }
/// ```
pub fn reason(status: &Status) -> Option<String> {
    status.get_details_error_info().map(|info| info.reason)
}

/// Returns how long the server asks the caller to wait before repeating the call, if it says.
pub fn retry_delay(status: &Status) -> Option<Duration> {
    status.get_details_retry_info()?.retry_delay
}

/// Makes text from a server safe to print, by replacing each character that could move a
/// terminal's cursor or reorder its text.
///
/// ```
/// assert_eq!(sweepers_api::printable("a\x1b[2Jb"), "a\u{fffd}[2Jb");
/// ```
pub fn printable(text: &str) -> String {
    text.replace(sweepers_game::is_unprintable, "\u{fffd}")
}
