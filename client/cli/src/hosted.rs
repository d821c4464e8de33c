//! The server that `sweepers host` runs inside the client, with its SSH gateway.

use std::fs;
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::Path;

use anyhow::{Context, Result};
use futures_util::future::BoxFuture;
use sweepers_api::{Address, Client};
use sweepers_core::platform::LocalServer;
use sweepers_core::room::invitation::{BoundAddrs, ListenAddrs};
use sweepers_core::text::error_text;
use sweepers_game::RoomName;
use sweepers_server::operations::{bind, random_invitation};
use sweepers_server::{Access, Config, DbError, Server};
use sweepers_ssh::{Gateway, GatewayConfig, GatewayLimits, PageAddress};

use crate::gateway;
use crate::storage::{UserPaths, new_secret, read_or_create_secret};

/// This file and the next two are in the data folder.
const DATABASE_FILE: &str = "host.db";
/// Holds the secret that friends need to get in.
const INVITATION_FILE: &str = "host.invitation";
/// Holds the address of the running server, for another window that wants to read its scores.
const ADDRESS_FILE: &str = "host.address";
/// The host's token is stored under this key in place of a server's address, which may change.
const TOKEN_KEY: &str = "host";
/// The shortest invitation is five words of three letters, with hyphens between them.
const MIN_INVITATION_LENGTH: usize = 19;

pub struct HostedServer {
    /// `None` if another window runs it.
    server: Option<Server>,
    /// Where this machine reaches the server.
    address: SocketAddr,
    /// `None` for a game that is open to everybody.
    invitation: Option<RoomName>,
    /// Where friends reach it. `None` if it was opened only for reading.
    bound_addrs: Option<BoundAddrs>,
    gateway: Option<Gateway>,
}

/// Whether a game was ever hosted from this data folder.
pub fn has_hosted(data_dir: &Path) -> bool {
    data_dir.join(DATABASE_FILE).exists()
}

/// Returns this user's invitation, which is generated the first time and is the same from then on.
fn read_invitation(data_dir: &Path) -> Result<RoomName> {
    let path = data_dir.join(INVITATION_FILE);
    let generate = || {
        let invitation = random_invitation().map_err(io::Error::other)?;
        Ok(format!("{invitation}\n"))
    };
    let text = read_or_create_secret(&path, generate)
        .with_context(|| format!("cannot use {}", path.display()))?;
    let invitation = RoomName::new(text.trim())
        .ok()
        .filter(|name| name.as_str().len() >= MIN_INVITATION_LENGTH);
    invitation.with_context(|| {
        format!(
            "{} is damaged; delete it to get a new invitation",
            path.display()
        )
    })
}

/// The address and the name of each interface through which friends may reach this machine.
fn network_interfaces() -> Vec<(IpAddr, String)> {
    if_addrs::get_if_addrs()
        .unwrap_or_default()
        .into_iter()
        .filter(|interface| !interface.is_loopback() && !interface.is_link_local())
        .map(|interface| (interface.ip(), interface.name))
        .collect()
}

impl HostedServer {
    /// Starts the server and its SSH gateway. If the gateway cannot start, hosting goes on without
    /// it.
    pub async fn for_friends(mut listen_addrs: ListenAddrs, paths: &UserPaths) -> Result<Self> {
        let invitation = if listen_addrs.is_open {
            None
        } else {
            Some(read_invitation(&paths.data_dir)?)
        };
        let gateway_token = Some(new_secret());
        let mut hosted = Self::start(
            &paths.data_dir,
            Some(&listen_addrs),
            invitation,
            gateway_token.clone(),
        )
        .await?;
        let mut ssh_failure = None;
        if let Some(listen) = listen_addrs.ssh_listen {
            match hosted.start_gateway(listen, &listen_addrs, gateway_token, paths) {
                Ok(gateway) => hosted.gateway = Some(gateway),
                Err(error) => ssh_failure = Some(error_text::error(&error)),
            }
        }
        listen_addrs.listen.set_port(hosted.address.port());
        listen_addrs.ssh_listen = hosted.gateway.as_ref().map(Gateway::address);
        Ok(Self {
            bound_addrs: Some(BoundAddrs {
                listen_addrs,
                ssh_failure,
                networks: network_interfaces(),
            }),
            ..hosted
        })
    }

    fn start_gateway(
        &self,
        listen: SocketAddr,
        listen_addrs: &ListenAddrs,
        gateway_token: Option<String>,
        paths: &UserPaths,
    ) -> Result<Gateway> {
        let listener = bind(listen)?;
        let server = Client::new(&self.address.into(), None)?;
        let port = listener.local_addr()?.port();
        let public_address = listen_addrs.public_address.as_ref();
        let page_address = match public_address {
            Some(address) => PageAddress::Fixed(address.clone()),
            None if listen_addrs.listen.ip().is_unspecified() => PageAddress::SameHost {
                port: self.address.port(),
            },
            None => PageAddress::Fixed(self.address.into()),
        };
        let config = GatewayConfig {
            server,
            gateway_token,
            public_address: public_address.map(|address| address.with_port(port)),
            page_address: Some(page_address),
            limits: GatewayLimits::default(),
        };
        gateway::start(listener, &gateway::default_folder(paths), config)
    }

    /// Opens the hosted games to read their scores and replays. If another window is hosting, its
    /// server is used. Otherwise one is started on loopback.
    pub async fn for_reading(data_dir: &Path) -> Result<Self> {
        let invitation = Some(read_invitation(data_dir)?);
        match Self::start(data_dir, None, invitation.clone(), None).await {
            Err(error) if matches!(error.downcast_ref(), Some(DbError::InUse)) => {
                let text = sweepers_limits::read_small_text(&data_dir.join(ADDRESS_FILE));
                let address = text.ok().and_then(|text| text.parse().ok());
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

    /// Starts the server. Without `for_friends`, it listens on loopback and has no page.
    async fn start(
        data_dir: &Path,
        for_friends: Option<&ListenAddrs>,
        invitation: Option<RoomName>,
        gateway_token: Option<String>,
    ) -> Result<Self> {
        let path = data_dir.join(DATABASE_FILE);
        let database = path
            .to_str()
            .context("the data folder's name is not UTF-8")?;
        let mut config = Config::new((Ipv4Addr::LOCALHOST, 0).into(), database);
        match for_friends {
            Some(listen_addrs) => {
                config.listen = listen_addrs.listen;
                config.public_address = listen_addrs.public_address.clone();
            }
            None => config.switches.no_page = true,
        }
        config.access = invitation.clone().map_or(Access::Open, Access::Invitation);
        config.gateway_token = gateway_token;
        config.is_hosted = true;
        let server = Server::start(config).await?;
        let mut address = server.address();
        if address.ip().is_unspecified() {
            address.set_ip(if address.is_ipv4() {
                Ipv4Addr::LOCALHOST.into()
            } else {
                Ipv6Addr::LOCALHOST.into()
            });
        }
        // If this write fails, only another window's attempt to read the scores fails.
        _ = fs::write(data_dir.join(ADDRESS_FILE), address.to_string());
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
