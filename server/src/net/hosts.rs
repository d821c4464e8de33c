//! Protects a server that listens only on loopback from DNS rebinding.
//!
//! Another site can point its own name at 127.0.0.1, and the browser then lets that site's page
//! call this server. Such a request still has the other site's name as its host, which gives it away.

use std::net::IpAddr;

use hyper::Request;
use hyper::header::HOST;
use hyper::http::uri::Authority;

use crate::config::Config;

/// The host names under which a browser may reach this server.
pub(super) enum AllowedHosts {
    /// The server listens on a network, where it can have names that it does not know of.
    Any,
    /// This machine's own names, and the public one that a proxy or a tunnel uses.
    Loopback { public_host: Option<String> },
}

impl AllowedHosts {
    pub fn new(config: &Config) -> Self {
        if !config.listen.ip().to_canonical().is_loopback() {
            return Self::Any;
        }
        let public_address = config.public_address.as_ref();
        Self::Loopback {
            public_host: public_address.map(|address| normalize(address.host_and_port().0)),
        }
    }

    /// Whether the request names an allowed host. The port is ignored, since tunnels change it.
    pub fn allows<B>(&self, request: &Request<B>) -> bool {
        let Self::Loopback { public_host } = self else {
            return true;
        };
        let Some(authority) = authority(request) else {
            return false;
        };
        let host = normalize(authority.host());
        let is_loopback = match host.parse::<IpAddr>() {
            Ok(ip) => ip.to_canonical().is_loopback(),
            Err(_) => host == "localhost" || host.ends_with(".localhost"),
        };
        is_loopback || public_host.as_ref() == Some(&host)
    }
}

/// The host and port that a request is for. HTTP/2 has them in the URI, and HTTP/1.1 in a header.
fn authority<B>(request: &Request<B>) -> Option<Authority> {
    match request.uri().authority() {
        Some(authority) => Some(authority.clone()),
        None => request.headers().get(HOST)?.to_str().ok()?.parse().ok(),
    }
}

/// Spells a host in lower case, without the brackets of an IPv6 address or a name's final dot.
fn normalize(host: &str) -> String {
    host.trim_matches(['[', ']'])
        .trim_end_matches('.')
        .to_ascii_lowercase()
}
