//! A connection to a server, as one visitor of one room.

use std::error::Error;
use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use sweepers_game::RoomName;
use tonic::metadata::AsciiMetadataValue;
use tonic::transport::{Certificate, Channel, ClientTlsConfig, Endpoint};
use tonic::{Request, Status};

use crate::connections::Connections;
use crate::fault::causes;
use crate::{Address, Call, ConnectionFault, Feed, FeedRequest, LiveStream, pb, printable, reason};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(4);
/// Longer than dealing the largest board takes.
const CALL_TIMEOUT: Duration = Duration::from_secs(20);
/// A server that has vanished is noticed within twice this.
const KEEPALIVE: Duration = Duration::from_secs(3);
/// A gateway has a connection for each visitor, and one who is idle should cost nothing.
const VISITOR_KEEPALIVE: Duration = Duration::from_secs(20);
/// How often a stream that waits for its player to respond again looks whether they do.
const RESPONSE_POLL: Duration = Duration::from_millis(250);

/// The header in which a gateway shows its token.
pub const GATEWAY_HEADER: &str = "sweepers-gateway";
/// The header with the address of the caller whom a gateway, or a node of a cluster, speaks for.
pub const CLIENT_HEADER: &str = "sweepers-client";
/// The header in which a call that names no room shows a server's invitation.
pub const INVITATION_HEADER: &str = "sweepers-invitation";

/// Makes calls with one token, in one room. Clones share their connections.
#[derive(Clone)]
pub struct Client {
    nodes: Arc<Nodes>,
    address: Address,
    token: Option<String>,
    /// Shown in place of the address's room.
    invitation: Option<RoomName>,
    /// Says whether the player still responds, if they are at the far end of another link.
    player_check: Option<Arc<dyn Fn() -> bool + Send + Sync>>,
}

struct Nodes {
    connections: Connections,
    current: AtomicUsize,
    /// Sent with every call.
    headers: Vec<(&'static str, AsciiMetadataValue)>,
}

impl Nodes {
    fn new(
        endpoints: Vec<Endpoint>,
        headers: Vec<(&'static str, AsciiMetadataValue)>,
    ) -> Arc<Self> {
        Arc::new(Self {
            connections: Connections::new(endpoints),
            current: AtomicUsize::new(0),
            headers,
        })
    }
}

impl Client {
    /// Connects at the first call, and again whenever it has to. For `https://` it trusts the
    /// PEM certificates in `ca`, or else the system's. Needs a tokio runtime.
    pub fn new(address: &Address, ca: Option<&[u8]>) -> Result<Self, Status> {
        let endpoints: Result<_, _> = address
            .nodes
            .iter()
            .map(|node| endpoint(node, address.tls, ca))
            .collect();
        let endpoints = endpoints.map_err(|error| {
            Status::invalid_argument(format!(
                "cannot use {}: {}",
                address.server(),
                root_cause(&error)
            ))
        })?;
        let nodes = Nodes::new(endpoints, Vec::new());
        Ok(Self {
            nodes,
            address: address.clone(),
            token: None,
            invitation: None,
            player_check: None,
        })
    }

    /// For a gateway: a new connection to the same server, for the visitor at `visitor`, to whom the
    /// server is called `shown_as`. With the server's `gateway_token`, its limits and bans go by the
    /// visitor's address.
    pub fn for_visitor(
        &self,
        visitor: IpAddr,
        shown_as: &Address,
        gateway_token: Option<&str>,
    ) -> Result<Self, Status> {
        let mut headers = Vec::new();
        if let Some(token) = gateway_token {
            for (name, value) in [
                (GATEWAY_HEADER, token),
                (CLIENT_HEADER, &visitor.to_string()),
            ] {
                headers.push((
                    name,
                    value
                        .parse()
                        .map_err(|_| Status::unauthenticated("malformed gateway token"))?,
                ));
            }
        }
        let quiet = |endpoint: &Endpoint| {
            endpoint
                .clone()
                .http2_keep_alive_interval(VISITOR_KEEPALIVE)
        };
        let nodes = Nodes::new(
            self.nodes.connections.endpoints.iter().map(quiet).collect(),
            headers,
        );
        Ok(Self {
            nodes,
            address: shown_as.clone(),
            token: None,
            invitation: None,
            player_check: None,
        })
    }

