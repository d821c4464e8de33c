//! Everything that is sent to a visitor: text in line mode, and the frames of a screen.
//!
//! [`RemoteTerminal`] paints a frame, `diff` finds the cells that have changed, `ansi` encodes
//! them, and [`outbox`] queues the bytes for the SSH channel.

mod ansi;
mod diff;
pub mod outbox;
mod terminal;

pub use diff::BufferPool;
pub use outbox::{OutputChunk, TextWriter};
pub use terminal::{RemoteTerminal, WindowState};
