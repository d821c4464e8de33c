//! Which key does what.

use std::collections::BTreeMap;
use std::fmt;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use serde::Deserialize;

macro_rules! actions {
    ($($action:ident $name:literal $keys:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
        #[serde(try_from = "String")]
        pub enum Action { $($action),* }

        /// Each action with its name in the config file and its usual keys.
        const ACTIONS: &[(Action, &str, &str)] = &[$((Action::$action, $name, $keys)),*];
    };
}

actions! {
    Left "left" "left h a";
    Down "down" "down j s";
    Up "up" "up k w";
    Right "right" "right l d";
    JumpLeft "jump_left" "H A shift-left";
    JumpDown "jump_down" "J S shift-down pagedown";
    JumpUp "jump_up" "K W shift-up pageup";
    JumpRight "jump_right" "L D shift-right";
    Next "next" "tab n";
    Previous "previous" "backtab N";
    Open "open" "space";
    Flag "flag" "f";
    Question "question" "e";
    Bomb "bomb" "b";
    Hint "hint" "i";
    Odds "odds" "o";
    Again "again" "r";
    Start "start" "enter";
    Pause "pause" "p";
    Chat "chat" "t";
    Mute "mute" "m";
    Ping "ping" "g";
    FlagMode "flag_mode" "v";
    Drag "drag" "z";
    HostMenu "host" "c";
    Invite "invite" "u";
    Help "help" "?";
    Leave "leave" "Q";
    Quit "quit" "q";
}

impl Action {
    /// Whether it only moves the viewer's eye, and so works in a replay too.
    pub fn only_looks(self) -> bool {
        self <= Self::Previous || self == Self::Odds
    }

    fn name(self) -> &'static str {
        ACTIONS.iter().find(|(action, ..)| *action == self).map_or("", |(_, name, _)| name)
    }
}

impl TryFrom<String> for Action {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        ACTIONS.iter().find(|(_, name, _)| *name == text).map(|(action, ..)| *action).ok_or_else(|| {
            let names: Vec<_> = ACTIONS.iter().map(|(_, name, _)| *name).collect();
            format!("{text:?} is no action; the actions are {}", names.join(", "))
        })
    }
}

const NAMED_KEYS: &[(&str, KeyCode)] = &[
    ("space", KeyCode::Char(' ')),
    ("enter", KeyCode::Enter),
    ("tab", KeyCode::Tab),
    ("backtab", KeyCode::BackTab),
    ("backspace", KeyCode::Backspace),
    ("delete", KeyCode::Delete),
    ("left", KeyCode::Left),
    ("down", KeyCode::Down),
    ("up", KeyCode::Up),
    ("right", KeyCode::Right),
    ("home", KeyCode::Home),
    ("end", KeyCode::End),
    ("pageup", KeyCode::PageUp),
    ("pagedown", KeyCode::PageDown),
];
const MODIFIERS: &[(&str, KeyModifiers)] =
    &[("ctrl-", KeyModifiers::CONTROL), ("alt-", KeyModifiers::ALT), ("shift-", KeyModifiers::SHIFT)];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Key(KeyCode, KeyModifiers);

impl Key {
    /// Shift is already part of a character and of a back tab.
    fn new(code: KeyCode, modifiers: KeyModifiers) -> Self {
        let shifted = modifiers.contains(KeyModifiers::SHIFT);
        match code {
            KeyCode::Char(it) if shifted => {
                Self(KeyCode::Char(it.to_ascii_uppercase()), modifiers - KeyModifiers::SHIFT)
            }
            KeyCode::Tab | KeyCode::BackTab if shifted => {
                Self(KeyCode::BackTab, modifiers - KeyModifiers::SHIFT)
            }
            _ => Self(code, modifiers),
        }
    }

