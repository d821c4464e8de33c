//! Videos that Arbiter, Viennasweeper and Metasweeper have recorded, as replays.

mod evf;
mod playback;

use std::panic;

use anyhow::{Result, bail};
use ms_toollib::videos::{BaseVideo, NewSomeVideo2};
use ms_toollib::{AvfVideo, EvfVideo, RmvVideo};
use sweepers_api::pb;

use playback::{Ending, Playback, play};

/// A long expert game takes a twentieth of this.
const MAX_BYTES: usize = 4 << 20;

struct Video {
    data: BaseVideo<Vec<Vec<i32>>>,
    /// Whether the file says that the game was won. AVF does not say.
    is_won: Option<bool>,
    /// Whether the file says that a second right click makes a question mark.
    has_question_marks: bool,
}

/// `None` if it is none of these formats, or is damaged.
pub fn read(bytes: &[u8]) -> Result<Option<Vec<pb::ReplayFrame>>> {
    if bytes.len() > MAX_BYTES {
        return Ok(None);
    }
    // The library answers most damage with a panic, which is no news for the player.
    let usual_hook = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let readers = [read_rmv, read_evf, read_avf];
    let played = readers
        .iter()
        .find_map(|read| panic::catch_unwind(|| play_truly(&read(bytes)?)).ok()?);
    panic::set_hook(usual_hook);
    played.transpose()
}

fn read_rmv(bytes: &[u8]) -> Option<Video> {
    let mut video = RmvVideo::new(bytes.to_vec(), "");
    video.parse().ok()?;
    let has_question_marks = rmv_properties(bytes)?.first() == Some(&1);
    Some(Video {
        is_won: Some(video.data.is_completed),
        has_question_marks,
        data: video.data,
    })
}

/// The library skips the first property, which is the one for question marks.
fn rmv_properties(bytes: &[u8]) -> Option<&[u8]> {
    // The header gives the length of each section. These are those before the properties.
    let (header_length, lengths) = match bytes.get(5)? {
        1 => (28, bytes.get(10..20)?),
        _ => (30, bytes.get(12..20)?),
    };
    let sections: usize = lengths
        .as_chunks()
        .0
        .iter()
        .map(|&it| usize::from(u16::from_be_bytes(it)))
        .sum();
    bytes.get(header_length + sections..)
}

fn read_evf(bytes: &[u8]) -> Option<Video> {
    let mut video = EvfVideo::new(
        evf::with_only_mouse_events(bytes).unwrap_or_else(|| bytes.to_vec()),
        "",
    );
    video.parse().ok()?;
    // EVF has a bit for "no question marks", but Metasweeper leaves it unset although it has none.
    Some(Video {
        is_won: Some(video.data.is_completed),
        has_question_marks: false,
        data: video.data,
    })
}

fn read_avf(bytes: &[u8]) -> Option<Video> {
    let mut video = AvfVideo::new(bytes.to_vec(), "");
    video.parse().ok()?;
    Some(Video {
        is_won: None,
        has_question_marks: video.data.use_question,
        data: video.data,
    })
}

/// Plays a video so that it ends as the file says. Question marks can be switched during a game, and not
/// every program notes them, so the other setting is tried too.
fn play_truly(video: &Video) -> Option<Result<Vec<pb::ReplayFrame>>> {
    let first = play(&video.data, video.has_question_marks)?;
    let second = play(&video.data, !video.has_question_marks);
    Some(choose(video, first, second))
}

fn choose(
    video: &Video,
    first: Playback,
    second: Option<Playback>,
) -> Result<Vec<pb::ReplayFrame>> {
    let agrees = |it: &Playback| {
        video
            .is_won
            .is_none_or(|is_won| is_won == (it.ending == Ending::Won))
    };
    let is_best =
        |it: &Playback| agrees(it) && it.ends_with_the_video && it.ending != Ending::Unfinished;
    match second {
        Some(second) if !is_best(&first) && is_best(&second) => Ok(second.frames),
        _ if agrees(&first) && (first.ends_with_the_video || first.ending == Ending::Won) => {
            Ok(first.frames)
        }
        _ if agrees(&first) => {
            bail!("the video goes on after a click that hits a mine by the usual rules")
        }
        _ if first.ending == Ending::Won => {
            bail!("the video says that it was not won, but its clicks clear the board")
        }
        _ => {
            bail!(
                "the video says that it was won, but by the usual rules its clicks do not clear the board"
            )
        }
    }
}
