//! The commands of line mode in the world.

use sweepers_game::world::{Claim, WorldCell};

use crate::line::parse::{NO_COMMAND, command};

pub const HELP: &str = "\
Moves, with X the column and Y the row:  open X Y | flag X Y | chord X Y
Looking:  board | board X Y (around that cell) | cell X Y | next (a cell that the numbers decide) | map
Others:   players | scores | week | invite (the line that leads here) | help | quit
Cells:    # hidden, F a mine that was found, X one that went off, ~ asleep
Sectors:  0 to 9 tenths open, * cleared, ~ asleep";

pub enum Instruction {
    Move(Claim, WorldCell),
    Board(Option<WorldCell>),
    Cell(WorldCell),
    Next,
    Map,
    Players,
    Scores { week: bool },
    Invite,
    Help,
    Quit,
}

/// `None` for a blank line.
pub fn parse(text: &str) -> Result<Option<Instruction>, String> {
    command(text, |word, rest| {
        let bare = |line| {
            if rest.is_empty() {
                Ok(line)
            } else {
                Err(format!("`{word}` takes nothing after it"))
            }
        };
        match word {
            "open" => Ok(Instruction::Move(Claim::Open, rest.parse()?)),
            "flag" => Ok(Instruction::Move(Claim::Flag, rest.parse()?)),
            "chord" => Ok(Instruction::Move(Claim::Chord, rest.parse()?)),
            "board" if rest.is_empty() => Ok(Instruction::Board(None)),
            "board" => Ok(Instruction::Board(Some(rest.parse()?))),
            "cell" => Ok(Instruction::Cell(rest.parse()?)),
            "next" => bare(Instruction::Next),
            "map" => bare(Instruction::Map),
            "players" => bare(Instruction::Players),
            "scores" => bare(Instruction::Scores { week: false }),
            "week" => bare(Instruction::Scores { week: true }),
            "invite" => bare(Instruction::Invite),
            "help" | "?" => Ok(Instruction::Help),
            "quit" | "exit" => Ok(Instruction::Quit),
            _ => Err(NO_COMMAND.to_owned()),
        }
    })
}
