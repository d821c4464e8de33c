//! What is on its way to one visitor. It holds two pieces, and whoever has more must wait or skip.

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

use crate::metrics::Metrics;

const PIECES: usize = 2;
/// Text is cut into pieces of this size, and a visitor must read that much in time.
const PIECE_BYTES: usize = 16_384;
/// SSH's number for standard error.
const ERRORS: u32 = 1;

pub enum Piece {
    Output(Vec<u8>),
    Errors(Vec<u8>),
}

pub fn open() -> (mpsc::Sender<Piece>, mpsc::Receiver<Piece>) {
    mpsc::channel(PIECES)
}

/// Sends all that comes. Returns false once the visitor has read nothing for `patience`.
pub async fn deliver(
    mut pieces: mpsc::Receiver<Piece>,
    channel: &ChannelWriteHalf<Msg>,
    patience: Duration,
    metrics: &Metrics,
) -> bool {
    while let Some(piece) = pieces.recv().await {
        let (Piece::Output(bytes) | Piece::Errors(bytes)) = &piece;
        for part in bytes.chunks(PIECE_BYTES) {
            let sending = async {
                match piece {
                    Piece::Output(_) => channel.data_bytes(part.to_vec()).await,
                    Piece::Errors(_) => channel.extended_data_bytes(ERRORS, part.to_vec()).await,
                }
            };
            match timeout(patience, sending).await {
                Ok(Ok(())) => _ = metrics.sent_bytes.inc_by(part.len() as u64),
                Ok(Err(_)) => return true,
                Err(_) => return false,
            }
        }
    }
    true
}

/// Standard output or standard error, for line mode.
pub struct TextWriter {
    outbox: PollSender<Piece>,
    piece: fn(Vec<u8>) -> Piece,
    /// A terminal over SSH is raw, so a new line needs a carriage return.
    is_terminal: bool,
}

impl TextWriter {
    pub fn new(
        outbox: &mpsc::Sender<Piece>,
        piece: fn(Vec<u8>) -> Piece,
        is_terminal: bool,
    ) -> Self {
        Self {
            outbox: PollSender::new(outbox.clone()),
            piece,
            is_terminal,
        }
    }
}

impl AsyncWrite for TextWriter {
    fn poll_write(
        mut self: Pin<&mut Self>,
        task: &mut Context<'_>,
        text: &[u8],
    ) -> Poll<io::Result<usize>> {
        let (gone, text) = (
            |_| io::ErrorKind::BrokenPipe,
            &text[..text.len().min(PIECE_BYTES)],
        );
        ready!(self.outbox.poll_reserve(task)).map_err(gone)?;
        let lines: Vec<_> = text.split(|&byte| byte == b'\n').collect();
        let piece = (self.piece)(lines.join(if self.is_terminal {
            &b"\r\n"[..]
        } else {
            b"\n"
        }));
        self.outbox.send_item(piece).map_err(gone)?;
        Poll::Ready(Ok(text.len()))
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}
