//! A replay is a recorded feed of a room. It is played by applying its frames to a [`View`], just
//! as a live feed is.
//!
//! A decoded frame takes twenty times as much memory, so frames stay encoded until they are played.

mod file;
pub mod recording;

use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};
use prost::Message;
use prost::encoding::{self, DecodeContext, WireType};
use sweepers_api::pb::watch_response::Event;
use sweepers_api::{Client, View, pb};
use sweepers_game::Mode;
use sweepers_limits::JobSize;

use crate::platform::{Platform, ReplayLimit};

/// The largest replay that is fetched from a server.
const MAX_BYTES: usize = 256 << 20;
/// The most boards of a race that are fetched.
const MAX_RACERS: usize = 24;
const MAX_FRAMES: usize = 8_000_000;
/// No server sends a larger message.
const MAX_FRAME_BYTES: usize = 4 << 20;
const DAMAGED: &str = "it is damaged or cut short";
/// The protobuf field numbers of `GetReplayResponse`.
const SUMMARY_FIELD: u32 = 1;
const FRAME_FIELD: u32 = 2;

/// A validated replay. It starts with a snapshot, and every frame can be applied to a [`View`].
#[derive(Clone, Debug, PartialEq)]
pub struct Replay {
    /// An encoded `GetReplayResponse`.
    bytes: Vec<u8>,
    id: String,
    frames: Vec<FrameSpan>,
    /// The indices of the frames that are snapshots, from which playing can start.
    snapshots: Vec<usize>,
    first_move_ms: Option<u64>,
    /// The ids of those who played.
    players: Vec<u32>,
    /// In a race: the game as each racer saw it. It is empty unless [`Replay::fetch`] made this.
    pub racers: Vec<Replay>,
}

/// A frame's time, and its position in the replay's bytes.
#[derive(Clone, Debug, PartialEq)]
struct FrameSpan {
    at_ms: u64,
    bytes: Range<u32>,
}

