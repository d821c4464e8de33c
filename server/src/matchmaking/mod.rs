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

use crate::bulletin::{Attendee, Bulletin, Whereabouts};
use crate::durable::{Base, Directory};
use crate::heartbeats::LastAnswer;
use crate::identity::Peer;
use crate::limits::Limits;
use crate::rooms::Rooms;
use crate::store::{Name, Player, Store};
use queue::{Queue, Request, Searcher};
use walkouts::Walkouts;

/// What the queue is handed.
#[derive(Clone)]
pub(crate) struct Parts {
    pub store: Arc<Store>,
    pub rooms: Arc<Rooms>,
    pub limits: Arc<Limits>,
    pub bulletin: Arc<Bulletin>,
    pub walkouts: Arc<Walkouts>,
}

pub(crate) struct Matchmaking {
    pub name: Name,
    directory: Directory<Queue>,
    parts: Parts,
}

impl Matchmaking {
    pub fn new(base: Base, parts: Parts) -> Self {
        Self { name: Name::new("@queue"), directory: Directory::new(base), parts }
    }

    pub fn is_here(&self) -> bool {
        self.directory.running(&self.name).is_some()
    }

    /// Searches until the stream is dropped. It ends after a room, or an error.
    pub async fn search(
        &self,
        entrant: Entrant,
        player: &Player,
        peer: &Peer,
        last_answer: Option<LastAnswer>,
    ) -> Result<impl Stream<Item = Result<pb::FindMatchResponse, Status>> + use<>, Status> {
        if !self.is_here() {
            self.parts.store.register(&self.name).await?;
        }
        let queue = self.directory.start(&self.name, self.parts.clone())?;
        let (news, told) = watch::channel(Ok(pb::FindMatchResponse::default()));
        let attendee = Attendee {
            who: Some(entrant.who),
            address: peer.address,
            place: Whereabouts::Queue,
            is_bot: false,
        };
        queue.ask(Request::Search(Searcher::new(entrant, player, peer.address, last_answer, news))).await?;
        let attendance = self.parts.bulletin.attend(attendee);
        Ok(WatchStream::new(told).inspect(move |_| _ = (&queue, &attendance)))
    }

    /// Ends the search of a player who is being erased, if the queue is on this node.
    pub async fn erase(&self, full_id: &str) -> Result<(), Status> {
        match self.directory.running(&self.name) {
            Some(queue) => queue.ask(Request::Erase { full_id: full_id.to_owned() }).await,
            None => Ok(()),
        }
    }
}
