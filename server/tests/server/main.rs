//! A real server, driven over a socket.
#![allow(clippy::unwrap_used)]

mod contests;
mod feed;
mod files;
mod limits;
mod operations;
mod rooms;
mod store;
mod support;
