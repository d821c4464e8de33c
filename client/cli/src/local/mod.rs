//! Local games. All of a user's windows share one server, which runs in the background as tmux's
//! does. A window is one running `sweepers` command.
//!
//! The first window starts the server, and it ends a few seconds after the last one closes.
//! `client` is a window's side, `background` is the server's, and `folder` is how they find each
//! other.

mod background;
mod client;
mod folder;
mod import;
mod solo_rooms;

pub use background::serve;
pub use client::LocalGames;

/// The hidden command that runs the server.
pub const SERVER_COMMAND: &str = "local-server";
/// The line that the server prints once it accepts calls. Any other line is why it could not start.
const READY_LINE: &str = "ready";
/// The database of local games, in the data folder.
const DATABASE_FILE: &str = "local.db";
/// The player's token is stored under this key in place of a server's address, which changes.
const TOKEN_KEY: &str = "local";
