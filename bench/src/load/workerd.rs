//! A player of the peer on workerd.

use std::net::SocketAddr;

use anyhow::{Context, Result};
use futures_util::{SinkExt, StreamExt};
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;

use super::workload::{Board, Moves};

/// Returns once the board has arrived. The future then plays, and reports opened cells.
pub async fn connect<Saw: FnMut(u32)>(
    server: SocketAddr,
    (room, Board { width, height }): (&str, Board),
    seat: Option<u32>,
    mut moves: Moves,
    mut saw: Saw,
) -> Result<impl Future<Output = Result<()>> + use<Saw>> {
    let seat = seat.map(|seat| format!("&seat={seat}")).unwrap_or_default();
    let url = format!("ws://{server}/{room}?width={width}&height={height}{seat}");
    let config = WebSocketConfig::default().read_buffer_size(4_096);
    let (mut socket, _) =
        tokio_tungstenite::connect_async_with_config(url, Some(config), true).await?;
    socket.next().await.context("the peer hung up")??;
    Ok(async move {
        loop {
            tokio::select! {
                Some((x, y)) = moves.recv() => socket.send(Message::text(format!("[{x},{y}]"))).await?,
                message = socket.next() => {
                    // An acknowledgement is a single number.
                    let message = message.context("the peer hung up")??.into_data();
                    if let Ok([cell, ..]) = serde_json::from_slice::<[u32; 4]>(&message) {
                        saw(cell);
                    }
                }
            }
        }
    })
}
