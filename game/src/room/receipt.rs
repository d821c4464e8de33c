//! What lets a request be repeated without acting twice.

use serde::{Deserialize, Serialize};

/// A seat's latest request that had an id, and what it was answered.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
// One follows most moves in the log, so it has no field names.
pub(crate) struct Receipt(pub String, #[serde(with = "serde_bytes")] pub Vec<u8>);
