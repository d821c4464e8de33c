//! An SSH visitor at a chosen address.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use russh::client::{self, Handle, Msg};
use russh::{Channel, ChannelMsg};
use tokio::net::TcpSocket;

use crate::load::ssh::Trusting;

pub struct Terminal {
    pub channel: Channel<Msg>,
    _session: Handle<Trusting>,
}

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
        let mut session = client::connect_stream(Arc::default(), stream, Trusting).await?;
        let login = format!("guest+{:020x}", rand::random::<u128>() >> 48);
        ensure!(
            session.authenticate_none(login).await?.success(),
            "the login failed"
        );
        let channel = session.channel_open_session().await?;
        channel
            .request_pty(false, "xterm-256color", window.0, window.1, 0, 0, &[])
            .await?;
        channel.exec(false, command).await?;
        Ok(Self {
            channel,
            _session: session,
        })
    }

    /// Waits for the next output.
    pub async fn read(&mut self) -> Result<()> {
        while !matches!(
            self.channel.wait().await.context("the gateway hung up")?,
            ChannelMsg::Data { .. }
        ) {}
        Ok(())
    }

    /// Reads until the visit ends.
    pub async fn read_all(&mut self) {
        while self.read().await.is_ok() {}
    }
}
