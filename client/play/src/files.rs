//! Reading a player's files, within a bound.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use sweepers_game::{Layout, PositionFile};

use crate::platform::Platform;

/// A RAWVF file has its whole replay after the board.
const MAX_BOARD_BYTES: usize = 64 << 20;

/// The path that stands for standard input.
pub fn is_standard_input(path: &Path) -> bool {
    path == Path::new("-")
}

pub(crate) fn read(platform: &dyn Platform, path: &Path, most: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    platform.open_file(path)?.take(most as u64 + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() <= most, "it is over {} MiB", most >> 20);
    Ok(bytes)
}

fn describe(path: &Path) -> String {
    if is_standard_input(path) { "standard input".to_owned() } else { path.display().to_string() }
}

pub fn read_board(platform: &dyn Platform, path: &Path) -> Result<Layout> {
    read(platform, path, MAX_BOARD_BYTES)
        .and_then(|bytes| Ok(Layout::read(&bytes)?))
        .with_context(|| describe(path))
}

pub fn read_position(platform: &dyn Platform, path: &Path) -> Result<PositionFile> {
    let bytes = read(platform, path, MAX_BOARD_BYTES);
    bytes.and_then(|bytes| Ok(PositionFile::read(&bytes)?)).with_context(|| describe(path))
}

pub fn create(platform: &dyn Platform, path: &Path, bytes: &[u8]) -> Result<()> {
    platform.create_file(path, bytes).with_context(|| format!("cannot write {}", path.display()))
}
