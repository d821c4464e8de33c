//! `WorldService`. Each call is admitted on the node that receives it, and handled on the node that
//! owns the world.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use sweepers_api::pb::{self, *};
use sweepers_game::world::{Claim, WorldCell};
use sweepers_game::{PlayerName, Refusal};
use tonic::body::Body;
use tonic::{Request, Status};

use super::Service;
use super::shared::dispatch::{Forward, grpc_service};
use super::shared::fields::{charge_list, request_id};
use super::shared::streams::EncodedStream;
use crate::errors;
use crate::identity::Caller;
use crate::limits::INDEXED_ROW_BYTES;
use crate::wire::encoded::Encoded;
use crate::wire::heartbeats::with_heartbeats;

/// A map is charged as one list, plus one snapshot for each this many sectors.
const SECTORS_PER_SNAPSHOT: u64 = 256;

grpc_service!(world_service_server::WorldService {
    fn join_world(JoinWorldRequest) -> JoinWorldResponse = handle_in_world;
    fn dig(DigRequest) -> DigResponse = handle_in_world;
    fn get_world_map(GetWorldMapRequest) -> GetWorldMapResponse = handle_in_world;
    fn find_work(FindWorkRequest) -> FindWorkResponse = handle_in_world;
    fn point_in_world(PointInWorldRequest) -> PointInWorldResponse = handle_in_world;
    fn say_in_world(SayInWorldRequest) -> SayInWorldResponse = handle_in_world;
    fn report_world_chat(ReportWorldChatRequest) -> ReportWorldChatResponse = handle_in_world;
});

/// The handler of a request about the world. It runs on the node that owns the world.
trait HandleInWorld<Reply>: Forward<Reply> {
    /// Runs once on the node that received the call, before any forwarding or retry.
    fn prepare(_: &mut Caller) {}

    fn handle(
        self,
        service: &Service,
        caller: Caller,
    ) -> impl Future<Output = Result<Reply, Status>> + Send;
}

impl Service {
    /// The router calls this streaming method directly. `shared::streams` says why.
    pub async fn watch_world(
        self: Arc<Self>,
        request: hyper::Request<Body>,
    ) -> hyper::Response<Body> {
        let dispatch = |request: Request<WatchWorldRequest>| self.handle_in_world(request);
        self.serve_stream("watch_world", request, dispatch).await
    }

    /// Admits a call and runs its handler on the node that owns the world.
    async fn handle_in_world<R: HandleInWorld<Reply>, Reply>(
        &self,
        request: Request<R>,
    ) -> Result<Reply, Status> {
        let (message, mut caller) = self.admit(request).await?;
        if self.switches.no_world {
            return Err(errors::denied(
                "TURNED_OFF",
                "this server has no world (--no-world)",
            ));
        }
        R::prepare(&mut caller);
        let Some(cluster) = &self.cluster else {
            return message.handle(self, caller).await;
        };
        let call = |owner| -> BoxFuture<_> {
            match owner {
                Some(node) => Box::pin(message.clone().forward(self, node, caller.clone())),
                None => Box::pin(message.clone().handle(self, caller.clone())),
            }
        };
        let is_here = || self.world.is_here();
        Box::pin(cluster.route(&self.world.name, &caller.peer, is_here, call)).await
    }
}

impl HandleInWorld<JoinWorldResponse> for JoinWorldRequest {
    /// Issues a new player's token early, so that a retry after a hand-over joins the same digger.
    fn prepare(caller: &mut Caller) {
        caller.token_or_new();
    }

    async fn handle(
        self,
        service: &Service,
        mut caller: Caller,
    ) -> Result<JoinWorldResponse, Status> {
        let token = caller.token_or_new();
        let who = caller.who()?;
        let address = caller.peer.address;
        service.limits.joins.take(address, 1)?;
        service.limits.storage.check(address)?;
        service.limits.storage.charge(address, INDEXED_ROW_BYTES);
        service.guests.remember(who).await?;
        let name = match service.chosen_name(&caller, &self.name)? {
            Some(name) => name,
            None => default_name(service, &caller).await?,
        };
        let joined = service.world.join(who, &name, self.bot, address).await?;
        Ok(JoinWorldResponse {
            token: token.reveal(),
            ..joined
        })
    }
}

/// The name of a digger who gave none: the one in their profile, or else one made from their tag.
async fn default_name(service: &Service, caller: &Caller) -> Result<PlayerName, Status> {
    let profile = service.store.players().player(caller.who()?).await?.profile;
    if let Some(name) = service.profile_name(caller, &profile) {
        return Ok(name);
    }
    let tag_start: String = profile.tag.chars().take(4).collect();
    PlayerName::new(&format!("digger-{tag_start}")).map_err(errors::invalid)
}

fn parse_move(&DigMove { kind, x, y }: &DigMove) -> Result<(Claim, WorldCell), Status> {
    let kind =
        DigKind::try_from(kind).map_err(|error| errors::unknown_value("kind of move", error))?;
    let claim = match kind {
        DigKind::Flag => Claim::Flag,
        DigKind::Chord => Claim::Chord,
        DigKind::Unspecified | DigKind::Open => Claim::Open,
    };
    Ok((claim, checked_cell(x, y)?))
}

