//! The rooms that a server makes with their players already seated.

use super::{Command, Occasion, Racer, Room, RoomKind, Stop};
use crate::{Day, Identity, Millis, Mode, Options, PlayerName, Preset, Rating, Source};

/// Long enough to turn from whatever one did while searching.
const RATED_COUNTDOWN_MS: u32 = 5_000;
/// A race in which neither opens a cell for this long is called off.
const RATED_IDLE_MS: u32 = 45_000;

/// Somebody for whom a room is arranged.
#[derive(Clone, Debug)]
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
        let mut room = Self::new(
            RoomKind::Arranged(Occasion::RatedRace),
            options.on(Preset::INTERMEDIATE),
            Source::Random,
        )?;
        room.racers = entrants
            .iter()
            .map(|(entrant, rating)| Racer::new(entrant.who, *rating))
            .collect();
        for (Entrant { who, name }, _) in &mut entrants {
            // One suffix may be the very name that is taken.
            let free = |name: PlayerName| {
                [name.clone(), name.numbered(2), name.numbered(3)]
                    .into_iter()
                    .find(|it| room.seats.named(it).is_none())
            };
            let name = name.take().and_then(free);
            room.execute(
                0,
                &Command::Join {
                    who: *who,
                    name,
                    bot: false,
                },
                None,
            )?;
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
        let mut room = Self::new(kind, options.on(Preset::INTERMEDIATE), Source::Random)?;
        room.execute(0, &Command::Join { who, name, bot }, None)?;
        Ok(room)
    }

    /// The same try at the daily board, with a clock that also runs while the room is not loaded.
    pub fn begun_at(self, unix_ms: u64) -> Self {
        Self {
            begun_at_unix_ms: Some(unix_ms),
            ..self
        }
    }

    /// The room's time when it is loaded at `unix_ms`. That is where it stopped, except in a try at the
    /// daily board. There is only one try a day, so a stopped server must not cost it its ranking.
    pub fn time_on_loading(&self, unix_ms: u64) -> Millis {
        match self.begun_at_unix_ms {
            Some(begun) if self.is_timed_by_wall_clock() => {
                self.time.max(unix_ms.saturating_sub(begun))
            }
            _ => self.time,
        }
    }

    pub(super) fn is_timed_by_wall_clock(&self) -> bool {
        self.begun_at_unix_ms.is_some() && self.is_daily_try_under_way()
    }

    pub(super) fn is_daily_try_under_way(&self) -> bool {
        self.day_at_stake().is_some() && self.stage.phase.is_under_way()
    }

    /// Whether somebody without a seat may take one, as far as the room's kind goes.
    pub(super) fn is_meant_for(&self, who: Identity) -> bool {
        match self.kind {
            RoomKind::Arranged(Occasion::RatedRace) => self
                .racers
                .iter()
                .any(|racer| racer.identity == who && racer.is_at_stake()),
            RoomKind::Arranged(Occasion::Daily(player, _)) => player == who,
            RoomKind::Lobby | RoomKind::Created(_) => true,
        }
    }

    /// The day, while the stage is the one that counts for it.
    pub fn day_at_stake(&self) -> Option<Day> {
        self.kind
            .daily()
            .map(|(_, day)| day)
            .filter(|_| self.stage.number == 1)
    }
}
