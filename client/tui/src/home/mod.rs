//! The home screen, which the client shows when it is started without a command, and the menus that
//! it leads to.

mod archive;
mod join;
mod screen;
mod server;
mod settings;
mod start;

pub use start::start_screen;
#[cfg(test)]
pub use {screen::Home, start::FIRST_GAME};
