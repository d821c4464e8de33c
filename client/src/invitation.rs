//! The lines that let friends in.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use sweepers_api::Address;
use sweepers_game::RoomName;

/// How friends get in: what to type, and on which network that works.
#[derive(Clone, Debug, Default)]
pub struct Invitation {
    pub lines: Vec<(String, String)>,
    /// Set when this client is the server.
    pub exposure: Option<String>,
}

impl Invitation {
    pub fn to(address: &Address) -> Self {
        Self { lines: vec![(join_line(address), String::new())], exposure: None }
    }

    pub fn for_host(listen: SocketAddr, room: &RoomName, public: Option<&Address>) -> Self {
        let line = |ip: IpAddr| {
            join_line(&Address::from(SocketAddr::new(ip, listen.port())).with_room(room.clone()))
        };
        let mut lines = match public {
            Some(address) => vec![(join_line(&address.with_room(room.clone())), String::new())],
            None if listen.ip().is_unspecified() => {
                let interfaces = if_addrs::get_if_addrs().unwrap_or_default().into_iter();
                let usable = interfaces.filter(|it| !it.is_loopback() && !it.is_link_local());
                usable
                    .filter(|it| it.ip().is_ipv4() == listen.is_ipv4())
                    .map(|it| (line(it.ip()), it.name))
                    .collect()
            }
            None => vec![(line(listen.ip()), String::new())],
        };
        if lines.is_empty() {
            lines.push((line(Ipv4Addr::LOCALHOST.into()), "this machine is on no network".to_owned()));
        }
        let who = if listen.ip().is_loopback() {
            "Only this machine can"
        } else {
            "Anyone on your network can now"
        };
        Self { lines, exposure: Some(format!("{who} reach this game, on port {}.", listen.port())) }
    }
}

pub fn join_line(address: &Address) -> String {
    // A shell would take the brackets of an IPv6 address for a pattern.
    let quote = if address.server().contains('[') { "\"" } else { "" };
    format!("sweepers join {quote}{address}{quote}")
}
