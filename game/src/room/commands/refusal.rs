//! The reasons for which a room refuses a command.

use crate::{Millis, PlayerName, SettingsError, Size};

/// Why a room will not carry out a command. A refused command changes nothing.
///
/// The messages are shown to players, and name the cause and any limit that applies.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum Refusal {
    #[error("({x}, {y}) is off the board, which is {size} and counts from 0")]
    OffBoard { x: u32, y: u32, size: Size },
    #[error(transparent)]
    Settings(#[from] SettingsError),
    #[error("no player in this room has the id {0}")]
    NoSuchPlayer(u32),
    #[error("you are not a player in this room; join it first")]
    NotSeated,
    #[error("only the host may {0}")]
    NotHost(&'static str),
    #[error("the host has locked this room against newcomers")]
    Locked,
    #[error("this room is only for those who were invited")]
    NotInvited,
    #[error("you are this room's referee, and cannot play")]
    Referee,
    #[error("the host has removed you from this room")]
    Removed,
    #[error("the host has muted you in this room")]
    Muted,
    #[error("there is no such line of chat, or it is no longer shown")]
    NoSuchLine,
    #[error("somebody in this room is already called \"{0}\"")]
    NameTaken(PlayerName),
    #[error("the room is full: it holds {0} players")]
    Full(u32),
    #[error("stage {asked} is not the current one, which is {current}")]
    WrongStage { asked: u32, current: u32 },
    #[error("you are out; {0}")]
    Out(&'static str),
    #[error("you hit a mine, and must wait another {:.1} s", *.0 as f64 / 1000.0)]
    TooSoon(Millis),
    #[error("it is not your turn")]
    NotYourTurn,
    #[error("{0}")]
    NoBomb(&'static str),
    #[error("{0}")]
    WrongPhase(&'static str),
    #[error("{0}")]
    NotInThisMode(&'static str),
}
