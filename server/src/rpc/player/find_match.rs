//! The handler of `FindMatch`.
//!
//! The queue is an actor on one node, and stores nothing. If it moves or is lost, the node that a
//! searcher called enters them in the new queue, so that their stream goes on.

use std::sync::Arc;
use std::time::Duration;

use futures_util::stream::BoxStream;
use futures_util::{StreamExt, TryStreamExt, stream};
use sweepers_api::pb::{FindMatchRequest, FindMatchResponse, GetRoomRequest, GetRoomResponse};
use sweepers_game::{Entrant, RoomName};
use sweepers_limits::Permit;
use tokio::time::{Instant, sleep};
use tonic::{Code, Request, Status};

use crate::cluster::Node;
use crate::errors;
use crate::identity::{Caller, InUse};
use crate::rpc::Service;
use crate::wire::heartbeats::{Registration, with_heartbeats};

/// How long a search waits for the queue to come back. This is longer than a dead node's lease
/// lasts.
const FAILOVER_TIMEOUT: Duration = Duration::from_secs(15);
const RETRY_INTERVAL: Duration = Duration::from_millis(250);

pub(crate) type FindMatchStream = BoxStream<'static, Result<FindMatchResponse, Status>>;

impl Service {
    pub(super) async fn search_for_match(
        &self,
        request: Request<FindMatchRequest>,
    ) -> Result<FindMatchStream, Status> {
        let (request, caller) = self.admit(request).await?;
        let entrant = Entrant::new(caller.who()?, self.chosen_name(&caller, &request.name)?);
        let address = caller.peer.address;
        self.limits.joins.take(address, 1)?;
        self.limits.creations.check(address)?;
        let feed_permit = self.limits.feeds.take(Some(address), 1)?;
        let search = Search {
            service: self.clone(),
            entrant,
            wants_heartbeats: request.heartbeats,
            _feed_permit: feed_permit,
            _in_use: caller.peer.in_use(),
            caller,
        };
        let updates = search.enter_queue().await?;
        Ok(stream::try_unfold((search, updates), Search::next).boxed())
    }
}

/// One player's search, which lasts as long as their stream.
struct Search {
    service: Service,
    entrant: Entrant,
    wants_heartbeats: bool,
    caller: Caller,
    _feed_permit: Permit,
    _in_use: InUse,
}

impl Search {
    /// Waits for the next update, as a step of [`stream::try_unfold`]. If the queue becomes
    /// unavailable, it keeps entering it again for up to [`FAILOVER_TIMEOUT`].
    async fn next(
        (search, mut updates): (Self, FindMatchStream),
    ) -> Result<Option<(FindMatchResponse, (Self, FindMatchStream))>, Status> {
        let mut give_up_at = None;
        loop {
            let stopping = &search.service.stopping;
            let next = stopping.run_until_cancelled(updates.try_next()).await;
            let status = match next {
                Some(Ok(Some(update))) => return Ok(Some((update, (search, updates)))),
                Some(Ok(None)) => return Ok(None),
                Some(Err(status)) => status,
                None => return Err(errors::shutting_down()),
            };
            let deadline = *give_up_at.get_or_insert(Instant::now() + FAILOVER_TIMEOUT);
            if !search.may_retry(&status) || Instant::now() >= deadline {
                return Err(status);
            }
            sleep(RETRY_INTERVAL).await;
            updates = match search.enter_queue().await {
                Ok(updates) => updates,
                // The next round of the loop decides whether to retry after this error too.
                Err(status) => stream::iter([Err(status)]).boxed(),
            };
        }
    }

    /// Whether to enter the queue again after this error. A forwarded search is not retried here,
    /// because the node that the searcher called does that.
    fn may_retry(&self, status: &Status) -> bool {
        status.code() == Code::Unavailable
            && sweepers_api::reason(status).as_deref() != Some(errors::UNANSWERED)
            && !self.caller.peer.is_forwarded
            && !self.service.stopping.is_cancelled()
    }

    /// Puts the player in the queue, on whichever node it is, and returns its updates. A player
    /// with an unfinished race is sent back to that room instead.
    async fn enter_queue(&self) -> Result<FindMatchStream, Status> {
        let Self {
            service, caller, ..
        } = self;
        if let Some(room) = self.unfinished_race().await? {
            let found = FindMatchResponse {
                room: room.to_string(),
                searching: 1,
                ..Default::default()
            };
            return Ok(stream::iter([Ok(found)]).boxed());
        }
        service.limits.check_new_room(caller.peer.address, 0)?;
        let player = service.store.players().player(self.entrant.who).await?;
        if player.profile.bot {
            return Err(errors::denied(
                "BOT",
                "this token has joined a room as a bot, and rated races are for people",
            ));
        }
        if player.barred_for > 0 {
            return Err(errors::walked_out(Duration::from_millis(player.barred_for)));
        }
        let name = self
            .entrant
            .name
            .clone()
            .or(service.profile_name(caller, &player.profile));
        let queue = &service.matchmaking;
        let search = async |owner: Option<Arc<Node>>| match owner {
            Some(node) => {
                let name = name.as_ref().map(ToString::to_string).unwrap_or_default();
                let request = FindMatchRequest {
                    name,
                    heartbeats: self.wants_heartbeats,
                };
                Ok(node.forward_stream(request, caller).await?.boxed())
            }
            None => {
                let entrant = Entrant::new(self.entrant.who, name.clone());
                let registration = if self.wants_heartbeats {
                    Some(service.heartbeats.register(queue.name.as_str()))
                } else {
                    None
                };
                let last_answer = registration.as_ref().map(Registration::last_answer);
                let updates = queue
                    .search(entrant, &player, &caller.peer, last_answer)
                    .await?;
                let to_message = |beat| FindMatchResponse {
                    heartbeat: Some(beat),
                    ..Default::default()
                };
                Ok(with_heartbeats(updates, registration, to_message))
            }
        };
        service
            .call_owner(&queue.name, &caller.peer, || queue.is_here(), &search)
            .await
    }

    /// The rated race that the player is still in, if any.
    ///
    /// The room is requested first, because loading it calls the race off if an outage interrupted
    /// it.
    async fn unfinished_race(&self) -> Result<Option<RoomName>, Status> {
        let store = &self.service.store;
        let who = self.entrant.who;
        if self.caller.peer.is_forwarded {
            return Ok(None);
        }
        let Some(room) = store.races().open_race(who).await? else {
            return Ok(None);
        };
        let request = GetRoomRequest {
            room: room.to_string(),
        };
        match self
            .service
            .send_to_room::<_, GetRoomResponse>(request, self.caller.clone())
            .await
        {
            Err(status) if status.code() == Code::NotFound => {
                store.races().release_racer(who, &room).await?
            }
            Err(status) => return Err(status),
            Ok(_) => {}
        }
        Ok(store.races().open_race(who).await?)
    }
}
