//! Playing in a room: its calls, feeds, game modes and replays.

mod calls;
mod contests;
mod feeds;
mod listing;
mod referees;
mod replays;
