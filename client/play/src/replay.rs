//! A replay: from a server or a file, and played through the one fold of a feed.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use prost::Message;
use sweepers_api::pb::watch_response::Event;
use sweepers_api::{Client, View, pb};

use crate::files;
use crate::platform::Platform;

/// A file is this, the format's number and a newline, then one length-delimited `GetReplayResponse`.
const MAGIC: &str = "sweepers replay ";
const FORMAT: u32 = 1;
const HEADER_BYTES: usize = 64;
const MAX_BYTES: usize = 256 << 20;

/// Has at least one frame, and every frame folds.
#[derive(Clone, Debug, PartialEq)]
pub struct Replay(pb::GetReplayResponse);

impl Replay {
    pub fn new(whole: pb::GetReplayResponse) -> Result<Self> {
        let mut view = View::default();
        for frame in &whole.frames {
            view.apply(frame.event.clone().unwrap_or_default(), frame.at_ms)?;
        }
        ensure!(whole.frames.first().is_some_and(is_snapshot), "it does not start with a board");
        ensure!(whole.frames.is_sorted_by_key(|frame| frame.at_ms), "its times are out of order");
        Ok(Self(whole))
    }

    pub async fn fetch(client: &Client, id: &str, player_id: Option<u32>) -> Result<Self> {
        let mut stream = client.call(pb::GetReplayRequest { id: id.to_owned(), player_id }).await?;
        let (mut whole, mut bytes) = (pb::GetReplayResponse::default(), 0);
        while let Some(piece) = stream.message().await? {
            bytes += piece.encoded_len();
            ensure!(bytes <= MAX_BYTES, "the replay is over {} MiB", MAX_BYTES >> 20);
            whole.summary = whole.summary.or(piece.summary);
            whole.frames.extend(piece.frames);
        }
        Self::new(whole)
    }

    pub fn read(platform: &dyn Platform, path: &Path) -> Result<Self> {
        let bytes = files::read(platform, path, MAX_BYTES + HEADER_BYTES);
        bytes
            .and_then(|bytes| Self::decode(&bytes))
            .with_context(|| format!("cannot play {}", path.display()))
    }

    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let mut parts = bytes.splitn(2, |&byte| byte == b'\n');
        let format = parts
            .next()
            .and_then(|header| str::from_utf8(header).ok()?.strip_prefix(MAGIC)?.parse::<u32>().ok());
        match format {
            Some(FORMAT) => {}
            Some(other) => {
                bail!("it has format {other}, and this client knows format {FORMAT}; upgrade the client")
            }
            None => bail!("it is not a Sweepers replay"),
        }
        let whole = pb::GetReplayResponse::decode_length_delimited(parts.next().unwrap_or_default());
        Self::new(whole.ok().context("it is damaged or cut short")?)
    }

    /// Never replaces a file.
    pub fn save(&self, platform: &dyn Platform, path: &Path) -> Result<()> {
        let bytes =
            [format!("{MAGIC}{FORMAT}\n").into_bytes(), self.0.encode_length_delimited_to_vec()].concat();
        files::create(platform, path, &bytes)
    }

    /// A name to save it under, whatever a server called it.
    pub fn file_name(&self) -> String {
        let id = self.0.summary.iter().flat_map(|summary| summary.id.chars());
        format!("sweepers-{}.replay", id.filter(char::is_ascii_alphanumeric).take(32).collect::<String>())
    }

    pub fn frames(&self) -> &[pb::ReplayFrame] {
        &self.0.frames
    }

    /// The room once the first `count` frames, and at least one, have been played.
    pub fn view_after(&self, count: usize) -> View {
        let played = &self.frames()[..count.clamp(1, self.frames().len())];
        let mut view = View::default();
        for frame in &played[played.iter().rposition(is_snapshot).unwrap_or(0)..] {
            _ = view.apply(frame.event.clone().unwrap_or_default(), frame.at_ms);
        }
        view
    }
}

fn is_snapshot(frame: &pb::ReplayFrame) -> bool {
    matches!(frame.event, Some(pb::WatchResponse { event: Some(Event::Snapshot(_)) }))
}

#[cfg(test)]
mod tests {
    use super::*;

    const FORMAT_1: &[u8] = include_bytes!("../tests/fixtures/format-1.replay");

    #[test]
    fn a_file_of_format_1_plays_to_its_end() {
        let replay = Replay::decode(FORMAT_1).unwrap();
        assert_eq!(replay.view_after(0).rows(), ["#####"; 4]);
        assert_eq!(replay.view_after(usize::MAX).rows(), ["001F#", "0011#", "111##", "X##*#"]);
    }

    #[test]
    fn a_cut_damaged_or_newer_file_is_an_error_and_never_a_panic() {
        for at in 0..FORMAT_1.len() {
            assert!(Replay::decode(&FORMAT_1[..at]).is_err());
            for flipped in [0x01, 0x80, 0xff] {
                let mut bytes = FORMAT_1.to_vec();
                bytes[at] ^= flipped;
                _ = Replay::decode(&bytes).map(|replay| replay.view_after(usize::MAX));
            }
        }
        assert!(Replay::decode(b"sweepers replay 2\n").unwrap_err().to_string().contains("upgrade"));
    }
}