fn checked_place(place: Option<Place>) -> Result<WorldCell, Status> {
    let Place { x, y } = place.unwrap_or_default();
    checked_cell(x, y)
}

/// Requires a cell that the world has.
fn checked_cell(x: i32, y: i32) -> Result<WorldCell, Status> {
    let cell = WorldCell { x, y };
    if cell.exists() {
        Ok(cell)
    } else {
        Err(errors::off_world(cell))
    }
}

impl HandleInWorld<DigResponse> for DigRequest {
    async fn handle(self, service: &Service, caller: Caller) -> Result<DigResponse, Status> {
        let who = caller.who()?;
        if !(1..=pb::MAX_BATCH).contains(&self.moves.len()) {
            return Err(errors::invalid(format_args!(
                "a call takes 1 to {} moves",
                pb::MAX_BATCH
            )));
        }
        let moves = self
            .moves
            .iter()
            .map(parse_move)
            .collect::<Result<Arc<_>, _>>()?;
        let request_id = request_id(self.request_id)?;
        service
            .world
            .dig(who, moves, request_id, caller.peer.address)
            .await
    }
}

/// Requires a window of 1 to `max_sectors` sectors.
fn checked_window(window: Option<Window>, max_sectors: u32) -> Result<Window, Status> {
    match window {
        Some(window) if (1..=max_sectors.into()).contains(&window.area()) => Ok(window),
        _ => Err(errors::invalid(format_args!(
            "the window must have 1 to {max_sectors} sectors"
        ))),
    }
}

impl HandleInWorld<EncodedStream> for WatchWorldRequest {
    async fn handle(self, service: &Service, caller: Caller) -> Result<EncodedStream, Status> {
        let window = checked_window(self.window, pb::MAX_WATCHED_SECTORS)?;
        let feed = service.world.watch(caller, window).await?;
        let registration = if self.heartbeats {
            Some(service.heartbeats.register(service.world.name.as_str()))
        } else {
            None
        };
        let to_message = |beat| {
            Encoded::new(&WatchWorldResponse {
                heartbeat: Some(beat),
                ..Default::default()
            })
        };
        Ok(EncodedStream(with_heartbeats(
            feed,
            registration,
            to_message,
        )))
    }
}

impl HandleInWorld<GetWorldMapResponse> for GetWorldMapRequest {
    async fn handle(
        self,
        service: &Service,
        caller: Caller,
    ) -> Result<GetWorldMapResponse, Status> {
        let window = checked_window(self.window, pb::MAX_MAPPED_SECTORS)?;
        charge_list(service, &caller)?;
        service.limits.snapshots.charge(
            caller.peer.address,
            (window.area() / SECTORS_PER_SNAPSHOT) as u32,
        );
        service.world.map(window, caller.peer.address).await
    }
}

impl HandleInWorld<FindWorkResponse> for FindWorkRequest {
    async fn handle(self, service: &Service, caller: Caller) -> Result<FindWorkResponse, Status> {
        let near = checked_place(self.near)?;
        charge_list(service, &caller)?;
        let cells = service.world.find_work(near, caller.peer.address).await?;
        let places = cells.into_iter().map(Place::from);
        Ok(FindWorkResponse {
            cells: places.collect(),
        })
    }
}

impl HandleInWorld<PointInWorldResponse> for PointInWorldRequest {
    async fn handle(
        self,
        service: &Service,
        caller: Caller,
    ) -> Result<PointInWorldResponse, Status> {
        let who = caller.who()?;
        let cell = checked_place(self.place)?;
        service.limits.cursors.take(who, 1)?;
        if self.ping {
            service.charge_for_chat(who)?;
        }
        service
            .world
            .point(who, cell, self.ping, caller.peer.address)
            .await?;
        Ok(PointInWorldResponse {})
    }
}

impl HandleInWorld<SayInWorldResponse> for SayInWorldRequest {
    async fn handle(self, service: &Service, caller: Caller) -> Result<SayInWorldResponse, Status> {
        let cell = checked_place(self.place)?;
        let text = service.admit_chat(&caller, &self.text)?;
        service
            .world
            .say(caller.who()?, cell, &text, caller.peer.address)
            .await?;
        Ok(SayInWorldResponse {})
    }
}

impl HandleInWorld<ReportWorldChatResponse> for ReportWorldChatRequest {
    async fn handle(
        self,
        service: &Service,
        caller: Caller,
    ) -> Result<ReportWorldChatResponse, Status> {
        service.admit_report(&caller)?;
        let line = service
            .world
            .chat()
            .into_iter()
            .find(|line| line.line_id == self.line_id);
        let line = line.ok_or_else(|| errors::from_refusal(&Refusal::NoSuchLine))?;
        service.store.reports().add(&line).await?;
        Ok(ReportWorldChatResponse {})
    }
}
