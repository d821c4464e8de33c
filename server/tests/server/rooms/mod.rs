//! Playing in a room: its calls, feeds, game modes and replays.

mod bots;
mod calls;
mod coach;
mod contests;
mod evening;
mod feeds;
mod listing;
mod referees;
mod replays;
