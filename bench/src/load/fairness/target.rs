//! The server and the gateway that a round runs against, and the two addresses that use them.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use anyhow::Result;
use sweepers_api::Client;

use crate::load::process::GATEWAY_TOKEN;

// Both are on loopback, but the server and the gateway count them as different addresses.
pub const VICTIM_IP: Ipv4Addr = Ipv4Addr::new(127, 0, 0, 2);
pub const ATTACKER_IP: Ipv4Addr = Ipv4Addr::new(127, 0, 0, 3);

/// A server that the benchmark has started, and the SSH gateway in front of it.
#[derive(Clone, Copy)]
pub struct Target {
    pub server: SocketAddr,
    pub gateway: SocketAddr,
}

impl Target {
    /// Makes a client with a new token. It uses the gateway's token to tell the server that its
    /// calls come from `ip`.
    pub fn client_from(self, ip: Ipv4Addr) -> Result<Client> {
        let server = self.server.into();
        let client = Client::new(&server, None)?;
        let client = client.for_visitor(IpAddr::V4(ip), &server, Some(GATEWAY_TOKEN))?;
        Ok(client.with_token(Some(random_token())))
    }
}

fn random_token() -> String {
    format!(
        "{:032x}{:032x}",
        rand::random::<u128>(),
        rand::random::<u128>()
    )
}
