//! Who made a call, and from which address.

use std::net::IpAddr;
use std::sync::Arc;

use sweepers_game::Identity;
use tonic::Status;

use super::connection::{Connection, InUse};
use super::token::Token;
use crate::errors;

/// Where a call comes from.
#[derive(Clone)]
pub(crate) struct Peer {
    /// The client's address. Behind a proxy, a gateway or another node, it differs from the
    /// connection's.
    pub address: IpAddr,
    pub connection: Arc<Connection>,
    /// Whether another node passed the call on.
    pub is_forwarded: bool,
}

impl Peer {
    /// A client on this machine, with a connection of its own.
    #[cfg(test)]
    pub fn local() -> Self {
        let address = std::net::Ipv4Addr::LOCALHOST.into();
        Self {
            address,
            connection: Connection::new(address, false),
            is_forwarded: false,
        }
    }

    /// Keeps the connection from being closed as idle while the result is held.
    pub fn in_use(&self) -> InUse {
        self.connection.in_use()
    }

    /// Closes the connection, unless it comes from another node. A node's connection carries other
    /// clients too, and that node disconnects this client itself.
    pub fn hang_up(&self) {
        if !self.is_forwarded {
            self.connection.close();
        }
    }
}

/// The sender of an admitted call.
#[derive(Clone)]
pub(crate) struct Caller {
    pub peer: Peer,
    /// The digest of `token`. Both are `None` for an anonymous caller.
    pub identity: Option<Identity>,
    pub token: Option<Token>,
}

impl Caller {
    /// The caller's identity. Refuses a caller without a token.
    pub fn who(&self) -> Result<Identity, Status> {
        self.identity
            .ok_or_else(|| errors::unauthenticated("this call needs a token; Join issues one"))
    }

    /// The token as text, for forwarding the call to another node.
    pub fn revealed_token(&self) -> Option<String> {
        self.token.map(|token| token.reveal())
    }

    /// The caller's token. A caller without one is issued a new one.
    pub fn token_or_new(&mut self) -> Token {
        let token = *self.token.get_or_insert_with(Token::issue);
        self.identity = Some(token.identity());
        token
    }
}
