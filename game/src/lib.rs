//! The rules of Sweepers, a multiplayer Minesweeper, with its solver and board generator.
//!
//! This crate never uses the network, files or the clock. Time and randomness are passed in as
//! arguments, so the same inputs always give the same game.
//!
//! # Rooms
//!
//! A [`Room`] is one game with its players. [`Room::execute`] checks a [`Command`] against the
//! rules, changes the room, and returns the events that happened as a [`Step`]. A server stores
//! these steps, because applying them to an earlier copy of the room with [`Room::apply`] rebuilds
//! it.
//!
//! ```
//! use sweepers_game::{Action, Command, Identity, Layout, Mode, Options, Room, RoomKind, Source};
//!
//! let layout = Layout::from_rows(&["..*", "..."])?;
//! let options = Options { mode: Mode::Coop, ..Options::default() };
//! let ann = Identity([1; 32]);
//! let mut room = Room::new(RoomKind::Created(ann), options, Source::Layout(layout))?;
//!
//! // The first deadline is due at once, and deals the board.
//! room.execute(0, &Command::Timeout, None)?;
//! room.execute(0, &Command::Join { who: ann, name: None, bot: false }, None)?;
//!
//! // Five milliseconds later, Ann opens the top left cell.
//! let action = Action::Open { x: 0, y: 0 };
//! room.execute(5, &Command::Act { who: ann, stage: 0, action }, None)?;
//! assert_eq!(room.rows(None), ["01#", "01#"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Where to find things
//!
//! - [`Options`], [`Settings`] and [`Mode`] describe the rules that a room plays by.
//! - [`Layout`] says where a board's mines are, and a [`DealRequest`] generates one.
//! - [`Position`] is a board as a player sees it, and is the entry point to the solver.
//! - [`Hint`], [`Review`], [`Drill`] and [`Skill`] use the solver to coach players and to drive bots.
//! - [`Score`] and [`Rating`] compare players.
//! - [`world`] has the rules of the shared world, which is not played in rooms.

mod analysis;
mod board;
mod modes;
mod ranking;
mod room;
mod settings;
mod solver;
mod text;
pub mod words;
pub mod world;

pub use analysis::{
    Attempt, BotMove, BotView, Drill, DrillAnswer, DrillError, Duel, Hint, Judgement, Level,
    MoveTargets, Pace, Pattern, Performance, Proof, ProofStep, REJOIN_DELAY, Review, ReviewBuilder,
    ReviewedMove, Skill, SkillError, Tutorial, TutorialAction, TutorialStep, Verdict, WrongFlag,
};
pub use board::{
    Audience, Cell, CellRun, Deal, DealError, DealRequest, Difficulty, FileError, Layout,
    LayoutError, LayoutStats, MAX_SIDE, Mark, PositionFile, Side, Size, Source, Tile,
};
pub use modes::{BOMB_RADIUS, MISSED_TURNS_TO_FORFEIT, Mode, may_bomb, mines_to_win};
pub use ranking::{Day, Member, PAIRING_INTERVAL, Rating, Score, Unranked, pair, walkout_penalty};
pub use room::{
    Action, Changes, Command, Ending, Entrant, ExecuteError, Executed, FinishedStage, HeadStart,
    Identity, Occasion, Outcome, Pause, Phase, Placing, PlayedMove, PlayerId, REFEREE, Racer,
    Ranks, Refusal, RememberedReply, Room, RoomKind, RoomLogKind, RoomLogLine, Seat, ServerBot,
    Stage, StageProgress, Step, Table, TableRow,
};
pub use settings::{Options, Preset, Scoring, Setting, Settings, SettingsError};
pub use solver::{Advice, Budget, Guess, GuessReason, Impossible, Odds, Position};
pub use text::{ChatText, PlayerName, RoomName, TextError, decode_text, is_unprintable};

/// A time or a duration in milliseconds.
///
/// Each room has its own time, which starts at 0 and normally stands still while the room is not
/// loaded.
pub type Millis = u64;
