//! Text that users choose, checked once.

use std::fmt;

use icu_casemap::CaseMapper;
use icu_normalizer::{ComposingNormalizer, DecomposingNormalizer};
use icu_properties::CodePointSetData;
use icu_properties::props::DefaultIgnorableCodePoint;
use serde::{Deserialize, Serialize};

/// Why a name or a chat line was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum TextError {
    #[error("a room's name is 1 to {} of a-z, 0-9 and -", RoomName::MAX)]
    RoomName,
    #[error("{what} is 1 to {max} characters long")]
    Length { what: &'static str, max: usize },
    #[error("{what} cannot hold control or direction-override characters")]
    Unprintable { what: &'static str },
}

/// Whether a character could move a terminal's cursor or reorder the text around it.
pub fn is_unprintable(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Reads UTF-8, or UTF-16 as Notepad saves it, without any byte-order mark.
pub fn decode_text(bytes: &[u8]) -> Option<String> {
    let utf16 = |unit: fn([u8; 2]) -> u16| match bytes.as_chunks() {
        (pairs, []) => {
            String::from_utf16(&pairs.iter().copied().map(unit).collect::<Vec<_>>()).ok()
        }
        _ => None,
    };
    let text = match bytes {
        [0xff, 0xfe, ..] | [1..=0x7f, 0, 1..=0x7f, 0, ..] => utf16(u16::from_le_bytes)?,
        [0xfe, 0xff, ..] | [0, 1..=0x7f, 0, 1..=0x7f, ..] => utf16(u16::from_be_bytes)?,
        _ => String::from_utf8(bytes.to_vec()).ok()?,
    };
    Some(text.trim_start_matches('\u{feff}').to_owned())
}

/// Characters that Unicode says to draw as nothing.
fn is_invisible(character: char) -> bool {
    CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(character)
}

/// Whether text made of such characters alone looks empty. Braille has a cell without dots.
fn is_blank(character: char) -> bool {
    is_invisible(character) || character.is_whitespace() || character == '\u{2800}'
}

fn checked(text: &str, what: &'static str, max: usize) -> Result<String, TextError> {
    let text = text.trim();
    if text.chars().all(is_blank) || text.chars().nth(max).is_some() {
        return Err(TextError::Length { what, max });
    }
    if text.chars().any(is_unprintable) {
        return Err(TextError::Unprintable { what });
    }
    Ok(text.to_owned())
}

macro_rules! text_type {
    ($(#[$doc:meta])* $name:ident, $max:literal) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub struct $name(String);

        impl $name {
            /// The most characters that it can have.
            pub const MAX: usize = $max;

            /// The text.
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(&self.0)
            }
        }
    };
}

text_type!(
    /// A room's name, in lower case.
    RoomName, 40
);
text_type!(
    /// A player's name, in any script.
    PlayerName, 24
);
text_type!(
    /// One line of chat.
    ChatText, 200
);

impl RoomName {
    /// The room that every server has.
    pub fn lobby() -> Self {
        Self("lobby".to_owned())
    }

    /// Folds upper case. An empty name means the lobby.
    pub fn new(name: &str) -> Result<Self, TextError> {
        let allowed = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'-';
        match name {
            "" => Ok(Self::lobby()),
            _ if name.len() <= Self::MAX && name.bytes().all(allowed) => {
                Ok(Self(name.to_ascii_lowercase()))
            }
            _ => Err(TextError::RoomName),
        }
    }

    /// Whether this is [`RoomName::lobby`].
    pub fn is_lobby(&self) -> bool {
        self.0 == "lobby"
    }
}

impl PlayerName {
    /// Trims and checks a name.
    pub fn new(name: &str) -> Result<Self, TextError> {
        checked(name, "a player's name", Self::MAX).map(Self)
    }

    pub(crate) fn made_up(number: u64) -> Self {
        Self(format!("player-{number}"))
    }

    /// What stands for a player who has been erased.
    pub fn erased() -> Self {
        Self("former player".to_owned())
    }

    /// The same name with a number after it, cut to fit.
    pub fn numbered(&self, number: u8) -> Self {
        let suffix = format!("-{number}");
        Self(
            self.0
                .chars()
                .take(Self::MAX - suffix.len().max(3))
                .chain(suffix.chars())
                .collect(),
        )
    }

    /// Unicode's NFKC_Casefold: equal for names that differ only in case, in how their letters are
    /// composed, or in invisible characters.
    pub(crate) fn folded(&self) -> String {
        let visible = self.0.replace(is_invisible, "");
        let decomposed = DecomposingNormalizer::new_nfkd().normalize(&visible);
        ComposingNormalizer::new_nfkc()
            .normalize(CaseMapper::new().fold_string(&decomposed).trim())
            .into()
    }
}

impl Default for PlayerName {
    fn default() -> Self {
        Self("player".to_owned())
    }
}

impl ChatText {
    /// Trims and checks a line.
    pub fn new(text: &str) -> Result<Self, TextError> {
        checked(text, "a chat line", Self::MAX).map(Self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_look_alike_fold_alike() {
        let folded = |name| PlayerName::new(name).unwrap().folded();
        for (a, b) in [
            ("Ann", "ANN"),
            ("Straße", "STRASSE"),
            ("ΟΔΟΣ", "οδος"),
            ("ann", "a\u{200b}nn"),
            ("ann", "ann \u{3164}"),
            ("ann", "ＡＮＮ"),
            ("Zo\u{eb}", "Zoe\u{308}"),
            ("Zo\u{eb}", "Zoe\u{fe0f}\u{308}"),
        ] {
            assert_eq!(folded(a), folded(b));
        }
        assert_ne!(folded("Zoë"), folded("Zoe"));
    }

    #[test]
    fn names_that_could_harm_a_terminal_or_look_empty_are_refused() {
        for name in [
            "",
            " ",
            "\u{200b}",
            "\u{3164}",
            "\u{2800}",
            "a\u{1b}[2J",
            "a\nb",
            "\u{9b}a",
            "\u{202e}a",
            &"x".repeat(25),
        ] {
            assert!(PlayerName::new(name).is_err(), "{name:?}");
        }
        assert_eq!(
            PlayerName::new(&format!(" {} ", "字".repeat(24)))
                .unwrap()
                .as_str(),
            "字".repeat(24)
        );
    }
}