impl Replay {
    /// Indexes an encoded `GetReplayResponse`, and validates it by playing every frame.
    fn new(bytes: Vec<u8>) -> Result<Self> {
        let mut summary = pb::ReplaySummary::default();
        let mut frames: Vec<FrameSpan> = Vec::new();
        let mut snapshots = Vec::new();
        let mut first_move_ms = None;
        let mut view = View::default();
        let mut rest = &bytes[..];
        while !rest.is_empty() {
            let (field, message) = next_field(&mut rest).context(DAMAGED)?;
            ensure!(
                message.len() <= MAX_FRAME_BYTES,
                "a frame is over {} MiB",
                MAX_FRAME_BYTES >> 20
            );
            if field == SUMMARY_FIELD {
                summary = Message::decode(message).ok().context(DAMAGED)?;
            } else if field == FRAME_FIELD {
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
                    frames.last().is_none_or(|last| last.at_ms <= at_ms),
                    "its times are out of order"
                );
                ensure!(frames.len() < MAX_FRAMES, "it has over {MAX_FRAMES} frames");
                let end = (bytes.len() - rest.len()) as u32;
                frames.push(FrameSpan {
                    at_ms,
                    bytes: end - message.len() as u32..end,
                });
            }
        }
        ensure!(!frames.is_empty(), "it does not start with a board");
        Ok(Self {
            bytes,
            players: summary
                .members
                .iter()
                .map(|member| member.player_id)
                .collect(),
            racers: Vec::new(),
            id: summary.id,
            frames,
            snapshots,
            first_move_ms,
        })
    }

    /// Downloads a replay, as the player with `player_id` saw the game. The default is the caller's
    /// own view, if they played, and in a race also every racer's.
    pub async fn fetch(
        platform: &dyn Platform,
        client: &Client,
        id: &str,
        player_id: Option<u32>,
    ) -> Result<Self> {
        let usual = ReplayLimit {
            bytes: MAX_BYTES,
            remedy: "",
        };
        let mut limit = platform.environment().replay_limit.unwrap_or(usual);
        let mut replay = Self::fetch_view(platform, client, id, player_id, limit).await?;
        let is_race = replay.view_after(1).mode() == Some(Mode::Race);
        if is_race && player_id.is_none() && replay.players.len() > 1 {
            limit.bytes -= replay.bytes.len();
            for &player in replay.players.iter().take(MAX_RACERS) {
                // The replay is still worth watching without the rest.
                let Ok(racer) = Self::fetch_view(platform, client, id, Some(player), limit).await
                else {
                    break;
                };
                limit.bytes -= racer.bytes.len();
                replay.racers.push(racer);
            }
        }
        Ok(replay)
    }

    async fn fetch_view(
        platform: &dyn Platform,
        client: &Client,
        id: &str,
        player_id: Option<u32>,
        limit: ReplayLimit,
    ) -> Result<Self> {
        let (max_bytes, remedy) = (limit.bytes.min(MAX_BYTES), limit.remedy);
        let request = pb::GetReplayRequest {
            id: id.to_owned(),
            player_id,
        };
        let mut stream = client.call(request).await?;
        let mut bytes = Vec::new();
        // In protobuf, concatenated messages decode as one message that has all of their frames.
        while let Some(chunk) = stream.message().await? {
            ensure!(
                bytes.len() + chunk.encoded_len() <= max_bytes,
                "the replay is over {} MiB{remedy}",
                max_bytes >> 20
            );
            chunk.encode(&mut bytes)?;
        }
        let compute = &platform.environment().compute;
        compute.run(JobSize::Large, |_| Self::new(bytes)).await?
    }

    pub fn frame_count(&self) -> usize {
        self.frames.len()
    }

    /// Decodes the frames in `range`.
    pub fn frames(&self, range: Range<usize>) -> impl Iterator<Item = pb::ReplayFrame> {
        let bytes =
            |span: &FrameSpan| &self.bytes[span.bytes.start as usize..span.bytes.end as usize];
        self.frames[range]
            .iter()
            .flat_map(move |span| Message::decode(bytes(span)))
    }

    /// The replay's time after the first `count` frames. The first frame always counts as played.
    pub fn time_after(&self, count: usize) -> u64 {
        self.frames[count.clamp(1, self.frames.len()) - 1].at_ms
    }

    /// How many frames have been played at `time`.
    pub fn played_at(&self, time: u64) -> usize {
        self.frames.partition_point(|frame| frame.at_ms <= time)
    }

    /// The time of the first frame in which a player changes a cell.
    pub fn first_move_ms(&self) -> Option<u64> {
        self.first_move_ms
    }

    /// The room after the first `count` frames. The first frame always counts as played.
    pub fn view_after(&self, count: usize) -> View {
        let count = count.clamp(1, self.frames.len());
        // Start from the last snapshot among those frames. The first frame is always one.
        let snapshots_played = self.snapshots.partition_point(|&frame| frame < count);
        let start = self.snapshots[snapshots_played - 1];
        let mut view = View::default();
        for frame in self.frames(start..count) {
            _ = view.apply(frame.event.unwrap_or_default(), frame.at_ms);
        }
        view
    }
}

/// Removes the first field from an encoded message. Returns its number and its contents, which are
/// empty unless it is length-delimited. Returns `None` if the message is damaged.
fn next_field<'a>(message: &mut &'a [u8]) -> Option<(u32, &'a [u8])> {
    match encoding::decode_key(message).ok()? {
        (field, WireType::LengthDelimited) => Some((field, length_delimited(message)?)),
        (SUMMARY_FIELD | FRAME_FIELD, _) => None,
        (field, kind) => {
            encoding::skip_field(kind, field, message, DecodeContext::default()).ok()?;
            Some((field, &[]))
        }
    }
}

/// Removes a length and that many bytes from the front of `bytes`, and returns those bytes.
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
