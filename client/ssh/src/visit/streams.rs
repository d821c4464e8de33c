//! A visit's standard output and standard error.

use std::sync::Arc;

use sweepers_core::line::{Console, Streams};
use sweepers_tui::terminal::LEAVE_SCREEN_MODES;
use tokio::io::{AsyncRead, AsyncWriteExt};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use crate::output::{OutputChunk, TextWriter, WindowState};

/// The sending end of a visitor's outbox, and what is known about their terminal.
pub struct VisitOutput {
    pub outbox: mpsc::Sender<OutputChunk>,
    pub window: Arc<WindowState>,
    pub is_terminal: bool,
}

impl VisitOutput {
    pub fn stdout(&self) -> TextWriter {
        TextWriter::new(&self.outbox, OutputChunk::Stdout, self.is_terminal)
    }

    /// In a terminal, errors go to standard output too, so that they cannot overtake a frame.
    pub fn stderr(&self) -> TextWriter {
        if self.is_terminal {
            self.stdout()
        } else {
            TextWriter::new(&self.outbox, OutputChunk::Stderr, self.is_terminal)
        }
    }

    pub async fn print_error(&self, message: &str) {
        let line = format!("sweepers: {message}\n");
        _ = self.stderr().write_all(line.as_bytes()).await;
    }

    /// Takes the terminal out of our modes, if a screen has put it into them.
    pub async fn restore_terminal(&self) {
        if self.window.has_screen_modes() {
            _ = self
                .outbox
                .send(OutputChunk::Stdout(LEAVE_SCREEN_MODES.into()))
                .await;
        }
    }

    /// Makes a console for line mode, which treats the cancellation of `stop` as a Ctrl-C.
    pub fn console(
        &self,
        input: impl AsyncRead + Send + Unpin + 'static,
        stop: &CancellationToken,
        wants_json: bool,
    ) -> Console {
        let stop = stop.clone();
        let streams = Streams {
            input: Box::new(input),
            output: Box::new(self.stdout()),
            errors: Box::new(self.stderr()),
            is_typed: self.is_terminal,
            listen_for_interruption: Box::new(move || Ok(Box::pin(stop.clone().cancelled_owned()))),
        };
        Console::new(streams, wants_json)
    }
}
