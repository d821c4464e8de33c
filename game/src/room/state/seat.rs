//! Seats: what a room knows about each of its players.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};

use crate::{Millis, PlayerName, ServerBot, Side};

/// The number of a seat. Numbers start at 1 and are never reused within a room.
pub type PlayerId = NonZeroU32;

/// Identifies a person across rooms. It is the digest of their token.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Identity(pub [u8; 32]);

impl fmt::Debug for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Identity(..)")
    }
}

/// A player in one room.
///
/// A player's *run* is the stretch of play over which their score adds up. It ends when a mine puts
/// them out, when they leave, or when the game restarts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Seat {
    /// The seat's number.
    pub id: PlayerId,
    /// The person who holds the seat.
    pub identity: Identity,
    /// The player's name. It is unique within the room, ignoring case.
    pub name: PlayerName,
    /// Whether a program has ever played this seat.
    pub bot: bool,
    /// Set if the server plays this seat.
    #[serde(default)]
    pub server_bot: Option<ServerBot>,
    /// The points of the current run.
    pub score: u64,
    /// The highest score of any run, the current one included.
    pub best: u64,
    /// Cells opened on this stage, in this run.
    pub opened: u32,
    /// Cells opened on the earlier stages of this match.
    #[serde(default)]
    pub opened_earlier: u32,
    /// Whether the player is out, and can only watch until they are let back in.
    pub out: bool,
    /// The player cannot move or join again before this time.
    pub waits_until: Millis,
    /// When the player was found to be away. `None` while they are present.
    pub away_since: Option<Millis>,
    /// Whether the player has been away for so long that they are left out of the standings.
    #[serde(default)]
    pub absent: bool,
    /// In a rated race, when the player will lose for being unreachable. `None` while the server
    /// hears from them.
    #[serde(default)]
    pub forfeits_at: Option<Millis>,
    /// Points banked in this match.
    pub banked: u64,
    /// Matches, races and duels won in this room.
    pub wins: u32,
    /// The player's progress on the current stage.
    #[serde(default)]
    pub contest: StageProgress,
    /// The player's position in the queue for a duel: the lowest tickets play next. It is 0 in
    /// rooms without a queue.
    #[serde(default)]
    pub ticket: u64,
}

/// One player's progress on the current stage. It is reset when a new stage begins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct StageProgress {
    /// In a race, the safe cells that are still hidden on the player's own board.
    pub safe_left: u32,
    /// In a race, the player's place (from 1) and time, once they have cleared their board.
    pub finish: Option<(u32, Millis)>,
    /// How many mines have frozen the player, or in a duel how many turns they have missed.
    pub faults: u32,
    /// In a duel, the side that they play. The mines that they find show its letter.
    pub side: Option<Side>,
    /// In a duel, whether the player has used their one bomb.
    pub bomb_used: bool,
    /// Whether the player has asked for the next game.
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
            server_bot: None,
            score: 0,
            best: 0,
            opened: 0,
            opened_earlier: 0,
            out: false,
            waits_until: 0,
            away_since: None,
            absent: false,
            forfeits_at: None,
            banked: 0,
            wins: 0,
            contest: StageProgress::default(),
            ticket: 0,
        }
    }

    pub(crate) fn is_present(&self) -> bool {
        self.away_since.is_none()
    }

    /// Whether the player is neither out nor through with their board.
    pub(crate) fn is_in_play(&self) -> bool {
        !self.out && self.contest.finish.is_none()
    }

    /// Whether this is a bot that the server runs for `who`.
    pub(crate) fn is_bot_of(&self, who: Identity) -> bool {
        self.server_bot.is_some_and(|bot| bot.added_by == who)
    }

    pub(crate) fn add_points(&mut self, points: u64) {
        self.score += points;
        self.best = self.best.max(self.score);
    }

    /// Starts a new run: the score returns to zero, and the player is no longer out.
    pub(crate) fn begin_run(&mut self) {
        self.score = 0;
        self.opened = 0;
        self.out = false;
        self.waits_until = 0;
        self.contest.carried = 0;
    }
}

/// Remembers a player who left while they were out, or after a mine had frozen them. If they come
/// back they are treated as out, so that leaving does not cancel the penalty.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Penalty {
    pub identity: Identity,
    /// The [`Seat::waits_until`] of the seat that they left.
    pub until: Millis,
}

/// A room's seats, indexed by id, by identity and by name. Only the list of seats is stored.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Vec<Seat>", into = "Vec<Seat>")]
pub(crate) struct Seats {
    by_id: BTreeMap<PlayerId, Seat>,
    by_identity: HashMap<Identity, PlayerId>,
    /// The keys are [`PlayerName::folded`].
    by_name: HashMap<String, PlayerId>,
}

impl Seats {
    pub fn get(&self, id: PlayerId) -> Option<&Seat> {
        self.by_id.get(&id)
    }

    /// The caller must not change the seat's name or identity, because both are indexed.
    pub fn get_mut(&mut self, id: PlayerId) -> Option<&mut Seat> {
        self.by_id.get_mut(&id)
    }

    pub fn get_by_identity(&self, identity: Identity) -> Option<&Seat> {
        self.get(*self.by_identity.get(&identity)?)
    }

    pub fn id_by_name(&self, name: &PlayerName) -> Option<PlayerId> {
        self.by_name.get(&name.folded()).copied()
    }

    /// Every seat, in order of id.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Seat> + Clone {
        self.by_id.values()
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Seat> {
        self.by_id.values_mut()
    }

    pub fn insert(&mut self, seat: Seat) {
        self.by_identity.insert(seat.identity, seat.id);
        // A stored room may hold two names that fold alike now, although they counted as different
        // when they were taken. The index then points to the seat that was inserted first.
        self.by_name.entry(seat.name.folded()).or_insert(seat.id);
        self.by_id.insert(seat.id, seat);
    }

    pub fn remove(&mut self, id: PlayerId) -> Option<Seat> {
        let seat = self.by_id.remove(&id)?;
        self.by_identity.remove(&seat.identity);
        if self.id_by_name(&seat.name) == Some(id) {
            self.by_name.remove(&seat.name.folded());
        }
        Some(seat)
    }
}

impl From<Vec<Seat>> for Seats {
    fn from(list: Vec<Seat>) -> Self {
        let mut seats = Self::default();
        for seat in list {
            seats.insert(seat);
        }
        seats
    }
}

impl From<Seats> for Vec<Seat> {
    fn from(seats: Seats) -> Self {
        seats.by_id.into_values().collect()
    }
}
