//! A key with its modifiers: how it is parsed from the config file, compared and displayed.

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
pub struct Key {
    code: KeyCode,
    modifiers: KeyModifiers,
}

impl Key {
    /// Makes a key in its normal form. A character and Shift-Tab carry Shift in their code, so it
    /// is removed from their modifiers.
    pub(super) fn new(code: KeyCode, modifiers: KeyModifiers) -> Self {
        let is_shifted = modifiers.contains(KeyModifiers::SHIFT);
        let shifted_code = match code {
            KeyCode::Char(character) if is_shifted => KeyCode::Char(character.to_ascii_uppercase()),
            KeyCode::Tab | KeyCode::BackTab if is_shifted => KeyCode::BackTab,
            _ => return Self { code, modifiers },
        };
        Self {
            code: shifted_code,
            modifiers: modifiers - KeyModifiers::SHIFT,
        }
    }

    /// Whether a terminal can tell it from other keys. For Ctrl-I it sends Tab, for instance, and
    /// for Shift-Enter only Enter.
    pub(super) fn can_be_typed(self) -> bool {
        use KeyCode::*;
        match (self.code, self.modifiers) {
            (Left | Down | Up | Right | Home | End | PageUp | PageDown | Delete, _) => true,
            (Char(character), KeyModifiers::CONTROL) => {
                matches!(character.to_ascii_lowercase(), 'a' | 'b' | 'd'..='h' | 'k' | 'l' | 'n'..='y' | '4'..='7' | ' ')
            }
            (_, modifiers) => [KeyModifiers::NONE, KeyModifiers::ALT].contains(&modifiers),
        }
    }

    /// The same letter in the other case, if the player may have meant that one. Caps Lock turns a
    /// small letter into a capital, and Ctrl turns a capital into a small letter.
    pub(super) fn in_other_case(self) -> Option<Self> {
        let letter = self.code.as_char()?;
        let other = if letter.is_uppercase() {
            letter.to_lowercase().next()?
        } else if self.modifiers == KeyModifiers::CONTROL {
            letter.to_uppercase().next()?
        } else {
            return None;
        };
        Some(Self {
            code: KeyCode::Char(other),
            ..self
        })
    }

    /// The key's code, if the key has no modifier.
    pub fn plain(self) -> Option<KeyCode> {
        self.modifiers.is_empty().then_some(self.code)
    }

    /// Parses a key as the config file writes it, such as `f`, `space` or `ctrl-x`.
    pub(super) fn parse(text: &str) -> Result<Self, String> {
        let (modifiers, name) = split_modifier(text);
        let Some(code) = parse_code(name) else {
            return Err(format!(
                "{text:?} is not a key; write one character, or a name such as space, tab or ctrl-x"
            ));
        };
        let key = Self::new(code, modifiers);
        if key.modifiers == KeyModifiers::CONTROL && matches!(key.code, KeyCode::Char('c' | 'z')) {
            return Err(format!("{text} cannot be changed"));
        }
        Ok(key)
    }
}

/// Splits a leading modifier, such as `ctrl-`, from the key's name.
fn split_modifier(text: &str) -> (KeyModifiers, &str) {
    for &(prefix, modifier) in MODIFIERS {
        if let Some((start, rest)) = text.split_at_checked(prefix.len())
            && start.eq_ignore_ascii_case(prefix)
        {
            return (modifier, rest);
        }
    }
    (KeyModifiers::NONE, text)
}

/// Parses one of [`NAMED_KEYS`], or a single printable character.
fn parse_code(name: &str) -> Option<KeyCode> {
    for &(known, code) in NAMED_KEYS {
        if known.eq_ignore_ascii_case(name) {
            return Some(code);
        }
    }
    let character: char = name.parse().ok()?;
    if sweepers_game::is_unprintable(character) {
        return None;
    }
    Some(KeyCode::Char(character))
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for &(prefix, modifier) in MODIFIERS {
            if self.modifiers.contains(modifier) {
                f.write_str(prefix)?;
            }
        }
        match NAMED_KEYS.iter().find(|(_, code)| *code == self.code) {
            Some((_, KeyCode::BackTab)) => f.write_str("Shift-Tab"),
            Some((name, _)) => write!(f, "{}{}", name[..1].to_uppercase(), &name[1..]),
            None => write!(f, "{}", self.code),
        }
    }
}
