//! Invitations, which are the links and commands with which friends join a game, and the addresses
//! of a hosted game that they are made from.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use sweepers_api::{Address, DEFAULT_PORT};
use sweepers_game::RoomName;

/// The port that `ssh` uses unless it is given another.
const STANDARD_SSH_PORT: u16 = 22;

/// The ways in which friends can join a game. There is at least one command.
#[derive(Clone, Debug)]
pub struct Invitation {
    /// It is empty if the page's address is not known.
    pub links: Vec<JoinLink>,
    pub commands: Vec<JoinCommand>,
}

/// One link that joins a game in a browser.
#[derive(Clone, Debug)]
pub struct JoinLink {
    pub url: String,
    /// The name of the network on which the link works, if it does not work everywhere.
    pub network: Option<String>,
}

/// One command that joins a game.
#[derive(Clone, Debug)]
pub struct JoinCommand {
    pub command: String,
    /// The name of the network on which the command works, if it does not work everywhere.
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

    /// Listens on `listen`, with SSH on the same interfaces. If the system is to choose the game's
    /// port, it chooses SSH's too.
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

/// Where a hosted game really listens, once its ports are open.
#[derive(Clone, Debug)]
pub struct BoundAddrs {
    pub listen_addrs: ListenAddrs,
    /// Why there is no SSH, although it was asked for.
    pub ssh_failure: Option<String>,
    /// The machine's addresses on its networks, each with the network's name.
    pub networks: Vec<(IpAddr, String)>,
}

impl Invitation {
    /// An invitation with a single command, which works everywhere.
    pub fn by(command: String) -> Self {
        Self {
            links: Vec::new(),
            commands: vec![JoinCommand {
                command,
                network: None,
            }],
        }
    }

    /// The links and commands that show the same room on a projector.
    pub fn for_projector(&self) -> Self {
        let mut ways = self.clone();
        for link in &mut ways.links {
            link.url = link.url.replacen("/room/", "/screen/", 1);
        }
        for way in &mut ways.commands {
            way.command = way.command.replacen(" join", " screen", 1);
        }
        ways
    }

    /// Adds a link that works everywhere, if there is one.
    pub fn with_link(mut self, url: Option<String>) -> Self {
        self.links
            .extend(url.map(|url| JoinLink { url, network: None }));
        self
    }
}

/// The links and then the commands, one on each line.
impl fmt::Display for Invitation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let links = self.links.iter().map(|link| link.url.as_str());
        let commands = self.commands.iter().map(|way| way.command.as_str());
        f.write_str(&Vec::from_iter(links.chain(commands)).join("\n"))
    }
}

impl BoundAddrs {
    /// The invitation to a room of the hosted game.
    pub fn invitation(&self, room: &RoomName) -> Invitation {
        let links = self.links(|address| room_link(address, Some(room)));
        let commands = self.commands(
            |address| ssh_line(&address.with_room(room.clone())),
            |address| join_line(&address.with_room(room.clone())),
        );
        Invitation { links, commands }
    }

    /// The invitation to the host's world. The `secret` goes where an address has its room's name.
    pub fn invitation_to_world(&self, secret: Option<RoomName>) -> Invitation {
        let with_secret = |address: &Address| match &secret {
            Some(secret) => address.with_room(secret.clone()),
            None => address.clone(),
        };
        let commands = self.commands(
            |address| ssh_world_line(&with_secret(address)),
            |address| world_line(&with_secret(address)),
        );
        let links = self.links(|address| world_link(address, secret.as_ref()));
        Invitation { links, commands }
    }

    /// Makes a link for each address at which the page can be reached.
    fn links(&self, link: impl Fn(&Address) -> String) -> Vec<JoinLink> {
        let public_address = self.listen_addrs.public_address.clone();
        self.reachable_at(self.listen_addrs.listen, public_address)
            .into_iter()
            .map(|(address, network)| JoinLink {
                url: link(&address),
                network,
            })
            .collect()
    }

