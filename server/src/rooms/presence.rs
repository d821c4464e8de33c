//! When each seat was last heard from. None of it is stored, so after a load everyone has a full minute.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use sweepers_game::{Identity, PlayerId, Room};
use tokio::time::Instant;

use crate::durable::SWEEP;
use crate::limits::{Limits, Permit};

/// Without an open feed or a call for this long, a player is away.
const AWAY_AFTER: Duration = Duration::from_secs(60);

pub(super) struct Presence {
    seats: HashMap<PlayerId, Attendance>,
    /// How many of them are here.
    here: u32,
}

struct Attendance {
    seen: Instant,
    /// Heard from since the load, and not away.
    is_here: bool,
    /// The seat's share of the limits on seats.
    permit: Permit,
}

impl Presence {
    pub fn new(room: &Room, limits: &Limits) -> Self {
        let unheard = || Attendance { seen: Instant::now(), is_here: false, permit: limits.stored_seat() };
        Self { seats: room.seats().map(|seat| (seat.id, unheard())).collect(), here: 0 }
    }

    /// How many players a newcomer would meet.
    pub fn here(&self) -> u32 {
        self.here
    }

    pub fn seat(&mut self, player: PlayerId, permit: Permit) {
        self.seats.insert(player, Attendance { seen: Instant::now(), is_here: true, permit });
        self.here += 1;
    }

    pub fn unseat(&mut self, player: PlayerId) {
        self.set_here(player, false);
        self.seats.remove(&player);
    }

    pub fn saw(&mut self, player: PlayerId) {
        self.seats.entry(player).and_modify(|seat| seat.seen = Instant::now());
        self.set_here(player, true);
    }

    /// The players who have newly turned out to be away.
    pub fn absentees(&mut self, room: &Room, watching: &HashSet<Identity>) -> Vec<PlayerId> {
        let now = Instant::now();
        let present = room.seats().filter(|seat| seat.away_since.is_none());
        let absent = present.filter(|seat| {
            self.seats.get_mut(&seat.id).is_some_and(|Attendance { seen, .. }| {
                // The feed may stay open until just before the next sweep.
                if watching.contains(&seat.identity) {
                    *seen = now + SWEEP;
                }
                now >= *seen + AWAY_AFTER
            })
        });
        let absent: Vec<_> = absent.map(|seat| seat.id).collect();
        absent.iter().for_each(|&player| self.set_here(player, false));
        absent
    }

    fn set_here(&mut self, player: PlayerId, is_here: bool) {
        if let Some(seat) = self.seats.get_mut(&player).filter(|seat| seat.is_here != is_here) {
            seat.is_here = is_here;
            seat.permit.set_idle(!is_here);
            self.here = if is_here { self.here + 1 } else { self.here - 1 };
        }
    }
}
