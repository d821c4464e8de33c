//! The interfaces that all screens share. A [`Ui`] is one player's window: it draws a [`Screen`] on
//! a [`Device`], and reads [`Input`] from it.

use std::future::poll_fn;
use std::task::{Context, Poll};

use anyhow::Result;
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers, MouseEvent};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Line;

pub use crate::look::LookAndFeel;
use crate::scene::Scene;

/// A terminal, which may be local, at the other end of an SSH connection, or part of a test.
pub trait Device: Send {
    /// The size of the window now.
    fn window(&self) -> Rect;

    /// Draws a frame. A device that cannot keep up may skip it, and later deliver
    /// [`Input::Redraw`].
    fn draw(&mut self, scene: &Scene) -> Result<()>;

    /// Makes the next frame repaint the whole window, whatever the terminal is believed to show.
    fn invalidate(&mut self) {}

    fn bell(&mut self);

    /// Polls for the next input. Fails with [`Quit`] when the client must exit, as on a signal.
    fn poll_input(&mut self, task: &mut Context<'_>) -> Poll<Result<Input>>;
}

#[derive(Clone, Debug)]
pub enum Input {
    Key(KeyEvent),
    Mouse(MouseEvent),
    /// Pasted text. It goes into a text field or is dropped, and is never treated as keys.
    Paste(String),
    /// Ctrl-C.
    Interrupt,
    /// The screen must be drawn again, for example because the window was resized.
    Redraw,
}

/// The player wants to exit the program. It travels as an error so that `?` unwinds every open
/// screen, but it is not reported as one.
#[derive(Debug, thiserror::Error)]
#[error("quit")]
pub struct Quit;

/// Something that can be drawn. It must cope with a window of any size, even an empty one.
pub(crate) trait Screen {
    /// Lays the screen out in `window` before each draw. Mouse input is matched against the same
    /// layout.
    fn arrange(&mut self, _window: Rect, _look: &LookAndFeel) {}

    fn draw(&self, look: &LookAndFeel, buffer: &mut Buffer);

    /// Adds the screen to a frame. A screen that changes often overrides this to add itself in
    /// parts, so that only those that have changed are painted.
    fn add_to<'a>(&'a self, scene: &mut Scene<'a>, look: &'a LookAndFeel) {
        scene.add_uncached(scene.window(), |buffer| self.draw(look, buffer));
    }
}

/// A screen that takes input until it has an answer. [`Ui::ask`] runs it.
pub(crate) trait Dialog: Screen {
    type Answer;

    /// Whether it uses the whole window. Any other dialog is drawn over the backdrop.
    const FILLS_WINDOW: bool = false;

    fn input(&mut self, input: Input, look: &LookAndFeel) -> DialogStep<Self::Answer>;
}

/// What an input did to a dialog.
pub(crate) enum DialogStep<T> {
    /// The dialog stays open.
    Stay,
    /// The player closed the dialog without answering.
    Back,
    Done(T),
}

/// Lays out `screen` in `window`, and returns its frame. A `footnote` takes the last row.
pub(crate) fn compose<'a>(
    screen: &'a mut impl Screen,
    footnote: Option<&'a str>,
    look: &'a LookAndFeel,
    window: Rect,
) -> Scene<'a> {
    let mut above_footnote = window;
    above_footnote.height = window.height.saturating_sub(footnote.is_some().into());
    screen.arrange(above_footnote, look);
    let mut scene = Scene::new(window, &look.theme);
    screen.add_to(&mut scene, look);
    let footnote = footnote.map(|text| Line::styled(text, look.theme.dim()));
    scene.add_lines(footnote, window.rows().next_back().unwrap_or_default());
    scene
}

/// One player's terminal, with their settings.
pub struct Ui {
    pub(crate) look: LookAndFeel,
    /// A line that stays at the bottom of every screen.
    pub footnote: Option<String>,
    device: Box<dyn Device>,
    /// A key that arrived together with an Esc, and is delivered after it.
    key_after_esc: Option<KeyEvent>,
}

impl Ui {
    pub fn new(device: impl Device + 'static, look: LookAndFeel) -> Self {
        Self {
            look,
            footnote: None,
            device: Box::new(device),
            key_after_esc: None,
        }
    }

    pub(crate) fn show(&mut self, screen: &mut impl Screen) -> Result<()> {
        let window = self.device.window();
        let scene = compose(screen, self.footnote.as_deref(), &self.look, window);
        self.device.draw(&scene)
    }

    /// Rings the bell, if the player has turned it on.
    pub(crate) fn bell(&mut self) {
        if self.look.bell {
            self.device.bell();
        }
    }

    /// Waits for the next input. This is cancel-safe.
    pub(crate) async fn input(&mut self) -> Result<Input> {
        let key = match self.key_after_esc.take() {
            Some(key) => key,
            None => match poll_fn(|task| self.device.poll_input(task)).await? {
                Input::Key(key) => key,
                other => return Ok(other),
            },
        };
        if self.look.keys.control(key).is_some() {
            return Ok(Input::Key(key));
        }
        if (key.code, key.modifiers) == (KeyCode::Char('l'), KeyModifiers::CONTROL) {
            self.device.invalidate();
            return Ok(Input::Redraw);
        }
        // Alt and a key are sent as the same bytes as Esc and then that key, which tmux and slow
        // links deliver together. Unless the player has bound the former, it is the latter.
        let has_esc_prefix = key.modifiers.contains(KeyModifiers::ALT)
            && matches!(
                key.code,
                KeyCode::Char(_) | KeyCode::Enter | KeyCode::Tab | KeyCode::Backspace
            );
        if has_esc_prefix {
            self.key_after_esc = Some(KeyEvent::new(key.code, key.modifiers - KeyModifiers::ALT));
            return Ok(Input::Key(KeyCode::Esc.into()));
        }
        Ok(Input::Key(key))
    }
}
