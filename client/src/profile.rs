//! What the client keeps between runs: tokens, and a few things that it remembers.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use etcetera::BaseStrategy;
use sha2::{Digest, Sha256};
use sweepers_play::platform::{Credentials, Memory};
use tempfile::NamedTempFile;

pub struct Profile {
    pub config_file: PathBuf,
    /// Holds the databases of local games.
    pub data: PathBuf,
    state: PathBuf,
}

impl Profile {
    pub fn find() -> Result<Self> {
        let folders = etcetera::choose_base_strategy().context("cannot find your home folder")?;
        Ok(Self {
            config_file: folders.config_dir().join("sweepers").join("config.toml"),
            data: folders.data_dir().join("sweepers"),
            state: folders.state_dir().unwrap_or_else(|| folders.data_dir()).join("sweepers"),
        })
    }

    pub fn memory(&self) -> Memory {
        let bytes = fs::read(self.state.join("memory.json")).unwrap_or_default();
        serde_json::from_slice(&bytes).unwrap_or_default()
    }

    pub fn remember(&self, memory: &Memory) {
        let path = self.state.join("memory.json");
        _ = private_file(&path, &serde_json::to_vec(memory).unwrap_or_default())
            .map(|file| file.persist(&path));
    }

    /// The token for this server and name. A new one is made here, and is on disk before any
    /// server sees it, so a seat is never taken with a token that is then lost.
    pub fn credentials(&self, server: &str, name: &str) -> Result<Credentials> {
        let key = Sha256::digest(format!("{server}\n{}", name.to_lowercase()));
        let path = self.state.join("tokens").join(hex::encode(&key[..16]));
        let read = || {
            if !path.exists() {
                let line = format!("{} {server} {name}\n", hex::encode(rand::random::<[u8; 32]>()));
                // If another client wins this race, its token is the one that is read.
                _ = private_file(&path, line.as_bytes())?.persist_noclobber(&path);
            }
            let text = fs::read_to_string(&path)?;
            let token = text
                .split_whitespace()
                .next()
                .filter(|token| token.len() == 64 && hex::decode(token).is_ok());
            let token =
                token.ok_or_else(|| io::Error::other("it is damaged; delete it to get a new identity"))?;
            let lock = File::create(path.with_extension("lock"))?;
            let in_use = matches!(lock.try_lock(), Err(TryLockError::WouldBlock));
            io::Result::Ok(Credentials { token: token.to_owned(), in_use, claim: Box::new(lock) })
        };
        read().with_context(|| format!("cannot use the token file {}", path.display()))
    }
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
    use super::*;

    #[test]
    fn a_token_that_the_first_release_stored_is_found() {
        let home = tempfile::tempdir().unwrap();
        let profile =
            Profile { config_file: PathBuf::new(), data: PathBuf::new(), state: home.path().into() };
        let file = home.path().join("tokens/51df5b6cac3943260b0605e926914a7f");
        let token = "a".repeat(64);
        fs::create_dir(home.path().join("tokens")).unwrap();
        fs::write(file, format!("{token} games.example:50051 Zoë\n")).unwrap();
        assert_eq!(profile.credentials("games.example:50051", "Zoë").unwrap().token, token);
    }
}
