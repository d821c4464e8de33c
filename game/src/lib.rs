//! The rules of Sweepers.
//!
//! This crate knows nothing of networks, files or the clock: time and randomness come in as
//! arguments. A [`Room`] decides a [`Command`] into a [`Step`] of facts, and applying the same
//! steps to a copy of the room gives the same room.
//!
//! ```
//! use sweepers_game::{Action, Command, Identity, Layout, Mode, Options, Room, Source};
//!
//! let layout = Layout::from_rows(&["..*", "..."])?;
//! let options = Options { mode: Mode::Coop, ..Options::default() };
//! let ann = Identity([1; 32]);
//! let mut room = Room::new(options, Source::Layout(layout), Some(ann))?;
//!
//! room.execute(0, &Command::Timeout, None)?; // Puts the first board on the table.
//! room.execute(0, &Command::Join { who: ann, name: None, bot: false }, None)?;
//! room.execute(5, &Command::Act { who: ann, stage: 0, action: Action::Open { x: 0, y: 0 } }, None)?;
//! assert_eq!(room.rows(None), ["01#", "01#"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod board;
mod bot;
mod cell_set;
mod coach;
mod day;
mod deal;
mod difficulty;
mod dig;
mod files;
mod grid;
mod layer;
mod layout;
mod modes;
mod pairing;
mod preset;
mod ranking;
mod rating;
mod refusal;
mod room;
mod seat;
mod settings;
mod settings_error;
mod solver;
mod stage;
mod text;
mod tile;
pub mod world;

pub use board::{Audience, CellRun};
pub use bot::{Level, Plan};
pub use coach::{Drill, Judgement, Pattern, Performance, Proof, Review, ReviewedMove, Targets, Verdict};
pub use day::Day;
pub use deal::{Deal, DealError, Order, Source};
pub use difficulty::Difficulty;
pub use files::{FileError, PositionFile};
pub use grid::{Cell, MAX_SIDE, Size};
pub use layout::{Figures, Layout, LayoutError};
pub use modes::{BOMB_RADIUS, MISSED_TURNS_TO_FORFEIT, Mode, may_bomb, mines_to_win};
pub use pairing::{PAIRING_EVERY, pair, walkout_penalty};
pub use preset::Preset;
pub use ranking::{Member, Score, Unranked};
pub use rating::Rating;
pub use refusal::Refusal;
pub use room::{
    Action, Changes, Command, Entrant, Executed, FinishedStage, Line, LineKind, Occasion, Outcome, Placing,
    Played, Racer, Reply, Room, RoomKind, Step, Stop,
};
pub use seat::{Contest, Identity, PlayerId, Seat};
pub use settings::{Options, Scoring, Setting, Settings};
pub use settings_error::SettingsError;
pub use solver::{Advice, Budget, Impossible, Odds, Position, Reason};
pub use stage::{Phase, Stage};
pub use text::{ChatText, PlayerName, RoomName, TextError, decode_text, is_unprintable};
pub use tile::{Mark, Side, Tile};

/// A time or a duration in milliseconds. A room's time stands still while it is not loaded.
pub type Millis = u64;
