//! Reading a player's files, within a bound.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use sweepers_api::View;
use sweepers_game::{FileError, Layout, PositionFile};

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

/// What is wrong with a file that goes by a video's name, and could not be read as one.
pub(crate) fn why_no_video(path: &Path, bytes: &[u8]) -> Option<String> {
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_uppercase();
    match if bytes.starts_with(b"*rmv") { "RMV" } else { &extension } {
        format @ ("AVF" | "RMV" | "EVF") => Some(format!("this {format} video is damaged or cut short")),
        format @ ("MVF" | "EVFS" | "RAWVF" | "UMF") => {
            Some(format!("{format} videos cannot be played; AVF, RMV and EVF can"))
        }
        _ => None,
    }
}

/// A board, or the board of a video.
pub fn read_board(platform: &dyn Platform, path: &Path) -> Result<Layout> {
    let of_video = |bytes: &[u8]| {
        let mut view = View::default();
        for frame in platform.read_video(bytes)? {
            view.apply(frame.event?, frame.at_ms).ok()?;
        }
        view.solution()
    };
    let layout = read(platform, path, MAX_BOARD_BYTES).and_then(|bytes| {
        Layout::read(&bytes).or_else(|error| match (of_video(&bytes), &error, why_no_video(path, &bytes)) {
            (Some(layout), ..) => Ok(layout),
            (None, FileError::Binary { .. }, Some(why)) => bail!(why),
            _ => Err(error.into()),
        })
    });
    layout.with_context(|| describe(path))
}

pub fn read_position(platform: &dyn Platform, path: &Path) -> Result<PositionFile> {
    let bytes = read(platform, path, MAX_BOARD_BYTES);
    bytes.and_then(|bytes| Ok(PositionFile::read(&bytes)?)).with_context(|| describe(path))
}

pub fn create(platform: &dyn Platform, path: &Path, bytes: &[u8]) -> Result<()> {
    platform.create_file(path, bytes).with_context(|| format!("cannot write {}", path.display()))
}
