//! A replay: from a server or a file, and played through the one fold of a feed.
//!
//! Decoded, a frame takes twenty times its size, so each stays encoded until it is played.

pub mod recording;

use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use prost::Message;
use prost::encoding::{self, DecodeContext, WireType};
use sweepers_api::pb::watch_response::Event;
use sweepers_api::{Client, View, pb};
use sweepers_limits::JobSize;

use crate::platform::Platform;
use crate::platform::files;

/// A file is this, the format's number and a newline, then one length-delimited `GetReplayResponse`.
const MAGIC: &str = "sweepers replay ";
const FORMAT: u32 = 1;
const MAX_BYTES: usize = 256 << 20;
/// The largest replay, and its header.
const MAX_FILE_MIB: usize = 257;
const MAX_FRAMES: usize = 8_000_000;
/// No server sends a larger message.
const MAX_FRAME_BYTES: usize = 4 << 20;
const DAMAGED: &str = "it is damaged or cut short";
/// The numbers of `GetReplayResponse`'s fields.
const SUMMARY: u32 = 1;
const FRAME: u32 = 2;

/// Has at least one frame, and every frame folds.
#[derive(Clone, Debug, PartialEq)]
pub struct Replay {
    /// An encoded `GetReplayResponse`.
    bytes: Vec<u8>,
    id: String,
    frames: Vec<Place>,
    /// Which frames are snapshots.
    snapshots: Vec<usize>,
    first_move_ms: Option<u64>,
}

/// When a frame is, and where its bytes are.
#[derive(Clone, Debug, PartialEq)]
struct Place {
    at_ms: u64,
    bytes: Range<u32>,
}

impl Replay {
    fn new(bytes: Vec<u8>) -> Result<Self> {
        let (mut id, mut frames, mut snapshots, mut first_move_ms) =
            (String::new(), Vec::new(), Vec::new(), None);
        let (mut view, mut rest) = (View::default(), &bytes[..]);
        while !rest.is_empty() {
            let (field, message) = next_field(&mut rest).context(DAMAGED)?;
            ensure!(
                message.len() <= MAX_FRAME_BYTES,
                "a frame is over {} MiB",
                MAX_FRAME_BYTES >> 20
            );
            if field == SUMMARY {
                id = pb::ReplaySummary::decode(message).ok().context(DAMAGED)?.id;
            } else if field == FRAME {
                let pb::ReplayFrame { at_ms, event, .. } =
                    Message::decode(message).ok().context(DAMAGED)?;
                let event = event.context("a frame is empty")?;
                match &event.event {
                    Some(Event::Snapshot(_)) => snapshots.push(frames.len()),
                    _ if frames.is_empty() => bail!("it does not start with a board"),
                    Some(Event::Delta(delta))
                        if delta.cells.iter().any(|run| run.player_id != 0) =>
                    {
                        first_move_ms.get_or_insert(at_ms);
                    }
                    _ => {}
                }
                view.apply(event, at_ms)?;
                ensure!(
                    frames.last().is_none_or(|last: &Place| last.at_ms <= at_ms),
                    "its times are out of order"
                );
                ensure!(frames.len() < MAX_FRAMES, "it has over {MAX_FRAMES} frames");
                let end = (bytes.len() - rest.len()) as u32;
                frames.push(Place {
                    at_ms,
                    bytes: end - message.len() as u32..end,
                });
            }
        }
        ensure!(!frames.is_empty(), "it does not start with a board");
        Ok(Self {
            bytes,
            id,
            frames,
            snapshots,
            first_move_ms,
        })
    }

    pub async fn fetch(
        platform: &dyn Platform,
        client: &Client,
        id: &str,
        player_id: Option<u32>,
    ) -> Result<Self> {
        let (most, where_so) = match platform.environment().replay_limit {
            Some(limit) => (limit.bytes.min(MAX_BYTES), limit.remedy),
            None => (MAX_BYTES, ""),
        };
        let mut stream = client
            .call(pb::GetReplayRequest {
                id: id.to_owned(),
                player_id,
            })
            .await?;
        let mut bytes = Vec::new();
        // Messages that are joined end to end read as one, with all of their frames.
        while let Some(piece) = stream.message().await? {
            ensure!(
                bytes.len() + piece.encoded_len() <= most,
                "the replay is over {} MiB{where_so}",
                most >> 20
            );
            piece.encode(&mut bytes)?;
        }
        platform
            .environment()
            .compute
            .run(JobSize::Large, |_| Self::new(bytes))
            .await?
    }

    fn of_frames(frames: Vec<pb::ReplayFrame>) -> Result<Self> {
        Self::new(
            pb::GetReplayResponse {
                summary: None,
                frames,
            }
            .encode_to_vec(),
        )
    }

    /// One of ours, or another program's video.
    pub fn read(platform: &dyn Platform, path: &Path) -> Result<Self> {
        let read = files::read(platform, path, MAX_FILE_MIB).and_then(|bytes| {
            if bytes.starts_with(MAGIC.as_bytes()) {
                return Self::decode(bytes);
            }
            let why = || {
                files::why_no_video(path, &bytes).unwrap_or(
                    "it is not a Sweepers replay, nor an AVF, RMV or EVF video".to_owned(),
                )
            };
            platform
                .files()?
                .read_video(&bytes)?
                .map(Self::of_frames)
                .with_context(why)?
        });
        read.with_context(|| format!("cannot play {}", path.display()))
    }

