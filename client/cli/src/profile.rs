//! Where the client keeps things between runs, and the few that it remembers.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use etcetera::BaseStrategy;
use sweepers_core::platform::Memory;
use sweepers_limits::{read_small_file, read_small_text};
use tempfile::NamedTempFile;

pub struct Profile {
    pub config_file: PathBuf,
    /// Holds the databases of local games.
    pub data: PathBuf,
    pub state: PathBuf,
}

impl Profile {
    pub fn find() -> Result<Self> {
        let folders = etcetera::choose_base_strategy().context("cannot find your home folder")?;
        Ok(Self {
            config_file: folders.config_dir().join("sweepers").join("config.toml"),
            data: folders.data_dir().join("sweepers"),
            state: folders
                .state_dir()
                .unwrap_or_else(|| folders.data_dir())
                .join("sweepers"),
        })
    }

    /// A damaged file is moved aside, where the next write does not replace it.
    pub fn memory(&self) -> Memory {
        let path = self.state.join("memory.json");
        let parsed = match read_small_file(&path) {
            Ok(bytes) if !bytes.is_empty() => parse_memory(&bytes),
            Err(error) if error.kind() == io::ErrorKind::FileTooLarge => Err(error.into()),
            _ => return Memory::default(),
        };
        parsed.unwrap_or_else(|why| {
            let kept = path.with_extension(format!("json.damaged-{:08x}", rand::random::<u32>()));
            if fs::rename(&path, &kept).is_ok() {
                let (path, kept) = (path.display(), kept.display());
                _ = writeln!(
                    io::stderr(),
                    "sweepers: {path} is damaged ({why}), so your settings start afresh. It is kept as {kept}"
                );
            }
            Memory::default()
        })
    }

    pub fn remember(&self, memory: &Memory) {
        write_memory(&self.state.join("memory.json"), memory);
    }
}

pub fn parse_memory(bytes: &[u8]) -> Result<Memory> {
    let text = sweepers_game::decode_text(bytes).context("it is not text")?;
    serde_json::from_str(&text)
        .map_err(|error| anyhow!("line {}, column {}", error.line(), error.column()))
}

pub fn write_memory(path: &Path, memory: &Memory) {
    _ = write_private(path, &serde_json::to_vec(memory).unwrap_or_default());
}

/// Puts a whole file, readable only by its owner, in the place of any old one.
pub fn write_private(path: &Path, bytes: &[u8]) -> io::Result<()> {
    Ok(private_file(path, bytes)?.persist(path).map(drop)?)
}

/// Reads a secret, which is first made if it is missing. If another process wins that race, its
/// secret is the one that is read.
pub fn read_or_make(path: &Path, make: impl FnOnce() -> io::Result<String>) -> io::Result<String> {
    if !path.exists() {
        _ = private_file(path, make()?.as_bytes())?.persist_noclobber(path);
    }
    read_small_text(path)
}

/// For making a file that only its owner can read.
pub fn private_options() -> OpenOptions {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}

pub fn new_secret() -> String {
    hex::encode(rand::random::<[u8; 32]>())
}

/// A whole file beside `path`, readable only by its owner, ready to be renamed to it.
fn private_file(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    let mut file = NamedTempFile::new_in(folder)?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    Ok(file)
}

#[cfg(test)]
mod tests {
    use sweepers_game::Options;
    use sweepers_tui::{Preferences, ThemeName};

    use super::*;

    #[test]
    fn a_kept_memory_has_its_name_its_settings_and_its_forms() {
        let memory = parse_memory(include_bytes!("../../core/tests/fixtures/memory.json")).unwrap();
        let preferences: Preferences = memory.note("preferences").unwrap();
        let (solo, ..): (Options, u32, String) = memory.note("form_solo").unwrap();
        assert!(preferences.theme == Some(ThemeName::Light));
        assert_eq!(
            (memory.name.as_deref(), solo.mines, memory.has_played_bots),
            (Some("ann"), 10, true)
        );
    }
}
