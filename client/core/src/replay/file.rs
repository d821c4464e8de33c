//! Replay files. A file is a header line, which is [`MAGIC`] and the format's number, followed by
//! one length-delimited `GetReplayResponse`.

use std::path::Path;

use anyhow::{Context, Result, bail};
use prost::Message;
use sweepers_api::pb;

use super::{DAMAGED, Replay, length_delimited};
use crate::platform::{Platform, files};

const MAGIC: &str = "sweepers replay ";
const FORMAT: u32 = 1;
/// Enough for the largest replay and its header.
const MAX_FILE_MIB: usize = 257;
/// The most characters of a replay's id that go into its file name.
const MAX_FILE_NAME_ID: usize = 32;

impl Replay {
    /// Reads a replay file, or a video from another Minesweeper program.
    pub fn read(platform: &dyn Platform, path: &Path) -> Result<Self> {
        Self::read_any_format(platform, path)
            .with_context(|| format!("cannot play {}", path.display()))
    }

    fn read_any_format(platform: &dyn Platform, path: &Path) -> Result<Self> {
        let bytes = files::read(platform, path, MAX_FILE_MIB)?;
        if bytes.starts_with(MAGIC.as_bytes()) {
            return Self::decode(bytes);
        }
        let Some(frames) = platform.files()?.read_video(&bytes)? else {
            match files::video_error(path, &bytes) {
                Some(why) => bail!(why),
                None => bail!("it is not a Sweepers replay, nor an AVF, RMV or EVF video"),
            }
        };
        let response = pb::GetReplayResponse {
            summary: None,
            frames,
        };
        Self::new(response.encode_to_vec())
    }

    /// Parses the contents of a replay file.
    pub fn decode(mut bytes: Vec<u8>) -> Result<Self> {
        let mut parts = bytes.splitn(2, |&byte| byte == b'\n');
        let format = parts
            .next()
            .and_then(parse_header)
            .context("it is not a Sweepers replay")?;
        if format != FORMAT {
            bail!(
                "it has format {format}, and this client knows format {FORMAT}; upgrade the client"
            );
        }
        let mut rest = parts.next().unwrap_or_default();
        let length = length_delimited(&mut rest).context(DAMAGED)?.len();
        // Trim the buffer to the message in place, since a copy could be hundreds of megabytes.
        let end = bytes.len() - rest.len();
        bytes.truncate(end);
        bytes.drain(..end - length);
        Self::new(bytes)
    }

    /// Writes the replay to a new file. It fails if the file exists.
    pub fn save(&self, platform: &dyn Platform, path: &Path) -> Result<()> {
        let mut file = format!("{MAGIC}{FORMAT}\n").into_bytes();
        prost::encode_length_delimiter(self.bytes.len(), &mut file)?;
        file.extend(&self.bytes);
        files::create(platform, path, &file)
    }

    /// A default file name. It is safe to use whatever id the server gave the replay.
    pub fn file_name(&self) -> String {
        let id: String = self
            .id
            .chars()
            .filter(char::is_ascii_alphanumeric)
            .take(MAX_FILE_NAME_ID)
            .collect();
        format!("sweepers-{id}.replay")
    }
}

/// Returns the format's number from a file's first line.
fn parse_header(line: &[u8]) -> Option<u32> {
    str::from_utf8(line).ok()?.strip_prefix(MAGIC)?.parse().ok()
}
