//! Numbers and times as they appear in sentences for players.

use crate::Millis;

/// A number with its noun, such as "1 mine" or "3 mines".
pub fn count(number: impl Into<u64>, noun: &str) -> String {
    let number = number.into();
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A chance from 0 to 1 as a percentage. Only a certainty becomes 0 or 100.
pub fn percent(chance: f64) -> u32 {
    if chance.fract() == 0.0 {
        (chance * 100.0) as u32
    } else {
        ((chance * 100.0).round() as u32).clamp(1, 99)
    }
}

/// A time as `mm:ss`, or from an hour on as `h:mm:ss`.
pub fn clock(ms: Millis) -> String {
    let hours = ms / 3_600_000;
    let minutes = ms / 60_000 % 60;
    let seconds = ms / 1_000 % 60;
    if hours > 0 {
        format!("{hours}:{minutes:02}:{seconds:02}")
    } else {
        format!("{minutes:02}:{seconds:02}")
    }
}

/// A short duration, such as "1.5 s".
pub fn short_time(ms: Millis) -> String {
    format!("{:.1} s", ms as f64 / 1e3)
}

/// `text` with a capital first letter.
pub fn capitalized(text: &str) -> String {
    let mut characters = text.chars();
    let first = characters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(characters).collect()
}

/// `text` as a sentence, with a capital letter and a full stop.
pub fn sentence(text: &str) -> String {
    capitalized(text) + "."
}