    /// For a gateway: the same client, which answers heartbeats and opens streams only while
    /// `is_responsive` says that its visitor responds. A frozen visitor then goes away like any player.
    pub fn answering_while(
        &self,
        is_responsive: impl Fn() -> bool + Send + Sync + 'static,
    ) -> Self {
        Self {
            player_check: Some(Arc::new(is_responsive)),
            ..self.clone()
        }
    }

    pub(crate) fn is_player_responsive(&self) -> bool {
        self.player_check
            .as_ref()
            .is_none_or(|is_responsive| is_responsive())
    }

    /// The same client, showing this invitation with every call. Otherwise it shows its room's name,
    /// which is the invitation of a game that `sweepers host` runs.
    pub fn with_invitation(&self, invitation: RoomName) -> Self {
        Self {
            invitation: Some(invitation),
            ..self.clone()
        }
    }

    /// The same connection with another identity. `None` is a stranger's.
    pub fn with_token(&self, token: Option<String>) -> Self {
        Self {
            token,
            ..self.clone()
        }
    }

    /// The same connection and identity in another room.
    pub fn in_room(&self, room: RoomName) -> Self {
        Self {
            address: self.address.with_room(room),
            ..self.clone()
        }
    }

    /// The server and the room.
    pub fn address(&self) -> &Address {
        &self.address
    }

    /// The identity. Whoever has it can play as its owner.
    pub fn token(&self) -> Option<&str> {
        self.token.as_deref()
    }

    /// Takes a seat, and keeps the token for later calls.
    pub async fn join(&mut self, name: &str, bot: bool) -> Result<pb::Snapshot, Status> {
        let reply = self
            .call(pb::JoinRequest {
                name: name.to_owned(),
                bot,
                ..Default::default()
            })
            .await?;
        self.token = Some(reply.token);
        Ok(reply.snapshot.unwrap_or_default())
    }

    /// Makes a room, moves there and keeps the creator's token. It does not take a seat.
    pub async fn create(&mut self, request: pb::CreateRoomRequest) -> Result<pb::Settings, Status> {
        let reply = self.call(request).await?;
        let room =
            RoomName::new(&reply.room).map_err(|error| Status::internal(error.to_string()))?;
        *self = self.in_room(room).with_token(Some(reply.token));
        Ok(reply.settings.unwrap_or_default())
    }

    /// The room as this visitor sees it now.
    pub async fn look(&self) -> Result<pb::Snapshot, Status> {
        Ok(self
            .call(pb::GetRoomRequest::default())
            .await?
            .snapshot
            .unwrap_or_default())
    }

    /// Opens the room's feed, and keeps it open.
    pub fn follow(&self) -> Feed {
        self.follow_with(pb::WatchRequest::default())
    }

    /// The same, with what `request` asks for.
    pub fn follow_with(&self, request: pb::WatchRequest) -> Feed {
        Feed::new(self.clone(), request)
    }

    /// Opens `Watch`, `WatchWorld` or `FindMatch` once, with heartbeats. Any number can be open at once.
    pub async fn open_stream<R: FeedRequest>(&self, request: R) -> Result<LiveStream<R>, Status> {
        while !self.is_player_responsive() {
            tokio::time::sleep(RESPONSE_POLL).await;
        }
        let slot = self.nodes.connections.stream_slot();
        let stream = self.call_on(&slot, request.with_heartbeats()).await?;
        Ok(LiveStream::new(self.clone(), stream, slot))
    }

    /// Sends any request, with the token, and with the client's room unless it names one.
    ///
    /// Every failure to get an answer is `UNAVAILABLE`, after which the call may have happened
    /// and the next one goes to the next node. A call is repeated, on the next node, only if it
    /// was never sent or its node was `AT_CAPACITY`. Error messages are safe to print.
    pub async fn call<C: Call>(&self, message: C) -> Result<C::Reply, Status> {
        self.call_on(&self.nodes.connections.channels, message)
            .await
    }

