//! The [`Client`], which sends requests to a server and fails over between the nodes of a cluster.

mod call;
mod connections;
mod fault;
mod proxy;
mod stream;

use std::error::Error;
use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use sweepers_game::RoomName;
use tonic::metadata::AsciiMetadataValue;
use tonic::transport::{Certificate, Channel, ClientTlsConfig, Endpoint};
use tonic::{Request, Status};

use crate::address::Address;
use crate::pb;
use crate::refusal::{printable, reason};
pub use call::Call;
use connections::Connections;
pub use fault::ConnectionFault;
use fault::causes;
pub use stream::{FeedRequest, LiveStream};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(4);
/// This is longer than the server takes to deal the largest board.
const CALL_TIMEOUT: Duration = Duration::from_secs(20);
/// Both the time between HTTP/2 pings and the time allowed for an answer, so a server that has
/// vanished is noticed within twice this.
const KEEPALIVE: Duration = Duration::from_secs(3);
/// A gateway has a connection for each visitor, so it pings less often to keep idle visitors cheap.
const VISITOR_KEEPALIVE: Duration = Duration::from_secs(20);
/// How often [`Client::open_stream`] checks whether an unresponsive player has come back.
const RESPONSIVE_POLL_INTERVAL: Duration = Duration::from_millis(250);

/// The header in which a gateway sends its token. A gateway, such as the SSH one, makes calls on
/// behalf of its visitors.
pub const GATEWAY_HEADER: &str = "sweepers-gateway";
/// The header in which a gateway, or a node of a cluster, sends the original caller's IP address.
pub const CLIENT_HEADER: &str = "sweepers-client";
/// The header that carries the invitation to a private server, for calls that name no room.
pub const INVITATION_HEADER: &str = "sweepers-invitation";

