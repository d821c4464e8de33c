//! Finding a room on a server.

use anyhow::Result;
use sweepers_api::Address;
use sweepers_game::RoomName;

use super::menu::Prompt;
use super::{Menu, Purpose, RulesForm, ask, shown_in_place, wait_for};
use crate::app::App;
use crate::lists::{self, Row};
use crate::rules::{self, Rules};

pub async fn join(app: &mut App) -> Result<()> {
    let mut menu = Menu::new("Join");
    let servers = app.player.known_servers();
    servers.iter().for_each(|server| menu.add(server.to_string(), "", Some(server.clone())));
    menu.add("Another address", "", None);
    if servers.is_empty() {
        return join_typed(app).await;
    }
    while let Some(choice) = ask(app.ui()?, &mut menu).await? {
        let joined = match choice {
            Some(server) => enter(app, &server).await,
            None => join_typed(app).await,
        };
        menu.error = shown_in_place(joined)?.err();
    }
    Ok(())
}

async fn join_typed(app: &mut App) -> Result<()> {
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
    let mut prompt = Prompt { title: "Join", hint, text: String::new(), error: None, check };
    while let Some(address) = ask(app.ui()?, &mut prompt).await? {
        prompt.error = shown_in_place(enter(app, &address).await)?.err();
        if prompt.error.is_none() {
            break;
        }
    }
    Ok(())
}

/// Plays in the address's room, or lists its server's rooms.
async fn enter(app: &mut App, address: &Address) -> Result<()> {
    if address.room().is_some() {
        return sit(app, address).await;
    }
    let mut menu = Menu::new("");
    loop {
        let client = app.player.stranger(address)?;
        let rooms = wait_for(app.ui()?, address, lists::rooms(&client)).await?;
        let mut fresh = Menu::new(format!("Rooms on {}", address.server()));
        rooms.iter().for_each(|room| fresh.add(room.text(), "", RoomName::new(&room.room).ok()));
        fresh.add("Make a room", "", None);
        menu = fresh.after(menu);
        let played = match ask(app.ui()?, &mut menu).await? {
            Some(Some(room)) => sit(app, &address.with_room(room)).await,
            Some(None) => create(app, address).await,
            None => return Ok(()),
        };
        menu.error = shown_in_place(played)?.err();
    }
}

async fn sit(app: &mut App, address: &Address) -> Result<()> {
    let (player, ui) = app.player_and_ui()?;
    let table = wait_for(ui, address, player.visit(address)).await?;
    app.play(table).await
}

async fn create(app: &mut App, server: &Address) -> Result<()> {
    let mut form = RulesForm::new(Purpose::Create, rules::party());
    while let Some(filled) = ask(app.ui()?, &mut form).await? {
        let ((player, ui), venue, rules) =
            (app.player_and_ui()?, server.clone().into(), Rules::random(filled.options));
        match shown_in_place(wait_for(ui, server, player.create(&venue, &filled.room, &rules)).await)? {
            Ok(venue) => return sit(app, &venue.address).await,
            Err(why) => form.error = Some(why),
        }
    }
    Ok(())
}
