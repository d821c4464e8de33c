//! What the server keeps for a player beyond one room, and how it is erased.

mod daily;
mod erasure;
mod high_scores;
mod matchmaking;
mod shared_tags;
mod statistics;
