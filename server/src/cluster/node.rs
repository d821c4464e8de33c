//! The link to another node. It is the public API, with two more headers.

use std::error::Error;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use futures_util::{Stream, TryStreamExt};
use parking_lot::Mutex;
use sweepers_api::{CLIENT_HEADER, Call};
use tonic::metadata::AsciiMetadataValue;
use tonic::transport::{Certificate, Channel, ClientTlsConfig, Endpoint};
use tonic::{Request, Status, Streaming};

use crate::errors;
use crate::identity::Caller;

/// Holds the secret that the nodes share through their database.
pub(crate) const NODE_HEADER: &str = "sweepers-node";
/// A frozen node is noticed within twice this, before its lease has run out.
const KEEPALIVE: Duration = Duration::from_secs(2);
/// Half of what a node allows on one connection.
const FEEDS_PER_CONNECTION: usize = 512;

pub(crate) struct Node {
    endpoint: Endpoint,
    secret: AsciiMetadataValue,
    /// Calls have a connection of their own, which feeds cannot fill.
    calls: Channel,
    /// Each feed holds a reference to its connection.
    feeds: Mutex<Vec<Arc<Channel>>>,
}

impl Node {
    pub(super) fn new(address: &str, ca: Option<&[u8]>, secret: &str) -> anyhow::Result<Self> {
        let mut endpoint = Endpoint::from_shared(address.to_owned())?
            .connect_timeout(KEEPALIVE)
            .http2_keep_alive_interval(KEEPALIVE)
            .keep_alive_timeout(KEEPALIVE);
        if address.starts_with("https://") {
            let tls = ClientTlsConfig::new().timeout(KEEPALIVE);
            endpoint = endpoint.tls_config(match ca {
                Some(pem) => tls.ca_certificate(Certificate::from_pem(pem)),
                None => tls.with_native_roots(),
            })?;
        }
        Ok(Self {
            calls: endpoint.connect_lazy(),
            endpoint,
            secret: secret.parse()?,
            feeds: Mutex::default(),
        })
    }

    pub(super) fn feed_connection(&self) -> Arc<Channel> {
        let mut feeds = self.feeds.lock();
        feeds.retain(|connection| Arc::strong_count(connection) > 1);
        let free = feeds
            .iter()
            .find(|connection| Arc::strong_count(connection) <= FEEDS_PER_CONNECTION)
            .cloned();
        free.unwrap_or_else(|| {
            let connection = Arc::new(self.endpoint.connect_lazy());
            feeds.push(connection.clone());
            connection
        })
    }

    /// Makes a client's call there. The owner checks the token and applies the limits itself.
    pub async fn forward<C: Call>(
        &self,
        message: C,
        token: Option<String>,
        client: IpAddr,
    ) -> Result<C::Reply, Status> {
        self.forward_on(self.calls.clone(), message, token, client)
            .await
    }

    /// The same, for a call whose stream is too thin to hold up the others on its connection.
    pub async fn forward_stream<C: Call<Reply = Streaming<Message>>, Message>(
        &self,
        message: C,
        caller: &Caller,
    ) -> Result<impl Stream<Item = Result<Message, Status>> + use<C, Message>, Status> {
        let (connection, token) = (
            self.feed_connection(),
            caller.token.map(|token| token.reveal()),
        );
        let stream = self
            .forward_on((*connection).clone(), message, token, caller.peer.address)
            .await?;
        Ok(stream
            .map_err(passed_on)
            .inspect_ok(move |_| _ = &connection))
    }

    pub(super) async fn forward_on<C: Call>(
        &self,
        connection: Channel,
        message: C,
        token: Option<String>,
        client: IpAddr,
    ) -> Result<C::Reply, Status> {
        let mut request = Request::new(message);
        let headers = [
            (
                "authorization",
                token.map(|token| format!("Bearer {token}")),
            ),
            (CLIENT_HEADER, Some(client.to_string())),
        ];
        for (name, value) in headers
            .into_iter()
            .filter_map(|(name, value)| Some((name, value?.parse().ok()?)))
        {
            request.metadata_mut().insert(name, value);
        }
        request
            .metadata_mut()
            .insert(NODE_HEADER, self.secret.clone());
        C::send(connection, request).await.map_err(passed_on)
    }
}

/// What to tell the client: the owner's own refusal, or else that the link failed, without giving
/// away a node's address.
pub(super) fn passed_on(status: Status) -> Status {
    let mut causes = std::iter::successors(status.source(), |&cause| cause.source());
    match status.source() {
        Some(_) if causes.any(|cause| cause.is::<tonic::ConnectError>()) => errors::moved(),
        _ if sweepers_api::reason(&status).is_none() => {
            errors::unavailable("the room's node did not answer; try again")
        }
        _ => Status::with_details(
            status.code(),
            status.message(),
            status.details().to_vec().into(),
        ),
    }
}
