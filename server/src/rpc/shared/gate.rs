//! Admits or refuses each call before its handler runs, by its address, its token and the bans.

use std::net::{IpAddr, SocketAddr};
use std::sync::{Arc, Once};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use sweepers_api::{CLIENT_HEADER, GATEWAY_HEADER, subscriber};
use tonic::metadata::MetadataMap;
use tonic::{Extensions, Status};

use crate::cluster::{Cluster, NODE_HEADER};
use crate::config::Config;
use crate::errors;
use crate::identity::{Caller, Connection, Peer, Token, bearer, is_same_secret};
use crate::limits::Limits;
use crate::queries::Keys;

const WRONG_TOKEN_LOG_INTERVAL: Duration = Duration::from_secs(10);

/// Decides who is calling, and whether they may.
pub(crate) struct Gate {
    limits: Arc<Limits>,
    cluster: Option<Arc<Cluster>>,
    client_ip_header: Option<String>,
    admin_token: Option<String>,
    gateway_token: Option<String>,
    keys: Keys,
    wrong_token_log: Mutex<WrongTokenLog>,
    untrusted_proxy_warning: Once,
}

/// Limits how often a wrong admin token is logged, so that guessing cannot flood the log.
struct WrongTokenLog {
    next_allowed: Instant,
    /// How many wrong tokens have not been logged since the last one that was.
    skipped: u64,
}

/// A caller who has shown the admin token.
#[derive(Clone)]
pub(crate) struct Operator {
    pub peer: Peer,
    pub token: String,
}

impl Gate {
    pub fn new(
        config: &Config,
        limits: Arc<Limits>,
        cluster: Option<Arc<Cluster>>,
        keys: Keys,
    ) -> Self {
        let client_ip_header = config
            .client_ip_header
            .as_deref()
            .map(str::to_ascii_lowercase);
        Self {
            limits,
            cluster,
            client_ip_header,
            admin_token: config.admin_token.clone(),
            gateway_token: config.gateway_token.clone(),
            keys,
            wrong_token_log: Mutex::new(WrongTokenLog {
                next_allowed: Instant::now(),
                skipped: 0,
            }),
            untrusted_proxy_warning: Once::new(),
        }
    }

    /// Identifies the caller. Refuses a banned address or player, and a malformed token.
    pub(crate) fn admit(
        &self,
        metadata: &MetadataMap,
        extensions: &Extensions,
    ) -> Result<Caller, Status> {
        let peer = self.peer(metadata, extensions)?;
        let token = Token::read(metadata)?;
        let identity = token.map(|token| token.identity());
        let full_id = identity.map(|who| move || self.keys.full_id(who));
        self.limits.sanctions.check(peer.address, full_id)?;
        Ok(Caller {
            peer,
            identity,
            token,
        })
    }

    /// Requires the admin token. Bans do not apply here, so that an operator can lift one on their
    /// own address.
    pub(crate) fn admit_operator(
        &self,
        metadata: &MetadataMap,
        extensions: &Extensions,
    ) -> Result<Operator, Status> {
        let peer = self.peer(metadata, extensions)?;
        let Some(token) = &self.admin_token else {
            return Err(errors::denied(
                "NOT_ADMIN",
                "this server was started without --admin-token",
            ));
        };
        match bearer(metadata)? {
            Some(given) if is_same_secret(given, token) => Ok(Operator {
                peer,
                token: token.clone(),
            }),
            Some(_) => {
                self.log_wrong_token(&peer);
                Err(errors::denied(
                    "NOT_ADMIN",
                    "that is not this server's admin token",
                ))
            }
            None => Err(errors::unauthenticated("this call needs the admin token")),
        }
    }

    fn log_wrong_token(&self, peer: &Peer) {
        let mut log = self.wrong_token_log.lock();
        if Instant::now() < log.next_allowed {
            log.skipped += 1;
            return;
        }
        tracing::warn!(
            address = %peer.address,
            others_since_the_last = log.skipped,
            "a wrong admin token"
        );
        log.skipped = 0;
        log.next_allowed = Instant::now() + WRONG_TOKEN_LOG_INTERVAL;
    }

