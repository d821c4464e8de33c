//! The lines that let friends in.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use sweepers_api::Address;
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

impl Invitation {
    pub fn to(address: &Address) -> Self {
        Self(vec![WayIn { command: join_line(address), network: None }])
    }

    /// To a room on this machine, which listens on `listen` and is on `networks`.
    pub fn to_this_machine(listen: SocketAddr, room: &RoomName, networks: Vec<(IpAddr, String)>) -> Self {
        let way = |ip: IpAddr, network| WayIn {
            command: join_line(&Address::from(SocketAddr::new(ip, listen.port())).with_room(room.clone())),
            network,
        };
        if !listen.ip().is_unspecified() {
            return Self(vec![way(listen.ip(), None)]);
        }
        let usable = networks.into_iter().filter(|(ip, _)| ip.is_ipv4() == listen.is_ipv4());
        let mut ways: Vec<_> = usable.map(|(ip, name)| way(ip, Some(name))).collect();
        if ways.is_empty() {
            ways.push(way(Ipv4Addr::LOCALHOST.into(), Some("this machine is on no network".to_owned())));
        }
        Self(ways)
    }
}

/// Where a hosted game listens. It displays as a sentence on who can reach it.
#[derive(Clone, Copy, Debug)]
pub struct Exposure(pub SocketAddr);

impl fmt::Display for Exposure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let who = if self.0.ip().is_loopback() {
            "Only this machine can"
        } else {
            "Anyone on your network can now"
        };
        write!(f, "{who} reach this game, on port {}.", self.0.port())
    }
}

pub fn join_line(address: &Address) -> String {
    // A shell would take the brackets of an IPv6 address for a pattern.
    let quote = if address.server().contains('[') { "\"" } else { "" };
    format!("sweepers join {quote}{address}{quote}")
}
