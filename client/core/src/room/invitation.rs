//! The lines that let friends in.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use sweepers_api::{Address, DEFAULT_PORT};
use sweepers_game::RoomName;

/// How friends get in. It has at least one way.
#[derive(Clone, Debug)]
pub struct Invitation(pub Vec<WayIn>);

#[derive(Clone, Debug)]
pub struct WayIn {
    /// What to type.
    pub command: String,
    /// Where that works, if it does not everywhere.
    pub network: Option<String>,
}

/// Where a hosted game is asked to listen.
#[derive(Clone, Debug)]
pub struct ListenAddrs {
    pub listen: SocketAddr,
    pub ssh_listen: Option<SocketAddr>,
    /// What friends are told to join, if they come through a tunnel or a forwarded port.
    pub public_address: Option<Address>,
    /// Lets in everybody, and not only those who have the invitation.
    pub is_open: bool,
}

impl ListenAddrs {
    pub const USUAL_LISTEN: SocketAddr =
        SocketAddr::new(IpAddr::V4(Ipv4Addr::UNSPECIFIED), DEFAULT_PORT);
    pub const USUAL_SSH_PORT: u16 = 2222;

    /// With SSH on the same interfaces. If the one port is left to the system, so is the other.
    pub fn at(listen: SocketAddr) -> Self {
        let ssh_port = if listen.port() == 0 {
            0
        } else {
            Self::USUAL_SSH_PORT
        };
        Self {
            listen,
            ssh_listen: Some(SocketAddr::new(listen.ip(), ssh_port)),
            public_address: None,
            is_open: false,
        }
    }
}

/// The doors that a hosted game got.
#[derive(Clone, Debug)]
pub struct BoundAddrs {
    pub listen_addrs: ListenAddrs,
    /// Why there is no SSH, although it was asked for.
    pub ssh_failure: Option<String>,
    /// The machine's addresses on its networks, each with the network's name.
    pub networks: Vec<(IpAddr, String)>,
}

impl Invitation {
    /// One that works everywhere.
    pub fn by(command: String) -> Self {
        Self(vec![WayIn {
            command,
            network: None,
        }])
    }
}

impl BoundAddrs {
    pub fn invitation(&self, room: &RoomName) -> Invitation {
        self.ways(
            |at| ssh_line(&at.with_room(room.clone())),
            |at| join_line(&at.with_room(room.clone())),
        )
    }

    /// The `secret` stands where an address has its room.
    pub fn invitation_to_world(&self, secret: Option<RoomName>) -> Invitation {
        let with_secret = |at: &Address| {
            secret
                .clone()
                .map_or(at.clone(), |secret| at.with_room(secret))
        };
        self.ways(
            |at| ssh_world_line(&with_secret(at)),
            |at| world_line(&with_secret(at)),
        )
    }

    /// SSH comes first, since it needs nothing installed.
    fn ways(
        &self,
        by_ssh: impl Fn(&Address) -> String,
        installed: impl Fn(&Address) -> String,
    ) -> Invitation {
        let ListenAddrs {
            listen,
            ssh_listen,
            public_address,
            ..
        } = &self.listen_addrs;
        let ways =
            |listen: SocketAddr, public: Option<Address>, line: &dyn Fn(&Address) -> String| {
                let places =
                    public.map_or_else(|| self.places(listen), |address| vec![(address, None)]);
                Vec::from_iter(places.into_iter().map(|(address, network)| WayIn {
                    command: line(&address),
                    network,
                }))
            };
        let public_ssh = |ssh: SocketAddr| {
            public_address
                .as_ref()
                .map(|public| public.with_port(ssh.port()))
        };
        let over_ssh = ssh_listen
            .iter()
            .flat_map(|&ssh| ways(ssh, public_ssh(ssh), &by_ssh));
        Invitation(
            over_ssh
                .chain(ways(*listen, public_address.clone(), &installed))
                .collect(),
        )
    }

    /// Where something that listens on `listen` is reached, each with its network if there is a choice.
    fn places(&self, listen: SocketAddr) -> Vec<(Address, Option<String>)> {
        let at = |ip: IpAddr| Address::from(SocketAddr::new(ip, listen.port()));
        if !listen.ip().is_unspecified() {
            return vec![(at(listen.ip()), None)];
        }
        let usable = self
            .networks
            .iter()
            .filter(|(ip, _)| ip.is_ipv4() == listen.is_ipv4());
        let mut places: Vec<_> = usable
            .map(|(ip, name)| (at(*ip), Some(name.clone())))
            .collect();
        if places.is_empty() {
            places.push((
                at(Ipv4Addr::LOCALHOST.into()),
                Some("this machine is on no network".to_owned()),
            ));
        }
        places
    }

    pub fn exposure(&self) -> Exposure {
        let ListenAddrs {
            listen,
            ssh_listen,
            is_open,
            ..
        } = self.listen_addrs;
        Exposure {
            listen,
            ssh_listen,
            is_open,
        }
    }
}

/// Where a hosted game listens, and its gateway. It displays as a sentence on who can reach them.
#[derive(Clone, Copy, Debug)]
pub struct Exposure {
    listen: SocketAddr,
    ssh_listen: Option<SocketAddr>,
    is_open: bool,
}

impl fmt::Display for Exposure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            listen,
            ssh_listen: ssh,
            is_open,
        } = *self;
        let is_private = listen.ip().is_loopback() && ssh.is_none_or(|ssh| ssh.ip().is_loopback());
        let who = match (is_private, is_open) {
            (true, _) => "Only this machine can",
            (false, true) => "Anyone on your network can now",
            (false, false) => "Only those with the invitation can",
        };
        let over_ssh = ssh
            .map(|ssh| format!(", and by SSH on {}", ssh.port()))
            .unwrap_or_default();
        write!(
            f,
            "{who} reach this game, on port {}{over_ssh}.",
            listen.port()
        )
    }
}

/// A shell would take the brackets of an IPv6 address for a pattern.
fn quoted(address: &str) -> String {
    if address.contains('[') {
        format!("\"{address}\"")
    } else {
        address.to_owned()
    }
}

pub fn join_line(address: &Address) -> String {
    format!("sweepers join {}", quoted(&address.to_string()))
}

pub fn world_line(address: &Address) -> String {
    format!("sweepers world {}", quoted(&address.to_string()))
}

pub fn ssh_world_line(address: &Address) -> String {
    ssh_command(address, "world")
}

/// The line that joins a room through the gateway at `address`.
pub fn ssh_line(address: &Address) -> String {
    ssh_command(address, "join")
}

fn ssh_command(address: &Address, command: &str) -> String {
    let room = address
        .room()
        .map(|room| format!(" /{room}"))
        .unwrap_or_default();
    format!("ssh -t {} {command}{room}", ssh_destination(address, ""))
}

/// `login` is empty, or ends in @.
pub fn ssh_destination(address: &Address, login: &str) -> String {
    match address.host_and_port() {
        (host, 22) => format!("{login}{host}"),
        (host, port) => format!("-p {port} {login}{host}"),
    }
}
