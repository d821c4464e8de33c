//! What follows when somebody walks out of a race that they were paired for.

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
const PRIORITY_LASTS: Duration = Duration::from_secs(5 * 60);
const MAX_WITH_PRIORITY: usize = 10_000;

/// One of two searchers who have been paired.
#[derive(Clone, Copy)]
pub(super) struct Paired {
    pub who: Identity,
    pub address: IpAddr,
}

/// The players whose last opponent walked out, each with when that was.
#[derive(Default)]
pub(crate) struct Walkouts(Mutex<HashMap<Identity, Instant>>);

impl Walkouts {
    /// Charges for a race's room, once its `racers` are settled. Whoever walked out pays. If nobody
    /// did, the second of the `pair` pays, who caused the room by coming later.
    pub(super) fn settle(&self, limits: &Limits, pair: [Paired; 2], racers: &[Racer]) {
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
        players.retain(|_, since| since.elapsed() < PRIORITY_LASTS);
        if players.len() < MAX_WITH_PRIORITY {
            players.insert(who, Instant::now());
        }
    }

    /// Whether this search goes to the front of the queue. That is granted once for each walk-out.
    pub(super) fn take_priority(&self, who: Identity) -> bool {
        self.0
            .lock()
            .remove(&who)
            .is_some_and(|since| since.elapsed() < PRIORITY_LASTS)
    }
}

/// Refuses a token without a finished race, if its address has walked out too often. Such tokens are
/// free, so their own count of walk-outs means nothing. Established players at that address may search.
pub(super) fn check_newcomer(limits: &Limits, address: IpAddr) -> Result<(), Status> {
    match limits.walkouts.check(address) {
        Err(LimitError::RateLimited { retry_after, .. }) => {
            Err(errors::address_walked_out(retry_after))
        }
        _ => Ok(()),
    }
}
