//! The rooms that a server makes with their players already seated.

use super::{Command, Occasion, Racer, Room, RoomKind, Stop};
use crate::{Day, Identity, Mode, Options, PlayerName, Preset, Rating, Source};

/// Long enough to turn from whatever one did while searching.
const RATED_COUNTDOWN_MS: u32 = 5_000;
/// A race in which neither opens a cell for this long is called off.
const RATED_IDLE_MS: u32 = 45_000;

/// Somebody for whom a room is arranged.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Entrant {
    /// Who they are.
    pub who: Identity,
    /// `None` gets a made-up one.
    pub name: Option<PlayerName>,
}

impl Entrant {
    /// Somebody who wants to be called `name`.
    pub fn new(who: Identity, name: Option<PlayerName>) -> Self {
        Self { who, name }
    }
}

impl Room {
    /// A quick match, which counts down at once. If both have the same name, the second gets a suffix.
    pub fn rated_race(mut entrants: [(Entrant, Rating); 2]) -> Result<Self, Stop> {
        let options = Options {
            mode: Mode::Race,
            max_players: 2,
            unlisted: true,
            countdown_ms: Some(RATED_COUNTDOWN_MS),
            idle_ms: RATED_IDLE_MS,
            ..Options::default()
        };
        let mut room = Self::of_kind(
            RoomKind::Arranged(Occasion::RatedRace),
            options.on(Preset::INTERMEDIATE),
            Source::Random,
        )?;
        room.racers = entrants.iter().map(|(entrant, rating)| Racer::new(entrant.who, *rating)).collect();
        for (Entrant { who, name }, _) in &mut entrants {
            // One suffix may be the very name that is taken.
            let free = |name: PlayerName| {
                [name.clone(), name.numbered(2), name.numbered(3)]
                    .into_iter()
                    .find(|it| room.seats.named(it).is_none())
            };
            let name = name.take().and_then(free);
            room.execute(0, &Command::Join { who: *who, name, bot: false }, None)?;
        }
        Ok(room)
    }

    /// One try at a fresh board of the day's difficulty. Its clock starts at its first [`Room::deadline`].
    pub fn daily(Entrant { who, name }: Entrant, bot: bool, day: Day) -> Result<Self, Stop> {
        let options = Options {
            mode: Mode::Coop,
            max_players: 1,
            unlisted: true,
            no_guess: true,
            starting_area: true,
            ..Options::default()
        };
        let kind = RoomKind::Arranged(Occasion::Daily(who, day));
        let mut room = Self::of_kind(kind, options.on(Preset::INTERMEDIATE), Source::Random)?;
        room.execute(0, &Command::Join { who, name, bot }, None)?;
        Ok(room)
    }

    /// Whether somebody without a seat may take one, as far as the room's kind goes.
    pub(super) fn is_meant_for(&self, who: Identity) -> bool {
        match self.kind {
            RoomKind::Arranged(Occasion::RatedRace) => {
                self.racers.iter().any(|racer| racer.identity == who && racer.is_at_stake())
            }
            RoomKind::Arranged(Occasion::Daily(player, _)) => player == who,
            RoomKind::Lobby | RoomKind::Created(_) => true,
        }
    }

    /// The day, while the stage is the one that counts for it.
    pub fn day_at_stake(&self) -> Option<Day> {
        self.kind.daily().map(|(_, day)| day).filter(|_| self.stage.number == 1)
    }
}
