//! Which key does what.

use std::collections::BTreeMap;
use std::fmt;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use serde::Deserialize;

macro_rules! controls {
    ($($control:ident $name:literal $keys:literal;)*) => {
        /// What a key does. The config file calls it an action.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
        #[serde(try_from = "String")]
        pub enum Control { $($control),* }

        /// Each action with its name in the config file and its usual keys.
        const CONTROLS: &[(Control, &str, &str)] = &[$((Control::$control, $name, $keys)),*];
    };
}

controls! {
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
    Solution "solution" "x";
    Again "again" "r";
    Start "start" "enter";
    Pause "pause" "p";
    Chat "chat" "t";
    Mute "mute" "m";
    ChatUp "chat_up" "[";
    ChatDown "chat_down" "]";
    Ping "ping" "g";
    FlagMode "flag_mode" "v";
    Drag "drag" "z";
    HostMenu "host" "c";
    Invite "invite" "u";
    Profiles "profiles" "y";
    Help "help" "?";
    Leave "leave" "Q";
    Quit "quit" "q";
}

impl Control {
    /// Whether it only moves the viewer's eye, and so works in a replay too.
    pub fn only_looks(self) -> bool {
        self <= Self::Previous || matches!(self, Self::Odds | Self::Solution)
    }

    /// The columns and rows that it moves a cursor by.
    pub fn direction(self) -> Option<(i32, i32)> {
        const JUMP: i32 = 5;
        Some(match self {
            Self::Left => (-1, 0),
            Self::Down => (0, 1),
            Self::Up => (0, -1),
            Self::Right => (1, 0),
            Self::JumpLeft => (-JUMP, 0),
            Self::JumpDown => (0, JUMP),
            Self::JumpUp => (0, -JUMP),
            Self::JumpRight => (JUMP, 0),
            _ => return None,
        })
    }

    fn name(self) -> &'static str {
        CONTROLS.iter().find(|(control, ..)| *control == self).map_or("", |(_, name, _)| name)
    }
}

impl TryFrom<String> for Control {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        CONTROLS.iter().find(|(_, name, _)| *name == text).map(|(control, ..)| *control).ok_or_else(|| {
            let names: Vec<_> = CONTROLS.iter().map(|(_, name, _)| *name).collect();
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
pub struct Key(KeyCode, KeyModifiers);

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

    /// Whether a terminal can tell it from other keys. For Ctrl-I it sends Tab, for instance, and
    /// for Shift-Enter only Enter.
    fn can_be_typed(self) -> bool {
        use KeyCode::*;
        match self {
            Self(Left | Down | Up | Right | Home | End | PageUp | PageDown | Delete, _) => true,
            Self(Char(it), KeyModifiers::CONTROL) => {
                matches!(it.to_ascii_lowercase(), 'a' | 'b' | 'd'..='h' | 'j'..='l' | 'n'..='y' | '4'..='7' | ' ')
            }
            Self(_, modifiers) => [KeyModifiers::NONE, KeyModifiers::ALT].contains(&modifiers),
        }
    }

    /// The same letter in the other case.
    fn in_other_case(self) -> Option<Self> {
        let letter = self.0.as_char()?;
        let other =
            if letter.is_uppercase() { letter.to_lowercase().next() } else { letter.to_uppercase().next() };
        Some(Self(KeyCode::Char(other?), self.1))
    }

    /// Its code, unless it needs a modifier.
    pub fn plain(self) -> Option<KeyCode> {
        self.1.is_empty().then_some(self.0)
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
            Some((_, KeyCode::BackTab)) => f.write_str("Shift-Tab"),
            Some((name, _)) => write!(f, "{}{}", name[..1].to_uppercase(), &name[1..]),
            None => write!(f, "{}", self.0),
        }
    }
}

/// One key or a list of them, in the config file.
#[derive(Deserialize)]
#[serde(untagged, expecting = "write a key, or a list of keys, in quotes")]
enum KeyNames {
    One(String),
    Several(Vec<String>),
}

#[derive(Deserialize)]
#[serde(try_from = "KeyNames")]
struct Keys(Vec<Key>);

impl TryFrom<KeyNames> for Keys {
    type Error = String;

    fn try_from(names: KeyNames) -> Result<Self, String> {
        let names = match names {
            KeyNames::One(name) => vec![name],
            KeyNames::Several(names) => names,
        };
        names.iter().map(|name| Key::parse(name)).collect::<Result<_, _>>().map(Self)
    }
}

#[derive(Clone, Deserialize)]
#[serde(try_from = "BTreeMap<Control, Keys>")]
pub struct Keymap(Vec<(Key, Control)>);

impl Default for Keymap {
    fn default() -> Self {
        let keys = |&(control, _, keys): &(_, _, &'static str)| {
            keys.split(' ').flat_map(Key::parse).map(move |key| (key, control))
        };
        Self(CONTROLS.iter().flat_map(keys).collect())
    }
}

/// An action that is named loses its usual keys, and a key that is named its usual action.
impl TryFrom<BTreeMap<Control, Keys>> for Keymap {
    type Error = String;

