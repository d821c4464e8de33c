//! Runs the world's screen.

use anyhow::Result;
use sweepers_api::pb::DigOutcome;
use sweepers_core::context::ClientContext;
use sweepers_core::room::entry::Role;
use sweepers_core::world::WorldEvent;
use sweepers_core::world::entry::WorldEntry;

use super::controls::Errand;
use super::menus;
use super::notes::Topic;
use super::screen::WorldScreen;
use crate::dialog::shown_in_place;
use crate::event_loop::{self, LiveScreen, Update};
use crate::ui::{Input, Quit, Ui};

pub async fn explore(ui: &mut Ui, entry: &WorldEntry, context: &ClientContext) -> Result<()> {
    let session = ui
        .wait_with(&context.retry, entry.client.address(), entry.enter(context))
        .await?;
    let mut screen = WorldScreen::new(entry, session);
    screen.draws_remotely = context.environment().draws_remotely;
    let explored = attend(ui, &mut screen, entry, context).await;
    screen.session.leave().await;
    explored
}

async fn attend(
    ui: &mut Ui,
    screen: &mut WorldScreen<'_>,
    entry: &WorldEntry,
    context: &ClientContext,
) -> Result<()> {
    let is_host = matches!(entry.role, Role::Hosting(..));
    screen.note = if WorldEntry::is_first(context) {
        Some(Topic::Rules)
    } else {
        is_host.then_some(Topic::Invitation)
    };
    loop {
        let errand = event_loop::run(screen, ui, screen.draws_remotely).await?;
        let (nearby, cursor) = (&screen.session.nearby, screen.field.cursor);
        let has_guests = is_host && nearby.around(cursor).iter().any(|other| !other.bot);
        let destination = match errand {
            Errand::GoTo => menus::ask_for_cell(ui).await,
            Errand::Players => menus::ask_for_player(ui, nearby, cursor).await,
            Errand::Tables => menus::show_tables(ui, &entry.client, context)
                .await
                .map(|()| None),
            Errand::Leave if has_guests && !menus::confirm_closing(ui).await? => continue,
            Errand::Leave => return Ok(()),
        };
        match shown_in_place(destination)? {
            Ok(destination) => destination.into_iter().for_each(|spot| screen.go_to(spot)),
            Err(why) => screen.say(why),
        }
    }
}

impl LiveScreen for WorldScreen<'_> {
    type Event = Vec<WorldEvent>;
    /// The dialog that the player has asked for.
    type Exit = Errand;

    async fn next_event(&mut self) -> Result<Vec<WorldEvent>> {
        Ok(self.session.next().await?)
    }

    fn on_event(&mut self, events: Vec<WorldEvent>, ui: &mut Ui) -> Result<Update<Errand>> {
        if events.is_empty() {
            return Ok(Update::ChangedByOthers);
        }
        for event in events {
            self.hear(&event, ui.look.animation && !self.draws_remotely);
            if matches!(event, WorldEvent::Dug(.., DigOutcome::Mistake)) {
                ui.bell();
            }
        }
        Ok(Update::Changed)
    }

    fn on_input(&mut self, input: Input, ui: &mut Ui) -> Result<Update<Errand>> {
        if matches!(input, Input::Interrupt) {
            return Err(Quit.into());
        }
        Ok(match self.input(input, &ui.look) {
            Some(errand) => Update::Exit(errand),
            None if self.session.moves.is_busy() => Update::MoveSent,
            None => Update::Changed,
        })
    }

    fn draw_frame(&mut self, ui: &mut Ui) -> Result<Option<u64>> {
        ui.show(self)?;
        Ok(self.next_change().map(|wait| wait.as_millis() as u64 + 1))
    }
}
