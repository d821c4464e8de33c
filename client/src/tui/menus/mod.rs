//! The screens around a game: menus, forms and the start screen.

mod archive;
mod form;
mod join;
mod menu;
mod start;

use anyhow::Result;
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::Frame;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use sweepers_api::Address;

pub use form::{Purpose, RulesForm};
pub use menu::Menu;
#[cfg(test)]
pub use start::{FIRST_GAME, start_menu};
pub use start::{ask_for_solo, offer_to_resume, start_screen};

use super::terminal::Input;
use super::{Look, Quit, Theme, Ui};
use crate::words;

/// What an input did to a dialog.
pub enum Step<T> {
    Stay,
    Back,
    Done(T),
}

/// A box that takes input until it has an answer.
pub trait Dialog {
    type Answer;

    fn draw(&mut self, theme: &Theme, window: Rect, buffer: &mut Buffer);
    fn input(&mut self, input: Input, look: &Look) -> Step<Self::Answer>;
}

pub fn draw_alone(dialog: &mut impl Dialog, frame: &mut Frame, look: &Look) {
    let window = frame.area();
    frame.buffer_mut().set_style(window, look.theme.base());
    dialog.draw(&look.theme, window, frame.buffer_mut());
}

/// Shows a dialog by itself. `None` means back.
async fn ask<D: Dialog>(ui: &mut Ui, dialog: &mut D) -> Result<Option<D::Answer>> {
    loop {
        ui.draw(|frame, look| draw_alone(dialog, frame, look))?;
        match ui.next().await? {
            Input::Interrupt => return Err(Quit.into()),
            input => match dialog.input(input, &ui.look) {
                Step::Stay => {}
                Step::Back => return Ok(None),
                Step::Done(answer) => return Ok(Some(answer)),
            },
        }
    }
}

/// Waits for the network with a word on the screen. Esc gives up.
async fn wait_for<T>(ui: &mut Ui, address: &Address, work: impl Future<Output = Result<T>>) -> Result<T> {
    let (mut notice, mut work) =
        (Menu::<()>::new(format!("Asking {}...", address.server())), std::pin::pin!(work));
    loop {
        ui.draw(|frame, look| draw_alone(&mut notice, frame, look))?;
        tokio::select! {
            result = &mut work => return result,
            input = ui.next() => match input? {
                Input::Interrupt => return Err(Quit.into()),
                Input::Key(key) if key.code.is_esc() => anyhow::bail!("gave up on {}", address.server()),
                _ => {}
            },
        }
    }
}

/// Lets a quit through, and turns any other failure into a line for the menu that it came from.
fn shown_in_place<T>(result: Result<T>) -> Result<Result<T, String>> {
    match result {
        Err(error) if error.is::<Quit>() => Err(error),
        result => Ok(result.map_err(|error| words::sentence(&words::error(&error)))),
    }
}

/// Types into `text`, which holds at most `most` characters.
pub fn edit(text: &mut String, key: KeyEvent, most: usize) {
    // AltGr arrives as Ctrl and Alt together.
    let control = key.modifiers.contains(KeyModifiers::CONTROL) && !key.modifiers.contains(KeyModifiers::ALT);
    match key.code {
        KeyCode::Char('u') if control => text.clear(),
        KeyCode::Char('w') if control => {
            text.truncate(text.trim_end().rfind(' ').map_or(0, |space| space + 1))
        }
        KeyCode::Char('h') if control => _ = text.pop(),
        KeyCode::Backspace => _ = text.pop(),
        KeyCode::Char(it)
            if !control && !sweepers_game::is_unprintable(it) && text.chars().count() < most =>
        {
            text.push(it)
        }
        _ => {}
    }
}
