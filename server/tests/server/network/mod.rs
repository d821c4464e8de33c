//! The layers under the game's calls: gRPC, TLS and heartbeats.

pub mod heartbeats;
mod protocol;
mod tls;
