//! The table of keys.

use ratatui::text::{Line, Span};

use crate::tui::Look;
use crate::tui::keys::Action;
use crate::words::fit;

pub fn lines(Look { theme, keys, .. }: &Look) -> Vec<Line<'static>> {
    let directions = |actions: [Action; 4]| {
        let sets = (0..3).filter_map(|at| {
            actions.iter().map(|&action| keys.keys(action).nth(at)).collect::<Option<Vec<_>>>()
        });
        let name = |set: Vec<String>| match set.concat().as_str() {
            "LeftDownUpRight" => Some("arrows".to_owned()),
            "aswd" => Some("wasd".to_owned()),
            "ASWD" => Some("WASD".to_owned()),
            other => Some(other.to_owned()).filter(|it| it.chars().count() == 4),
        };
        sets.filter_map(name).collect::<Vec<_>>().join(" ")
    };
    let key = |action| keys.keys(action).collect::<Vec<_>>().join(" ");
    let mouse = |text: &str| text.to_owned();
    let playing = [
        (directions([Action::Left, Action::Down, Action::Up, Action::Right]), "move"),
        (directions([Action::JumpLeft, Action::JumpDown, Action::JumpUp, Action::JumpRight]), "jump 5 cells"),
        (key(Action::Next), "next undecided cell"),
        (key(Action::Previous), "the one before"),
        (key(Action::Open), "open, or chord a number"),
        (key(Action::Flag), "flag"),
        (key(Action::Question), "question mark"),
        (key(Action::Again), "play again, or rejoin"),
        (key(Action::Hint), "hint (solo, co-op)"),
        (key(Action::Odds), "odds (solo, co-op)"),
        (key(Action::Pause), "pause (solo, co-op)"),
        (mouse("left button"), "open, or chord a number"),
        (mouse("right button"), "flag"),
        (mouse("middle, or both"), "chord"),
        (mouse("wheel"), "scroll; sideways with Alt"),
    ];
    let others = [
        (key(Action::Bomb), "bomb (flags)"),
        (key(Action::Chat), "chat"),
        (key(Action::Mute), "mute the chat"),
        (key(Action::Ping), "ping a cell (co-op)"),
        (key(Action::Invite), "invite friends"),
        (key(Action::Start), "start (host)"),
        (key(Action::HostMenu), "rules, host's menu"),
        (key(Action::FlagMode), "left button flags"),
        (key(Action::Drag), "dragging opens"),
        (key(Action::Quit), "quit, keep my seat"),
        (key(Action::Leave), "give up my seat"),
    ];
    let column = |entry: Option<&(String, &'static str)>, widths: (usize, usize)| {
        let (key, text) = entry.map_or(("", ""), |(key, text)| (key, text));
        [Span::styled(fit(key, widths.0), theme.accent()), Span::raw(fit(text, widths.1))]
    };
    let rows = (0..playing.len().max(others.len())).map(|at| {
        Line::from_iter(column(playing.get(at), (17, 27)).into_iter().chain(column(others.get(at), (6, 20))))
    });
    rows.collect()
}
