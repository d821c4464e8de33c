//! Simulated players, with one module for the protocol of each kind of server.
//!
//! Each one takes the cells to open from a [`MoveReceiver`]. It calls `on_opened` with the index,
//! in reading order, of each open cell that the server shows to it.

pub mod colyseus;
pub mod grpc;
pub mod grpc_web;
pub mod ssh;
pub mod sweepers;
mod websocket;
pub mod workerd;

use tokio::sync::mpsc;

/// How many clients connect, or create a room, at the same time.
pub const CONCURRENT_CONNECTS: usize = 32;

/// Tells one player the column and row of each cell to open.
pub type MoveSender = mpsc::Sender<(u32, u32)>;
pub type MoveReceiver = mpsc::Receiver<(u32, u32)>;
