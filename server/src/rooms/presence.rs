//! When each seat was last heard from. None of it is stored, so after a load everyone starts afresh.

use std::collections::HashMap;
use std::time::Duration;

use sweepers_game::{Command, Identity, Millis, PlayerId, Room, Seat};
use tokio::time::Instant;

use crate::limits::Limits;
use sweepers_limits::Permit;

/// Without an open feed or a call for this long, a player is away.
const AWAY_AFTER: Duration = Duration::from_secs(60);
/// The same in a rated race, and for a client that has stopped answering its heartbeats.
const AWAY_SOON_AFTER: Duration = Duration::from_secs(20);
/// The opponent's countdown starts this long after a racer's feed closed, so that a quick reconnection
/// shows nothing.
const MISSING_AFTER: Duration = Duration::from_secs(2);

/// What a feed says about its player. Of several feeds the greatest counts, which is the one further down.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum FeedState {
    /// Its heartbeats have not been answered since this time.
    SilentSince(Instant),
    /// It was in good order until it closed, at this time.
    ClosedAt(Instant),
    /// Its heartbeats are answered, most recently at this time.
    AnsweredAt(Instant),
    /// It is open, and has no heartbeats.
    Open,
}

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
        let unheard = || Attendance {
            seen: Instant::now(),
            is_here: false,
            permit: limits.stored_seat(),
        };
        Self {
            seats: room.seats().map(|seat| (seat.id, unheard())).collect(),
            here: 0,
        }
    }

    /// How many players a newcomer would meet.
    pub fn here(&self) -> u32 {
        self.here
    }

    pub fn seat(&mut self, player: PlayerId, permit: Permit) {
        self.seats.insert(
            player,
            Attendance {
                seen: Instant::now(),
                is_here: true,
                permit,
            },
        );
        self.here += 1;
    }

    pub fn unseat(&mut self, player: PlayerId) {
        self.set_here(player, false);
        self.seats.remove(&player);
    }

    /// Notes a player's recent sign of life. Returns the command that tells the room, if that is news.
    pub fn saw(&mut self, seat: &Seat, at: Instant) -> Option<Command> {
        let player = seat.id;
        let attendance = self.seats.get_mut(&player)?;
        attendance.seen = attendance.seen.max(at);
        self.set_here(player, true);
        if seat.away_since.is_some() {
            Some(Command::Presence {
                player,
                away: false,
            })
        } else if seat.forfeits_at.is_some() {
            Some(Command::Missing {
                player,
                time_left: None,
            })
        } else {
            None
        }
    }

    /// The commands that tell the room who has gone, and who is back.
    pub fn review(&mut self, room: &Room, feeds: &HashMap<Identity, FeedState>) -> Vec<Command> {
        let is_rated = room.has_ratings_at_stake();
        let review =
            |seat: &Seat| self.review_seat(seat, feeds.get(&seat.identity).copied(), is_rated);
        room.seats().filter_map(review).collect()
    }

    fn review_seat(
        &mut self,
        seat: &Seat,
        feed: Option<FeedState>,
        is_rated: bool,
    ) -> Option<Command> {
        let player = seat.id;
        let attendance = self.seats.get_mut(&player)?;
        match feed {
            Some(FeedState::Open) => return self.saw(seat, Instant::now()),
            Some(FeedState::AnsweredAt(at)) => return self.saw(seat, at),
            Some(FeedState::SilentSince(at) | FeedState::ClosedAt(at)) => {
                attendance.seen = attendance.seen.max(at);
            }
            None => {}
        }
        if seat.away_since.is_some() {
            return None;
        }
        let is_frozen = matches!(feed, Some(FeedState::SilentSince(_)));
        let limit = if is_rated || is_frozen {
            AWAY_SOON_AFTER
        } else {
            AWAY_AFTER
        };
        let silence = attendance.seen.elapsed();
        if silence >= limit {
            self.set_here(player, false);
            Some(Command::Presence { player, away: true })
        } else if is_rated && silence >= MISSING_AFTER && seat.forfeits_at.is_none() {
            Some(Command::Missing {
                player,
                time_left: Some((limit - silence).as_millis() as Millis),
            })
        } else {
            None
        }
    }

    fn set_here(&mut self, player: PlayerId, is_here: bool) {
        if let Some(seat) = self
            .seats
            .get_mut(&player)
            .filter(|seat| seat.is_here != is_here)
        {
            seat.is_here = is_here;
            seat.permit.set_idle(!is_here);
            self.here = if is_here {
                self.here + 1
            } else {
                self.here - 1
            };
        }
    }
}
