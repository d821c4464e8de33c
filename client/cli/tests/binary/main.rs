//! Tests that run the real `sweepers` binary, through pipes and in a pseudo-terminal.
#![allow(clippy::unwrap_used)]

mod coach;
mod hosting;
mod local;
mod piped;
#[cfg(unix)]
mod proxy;
#[cfg(unix)]
mod ssh;
mod support;
#[cfg(unix)]
mod terminal;
mod videos;
mod world;
