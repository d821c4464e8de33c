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
//! let mut room = Room::new(sweepers_game::RoomKind::Created(ann), options, Source::Layout(layout))?;
//!
//! room.execute(0, &Command::Timeout, None)?; // Puts the first board on the table.
//! room.execute(0, &Command::Join { who: ann, name: None, bot: false }, None)?;
//! room.execute(5, &Command::Act { who: ann, stage: 0, action: Action::Open { x: 0, y: 0 } }, None)?;
//! assert_eq!(room.rows(None), ["01#", "01#"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod analysis;
mod board;
mod modes;
mod ranking;
mod room;
mod settings;
mod solver;
mod text;
pub mod world;

pub use analysis::{
    Drill, Judgement, Level, Pattern, Performance, Plan, Proof, Review, ReviewedMove, Targets,
    Verdict,
};
pub use board::{
    Audience, Cell, CellRun, Deal, DealError, Difficulty, Figures, FileError, Layout, LayoutError,
    MAX_SIDE, Mark, Order, PositionFile, Side, Size, Source, Tile,
};
pub use modes::{BOMB_RADIUS, MISSED_TURNS_TO_FORFEIT, Mode, may_bomb, mines_to_win};
pub use ranking::{Day, Member, PAIRING_EVERY, Rating, Score, Unranked, pair, walkout_penalty};
pub use room::{
    Action, Changes, Command, Contest, Entrant, Executed, FinishedStage, Identity, Line, LineKind,
    Occasion, Outcome, Phase, Placing, Played, PlayerId, Racer, Refusal, Reply, Room, RoomKind,
    Seat, Stage, Step, Stop,
};
pub use settings::{Options, Preset, Scoring, Setting, Settings, SettingsError};
pub use solver::{Advice, Budget, Impossible, Odds, Position, Reason};
pub use text::{ChatText, PlayerName, RoomName, TextError, decode_text, is_unprintable};

/// A time or a duration in milliseconds. A room's time stands still while it is not loaded.
pub type Millis = u64;
