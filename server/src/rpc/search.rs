//! `FindMatch`. The node that a searcher calls keeps them in the queue, wherever that is or moves to.

use std::sync::Arc;
use std::time::Duration;

use futures_util::stream::BoxStream;
use futures_util::{StreamExt, TryStreamExt, stream};
use sweepers_api::pb::{FindMatchRequest, FindMatchResponse, GetRoomRequest, GetRoomResponse};
use sweepers_game::{Entrant, PlayerName, RoomName};
use tokio::time::{Instant, sleep};
use tonic::{Code, Request, Status};

use super::Service;
use super::fields::player_name;
use crate::cluster::Node;
use crate::errors;
use crate::heartbeats::{Registration, with_heartbeats};
use crate::identity::{Caller, InUse};
use sweepers_limits::Permit;

/// Longer than a dead node's lease lasts.
const FAILOVER: Duration = Duration::from_secs(15);
const RETRY_EVERY: Duration = Duration::from_millis(250);

pub(super) type Searching = BoxStream<'static, Result<FindMatchResponse, Status>>;

impl Service {
    pub(super) async fn search(
        &self,
        request: Request<FindMatchRequest>,
    ) -> Result<Searching, Status> {
        let (request, caller) = self.admit(request).await?;
        let entrant = Entrant::new(caller.who()?, player_name(&request.name)?);
        let address = caller.peer.address;
        self.limits.joins.take(address, 1)?;
        self.limits.creations.check(address)?;
        let _held = (
            self.limits.feeds.take(Some(address), 1)?,
            caller.peer.in_use(),
        );
        let search = Search {
            service: self.clone(),
            entrant,
            heartbeats: request.heartbeats,
            caller,
            _held,
        };
        let first = search.enter().await?;
        Ok(stream::try_unfold((search, first), Search::next).boxed())
    }
}

struct Search {
    service: Service,
    entrant: Entrant,
    heartbeats: bool,
    caller: Caller,
    _held: (Permit, InUse),
}

impl Search {
    async fn next(
        (search, mut news): (Self, Searching),
    ) -> Result<Option<(FindMatchResponse, (Self, Searching))>, Status> {
        // Another node's searcher is that node's to look after.
        let goes_on = |status: &Status| {
            status.code() == Code::Unavailable
                && sweepers_api::reason(status).as_deref() != Some(errors::UNANSWERED)
                && !search.caller.peer.is_forwarded
                && !search.service.stopping.is_cancelled()
        };
        let mut give_up = None;
        loop {
            let stopping = search.service.stopping.run_until_cancelled(news.try_next());
            match stopping.await.unwrap_or(Err(errors::shutting_down())) {
                Err(status)
                    if goes_on(&status)
                        && Instant::now() < *give_up.get_or_insert(Instant::now() + FAILOVER) =>
                {
                    sleep(RETRY_EVERY).await;
                    news = search
                        .enter()
                        .await
                        .unwrap_or_else(|status| stream::iter([Err(status)]).boxed());
                }
                next => return Ok(next?.map(|response| (response, (search, news)))),
            }
        }
    }

    async fn enter(&self) -> Result<Searching, Status> {
        let Self {
            service, caller, ..
        } = self;
        if let Some(room) = self.open_race().await? {
            return Ok(stream::iter([Ok(FindMatchResponse {
                room: room.to_string(),
                searching: 1,
                ..Default::default()
            })])
            .boxed());
        }
        service.limits.check_new_room(caller.peer.address, 0)?;
        let player = service.store.players().player(self.entrant.who).await?;
        if player.profile.bot {
            return Err(errors::denied(
                "BOT",
                "this token has joined a room as a bot, and rated races are for people",
            ));
        } else if player.barred_for > 0 {
            return Err(errors::walked_out(Duration::from_millis(player.barred_for)));
        }
        let name = self
            .entrant
            .name
            .clone()
            .or(PlayerName::new(&player.profile.name).ok());
        let queue = &service.matchmaking;
        let search = async |owner: Option<Arc<Node>>| match owner {
            Some(node) => {
                let name = name.as_ref().map(ToString::to_string).unwrap_or_default();
                let request = FindMatchRequest {
                    name,
                    heartbeats: self.heartbeats,
                };
                Ok(node.forward_stream(request, caller).await?.boxed())
            }
            None => {
                let entrant = Entrant::new(self.entrant.who, name.clone());
                let registration = self
                    .heartbeats
                    .then(|| service.heartbeats.register(queue.name.as_str()));
                let last_answer = registration.as_ref().map(Registration::last_answer);
                let news = queue
                    .search(entrant, &player, &caller.peer, last_answer)
                    .await?;
                let to_message = |beat| FindMatchResponse {
                    heartbeat: Some(beat),
                    ..Default::default()
                };
                Ok(with_heartbeats(news, registration, to_message))
            }
        };
        service
            .at_owner(&queue.name, &caller.peer, || queue.is_here(), &search)
            .await
    }

    /// The race that they are still in. Looking at it loads it, which calls it off if an outage cut it short.
    async fn open_race(&self) -> Result<Option<RoomName>, Status> {
        let (store, who) = (&self.service.store, self.entrant.who);
        if self.caller.peer.is_forwarded {
            return Ok(None);
        }
        let Some(room) = store.races().open_race(who).await? else {
            return Ok(None);
        };
        let look = GetRoomRequest {
            room: room.to_string(),
        };
        match self
            .service
            .visit::<_, GetRoomResponse>(look, self.caller.clone())
            .await
        {
            Err(status) if status.code() == Code::NotFound => {
                store.races().release_racer(who, &room).await?
            }
            looked => _ = looked?,
        }
        Ok(store.races().open_race(who).await?)
    }
}
