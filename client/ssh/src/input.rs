//! Reads what a visitor sends, and hands it to their screen or to line mode.

use std::time::Duration;

use russh::{ChannelMsg, ChannelReadHalf};
use sweepers_tui::Input;
use tokio::io::{AsyncWriteExt, DuplexStream};
use tokio::sync::{mpsc, watch};
use tokio::time::timeout;

use crate::ending::Ending;
use crate::keyboard::Keyboard;
use crate::setup::Limits;
use crate::terminal::Window;

/// Where the input goes.
pub enum Reader {
    /// From a terminal.
    Keys {
        keys: mpsc::Sender<Input>,
        are_for_a_screen: bool,
    },
    /// From a script.
    Bytes(DuplexStream),
    /// The input has ended.
    Nobody,
}

pub struct Listener<'a> {
    pub reader: Reader,
    pub window: &'a Window,
    pub limits: &'a Limits,
    pub ending: &'a Ending,
    /// Changes with each input.
    pub activity: watch::Sender<()>,
}

impl Listener<'_> {
    /// Returns when the channel is closed.
    pub async fn listen(mut self, mut channel: ChannelReadHalf) {
        let mut keyboard = Keyboard::default();
        loop {
            let message = match keyboard.patience() {
                Some(patience) => timeout(patience, channel.wait()).await,
                None => Ok(channel.wait().await),
            };
            match message {
                Ok(Some(ChannelMsg::Data { data })) => {
                    self.activity.send_replace(());
                    if let Reader::Bytes(script) = &mut self.reader {
                        _ = script.write_all(&data).await;
                        continue;
                    }
                    for &byte in &data {
                        self.pass_on(keyboard.take(byte)).await;
                    }
                }
                Ok(Some(ChannelMsg::WindowChange {
                    col_width,
                    row_height,
                    ..
                })) => {
                    self.window.resize((col_width, row_height), self.limits);
                    self.pass_on(Some(Input::Redraw)).await;
                }
                Ok(Some(ChannelMsg::Eof)) => self.reader = Reader::Nobody,
                Ok(Some(ChannelMsg::Close | ChannelMsg::Signal { .. }) | None) => return,
                Ok(Some(_)) => {}
                Err(_) => self.pass_on(keyboard.give_up()).await,
            }
        }
    }

    async fn pass_on(&mut self, input: Option<Input>) {
        match (input, &self.reader) {
            // A screen may ask first. Without one, Ctrl-C is the end, as in a shell.
            (Some(Input::Interrupt), _) if !self.window.is_taken() => self.ending.quietly(),
            // A full queue leads to a frame anyway. And before there is a screen nothing reads keys,
            // so to wait would be to miss a Ctrl-C.
            (
                Some(input),
                Reader::Keys {
                    keys,
                    are_for_a_screen,
                },
            ) if matches!(input, Input::Redraw)
                || (*are_for_a_screen && !self.window.is_taken()) =>
            {
                _ = keys.try_send(input);
            }
            (Some(input), Reader::Keys { keys, .. }) => _ = keys.send(input).await,
            _ => {}
        }
    }
}

/// Returns true once there has been no `activity` for `patience`, and false if the listener has ended.
pub async fn falls_idle(mut activity: watch::Receiver<()>, patience: Duration) -> bool {
    loop {
        match timeout(patience, activity.changed()).await {
            Ok(Ok(())) => {}
            ended => return ended.is_err(),
        }
    }
}
