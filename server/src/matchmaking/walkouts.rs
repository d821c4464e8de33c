//! The consequences of walking out of a race after being paired: the player's address is charged,
//! and their opponent goes to the front of the queue.

use std::collections::HashMap;
use std::net::IpAddr;
use std::time::Duration;

use parking_lot::Mutex;
use sweepers_game::{Identity, Racer};
use sweepers_limits::LimitError;
use tokio::time::Instant;
use tonic::Status;

use crate::errors;
use crate::limits::Limits;

/// How long somebody whose opponent walked out keeps their right to the front of the queue.
const PRIORITY_DURATION: Duration = Duration::from_secs(5 * 60);
/// This limits the memory that is used to remember them.
const MAX_WITH_PRIORITY: usize = 10_000;

/// One of two searchers who have been paired.
#[derive(Clone, Copy)]
pub(super) struct PairedPlayer {
    pub who: Identity,
    pub address: IpAddr,
}

/// The players whose last opponent walked out, each with the time at which that happened.
#[derive(Default)]
pub(crate) struct Walkouts(Mutex<HashMap<Identity, Instant>>);

impl Walkouts {
    /// Charges for creating a race's room, once the race is over. Whoever walked out pays. If
    /// nobody did, the second of the `pair` pays, since their later arrival caused the room.
    pub(super) fn charge_for_race(
        &self,
        limits: &Limits,
        pair: [PairedPlayer; 2],
        racers: &[Racer],
    ) {
        let walked_out = |who| {
            racers
                .iter()
                .any(|racer| racer.identity == who && racer.walked_out)
        };
        let [first, second] = pair;
        let (payer, other) = if walked_out(first.who) {
            (first, second)
        } else {
            (second, first)
        };
        limits.creations.charge(payer.address, 1);
        if walked_out(payer.who) {
            limits.walkouts.charge(payer.address, 1);
            self.give_priority(other.who);
        }
    }

    fn give_priority(&self, who: Identity) {
        let mut players = self.0.lock();
        players.retain(|_, since| since.elapsed() < PRIORITY_DURATION);
        if players.len() < MAX_WITH_PRIORITY {
            players.insert(who, Instant::now());
        }
    }

    /// Whether this search goes to the front of the queue. That is granted once for each walk-out.
    pub(super) fn take_priority(&self, who: Identity) -> bool {
        self.0
            .lock()
            .remove(&who)
            .is_some_and(|since| since.elapsed() < PRIORITY_DURATION)
    }
}

/// Refuses a player who has never finished a race, if their address has walked out too often.
///
/// A new token costs nothing, so such a player's own count of walk-outs means nothing. Established
/// players at the same address are not checked here, and may still search.
pub(super) fn check_newcomer(limits: &Limits, address: IpAddr) -> Result<(), Status> {
    match limits.walkouts.check(address) {
        Err(LimitError::RateLimited { retry_after, .. }) => {
            Err(errors::address_walked_out(retry_after))
        }
        _ => Ok(()),
    }
}
