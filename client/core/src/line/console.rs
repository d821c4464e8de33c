//! The [`Console`]: the input and output streams that line mode runs on.

use std::io;
use std::pin::pin;

use anyhow::Result;
use futures_util::future::BoxFuture;
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt, BufReader};

use crate::retry::Retry;
use crate::text::json;

/// The rest of a longer line is skipped.
const MAX_LINE_BYTES: usize = 4_096;

/// A future that ends when the player asks to stop, as with Ctrl-C.
pub type Interruption = BoxFuture<'static, ()>;

/// The streams of a terminal, a pipe or an SSH channel, from which a [`Console`] is made.
pub struct Streams {
    pub input: Box<dyn AsyncRead + Send + Unpin>,
    pub output: Box<dyn AsyncWrite + Send + Unpin>,
    pub errors: Box<dyn AsyncWrite + Send + Unpin>,
    /// Whether a person types the input. Otherwise it is a script.
    pub is_typed: bool,
    /// Starts to catch Ctrl-C. It is called only when something must be finished before stopping.
    pub listen_for_interruption: Box<dyn FnMut() -> io::Result<Interruption> + Send>,
}

/// Reads lines, and writes text or JSON. Prompts and progress go to the error stream, so that the
/// output holds only what a script would want.
pub struct Console {
    input: BufReader<Box<dyn AsyncRead + Send + Unpin>>,
    /// The start of a line whose end has not come yet.
    line: Vec<u8>,
    /// A line that was put back, and is read again first.
    put_back: Option<String>,
    output: Box<dyn AsyncWrite + Send + Unpin>,
    errors: Box<dyn AsyncWrite + Send + Unpin>,
    is_typed: bool,
    listen_for_interruption: Box<dyn FnMut() -> io::Result<Interruption> + Send>,
    wants_json: bool,
}

impl Console {
    pub fn new(streams: Streams, wants_json: bool) -> Self {
        let Streams {
            input,
            output,
            errors,
            is_typed,
            listen_for_interruption,
        } = streams;
        Self {
            input: BufReader::new(input),
            line: Vec::new(),
            put_back: None,
            output,
            errors,
            is_typed,
            listen_for_interruption,
            wants_json,
        }
    }

    pub fn wants_json(&self) -> bool {
        self.wants_json
    }

    /// Whether a person types the input. Otherwise it is a script.
    pub fn is_typed(&self) -> bool {
        self.is_typed
    }

    /// Starts to catch Ctrl-C, and returns a future that ends when it is pressed.
    pub fn interruption(&mut self) -> io::Result<Interruption> {
        (self.listen_for_interruption)()
    }

    /// Reads a line, with its line ending. Returns `None` at the end of the input, or if reading
    /// fails. Cancel-safe.
    pub async fn read_line(&mut self) -> Option<String> {
        if let Some(line) = self.put_back.take() {
            return Some(line);
        }
        loop {
            let buffered = self.input.fill_buf().await.unwrap_or_default();
            let is_end_of_input = buffered.is_empty();
            let newline = buffered.iter().position(|&byte| byte == b'\n');
            let length = newline.map_or(buffered.len(), |index| index + 1);
            let kept = length.min(MAX_LINE_BYTES - self.line.len());
            self.line.extend_from_slice(&buffered[..kept]);
            self.input.consume(length);
            if is_end_of_input && self.line.is_empty() {
                return None;
            }
            if is_end_of_input || newline.is_some() {
                let line = std::mem::take(&mut self.line);
                return Some(String::from_utf8_lossy(&line).into_owned());
            }
        }
    }

    /// Reads a line, trimmed and in lower case. Returns `None` at the end of the input.
    /// Cancel-safe.
    pub async fn read_answer(&mut self) -> Option<String> {
        let line = self.read_line().await?;
        Some(line.trim().to_lowercase())
    }

    /// Makes `line` the next one that is read.
    pub fn put_back(&mut self, line: String) {
        self.put_back = Some(line);
    }

    pub async fn write(&mut self, bytes: &[u8]) -> Result<()> {
        if !bytes.is_empty() {
            self.output.write_all(bytes).await?;
            self.output.flush().await?;
        }
        Ok(())
    }

    pub async fn print(&mut self, line: &str) -> Result<()> {
        self.write(format!("{line}\n").as_bytes()).await
    }

    /// Prints a line of text, or of JSON if that was asked for.
    pub async fn say(&mut self, text: &str, json: impl FnOnce() -> Value) -> Result<()> {
        let line = if self.wants_json {
            json::line(&json())
        } else {
            text.to_owned()
        };
        self.print(&line).await
    }

    /// Awaits `work`, which makes its calls through `retry`, and tells the player why whenever one
    /// of them has to wait.
    pub async fn wait_with<T>(
        &mut self,
        retry: &Retry,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let mut reasons = retry.reasons();
        let mut work = pin!(work);
        loop {
            tokio::select! {
                result = &mut work => return result,
                Ok(()) = reasons.changed() => {
                    let why = reasons.borrow().clone();
                    self.remark(&why).await?;
                }
            }
        }
    }

    /// Asks a question. Any answer that does not start with n is yes, and the end of the input is
    /// no.
    pub async fn confirm(&mut self, question: &str) -> Result<bool> {
        self.remark(&format!("{question} [Y/n]")).await?;
        let answer = self.read_answer().await;
        Ok(answer.is_some_and(|answer| !answer.starts_with('n')))
    }

    /// Writes a line to the error stream. It is for a person, and is no part of the output.
    pub async fn remark(&mut self, line: &str) -> Result<()> {
        self.errors
            .write_all(format!("{line}\n").as_bytes())
            .await?;
        Ok(self.errors.flush().await?)
    }
}
