//! A real server, driven over a socket.
#![allow(clippy::unwrap_used)]

#[cfg(all(unix, feature = "postgres"))]
mod cluster;
mod contests;
mod costs;
mod database;
mod erasure;
#[cfg(all(unix, feature = "postgres"))]
mod faults;
mod feed;
mod files;
mod formats;
mod heartbeats;
mod invitations;
mod layers;
#[cfg(all(unix, feature = "postgres"))]
mod libpq;
mod limits;
mod moderation;
mod operations;
mod players;
mod protocol;
mod referees;
mod rooms;
mod statistics;
mod store;
mod support;
mod twins;
mod world;
