//! The lists of keys: the full one that the help key shows, and a short one for a solo game's side
//! column. Both show the player's own key bindings.

use crossterm::event::KeyCode;
use ratatui::text::Line;
use sweepers_core::text::columns::Column;

use crate::keys::{Control, Keymap};
use crate::theme::Theme;
use crate::ui::LookAndFeel;
use crate::widgets::TextTable;

/// Two lists side by side. Each has a column of keys and a column of what they do.
const COLUMNS: [Column; 4] = [
    Column::left(17).fixed().gap(0),
    Column::left(27).fixed().gap(0),
    Column::left(6).fixed().gap(0),
    Column::left(20).fixed(),
];

/// How many alternative sets of direction keys are listed.
const MAX_DIRECTION_SETS: usize = 3;

/// Some keys, and what they do.
type KeyHelp = (String, &'static str);

/// Names the sets of keys that are bound to `controls`, which are left, down, up and right. For
/// example, "arrows hjkl wasd".
fn direction_sets(keys: &Keymap, controls: [Control; 4]) -> String {
    let mut names = Vec::new();
    for nth in 0..MAX_DIRECTION_SETS {
        let set: Vec<_> = controls
            .iter()
            .filter_map(|&control| keys.keys(control).nth(nth)?.plain())
            .collect();
        names.extend(direction_set_name(&set));
    }
    names.join(" ")
}

/// `None` if the keys have no short name.
fn direction_set_name(set: &[KeyCode]) -> Option<String> {
    if set == [KeyCode::Left, KeyCode::Down, KeyCode::Up, KeyCode::Right] {
        return Some("arrows".to_owned());
    }
    let letters: Vec<_> = set.iter().filter_map(KeyCode::as_char).collect();
    match letters[..] {
        ['a', 's', 'w', 'd'] => Some("wasd".to_owned()),
        ['A', 'S', 'W', 'D'] => Some("WASD".to_owned()),
        [_, _, _, _] => Some(String::from_iter(letters)),
        _ => None,
    }
}

/// The left list, of what plays the board, and the right list, of everything else.
fn entries(keys: &Keymap) -> [Vec<KeyHelp>; 2] {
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

fn cells((keys, effect): KeyHelp, theme: &Theme) -> [Line<'static>; 2] {
    [Line::styled(keys, theme.accent()), Line::from(effect)]
}

/// The full table of keys.
pub fn all_keys(LookAndFeel { theme, keys, .. }: &LookAndFeel) -> TextTable<'static> {
    let [left, right] = entries(keys);
    let mut right = right.into_iter();
    let rows = left.into_iter().map(|entry| {
        let mut row = Vec::from(cells(entry, theme));
        if let Some(entry) = right.next() {
            row.extend(cells(entry, theme));
        }
        row
    });
    TextTable::new(COLUMNS, rows)
}

/// The few keys that a first game needs. The daily board allows no help and no second try, so its
/// list ends after the moves.
pub fn basic_keys(
    LookAndFeel { theme, keys, .. }: &LookAndFeel,
    is_daily: bool,
) -> TextTable<'static> {
    let basic_keys = [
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
    let shown = basic_keys
        .into_iter()
        .take_while(|(control, _)| !is_daily || *control != Control::Hint);
    let rows = shown.map(|(control, effect)| cells((keys.key(control), effect), theme).into());
    TextTable::new([Column::left(6), Column::left(0)], rows)
}
