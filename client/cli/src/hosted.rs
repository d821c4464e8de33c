//! The server that `sweepers host` runs inside the client, with its SSH gateway.

use std::fs;
use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::Path;

use anyhow::{Context, Result};
use futures_util::future::BoxFuture;
use sweepers_api::{Address, Client};
use sweepers_core::platform::LocalServer;
use sweepers_core::room::invitation::{BoundAddrs, ListenAddrs};
use sweepers_game::RoomName;
use sweepers_server::operations::{bind, random_invitation};
use sweepers_server::{Access, Config, DbError, Server};
use sweepers_ssh::{Gateway, Limits, Setup};

use crate::gateway_folder;
use crate::profile::{Profile, new_secret, read_or_make};

/// In the data folder.
const DATABASE: &str = "host.db";
const INVITATION_FILE: &str = "host.invitation";
/// Where the running server listens, for another window that wants its scores.
const ADDRESS_FILE: &str = "host.address";
/// What the host's token is filed under.
const TOKEN_KEY: &str = "host";
/// Five words of three letters, with their hyphens.
const SHORTEST_INVITATION: usize = 19;

pub struct HostedServer {
    /// `None` if another window runs it.
    server: Option<Server>,
    address: SocketAddr,
    /// `None` for a game that is open to everybody.
    invitation: Option<RoomName>,
    bound_addrs: Option<BoundAddrs>,
    gateway: Option<Gateway>,
}

/// Whether a game was ever hosted from the data folder `data`.
pub fn has_hosted(data: &Path) -> bool {
    data.join(DATABASE).exists()
}

/// It is made the first time, and is the same from then on.
fn read_invitation(data: &Path) -> Result<RoomName> {
    let path = data.join(INVITATION_FILE);
    let make = || {
        Ok(format!(
            "{}\n",
            random_invitation().map_err(io::Error::other)?
        ))
    };
    let text =
        read_or_make(&path, make).with_context(|| format!("cannot use {}", path.display()))?;
    let invitation = RoomName::new(text.trim())
        .ok()
        .filter(|it| it.as_str().len() >= SHORTEST_INVITATION);
    invitation.with_context(|| {
        format!(
            "{} is damaged; delete it to get a new invitation",
            path.display()
        )
    })
}

impl HostedServer {
    /// Hosting goes on without a gateway that cannot start.
    pub async fn for_friends(mut listen_addrs: ListenAddrs, profile: &Profile) -> Result<Self> {
        let invitation = if listen_addrs.is_open {
            None
        } else {
            Some(read_invitation(&profile.data)?)
        };
        let gateway_token = Some(new_secret());
        let mut hosted = Self::start(
            &profile.data,
            listen_addrs.listen,
            invitation,
            gateway_token.clone(),
        )
        .await?;
        let mut ssh_failure = None;
        if let Some(listen) = listen_addrs.ssh_listen {
            let started = bind(listen).and_then(|listener| {
                let server = Client::new(&hosted.address.into(), None)?;
                let port = listener.local_addr()?.port();
                let public_address = listen_addrs
                    .public_address
                    .as_ref()
                    .map(|public| public.with_port(port));
                let setup = Setup {
                    server,
                    gateway_token,
                    public_address,
                    limits: Limits::default(),
                };
                gateway_folder::start(listener, &gateway_folder::usual_folder(profile), setup)
            });
            match started {
                Ok(gateway) => hosted.gateway = Some(gateway),
                Err(error) => ssh_failure = Some(sweepers_core::text::error_text::error(&error)),
            }
        }
        listen_addrs.listen.set_port(hosted.address.port());
        listen_addrs.ssh_listen = hosted.gateway.as_ref().map(Gateway::address);
        let interfaces = if_addrs::get_if_addrs().unwrap_or_default().into_iter();
        let networks = interfaces
            .filter(|it| !it.is_loopback() && !it.is_link_local())
            .map(|it| (it.ip(), it.name));
        Ok(Self {
            bound_addrs: Some(BoundAddrs {
                listen_addrs,
                ssh_failure,
                networks: networks.collect(),
            }),
            ..hosted
        })
    }

    /// For reading the scores and replays, through the window that is hosting if one is.
    pub async fn for_reading(data: &Path) -> Result<Self> {
        let invitation = Some(read_invitation(data)?);
        match Self::start(
            data,
            (Ipv4Addr::LOCALHOST, 0).into(),
            invitation.clone(),
            None,
        )
        .await
        {
            Err(error) if matches!(error.downcast_ref(), Some(DbError::InUse)) => {
                let address = sweepers_limits::read_small_text(&data.join(ADDRESS_FILE))
                    .ok()
                    .and_then(|it| it.parse().ok());
                Ok(Self {
                    server: None,
                    address: address.ok_or(error)?,
                    invitation,
                    bound_addrs: None,
                    gateway: None,
                })
            }
            started => started,
        }
    }

    async fn start(
        data: &Path,
        listen: SocketAddr,
        invitation: Option<RoomName>,
        gateway_token: Option<String>,
    ) -> Result<Self> {
        let path = data.join(DATABASE);
        let mut config = Config::new(
            listen,
            path.to_str()
                .context("the data folder's name is not UTF-8")?,
        );
        config.access = invitation.clone().map_or(Access::Open, Access::Invitation);
        config.gateway_token = gateway_token;
        let server = Server::start(config).await?;
        let mut address = server.address();
        if address.ip().is_unspecified() {
            address.set_ip(if address.is_ipv4() {
                Ipv4Addr::LOCALHOST.into()
            } else {
                Ipv6Addr::LOCALHOST.into()
            });
        }
        // Without this note, only that other window's look at the scores fails.
        _ = fs::write(data.join(ADDRESS_FILE), address.to_string());
        Ok(Self {
            server: Some(server),
            address,
            invitation,
            bound_addrs: None,
            gateway: None,
        })
    }
}

impl LocalServer for HostedServer {
    fn address(&self) -> Address {
        self.address.into()
    }

    fn bound_addrs(&self) -> Option<BoundAddrs> {
        self.bound_addrs.clone()
    }

    fn token_key(&self) -> &str {
        TOKEN_KEY
    }

    fn invitation(&self) -> Option<RoomName> {
        self.invitation.clone()
    }

    fn stop(self: Box<Self>) -> BoxFuture<'static, ()> {
        Box::pin(async {
            if let Some(gateway) = self.gateway {
                gateway
                    .stop("the host has left; the game goes on when they host again")
                    .await;
            }
            if let Some(server) = self.server {
                server.stop().await;
            }
        })
    }
}
