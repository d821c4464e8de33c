//! The table of keys.

use crossterm::event::KeyCode;
use ratatui::text::Line;
use sweepers_core::text::columns::Column;

use crate::keys::{Control, Keymap};
use crate::theme::Theme;
use crate::ui::Look;
use crate::widgets::Grid;

/// Two lists side by side, each of keys and of what they do.
const COLUMNS: [Column; 4] = [
    Column::left(17).fixed().gap(0),
    Column::left(27).fixed().gap(0),
    Column::left(6).fixed().gap(0),
    Column::left(20).fixed(),
];

/// The sets of keys for left, down, up and right that have a short name.
fn direction_sets(keys: &Keymap, controls: [Control; 4]) -> String {
    let name = |nth| {
        let set: Vec<_> = controls
            .iter()
            .filter_map(|&control| keys.keys(control).nth(nth)?.plain())
            .collect();
        let letters: Vec<_> = set.iter().filter_map(KeyCode::as_char).collect();
        match letters[..] {
            ['a', 's', 'w', 'd'] => Some("wasd".to_owned()),
            ['A', 'S', 'W', 'D'] => Some("WASD".to_owned()),
            [_, _, _, _] => Some(String::from_iter(letters)),
            _ => (set == [KeyCode::Left, KeyCode::Down, KeyCode::Up, KeyCode::Right])
                .then(|| "arrows".to_owned()),
        }
    };
    (0..3).filter_map(name).collect::<Vec<_>>().join(" ")
}

/// The keys and buttons that play a board, and all others.
fn entries(keys: &Keymap) -> [Vec<(String, &'static str)>; 2] {
    let directions = |controls| direction_sets(keys, controls);
    let key = |control| {
        keys.keys(control)
            .map(|key| key.to_string())
            .collect::<Vec<_>>()
            .join(" ")
    };
    let mouse = |text: &str| text.to_owned();
    let playing = [
        (
            directions([Control::Left, Control::Down, Control::Up, Control::Right]),
            "move",
        ),
        (
            directions([
                Control::JumpLeft,
                Control::JumpDown,
                Control::JumpUp,
                Control::JumpRight,
            ]),
            "jump 5 cells",
        ),
        (key(Control::Next), "next undecided cell"),
        (key(Control::Previous), "the one before"),
        (key(Control::Open), "open, or chord a number"),
        (key(Control::Flag), "flag"),
        (key(Control::Question), "question mark"),
        (key(Control::Again), "play again, or rejoin"),
        (key(Control::Hint), "hint; at the end, review"),
        (key(Control::Odds), "odds (solo, co-op)"),
        (key(Control::Pause), "pause (solo, co-op)"),
        (mouse("left button"), "open, or chord a number"),
        (mouse("right button"), "flag"),
        (mouse("middle, or both"), "chord"),
        (mouse("wheel"), "scroll; sideways with Alt"),
    ];
    let others = [
        (key(Control::Bomb), "bomb (flags)"),
        (key(Control::Solution), "solution, at the end"),
        (key(Control::Chat), "chat"),
        (
            format!("{} {}", key(Control::ChatUp), key(Control::ChatDown)),
            "scroll the chat",
        ),
        (key(Control::Mute), "mute the chat"),
        (key(Control::Ping), "ping a cell (co-op)"),
        (key(Control::Invite), "invite friends"),
        (key(Control::Profiles), "players' profiles"),
        (key(Control::Start), "start (host)"),
        (key(Control::HostMenu), "rules, host's menu"),
        (key(Control::FlagMode), "left button flags"),
        (key(Control::Drag), "dragging opens"),
        (key(Control::Quit), "quit, keep my seat"),
        (key(Control::Leave), "give up my seat"),
    ];
    [playing.into(), others.into()]
}

fn cells((keys, effect): (String, &'static str), theme: &Theme) -> [Line<'static>; 2] {
    [Line::styled(keys, theme.accent()), Line::from(effect)]
}

pub fn keys(Look { theme, keys, .. }: &Look) -> Grid<'static> {
    let [playing, mut others] = entries(keys).map(Vec::into_iter);
    let row = |entry| {
        [entry]
            .into_iter()
            .chain(others.next())
            .flat_map(|entry| cells(entry, theme))
            .collect()
    };
    Grid::new(COLUMNS, playing.map(row))
}

/// What a first game needs, in a narrow panel.
pub fn basics(Look { theme, keys, .. }: &Look, only_moves: bool) -> Grid<'static> {
    let basics = [
        (Control::Open, "open, or chord"),
        (Control::Flag, "flag"),
        (Control::Question, "question mark"),
        (Control::Next, "next undecided"),
        (Control::Hint, "hint"),
        (Control::Odds, "odds"),
        (Control::Pause, "pause"),
        (Control::Again, "new board"),
        (Control::HostMenu, "rules"),
    ];
    let shown = basics
        .into_iter()
        .take_while(|(control, _)| !only_moves || *control != Control::Hint);
    let rows = shown.map(|(control, effect)| cells((keys.key(control), effect), theme).into());
    Grid::new([Column::left(6), Column::left(0)], rows)
}
