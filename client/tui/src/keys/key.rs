//! A key with its modifiers, and its name.

use std::fmt;

use crossterm::event::{KeyCode, KeyModifiers};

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
const MODIFIERS: &[(&str, KeyModifiers)] = &[
    ("ctrl-", KeyModifiers::CONTROL),
    ("alt-", KeyModifiers::ALT),
    ("shift-", KeyModifiers::SHIFT),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key(KeyCode, KeyModifiers);

impl Key {
    /// Shift is already part of a character and of a back tab.
    pub(super) fn new(code: KeyCode, modifiers: KeyModifiers) -> Self {
        let shifted = modifiers.contains(KeyModifiers::SHIFT);
        match code {
            KeyCode::Char(it) if shifted => Self(
                KeyCode::Char(it.to_ascii_uppercase()),
                modifiers - KeyModifiers::SHIFT,
            ),
            KeyCode::Tab | KeyCode::BackTab if shifted => {
                Self(KeyCode::BackTab, modifiers - KeyModifiers::SHIFT)
            }
            _ => Self(code, modifiers),
        }
    }

    /// Whether a terminal can tell it from other keys. For Ctrl-I it sends Tab, for instance, and
    /// for Shift-Enter only Enter.
    pub(super) fn can_be_typed(self) -> bool {
        use KeyCode::*;
        match self {
            Self(Left | Down | Up | Right | Home | End | PageUp | PageDown | Delete, _) => true,
            Self(Char(it), KeyModifiers::CONTROL) => {
                matches!(it.to_ascii_lowercase(), 'a' | 'b' | 'd'..='h' | 'j'..='l' | 'n'..='y' | '4'..='7' | ' ')
            }
            Self(_, modifiers) => [KeyModifiers::NONE, KeyModifiers::ALT].contains(&modifiers),
        }
    }

    /// The same letter in the other case, which Caps Lock or Ctrl may have hidden.
    pub(super) fn in_other_case(self) -> Option<Self> {
        let letter = self
            .0
            .as_char()
            .filter(|it| it.is_uppercase() || self.1 == KeyModifiers::CONTROL)?;
        let other = if letter.is_uppercase() {
            letter.to_lowercase().next()
        } else {
            letter.to_uppercase().next()
        };
        Some(Self(KeyCode::Char(other?), self.1))
    }

    /// Its code, unless it needs a modifier.
    pub fn plain(self) -> Option<KeyCode> {
        self.1.is_empty().then_some(self.0)
    }

    pub(super) fn parse(text: &str) -> Result<Self, String> {
        let modified = MODIFIERS.iter().find_map(|(prefix, modifier)| {
            let (start, rest) = text.split_at_checked(prefix.len())?;
            start
                .eq_ignore_ascii_case(prefix)
                .then_some((rest, *modifier))
        });
        let (name, modifiers) = modified.unwrap_or((text, KeyModifiers::NONE));
        let named = NAMED_KEYS
            .iter()
            .find(|(known, _)| known.eq_ignore_ascii_case(name))
            .map(|(_, code)| *code);
        let character = name
            .parse()
            .ok()
            .filter(|&it| !sweepers_game::is_unprintable(it))
            .map(KeyCode::Char);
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
