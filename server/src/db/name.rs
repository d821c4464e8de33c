//! What the store and the cluster call the things that have a log and an owner.

use std::sync::Arc;

/// The name of a room, or of anything else that one node at a time owns. To keep clear of rooms,
/// give anything else a name that no room can have, such as `@world`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct LogName(Arc<str>);

impl LogName {
    pub fn new(name: &str) -> Self {
        Self(name.into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}
