//! The screens of Sweepers, on any ratatui backend. Input changes a screen's state, and drawing
//! only reads it.
//!
//! This crate is part of the `sweepers` command and has no stable API. It never uses the process's
//! own terminal, files or environment, so one process can serve many players. The terminal is
//! passed in as a [`Device`], and everything else as a `Platform`.
#![doc(hidden)]

mod args;
mod cells;
mod coach;
mod dialog;
mod event_loop;
mod form;
mod frontend;
mod game;
mod glossary;
mod home;
mod keys;
mod look;
mod pacing;
mod playback;
mod players;
mod projector;
mod scene;
pub mod terminal;
#[cfg(test)]
mod tests;
mod theme;
mod ui;
mod widgets;
mod world;

pub use args::{CommonFlags, Preferences};
pub use cells::CellSize;
pub use home::start_screen;
pub use keys::Keymap;
pub use scene::{Damage, DamageTracker, Scene};
pub use terminal::Capabilities;
pub use theme::{Theme, ThemeName};
pub use ui::{Device, Input, LookAndFeel, Quit, Ui};
