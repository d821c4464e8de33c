//! Parses and prints the address of a server or a room, such as `games.example/friday`.

use std::fmt;
use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::str::FromStr;

use sweepers_game::{RoomName, TextError};

/// The port of an address that names none.
pub const DEFAULT_PORT: u16 = 50_051;
/// The port of an `https://` address that names none.
const TLS_PORT: u16 = 443;
/// The port of an `http://` link that names none, as in a browser.
const HTTP_PORT: u16 = 80;
const DEFAULT_HOST: &str = "127.0.0.1";
/// Host names with these suffixes exist only on private networks, where hardly anybody has a
/// certificate, so they do not default to TLS.
const PRIVATE_SUFFIXES: [&str; 5] = [".local", ".lan", ".internal", ".home.arpa", ".localhost"];

/// The address of a server, and optionally of a room on it.
///
/// Its form is `[https://][HOST[:PORT]][/ROOM]`. To name several nodes of one cluster, separate
/// their hosts with commas. A room's link, `http[s]://HOST[:PORT]/room/ROOM`, is accepted too.
///
/// A public host's name without a port means HTTPS, so that a token never crosses the internet in
/// the clear by accident. `http://` or a port asks for plain text.
///
/// ```
/// let address: sweepers_api::Address = "games.example/Friday".parse()?;
/// assert_eq!(address.to_string(), "https://games.example:443/friday");
/// assert_eq!(address.server(), "https://games.example:443");
/// # Ok::<(), sweepers_api::AddressError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    pub(crate) tls: bool,
    /// The `HOST:PORT` of each node. There is at least one.
    pub(crate) nodes: Vec<String>,
    room: Option<RoomName>,
}

/// Why a string could not be parsed as an [`Address`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum AddressError {
    #[error("{0:?} is no host name or IP address; the form is HOST[:PORT][/ROOM]")]
    Host(String),
    #[error("{0:?} is no port; a port is a number from 1 to 65535")]
    Port(String),
    #[error("{0:?} is not supported; use https:// for TLS, or nothing")]
    Scheme(String),
    #[error("some of these nodes would use TLS and others not; put https:// or http:// first")]
    MixedNodes,
    #[error(transparent)]
    Room(#[from] TextError),
}

impl Address {
    /// The room, if the address names one.
    pub fn room(&self) -> Option<&RoomName> {
        self.room.as_ref()
    }

    /// Returns the address of another room on the same server.
    pub fn with_room(&self, room: RoomName) -> Self {
        Self {
            room: Some(room),
            ..self.clone()
        }
    }

    /// The address as text, without its room.
    pub fn server(&self) -> String {
        let scheme = if self.tls { "https://" } else { "" };
        format!("{scheme}{}", self.nodes.join(","))
    }

    /// The URL of the first node's page for browsers, without a path.
    pub fn page_url(&self) -> String {
        let (scheme, usual_port) = if self.tls {
            ("https", TLS_PORT)
        } else {
            ("http", HTTP_PORT)
        };
        let node = &self.nodes[0];
        let host = node.strip_suffix(&format!(":{usual_port}")).unwrap_or(node);
        format!("{scheme}://{host}")
    }

    /// Whether calls are encrypted.
    pub fn has_tls(&self) -> bool {
        self.tls
    }

    /// The first node's host and port. An IPv6 address comes without its brackets.
    pub fn host_and_port(&self) -> (&str, u16) {
        let (host, port) = self.nodes[0].rsplit_once(':').unwrap_or_default();
        (
            host.trim_matches(['[', ']']),
            port.parse().unwrap_or_default(),
        )
    }

    /// Returns the address of the same room on the first node's host, at `port` and without TLS.
    pub fn with_port(&self, port: u16) -> Self {
        let (host, _) = self.nodes[0].rsplit_once(':').unwrap_or_default();
        Self {
            tls: false,
            nodes: vec![format!("{host}:{port}")],
            room: self.room.clone(),
        }
    }
}

/// Returns the IP address under which a server's limits and bans count a caller.
///
/// An IPv6 address is cut to its /64 prefix, since one internet subscriber usually has that whole
/// range. An IPv4 address stays as it is.
pub fn subscriber(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}

impl From<SocketAddr> for Address {
    fn from(socket: SocketAddr) -> Self {
        Self {
            tls: false,
            nodes: vec![socket.to_string()],
            room: None,
        }
    }
}

impl FromStr for Address {
    type Err = AddressError;

    fn from_str(text: &str) -> Result<Self, AddressError> {
        let text = text.trim().to_ascii_lowercase();
        let (asks_for_tls, rest) = match text.split_once("://") {
            Some(("https", rest)) => (Some(true), rest.replace(",https://", ",")),
            Some(("http", rest)) => (Some(false), rest.replace(",http://", ",")),
            Some((scheme, _)) => return Err(AddressError::Scheme(format!("{scheme}://"))),
            None => (None, text),
        };
        let (hosts, path) = rest.split_once('/').unwrap_or((&rest, ""));
        let path = path.trim_end_matches('/');
        let linked_room = room_in_link(path);
        let room = match linked_room.unwrap_or(path) {
            "" => None,
            name => Some(RoomName::new(name)?),
        };
        let tls = match asks_for_tls {
            Some(tls) => tls,
            None if hosts.split(',').all(is_bare_public_name) => true,
            None if hosts.split(',').any(is_bare_public_name) => {
                return Err(AddressError::MixedNodes);
            }
            None => false,
        };
        let default_port = if tls {
            TLS_PORT
        } else if linked_room.is_some() && asks_for_tls.is_some() {
            HTTP_PORT
        } else {
            DEFAULT_PORT
        };
        let nodes = hosts
            .split(',')
            .map(|node| parse_node(node, default_port))
            .collect::<Result<_, _>>()?;
        Ok(Self { tls, nodes, room })
    }
}

