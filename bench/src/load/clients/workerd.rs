//! A player of the peer that runs on workerd. It sends and receives JSON over a WebSocket.

use std::net::SocketAddr;

use anyhow::Result;
use futures_util::SinkExt;
use tokio_tungstenite::tungstenite::Message;

use super::{MoveReceiver, websocket};
use crate::load::board::StripedBoard;

/// Joins a room, as a spectator if `seat` is `None`, and waits for its board. The returned future
/// then plays `moves` and reports opened cells.
pub async fn connect<OnOpened: FnMut(u32)>(
    server: SocketAddr,
    room: &str,
    board: StripedBoard,
    seat: Option<u32>,
    mut moves: MoveReceiver,
    mut on_opened: OnOpened,
) -> Result<impl Future<Output = Result<()>> + use<OnOpened>> {
    let StripedBoard { width, height } = board;
    let mut url = format!("ws://{server}/{room}?width={width}&height={height}");
    if let Some(seat) = seat {
        url += &format!("&seat={seat}");
    }
    let mut socket = websocket::connect(url).await?;
    // The first message is the board.
    websocket::receive(&mut socket).await?;
    Ok(async move {
        loop {
            tokio::select! {
                Some((x, y)) = moves.recv() => {
                    socket.send(Message::text(format!("[{x},{y}]"))).await?;
                }
                message = websocket::receive(&mut socket) => {
                    // An update is four numbers. An acknowledgement is one, and is skipped.
                    if let Ok([cell, ..]) = serde_json::from_slice::<[u32; 4]>(&message?) {
                        on_opened(cell);
                    }
                }
            }
        }
    })
}
