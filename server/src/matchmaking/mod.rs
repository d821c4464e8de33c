//! Matchmaking for quick matches: it pairs players who are searching, and starts their rated race.
//!
//! One actor holds the queue, in memory only. If it is lost, the searches are started again.

mod queue;
mod race;
mod walkouts;

use std::sync::Arc;

use futures_util::{Stream, StreamExt};
use sweepers_api::pb;
use sweepers_game::Entrant;
use tokio::sync::watch;
use tokio_stream::wrappers::WatchStream;
use tonic::Status;

#[cfg(test)]
pub(crate) use race::start_race;

use crate::actor::{ActorEnv, Directory};
use crate::db::LogName;
use crate::identity::Peer;
use crate::limits::Limits;
use crate::online::{Activity, OnlinePlayer, OnlineRegistry};
use crate::queries::{PlayerRecord, Store};
use crate::rooms::Rooms;
use crate::wire::heartbeats::LastAnswer;
use queue::{MatchQueue, QueueRequest, Searcher};
use walkouts::Walkouts;

/// The parts of the server that matchmaking uses.
#[derive(Clone)]
pub(crate) struct MatchmakingServices {
    pub store: Arc<Store>,
    pub rooms: Arc<Rooms>,
    pub limits: Arc<Limits>,
    pub online: Arc<OnlineRegistry>,
    pub walkouts: Arc<Walkouts>,
}

pub(crate) struct Matchmaking {
    /// The name by which a cluster finds the queue's owner.
    pub name: LogName,
    directory: Directory<MatchQueue>,
    services: MatchmakingServices,
}

impl Matchmaking {
    pub fn new(env: ActorEnv, services: MatchmakingServices) -> Self {
        Self {
            name: LogName::new("@queue"),
            directory: Directory::new(env),
            services,
        }
    }

    /// Whether the queue's actor is running on this node.
    pub fn is_here(&self) -> bool {
        self.directory.get(&self.name).is_some()
    }

    /// Enters a player into the queue, until the returned stream is dropped. The stream reports who
    /// else is searching, and ends with the room of the race or with an error.
    pub async fn search(
        &self,
        entrant: Entrant,
        player: &PlayerRecord,
        peer: &Peer,
        last_answer: Option<LastAnswer>,
    ) -> Result<impl Stream<Item = Result<pb::FindMatchResponse, Status>> + use<>, Status> {
        if !self.is_here() {
            self.services.store.db.register(&self.name).await?;
        }
        let queue = self.directory.start(&self.name, self.services.clone())?;
        let (updates, receiver) = watch::channel(Ok(pb::FindMatchResponse::default()));
        let online_player = OnlinePlayer {
            who: Some(entrant.who),
            address: peer.address,
            activity: Activity::Queue,
            is_bot: false,
        };
        let searcher = Searcher::new(entrant, player, peer.address, last_answer, updates);
        queue.request(QueueRequest::Search(searcher)).await?;
        let online_entry = self.services.online.register(online_player);
        // The stream owns these two, so that the queue stays loaded and the player is listed as
        // online for as long as it lives.
        let guards = (queue, online_entry);
        Ok(WatchStream::new(receiver).inspect(move |_| {
            let _keep_alive = &guards;
        }))
    }

    /// Ends the search of a player who is being erased, if the queue is on this node.
    pub async fn erase(&self, full_id: &str) -> Result<(), Status> {
        if let Some(queue) = self.directory.get(&self.name) {
            let full_id = full_id.to_owned();
            queue.request(QueueRequest::Erase { full_id }).await?;
        }
        Ok(())
    }
}
