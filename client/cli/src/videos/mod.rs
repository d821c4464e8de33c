//! Converts the videos of Arbiter (AVF), Viennasweeper (RMV) and Metasweeper (EVF) to replays. The
//! crate `ms_toollib` parses them.

mod evf;
mod simulation;

use anyhow::{Result, bail};
use ms_toollib::videos::{BaseVideo, NewSomeVideo2};
use ms_toollib::{AvfVideo, EvfVideo, RmvVideo};
use sweepers_api::pb;

use self::simulation::{Simulation, VideoOutcome, simulate};
use crate::panic_hook::catch_expected;

/// A long expert game takes a twentieth of this size.
const MAX_VIDEO_BYTES: usize = 4 << 20;

struct Video {
    data: BaseVideo<Vec<Vec<i32>>>,
    /// Whether the file says that the game was won. AVF does not say.
    is_won: Option<bool>,
    /// Whether the file says that a second right click makes a question mark.
    has_question_marks: bool,
}

/// Returns `None` if the bytes are in none of these formats, or are damaged. An error means that
/// the clicks of the video contradict its result.
pub fn read(bytes: &[u8]) -> Result<Option<Vec<pb::ReplayFrame>>> {
    if bytes.len() > MAX_VIDEO_BYTES {
        return Ok(None);
    }
    for read_format in [read_rmv, read_evf, read_avf] {
        // `ms_toollib` panics on most damaged files, both while parsing and while playing them.
        let replay = catch_expected(|| to_replay(&read_format(bytes)?));
        if let Some(frames) = replay.flatten() {
            return frames.map(Some);
        }
    }
    Ok(None)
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

/// Returns an RMV file from its section of properties onwards. The first property is the one for
/// question marks, which `ms_toollib` skips.
fn rmv_properties(bytes: &[u8]) -> Option<&[u8]> {
    // The header gives the length of each section in two bytes. `lengths` are those of the sections
    // before the properties.
    let version = bytes.get(5)?;
    let (header_length, lengths) = match version {
        1 => (28, bytes.get(10..20)?),
        _ => (30, bytes.get(12..20)?),
    };
    let sections: usize = lengths
        .as_chunks()
        .0
        .iter()
        .map(|&length| usize::from(u16::from_be_bytes(length)))
        .sum();
    bytes.get(header_length + sections..)
}

fn read_evf(bytes: &[u8]) -> Option<Video> {
    let bytes = evf::with_only_mouse_events(bytes).unwrap_or_else(|| bytes.to_vec());
    let mut video = EvfVideo::new(bytes, "");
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

/// Simulates the video's clicks, and checks that the game ends as the file says. Returns `None` if
/// the video is damaged or too large.
///
/// Question marks can be switched during a game, and not every program records that. So the
/// opposite setting is tried too, and is used if only it fits.
fn to_replay(video: &Video) -> Option<Result<Vec<pb::ReplayFrame>>> {
    let as_recorded = simulate(&video.data, video.has_question_marks)?;
    if let Some(opposite) = simulate(&video.data, !video.has_question_marks)
        && !video.fits_exactly(&as_recorded)
        && video.fits_exactly(&opposite)
    {
        return Some(Ok(opposite.frames));
    }
    Some(video.check(&as_recorded).map(|()| as_recorded.frames))
}

impl Video {
    /// Whether the file and the simulation agree on whether the game was won.
    fn agrees_with(&self, simulation: &Simulation) -> bool {
        let simulation_is_won = simulation.outcome == VideoOutcome::Won;
        self.is_won.is_none_or(|is_won| is_won == simulation_is_won)
    }

    /// Whether they agree, and the simulated game ends just when the video does.
    fn fits_exactly(&self, simulation: &Simulation) -> bool {
        self.agrees_with(simulation)
            && simulation.ends_with_the_video
            && simulation.outcome != VideoOutcome::Unfinished
    }

    /// Fails if the simulation contradicts the file. Clicks after a win are harmless.
    fn check(&self, simulation: &Simulation) -> Result<()> {
        let is_won = simulation.outcome == VideoOutcome::Won;
        if !self.agrees_with(simulation) {
            if is_won {
                bail!("the video says that it was not won, but its clicks clear the board");
            }
            bail!(
                "the video says that it was won, but by the usual rules its clicks do not clear the board"
            );
        }
        if !is_won && !simulation.ends_with_the_video {
            bail!("the video goes on after a click that hits a mine by the usual rules");
        }
        Ok(())
    }
}
