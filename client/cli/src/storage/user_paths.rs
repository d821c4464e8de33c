//! Where the client keeps its files, by the conventions of the operating system.

use std::path::PathBuf;

use anyhow::{Context, Result};
use etcetera::BaseStrategy;

pub struct UserPaths {
    pub config_file: PathBuf,
    /// Holds the databases of local and hosted games.
    pub data_dir: PathBuf,
    /// Holds the tokens, the remembered settings, and a gateway's files.
    pub state_dir: PathBuf,
}

impl UserPaths {
    pub fn find() -> Result<Self> {
        let folders = etcetera::choose_base_strategy().context("cannot find your home folder")?;
        Ok(Self {
            config_file: folders.config_dir().join("sweepers").join("config.toml"),
            data_dir: folders.data_dir().join("sweepers"),
            state_dir: folders
                .state_dir()
                .unwrap_or_else(|| folders.data_dir())
                .join("sweepers"),
        })
    }

    pub fn memory_file(&self) -> PathBuf {
        self.state_dir.join("memory.json")
    }
}
