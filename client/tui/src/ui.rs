//! One player's window: where screens are drawn, and where their input comes from.

use std::future::poll_fn;
use std::task::{Context, Poll};

use anyhow::Result;
use crossterm::event::{KeyEvent, MouseEvent};
use ratatui::buffer::{Buffer, Cell};
use ratatui::layout::Rect;

pub use crate::look::Look;

/// A terminal, wherever it is.
pub trait Device: Send {
    /// `paint` gets a buffer of the window's size, and covers all of it. A device that is behind may skip it, and
    /// give [`Input::Redraw`] later.
    fn draw(&mut self, paint: &mut dyn FnMut(&mut Buffer)) -> Result<()>;

    fn bell(&mut self);

    /// Fails with [`Quit`] when the player is to leave, as on a signal.
    fn poll_input(&mut self, task: &mut Context<'_>) -> Poll<Result<Input>>;
}

#[derive(Clone, Debug)]
pub enum Input {
    Key(KeyEvent),
    Mouse(MouseEvent),
    /// It goes into a text field or nowhere, and is never taken for keys.
    Paste(String),
    /// Ctrl-C.
    Interrupt,
    /// The window has changed.
    Redraw,
}

/// The player leaves altogether, without an error, from however deep in the screens.
#[derive(Debug, thiserror::Error)]
#[error("quit")]
pub struct Quit;

/// Something that can be drawn, in a window of any size down to nothing.
pub(crate) trait Screen {
    /// Settles where things go in `window`, which is also where clicks will find them.
    fn arrange(&mut self, _window: Rect, _look: &Look) {}

    fn draw(&self, look: &Look, buffer: &mut Buffer);
}

/// A box that takes input until it has an answer.
pub(crate) trait Dialog: Screen {
    type Answer;

    fn input(&mut self, input: Input, look: &Look) -> Reaction<Self::Answer>;
}

/// What an input did to a dialog.
pub(crate) enum Reaction<T> {
    Stay,
    Back,
    Done(T),
}

pub(crate) fn paint(screen: &mut impl Screen, look: &Look, buffer: &mut Buffer) {
    screen.arrange(buffer.area, look);
    buffer
        .content
        .fill(Cell::default().set_style(look.theme.base()).clone());
    screen.draw(look, buffer);
}

pub struct Ui {
    pub(crate) look: Look,
    device: Box<dyn Device>,
}

impl Ui {
    pub fn new(device: impl Device + 'static, look: Look) -> Self {
        Self {
            look,
            device: Box::new(device),
        }
    }

    pub(crate) fn show(&mut self, screen: &mut impl Screen) -> Result<()> {
        self.device
            .draw(&mut |buffer| paint(screen, &self.look, buffer))
    }

    /// Rings, if the player likes that.
    pub(crate) fn bell(&mut self) {
        if self.look.bell {
            self.device.bell();
        }
    }

    /// Cancel-safe.
    pub(crate) async fn input(&mut self) -> Result<Input> {
        poll_fn(|task| self.device.poll_input(task)).await
    }
}
