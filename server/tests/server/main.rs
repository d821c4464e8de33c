//! Tests of a real server, driven over a socket. `support` has the helpers that they share.
//!
//! Tests that need PostgreSQL are ignored by default. `.ci/run` starts one and runs them.
#![allow(clippy::unwrap_used)]

mod access;
#[cfg(all(unix, feature = "postgres"))]
mod cluster;
mod layers;
#[cfg(all(unix, feature = "postgres"))]
mod libpq;
mod network;
mod operations;
mod players;
mod rooms;
mod storage;
mod support;
mod world;
