//! Sends commands to the world's actor, and loads the data that it finds missing.
//!
//! Reading from the database and dealing sectors happen here, outside the actor, and are charged
//! to the caller's address.

use std::net::IpAddr;

use sweepers_game::world::{AREA, MissingSectors, Sector, SectorId};
use tonic::Status;

use super::WorldServices;
use super::live::{WorldContext, WorldHandle};
use super::request::{LoadedData, MissingData, WorldCommand, WorldReply, WorldRequest};
use crate::errors;
use crate::limits::payer;

/// How often one command is retried with more data. Each try can show that yet more is needed, as
/// when a flood reaches the next sector.
const MAX_RETRIES: u32 = 16;
/// Loading this many sectors is charged as one snapshot.
const SECTORS_PER_SNAPSHOT: usize = 16;
/// How large a sector's row gets. Moves only rewrite that row, so they are not charged for storage.
const STORED_SECTOR_BYTES: usize = 1_500;

/// The error for a command that got no reply, or a reply of the wrong kind.
pub(super) fn unexpected_reply() -> Status {
    errors::unavailable("the world gave no answer; try again")
}

/// Runs a command, and loads whatever it needs. It never returns [`WorldReply::Missing`].
pub(super) async fn run_command(
    world: &WorldHandle,
    command: WorldCommand,
    address: IpAddr,
) -> Result<WorldReply, Status> {
    let reply = world.request(command.clone().into()).await?;
    retry_while_missing(world, command, address, reply).await
}

/// Like [`run_command`], but it waits even if the actor is overloaded. It is for a feed that is
/// already open.
pub(super) async fn run_admitted_command(
    world: &WorldHandle,
    command: WorldCommand,
    address: IpAddr,
) -> Result<WorldReply, Status> {
    let reply = world.request_admitted(command.clone().into()).await?;
    retry_while_missing(world, command, address, reply).await
}

/// Loads what `first_reply` says is missing and sends the command again, until it has run.
///
/// Whether a move needs more data can depend on a hidden mine. So from here on the move is never
/// refused for its cost, which is charged afterwards, and it is finished in a task of its own even
/// if the caller disconnects. Otherwise cancelling a move would reveal a mine without a penalty.
async fn retry_while_missing(
    world: &WorldHandle,
    command: WorldCommand,
    address: IpAddr,
    first_reply: WorldReply,
) -> Result<WorldReply, Status> {
    let WorldReply::Missing(mut missing) = first_reply else {
        return Ok(first_reply);
    };
    let world = world.clone();
    let task = tokio::spawn(async move {
        for _ in 0..MAX_RETRIES {
            let loaded = load(world.context(), missing, address).await?;
            let request = WorldRequest {
                command: command.clone(),
                loaded: Some(loaded),
            };
            match world.request_admitted(request).await? {
                WorldReply::Missing(still_missing) => missing = still_missing,
                reply => return Ok(reply),
            }
        }
        Err(errors::overloaded())
    });
    task.await.unwrap_or_else(|_| Err(unexpected_reply()))
}

async fn load(
    context: &WorldContext,
    missing: MissingData,
    address: IpAddr,
) -> Result<LoadedData, Status> {
    let WorldServices { store, limits, .. } = &context.services;
    let mut digger = None;
    if let Some(who) = missing.digger {
        let mut found = store.world().diggers(&[who]).await?;
        digger = Some(found.pop().ok_or_else(errors::not_in_world)?);
    }

    let MissingSectors { unknown, undealt } = missing.sectors;
    let ids: Vec<SectorId> = unknown.union(&undealt).copied().collect();
    let cost = ids.len().div_ceil(SECTORS_PER_SNAPSHOT) as u32;
    limits.snapshots.charge(address, cost);
    let stored = store.world().sectors(&ids).await?;
    let mut sectors = Vec::new();
    for (id, mut sector) in ids.into_iter().zip(stored) {
        if sector.is_none() && undealt.contains(&id) {
            sector = Some(deal(context, id, address).await?);
        }
        sectors.push((id, sector));
    }
    Ok(LoadedData {
        stamp: missing.stamp,
        sectors,
        digger,
    })
}

async fn deal(context: &WorldContext, id: SectorId, address: IpAddr) -> Result<Sector, Status> {
    let WorldServices { store, limits, .. } = &context.services;
    let secret = store.keys().world_secret();
    let job = move || secret.deal(id);
    let dealt = context
        .dealer
        .run(&limits.compute, payer(address, AREA), job)
        .await?;
    limits.storage.charge(address, STORED_SECTOR_BYTES);
    dealt.ok_or_else(|| errors::unavailable("a sector could not be dealt"))
}
