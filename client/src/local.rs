//! A server inside the client, for local games and for hosting.

use std::fs;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use futures_util::future::BoxFuture;
use sweepers_api::{Address, Client};
use sweepers_game::RoomName;
use sweepers_gateway::{Gateway, Limits, Setup};
use sweepers_play::invitation::{Doors, Entrance};
use sweepers_play::platform::{LocalServer, ServerPurpose};
use sweepers_server::operations::bind;
use sweepers_server::{Config, Server, StoreError};

use crate::gateway;
use crate::profile::{Profile, new_secret};

/// In the data folder.
const LOCAL_DATABASE: &str = "local.db";
const HOSTED_DATABASE: &str = "host.db";
/// How many local games at once have a database. Further ones are kept in memory.
const GAMES_AT_ONCE: u32 = 8;
const LOOPBACK: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), 0);

pub struct EmbeddedServer {
    /// `None` if it is another running client's.
    server: Option<Server>,
    address: SocketAddr,
    /// The database, which is also the stem of the notes beside it.
    path: Option<PathBuf>,
    /// Whether another game has the usual database.
    is_spare: bool,
    entrance: Option<Entrance>,
    gateway: Option<Gateway>,
}

fn is_in_use(error: &anyhow::Error) -> bool {
    matches!(error.downcast_ref(), Some(StoreError::InUse))
}

/// Whether a game was ever hosted from the data folder `data`.
pub fn has_hosted(data: &Path) -> bool {
    data.join(HOSTED_DATABASE).exists()
}

fn private_database(data: &Path, number: u32) -> PathBuf {
    data.join(if number == 1 { LOCAL_DATABASE.to_owned() } else { format!("local-{number}.db") })
}

/// The numbers of the further databases of private games that there are.
pub fn spares(data: &Path) -> Vec<u32> {
    (2..=GAMES_AT_ONCE).filter(|&number| private_database(data, number).exists()).collect()
}

impl EmbeddedServer {
    pub async fn start_for(purpose: ServerPurpose, profile: &Profile) -> Result<Self> {
        let data = &profile.data;
        match purpose {
            ServerPurpose::PrivateGames => Self::private(data).await,
            ServerPurpose::Friends(doors) => Self::for_friends(doors, profile).await,
            ServerPurpose::PrivateArchive => Self::reader(data.join(LOCAL_DATABASE)).await,
            ServerPurpose::SpareArchive(number) => Self::reader(private_database(data, number)).await,
            ServerPurpose::HostedArchive => Self::reader(data.join(HOSTED_DATABASE)).await,
        }
    }

    fn at(address: SocketAddr, path: Option<PathBuf>) -> Self {
        Self { server: None, address, path, is_spare: false, entrance: None, gateway: None }
    }

    async fn start(listen: SocketAddr, path: Option<PathBuf>, gateway_token: Option<String>) -> Result<Self> {
        let db = path
            .as_ref()
            .map_or(Some(":memory:"), |path| path.to_str())
            .context("the data folder's name is not UTF-8")?;
        let mut config = Config::new(listen, db);
        (config.limits.rate_limit, config.gateway_token) = (listen != LOOPBACK, gateway_token);
        let server = Server::start(config).await?;
        let mut address = server.address();
        if address.ip().is_unspecified() {
            address.set_ip(if address.is_ipv4() {
                Ipv4Addr::LOCALHOST.into()
            } else {
                Ipv6Addr::LOCALHOST.into()
            });
        }
        let local = Self { server: Some(server), ..Self::at(address, path) };
        local.write_note("address", &address.to_string());
        Ok(local)
    }

    /// Hosting goes on without a gateway that cannot start.
    async fn for_friends(mut doors: Doors, profile: &Profile) -> Result<Self> {
        let gateway_token = Some(new_secret());
        let mut local =
            Self::start(doors.listen, Some(profile.data.join(HOSTED_DATABASE)), gateway_token.clone())
                .await?;
        let (server, mut ssh_failure) = (Client::new(&local.address.into(), None)?, None);
        if let Some(listen) = doors.ssh_listen {
            let started = bind(listen).and_then(|listener| {
                let port = listener.local_addr()?.port();
                let public_address = doors.public_address.as_ref().map(|public| public.with_port(port));
                let setup = Setup { server, gateway_token, public_address, limits: Limits::default() };
                gateway::start(listener, &gateway::usual_folder(profile), setup)
            });
            match started {
                Ok(gateway) => local.gateway = Some(gateway),
                Err(error) => ssh_failure = Some(sweepers_play::trouble::error(&error)),
            }
        }
        doors.listen.set_port(local.address.port());
        doors.ssh_listen = local.gateway.as_ref().map(Gateway::address);
        let interfaces = if_addrs::get_if_addrs().unwrap_or_default().into_iter();
        let networks =
            interfaces.filter(|it| !it.is_loopback() && !it.is_link_local()).map(|it| (it.ip(), it.name));
        Ok(Self { entrance: Some(Entrance { doors, ssh_failure, networks: networks.collect() }), ..local })
    }

    /// For one person's games, on the first database that no other game is using.
    async fn private(data: &Path) -> Result<Self> {
        for number in 1..=GAMES_AT_ONCE {
            match Self::start(LOOPBACK, Some(private_database(data, number)), None).await {
                Err(error) if is_in_use(&error) => {}
                started => return started.map(|local| Self { is_spare: number > 1, ..local }),
            }
        }
        Ok(Self { is_spare: true, ..Self::start(LOOPBACK, None, None).await? })
    }

    /// For reading a database's scores and replays, through the game that has it open if one does.
    async fn reader(path: PathBuf) -> Result<Self> {
        match Self::start(LOOPBACK, Some(path.clone()), None).await {
            Err(error) if is_in_use(&error) => {
                let address = fs::read_to_string(path.with_extension("address"))
                    .ok()
                    .and_then(|text| text.parse().ok());
                Ok(Self::at(address.ok_or(error)?, Some(path)))
            }
            started => started,
        }
    }

    /// A note that cannot be written costs only a convenience.
    fn write_note(&self, kind: &str, text: &str) {
        self.path.iter().for_each(|path| _ = fs::write(path.with_extension(kind), text));
    }
}

impl LocalServer for EmbeddedServer {
    fn address(&self) -> Address {
        self.address.into()
    }

    fn entrance(&self) -> Option<Entrance> {
        self.entrance.clone()
    }

    fn token_key(&self) -> &str {
        self.path.as_ref().and_then(|path| path.file_stem()?.to_str()).unwrap_or("local")
    }

    fn is_spare(&self) -> bool {
        self.is_spare
    }

    fn solo_room(&self) -> Option<RoomName> {
        RoomName::new(&fs::read_to_string(self.path.as_ref()?.with_extension("solo")).ok()?).ok()
    }

    fn set_solo_room(&self, room: &RoomName) {
        self.write_note("solo", room.as_str());
    }

    fn stop(self: Box<Self>) -> BoxFuture<'static, ()> {
        Box::pin(async {
            if let Some(gateway) = self.gateway {
                gateway.stop("the host has left; the game goes on when they host again").await;
            }
            if let Some(server) = self.server {
                server.stop().await;
            }
        })
    }
}