    pub fn decode(mut bytes: Vec<u8>) -> Result<Self> {
        let mut parts = bytes.splitn(2, |&byte| byte == b'\n');
        let format = parts.next().and_then(|header| {
            str::from_utf8(header)
                .ok()?
                .strip_prefix(MAGIC)?
                .parse::<u32>()
                .ok()
        });
        match format {
            Some(FORMAT) => {}
            Some(other) => {
                bail!(
                    "it has format {other}, and this client knows format {FORMAT}; upgrade the client"
                )
            }
            None => bail!("it is not a Sweepers replay"),
        }
        let mut rest = parts.next().unwrap_or_default();
        let length = length_delimited(&mut rest).context(DAMAGED)?.len();
        bytes.truncate(bytes.len() - rest.len());
        bytes.drain(..bytes.len() - length);
        Self::new(bytes)
    }

    /// Never replaces a file.
    pub fn save(&self, platform: &dyn Platform, path: &Path) -> Result<()> {
        let mut file = format!("{MAGIC}{FORMAT}\n").into_bytes();
        prost::encode_length_delimiter(self.bytes.len(), &mut file)?;
        file.extend(&self.bytes);
        files::create(platform, path, &file)
    }

    /// A name to save it under, whatever a server called it.
    pub fn file_name(&self) -> String {
        let id: String = self
            .id
            .chars()
            .filter(char::is_ascii_alphanumeric)
            .take(32)
            .collect();
        format!("sweepers-{id}.replay")
    }

    pub fn frame_count(&self) -> usize {
        self.frames.len()
    }

    pub fn frames(&self, range: Range<usize>) -> impl Iterator<Item = pb::ReplayFrame> {
        let bytes =
            |place: &Place| &self.bytes[place.bytes.start as usize..place.bytes.end as usize];
        self.frames[range]
            .iter()
            .flat_map(move |place| Message::decode(bytes(place)))
    }

    /// The time once the first `count` frames, and at least one, have been played.
    pub fn time_after(&self, count: usize) -> u64 {
        self.frames[count.clamp(1, self.frames.len()) - 1].at_ms
    }

    /// How many frames have been played at `time`.
    pub fn played_at(&self, time: u64) -> usize {
        self.frames.partition_point(|frame| frame.at_ms <= time)
    }

    pub fn first_move_ms(&self) -> Option<u64> {
        self.first_move_ms
    }

    /// The room once the first `count` frames, and at least one, have been played.
    pub fn view_after(&self, count: usize) -> View {
        let count = count.clamp(1, self.frames.len());
        let start = self.snapshots[self.snapshots.partition_point(|&frame| frame < count) - 1];
        let mut view = View::default();
        for frame in self.frames(start..count) {
            _ = view.apply(frame.event.unwrap_or_default(), frame.at_ms);
        }
        view
    }
}

/// Takes one field off a message. Returns its number, and its bytes if it is a message too.
fn next_field<'a>(message: &mut &'a [u8]) -> Option<(u32, &'a [u8])> {
    match encoding::decode_key(message).ok()? {
        (field, WireType::LengthDelimited) => Some((field, length_delimited(message)?)),
        (SUMMARY | FRAME, _) => None,
        (field, kind) => encoding::skip_field(kind, field, message, DecodeContext::default())
            .ok()
            .map(|()| (field, &[][..])),
    }
}

fn length_delimited<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = prost::decode_length_delimiter(&mut *bytes).ok()?;
    bytes.split_off(..length)
}

#[cfg(test)]
mod tests {
    use super::*;

    const FORMAT_1: &[u8] = include_bytes!("../../tests/fixtures/format-1.replay");

    #[test]
    fn a_file_of_format_1_plays_to_its_end() {
        let replay = Replay::decode(FORMAT_1.into()).unwrap();
        assert_eq!(replay.view_after(0).rows(), ["#####"; 4]);
        assert_eq!(
            replay.view_after(usize::MAX).rows(),
            ["001F#", "0011#", "111##", "X##*#"]
        );
    }

    #[test]
    fn a_cut_damaged_or_newer_file_is_an_error_and_never_a_panic() {
        for at in 0..FORMAT_1.len() {
            assert!(Replay::decode(FORMAT_1[..at].into()).is_err());
            for flipped in [0x01, 0x80, 0xff] {
                let mut bytes = FORMAT_1.to_vec();
                bytes[at] ^= flipped;
                _ = Replay::decode(bytes).map(|replay| replay.view_after(usize::MAX));
            }
        }
        assert!(
            Replay::decode(b"sweepers replay 2\n".into())
                .unwrap_err()
                .to_string()
                .contains("upgrade")
        );
    }

    #[test]
    fn an_empty_or_a_huge_frame_is_refused() {
        let start = Replay::decode(FORMAT_1.into()).unwrap().bytes;
        let huge = pb::Delta {
            left_player_ids: vec![1; MAX_FRAME_BYTES],
            ..Default::default()
        };
        for (event, why) in [
            (None, "a frame is empty"),
            (Some(huge.into()), "a frame is over 4 MiB"),
        ] {
            let more = pb::GetReplayResponse {
                summary: None,
                frames: vec![pb::ReplayFrame {
                    at_ms: u64::MAX,
                    event,
                    moves: Vec::new(),
                }],
            };
            assert_eq!(
                Replay::new([start.clone(), more.encode_to_vec()].concat())
                    .unwrap_err()
                    .to_string(),
                why
            );
        }
    }
}