    fn parse(text: &str) -> Result<Self, String> {
        let modified = MODIFIERS.iter().find_map(|(prefix, modifier)| {
            let (start, rest) = text.split_at_checked(prefix.len())?;
            start.eq_ignore_ascii_case(prefix).then_some((rest, *modifier))
        });
        let (name, modifiers) = modified.unwrap_or((text, KeyModifiers::NONE));
        let named =
            NAMED_KEYS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, code)| *code);
        let character = name.parse().ok().filter(|&it| !sweepers_game::is_unprintable(it)).map(KeyCode::Char);
        match named.or(character).map(|code| Self::new(code, modifiers)) {
            Some(Self(KeyCode::Char('c' | 'z'), KeyModifiers::CONTROL)) => {
                Err(format!("{text} cannot be changed"))
            }
            Some(key) => Ok(key),
            None => Err(format!(
                "{text:?} is no key; write one character, or a name such as space, tab or ctrl-x"
            )),
        }
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        MODIFIERS
            .iter()
            .filter(|(_, it)| self.1.contains(*it))
            .try_for_each(|(prefix, _)| f.write_str(prefix))?;
        match NAMED_KEYS.iter().find(|(_, code)| *code == self.0) {
            Some((name, _)) => write!(f, "{}{}", name[..1].to_uppercase(), &name[1..]),
            None => write!(f, "{}", self.0),
        }
    }
}

/// One key or a list of them, in the config file.
#[derive(Deserialize)]
#[serde(try_from = "toml::Value")]
struct Keys(Vec<Key>);

impl TryFrom<toml::Value> for Keys {
    type Error = String;

    fn try_from(value: toml::Value) -> Result<Self, String> {
        let key = |value: &toml::Value| {
            Key::parse(value.as_str().ok_or("write a key, or a list of keys, in quotes")?)
        };
        value
            .as_array()
            .map_or(std::slice::from_ref(&value), Vec::as_slice)
            .iter()
            .map(key)
            .collect::<Result<_, _>>()
            .map(Self)
    }
}

#[derive(Clone, Deserialize)]
#[serde(try_from = "BTreeMap<Action, Keys>")]
pub struct Keymap(Vec<(Key, Action)>);

impl Default for Keymap {
    fn default() -> Self {
        let keys = |&(action, _, keys): &(_, _, &'static str)| {
            keys.split(' ').flat_map(Key::parse).map(move |key| (key, action))
        };
        Self(ACTIONS.iter().flat_map(keys).collect())
    }
}

/// An action that is named loses its usual keys, and a key that is named its usual action.
impl TryFrom<BTreeMap<Action, Keys>> for Keymap {
    type Error = String;

    fn try_from(chosen: BTreeMap<Action, Keys>) -> Result<Self, String> {
        let mut map = Self(Vec::new());
        for (&action, &key) in
            chosen.iter().flat_map(|(action, keys)| keys.0.iter().map(move |key| (action, key)))
        {
            match map.find(key) {
                Some(other) if other != action => {
                    return Err(format!("{key} is the key of both {} and {}", other.name(), action.name()));
                }
                _ => map.0.push((key, action)),
            }
        }
        let usual = Self::default()
            .0
            .into_iter()
            .filter(|(key, action)| !chosen.contains_key(action) && map.find(*key).is_none());
        let usual: Vec<_> = usual.collect();
        map.0.extend(usual);
        Ok(map)
    }
}

impl Keymap {
    fn find(&self, key: Key) -> Option<Action> {
        self.0.iter().find(|(bound, _)| *bound == key).map(|(_, action)| *action)
    }

    pub fn action(&self, event: KeyEvent) -> Option<Action> {
        self.find(Key::new(event.code, event.modifiers))
    }

    /// The action's first key, for a hint on the screen.
    pub fn key(&self, action: Action) -> String {
        self.keys(action).next().unwrap_or_else(|| "(no key)".to_owned())
    }

    pub fn keys(&self, action: Action) -> impl Iterator<Item = String> {
        self.0.iter().filter(move |(_, bound)| *bound == action).map(|(key, _)| key.to_string())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_usual_key_is_valid_and_has_one_action() {
        for &(action, _, keys) in ACTIONS {
            assert!(
                keys.split(' ').all(|key| Keymap::default().find(Key::parse(key).unwrap()) == Some(action))
            );
        }
    }

    #[test]
    fn a_chosen_key_replaces_the_usual_ones() {
        let map: Keymap = toml::from_str("flag = [\"d\", \"Ctrl-x\"]").unwrap();
        let action = |key| map.action(KeyEvent::from(KeyCode::Char(key)));
        assert_eq!(['d', 'f', 'l'].map(action), [Some(Action::Flag), None, Some(Action::Right)]);
        assert_eq!(map.keys(Action::Flag).collect::<Vec<_>>(), ["d", "ctrl-x"]);
    }
}
