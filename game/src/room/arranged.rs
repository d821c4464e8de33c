//! Builds the rooms that the server sets up with their players already seated: rated races and
//! daily boards.

use super::{Command, ExecuteError, Occasion, Racer, Room, RoomKind};
use crate::{Day, Identity, Mode, Options, PlayerName, Preset, Rating, Source};

/// The countdown gives players time to return from whatever they did while they searched.
const RATED_COUNTDOWN_MS: u32 = 5_000;
/// A rated race is called off if neither player opens a cell for this long.
const RATED_IDLE_MS: u32 = 45_000;

/// A player for whom the server arranges a room.
#[derive(Clone, Debug)]
pub struct Entrant {
    /// Who they are.
    pub who: Identity,
    /// The name that they want. With `None`, the room generates one.
    pub name: Option<PlayerName>,
}

impl Entrant {
    /// Creates an entrant who wants to be called `name`.
    pub fn new(who: Identity, name: Option<PlayerName>) -> Self {
        Self { who, name }
    }
}

impl Room {
    /// Creates a rated race, whose countdown starts at once. If both players have the same name,
    /// the second gets a numbered suffix.
    pub fn rated_race(entrants: [(Entrant, Rating); 2]) -> Result<Self, ExecuteError> {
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
        for (Entrant { who, name }, _) in entrants {
            let name = name.and_then(|name| room.free_variant_of(&name));
            let join = Command::Join {
                who,
                name,
                bot: false,
            };
            room.execute(0, &join, None)?;
        }
        Ok(room)
    }

    /// Makes a new rated race an ordinary one, which changes no rating.
    pub fn unrated(mut self) -> Self {
        self.end_ratings();
        self
    }

    /// Returns `name`, with a suffix if the other racer has taken it.
    fn free_variant_of(&self, name: &PlayerName) -> Option<PlayerName> {
        // A long name is cut to make room for the suffix. If it already ends in "-2", that gives
        // the same name again, so a second suffix is needed.
        [name.clone(), name.numbered(2), name.numbered(3)]
            .into_iter()
            .find(|candidate| self.seats.id_by_name(candidate).is_none())
    }

    /// Creates a room for one attempt at a fresh board of the day's difficulty. The board is dealt,
    /// and the clock starts, at the first [`Room::deadline`].
    pub fn daily(
        Entrant { who, name }: Entrant,
        bot: bool,
        day: Day,
    ) -> Result<Self, ExecuteError> {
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
}
