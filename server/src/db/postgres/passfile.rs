//! libpq's password file: lines of `HOST:PORT:DATABASE:USER:PASSWORD`, where `*` matches anything.

use std::fs;
use std::path::Path;

/// The password of the first line that matches `wanted`: the host, port, database and user.
pub(super) fn password(file: &Path, wanted: [&str; 4]) -> Option<String> {
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::mode(&fs::metadata(file).ok()?) & 0o077 != 0 {
        tracing::warn!(file = %file.display(), "the password file is ignored, since others can read it");
        return None;
    }
    find(&sweepers_limits::read_small_text(file).ok()?, wanted)
}

fn find(text: &str, wanted: [&str; 4]) -> Option<String> {
    for line in text.lines().filter(|line| !line.starts_with('#')) {
        let fields = fields(line);
        let matches = fields
            .iter()
            .zip(wanted)
            .all(|(field, value)| field == "*" || field == value);
        if matches && let Some(password) = fields.get(wanted.len()) {
            return Some(password.clone());
        }
    }
    None
}

/// Splits a line at its colons. A backslash escapes the next character.
fn fields(line: &str) -> Vec<String> {
    let mut fields = Vec::new();
    let mut field = String::new();
    let mut characters = line.chars();
    while let Some(character) = characters.next() {
        match character {
            '\\' => field.extend(characters.next()),
            ':' => fields.push(std::mem::take(&mut field)),
            _ => field.push(character),
        }
    }
    fields.push(field);
    fields
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_whole_line_that_matches_counts() {
        let text = "#db:*:*:*:no\r\n*\r\ndb:1:*:bob:no\r\ndb:*:games:ann:a\\:b\r\n*:*:*:*:last\r\n";
        assert_eq!(find(text, ["db", "1", "games", "ann"]).unwrap(), "a:b");
        assert_eq!(find(text, ["other", "1", "games", "ann"]).unwrap(), "last");
    }
}
