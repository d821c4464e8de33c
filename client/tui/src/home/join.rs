//! The Join menus: choosing a server, listing its rooms, and entering or creating one.

use anyhow::Result;
use ratatui::text::Line;
use sweepers_api::Address;
use sweepers_core::context::ClientContext;
use sweepers_core::frontend::Frontend;
use sweepers_core::games;
use sweepers_core::records::lists;
use sweepers_core::room::plan::{self, RoomPlan};
use sweepers_game::RoomName;

use super::server::ServerFeature;
use crate::dialog::error_as_message;
use crate::form::{FormPurpose, RulesForm};
use crate::ui::Ui;
use crate::widgets::{Menu, Prompt, wrap};

const HEADING_WIDTH: u16 = 70;

/// Asks which server to join, unless the player can only use one.
pub async fn join(ui: &mut Ui, context: &ClientContext) -> Result<()> {
    if let Some(server) = context.only_server() {
        return enter(ui, context, server).await;
    }
    let servers = context.known_servers();
    if servers.is_empty() {
        return join_typed_address(ui, context).await;
    }
    let mut menu = Menu::new("Join");
    for server in servers {
        menu.add(server.to_string(), "", Some(server));
    }
    menu.add("Another address", "", None);
    while let Some(choice) = ui.ask(&mut menu).await? {
        let result = match choice {
            Some(server) => enter(ui, context, &server).await,
            None => join_typed_address(ui, context).await,
        };
        menu.error = error_as_message(result)?.err();
    }
    Ok(())
}

async fn join_typed_address(ui: &mut Ui, context: &ClientContext) -> Result<()> {
    let hint =
        "Type what your host gave you, such as 192.0.2.7/ROOM. Without a room, you get the list.";
    let mut prompt = Prompt::new("Join", hint, "", parse_address);
    while let Some(address) = ui.ask(&mut prompt).await? {
        prompt.error = error_as_message(enter(ui, context, &address).await)?.err();
        if prompt.error.is_none() {
            break;
        }
    }
    Ok(())
}

/// Parses an address. It also accepts the whole `sweepers join` command that a host passes on.
fn parse_address(text: &str) -> Result<Address, String> {
    let argument = text.trim().trim_start_matches("sweepers join").trim();
    argument
        .trim_matches('"')
        .parse::<Address>()
        .map_err(|error| error.to_string())
}

/// An item in the list of a server's rooms.
#[derive(Clone)]
enum RoomListChoice {
    Feature(ServerFeature),
    /// A room's name as the server sent it, not yet validated.
    Room(String),
    Create,
}

/// Plays in the room that `address` names. If it names none, shows the list of the server's rooms.
async fn enter(ui: &mut Ui, context: &ClientContext, address: &Address) -> Result<()> {
    if address.room().is_some() {
        return play_in_room(ui, context, address).await;
    }
    let mut menu = Menu::new("");
    loop {
        // The list is fetched again whenever the player comes back to it.
        menu = room_list(ui, context, address).await?.with_state_of(menu);
        let result = match ui.ask(&mut menu).await? {
            Some(RoomListChoice::Feature(feature)) => feature.open(ui, context, address).await,
            Some(RoomListChoice::Room(room)) if menu.used_alternate_key() => {
                watch(ui, context, &address.with_room(RoomName::new(&room)?)).await
            }
            Some(RoomListChoice::Room(room)) => {
                play_in_room(ui, context, &address.with_room(RoomName::new(&room)?)).await
            }
            Some(RoomListChoice::Create) => create_room(ui, context, address).await,
            None => return Ok(()),
        };
        menu.error = error_as_message(result)?.err();
    }
}

/// Fetches the server's rooms, and makes the menu that lists them.
async fn room_list(
    ui: &mut Ui,
    context: &ClientContext,
    server: &Address,
) -> Result<Menu<RoomListChoice>> {
    let client = context.connect_for_reading(server)?;
    let fetch = async {
        let rooms = lists::rooms(&client).await?;
        let overview = lists::overview(&client).await;
        Ok((rooms, overview))
    };
    let (rooms, overview) = ui.wait_for(server, fetch).await?;
    let title = format!("Rooms on {}", server.server());
    let mut menu = Menu::of(title, &rooms, |room| {
        RoomListChoice::Room(room.room.clone())
    })
    .with_alternate_key('v', "watches");
    menu.append("Make a room", RoomListChoice::Create);
    // The home screen already offers these for the configured server.
    if context.server.as_ref() != Some(server) {
        for feature in ServerFeature::ALL.into_iter().rev() {
            menu.prepend(feature.label(), RoomListChoice::Feature(feature));
        }
    }
    for sentence in &overview {
        menu.heading
            .extend(wrap(sentence, HEADING_WIDTH).into_iter().map(Line::from));
    }
    menu.heading.push(Line::default());
    Ok(menu)
}

async fn watch(ui: &mut Ui, context: &ClientContext, address: &Address) -> Result<()> {
    let entry = ui
        .wait_with_retry(&context.retry, address, context.watch(address))
        .await?;
    ui.play(entry).await
}

async fn play_in_room(ui: &mut Ui, context: &ClientContext, address: &Address) -> Result<()> {
    let entry = ui
        .wait_with_retry(&context.retry, address, context.join_remote(address))
        .await?;
    games::play_or_watch(ui, entry).await
}

/// Asks for rules, creates a room with them on `server`, and plays in it.
pub async fn create_room(ui: &mut Ui, context: &ClientContext, server: &Address) -> Result<()> {
    let mut form =
        RulesForm::load_saved(FormPurpose::Create, plan::multiplayer_defaults(), context);
    while let Some(values) = ui.fill_in(&mut form, context).await? {
        let server_ref = server.clone().into();
        let plan = RoomPlan::random(values.options);
        let creation = context.create(&server_ref, &values.room, &plan);
        let result = ui.wait_with_retry(&context.retry, server, creation).await;
        match error_as_message(result)? {
            Ok(room) => return play_in_room(ui, context, &room.address).await,
            Err(why) => form.error = Some(why),
        }
    }
    Ok(())
}
