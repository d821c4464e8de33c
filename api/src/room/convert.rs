//! Converts between a room's protobuf types and the types of `sweepers_game`.

use sweepers_game::{Cell, Options, Scoring, Setting, Settings, Size, Skill};

use crate::pb;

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

impl pb::Cell {
    /// The column and row of a cell on a board of this size.
    pub fn of(size: Size, cell: Cell) -> Self {
        let (x, y) = size.xy(cell);
        Self { x, y }
    }

    /// The cell on a board of this size, unless it is off that board.
    pub fn on(self, size: Size) -> Option<Cell> {
        size.cell(self.x, self.y)
    }
}

impl From<Skill> for pb::AddBotRequest {
    fn from(skill: Skill) -> Self {
        Self {
            room: String::new(),
            pace: skill.chosen_pace().unwrap_or_default(),
            level: pb::BotLevel::from(skill.level).into(),
        }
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
