//! Who is calling, and from where.

use std::net::IpAddr;
use std::sync::Arc;

use sweepers_game::Identity;
use tonic::Status;

use super::connection::{Connection, InUse};
use super::token::Token;
use crate::errors;

/// The other end of a call.
#[derive(Clone)]
pub(crate) struct Peer {
    /// The client's, which behind a proxy is not the connection's.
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

    pub fn in_use(&self) -> InUse {
        self.connection.in_use()
    }

    /// Closes the connection, unless it is another node's: that one carries other clients too, and
    /// the node hangs up on this client itself.
    pub fn hang_up(&self) {
        if !self.is_forwarded {
            self.connection.close();
        }
    }
}

#[derive(Clone)]
pub(crate) struct Caller {
    pub peer: Peer,
    pub identity: Option<Identity>,
    pub token: Option<Token>,
}

impl Caller {
    /// The identity, for a call that needs one.
    pub fn who(&self) -> Result<Identity, Status> {
        self.identity
            .ok_or_else(|| errors::unauthenticated("this call needs a token; Join issues one"))
    }

    /// The caller's own token, or a new one that becomes theirs.
    pub fn token_or_new(&mut self) -> Token {
        let token = *self.token.get_or_insert_with(Token::issue);
        self.identity = Some(token.identity());
        token
    }
}
