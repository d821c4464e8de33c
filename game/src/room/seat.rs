//! Who sits in a room.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};

use crate::{Millis, PlayerName, Side};

/// A seat's number: from 1, and never reused within a room.
pub type PlayerId = NonZeroU32;

/// A person across rooms: the digest of their token.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Identity(pub [u8; 32]);

impl fmt::Debug for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Identity(..)")
    }
}

/// A player in one room.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Seat {
    /// Its number.
    pub id: PlayerId,
    /// Whose it is.
    pub identity: Identity,
    /// Unique within the room, whatever its case.
    pub name: PlayerName,
    /// A program has played this seat.
    pub bot: bool,
    /// The points of the current run.
    pub score: u64,
    /// The highest score of any run, the current one included.
    pub best: u64,
    /// Cells opened on this stage, in this run.
    pub opened: u32,
    /// Cells opened on the earlier stages of this match.
    #[serde(default)]
    pub opened_earlier: u32,
    /// Watches until they are let back in.
    pub out: bool,
    /// Before this time they cannot join again or move.
    pub waits_until: Millis,
    /// When they were found to be away.
    pub away_since: Option<Millis>,
    /// In a rated race, while nothing is heard from them: when they will lose for that.
    #[serde(default)]
    pub forfeits_at: Option<Millis>,
    /// Points banked in this match.
    pub banked: u64,
    /// Matches, races and duels won in this room.
    pub wins: u32,
    /// Their part in the current stage.
    #[serde(default)]
    pub contest: Contest,
    /// Where players queue, the lowest tickets play next. Otherwise 0.
    #[serde(default)]
    pub ticket: u64,
}

/// What a stage knows about one player. Each starts it afresh.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Contest {
    /// Safe cells still hidden on a board of their own.
    pub safe_left: u32,
    /// Their place, from 1, and their time.
    pub finish: Option<(u32, Millis)>,
    /// Mines that froze them, or turns missed in a duel.
    pub faults: u32,
    /// In a duel, the side that they play. The mines that they find show its letter.
    pub side: Option<Side>,
    /// Their one bomb is gone.
    pub bomb_used: bool,
    /// They have asked for the next game.
    #[serde(default)]
    pub ready: bool,
    /// The part of their score that is from earlier stages.
    #[serde(default)]
    pub(crate) carried: u64,
}

impl Seat {
    pub(crate) fn new(id: PlayerId, identity: Identity, name: PlayerName, bot: bool) -> Self {
        Self {
            id,
            identity,
            name,
            bot,
            score: 0,
            best: 0,
            opened: 0,
            opened_earlier: 0,
            out: false,
            waits_until: 0,
            away_since: None,
            forfeits_at: None,
            banked: 0,
            wins: 0,
            contest: Contest::default(),
            ticket: 0,
        }
    }

    pub(crate) fn is_present(&self) -> bool {
        self.away_since.is_none()
    }

    pub(crate) fn gain(&mut self, points: u64) {
        self.score += points;
        self.best = self.best.max(self.score);
    }

    pub(crate) fn begin_run(&mut self) {
        (self.score, self.opened, self.out, self.waits_until) = (0, 0, false, 0);
        self.contest.carried = 0;
    }
}

/// A room's seats, found by id, identity or name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Vec<Seat>", into = "Vec<Seat>")]
pub(crate) struct Seats {
    by_id: BTreeMap<PlayerId, Seat>,
    by_identity: HashMap<Identity, PlayerId>,
    by_name: HashMap<String, PlayerId>,
}

impl Seats {
    pub fn get(&self, id: PlayerId) -> Option<&Seat> {
        self.by_id.get(&id)
    }

    /// The name and the identity must not be changed through this, since both are indexed.
    pub fn get_mut(&mut self, id: PlayerId) -> Option<&mut Seat> {
        self.by_id.get_mut(&id)
    }

    pub fn of(&self, identity: Identity) -> Option<&Seat> {
        self.get(*self.by_identity.get(&identity)?)
    }

    pub fn named(&self, name: &PlayerName) -> Option<PlayerId> {
        self.by_name.get(&name.folded()).copied()
    }

    /// By rising id.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Seat> + Clone {
        self.by_id.values()
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Seat> {
        self.by_id.values_mut()
    }

    pub fn insert(&mut self, seat: Seat) {
        self.by_identity.insert(seat.identity, seat.id);
        // A stored room may have names that were told apart when they were taken. The first keeps it.
        self.by_name.entry(seat.name.folded()).or_insert(seat.id);
        self.by_id.insert(seat.id, seat);
    }

    pub fn remove(&mut self, id: PlayerId) -> Option<Seat> {
        let seat = self.by_id.remove(&id)?;
        self.by_identity.remove(&seat.identity);
        if self.named(&seat.name) == Some(id) {
            self.by_name.remove(&seat.name.folded());
        }
        Some(seat)
    }
}

impl From<Vec<Seat>> for Seats {
    fn from(list: Vec<Seat>) -> Self {
        let mut seats = Self::default();
        list.into_iter().for_each(|seat| seats.insert(seat));
        seats
    }
}

impl From<Seats> for Vec<Seat> {
    fn from(seats: Seats) -> Self {
        seats.by_id.into_values().collect()
    }
}