    /// Works out which client a request comes from, and charges one call to that address.
    ///
    /// Another node, a gateway or a trusted proxy calls on behalf of a client, and names the
    /// client's address in a header.
    fn peer(&self, metadata: &MetadataMap, extensions: &Extensions) -> Result<Peer, Status> {
        let Some(connection) = extensions.get::<Arc<Connection>>().cloned() else {
            return Err(errors::unavailable("the connection is unknown"));
        };
        let node = check_secret_header(metadata, NODE_HEADER, |secret| self.is_node(secret));
        let gateway = check_secret_header(metadata, GATEWAY_HEADER, |token| self.is_gateway(token));
        if node == SecretHeader::Wrong || gateway == SecretHeader::Wrong {
            // A wrong secret is charged as a call, which limits the rate of guessing.
            self.limits.calls.take(connection.address, 1)?;
            return Err(if node == SecretHeader::Wrong {
                errors::denied("NOT_A_NODE", "only this cluster's nodes may forward calls")
            } else {
                errors::denied(
                    "NOT_A_GATEWAY",
                    "the server does not have this gateway's token",
                )
            });
        }
        let is_forwarded = node == SecretHeader::Right;
        let is_from_gateway = gateway == SecretHeader::Right;

        let header = if is_forwarded || is_from_gateway {
            Some(CLIENT_HEADER)
        } else {
            self.proxy_header(metadata, &connection)
        };
        let reported = header.and_then(|header| last_address(metadata, header));
        let address = reported.map_or(connection.address, subscriber);
        if is_from_gateway {
            connection.charge_to(address);
        }
        self.limits.calls.take(address, 1)?;
        Ok(Peer {
            address,
            connection,
            is_forwarded,
        })
    }

    fn is_node(&self, secret: &str) -> bool {
        self.cluster
            .as_ref()
            .is_some_and(|cluster| cluster.is_node(secret))
    }

    fn is_gateway(&self, token: &str) -> bool {
        self.gateway_token
            .as_ref()
            .is_some_and(|own| is_same_secret(token, own))
    }

    /// The name of the header that holds the client's address, if this connection comes from a
    /// trusted proxy.
    fn proxy_header(&self, metadata: &MetadataMap, connection: &Connection) -> Option<&str> {
        let header = self.client_ip_header.as_deref()?;
        if !connection.is_trusted_proxy && metadata.contains_key(header) {
            self.untrusted_proxy_warning.call_once(|| {
                let address = connection.address;
                tracing::warn!(
                    %address,
                    header,
                    "a header is ignored; if that is your proxy, give --trusted-proxy"
                );
            });
        }
        connection.is_trusted_proxy.then_some(header)
    }
}

/// The state of a header by which a node or a gateway proves what it is.
#[derive(Clone, Copy, PartialEq)]
enum SecretHeader {
    Absent,
    Right,
    Wrong,
}

fn check_secret_header(
    metadata: &MetadataMap,
    header: &str,
    is_right: impl Fn(&str) -> bool,
) -> SecretHeader {
    match metadata.get(header) {
        None => SecretHeader::Absent,
        Some(secret) if secret.to_str().is_ok_and(is_right) => SecretHeader::Right,
        Some(_) => SecretHeader::Wrong,
    }
}

/// Reads the last address in a header, with or without a port.
///
/// A proxy appends the address that it saw. Any earlier entries were written by the client, and
/// cannot be trusted.
fn last_address(metadata: &MetadataMap, header: &str) -> Option<IpAddr> {
    let last_value = metadata.get_all(header).iter().next_back()?.to_str().ok()?;
    let last_entry = last_value.rsplit(',').next()?.trim();
    if let Ok(address) = last_entry.parse() {
        return Some(address);
    }
    let with_port: SocketAddr = last_entry.parse().ok()?;
    Some(with_port.ip())
}
