//! The layers under the game's calls: gRPC, TLS and heartbeats.

pub mod heartbeats;
mod page;
mod protocol;
mod tls;