    /// `channels` has one for each node.
    async fn call_on<C: Call>(
        &self,
        channels: &[Channel],
        mut message: C,
    ) -> Result<C::Reply, Status> {
        if let (Some(field), Some(room)) = (
            message.room_mut().filter(|it| it.is_empty()),
            self.address.room(),
        ) {
            *field = room.to_string();
        }
        let current = &self.nodes.current;
        let mut untried = channels.len();
        loop {
            let node = current.load(Ordering::Relaxed);
            let sent = C::send(channels[node].clone(), self.request(message.clone())?);
            let status = match tokio::time::timeout(CALL_TIMEOUT, sent).await {
                Ok(Ok(reply)) => return Ok(reply),
                Ok(Err(status)) => status,
                Err(elapsed) => Status::from_error(Box::new(elapsed)),
            };
            untried -= 1;
            let never_sent = causes(&status).any(|cause| cause.is::<tonic::ConnectError>());
            let reason = reason(&status);
            let is_full = reason.as_deref() == Some("AT_CAPACITY");
            // Only a node that is itself failing is left. One that reports another node's failure works.
            let is_at_fault = is_full
                || status.source().is_some()
                || matches!(reason.as_deref(), Some("SHUTTING_DOWN" | "STORE_DOWN"));
            let status = self.explain(&status);
            if is_at_fault {
                _ = current.compare_exchange(
                    node,
                    (node + 1) % channels.len(),
                    Ordering::Relaxed,
                    Ordering::Relaxed,
                );
            }
            if !(never_sent || is_full) || untried == 0 {
                return Err(status);
            }
        }
    }

    fn request<C: Call>(&self, mut message: C) -> Result<Request<C>, Status> {
        let unnamed_room = self.address.room().filter(|_| message.room_mut().is_none());
        let mut request = Request::new(message);
        if let Some(invitation) = self.invitation.as_ref().or(unnamed_room)
            && let Ok(value) = invitation.as_str().parse()
        {
            request.metadata_mut().insert(INVITATION_HEADER, value);
        }
        for (name, value) in &self.nodes.headers {
            request.metadata_mut().insert(*name, value.clone());
        }
        if let Some(token) = &self.token {
            let value = format!("Bearer {token}")
                .parse()
                .map_err(|_| Status::unauthenticated("malformed token"))?;
            request.metadata_mut().insert("authorization", value);
        }
        Ok(request)
    }

    /// Does for the error that ends a stream what [`Client::call`] does for its own: names the server in
    /// a failure of the transport, and makes a server's own words printable.
    pub fn explain(&self, status: &Status) -> Status {
        match status.source() {
            Some(source) => {
                let fault = ConnectionFault::diagnose(source, self.address.tls);
                let is_lost = matches!(fault, ConnectionFault::Lost { .. });
                let what = if is_lost {
                    "lost the connection to"
                } else {
                    "cannot reach"
                };
                let mut explained = Status::unavailable(format!(
                    "{what} {}: {}",
                    self.address.server(),
                    root_cause(source)
                ));
                explained.set_source(Arc::new(fault));
                explained
            }
            None => Status::with_details(
                status.code(),
                printable(status.message()),
                status.details().to_vec().into(),
            ),
        }
    }
}

fn endpoint(node: &str, tls: bool, ca: Option<&[u8]>) -> Result<Endpoint, tonic::transport::Error> {
    let mut endpoint =
        Endpoint::from_shared(format!("{}://{node}", if tls { "https" } else { "http" }))?
            .connect_timeout(CONNECT_TIMEOUT)
            .http2_keep_alive_interval(KEEPALIVE)
            .keep_alive_timeout(KEEPALIVE);
    if tls {
        let config = ClientTlsConfig::new().timeout(CONNECT_TIMEOUT);
        endpoint = endpoint.tls_config(match ca {
            Some(pem) => config.ca_certificate(Certificate::from_pem(pem)),
            None => config.with_native_roots(),
        })?;
    }
    Ok(endpoint)
}

fn root_cause(error: &(dyn Error + 'static)) -> String {
    let text = causes(error).last().unwrap_or(error).to_string();
    printable(text.split(" (os error").next().unwrap_or(&text))
}
