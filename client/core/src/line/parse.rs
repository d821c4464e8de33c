//! What the parsers for rooms and for the world share: splitting a line, and the form of errors.

use sweepers_api::printable;

pub const UNKNOWN_COMMAND: &str = "that is not a command; `help` lists them";

/// How much of a bad line its error repeats.
const MAX_QUOTED_CHARS: usize = 80;
/// Some editors and shells put this at the start of a script.
const BYTE_ORDER_MARK: char = '\u{feff}';

/// Splits a line into its first word, in lower case, and the rest, and passes both to
/// `parse_command`. Returns `None` for a blank line. An error quotes the line and says what is
/// wrong with it.
pub fn parse_line<T>(
    text: &str,
    parse_command: impl FnOnce(&str, &str) -> Result<T, String>,
) -> Result<Option<T>, String> {
    let text = text.trim_matches(|c: char| c.is_whitespace() || c == BYTE_ORDER_MARK);
    if text.is_empty() {
        return Ok(None);
    }
    let (word, rest) = text.split_once(is_separator).unwrap_or((text, ""));
    match parse_command(&word.to_lowercase(), rest) {
        Ok(command) => Ok(Some(command)),
        Err(why) => {
            let quoted: String = text.chars().take(MAX_QUOTED_CHARS).collect();
            Err(format!("\"{}\": {why}", printable(&quoted)))
        }
    }
}

/// Returns `command`, unless something follows the `word` that names it.
pub fn without_arguments<T>(command: T, word: &str, rest: &str) -> Result<T, String> {
    if rest.trim().is_empty() {
        Ok(command)
    } else {
        Err(format!("`{word}` takes nothing after it"))
    }
}

/// Whether a character separates the words of a command.
pub fn is_separator(character: char) -> bool {
    character.is_whitespace() || character == ','
}
