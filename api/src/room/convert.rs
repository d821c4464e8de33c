//! Converts between a room's protobuf types and the types of `sweepers_game`.

use sweepers_game::{Mark, Mode, Options, Outcome, Phase, Scoring, Setting, Settings, Unranked};

use crate::pb;

/// Converts both ways between a game enum and the protobuf enum with the same name and variants.
/// The protobuf one also has `Unspecified`.
macro_rules! same_variants {
    ($name:ident: $($variant:ident),*) => {
        impl From<$name> for pb::$name {
            fn from(value: $name) -> Self {
                match value {
                    $($name::$variant => Self::$variant,)*
                }
            }
        }

        impl pb::$name {
            /// Converts to the enum of `sweepers_game`, or returns `None` for `Unspecified`.
            pub fn known(self) -> Option<$name> {
                match self {
                    $(Self::$variant => Some($name::$variant),)*
                    Self::Unspecified => None,
                }
            }
        }
    };
}

same_variants!(Mode: Versus, Coop, Race, Flags);
same_variants!(Scoring: Rising, Even);
same_variants!(Mark: Flag, Question, None);
same_variants!(Outcome: Unchanged, Opened, Cleared, Mine, Found);
same_variants!(Phase: Waiting, Countdown, Ready, Playing, Paused, Cleared, Lost);
same_variants!(Unranked: Prepared, CustomBoard, Contest, Bot, TooEasy, Hint, Paused, Interrupted);

impl From<Options> for pb::Settings {
    fn from(options: Options) -> Self {
        let is_scored = options.mode.has(Setting::Scoring) || options.scoring != Scoring::default();
        let scoring = if is_scored {
            pb::Scoring::from(options.scoring)
        } else {
            pb::Scoring::Unspecified
        };
        Self {
            mode: pb::Mode::from(options.mode).into(),
            width: options.width,
            height: options.height,
            mines: options.mines,
            lives: options.lives,
            no_flood: options.no_flood,
            no_chord: options.no_chord,
            no_guess: options.no_guess,
            intermission_ms: options.intermission_ms,
            max_players: options.max_players,
            unlisted: options.unlisted,
            rejoin_ms: options.rejoin_ms,
            prepared: false,
            wait_for_host: options.wait_for_host,
            stages: options.stages,
            freeze_ms: options.freeze_ms,
            finish_ms: options.finish_ms,
            turn_ms: options.turn_ms,
            scoring: scoring.into(),
            idle_ms: options.idle_ms,
            starting_area: options.starting_area,
            countdown_ms: options.countdown_ms,
            refereed: options.refereed,
            hard: options.hard,
            occasion: pb::Occasion::Unspecified.into(),
        }
    }
}

impl From<&Settings> for pb::Settings {
    fn from(settings: &Settings) -> Self {
        let options: Options = **settings;
        Self {
            prepared: settings.is_prepared(),
            countdown_ms: Some(settings.countdown()),
            ..options.into()
        }
    }
}

impl TryFrom<pb::Settings> for Options {
    type Error = prost::UnknownEnumValue;

    fn try_from(settings: pb::Settings) -> Result<Self, Self::Error> {
        Ok(Self {
            mode: pb::Mode::try_from(settings.mode)?
                .known()
                .unwrap_or_default(),
            width: settings.width,
            height: settings.height,
            mines: settings.mines,
            lives: settings.lives,
            no_flood: settings.no_flood,
            no_chord: settings.no_chord,
            no_guess: settings.no_guess,
            intermission_ms: settings.intermission_ms,
            max_players: settings.max_players,
            unlisted: settings.unlisted,
            rejoin_ms: settings.rejoin_ms,
            wait_for_host: settings.wait_for_host,
            stages: settings.stages,
            freeze_ms: settings.freeze_ms,
            finish_ms: settings.finish_ms,
            turn_ms: settings.turn_ms,
            scoring: pb::Scoring::try_from(settings.scoring)?
                .known()
                .unwrap_or_default(),
            idle_ms: settings.idle_ms,
            starting_area: settings.starting_area,
            countdown_ms: settings.countdown_ms,
            refereed: settings.refereed,
            hard: settings.hard,
        })
    }
}

impl pb::Move {
    /// A move on the cell in column `x` and row `y`.
    pub fn new(kind: pb::MoveKind, x: u32, y: u32) -> Self {
        Self {
            kind: kind.into(),
            x,
            y,
        }
    }
}

impl From<pb::Snapshot> for pb::WatchResponse {
    fn from(snapshot: pb::Snapshot) -> Self {
        Self {
            event: Some(pb::watch_response::Event::Snapshot(snapshot)),
        }
    }
}

impl From<pb::Delta> for pb::WatchResponse {
    fn from(delta: pb::Delta) -> Self {
        Self {
            event: Some(pb::watch_response::Event::Delta(delta)),
        }
    }
}
