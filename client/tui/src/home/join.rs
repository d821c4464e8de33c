//! The Join menus: choosing a server, listing its rooms, and entering or creating one.

use anyhow::Result;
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
use crate::widgets::{Menu, Prompt, TableChoice, TableScreen};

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
    let hint = "Type or paste the address that you were given, such as 192.0.2.7/ROOM. A server's address alone lists its rooms.";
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
    let mut table = room_list(ui, context, address).await?;
    while let Some(choice) = ui.ask(&mut table).await? {
        let in_room = |room: &str| RoomName::new(room).map(|room| address.with_room(room));
        let result = match choice {
            TableChoice::Row(RoomListChoice::Feature(feature)) => {
                feature.open(ui, context, address).await
            }
            TableChoice::Row(RoomListChoice::Room(room)) => {
                play_in_room(ui, context, &in_room(&room)?).await
            }
            TableChoice::Row(RoomListChoice::Create) => create_room(ui, context, address).await,
            TableChoice::Alternate(RoomListChoice::Room(room)) => {
                watch(ui, context, &in_room(&room)?).await
            }
            TableChoice::Alternate(_) | TableChoice::Tab(_) | TableChoice::OwnKey => continue,
        };
        table.page.error = error_as_message(result)?.err();
        // The list is fetched again whenever the player comes back to it.
        let earlier = std::mem::replace(&mut table, room_list(ui, context, address).await?);
        table.keep_state_of(earlier);
    }
    Ok(())
}

/// Fetches the server's rooms, and makes the table that lists them.
async fn room_list(
    ui: &mut Ui,
    context: &ClientContext,
    server: &Address,
) -> Result<TableScreen<RoomListChoice>> {
    let client = context.connect_for_reading(server)?;
    let fetch = async {
        let rooms = lists::rooms(&client).await?;
        let overview = lists::overview(&client).await;
        Ok((rooms, overview))
    };
    let (rooms, overview) = ui.wait_for(server, fetch).await?;
    let title = format!("Rooms on {}", server.server());
    let mut table = TableScreen::of(title, &rooms, |room| {
        RoomListChoice::Room(room.room.clone())
    });
    table.enter_label = "join";
    table.alternate_key = Some(('v', "watch"));
    table.notes = overview;
    table.append("Make a room", RoomListChoice::Create);
    // The home screen already offers these for the configured server.
    if context.server.as_ref() != Some(server) {
        for feature in ServerFeature::ALL.into_iter().rev() {
            table.prepend(feature.label(), RoomListChoice::Feature(feature));
        }
    }
    Ok(table)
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