    /// Makes a command for each address at which the game can be reached. SSH comes first, since it
    /// needs nothing installed.
    fn commands(
        &self,
        ssh_command: impl Fn(&Address) -> String,
        client_command: impl Fn(&Address) -> String,
    ) -> Vec<JoinCommand> {
        let ListenAddrs {
            listen,
            ssh_listen,
            public_address,
            ..
        } = &self.listen_addrs;
        let mut ways = Vec::new();
        if let Some(ssh_listen) = *ssh_listen {
            let public_ssh = public_address
                .as_ref()
                .map(|public| public.with_port(ssh_listen.port()));
            for (address, network) in self.reachable_at(ssh_listen, public_ssh) {
                let command = ssh_command(&address);
                ways.push(JoinCommand { command, network });
            }
        }
        for (address, network) in self.reachable_at(*listen, public_address.clone()) {
            let command = client_command(&address);
            ways.push(JoinCommand { command, network });
        }
        ways
    }

    /// The addresses at which friends reach a port. That is the `public` one if there is one. A
    /// port that is open on every interface has an address on each network, with that network's
    /// name.
    fn reachable_at(
        &self,
        listen: SocketAddr,
        public: Option<Address>,
    ) -> Vec<(Address, Option<String>)> {
        if let Some(public) = public {
            return vec![(public, None)];
        }
        let address_on = |ip: IpAddr| Address::from(SocketAddr::new(ip, listen.port()));
        if !listen.ip().is_unspecified() {
            return vec![(address_on(listen.ip()), None)];
        }
        let mut addresses: Vec<_> = self
            .networks
            .iter()
            .filter(|(ip, _)| ip.is_ipv4() == listen.is_ipv4())
            .map(|(ip, name)| (address_on(*ip), Some(name.clone())))
            .collect();
        if addresses.is_empty() {
            addresses.push((
                address_on(Ipv4Addr::LOCALHOST.into()),
                Some("this machine is on no network".to_owned()),
            ));
        }
        addresses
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

/// Where a hosted game and its SSH gateway listen. It displays as a sentence that tells the host
/// who can reach them.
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

/// Quotes an IPv6 address, because a shell would take its brackets for a pattern.
fn quoted(address: &str) -> String {
    if address.contains('[') {
        format!("\"{address}\"")
    } else {
        address.to_owned()
    }
}

/// The link that joins `room`, or else the lobby, on the page that `server` serves.
pub fn room_link(server: &Address, room: Option<&RoomName>) -> String {
    let room = room.cloned().unwrap_or_else(RoomName::lobby);
    format!("{}/room/{room}", server.page_url())
}

/// The link that enters the world of `server`, with the secret that a hosted one needs.
pub fn world_link(server: &Address, secret: Option<&RoomName>) -> String {
    match secret {
        Some(secret) => format!("{}/world/{secret}", server.page_url()),
        None => format!("{}/world", server.page_url()),
    }
}

/// The command that joins the room at `address`.
pub fn join_line(address: &Address) -> String {
    format!("sweepers join {}", quoted(&address.to_string()))
}

/// The command that enters the world at `address`.
pub fn world_line(address: &Address) -> String {
    format!("sweepers world {}", quoted(&address.to_string()))
}

/// The command that enters the world through the gateway at `address`.
pub fn ssh_world_line(address: &Address) -> String {
    ssh_command(address, "world")
}

/// The command that accepts a challenge. `address` has the replay's id in place of a room.
pub fn challenge_line(address: &Address) -> String {
    format!("sweepers challenge {}", quoted(&address.to_string()))
}

/// As [`challenge_line`], through the gateway at `address`.
pub fn ssh_challenge_line(address: &Address) -> String {
    ssh_command(address, "challenge")
}

/// The command that joins a room through the gateway at `address`.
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

/// The arguments of `ssh` that name a host and its port. `login` is empty, or ends in `@`.
pub fn ssh_destination(address: &Address, login: &str) -> String {
    match address.host_and_port() {
        (host, STANDARD_SSH_PORT) => format!("{login}{host}"),
        (host, port) => format!("-p {port} {login}{host}"),
    }
}
