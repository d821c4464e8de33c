//! Showing one dialog by itself, and waiting for the network.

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

use crate::form::{Filled, RulesForm};
use crate::ui::{Dialog, Input, Look, Quit, Reaction, Screen, Ui};
use crate::widgets::{Menu, backdrop};

pub(crate) struct OverBackdrop<'a, S>(pub &'a mut S);

impl<S: Screen> Screen for OverBackdrop<'_, S> {
    fn arrange(&mut self, window: Rect, look: &Look) {
        self.0.arrange(window, look);
    }

    fn draw(&self, look: &Look, buffer: &mut Buffer) {
        backdrop(&look.theme, buffer);
        self.0.draw(look, buffer);
    }
}

pub(crate) enum Asked<Answer, News> {
    /// `None` means back.
    Answered(Option<Answer>),
    Overtaken(News),
}

impl Ui {
    /// `None` means back.
    pub(crate) async fn ask<D: Dialog>(&mut self, dialog: &mut D) -> Result<Option<D::Answer>> {
        match self.ask_until(dialog, pending::<Infallible>()).await? {
            Asked::Answered(answer) => Ok(answer),
        }
    }

    /// The same, unless `news` comes first.
    pub(crate) async fn ask_until<D: Dialog, N>(
        &mut self,
        dialog: &mut D,
        news: impl Future<Output = N>,
    ) -> Result<Asked<D::Answer, N>> {
        let mut news = pin!(news);
        loop {
            self.show(&mut OverBackdrop(dialog))?;
            let input = tokio::select! {
                biased;
                input = self.input() => input?,
                news = &mut news => return Ok(Asked::Overtaken(news)),
            };
            match input {
                Input::Interrupt => return Err(Quit.into()),
                input => match dialog.input(input, &self.look) {
                    Reaction::Stay => {}
                    Reaction::Back => return Ok(Asked::Answered(None)),
                    Reaction::Done(answer) => return Ok(Asked::Answered(Some(answer))),
                },
            }
        }
    }

    /// Like [`Ui::ask`], and keeps the answer for the next time.
    pub(crate) async fn fill_in(
        &mut self,
        form: &mut RulesForm,
        context: &ClientContext,
    ) -> Result<Option<Filled>> {
        Ok(self.ask(form).await?.inspect(|_| form.remember(context)))
    }

    /// Waits for a server with a word on the screen. Esc gives up.
    pub(crate) async fn wait_for<T>(
        &mut self,
        address: &Address,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        self.wait_with(&Retry::default(), address, work).await
    }

    /// The same, saying why whenever `patience` has to wait.
    pub(crate) async fn wait_with<T>(
        &mut self,
        patience: &Retry,
        address: &Address,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let (mut notice, mut work) = (
            Menu::<()>::new(format!("Asking {}...", address.server())),
            pin!(work),
        );
        let mut news = patience.reasons();
        loop {
            self.show(&mut OverBackdrop(&mut notice))?;
            tokio::select! {
                result = &mut work => return result,
                Ok(()) = news.changed() => notice.error = Some(news.borrow().clone()),
                input = self.input() => match input? {
                    Input::Interrupt => return Err(Quit.into()),
                    input if matches!(notice.input(input.clone(), &self.look), Reaction::Back) => {
                        bail!("gave up on {}", address.server())
                    }
                    _ => {}
                },
            }
        }
    }
}

/// Lets a quit through, and turns any other failure into a line for the menu that it came from.
pub fn shown_in_place<T>(result: Result<T>) -> Result<Result<T, String>> {
    match result {
        Err(error) if error.is::<Quit>() => Err(error),
        result => Ok(result.map_err(|error| words::sentence(&error_text::error(&error)))),
    }
}
