//! Quick matches. One actor has the queue, in memory alone: if it is lost, its searchers just come again.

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
pub(crate) use race::start as start_race;

use crate::actor::{ActorEnv, Directory};
use crate::db::LogName;
use crate::heartbeats::LastAnswer;
use crate::identity::Peer;
use crate::limits::Limits;
use crate::online::{Activity, OnlinePlayer, OnlineRegistry};
use crate::queries::{PlayerRecord, Store};
use crate::rooms::Rooms;
use queue::{Queue, Request, Searcher};
use walkouts::Walkouts;

/// What the queue is handed.
#[derive(Clone)]
pub(crate) struct MatchmakingServices {
    pub store: Arc<Store>,
    pub rooms: Arc<Rooms>,
    pub limits: Arc<Limits>,
    pub online: Arc<OnlineRegistry>,
    pub walkouts: Arc<Walkouts>,
}

pub(crate) struct Matchmaking {
    pub name: LogName,
    directory: Directory<Queue>,
    parts: MatchmakingServices,
}

impl Matchmaking {
    pub fn new(base: ActorEnv, parts: MatchmakingServices) -> Self {
        Self {
            name: LogName::new("@queue"),
            directory: Directory::new(base),
            parts,
        }
    }

    pub fn is_here(&self) -> bool {
        self.directory.running(&self.name).is_some()
    }

    /// Searches until the stream is dropped. It ends after a room, or an error.
    pub async fn search(
        &self,
        entrant: Entrant,
        player: &PlayerRecord,
        peer: &Peer,
        last_answer: Option<LastAnswer>,
    ) -> Result<impl Stream<Item = Result<pb::FindMatchResponse, Status>> + use<>, Status> {
        if !self.is_here() {
            self.parts.store.db.register(&self.name).await?;
        }
        let queue = self.directory.start(&self.name, self.parts.clone())?;
        let (news, told) = watch::channel(Ok(pb::FindMatchResponse::default()));
        let attendee = OnlinePlayer {
            who: Some(entrant.who),
            address: peer.address,
            place: Activity::Queue,
            is_bot: false,
        };
        queue
            .request(Request::Search(Searcher::new(
                entrant,
                player,
                peer.address,
                last_answer,
                news,
            )))
            .await?;
        let attendance = self.parts.online.attend(attendee);
        Ok(WatchStream::new(told).inspect(move |_| _ = (&queue, &attendance)))
    }

    /// Ends the search of a player who is being erased, if the queue is on this node.
    pub async fn erase(&self, full_id: &str) -> Result<(), Status> {
        match self.directory.running(&self.name) {
            Some(queue) => {
                queue
                    .request(Request::Erase {
                        full_id: full_id.to_owned(),
                    })
                    .await
            }
            None => Ok(()),
        }
    }
}
