//! The commands of line mode.

use sweepers_api::pb::{Move, MoveKind};
use sweepers_api::{View, printable};

use crate::bots::skill::Skill;
use crate::commands::room_args::RoomArgs;
use crate::room::request::RoomRequest;
use crate::text::error_text;

pub const HELP: &str = "\
Moves, with X the column and Y the row, from 0:
  open X Y | chord X Y | flag X Y | question X Y | unflag X Y | bomb X Y
Looking:  board | cell X Y | players | hint | odds | review | wait (until you can move) | help
Playing:  join [NAME] | ready | unready | pause | resume | say TEXT | mute | ping X Y | leave | quit
Bots:     bot LEVEL | bot PACE (in 3BV/s) | skip (when only they still play)
Hosting:  start | restart | lock | unlock | remove ID | host ID | set FLAGS (of `create`)
Cells:    # hidden, F flag, ? question, X exploded, * mine, ! wrong flag, A or B found";

pub const NO_COMMAND: &str = "that is no command; `help` lists them";

#[derive(Debug, PartialEq)]
pub enum Instruction {
    Blank,
    Move(Move),
    Request(RoomRequest),
    Board,
    Cell(u32, u32),
    Players,
    Hint,
    Odds,
    Review,
    Bot(Skill),
    Skip,
    Wait,
    Mute,
    Help,
    Quit,
}

/// The flags of `create`, without a command around them.
#[derive(clap::Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
struct Set {
    #[command(flatten)]
    rules: RoomArgs,
}

pub fn parse(text: &str, view: &View) -> Result<Instruction, String> {
    command(text, |word, rest| read(word, rest, view))
        .map(|line| line.unwrap_or(Instruction::Blank))
}

/// Hands a line's first word, in lower case, and the rest of it to `read`. `None` for a blank line. An error
/// quotes the line and says what is wrong with it.
pub fn command<T>(
    text: &str,
    read: impl FnOnce(&str, &str) -> Result<T, String>,
) -> Result<Option<T>, String> {
    let text = text.trim_matches(|it: char| it.is_whitespace() || it == '\u{feff}');
    let (word, rest) = text.split_once(is_gap).unwrap_or((text, ""));
    let quote = |why| {
        format!(
            "\"{}\": {why}",
            printable(&text.chars().take(80).collect::<String>())
        )
    };
    (!text.is_empty())
        .then(|| read(&word.to_lowercase(), rest).map_err(quote))
        .transpose()
}

fn is_gap(character: char) -> bool {
    character.is_whitespace() || character == ','
}

fn read(word: &str, rest: &str, view: &View) -> Result<Instruction, String> {
    let stage = view.progress().stage;
    let numbers: Result<Vec<u32>, _> = rest
        .split(is_gap)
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
    let play = |kind| cell().map(|(x, y)| Instruction::Move(Move::new(kind, x, y)));
    let player = |request: fn(u32) -> RoomRequest| match numbers.as_deref() {
        Ok(&[id]) => Ok(Instruction::Request(request(id))),
        _ => Err(format!("write `{word} ID`, with an id from `players`")),
    };
    let bare = |line| {
        if rest.trim().is_empty() {
            Ok(line)
        } else {
            Err(format!("`{word}` takes nothing after it"))
        }
    };
    match word {
        "open" => play(MoveKind::Open),
        "chord" => play(MoveKind::Chord),
        "flag" => play(MoveKind::Flag),
        "question" => play(MoveKind::Question),
        "unflag" => play(MoveKind::Unflag),
        "bomb" => play(MoveKind::Bomb),
        "cell" => cell().map(|(x, y)| Instruction::Cell(x, y)),
        "ping" => cell().map(|(x, y)| Instruction::Request(RoomRequest::Ping(x, y))),
        "say" => Ok(Instruction::Request(RoomRequest::Say(
            rest.replace('\t', " "),
        ))),
        "join" => Ok(Instruction::Request(RoomRequest::Join(rest.to_owned()))),
        "remove" => player(RoomRequest::Remove),
        "host" => player(RoomRequest::PassHost),
        "set" => set(rest).map(Instruction::Request),
        "restart" => bare(Instruction::Request(RoomRequest::Restart(stage))),
        "ready" => bare(Instruction::Request(RoomRequest::Ready(stage))),
        "unready" => bare(Instruction::Request(RoomRequest::NotReady(stage))),
        "skip" => bare(Instruction::Skip),
        "start" => bare(Instruction::Request(RoomRequest::Start(stage))),
        "pause" => bare(Instruction::Request(RoomRequest::Pause(stage))),
        "resume" => bare(Instruction::Request(RoomRequest::Resume(stage))),
        "lock" => bare(Instruction::Request(RoomRequest::Lock(true))),
        "unlock" => bare(Instruction::Request(RoomRequest::Lock(false))),
        "leave" => bare(Instruction::Request(RoomRequest::Leave)),
        "hint" => bare(Instruction::Hint),
        "odds" => bare(Instruction::Odds),
        "review" => bare(Instruction::Review),
        "bot" => rest.parse().map(Instruction::Bot),
        "board" => bare(Instruction::Board),
        "players" => bare(Instruction::Players),
        "wait" => bare(Instruction::Wait),
        "mute" => bare(Instruction::Mute),
        "help" | "?" => Ok(Instruction::Help),
        "quit" | "exit" => Ok(Instruction::Quit),
        _ => Err(NO_COMMAND.to_owned()),
    }
}

fn set(flags: &str) -> Result<RoomRequest, String> {
    let Set { rules } = clap::Parser::try_parse_from(flags.split_whitespace())
        .map_err(|error| error_text::usage_error(&error))?;
    rules
        .change()
        .map(RoomRequest::Configure)
        .map_err(|error| error_text::error(&error))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(text: &str) -> Result<Instruction, String> {
        let mut view = View::default();
        view.apply(
            sweepers_api::pb::Snapshot {
                rows: vec!["#####".into(); 4],
                ..Default::default()
            },
            0,
        )
        .unwrap();
        parse(text, &view)
    }

    #[test]
    fn moves_are_read_as_people_type_them() {
        for text in ["flag 3 1", "  FLAG\t3 ,1\r", "Flag,3,1", "\u{feff}flag 3 1"] {
            assert_eq!(
                parsed(text),
                Ok(Instruction::Move(Move::new(MoveKind::Flag, 3, 1)))
            );
        }
        assert_eq!(
            parsed("say Hi, You"),
            Ok(Instruction::Request(RoomRequest::Say("Hi, You".into())))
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
