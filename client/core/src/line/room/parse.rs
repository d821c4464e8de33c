//! Parses the commands that line mode accepts in a room.

use sweepers_api::View;
use sweepers_api::pb::{Move, MoveKind};

use crate::commands::room_args::RoomArgs;
use crate::line::parse::{UNKNOWN_COMMAND, is_separator, parse_line, without_arguments};
use crate::room::request::RoomRequest;
use crate::room::situation;
use crate::text::error_text;
use sweepers_game::Skill;

pub const HELP: &str = "\
Moves, with X the column and Y the row, from 0:
  open X Y | chord X Y | flag X Y | question X Y | unflag X Y | bomb X Y
Looking:  board | cell X Y | players | table | hint | odds | review | wait (until you can move) | help
Playing:  join [NAME] | ready | unready | pause | resume | rematch | challenge | leave | quit
Talking:  say TEXT | ping X Y | chat | mute | hide ID | unhide | report LINE
Bots:     bot LEVEL | bot PACE (in 3BV/s) | skip (when only they still play)
Hosting:  start | restart | lock | unlock | remove ID | host ID | set FLAGS (of `create`)
          mute ID | unmute ID | return ID OLD_ID | reset (the table) | boards on | boards off
Cells:    # hidden, F flag, ? question, X exploded, * mine, ! wrong flag, A or B found";

/// A line that a player has typed in a room. [`HELP`] lists the commands.
#[derive(Debug, PartialEq)]
pub enum RoomCommand {
    Move(Move),
    Request(RoomRequest),
    Board,
    Cell(u32, u32),
    Players,
    Hint,
    Odds,
    Review,
    /// Reads no more input until the player can move.
    Wait,
    /// Turns chat off, or on again.
    Mute,
    /// Hides the chat of the player with this id.
    Hide(u32),
    Unhide,
    /// Prints the latest chat, with the numbers that `report` takes.
    Chat,
    Table,
    /// Prints the challenge to beat the solo game that has just been won.
    Challenge,
    Help,
    Quit,
}

/// The flags of `create`, without a command around them.
#[derive(clap::Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
struct SetArgs {
    #[command(flatten)]
    rules: RoomArgs,
}

/// Returns `None` for a blank line. An error is a message for the player.
pub fn parse(text: &str, view: &View) -> Result<Option<RoomCommand>, String> {
    parse_line(text, |word, rest| parse_command(word, rest, view))
}

