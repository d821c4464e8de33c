//! A player's side of Sweepers, without a terminal: taking a seat, the link to a room, bots,
//! replays, the game in words, and line mode.
//!
//! This is part of the `sweepers` command and has no interface of its own; to write a client, use
//! `sweepers-api`. It touches nothing of its process: see [`platform::Platform`].
#![doc(hidden)]

pub mod advice;
pub mod archive;
mod bot;
pub mod bots;
pub mod coach;
pub mod columns;
pub mod commands;
pub mod compute;
pub mod daily;
pub mod files;
pub mod flags;
pub mod frontend;
pub mod games;
pub mod hosting;
pub mod invitation;
pub mod json;
pub mod line;
pub mod lists;
pub mod modes;
pub mod odds;
pub mod pace;
pub mod patience;
pub mod person;
pub mod plan;
pub mod platform;
pub mod profile;
pub mod quick_match;
pub mod recording;
pub mod replay;
pub mod request;
pub mod search;
pub mod session;
pub mod sitting;
pub mod situation;
pub mod skill;
pub mod solo;
pub mod trip;
pub mod trouble;
pub mod words;
pub mod world;
