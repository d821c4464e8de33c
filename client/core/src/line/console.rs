//! The reader and the writers that line mode runs on.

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

/// Ends when the player asks to stop, as with Ctrl-C.
pub type Interruption = BoxFuture<'static, ()>;

pub struct Streams {
    pub input: Box<dyn AsyncRead + Send + Unpin>,
    pub output: Box<dyn AsyncWrite + Send + Unpin>,
    pub errors: Box<dyn AsyncWrite + Send + Unpin>,
    /// Whether a person types the input. Otherwise it is a script.
    pub is_typed: bool,
    /// Called only when there is something to finish before stopping.
    pub listen_for_interruption: Box<dyn FnMut() -> io::Result<Interruption> + Send>,
}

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
        let (input, line) = (BufReader::new(input), Vec::new());
        Self {
            input,
            line,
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

    pub fn is_typed(&self) -> bool {
        self.is_typed
    }

    pub fn interruption(&mut self) -> io::Result<Interruption> {
        (self.listen_for_interruption)()
    }

    /// `None` at the end of the input. Cancel-safe.
    pub async fn read_line(&mut self) -> Option<String> {
        if let Some(line) = self.put_back.take() {
            return Some(line);
        }
        loop {
            let read = self.input.fill_buf().await.unwrap_or_default();
            let part = read
                .split_inclusive(|&byte| byte == b'\n')
                .next()
                .unwrap_or_default();
            let (length, ends_line) = (part.len(), part.ends_with(b"\n"));
            self.line
                .extend(part.iter().take(MAX_LINE_BYTES - self.line.len()));
            self.input.consume(length);
            if length == 0 || ends_line {
                let line = std::mem::take(&mut self.line);
                return (!line.is_empty()).then(|| String::from_utf8_lossy(&line).into_owned());
            }
        }
    }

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

    /// Does `work`, and says why whenever `patience` has to wait.
    pub async fn wait_with<T>(
        &mut self,
        patience: &Retry,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let (mut news, mut work) = (patience.reasons(), pin!(work));
        loop {
            tokio::select! {
                result = &mut work => return result,
                Ok(()) = news.changed() => {
                    let why = news.borrow().clone();
                    self.remark(&why).await?;
                }
            }
        }
    }

    /// Asks a person, for whom Enter alone is yes.
    pub async fn confirm(&mut self, question: &str) -> Result<bool> {
        self.remark(&format!("{question} [Y/n]")).await?;
        Ok(self
            .read_line()
            .await
            .is_some_and(|line| !line.trim().to_lowercase().starts_with('n')))
    }

    /// Tells a person something that is no part of the output.
    pub async fn remark(&mut self, line: &str) -> Result<()> {
        self.errors
            .write_all(format!("{line}\n").as_bytes())
            .await?;
        Ok(self.errors.flush().await?)
    }
}
