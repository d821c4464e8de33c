//! Events, and how they change a room.
//!
//! Once a room has been set up, play changes it only through events. The same code applies them
//! during play and when a room is rebuilt from its stored log, so both give the same room.

mod apply;
mod changes;
mod erasure;
mod event;
mod seat_return;

pub use changes::Changes;
pub(crate) use event::Event;
pub use event::Step;
