//! The queue of output for one visitor.
//!
//! It is short, so that a slow visitor costs little memory. When it is full, text waits and frames
//! are skipped.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use russh::ChannelWriteHalf;
use russh::server::Msg;
use tokio::io::AsyncWrite;
use tokio::sync::mpsc;
use tokio::time::timeout;
use tokio_util::sync::PollSender;

use crate::metrics::GatewayMetrics;

const MAX_QUEUED_CHUNKS: usize = 2;
/// Output is sent in parts of at most this size. The visitor must read each within the timeout.
const MAX_WRITE_BYTES: usize = 16_384;
/// SSH's number for standard error.
const STDERR_STREAM: u32 = 1;

/// One frame, or one write of text.
pub enum OutputChunk {
    Stdout(Vec<u8>),
    Stderr(Vec<u8>),
}

/// The visitor has stopped reading their output.
pub struct VisitorNotReading;

pub fn channel() -> (mpsc::Sender<OutputChunk>, mpsc::Receiver<OutputChunk>) {
    mpsc::channel(MAX_QUEUED_CHUNKS)
}

/// Sends chunks until the queue or the SSH channel is closed. It fails if the visitor reads nothing
/// for `read_timeout`.
pub async fn deliver(
    mut chunks: mpsc::Receiver<OutputChunk>,
    channel: &ChannelWriteHalf<Msg>,
    read_timeout: Duration,
    metrics: &GatewayMetrics,
) -> Result<(), VisitorNotReading> {
    while let Some(chunk) = chunks.recv().await {
        let (OutputChunk::Stdout(bytes) | OutputChunk::Stderr(bytes)) = &chunk;
        for part in bytes.chunks(MAX_WRITE_BYTES) {
            let sending = async {
                match chunk {
                    OutputChunk::Stdout(_) => channel.data_bytes(part.to_vec()).await,
                    OutputChunk::Stderr(_) => {
                        channel
                            .extended_data_bytes(STDERR_STREAM, part.to_vec())
                            .await
                    }
                }
            };
            match timeout(read_timeout, sending).await {
                Ok(Ok(())) => _ = metrics.sent_bytes.inc_by(part.len() as u64),
                Ok(Err(_)) => return Ok(()),
                Err(_) => return Err(VisitorNotReading),
            }
        }
    }
    Ok(())
}

/// A visitor's standard output or standard error, for line mode.
pub struct TextWriter {
    outbox: PollSender<OutputChunk>,
    /// `OutputChunk::Stdout` or `OutputChunk::Stderr`.
    make_chunk: fn(Vec<u8>) -> OutputChunk,
    /// A terminal over SSH is in raw mode, so each newline needs a carriage return.
    is_terminal: bool,
}

impl TextWriter {
    pub fn new(
        outbox: &mpsc::Sender<OutputChunk>,
        make_chunk: fn(Vec<u8>) -> OutputChunk,
        is_terminal: bool,
    ) -> Self {
        Self {
            outbox: PollSender::new(outbox.clone()),
            make_chunk,
            is_terminal,
        }
    }
}

impl AsyncWrite for TextWriter {
    fn poll_write(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        text: &[u8],
    ) -> Poll<io::Result<usize>> {
        let broken_pipe = |_| io::ErrorKind::BrokenPipe;
        let text = &text[..text.len().min(MAX_WRITE_BYTES)];
        ready!(self.outbox.poll_reserve(cx)).map_err(broken_pipe)?;
        let line_ending: &[u8] = if self.is_terminal { b"\r\n" } else { b"\n" };
        let lines: Vec<_> = text.split(|&byte| byte == b'\n').collect();
        let chunk = (self.make_chunk)(lines.join(line_ending));
        self.outbox.send_item(chunk).map_err(broken_pipe)?;
        Poll::Ready(Ok(text.len()))
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}
