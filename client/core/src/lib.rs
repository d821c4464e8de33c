//! The player's side of Sweepers, without a terminal: sessions with a room or the world, bots,
//! replays, the wording of the game, and line mode.
//!
//! This crate is part of the `sweepers` command and has no stable interface. To write a client, use
//! `sweepers-api`. It reads no environment variables, files or standard streams of its own accord,
//! because a gateway runs it for many visitors in one process. See [`platform::Platform`].
#![doc(hidden)]

pub mod bots;
pub mod coach;
pub mod commands;
pub mod context;
pub mod frontend;
pub mod games;
pub mod line;
pub mod move_queue;
pub mod platform;
pub mod records;
pub mod replay;
pub mod retry;
pub mod room;
pub mod text;
pub mod world;
