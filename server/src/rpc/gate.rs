//! Who gets in: every call's address, token and ban are checked here, before its handler.

use std::net::SocketAddr;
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

const LOG_WRONG_TOKEN_EVERY: Duration = Duration::from_secs(10);

pub(crate) struct Gate {
    limits: Arc<Limits>,
    cluster: Option<Arc<Cluster>>,
    client_ip_header: Option<String>,
    admin_token: Option<String>,
    gateway_token: Option<String>,
    keys: Keys,
    /// When the next wrong admin token may be logged, and how many have not been since the last.
    wrong_tokens: Mutex<(Instant, u64)>,
    untrusted_proxy_warning: Once,
}

/// A caller who has shown the admin token.
#[derive(Clone)]
pub(super) struct Operator {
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
        let (admin_token, gateway_token) =
            (config.admin_token.clone(), config.gateway_token.clone());
        Self {
            limits,
            cluster,
            client_ip_header,
            admin_token,
            gateway_token,
            keys,
            wrong_tokens: Mutex::new((Instant::now(), 0)),
            untrusted_proxy_warning: Once::new(),
        }
    }

    /// Refuses a banned address or player, and a malformed token.
    pub(super) fn admit(
        &self,
        metadata: &MetadataMap,
        extensions: &Extensions,
    ) -> Result<Caller, Status> {
        let peer = self.peer(metadata, extensions)?;
        let token = Token::read(metadata)?;
        let identity = token.map(|token| token.identity());
        self.limits.sanctions.check(
            peer.address,
            identity.map(|who| move || self.keys.full_id(who)),
        )?;
        Ok(Caller {
            peer,
            identity,
            token,
        })
    }

    /// Bans do not apply here, so that an operator can lift one on their own address.
    pub(super) fn admit_operator(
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
        let (next, unlogged) = &mut *self.wrong_tokens.lock();
        if Instant::now() < *next {
            *unlogged += 1;
        } else {
            tracing::warn!(address = %peer.address, others_since_the_last = std::mem::take(unlogged), "a wrong admin token");
            *next = Instant::now() + LOG_WRONG_TOKEN_EVERY;
        }
    }

    /// Reads where a request comes from, and counts it against that address.
    fn peer(&self, metadata: &MetadataMap, extensions: &Extensions) -> Result<Peer, Status> {
        let connection = extensions.get::<Arc<Connection>>().cloned();
        let connection =
            connection.ok_or_else(|| errors::unavailable("the connection is unknown"))?;
        let is_node = |secret| {
            self.cluster
                .as_ref()
                .is_some_and(|cluster| cluster.is_node(secret))
        };
        let is_gateway = |token| {
            self.gateway_token
                .as_ref()
                .is_some_and(|own| is_same_secret(token, own))
        };
        let proofs = (
            proves(metadata, NODE_HEADER, is_node),
            proves(metadata, GATEWAY_HEADER, is_gateway),
        );
        let (Some(is_forwarded), Some(is_visitor)) = proofs else {
            // A guess at a secret costs a call.
            self.limits.calls.take(connection.address, 1)?;
            return Err(match proofs {
                (None, _) => {
                    errors::denied("NOT_A_NODE", "only this cluster's nodes may forward calls")
                }
                _ => errors::denied(
                    "NOT_A_GATEWAY",
                    "the server does not have this gateway's token",
                ),
            });
        };
        let header = if is_forwarded || is_visitor {
            Some(CLIENT_HEADER)
        } else {
            self.proxy_header(metadata, &connection)
        };
        // A proxy appends the address that it saw. Whatever comes before, the client wrote.
        let told = header.and_then(|header| {
            let last = metadata.get_all(header).iter().next_back()?;
            let last = last.to_str().ok()?.rsplit(',').next()?.trim();
            last.parse()
                .ok()
                .or_else(|| Some(last.parse::<SocketAddr>().ok()?.ip()))
        });
        let address = told.map_or(connection.address, subscriber);
        if is_visitor {
            connection.charge_to(address);
        }
        self.limits.calls.take(address, 1)?;
        Ok(Peer {
            address,
            connection,
            is_forwarded,
        })
    }

    /// The header with the client's address, if this connection is believed about it.
    fn proxy_header(&self, metadata: &MetadataMap, connection: &Connection) -> Option<&str> {
        let header = self.client_ip_header.as_deref()?;
        if !connection.is_trusted_proxy && metadata.contains_key(header) {
            self.untrusted_proxy_warning.call_once(|| {
                let address = connection.address;
                tracing::warn!(%address, header, "a header is ignored; if that is your proxy, give --trusted-proxy");
            });
        }
        connection.is_trusted_proxy.then_some(header)
    }
}

/// Whether a request has this header. `None` if it has, with the wrong secret.
fn proves<'a>(
    metadata: &'a MetadataMap,
    header: &str,
    is_right: impl Fn(&'a str) -> bool,
) -> Option<bool> {
    metadata.get(header).map_or(Some(false), |secret| {
        secret.to_str().is_ok_and(is_right).then_some(true)
    })
}
