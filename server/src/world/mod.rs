//! The world: one board, divided into sectors, that all players share.
//!
//! A single actor (`live`) plays every move, on the sectors and diggers that it has in memory. If
//! it lacks some, the call loads them (`loader`) and tries again. [`World`] is the entry point.

mod cache;
mod chat;
mod diggers;
mod feed;
mod live;
mod loader;
mod messages;
mod nearby;
mod request;
mod watcher;
mod work;

use std::net::IpAddr;
use std::sync::Arc;

use futures_util::Stream;
use sweepers_api::pb;
use sweepers_game::world::{AREA, Claim, WorldCell};
use sweepers_game::{Identity, PlayerName};
use tonic::Status;

use crate::actor::{ActorEnv, Dealer, Directory};
use crate::db::LogName;
use crate::identity::Caller;
use crate::limits::{Limits, payer};
use crate::metrics::Metrics;
use crate::online::OnlineRegistry;
use crate::queries::Store;
use crate::wire::encoded::Encoded;
use feed::WorldFeed;
use live::{LiveWorld, WorldContext, WorldHandle};
use loader::unexpected_reply;
use request::{WorldCommand, WorldReply};
use watcher::WorldWatcher;

/// The parts of the server that the world uses.
#[derive(Clone)]
pub(crate) struct WorldServices {
    pub store: Arc<Store>,
    pub limits: Arc<Limits>,
    pub online: Arc<OnlineRegistry>,
    pub metrics: Arc<Metrics>,
}

pub(crate) struct World {
    /// The name under which the world is stored, and by which a cluster finds its owner.
    pub name: LogName,
    directory: Directory<LiveWorld>,
    services: WorldServices,
    dealer: Dealer,
}

impl World {
    pub fn new(env: ActorEnv, services: WorldServices) -> Self {
        Self {
            name: LogName::new("@world"),
            directory: Directory::new(env),
            services,
            dealer: Dealer::Pooled,
        }
    }

    #[cfg(test)]
    pub fn with_dealer(self, dealer: Dealer) -> Self {
        Self { dealer, ..self }
    }

    /// Whether the world's actor is running on this node.
    pub fn is_here(&self) -> bool {
        self.directory.get(&self.name).is_some()
    }

    /// Enters a player into the world, and suggests where to dig. The caller fills in the token.
    pub async fn join(
        &self,
        who: Identity,
        name: &PlayerName,
        is_bot: bool,
        address: IpAddr,
    ) -> Result<pb::JoinWorldResponse, Status> {
        let store = &self.services.store;
        let key = store.keys().full_id(who);
        let stored = Box::new(store.world().enter_world(&key, name, is_bot).await?);
        let reply = self
            .run_command(WorldCommand::Join { who, stored }, address)
            .await?;
        let WorldReply::Joined {
            you,
            score,
            busy_cell,
        } = reply
        else {
            return Err(unexpected_reply());
        };
        // A newcomer starts near other players, and anybody else near their own last move.
        let has_dug = you.dug_at_ms != 0;
        let origin = if has_dug { you.cell() } else { busy_cell };
        let WorldCell { x, y } = store
            .world()
            .unfinished_cell_near(origin)
            .await?
            .unwrap_or(origin);
        Ok(pb::JoinWorldResponse {
            token: String::new(),
            score,
            x,
            y,
            you: Some(you),
        })
    }

    /// Plays a player's moves. If `request_id` repeats their latest, it returns the same outcomes.
    pub async fn dig(
        &self,
        who: Identity,
        moves: Arc<[(Claim, WorldCell)]>,
        request_id: String,
        address: IpAddr,
    ) -> Result<pb::DigResponse, Status> {
        // Check every limit now, since a later refusal could give away a hidden mine.
        let limits = &self.services.limits;
        limits.moves.take(who, moves.len() as u32)?;
        limits.snapshots.check(address)?;
        limits.compute.check(payer(address, AREA))?;
        limits.storage.check(address)?;
        let command = WorldCommand::Dig {
            who,
            moves,
            request_id,
        };
        let WorldReply::Dug(response) = self.run_command(command, address).await? else {
            return Err(unexpected_reply());
        };
        Ok(response)
    }

    /// Takes a player who has been erased off everybody's screen, if the world is on this node.
    pub async fn erase(&self, full_id: &str) -> Result<(), Status> {
        if let Some(actor) = self.directory.get(&self.name) {
            let full_id = full_id.to_owned();
            actor
                .request(WorldCommand::Erase { full_id }.into())
                .await?;
        }
        Ok(())
    }

    /// Opens a feed of the sectors in `window`.
    pub async fn watch(
        &self,
        caller: Caller,
        window: pb::Window,
    ) -> Result<impl Stream<Item = Result<Encoded, Status>> + use<>, Status> {
        let watcher = WorldWatcher::open(self.actor().await?, caller, window).await?;
        Ok(watcher.into_stream())
    }

    /// Returns an overview of `window`, with the diggers who have moved recently.
    pub async fn map(
        &self,
        window: pb::Window,
        address: IpAddr,
    ) -> Result<pb::GetWorldMapResponse, Status> {
        let reply = self.run_command(WorldCommand::ListActive, address).await?;
        let WorldReply::Active(diggers) = reply else {
            return Err(unexpected_reply());
        };
        Ok(self
            .services
            .store
            .world()
            .world_map(window, &diggers)
            .await?)
    }

    /// Returns the world's actor, and starts it unless it is running.
    async fn actor(&self) -> Result<WorldHandle, Status> {
        if let Some(actor) = self.directory.get(&self.name) {
            return Ok(actor);
        }
        self.services.store.db.register(&self.name).await?;
        let context = WorldContext {
            services: self.services.clone(),
            dealer: self.dealer.clone(),
            feed: WorldFeed::default(),
            nearby: Default::default(),
            load_count: Default::default(),
        };
        self.directory.start(&self.name, context)
    }

    async fn run_command(
        &self,
        command: WorldCommand,
        address: IpAddr,
    ) -> Result<WorldReply, Status> {
        loader::run_command(&self.actor().await?, command, address).await
    }
}
