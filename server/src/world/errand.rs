//! Asking the actor, and fetching for it. Loading and dealing happen in the caller's task, at the caller's cost.

use std::net::IpAddr;

use sweepers_game::world::{Lack, SIDE, SectorId};
use tonic::Status;

use super::Parts;
use super::ask::{Answer, Delivery, Order, Wish};
use super::live::Live;
use crate::durable::Handle;
use crate::errors;

/// Each delivery can show that more is needed, as when a flood reaches the next sector.
const MAX_DELIVERIES: u32 = 16;
const LOADS_PER_SNAPSHOT: usize = 16;
pub(super) const SECTOR_CELLS: u32 = (SIDE * SIDE) as u32;

/// Never returns [`Answer::Missing`].
///
/// Whether a move needs anything can depend on a hidden mine. So the cost is owed afterwards: a refusal at that
/// point would tell the caller for nothing that their claim was right.
pub(super) async fn ask(world: &Handle<Live>, wish: Wish, address: IpAddr) -> Result<Answer, Status> {
    let mut answer = world.ask((wish.clone(), None)).await?;
    for _ in 0..MAX_DELIVERIES {
        let Answer::Missing(order) = answer else { return Ok(answer) };
        let delivery = Box::pin(fetch(&world.surroundings().parts, order, address)).await?;
        answer = world.ask_anyway((wish.clone(), Some(delivery))).await?;
    }
    Err(errors::overloaded())
}

async fn fetch(
    Parts { store, limits, .. }: &Parts,
    order: Order,
    address: IpAddr,
) -> Result<Delivery, Status> {
    let Order { ticket, sectors: Lack { unknown, undealt }, digger } = order;
    let digger = match digger {
        Some(who) => {
            Some((who, store.digger(&store.keys().of([who])).await?.ok_or_else(errors::not_in_world)?))
        }
        None => None,
    };
    let ids: Vec<SectorId> = unknown.union(&undealt).copied().collect();
    limits.snapshots.owe(address, ids.len().div_ceil(LOADS_PER_SNAPSHOT) as u32);
    let mut sectors = Vec::from_iter(ids.iter().copied().zip(store.sectors(&ids).await?));
    for (id, place) in sectors.iter_mut().filter(|(id, found)| found.is_none() && undealt.contains(id)) {
        limits.owe_deal(address, SECTOR_CELLS);
        let (secret, id) = (store.keys().world_secret(), *id);
        let dealt = tokio::task::spawn_blocking(move || secret.deal(id)).await.ok().flatten();
        *place = Some(dealt.ok_or_else(|| errors::unavailable("a sector could not be dealt"))?);
    }
    Ok(Delivery { ticket, sectors, digger })
}
