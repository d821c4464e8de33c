//! The world. One actor plays every move in it, on the sectors that are in memory.

mod ask;
mod cache;
mod diggers;
mod errand;
mod live;
mod messages;
mod taps;
mod watcher;

use std::net::IpAddr;
use std::sync::Arc;

use futures_util::Stream;
use sweepers_api::pb;
use sweepers_game::world::{AREA, Claim, Spot};
use sweepers_game::{Identity, PlayerName};
use tonic::Status;

use crate::actor::{ActorEnv, Directory, Handle};
use crate::db::LogName;
use crate::encoded::Encoded;
use crate::identity::Caller;
use crate::limits::{Limits, payer};
use crate::metrics::Metrics;
use crate::online::OnlineRegistry;
use crate::queries::Store;
use ask::{Answer, Wish};
use errand::no_answer;
use live::{Around, Live};
use watcher::Watcher;

/// What the world is handed.
#[derive(Clone)]
pub(crate) struct WorldServices {
    pub store: Arc<Store>,
    pub limits: Arc<Limits>,
    pub online: Arc<OnlineRegistry>,
    pub metrics: Arc<Metrics>,
}

pub(crate) struct World {
    pub name: LogName,
    directory: Directory<Live>,
    parts: WorldServices,
}

impl World {
    pub fn new(base: ActorEnv, parts: WorldServices) -> Self {
        Self {
            name: LogName::new("@world"),
            directory: Directory::new(base),
            parts,
        }
    }

    pub fn is_here(&self) -> bool {
        self.directory.running(&self.name).is_some()
    }

    async fn actor(&self) -> Result<Handle<Live>, Status> {
        if let Some(actor) = self.directory.running(&self.name) {
            return Ok(actor);
        }
        self.parts.store.db.register(&self.name).await?;
        self.directory.start(
            &self.name,
            Around {
                parts: self.parts.clone(),
                taps: Default::default(),
            },
        )
    }

    async fn request(&self, wish: Wish, address: IpAddr) -> Result<Answer, Status> {
        errand::ask(&self.actor().await?, wish, address).await
    }

    /// The reply lacks the token.
    pub async fn join(
        &self,
        who: Identity,
        name: &PlayerName,
        is_bot: bool,
        address: IpAddr,
    ) -> Result<pb::JoinWorldResponse, Status> {
        let store = &self.parts.store;
        let entered = store
            .world()
            .enter_world(&store.keys().of([who]), name, is_bot)
            .await?;
        let Answer::Joined {
            you,
            score,
            busy_spot,
        } = self
            .request(Wish::Join(who, Box::new(entered)), address)
            .await?
        else {
            return Err(no_answer());
        };
        let from = if you.dug_at_ms == 0 {
            busy_spot
        } else {
            you.spot()
        };
        let Spot { x, y } = store.world().work_near(from).await?.unwrap_or(from);
        Ok(pb::JoinWorldResponse {
            token: String::new(),
            score,
            x,
            y,
            you: Some(you),
        })
    }

    pub async fn dig(
        &self,
        who: Identity,
        moves: Arc<[(Claim, Spot)]>,
        request_id: String,
        address: IpAddr,
    ) -> Result<pb::DigResponse, Status> {
        let limits = &self.parts.limits;
        limits.moves.take(who, moves.len() as u32)?;
        limits.snapshots.check(address)?;
        limits.compute.check(payer(address, AREA))?;
        limits.storage.check(address)?;
        match self
            .request(
                Wish::Dig {
                    who,
                    moves,
                    request_id,
                },
                address,
            )
            .await?
        {
            Answer::Dug(response) => Ok(response),
            _ => Err(no_answer()),
        }
    }

    /// Takes a player who has been erased off everybody's screen, if the world is on this node.
    pub async fn erase(&self, full_id: &str) -> Result<(), Status> {
        match self.directory.running(&self.name) {
            Some(actor) => actor
                .request((
                    Wish::Erase {
                        full_id: full_id.to_owned(),
                    },
                    None,
                ))
                .await
                .map(drop),
            None => Ok(()),
        }
    }

    pub async fn watch(
        &self,
        caller: Caller,
        window: pb::Window,
    ) -> Result<impl Stream<Item = Result<Encoded, Status>> + use<>, Status> {
        Ok(Watcher::open(self.actor().await?, caller, window)
            .await?
            .into_stream())
    }

    pub async fn map(
        &self,
        window: pb::Window,
        address: IpAddr,
    ) -> Result<pb::GetWorldMapResponse, Status> {
        match self.request(Wish::Active, address).await? {
            Answer::Active(diggers) => {
                Ok(self.parts.store.world().world_map(window, &diggers).await?)
            }
            _ => Err(no_answer()),
        }
    }
}
