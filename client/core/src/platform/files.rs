//! Reads boards, positions and other files through a [`Platform`], with a limit on their size and
//! with errors that name the file.

use std::path::Path;

use anyhow::{Context, Result, bail};
use sweepers_api::{View, pb};
use sweepers_game::{FileError, Layout, PositionFile};

use crate::platform::Platform;

/// The largest board file. It is generous because a RAWVF file has a whole replay after the board.
const MAX_BOARD_MIB: usize = 64;
/// The newest version of the EVF video format that this client reads.
const NEWEST_EVF: u8 = 4;
/// The newest version of the RMV video format that this client reads.
const NEWEST_RMV: u8 = 2;
/// A version byte this high is taken for text or damage, rather than for a newer format.
const FIRST_IMPLAUSIBLE_VERSION: u8 = 32;

/// Whether `path` is `-`, which stands for standard input.
pub fn is_standard_input(path: &Path) -> bool {
    path == Path::new("-")
}

/// Reads a whole file, and fails if it is larger than `max_mib`.
pub(crate) fn read(platform: &dyn Platform, path: &Path, max_mib: usize) -> Result<Vec<u8>> {
    let file = platform.files()?.open(path)?;
    Ok(sweepers_limits::read_up_to(file, max_mib)?)
}

fn display_name(path: &Path) -> String {
    if is_standard_input(path) {
        "standard input".to_owned()
    } else {
        path.display().to_string()
    }
}

/// Explains why a file could not be read as a video. Returns `None` if neither its extension nor
/// its first bytes suggest that it is one.
pub(crate) fn video_error(path: &Path, bytes: &[u8]) -> Option<String> {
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
        && (newest + 1..FIRST_IMPLAUSIBLE_VERSION).contains(&version)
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

/// Plays the frames to their end, where the mines are shown.
fn board_of_video(frames: Vec<pb::ReplayFrame>) -> Option<Layout> {
    let mut view = View::default();
    for frame in frames {
        view.apply(frame.event?, frame.at_ms).ok()?;
    }
    view.solution()
}

/// Reads a mine layout from a board file, or from a video of a game.
pub fn read_board(platform: &dyn Platform, path: &Path) -> Result<Layout> {
    read(platform, path, MAX_BOARD_MIB)
        .and_then(|bytes| parse_board(platform, path, &bytes))
        .with_context(|| display_name(path))
}

fn parse_board(platform: &dyn Platform, path: &Path, bytes: &[u8]) -> Result<Layout> {
    let error = match Layout::read(bytes) {
        Ok(layout) => return Ok(layout),
        Err(error) => error,
    };
    let video = platform.files()?.read_video(bytes)?;
    if let Some(layout) = video.and_then(board_of_video) {
        return Ok(layout);
    }
    if matches!(error, FileError::Binary { .. })
        && let Some(why) = video_error(path, bytes)
    {
        bail!(why);
    }
    Err(error.into())
}

/// Reads a partly opened board, for the solver.
pub fn read_position(platform: &dyn Platform, path: &Path) -> Result<PositionFile> {
    let bytes = read(platform, path, MAX_BOARD_MIB);
    bytes
        .and_then(|bytes| Ok(PositionFile::read(&bytes)?))
        .with_context(|| display_name(path))
}

/// Writes a new file. It fails if the file exists.
pub fn create(platform: &dyn Platform, path: &Path, bytes: &[u8]) -> Result<()> {
    platform
        .files()
        .and_then(|files| files.create(path, bytes))
        .with_context(|| format!("cannot write {}", path.display()))
}