type Headers = Vec<(&'static str, AsciiMetadataValue)>;

/// Makes calls to one server, with one player's token and in one room.
///
/// Clones share their connections. To act as another player or in another room, see
/// [`Client::with_token`] and [`Client::in_room`].
#[derive(Clone)]
pub struct Client {
    nodes: Arc<Nodes>,
    address: Address,
    token: Option<String>,
    /// If set, this is sent as the invitation, in place of the name of the address's room.
    invitation: Option<RoomName>,
    /// Set by a gateway, to say whether its visitor still responds.
    player_check: Option<Arc<dyn Fn() -> bool + Send + Sync>>,
}

/// The nodes of the server, shared by a client and its clones.
struct Nodes {
    connections: Connections,
    /// The index of the node that calls go to.
    current: AtomicUsize,
    /// These are sent with every call.
    headers: Headers,
}

impl Nodes {
    /// Sends later calls to the node after `failed`, unless a concurrent call has already moved on.
    fn fail_over_from(&self, failed: usize) {
        let next = (failed + 1) % self.connections.endpoints.len();
        _ = self
            .current
            .compare_exchange(failed, next, Ordering::Relaxed, Ordering::Relaxed);
    }
}

impl Client {
    /// Makes a client with no token. It connects at its first call, and reconnects whenever it has
    /// to.
    ///
    /// For `https://` it trusts the PEM certificates in `ca`, or else the system's. This must be
    /// called within a tokio runtime.
    pub fn new(address: &Address, ca: Option<&[u8]>) -> Result<Self, Status> {
        let mut endpoints = Vec::new();
        for node in &address.nodes {
            let endpoint = endpoint(node, address.tls, ca).map_err(|error| {
                let server = address.server();
                Status::invalid_argument(format!("cannot use {server}: {}", root_cause(&error)))
            })?;
            endpoints.push(endpoint);
        }
        Ok(Self::from_endpoints(address, endpoints, Headers::new()))
    }

    fn from_endpoints(address: &Address, endpoints: Vec<Endpoint>, headers: Headers) -> Self {
        let nodes = Nodes {
            connections: Connections::new(endpoints),
            current: AtomicUsize::new(0),
            headers,
        };
        Self {
            nodes: Arc::new(nodes),
            address: address.clone(),
            token: None,
            invitation: None,
            player_check: None,
        }
    }

    /// For a gateway: makes a client for one visitor, with its own connection to the same server.
    ///
    /// `shown_as` is the address by which the visitor knows the server. If `gateway_token` is the
    /// server's, its limits and bans apply to the IP address `visitor` and not to the gateway's.
    pub fn for_visitor(
        &self,
        visitor: IpAddr,
        shown_as: &Address,
        gateway_token: Option<&str>,
    ) -> Result<Self, Status> {
        let mut headers = Headers::new();
        if let Some(token) = gateway_token {
            let malformed = |_| Status::unauthenticated("malformed gateway token");
            headers.push((GATEWAY_HEADER, token.parse().map_err(malformed)?));
            headers.push((
                CLIENT_HEADER,
                visitor.to_string().parse().map_err(malformed)?,
            ));
        }
        let endpoints = self
            .nodes
            .connections
            .endpoints
            .iter()
            .cloned()
            .map(|endpoint| endpoint.http2_keep_alive_interval(VISITOR_KEEPALIVE))
            .collect();
        Ok(Self::from_endpoints(shown_as, endpoints, headers))
    }

    /// For a gateway: returns a clone that answers heartbeats and opens streams only while
    /// `is_responsive` returns true.
    ///
    /// The server then treats a visitor whose terminal has frozen like any player who has lost
    /// their connection.
    pub fn answering_while(
        &self,
        is_responsive: impl Fn() -> bool + Send + Sync + 'static,
    ) -> Self {
        Self {
            player_check: Some(Arc::new(is_responsive)),
            ..self.clone()
        }
    }

    fn is_player_responsive(&self) -> bool {
        self.player_check
            .as_ref()
            .is_none_or(|is_responsive| is_responsive())
    }

    /// Returns a clone that sends this invitation with every call.
    ///
    /// Without one, a client sends its room's name, because that is the invitation to a game that
    /// `sweepers host` runs.
    pub fn with_invitation(&self, invitation: RoomName) -> Self {
        Self {
            invitation: Some(invitation),
            ..self.clone()
        }
    }

    /// Returns a clone that calls as the player with this token, or anonymously for `None`.
    pub fn with_token(&self, token: Option<String>) -> Self {
        Self {
            token,
            ..self.clone()
        }
    }

    /// Returns a clone that acts in another room, with the same token.
    pub fn in_room(&self, room: RoomName) -> Self {
        Self {
            address: self.address.with_room(room),
            ..self.clone()
        }
    }

    /// The address of the client's server and room.
    pub fn address(&self) -> &Address {
        &self.address
    }

    /// The token that identifies the player. Keep it secret: whoever has it can play as them.
    pub fn token(&self) -> Option<&str> {
        self.token.as_deref()
    }

    /// Takes a seat in the room, and keeps the returned token for later calls.
    pub async fn join(&mut self, name: &str, bot: bool) -> Result<pb::Snapshot, Status> {
        let request = pb::JoinRequest {
            name: name.to_owned(),
            bot,
            ..Default::default()
        };
        let reply = self.call(request).await?;
        self.token = Some(reply.token);
        Ok(reply.snapshot.unwrap_or_default())
    }

    /// Creates a room, points this client at it and keeps the creator's token. It does not take a
    /// seat: [`Client::join`] does that.
    pub async fn create(&mut self, request: pb::CreateRoomRequest) -> Result<pb::Settings, Status> {
        let reply = self.call(request).await?;
        let room =
            RoomName::new(&reply.room).map_err(|error| Status::internal(error.to_string()))?;
        *self = self.in_room(room).with_token(Some(reply.token));
        Ok(reply.settings.unwrap_or_default())
    }

    /// Fetches the room as this player sees it now. To keep up with it, use [`Client::follow`].
    pub async fn look(&self) -> Result<pb::Snapshot, Status> {
        let reply = self.call(pb::GetRoomRequest::default()).await?;
        Ok(reply.snapshot.unwrap_or_default())
    }

    /// Opens a `Watch`, `WatchWorld` or `FindMatch` stream with heartbeats. The stream does not
    /// reconnect. Any number can be open at once.
    pub async fn open_stream<R: FeedRequest>(&self, request: R) -> Result<LiveStream<R>, Status> {
        while !self.is_player_responsive() {
            tokio::time::sleep(RESPONSIVE_POLL_INTERVAL).await;
        }
        let slot = self.nodes.connections.stream_slot();
        let stream = self.call_on(&slot, request.with_heartbeats()).await?;
        Ok(LiveStream::new(self.clone(), stream, slot))
    }

    /// Sends any request with the client's token. If its `room` is empty, the client's room is
    /// used.
    ///
    /// Every failure to get an answer is reported as `UNAVAILABLE`. The call may still have
    /// happened, and the next one goes to the cluster's next node. This method repeats a call by
    /// itself, on the next node, only when that is safe: if it was never sent, or if its node was
    /// `AT_CAPACITY`. Error messages are safe to print.
    pub async fn call<C: Call>(&self, message: C) -> Result<C::Reply, Status> {
        self.call_on(&self.nodes.connections.channels, message)
            .await
    }

    /// Does the work of [`Client::call`] over `channels`, which has one channel for each node.
    async fn call_on<C: Call>(
        &self,
        channels: &[Channel],
        mut message: C,
    ) -> Result<C::Reply, Status> {
        if let Some(field) = message.room_mut()
            && field.is_empty()
            && let Some(room) = self.address.room()
        {
            *field = room.to_string();
        }
        let mut attempts_left = channels.len();
        loop {
            let node = self.nodes.current.load(Ordering::Relaxed);
            let request = self.build_request(message.clone())?;
            let reply = C::send(channels[node].clone(), request);
            let status = match tokio::time::timeout(CALL_TIMEOUT, reply).await {
                Ok(Ok(reply)) => return Ok(reply),
                Ok(Err(status)) => status,
                Err(elapsed) => Status::from_error(Box::new(elapsed)),
            };
            if is_node_failing(&status) {
                self.nodes.fail_over_from(node);
            }
            attempts_left -= 1;
            if attempts_left == 0 || !can_repeat_elsewhere(&status) {
                return Err(self.explain(&status));
            }
        }
    }

    /// Wraps a message in a request with the invitation, the gateway's headers and the token.
    fn build_request<C: Call>(&self, mut message: C) -> Result<Request<C>, Status> {
        let invitation = match &self.invitation {
            Some(invitation) => Some(invitation),
            // The message already carries the room's name.
            None if message.room_mut().is_some() => None,
            None => self.address.room(),
        };
        let mut request = Request::new(message);
        let metadata = request.metadata_mut();
        if let Some(invitation) = invitation
            && let Ok(value) = invitation.as_str().parse()
        {
            metadata.insert(INVITATION_HEADER, value);
        }
        for (name, value) in &self.nodes.headers {
            metadata.insert(*name, value.clone());
        }
        if let Some(token) = &self.token {
            let value = format!("Bearer {token}")
                .parse()
                .map_err(|_| Status::unauthenticated("malformed token"))?;
            metadata.insert("authorization", value);
        }
        Ok(request)
    }

    /// Rewrites an error for people to read, as [`Client::call`] does for its own. Use it on the
    /// error that ends a raw stream.
    ///
    /// A transport error becomes an `UNAVAILABLE` that names the server and has a
    /// [`ConnectionFault`]. A server's own message is made safe to print.
    pub fn explain(&self, status: &Status) -> Status {
        // Only an error that arose on this side of the connection has a source.
        let Some(source) = status.source() else {
            // These are a server's messages for a method and a service that it has never heard of.
            let is_unknown_call =
                matches!(status.message(), "" | "this server has no such service");
            if status.code() == tonic::Code::Unimplemented && is_unknown_call {
                return Status::unimplemented(
                    "this server is too old for that; it needs an upgrade",
                );
            }
            let message = printable(status.message());
            return Status::with_details(status.code(), message, status.details().to_vec().into());
        };
        let fault = ConnectionFault::diagnose(source, self.address.tls);
        let problem = if matches!(fault, ConnectionFault::Lost { .. }) {
            "lost the connection to"
        } else {
            "cannot reach"
        };
        let server = self.address.server();
        let mut explained =
            Status::unavailable(format!("{problem} {server}: {}", root_cause(source)));
        explained.set_source(Arc::new(fault));
        explained
    }
}

/// Whether the error shows that the node which was called cannot serve. A node that reports another
/// node's failure is itself working, so the client stays with it.
fn is_node_failing(status: &Status) -> bool {
    let is_transport_error = status.source().is_some();
    is_transport_error
        || matches!(
            reason(status).as_deref(),
            Some("AT_CAPACITY" | "SHUTTING_DOWN" | "STORE_DOWN")
        )
}

/// Whether the call certainly had no effect, and another node may accept it.
fn can_repeat_elsewhere(status: &Status) -> bool {
    let never_sent = causes(status).any(|cause| cause.is::<tonic::ConnectError>());
    never_sent || reason(status).as_deref() == Some("AT_CAPACITY")
}

/// Configures the connection to the node at `HOST:PORT`.
fn endpoint(node: &str, tls: bool, ca: Option<&[u8]>) -> Result<Endpoint, tonic::transport::Error> {
    let scheme = if tls { "https" } else { "http" };
    let endpoint = Endpoint::from_shared(format!("{scheme}://{node}"))?
        .connect_timeout(CONNECT_TIMEOUT)
        .http2_keep_alive_interval(KEEPALIVE)
        .keep_alive_timeout(KEEPALIVE);
    if !tls {
        return Ok(endpoint);
    }
    let config = ClientTlsConfig::new().timeout(CONNECT_TIMEOUT);
    let config = match ca {
        Some(pem) => config.ca_certificate(Certificate::from_pem(pem)),
        None => config.with_native_roots(),
    };
    endpoint.tls_config(config)
}

/// The message of the innermost cause, without a trailing "(os error 111)" and safe to print.
fn root_cause(error: &(dyn Error + 'static)) -> String {
    let text = causes(error).last().unwrap_or(error).to_string();
    printable(text.split(" (os error").next().unwrap_or(&text))
}
