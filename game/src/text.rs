//! Text that users choose: the names of rooms and players, and chat lines.
//!
//! Each has a type that checks the text when it is created, so other code can rely on its length
//! and can print it to a terminal.

use std::fmt;

use serde::{Deserialize, Serialize};
use unicase::UniCase;
use unicode_normalization::UnicodeNormalization;

const BYTE_ORDER_MARK: char = '\u{feff}';
/// The Braille cell without dots. It looks like a space, but Unicode does not count it as one.
const BRAILLE_BLANK: char = '\u{2800}';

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
    // The ranges hold the line and paragraph separators and the controls for text direction.
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Decodes the bytes of a text file, and drops any byte-order mark. The file may be UTF-8, or
/// UTF-16 as Notepad saves it. Returns `None` if it is neither.
pub fn decode_text(bytes: &[u8]) -> Option<String> {
    // UTF-16 is recognised by its byte-order mark, or by two ASCII characters at the start, each of
    // which has a zero byte.
    let text = match bytes {
        [0xff, 0xfe, ..] | [1..=0x7f, 0, 1..=0x7f, 0, ..] => {
            decode_utf16(bytes, u16::from_le_bytes)?
        }
        [0xfe, 0xff, ..] | [0, 1..=0x7f, 0, 1..=0x7f, ..] => {
            decode_utf16(bytes, u16::from_be_bytes)?
        }
        _ => String::from_utf8(bytes.to_vec()).ok()?,
    };
    Some(text.trim_start_matches(BYTE_ORDER_MARK).to_owned())
}

fn decode_utf16(bytes: &[u8], to_code_unit: fn([u8; 2]) -> u16) -> Option<String> {
    let (pairs, remainder) = bytes.as_chunks();
    if !remainder.is_empty() {
        return None;
    }
    let code_units: Vec<u16> = pairs.iter().copied().map(to_code_unit).collect();
    String::from_utf16(&code_units).ok()
}

/// Whether Unicode says to draw this character as nothing, which it calls
/// Default_Ignorable_Code_Point. The ranges include unassigned code points that are set aside for
/// future characters of this kind, so they seldom change.
fn is_invisible(character: char) -> bool {
    matches!(character, '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}'..='\u{1160}' | '\u{17b4}'..='\u{17b5}' | '\u{180b}'..='\u{180f}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{3164}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{ffa0}' | '\u{fff0}'..='\u{fff8}' | '\u{1bca0}'..='\u{1bca3}' | '\u{1d173}'..='\u{1d17a}' | '\u{e0000}'..='\u{e0fff}')
}

/// Whether text that consists only of characters like this one looks empty.
fn is_blank(character: char) -> bool {
    is_invisible(character) || character.is_whitespace() || character == BRAILLE_BLANK
}

/// Trims `text`, and checks that it is visible, printable and at most `max` characters long. `what`
/// names the text in the error.
fn trim_and_check(text: &str, what: &'static str, max: usize) -> Result<String, TextError> {
    let text = text.trim();
    let is_too_long = text.chars().nth(max).is_some();
    if text.chars().all(is_blank) || is_too_long {
        return Err(TextError::Length { what, max });
    }
    if text.chars().any(is_unprintable) {
        return Err(TextError::Unprintable { what });
    }
    Ok(text.to_owned())
}

/// Declares a wrapper around a checked `String` with a maximum length.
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

    /// Checks a room's name, and converts it to lower case. An empty name means the lobby.
    pub fn new(name: &str) -> Result<Self, TextError> {
        let allowed = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'-';
        if name.is_empty() {
            Ok(Self::lobby())
        } else if name.len() <= Self::MAX && name.bytes().all(allowed) {
            Ok(Self(name.to_ascii_lowercase()))
        } else {
            Err(TextError::RoomName)
        }
    }

    /// Whether this is [`RoomName::lobby`].
    pub fn is_lobby(&self) -> bool {
        self.0 == "lobby"
    }
}

impl PlayerName {
    /// Trims and checks a name.
    ///
    /// ```
    /// use sweepers_game::PlayerName;
    ///
    /// assert_eq!(PlayerName::new("  Zoë ")?.as_str(), "Zoë");
    /// assert!(PlayerName::new("two\nlines").is_err());
    /// # Ok::<(), sweepers_game::TextError>(())
    /// ```
    pub fn new(name: &str) -> Result<Self, TextError> {
        trim_and_check(name, "a player's name", Self::MAX).map(Self)
    }

    /// The name for a player who did not choose one.
    pub(crate) fn generated(number: u64) -> Self {
        Self(format!("player-{number}"))
    }

    /// The name beside a referee's chat.
    pub(crate) fn referee() -> Self {
        Self("referee".to_owned())
    }

    /// Whether the room made this name up.
    pub fn is_generated(&self) -> bool {
        let number = self.0.strip_prefix("player-");
        number.is_some_and(|number| number.parse::<u64>().is_ok())
    }

    /// The placeholder for the name of a player who has been erased.
    pub fn erased() -> Self {
        Self("former player".to_owned())
    }

    /// This name with `-number` after it. A long name is shortened to make the suffix fit.
    pub fn numbered(&self, number: u8) -> Self {
        let suffix = format!("-{number}");
        // Leave space for at least two digits, so that the numbers up to 99 cut a name alike.
        let kept = Self::MAX - suffix.len().max("-99".len());
        let stem: String = self.0.chars().take(kept).collect();
        Self(stem + &suffix)
    }

    /// The form in which names are compared, which is Unicode's NFKC_Casefold. It is the same for
    /// names that differ only in case, in how their letters are composed, or in invisible
    /// characters.
    pub(crate) fn folded(&self) -> String {
        let visible = self.0.replace(is_invisible, "");
        let decomposed: String = visible.nfkd().collect();
        let folded = UniCase::unicode(decomposed).to_folded_case();
        folded.trim().nfkc().collect()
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
        trim_and_check(text, "a chat line", Self::MAX).map(Self)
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
