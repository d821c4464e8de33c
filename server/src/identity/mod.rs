//! Who is calling: their token, their address, and the connection that they came on.

mod caller;
mod connection;
mod token;

pub(crate) use caller::{Caller, Peer};
pub(crate) use connection::{Connection, InUse, Lifecycle};
pub(crate) use token::{Token, bearer, is_same_secret};
