//! `WorldService`. Each call is checked here, and goes to the node that has the world.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use sweepers_api::pb::{self, *};
use sweepers_game::PlayerName;
use sweepers_game::world::{Claim, Spot};
use tonic::{Request, Status};

use super::fields::{charge_list, player_name, request_id};
use super::streams::Streamed;
use super::{Forward, Service};
use crate::encoded::Encoded;
use crate::errors;
use crate::heartbeats::with_heartbeats;
use crate::identity::Caller;
use crate::limits::INDEXED_ROW_BYTES;

/// A map counts as a list, and as one more snapshot for each so many sectors.
const MAPPED_PER_SNAPSHOT: u64 = 256;

pub(super) trait HandleInWorld<Reply>: Forward<Reply> {
    /// Runs on the node that was called.
    fn prepare(_: &mut Caller) {}

    fn handle(
        self,
        service: &Service,
        caller: Caller,
    ) -> impl Future<Output = Result<Reply, Status>> + Send;
}

impl Service {
    pub(super) async fn in_world<R: HandleInWorld<Reply>, Reply>(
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
        Box::pin(cluster.route(
            &self.world.name,
            &caller.peer,
            || self.world.is_here(),
            call,
        ))
        .await
    }
}

impl HandleInWorld<JoinWorldResponse> for JoinWorldRequest {
    /// So that a second try, after a hand-over, is for the same digger.
    fn prepare(caller: &mut Caller) {
        caller.token_or_new();
    }

    async fn handle(
        self,
        service: &Service,
        mut caller: Caller,
    ) -> Result<JoinWorldResponse, Status> {
        let (token, who, address) = (caller.token_or_new(), caller.who()?, caller.peer.address);
        service.limits.joins.take(address, 1)?;
        service.limits.storage.check(address)?;
        service.limits.storage.charge(address, INDEXED_ROW_BYTES);
        service.guests.remember(who).await?;
        let name = match player_name(&self.name)? {
            Some(name) => name,
            None => {
                let known = service.store.players().player(who).await?.profile;
                let made_up = || {
                    PlayerName::new(&format!(
                        "digger-{}",
                        String::from_iter(known.tag.chars().take(4))
                    ))
                };
                PlayerName::new(&known.name)
                    .or_else(|_| made_up())
                    .map_err(errors::invalid)?
            }
        };
        Ok(JoinWorldResponse {
            token: token.reveal(),
            ..service.world.join(who, &name, self.bot, address).await?
        })
    }
}

fn claim(&DigMove { kind, x, y }: &DigMove) -> Result<(Claim, Spot), Status> {
    let claim = match DigKind::try_from(kind)
        .map_err(|error| errors::unknown_value("kind of move", error))?
    {
        DigKind::Flag => Claim::Flag,
        DigKind::Chord => Claim::Chord,
        _ => Claim::Open,
    };
    let spot = Spot { x, y };
    if spot.exists() {
        Ok((claim, spot))
    } else {
        Err(errors::off_world(spot))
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
            .map(claim)
            .collect::<Result<Arc<_>, _>>()?;
        service
            .world
            .dig(
                who,
                moves,
                request_id(self.request_id)?,
                caller.peer.address,
            )
            .await
    }
}

fn window(window: Option<Window>, most: u32) -> Result<Window, Status> {
    let fits = |window: &Window| (1..=most.into()).contains(&window.area());
    window
        .filter(fits)
        .ok_or_else(|| errors::invalid(format_args!("the window must have 1 to {most} sectors")))
}

impl HandleInWorld<Streamed> for WatchWorldRequest {
    async fn handle(self, service: &Service, caller: Caller) -> Result<Streamed, Status> {
        let feed = service
            .world
            .watch(caller, window(self.window, pb::MAX_WATCHED)?)
            .await?;
        let registration = self
            .heartbeats
            .then(|| service.heartbeats.register(service.world.name.as_str()));
        let to_message = |beat| {
            Encoded::new(&WatchWorldResponse {
                heartbeat: Some(beat),
                ..Default::default()
            })
        };
        Ok(Streamed(with_heartbeats(feed, registration, to_message)))
    }
}

impl HandleInWorld<GetWorldMapResponse> for GetWorldMapRequest {
    async fn handle(
        self,
        service: &Service,
        caller: Caller,
    ) -> Result<GetWorldMapResponse, Status> {
        let window = window(self.window, pb::MAX_MAPPED)?;
        charge_list(service, &caller)?;
        service.limits.snapshots.charge(
            caller.peer.address,
            (window.area() / MAPPED_PER_SNAPSHOT) as u32,
        );
        service.world.map(window, caller.peer.address).await
    }
}
