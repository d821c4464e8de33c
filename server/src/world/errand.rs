//! Asking the actor, and fetching for it. Loading and dealing happen outside it, at the caller's cost.

use std::net::IpAddr;

use sweepers_game::world::{AREA, Lack, SectorId};
use tonic::Status;

use super::WorldServices;
use super::ask::{Answer, Delivery, Needs, Wish};
use super::live::Live;
use crate::actor::Handle;
use crate::errors;
use crate::limits::payer;

/// Each delivery can show that more is needed, as when a flood reaches the next sector.
const MAX_DELIVERIES: u32 = 16;
const LOADS_PER_SNAPSHOT: usize = 16;
/// What a sector comes to take in the database. Moves only rewrite it, so they are not charged again.
const STORED_SECTOR_BYTES: usize = 1_500;

pub(super) fn no_answer() -> Status {
    errors::unavailable("the world gave no answer; try again")
}

/// Never returns [`Answer::Missing`].
pub(super) async fn ask(
    world: &Handle<Live>,
    wish: Wish,
    address: IpAddr,
) -> Result<Answer, Status> {
    let answer = world.request((wish.clone(), None)).await?;
    complete(world, wish, address, answer).await
}

/// The same, for a caller who was let in earlier.
pub(super) async fn request_anyway(
    world: &Handle<Live>,
    wish: Wish,
    address: IpAddr,
) -> Result<Answer, Status> {
    let answer = world.request_anyway((wish.clone(), None)).await?;
    complete(world, wish, address, answer).await
}

/// Whether a move needs anything can depend on a hidden mine. So from here on it is neither refused nor given up
/// with its caller, and the cost is owed afterwards. Otherwise a claim could be tested without its penalty.
async fn complete(
    world: &Handle<Live>,
    wish: Wish,
    address: IpAddr,
    answer: Answer,
) -> Result<Answer, Status> {
    let Answer::Missing(mut needs) = answer else {
        return Ok(answer);
    };
    let world = world.clone();
    let errand = tokio::spawn(async move {
        for _ in 0..MAX_DELIVERIES {
            let delivery = fetch(&world.context().parts, needs, address).await?;
            needs = match world.request_anyway((wish.clone(), Some(delivery))).await? {
                Answer::Missing(needs) => needs,
                answer => return Ok(answer),
            };
        }
        Err(errors::overloaded())
    });
    errand.await.unwrap_or_else(|_| Err(no_answer()))
}

async fn fetch(
    WorldServices { store, limits, .. }: &WorldServices,
    needs: Needs,
    address: IpAddr,
) -> Result<Delivery, Status> {
    let Needs {
        ticket,
        sectors: Lack { unknown, undealt },
        digger,
    } = needs;
    let digger = match digger {
        Some(who) => Some(
            store
                .world()
                .diggers(&[who])
                .await?
                .pop()
                .ok_or_else(errors::not_in_world)?,
        ),
        None => None,
    };
    let ids: Vec<SectorId> = unknown.union(&undealt).copied().collect();
    limits
        .snapshots
        .charge(address, ids.len().div_ceil(LOADS_PER_SNAPSHOT) as u32);
    let mut sectors = Vec::from_iter(ids.iter().copied().zip(store.world().sectors(&ids).await?));
    for (id, place) in sectors
        .iter_mut()
        .filter(|(id, found)| found.is_none() && undealt.contains(id))
    {
        let secret = store.keys().world_secret();
        let id = *id;
        let turn = limits.compute.turn_on_credit(payer(address, AREA)).await;
        let dealt = turn.run(move |_| secret.deal(id)).await?;
        limits.storage.charge(address, STORED_SECTOR_BYTES);
        *place = Some(dealt.ok_or_else(|| errors::unavailable("a sector could not be dealt"))?);
    }
    Ok(Delivery {
        ticket,
        sectors,
        digger,
    })
}