/// The room that the path of a link names, as in `room/friday?name=ann`.
fn room_in_link(path: &str) -> Option<&str> {
    path.strip_prefix("room/")?.split(['?', '#']).next()
}

/// Whether `text` is a host name on the public internet, with no port after it.
fn is_bare_public_name(text: &str) -> bool {
    let name = text.trim_end_matches('.');
    let Some((_, last_label)) = name.rsplit_once('.') else {
        return false;
    };
    let is_ipv4 = last_label.bytes().all(|byte| byte.is_ascii_digit());
    let is_private = PRIVATE_SUFFIXES.iter().any(|suffix| name.ends_with(suffix));
    !(name.contains(':') || is_ipv4 || is_private)
}

/// Parses `[HOST][:PORT]`, and returns it as `HOST:PORT` with the defaults filled in.
fn parse_node(text: &str, default_port: u16) -> Result<String, AddressError> {
    let (host, port) = match text.rsplit_once(':') {
        // The last colon of a bare IPv6 address does not start a port.
        Some((host, port)) if parse_ipv6(text).is_none() => (host, parse_port(port)?),
        _ => (text, default_port),
    };
    let is_name_byte = |byte: u8| byte.is_ascii_alphanumeric() || b"-._".contains(&byte);
    match parse_ipv6(host) {
        Some(ip) => Ok(format!("[{ip}]:{port}")),
        None if host.is_empty() => Ok(format!("{DEFAULT_HOST}:{port}")),
        None if host.bytes().all(is_name_byte) => Ok(format!("{host}:{port}")),
        None => Err(AddressError::Host(host.into())),
    }
}

fn parse_port(text: &str) -> Result<u16, AddressError> {
    match text.parse() {
        Ok(0) | Err(_) => Err(AddressError::Port(text.into())),
        Ok(port) => Ok(port),
    }
}

/// Parses an IPv6 address, with or without brackets.
fn parse_ipv6(text: &str) -> Option<Ipv6Addr> {
    text.trim_start_matches('[')
        .trim_end_matches(']')
        .parse()
        .ok()
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.server())?;
        if let Some(room) = &self.room {
            write!(f, "/{room}")?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_host_or_port_gets_its_default() {
        for (typed, expected) in [
            ("", "127.0.0.1:50051"),
            ("/Friday/", "127.0.0.1:50051/friday"),
            (":7000", "127.0.0.1:7000"),
            ("http://Box:1/a", "box:1/a"),
            ("https://box", "https://box:443"),
            ("https://localhost:1", "https://localhost:1"),
            ("::1", "[::1]:50051"),
            ("[::1]:7000/a", "[::1]:7000/a"),
            ("a,b:2/c", "a:50051,b:2/c"),
        ] {
            assert_eq!(typed.parse::<Address>().unwrap().to_string(), expected);
        }
    }

    #[test]
    fn only_a_bare_public_name_means_https() {
        for (typed, expected) in [
            ("games.example", "https://games.example:443"),
            ("games.example./a", "https://games.example.:443/a"),
            ("a.example,b.example", "https://a.example:443,b.example:443"),
            ("http://games.example", "games.example:50051"),
            ("games.example:50051", "games.example:50051"),
            ("192.0.2.7", "192.0.2.7:50051"),
            ("::ffff:192.0.2.7", "[::ffff:192.0.2.7]:50051"),
            ("box", "box:50051"),
            ("box.local.", "box.local.:50051"),
            ("box.lan", "box.lan:50051"),
            ("box.corp.internal", "box.corp.internal:50051"),
            ("box.home.arpa", "box.home.arpa:50051"),
        ] {
            let address: Address = typed.parse().unwrap();
            assert_eq!(address.to_string(), expected);
            assert_eq!(expected.parse(), Ok(address));
        }
        assert_eq!(
            "a.example,b.example:1".parse::<Address>(),
            Err(AddressError::MixedNodes)
        );
    }

    #[test]
    fn a_link_names_its_room_and_has_the_ports_of_a_browser() {
        for (link, expected) in [
            ("http://box:50051/room/friday", "box:50051/friday"),
            ("http://box/room/friday?name=ann", "box:80/friday"),
            ("https://box/room/room/", "https://box:443/room"),
            ("http://[::1]:8080/room/a", "[::1]:8080/a"),
        ] {
            let address: Address = link.parse().unwrap();
            assert_eq!(address.to_string(), expected);
            assert!(link.starts_with(&format!("{}/room/", address.page_url())));
        }
        let room_called_room: Address = "box/room/".parse().unwrap();
        assert_eq!(room_called_room.to_string(), "box:50051/room");
    }

    #[test]
    fn bad_addresses_are_refused() {
        for typed in [
            "box:",
            "box:0",
            "box:70000",
            "two words",
            "ftp://box",
            "box/a/b",
            "me@box",
        ] {
            assert!(typed.parse::<Address>().is_err(), "{typed}");
        }
    }
}
