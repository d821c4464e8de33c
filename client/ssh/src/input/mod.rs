//! Reads what a visitor sends, and forwards it to their screen or to line mode.

mod line_editor;

use std::time::Duration;

use russh::{ChannelMsg, ChannelReadHalf};
use sweepers_core::platform::Watching;
use sweepers_tui::Input;
use sweepers_tui::terminal::InputDecoder;
use tokio::io::{AsyncWriteExt, DuplexStream};
use tokio::sync::{mpsc, watch};
use tokio::time::timeout;

pub use self::line_editor::edit_lines;
use crate::config::GatewayLimits;
use crate::output::WindowState;
use crate::stop::StopRequest;

/// Where a visitor's input goes.
pub enum InputSink {
    /// A screen gets keys, clicks and pastes.
    Screen(mpsc::Sender<Input>),
    /// So does the line editor, for line mode in a terminal.
    LineEditor(mpsc::Sender<Input>),
    /// Without a terminal, as from a script, line mode gets the bytes unchanged.
    Pipe(DuplexStream),
    /// The input has ended.
    Closed,
}

pub struct InputForwarder<'a> {
    pub sink: InputSink,
    pub window: &'a WindowState,
    pub limits: &'a GatewayLimits,
    pub stop: &'a StopRequest,
    /// Is notified whenever data arrives. See [`wait_until_idle`].
    pub activity: watch::Sender<()>,
}

impl InputForwarder<'_> {
    /// Forwards input until the visitor closes the channel or sends a signal.
    pub async fn run(mut self, mut channel: ChannelReadHalf) {
        let mut decoder = InputDecoder::default();
        loop {
            let received = match decoder.timeout() {
                Some(limit) => timeout(limit, channel.wait()).await,
                None => Ok(channel.wait().await),
            };
            let Ok(message) = received else {
                // The rest of an escape sequence has not come in time.
                if let Some(input) = decoder.flush() {
                    self.forward(input).await;
                }
                continue;
            };
            match message {
                Some(ChannelMsg::Data { data }) => {
                    self.activity.send_replace(());
                    self.forward_bytes(&data, &mut decoder).await;
                }
                Some(ChannelMsg::WindowChange {
                    col_width,
                    row_height,
                    ..
                }) => {
                    self.window.resize((col_width, row_height), self.limits);
                    self.forward(Input::Redraw).await;
                }
                Some(ChannelMsg::Eof) => self.sink = InputSink::Closed,
                Some(ChannelMsg::Close | ChannelMsg::Signal { .. }) | None => return,
                Some(_) => {}
            }
        }
    }

    async fn forward_bytes(&mut self, bytes: &[u8], decoder: &mut InputDecoder) {
        if let InputSink::Pipe(pipe) = &mut self.sink {
            _ = pipe.write_all(bytes).await;
            return;
        }
        for &byte in bytes {
            if let Some(input) = decoder.push(byte) {
                self.forward(input).await;
            }
        }
    }

    async fn forward(&mut self, input: Input) {
        let shows_screen = self.window.has_screen_modes();
        // A screen handles Ctrl-C itself, and may ask for confirmation. Without one, Ctrl-C ends
        // the visit, as in a shell.
        if matches!(input, Input::Interrupt) && !shows_screen {
            self.stop.request();
            return;
        }
        let (queue, is_being_read) = match &self.sink {
            InputSink::Screen(queue) => (queue, shows_screen),
            InputSink::LineEditor(queue) => (queue, true),
            InputSink::Pipe(_) | InputSink::Closed => return,
        };
        // Two cases drop the input if the queue is full. A redraw is not needed then, because the
        // queued inputs cause one. And before a screen has been drawn nothing reads the queue, so
        // waiting for room could miss a Ctrl-C.
        if matches!(input, Input::Redraw) || !is_being_read {
            _ = queue.try_send(input);
        } else {
            _ = queue.send(input).await;
        }
    }
}

/// Returns true once there has been no `activity` for `idle_timeout`. Returns false if the
/// [`InputForwarder`] ends first. A visitor who is `watching` a room needs no keys, and is not idle.
pub async fn wait_until_idle(
    mut activity: watch::Receiver<()>,
    watching: &Watching,
    idle_timeout: Duration,
) -> bool {
    loop {
        match timeout(idle_timeout, activity.changed()).await {
            Ok(Ok(())) => {}
            Ok(Err(_closed)) => return false,
            Err(_elapsed) if watching.is_active() => {}
            Err(_elapsed) => return true,
        }
    }
}
