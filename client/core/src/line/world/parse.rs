//! Parses the commands that line mode accepts in the world.

use sweepers_game::world::{Claim, WorldCell};

use crate::line::parse::{UNKNOWN_COMMAND, parse_line, without_arguments};

pub const HELP: &str = "\
Moves, with X the column and Y the row:  open X Y | flag X Y | chord X Y
Looking:  board | board X Y (around that cell) | cell X Y | next (a cell that the numbers decide) | map
Others:   players | scores | week | invite (the line that leads here) | help | quit
Talking:  say TEXT | ping X Y | chat | hide LINE (its author) | unhide | report LINE
Cells:    # hidden, F a mine that was found, X one that went off, ~ locked
Sectors:  0 to 9 tenths open, * cleared, ~ locked";

/// A line that a player has typed in the world. [`HELP`] says what each command does.
pub enum WorldCommand {
    Move(Claim, WorldCell),
    /// Prints the board around a cell, or around the current one.
    Board(Option<WorldCell>),
    Cell(WorldCell),
    Next,
    Map,
    Players,
    Scores {
        week: bool,
    },
    Invite,
    Say(String),
    Ping(WorldCell),
    /// Prints the latest chat, with the numbers that `hide` and `report` take.
    Chat,
    Hide(u64),
    Unhide,
    Report(u64),
    Help,
    Quit,
}

/// Returns `None` for a blank line. An error is a message for the player.
pub fn parse(text: &str) -> Result<Option<WorldCommand>, String> {
    parse_line(text, |word, rest| {
        let bare = |command| without_arguments(command, word, rest);
        let line_id = || {
            let usage = format!("write `{word} LINE`, with a line's number from `chat`");
            rest.parse().map_err(|_| usage)
        };
        match word {
            "say" => Ok(WorldCommand::Say(rest.replace('\t', " "))),
            "ping" => Ok(WorldCommand::Ping(rest.parse()?)),
            "chat" => bare(WorldCommand::Chat),
            "hide" => line_id().map(WorldCommand::Hide),
            "unhide" => bare(WorldCommand::Unhide),
            "report" => line_id().map(WorldCommand::Report),
            "open" => Ok(WorldCommand::Move(Claim::Open, rest.parse()?)),
            "flag" => Ok(WorldCommand::Move(Claim::Flag, rest.parse()?)),
            "chord" => Ok(WorldCommand::Move(Claim::Chord, rest.parse()?)),
            "board" if rest.is_empty() => Ok(WorldCommand::Board(None)),
            "board" => Ok(WorldCommand::Board(Some(rest.parse()?))),
            "cell" => Ok(WorldCommand::Cell(rest.parse()?)),
            "next" => bare(WorldCommand::Next),
            "map" => bare(WorldCommand::Map),
            "players" => bare(WorldCommand::Players),
            "scores" => bare(WorldCommand::Scores { week: false }),
            "week" => bare(WorldCommand::Scores { week: true }),
            "invite" => bare(WorldCommand::Invite),
            "help" | "?" => Ok(WorldCommand::Help),
            "quit" | "exit" => Ok(WorldCommand::Quit),
            _ => Err(UNKNOWN_COMMAND.to_owned()),
        }
    })
}
