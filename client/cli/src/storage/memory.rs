//! Reads and writes a [`Memory`]: the name, settings and choices that are kept between runs.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use sweepers_core::platform::Memory;
use sweepers_limits::read_small_file;

use super::private_files::write_private;

/// Returns the defaults if the file is missing, empty, unreadable or damaged. A damaged file is
/// renamed, so that the next write does not destroy it, and the user is told.
pub fn load_memory(path: &Path) -> Memory {
    let parsed = match read_small_file(path) {
        Ok(bytes) if !bytes.is_empty() => parse_memory(&bytes),
        Err(error) if error.kind() == io::ErrorKind::FileTooLarge => Err(error.into()),
        _ => return Memory::default(),
    };
    match parsed {
        Ok(memory) => memory,
        Err(why) => {
            move_aside(path, &why);
            Memory::default()
        }
    }
}

fn move_aside(path: &Path, why: &anyhow::Error) {
    let backup = path.with_extension(format!("json.damaged-{:08x}", rand::random::<u32>()));
    if fs::rename(path, &backup).is_ok() {
        _ = writeln!(
            io::stderr(),
            "sweepers: {} is damaged ({why}), so your settings start afresh. It is kept as {}",
            path.display(),
            backup.display()
        );
    }
}

pub fn parse_memory(bytes: &[u8]) -> Result<Memory> {
    let text = sweepers_game::decode_text(bytes).context("it is not text")?;
    serde_json::from_str(&text)
        .map_err(|error| anyhow!("line {}, column {}", error.line(), error.column()))
}

/// A failure is ignored, because a game can go on without its settings being saved.
pub fn write_memory(path: &Path, memory: &Memory) {
    _ = write_private(path, &serde_json::to_vec(memory).unwrap_or_default());
}

#[cfg(test)]
mod tests {
    use sweepers_game::Options;
    use sweepers_tui::{Preferences, ThemeName};

    use super::*;

    #[test]
    fn a_stored_memory_still_gives_its_name_preferences_and_form_values() {
        let memory =
            parse_memory(include_bytes!("../../../core/tests/fixtures/memory.json")).unwrap();
        let preferences: Preferences = memory.get("preferences").unwrap();
        let (solo, ..): (Options, u32, String) = memory.get("form_solo").unwrap();
        assert!(preferences.theme == Some(ThemeName::Light));
        assert_eq!(memory.name.as_deref(), Some("ann"));
        assert_eq!(solo.mines, 10);
        assert!(memory.has_played_bots);
    }
}
