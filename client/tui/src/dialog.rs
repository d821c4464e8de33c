//! Runs one dialog at a time over the backdrop, and shows a notice while waiting for a server.

use std::convert::Infallible;
use std::future::pending;
use std::pin::pin;

use anyhow::{Result, bail};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use sweepers_api::Address;
use sweepers_core::context::ClientContext;
use sweepers_core::retry::Retry;
use sweepers_core::text::error_text;
use sweepers_core::text::words;

use crate::form::{FormValues, RulesForm};
use crate::ui::{Dialog, DialogStep, Input, LookAndFeel, Quit, Screen, Ui};
use crate::widgets::{Menu, backdrop};

/// Draws a dialog on top of the decorative minefield, unless it fills the window.
pub(crate) struct OverBackdrop<'a, S>(pub &'a mut S);

impl<S: Dialog> Screen for OverBackdrop<'_, S> {
    fn arrange(&mut self, window: Rect, look: &LookAndFeel) {
        self.0.arrange(window, look);
    }

    fn draw(&self, look: &LookAndFeel, buffer: &mut Buffer) {
        if !S::FILLS_WINDOW {
            backdrop(&look.theme, buffer);
        }
        self.0.draw(look, buffer);
    }
}

/// How [`Ui::ask_until`] ended.
pub(crate) enum DialogOutcome<Answer, Event> {
    /// The player answered, or went back (`None`).
    Answered(Option<Answer>),
    /// The awaited event came first. The dialog keeps its state and can be run again.
    Event(Event),
}

impl Ui {
    /// Runs `dialog` until the player answers it. Returns `None` if they go back instead.
    pub(crate) async fn ask<D: Dialog>(&mut self, dialog: &mut D) -> Result<Option<D::Answer>> {
        match self.ask_until(dialog, pending::<Infallible>()).await? {
            DialogOutcome::Answered(answer) => Ok(answer),
        }
    }

    /// Runs `dialog` until the player answers it or `event` completes.
    pub(crate) async fn ask_until<D: Dialog, E>(
        &mut self,
        dialog: &mut D,
        event: impl Future<Output = E>,
    ) -> Result<DialogOutcome<D::Answer, E>> {
        let mut event = pin!(event);
        loop {
            self.show(&mut OverBackdrop(dialog))?;
            let input = tokio::select! {
                biased;
                input = self.input() => input?,
                event = &mut event => return Ok(DialogOutcome::Event(event)),
            };
            match input {
                Input::Interrupt => return Err(Quit.into()),
                input => match dialog.input(input, &self.look) {
                    DialogStep::Stay => {}
                    DialogStep::Back => return Ok(DialogOutcome::Answered(None)),
                    DialogStep::Done(answer) => return Ok(DialogOutcome::Answered(Some(answer))),
                },
            }
        }
    }

    /// Runs `form` like [`Ui::ask`], and saves its values as the defaults for the next time.
    pub(crate) async fn fill_in(
        &mut self,
        form: &mut RulesForm,
        context: &ClientContext,
    ) -> Result<Option<FormValues>> {
        let values = self.ask(form).await?;
        if values.is_some() {
            form.remember(context);
        }
        Ok(values)
    }

    /// Awaits `work` while showing a notice that names the server. Fails if the player gives up
    /// with Esc.
    pub(crate) async fn wait_for<T>(
        &mut self,
        address: &Address,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        self.wait_with_retry(&Retry::default(), address, work).await
    }

    /// Like [`Ui::wait_for`], and also shows the reason whenever `retry` waits to repeat a call.
    pub(crate) async fn wait_with_retry<T>(
        &mut self,
        retry: &Retry,
        address: &Address,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let mut notice = Menu::<()>::new(format!("Waiting for {}...", address.server()));
        let mut work = pin!(work);
        let mut reasons = retry.reasons();
        loop {
            self.show(&mut OverBackdrop(&mut notice))?;
            tokio::select! {
                result = &mut work => return result,
                Ok(()) = reasons.changed() => notice.error = Some(reasons.borrow().clone()),
                input = self.input() => match input? {
                    Input::Interrupt => return Err(Quit.into()),
                    input => {
                        if let DialogStep::Back = notice.input(input, &self.look) {
                            bail!("you stopped waiting for {}", address.server());
                        }
                    }
                },
            }
        }
    }
}

/// Turns a failure into a sentence, which the caller shows in its menu or form. [`Quit`] stays an
/// outer error, so that `?` still exits the program.
pub fn error_as_message<T>(result: Result<T>) -> Result<Result<T, String>> {
    match result {
        Ok(value) => Ok(Ok(value)),
        Err(error) if error.is::<Quit>() => Err(error),
        Err(error) => Ok(Err(words::sentence(&error_text::error(&error)))),
    }
}