fn parse_command(word: &str, rest: &str, view: &View) -> Result<RoomCommand, String> {
    let stage = view.progress().stage;
    let numbers: Result<Vec<u32>, _> = rest
        .split(is_separator)
        .filter(|part| !part.is_empty())
        .map(str::parse)
        .collect();
    let cell = || match numbers.as_deref() {
        Ok(&[x, y]) if view.size().cell(x, y).is_some() => Ok((x, y)),
        Ok(&[_, _]) => Err(format!(
            "that is off the board, which is {} and counts from 0",
            view.size()
        )),
        _ => Err(format!(
            "write `{word} X Y`, with the column and the row counted from 0"
        )),
    };
    let play = |kind| cell().map(|(x, y)| RoomCommand::Move(Move::new(kind, x, y)));
    let player_id = || match numbers.as_deref() {
        Ok(&[id]) => Ok(id),
        _ => Err(format!("write `{word} ID`, with an id from `players`")),
    };
    let player =
        |request: fn(u32) -> RoomRequest| player_id().map(request).map(RoomCommand::Request);
    let bare = |command| without_arguments(command, word, rest);
    match word {
        "open" => play(MoveKind::Open),
        "chord" => play(MoveKind::Chord),
        "flag" => play(MoveKind::Flag),
        "question" => play(MoveKind::Question),
        "unflag" => play(MoveKind::Unflag),
        "bomb" => play(MoveKind::Bomb),
        "cell" => cell().map(|(x, y)| RoomCommand::Cell(x, y)),
        "ping" => cell().map(|(x, y)| RoomCommand::Request(RoomRequest::Ping(x, y))),
        "say" => Ok(RoomCommand::Request(RoomRequest::Say(
            rest.replace('\t', " "),
        ))),
        "join" => Ok(RoomCommand::Request(RoomRequest::Join(rest.to_owned()))),
        "remove" => player(RoomRequest::Remove),
        "host" => player(RoomRequest::PassHost),
        "set" => parse_set(rest).map(RoomCommand::Request),
        "restart" => bare(RoomCommand::Request(RoomRequest::Restart(stage))),
        "ready" => bare(RoomCommand::Request(RoomRequest::Ready(stage))),
        "unready" if situation::is_rated(view) => {
            bare(RoomCommand::Request(RoomRequest::OfferRematch(false)))
        }
        "unready" => bare(RoomCommand::Request(RoomRequest::NotReady(stage))),
        "skip" => bare(RoomCommand::Request(RoomRequest::Skip(stage))),
        "start" => bare(RoomCommand::Request(RoomRequest::Start(stage))),
        "pause" => bare(RoomCommand::Request(RoomRequest::Pause(stage))),
        "resume" => bare(RoomCommand::Request(RoomRequest::Resume(stage))),
        "lock" => bare(RoomCommand::Request(RoomRequest::Lock(true))),
        "unlock" => bare(RoomCommand::Request(RoomRequest::Lock(false))),
        "leave" => bare(RoomCommand::Request(RoomRequest::Leave)),
        "hint" => bare(RoomCommand::Hint),
        "odds" => bare(RoomCommand::Odds),
        "review" => bare(RoomCommand::Review),
        "bot" => match rest.parse::<Skill>() {
            Ok(skill) => Ok(RoomCommand::Request(RoomRequest::AddBot(skill))),
            Err(error) => Err(error.to_string()),
        },
        "board" => bare(RoomCommand::Board),
        "players" => bare(RoomCommand::Players),
        "wait" => bare(RoomCommand::Wait),
        "table" => bare(RoomCommand::Table),
        "chat" => bare(RoomCommand::Chat),
        "challenge" => bare(RoomCommand::Challenge),
        "rematch" => bare(RoomCommand::Request(RoomRequest::OfferRematch(true))),
        "reset" => bare(RoomCommand::Request(RoomRequest::ResetTable)),
        "boards" => match rest.to_lowercase().as_str() {
            "on" => Ok(RoomCommand::Request(RoomRequest::ShowBoards(true))),
            "off" => Ok(RoomCommand::Request(RoomRequest::ShowBoards(false))),
            _ => Err("write `boards on` or `boards off`".to_owned()),
        },
        "return" => match numbers.as_deref() {
            Ok(&[player, old]) => Ok(RoomCommand::Request(RoomRequest::ReturnSeat {
                player,
                old,
            })),
            _ => Err("write `return ID OLD_ID`, with ids from `players` or `table`".to_owned()),
        },
        "report" => match rest.parse() {
            Ok(line) => Ok(RoomCommand::Request(RoomRequest::Report(line))),
            Err(_) => Err("write `report LINE`, with a line's number from `chat`".to_owned()),
        },
        "hide" => player_id().map(RoomCommand::Hide),
        "unhide" => bare(RoomCommand::Unhide),
        "mute" if rest.is_empty() => Ok(RoomCommand::Mute),
        "mute" => player(RoomRequest::MuteGuest),
        "unmute" => player(RoomRequest::UnmuteGuest),
        "help" | "?" => Ok(RoomCommand::Help),
        "quit" | "exit" => Ok(RoomCommand::Quit),
        _ => Err(UNKNOWN_COMMAND.to_owned()),
    }
}

/// Parses the flags of the `set` command, which changes the room's rules.
fn parse_set(flags: &str) -> Result<RoomRequest, String> {
    let SetArgs { rules } = clap::Parser::try_parse_from(flags.split_whitespace())
        .map_err(|error| error_text::usage_error(&error))?;
    rules
        .change()
        .map(RoomRequest::Configure)
        .map_err(|error| error_text::error(&error))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(text: &str) -> Result<RoomCommand, String> {
        let mut view = View::default();
        view.apply(
            sweepers_api::pb::Snapshot {
                rows: vec!["#####".into(); 4],
                ..Default::default()
            },
            0,
        )
        .unwrap();
        parse(text, &view).map(Option::unwrap)
    }

    #[test]
    fn moves_are_read_as_people_type_them() {
        for text in ["flag 3 1", "  FLAG\t3 ,1\r", "Flag,3,1", "\u{feff}flag 3 1"] {
            assert_eq!(
                parsed(text),
                Ok(RoomCommand::Move(Move::new(MoveKind::Flag, 3, 1)))
            );
        }
        assert_eq!(
            parsed("say Hi, You"),
            Ok(RoomCommand::Request(RoomRequest::Say("Hi, You".into())))
        );
    }

    #[test]
    fn a_bad_line_is_quoted_harmlessly() {
        for text in [
            "dig 1 1",
            "open 1",
            "open -1 0",
            "open 5 0",
            "open 1 1 1",
            "open 99999999999 0",
            "set --lives 3",
            ",",
            "leave now",
        ] {
            assert!(
                parsed(text)
                    .unwrap_err()
                    .starts_with(&format!("\"{text}\": ")),
                "{text}"
            );
        }
        assert!(!parsed("\x1b[2J").unwrap_err().contains('\x1b'));
    }
}
