//! The screens of Sweepers, on any ratatui backend. Input changes a screen's state, and drawing
//! only reads it.
//!
//! This is part of the `sweepers` command and has no interface of its own. It touches nothing of
//! its process: the terminal comes in as a [`Device`], and the rest as a `Platform`.
#![doc(hidden)]

mod abilities;
mod args;
mod cells;
mod coach;
mod dialog;
mod event_loop;
mod form;
mod frontend;
mod game;
mod home;
mod keys;
mod look;
mod pacing;
mod playback;
mod players;
#[cfg(test)]
mod tests;
mod theme;
mod ui;
mod widgets;
mod world;

pub use abilities::Abilities;
pub use args::{CommonFlags, Preferences};
pub use home::start_screen;
pub use keys::Keymap;
pub use theme::{Theme, ThemeName};
pub use ui::{Device, Input, Look, Quit, Ui};
