//! Calendar days for the daily board. A day begins at midnight UTC.

use std::fmt;
use std::time::{Duration, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

/// A day, stored as the number of days since 1 January 1970.
///
/// ```
/// assert_eq!(sweepers_game::Day::at(1_704_067_199_999).to_string(), "2023-12-31");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Day(u16);

impl Day {
    /// The length of a day in milliseconds.
    pub const MS: u64 = 24 * 60 * 60 * 1_000;

    /// The day that contains a time, given in milliseconds since 1970.
    pub fn at(unix_ms: u64) -> Self {
        Self((unix_ms / Self::MS).try_into().unwrap_or(u16::MAX))
    }

    /// Reads a day as it is displayed, such as `2031-03-09`.
    pub fn parse(text: &str) -> Option<Self> {
        let midnight = humantime::parse_rfc3339(&format!("{text}T00:00:00Z")).ok()?;
        let unix_ms = midnight.duration_since(UNIX_EPOCH).ok()?.as_millis();
        let days = unix_ms / u128::from(Self::MS);
        u16::try_from(days).ok().map(Self)
    }

    /// The number of days since 1 January 1970.
    pub fn number(self) -> u32 {
        self.0.into()
    }

    /// When the next day begins, in milliseconds since 1970.
    pub fn end(self) -> u64 {
        (u64::from(self.0) + 1) * Self::MS
    }

    /// The name of the high-score table for this day's board.
    pub fn table(self) -> String {
        format!("daily-{self}")
    }
}

impl fmt::Display for Day {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let midnight = UNIX_EPOCH + Duration::from_millis(self.end() - Self::MS);
        let timestamp = humantime::format_rfc3339(midnight).to_string();
        let date = timestamp.split('T').next().unwrap_or_default();
        f.write_str(date)
    }
}
