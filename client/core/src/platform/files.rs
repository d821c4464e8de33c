//! Reading a player's files, within a bound.

use std::path::Path;

use anyhow::{Context, Result, bail};
use sweepers_api::{View, pb};
use sweepers_game::{FileError, Layout, PositionFile};

use crate::platform::Platform;

/// A RAWVF file has its whole replay after the board.
const MAX_BOARD_MIB: usize = 64;
/// The latest versions of those formats that can be played.
const NEWEST_EVF: u8 = 4;
const NEWEST_RMV: u8 = 2;
/// A byte from here on is text or damage, and no version.
const PLAUSIBLE_VERSIONS: u8 = 32;

/// The path that stands for standard input.
pub fn is_standard_input(path: &Path) -> bool {
    path == Path::new("-")
}

pub(crate) fn read(platform: &dyn Platform, path: &Path, max_mib: usize) -> Result<Vec<u8>> {
    Ok(sweepers_limits::read_up_to(
        platform.files()?.open(path)?,
        max_mib,
    )?)
}

fn describe(path: &Path) -> String {
    if is_standard_input(path) {
        "standard input".to_owned()
    } else {
        path.display().to_string()
    }
}

/// What is wrong with a file that goes by a video's name, and could not be read as one.
pub(crate) fn why_no_video(path: &Path, bytes: &[u8]) -> Option<String> {
    let extension = path
        .extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_uppercase();
    let format = if bytes.starts_with(b"*rmv") {
        "RMV"
    } else {
        &extension
    };
    let version_and_newest = match (format, bytes) {
        ("EVF", &[version, ..]) => Some((version, NEWEST_EVF)),
        ("RMV", &[b'*', b'r', b'm', b'v', 0, version, ..]) => Some((version, NEWEST_RMV)),
        _ => None,
    };
    if let Some((version, newest)) = version_and_newest
        && (newest + 1..PLAUSIBLE_VERSIONS).contains(&version)
    {
        return Some(format!(
            "this {format} video has version {version}, which is newer than the {newest} that this client reads"
        ));
    }
    match format {
        format @ ("AVF" | "RMV" | "EVF") => {
            Some(format!("this {format} video is damaged or cut short"))
        }
        format @ ("MVF" | "EVFS" | "RAWVF" | "UMF") => Some(format!(
            "{format} videos cannot be played; AVF, RMV and EVF can"
        )),
        _ => None,
    }
}

fn board_of_video(frames: Vec<pb::ReplayFrame>) -> Option<Layout> {
    let mut view = View::default();
    for frame in frames {
        view.apply(frame.event?, frame.at_ms).ok()?;
    }
    view.solution()
}

/// A board, or the board of a video.
pub fn read_board(platform: &dyn Platform, path: &Path) -> Result<Layout> {
    let layout = read(platform, path, MAX_BOARD_MIB).and_then(|bytes| {
        let error = match Layout::read(&bytes) {
            Ok(layout) => return Ok(layout),
            Err(error) => error,
        };
        match (
            platform
                .files()?
                .read_video(&bytes)?
                .and_then(board_of_video),
            &error,
            why_no_video(path, &bytes),
        ) {
            (Some(layout), ..) => Ok(layout),
            (None, FileError::Binary { .. }, Some(why)) => bail!(why),
            _ => Err(error.into()),
        }
    });
    layout.with_context(|| describe(path))
}

pub fn read_position(platform: &dyn Platform, path: &Path) -> Result<PositionFile> {
    let bytes = read(platform, path, MAX_BOARD_MIB);
    bytes
        .and_then(|bytes| Ok(PositionFile::read(&bytes)?))
        .with_context(|| describe(path))
}

pub fn create(platform: &dyn Platform, path: &Path, bytes: &[u8]) -> Result<()> {
    platform
        .files()
        .and_then(|files| files.create(path, bytes))
        .with_context(|| format!("cannot write {}", path.display()))
}