    fn try_from(chosen: BTreeMap<Control, Keys>) -> Result<Self, String> {
        let mut map = Self(Vec::new());
        for (&control, &key) in
            chosen.iter().flat_map(|(control, keys)| keys.0.iter().map(move |key| (control, key)))
        {
            match map.find(key) {
                Some(other) if other != control => {
                    return Err(format!("{key} is the key of both {} and {}", other.name(), control.name()));
                }
                _ => map.0.push((key, control)),
            }
        }
        // An action whose chosen keys could never be typed keeps its usual ones.
        let is_replaced = |keys: &Keys| keys.0.is_empty() || keys.0.iter().any(|key| key.can_be_typed());
        let usual = Self::default().0.into_iter().filter(|(key, control)| {
            !chosen.get(control).is_some_and(is_replaced) && map.find(*key).is_none()
        });
        let usual: Vec<_> = usual.collect();
        map.0.extend(usual);
        Ok(map)
    }
}

impl Keymap {
    fn find(&self, key: Key) -> Option<Control> {
        self.0.iter().find(|(bound, _)| *bound == key).map(|(_, control)| *control)
    }

    /// A capital that has no action is taken for Caps Lock. With Ctrl, a terminal sends no capitals.
    pub fn control(&self, event: KeyEvent) -> Option<Control> {
        let key = Key::new(event.code, event.modifiers);
        let ignores_case = key.1 == KeyModifiers::CONTROL || key.0.as_char().is_some_and(char::is_uppercase);
        self.find(key).or_else(|| self.find(key.in_other_case().filter(|_| ignores_case)?))
    }

    /// What is wrong with each chosen key that no terminal sends.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.0.iter().filter(|(key, _)| !key.can_be_typed()).map(|(key, control)| {
            format!("a terminal cannot tell {key} from another key; choose another for {}", control.name())
        })
    }

    /// The action's first key, for a hint on the screen.
    pub fn key(&self, control: Control) -> String {
        self.keys(control).next().map_or("(no key)".to_owned(), |key| key.to_string())
    }

    pub fn keys(&self, control: Control) -> impl Iterator<Item = Key> {
        self.0.iter().filter(move |(key, bound)| *bound == control && key.can_be_typed()).map(|(key, _)| *key)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_usual_key_is_valid_and_has_one_action() {
        for &(control, _, keys) in CONTROLS {
            assert!(
                keys.split(' ').all(|key| Keymap::default().find(Key::parse(key).unwrap()) == Some(control))
            );
        }
    }

    #[test]
    fn case_matters_only_where_it_was_given_a_meaning() {
        let map: Keymap = toml::from_str("hint = \"ctrl-X\"\nodds = [\"щ\", \"O\"]").unwrap();
        let control = |key| map.control(KeyEvent::from(KeyCode::Char(key)));
        assert_eq!(
            ['F', 'H', 'Щ', 'o'].map(control),
            [Some(Control::Flag), Some(Control::JumpLeft), Some(Control::Odds), None]
        );
        assert_eq!(
            map.control(KeyEvent::new(KeyCode::Char('x'), KeyModifiers::CONTROL)),
            Some(Control::Hint)
        );
        assert_eq!(map.warnings().count(), 0);
    }

    #[test]
    fn a_key_that_could_never_be_typed_is_named_and_its_action_keeps_the_usual_one() {
        for key in ["ctrl-i", "ctrl-M", "shift-enter", "ctrl-tab", "ctrl-1", "ctrl-Z"] {
            let map: Keymap = toml::from_str(&format!("flag = {key:?}")).unwrap();
            assert_eq!((map.warnings().count(), map.key(Control::Flag).as_str()), (1, "f"), "{key}");
        }
    }

    #[test]
    fn a_chosen_key_replaces_the_usual_ones() {
        let map: Keymap = toml::from_str("flag = [\"d\", \"Ctrl-x\"]").unwrap();
        let control = |key| map.control(KeyEvent::from(KeyCode::Char(key)));
        assert_eq!(['d', 'f', 'l'].map(control), [Some(Control::Flag), None, Some(Control::Right)]);
        assert_eq!(map.keys(Control::Flag).map(|key| key.to_string()).collect::<Vec<_>>(), ["d", "ctrl-x"]);
    }
}
