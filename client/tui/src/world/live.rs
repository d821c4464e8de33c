//! Runs the world's screen: enters the world, drives the event loop, and opens the dialogs that
//! interrupt it.

use anyhow::Result;
use sweepers_api::pb::DigOutcome;
use sweepers_core::context::ClientContext;
use sweepers_core::room::entry::Role;
use sweepers_core::world::WorldEvent;
use sweepers_core::world::entry::WorldEntry;

use super::controls::WorldExit;
use super::menus;
use super::popups::WorldPopup;
use super::screen::WorldScreen;
use crate::dialog::error_as_message;
use crate::event_loop::{self, LiveScreen, ScreenUpdate};
use crate::ui::{Input, Quit, Ui};

/// Enters the world, and shows it until the player leaves.
pub async fn show_world(ui: &mut Ui, entry: &WorldEntry, context: &ClientContext) -> Result<()> {
    let session = ui
        .wait_with_retry(&context.retry, entry.client.address(), entry.enter(context))
        .await?;
    let mut screen = WorldScreen::new(entry, session);
    screen.draws_remotely = context.environment().draws_remotely;
    let result = run_screen(ui, &mut screen, entry, context).await;
    screen.session.leave().await;
    result
}

async fn run_screen(
    ui: &mut Ui,
    screen: &mut WorldScreen<'_>,
    entry: &WorldEntry,
    context: &ClientContext,
) -> Result<()> {
    let is_host = matches!(entry.role, Role::Hosting(..));
    screen.popup = if WorldEntry::record_first_visit(context) {
        Some(WorldPopup::Rules)
    } else {
        is_host.then_some(WorldPopup::Invitation)
    };
    loop {
        let exit = event_loop::run(screen, ui, screen.draws_remotely).await?;
        let nearby = &screen.session.nearby;
        let cursor = screen.board.cursor;
        let has_guests = is_host && nearby.around(cursor).iter().any(|other| !other.bot);
        let destination = match exit {
            WorldExit::GoToCell => menus::ask_for_cell(ui).await,
            WorldExit::GoToPlayer => menus::ask_for_player(ui, nearby, cursor).await,
            WorldExit::HighScores => menus::show_high_scores(ui, &entry.client, context)
                .await
                .map(|()| None),
            WorldExit::ChatMenu => {
                if let Some(message) = menus::hide_or_report(ui, &mut screen.session).await? {
                    screen.show_message(message);
                }
                continue;
            }
            WorldExit::Leave if has_guests && !menus::confirm_closing(ui).await? => continue,
            WorldExit::Leave => return Ok(()),
        };
        match error_as_message(destination)? {
            Ok(Some(cell)) => screen.go_to(cell),
            Ok(None) => {}
            Err(why) => screen.show_message(why),
        }
    }
}

impl LiveScreen for WorldScreen<'_> {
    type Event = Vec<WorldEvent>;
    type Exit = WorldExit;

    async fn next_event(&mut self) -> Result<Vec<WorldEvent>> {
        Ok(self.session.next().await?)
    }

    fn on_event(
        &mut self,
        events: Vec<WorldEvent>,
        ui: &mut Ui,
    ) -> Result<ScreenUpdate<WorldExit>> {
        // Most changes to cells come without an event to report.
        if events.is_empty() {
            return Ok(ScreenUpdate::ChangedByOthers);
        }
        for event in events {
            self.apply_event(&event, ui.look.animation && !self.draws_remotely);
            let is_heard = matches!(event, WorldEvent::Said(_) | WorldEvent::Pinged(..));
            if is_heard || matches!(event, WorldEvent::Dug(.., DigOutcome::Mistake)) {
                ui.bell();
            }
        }
        Ok(ScreenUpdate::Changed)
    }

    fn on_input(&mut self, input: Input, ui: &mut Ui) -> Result<ScreenUpdate<WorldExit>> {
        if matches!(input, Input::Interrupt) {
            return Err(Quit.into());
        }
        Ok(match self.input(input, &ui.look) {
            Some(exit) => ScreenUpdate::Exit(exit),
            None if self.session.moves.is_busy() => ScreenUpdate::MoveSent,
            None => ScreenUpdate::Changed,
        })
    }

    fn draw_frame(&mut self, ui: &mut Ui) -> Result<Option<u64>> {
        ui.show(self)?;
        // Round up, so that the next frame does not come just before the change.
        Ok(self.next_change().map(|wait| wait.as_millis() as u64 + 1))
    }
}
