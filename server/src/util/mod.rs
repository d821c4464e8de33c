//! Small helpers that depend on nothing else in the server.

pub(crate) mod backlog;
pub(crate) mod clock;
pub(crate) mod crypto;
