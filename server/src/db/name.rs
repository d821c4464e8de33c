//! The names by which logs are found and owned.

use std::sync::Arc;

/// The name of a log, which one node at a time owns.
///
/// A room's log has the room's name. Any other log needs a name that no room can have, such as
/// `@world`.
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
