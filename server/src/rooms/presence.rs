//! When each seat was last heard from. None of it is stored, so a load counts as hearing from everyone.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use sweepers_game::{Identity, PlayerId, Room};
use tokio::time::Instant;

use crate::durable::SWEEP;
use crate::limits::{Limits, Permit};

/// Without an open feed or a call for this long, a player is away.
const AWAY_AFTER: Duration = Duration::from_secs(60);

/// Each seat's last sign of life, and its share of the limits on seats.
pub(super) struct Presence(HashMap<PlayerId, (Instant, Permit)>);

impl Presence {
    pub fn new(room: &Room, limits: &Limits) -> Self {
        Self(room.seats().map(|seat| (seat.id, (Instant::now(), limits.stored_seat()))).collect())
    }

    pub fn seat(&mut self, player: PlayerId, permit: Permit) {
        self.0.insert(player, (Instant::now(), permit));
    }

    pub fn unseat(&mut self, player: PlayerId) {
        self.0.remove(&player);
    }

    pub fn saw(&mut self, player: PlayerId) {
        self.0.entry(player).and_modify(|(seen, _)| *seen = Instant::now());
    }

    /// The players who have newly turned out to be away.
    pub fn absentees(&mut self, room: &Room, watching: &HashSet<Identity>) -> Vec<PlayerId> {
        let now = Instant::now();
        let present = room.seats().filter(|seat| seat.away_since.is_none());
        let absent = present.filter(|seat| {
            self.0.get_mut(&seat.id).is_some_and(|(seen, _)| {
                // The feed may stay open until just before the next sweep.
                if watching.contains(&seat.identity) {
                    *seen = now + SWEEP;
                }
                now >= *seen + AWAY_AFTER
            })
        });
        absent.map(|seat| seat.id).collect()
    }
}
