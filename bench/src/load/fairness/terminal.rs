//! An SSH visitor who connects from a chosen address, and only notices when output arrives.

use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use anyhow::{Context, Result};
use russh::ChannelMsg;
use tokio::net::TcpSocket;
use tokio::time::timeout;

use crate::load::clients::ssh::SshSession;

pub struct Terminal(SshSession);

impl Terminal {
    /// Logs in as a new guest, and runs `command` in a window of this many columns and rows.
    pub async fn open(
        gateway: SocketAddr,
        from: Ipv4Addr,
        window: (u32, u32),
        command: &str,
    ) -> Result<Self> {
        let socket = TcpSocket::new_v4()?;
        socket.bind((from, 0).into())?;
        let stream = socket.connect(gateway).await?;
        stream.set_nodelay(true)?;
        let session = SshSession::open(stream, "guest", window, command).await?;
        Ok(Self(session))
    }

    pub async fn press(&self, key: &'static str) -> Result<()> {
        Ok(self.0.channel.data_bytes(key).await?)
    }

    pub async fn resize(&self, (columns, rows): (u32, u32)) -> Result<()> {
        Ok(self.0.channel.window_change(columns, rows, 0, 0).await?)
    }

    pub async fn wait_for_output(&mut self) -> Result<()> {
        loop {
            let message = self.0.channel.wait().await.context("the gateway hung up")?;
            if matches!(message, ChannelMsg::Data { .. }) {
                return Ok(());
            }
        }
    }

    /// Discards output until the visit ends.
    pub async fn drain(&mut self) {
        while self.wait_for_output().await.is_ok() {}
    }

    /// Discards output for this long, or until the visit ends.
    pub async fn drain_for(&mut self, duration: Duration) {
        _ = timeout(duration, self.drain()).await;
    }
}
