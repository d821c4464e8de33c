//! Who is calling, and from where.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use sweepers_game::Identity;
use tonic::{Request, Status};

use crate::cluster::{CLIENT_HEADER, NODE_HEADER};
use crate::context::Context;
use crate::limits::subscriber;
use crate::status;
use crate::token::{Token, is_same_secret};
use crate::transport::{InUse, Link};

/// The other end of a call.
#[derive(Clone)]
pub(crate) struct Peer {
    /// The client's, which behind a proxy is not the connection's.
    pub address: IpAddr,
    pub link: Arc<Link>,
    /// Whether another node passed the call on.
    pub is_forwarded: bool,
}

impl Peer {
    /// Reads where a request comes from, and counts it against that address.
    pub fn of<T>(request: &Request<T>, context: &Context) -> Result<Self, Status> {
        let link = request.extensions().get::<Arc<Link>>().cloned();
        let link = link.ok_or_else(|| status::unavailable("the connection is unknown"))?;
        let is_forwarded =
            match request.metadata().get(NODE_HEADER).map(|given| given.to_str().unwrap_or_default()) {
                None => false,
                Some(given)
                    if context.cluster.as_ref().is_some_and(|it| is_same_secret(given, &it.secret)) =>
                {
                    true
                }
                Some(_) => {
                    return Err(status::denied("NOT_A_NODE", "only this cluster's nodes may forward calls"));
                }
            };
        let header = if is_forwarded { Some(CLIENT_HEADER) } else { context.client_ip_header.as_deref() };
        // A proxy appends the address that it saw. Whatever comes before, the client wrote.
        let told = header.and_then(|header| {
            let last = request.metadata().get_all(header).iter().next_back()?;
            let last = last.to_str().ok()?.rsplit(',').next()?.trim();
            last.parse().ok().or_else(|| Some(last.parse::<SocketAddr>().ok()?.ip()))
        });
        let address = told.map_or(link.address, subscriber);
        context.limits.calls.take(address, 1)?;
        Ok(Self { address, link, is_forwarded })
    }

    pub fn in_use(&self) -> InUse {
        self.link.in_use()
    }

    /// A node's link carries other clients too, and that node hangs up on its own.
    pub fn hang_up(&self) {
        if !self.is_forwarded {
            self.link.close();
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
    /// Refuses a banned address and a malformed token.
    pub fn admit<T>(request: &Request<T>, context: &Context) -> Result<Self, Status> {
        let peer = Peer::of(request, context)?;
        if context.limits.is_banned(peer.address) {
            return Err(status::denied("BANNED", "your address is banned from this server"));
        }
        let token = Token::read(request.metadata())?;
        Ok(Self { peer, identity: token.map(|token| token.identity()), token })
    }

    /// The identity, for a call that needs one.
    pub fn who(&self) -> Result<Identity, Status> {
        self.identity.ok_or_else(|| status::unauthenticated("this call needs a token; Join issues one"))
    }

    /// The caller's own token, or a new one that becomes theirs.
    pub fn token_or_new(&mut self) -> Token {
        let token = *self.token.get_or_insert_with(Token::issue);
        self.identity = Some(token.identity());
        token
    }
}
