//! Tracks when each player in a room was last heard from, and decides who is away.
//!
//! None of this is stored, so every player's time starts again when the room is loaded. The server's
//! own bots are left out, since they are never away.

use std::collections::HashMap;
use std::time::Duration;

use sweepers_game::{Command, Identity, Millis, PlayerId, Room, Seat};
use sweepers_limits::Permit;
use tokio::time::Instant;

use crate::limits::Limits;

/// Without an open feed or a call for this long, a player is away.
const AWAY_AFTER: Duration = Duration::from_secs(60);
/// The shorter limit for a rated race, and for a client that has stopped answering heartbeats.
const AWAY_SOON_AFTER: Duration = Duration::from_secs(20);
/// The opponent's countdown starts this long after a racer's feed closed, so that a quick
/// reconnection shows nothing.
const MISSING_AFTER: Duration = Duration::from_secs(2);

/// What a feed shows about whether its player is still there. The variants are ordered from least
/// to most alive. If a player has several feeds, the greatest counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum FeedLiveness {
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
    seats: HashMap<PlayerId, SeatPresence>,
    /// How many of the seats have `is_present` set.
    present_count: u32,
    /// When the room's referee was last heard from, if it has one.
    referee_seen_at: Option<Instant>,
}

struct SeatPresence {
    last_seen: Instant,
    /// Whether the player has been heard from since the room was loaded, and is not away.
    is_present: bool,
    /// Counts the seat against the limits on seats.
    permit: Permit,
}

impl Presence {
    pub fn new(room: &Room, limits: &Limits) -> Self {
        let not_yet_seen = || SeatPresence {
            last_seen: Instant::now(),
            is_present: false,
            permit: limits.stored_seat(),
        };
        let clients = room.seats().filter(|seat| seat.server_bot.is_none());
        Self {
            seats: clients.map(|seat| (seat.id, not_yet_seen())).collect(),
            present_count: 0,
            referee_seen_at: None,
        }
    }

    /// How many players a newcomer would meet.
    pub fn present_count(&self) -> u32 {
        self.present_count
    }

    /// Whether the server's bots have anybody to play for: a person, the referee, or a program that
    /// has added one of them.
    pub fn is_attended(&self, room: &Room) -> bool {
        let has_referee = self
            .referee_seen_at
            .is_some_and(|at| at.elapsed() < AWAY_AFTER);
        let is_present = |seat: &Seat| self.seats.get(&seat.id).is_some_and(|it| it.is_present);
        let has_own_bot = |seat: &Seat| {
            room.server_bots()
                .any(|(_, bot)| bot.added_by == seat.identity)
        };
        let attends = |seat: &Seat| is_present(seat) && (!seat.bot || has_own_bot(seat));
        has_referee || room.seats().any(attends)
    }

    /// Whether a person has not been heard from since the room was loaded, and is not yet away.
    pub fn awaits_somebody(&self, room: &Room) -> bool {
        let is_awaited = |seat: &Seat| {
            let is_unseen = self.seats.get(&seat.id).is_some_and(|it| !it.is_present);
            is_unseen && !seat.bot && seat.away_since.is_none()
        };
        room.seats().any(is_awaited)
    }

    pub fn note_referee_seen(&mut self) {
        self.referee_seen_at = Some(Instant::now());
    }

    pub fn add_seat(&mut self, player: PlayerId, permit: Permit) {
        self.seats.insert(
            player,
            SeatPresence {
                last_seen: Instant::now(),
                is_present: true,
                permit,
            },
        );
        self.present_count += 1;
    }

    pub fn remove_seat(&mut self, player: PlayerId) {
        self.set_present(player, false);
        self.seats.remove(&player);
    }

    /// Notes a recent sign of life. If the room had the player down as away or missing, this
    /// returns the command that tells it that they are back.
    pub fn note_seen(&mut self, seat: &Seat, at: Instant) -> Option<Command> {
        let player = seat.id;
        let presence = self.seats.get_mut(&player)?;
        presence.last_seen = presence.last_seen.max(at);
        self.set_present(player, true);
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

    /// Checks every seat, and returns the commands that tell the room who has gone and who is back.
    pub fn review(&mut self, room: &Room, feeds: &HashMap<Identity, FeedLiveness>) -> Vec<Command> {
        let referee_feed = room.referee().and_then(|who| feeds.get(&who));
        if let Some(FeedLiveness::Open | FeedLiveness::AnsweredAt(_)) = referee_feed {
            self.note_referee_seen();
        }
        let is_rated = room.has_ratings_at_stake();
        let review =
            |seat: &Seat| self.review_seat(seat, feeds.get(&seat.identity).copied(), is_rated);
        room.seats().filter_map(review).collect()
    }

    fn review_seat(
        &mut self,
        seat: &Seat,
        feed: Option<FeedLiveness>,
        is_rated: bool,
    ) -> Option<Command> {
        let player = seat.id;
        let presence = self.seats.get_mut(&player)?;
        match feed {
            Some(FeedLiveness::Open) => return self.note_seen(seat, Instant::now()),
            Some(FeedLiveness::AnsweredAt(at)) => return self.note_seen(seat, at),
            Some(FeedLiveness::SilentSince(at) | FeedLiveness::ClosedAt(at)) => {
                presence.last_seen = presence.last_seen.max(at);
            }
            None => {}
        }
        if seat.away_since.is_some() {
            return None;
        }
        let is_frozen = matches!(feed, Some(FeedLiveness::SilentSince(_)));
        let limit = if is_rated || is_frozen {
            AWAY_SOON_AFTER
        } else {
            AWAY_AFTER
        };
        let silence = presence.last_seen.elapsed();
        if silence >= limit {
            self.set_present(player, false);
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

    fn set_present(&mut self, player: PlayerId, is_present: bool) {
        if let Some(seat) = self.seats.get_mut(&player)
            && seat.is_present != is_present
        {
            seat.is_present = is_present;
            seat.permit.set_idle(!is_present);
            if is_present {
                self.present_count += 1;
            } else {
                self.present_count -= 1;
            }
        }
    }
}
