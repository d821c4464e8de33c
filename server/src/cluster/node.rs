//! The link to another node. Forwarded calls use the public API, with two extra headers: the nodes'
//! secret and the client's address.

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

/// The header with the secret that the nodes share through their database.
pub(crate) const NODE_HEADER: &str = "sweepers-node";
/// The limit for connecting, and both the interval and the timeout of pings. A frozen node is
/// noticed within twice this time, before its lease has run out.
const LINK_TIMEOUT: Duration = Duration::from_secs(2);
/// Half of the streams that a node allows on one connection.
const MAX_FEEDS_PER_CONNECTION: usize = 512;

/// This node's connections to one other node.
pub(crate) struct Node {
    endpoint: Endpoint,
    secret: AsciiMetadataValue,
    /// Unary calls have a connection of their own, so that feeds cannot use up its streams.
    calls: Channel,
    /// The connections for feeds. Each feed holds an `Arc` of its connection, so the reference
    /// count says how full that is.
    feeds: Mutex<Vec<Arc<Channel>>>,
}

impl Node {
    pub(super) fn new(address: &str, ca: Option<&[u8]>, secret: &str) -> anyhow::Result<Self> {
        let mut endpoint = Endpoint::from_shared(address.to_owned())?
            .connect_timeout(LINK_TIMEOUT)
            .http2_keep_alive_interval(LINK_TIMEOUT)
            .keep_alive_timeout(LINK_TIMEOUT);
        if address.starts_with("https://") {
            let tls = ClientTlsConfig::new().timeout(LINK_TIMEOUT);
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

    /// A connection with room for one more feed. This also drops the connections that have no
    /// feeds.
    pub(super) fn feed_connection(&self) -> Arc<Channel> {
        let mut feeds = self.feeds.lock();
        feeds.retain(|connection| Arc::strong_count(connection) > 1);
        for connection in feeds.iter() {
            // The list holds one reference, and each feed another.
            if Arc::strong_count(connection) <= MAX_FEEDS_PER_CONNECTION {
                return connection.clone();
            }
        }
        let connection = Arc::new(self.endpoint.connect_lazy());
        feeds.push(connection.clone());
        connection
    }

    /// Makes a client's call on the other node, which checks the token and applies the limits
    /// itself.
    pub async fn forward<C: Call>(
        &self,
        message: C,
        token: Option<String>,
        client: IpAddr,
    ) -> Result<C::Reply, Status> {
        self.forward_on(self.calls.clone(), message, token, client)
            .await
    }

    /// Like [`Self::forward`], for a stream that is read at the client's own pace. It must carry
    /// too little data to hold up the other streams on its connection. Feeds use [`super::relay()`]
    /// instead.
    pub async fn forward_stream<C: Call<Reply = Streaming<Message>>, Message>(
        &self,
        message: C,
        caller: &Caller,
    ) -> Result<impl Stream<Item = Result<Message, Status>> + use<C, Message>, Status> {
        let connection = self.feed_connection();
        let token = caller.revealed_token();
        let stream = self
            .forward_on((*connection).clone(), message, token, caller.peer.address)
            .await?;
        // The closure holds `connection`, so that the stream counts as its user until it is
        // dropped.
        Ok(stream
            .map_err(status_for_client)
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
        let metadata = request.metadata_mut();
        if let Some(token) = token
            && let Ok(value) = format!("Bearer {token}").parse()
        {
            metadata.insert("authorization", value);
        }
        if let Ok(value) = client.to_string().parse() {
            metadata.insert(CLIENT_HEADER, value);
        }
        metadata.insert(NODE_HEADER, self.secret.clone());
        C::send(connection, request)
            .await
            .map_err(status_for_client)
    }
}

/// Turns the error of a forwarded call into one for the client: the owner's own refusal, or else a
/// general failure that does not reveal the node's address.
pub(super) fn status_for_client(status: Status) -> Status {
    let mut causes = std::iter::successors(status.source(), |&cause| cause.source());
    if causes.any(|cause| cause.is::<tonic::ConnectError>()) {
        // The call never reached the node, so it is safe to repeat.
        return errors::moved();
    }
    if sweepers_api::reason(&status).is_none() {
        return errors::unavailable("the room's node did not answer; try again");
    }
    Status::with_details(
        status.code(),
        status.message(),
        status.details().to_vec().into(),
    )
}
