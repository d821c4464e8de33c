//! The WebSocket connection that the players of both peers use.

use anyhow::{Context, Result};
use futures_util::StreamExt;
use tokio::net::TcpStream;
use tokio_tungstenite::tungstenite::Bytes;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream, connect_async_with_config};

/// This is far smaller than the default, since a run opens thousands of sockets.
const READ_BUFFER_BYTES: usize = 4_096;

pub type WebSocket = WebSocketStream<MaybeTlsStream<TcpStream>>;

pub async fn connect(url: String) -> Result<WebSocket> {
    let config = WebSocketConfig::default().read_buffer_size(READ_BUFFER_BYTES);
    let disable_nagle = true;
    let (socket, _) = connect_async_with_config(url, Some(config), disable_nagle).await?;
    Ok(socket)
}

/// Waits for the next message. This is cancel-safe.
pub async fn receive(socket: &mut WebSocket) -> Result<Bytes> {
    let message = socket.next().await.context("the peer hung up")??;
    Ok(message.into_data())
}
