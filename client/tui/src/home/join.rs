//! Finding a room on a server.

use anyhow::Result;
use sweepers_api::Address;
use sweepers_game::RoomName;
use sweepers_play::person::Person;
use sweepers_play::plan::{self, RoomPlan};
use sweepers_play::{games, lists};

use crate::dialog::shown_in_place;
use crate::form::{Purpose, RulesForm};
use crate::ui::Ui;
use crate::widgets::{Menu, Prompt};

pub async fn join(ui: &mut Ui, person: &Person) -> Result<()> {
    if let Some(visitor) = person.platform.confinement() {
        return enter(ui, person, &visitor.server).await;
    }
    let mut menu = Menu::new("Join");
    let servers = person.known_servers();
    servers.iter().for_each(|server| menu.add(server.to_string(), "", Some(server.clone())));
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
    let hint = "Type what your host gave you, such as 192.0.2.7/party. Without a room, you get the list.";
    let mut prompt = Prompt::new("Join", hint, "", check);
    while let Some(address) = ui.ask(&mut prompt).await? {
        prompt.error = shown_in_place(enter(ui, person, &address).await)?.err();
        if prompt.error.is_none() {
            break;
        }
    }
    Ok(())
}

/// Plays in the address's room, or lists its server's rooms.
async fn enter(ui: &mut Ui, person: &Person, address: &Address) -> Result<()> {
    if address.room().is_some() {
        return sit(ui, person, address).await;
    }
    let mut menu = Menu::new("");
    loop {
        let client = person.platform.connect(address)?;
        let rooms = ui.wait_for(address, lists::rooms(&client)).await?;
        let title = format!("Rooms on {}", address.server());
        let mut fresh = Menu::of(title, &rooms, |room| RoomName::new(&room.room).ok());
        fresh.add("Make a room", "", None);
        menu = fresh.after(menu);
        let played = match ui.ask(&mut menu).await? {
            Some(Some(room)) => sit(ui, person, &address.with_room(room)).await,
            Some(None) => create(ui, person, address).await,
            None => return Ok(()),
        };
        menu.error = shown_in_place(played)?.err();
    }
}

async fn sit(ui: &mut Ui, person: &Person, address: &Address) -> Result<()> {
    let sitting = ui.wait_with(&person.patience, address, person.visit(address)).await?;
    games::take_part(ui, sitting).await
}

pub async fn create(ui: &mut Ui, person: &Person, server: &Address) -> Result<()> {
    let mut form = RulesForm::recalled(Purpose::Create, plan::party(), person);
    while let Some(filled) = ui.fill_in(&mut form, person).await? {
        let (venue, plan) = (server.clone().into(), RoomPlan::random(filled.options));
        match shown_in_place(
            ui.wait_with(&person.patience, server, person.create(&venue, &filled.room, &plan)).await,
        )? {
            Ok(venue) => return sit(ui, person, &venue.address).await,
            Err(why) => form.error = Some(why),
        }
    }
    Ok(())
}
