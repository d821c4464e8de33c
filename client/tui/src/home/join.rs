//! Finding a room on a server.

use anyhow::Result;
use ratatui::text::Line;
use sweepers_api::Address;
use sweepers_core::frontend::Frontend;
use sweepers_core::person::Person;
use sweepers_core::plan::{self, RoomPlan};
use sweepers_core::{games, lists};
use sweepers_game::RoomName;

use super::server::Offer;
use crate::dialog::shown_in_place;
use crate::form::{Purpose, RulesForm};
use crate::ui::Ui;
use crate::widgets::{Menu, Prompt, wrap};

const HEADING_WIDTH: u16 = 70;

pub async fn join(ui: &mut Ui, person: &Person) -> Result<()> {
    if let Some(visitor) = person.platform.confinement() {
        return enter(ui, person, &visitor.server).await;
    }
    let mut menu = Menu::new("Join");
    let servers = person.known_servers();
    servers
        .iter()
        .for_each(|server| menu.add(server.to_string(), "", Some(server.clone())));
    menu.add("Another address", "", None);
    if servers.is_empty() {
        return join_typed(ui, person).await;
    }
    while let Some(choice) = ui.ask(&mut menu).await? {
        let joined = match choice {
            Some(server) => enter(ui, person, &server).await,
            None => join_typed(ui, person).await,
        };
        menu.error = shown_in_place(joined)?.err();
    }
    Ok(())
}

async fn join_typed(ui: &mut Ui, person: &Person) -> Result<()> {
    // The whole line that a host passes on may be pasted.
    let check = |text: &str| {
        text.trim()
            .trim_start_matches("sweepers join")
            .trim()
            .trim_matches('"')
            .parse::<Address>()
            .map_err(|it| it.to_string())
    };
    let hint =
        "Type what your host gave you, such as 192.0.2.7/ROOM. Without a room, you get the list.";
    let mut prompt = Prompt::new("Join", hint, "", check);
    while let Some(address) = ui.ask(&mut prompt).await? {
        prompt.error = shown_in_place(enter(ui, person, &address).await)?.err();
        if prompt.error.is_none() {
            break;
        }
    }
    Ok(())
}

#[derive(Clone)]
enum Choice {
    Offer(Offer),
    /// By its name, as the server gave it.
    Room(String),
    Create,
}

/// Plays in the address's room, or shows its server.
async fn enter(ui: &mut Ui, person: &Person, address: &Address) -> Result<()> {
    if address.room().is_some() {
        return sit(ui, person, address).await;
    }
    let mut menu = Menu::new("");
    loop {
        let client = person.reader(address)?;
        let look = async { Ok((lists::rooms(&client).await?, lists::overview(&client).await)) };
        let (rooms, overview) = ui.wait_for(address, look).await?;
        let title = format!("Rooms on {}", address.server());
        let mut fresh = Menu::of(title, &rooms, |room| Choice::Room(room.room.clone()))
            .with_other_key('v', "watches");
        fresh.append("Make a room", Choice::Create);
        // The home screen has these for its own server, and one that has no overview lacks them.
        if person.server.as_ref() != Some(address) && !overview.is_empty() {
            Offer::ALL
                .into_iter()
                .rev()
                .for_each(|offer| fresh.prepend(offer.words().0, Choice::Offer(offer)));
        }
        fresh.heading.extend(
            overview
                .iter()
                .flat_map(|text| wrap(text, HEADING_WIDTH))
                .map(Line::from)
                .chain([Line::default()]),
        );
        menu = fresh.after(menu);
        let played = match ui.ask(&mut menu).await? {
            Some(Choice::Offer(offer)) => offer.take(ui, person, address).await,
            Some(Choice::Room(room)) if menu.was_other_key() => {
                watch(ui, person, &address.with_room(RoomName::new(&room)?)).await
            }
            Some(Choice::Room(room)) => {
                sit(ui, person, &address.with_room(RoomName::new(&room)?)).await
            }
            Some(Choice::Create) => create(ui, person, address).await,
            None => return Ok(()),
        };
        menu.error = shown_in_place(played)?.err();
    }
}

async fn watch(ui: &mut Ui, person: &Person, address: &Address) -> Result<()> {
    let sitting = ui
        .wait_with(&person.patience, address, person.watch(address))
        .await?;
    ui.play(sitting).await
}

async fn sit(ui: &mut Ui, person: &Person, address: &Address) -> Result<()> {
    let sitting = ui
        .wait_with(&person.patience, address, person.visit(address))
        .await?;
    games::take_part(ui, sitting).await
}

pub async fn create(ui: &mut Ui, person: &Person, server: &Address) -> Result<()> {
    let mut form = RulesForm::recalled(Purpose::Create, plan::party(), person);
    while let Some(filled) = ui.fill_in(&mut form, person).await? {
        let (venue, plan) = (server.clone().into(), RoomPlan::random(filled.options));
        match shown_in_place(
            ui.wait_with(
                &person.patience,
                server,
                person.create(&venue, &filled.room, &plan),
            )
            .await,
        )? {
            Ok(venue) => return sit(ui, person, &venue.address).await,
            Err(why) => form.error = Some(why),
        }
    }
    Ok(())
}
