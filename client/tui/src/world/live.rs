//! Runs the world's screen.

use anyhow::Result;
use sweepers_api::pb::DigOutcome;
use sweepers_core::person::Person;
use sweepers_core::sitting::Role;
use sweepers_core::trip::Trip;
use sweepers_core::world::News;

use super::controls::Errand;
use super::menus;
use super::notes::Topic;
use super::screen::WorldScreen;
use crate::dialog::shown_in_place;
use crate::pacing::Pacing;
use crate::ui::{Input, Quit, Ui};

pub async fn explore(ui: &mut Ui, trip: &Trip, person: &Person) -> Result<()> {
    let expedition = ui
        .wait_with(&person.patience, trip.client.address(), trip.enter(person))
        .await?;
    let mut screen = WorldScreen::new(trip, expedition);
    let explored = attend(ui, &mut screen, trip, person).await;
    screen.expedition.leave().await;
    explored
}

async fn attend(
    ui: &mut Ui,
    screen: &mut WorldScreen<'_>,
    trip: &Trip,
    person: &Person,
) -> Result<()> {
    let is_host = matches!(trip.role, Role::Hosting(..));
    screen.note = if Trip::is_first(person) {
        Some(Topic::Rules)
    } else {
        is_host.then_some(Topic::Invitation)
    };
    loop {
        let errand = run(ui, screen, person.platform.confinement().is_some()).await?;
        let (company, cursor) = (&screen.expedition.company, screen.field.cursor);
        let has_guests = is_host && company.around(cursor).iter().any(|other| !other.bot);
        let destination = match errand {
            Errand::GoTo => menus::ask_for_cell(ui).await,
            Errand::Players => menus::ask_for_player(ui, company, cursor).await,
            Errand::Tables => menus::show_tables(ui, &trip.client, person)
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

/// Until the player asks for a dialog.
async fn run(ui: &mut Ui, screen: &mut WorldScreen<'_>, is_relayed: bool) -> Result<Errand> {
    let mut pacing = Pacing::new(is_relayed);
    // Input needs to know where things are.
    ui.show(screen)?;
    loop {
        tokio::select! {
            biased;
            input = ui.input(), if !pacing.is_overdue() => match input? {
                Input::Interrupt => return Err(Quit.into()),
                input => match screen.input(input, &ui.look) {
                    Some(errand) => return Ok(errand),
                    None => pacing.changed(screen.expedition.spade.is_busy()),
                },
            },
            news = screen.expedition.next(), if !pacing.is_overdue() => {
                let news = news?;
                if news.is_empty() { pacing.changed_elsewhere() } else { pacing.changed(false) }
                for news in news {
                    screen.hear(&news, ui.look.animation && !is_relayed);
                    if matches!(news, News::Dug(.., DigOutcome::Mistake)) {
                        ui.bell();
                    }
                }
            }
            () = pacing.due() => {
                ui.show(screen)?;
                pacing.drew(screen.next_change().map(|wait| wait.as_millis() as u64 + 1));
            }
        }
    }
}
