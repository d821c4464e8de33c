//! The commands of line mode.

use sweepers_api::pb::{Move, MoveKind};
use sweepers_api::{View, printable};

use crate::order::Order;

pub const HELP: &str = "\
Moves, with X the column and Y the row, from 0:
  open X Y | chord X Y | flag X Y | question X Y | unflag X Y | bomb X Y
Looking:  board | cell X Y | players | hint | odds | wait (until you can move) | help
Playing:  join [NAME] | restart | pause | resume | say TEXT | mute | ping X Y | leave | quit
Hosting:  start | lock | unlock | remove ID | host ID | bot LEVEL | set FLAGS (of `create`)
Cells:    # hidden, F flag, ? question, X exploded, * mine, ! wrong flag, A or B found";

#[derive(Debug, PartialEq)]
pub enum Line {
    Blank,
    Move(Move),
    Order(Order),
    Board,
    Cell(u32, u32),
    Players,
    Hint,
    Odds,
    Bot(sweepers_game::Level),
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
    rules: crate::rules::RoomArgs,
}

/// An error quotes the line and says what is wrong with it.
pub fn parse(text: &str, view: &View) -> Result<Line, String> {
    let text = text.trim_matches(|it: char| it.is_whitespace() || it == '\u{feff}');
    read(text, view)
        .map_err(|why| format!("\"{}\": {why}", printable(&text.chars().take(80).collect::<String>())))
}

fn read(text: &str, view: &View) -> Result<Line, String> {
    let is_gap = |character: char| character.is_whitespace() || character == ',';
    let (word, rest) = text.split_once(is_gap).unwrap_or((text, ""));
    let (word, stage) = (word.to_lowercase(), view.progress().stage);
    let numbers: Result<Vec<u32>, _> =
        rest.split(is_gap).filter(|part| !part.is_empty()).map(str::parse).collect();
    let cell = || match numbers.as_deref() {
        Ok(&[x, y]) if view.size().cell(x, y).is_some() => Ok((x, y)),
        Ok(&[_, _]) => Err(format!("that is off the board, which is {} and counts from 0", view.size())),
        _ => Err(format!("write `{word} X Y`, with the column and the row counted from 0")),
    };
    let play = |kind| cell().map(|(x, y)| Line::Move(Move::new(kind, x, y)));
    let player = |order: fn(u32) -> Order| match numbers.as_deref() {
        Ok(&[id]) => Ok(Line::Order(order(id))),
        _ => Err(format!("write `{word} ID`, with an id from `players`")),
    };
    let bare = |line| {
        if rest.trim().is_empty() { Ok(line) } else { Err(format!("`{word}` takes nothing after it")) }
    };
    match word.as_str() {
        "" if text.is_empty() => Ok(Line::Blank),
        "open" => play(MoveKind::Open),
        "chord" => play(MoveKind::Chord),
        "flag" => play(MoveKind::Flag),
        "question" => play(MoveKind::Question),
        "unflag" => play(MoveKind::Unflag),
        "bomb" => play(MoveKind::Bomb),
        "cell" => cell().map(|(x, y)| Line::Cell(x, y)),
        "ping" => cell().map(|(x, y)| Line::Order(Order::Ping(x, y))),
        "say" => Ok(Line::Order(Order::Say(rest.replace('\t', " ")))),
        "join" => Ok(Line::Order(Order::Join(rest.to_owned()))),
        "remove" => player(Order::Remove),
        "host" => player(Order::PassHost),
        "set" => set(rest).map(Line::Order),
        "restart" => bare(Line::Order(Order::Restart(stage))),
        "start" => bare(Line::Order(Order::Start(stage))),
        "pause" => bare(Line::Order(Order::Pause(stage))),
        "resume" => bare(Line::Order(Order::Resume(stage))),
        "lock" => bare(Line::Order(Order::Lock(true))),
        "unlock" => bare(Line::Order(Order::Lock(false))),
        "leave" => bare(Line::Order(Order::Leave)),
        "hint" => bare(Line::Hint),
        "odds" => bare(Line::Odds),
        "bot" => crate::bots::level(rest).map(Line::Bot),
        "board" => bare(Line::Board),
        "players" => bare(Line::Players),
        "wait" => bare(Line::Wait),
        "mute" => bare(Line::Mute),
        "help" | "?" => Ok(Line::Help),
        "quit" | "exit" => Ok(Line::Quit),
        _ => Err("that is no command; `help` lists them".to_owned()),
    }
}

fn set(flags: &str) -> Result<Order, String> {
    let Set { rules } = clap::Parser::try_parse_from(flags.split_whitespace())
        .map_err(|error| crate::words::usage_error(&error))?;
    if rules.is_prepared() {
        return Err("a seed or a board needs a new room".to_owned());
    }
    rules.rules().map(|rules| Order::Configure(rules.options)).map_err(|error| crate::words::error(&error))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(text: &str) -> Result<Line, String> {
        let mut view = View::default();
        view.apply(sweepers_api::pb::Snapshot { rows: vec!["#####".into(); 4], ..Default::default() }, 0)
            .unwrap();
        parse(text, &view)
    }

    #[test]
    fn moves_are_read_as_people_type_them() {
        for text in ["flag 3 1", "  FLAG\t3 ,1\r", "Flag,3,1", "\u{feff}flag 3 1"] {
            assert_eq!(parsed(text), Ok(Line::Move(Move::new(MoveKind::Flag, 3, 1))));
        }
        assert_eq!(parsed("say Hi, You"), Ok(Line::Order(Order::Say("Hi, You".into()))));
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
            assert!(parsed(text).unwrap_err().starts_with(&format!("\"{text}\": ")), "{text}");
        }
        assert!(!parsed("\x1b[2J").unwrap_err().contains('\x1b'));
    }
}
