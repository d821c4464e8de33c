//! Finding a room on a server.

use anyhow::Result;
use ratatui::text::Line;
use sweepers_api::Address;
use sweepers_core::context::ClientContext;
use sweepers_core::frontend::Frontend;
use sweepers_core::games;
use sweepers_core::records::lists;
use sweepers_core::room::plan::{self, RoomPlan};
use sweepers_game::RoomName;

use super::server::Offer;
use crate::dialog::shown_in_place;
use crate::form::{Purpose, RulesForm};
use crate::ui::Ui;
use crate::widgets::{Menu, Prompt, wrap};

const HEADING_WIDTH: u16 = 70;

pub async fn join(ui: &mut Ui, context: &ClientContext) -> Result<()> {
    if let Some(server) = context.only_server() {
        return enter(ui, context, server).await;
    }
    let mut menu = Menu::new("Join");
    let servers = context.known_servers();
    servers
        .iter()
        .for_each(|server| menu.add(server.to_string(), "", Some(server.clone())));
    menu.add("Another address", "", None);
    if servers.is_empty() {
        return join_typed(ui, context).await;
    }
    while let Some(choice) = ui.ask(&mut menu).await? {
        let joined = match choice {
            Some(server) => enter(ui, context, &server).await,
            None => join_typed(ui, context).await,
        };
        menu.error = shown_in_place(joined)?.err();
    }
    Ok(())
}

async fn join_typed(ui: &mut Ui, context: &ClientContext) -> Result<()> {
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
        prompt.error = shown_in_place(enter(ui, context, &address).await)?.err();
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
async fn enter(ui: &mut Ui, context: &ClientContext, address: &Address) -> Result<()> {
    if address.room().is_some() {
        return sit(ui, context, address).await;
    }
    let mut menu = Menu::new("");
    loop {
        let client = context.reader(address)?;
        let look = async { Ok((lists::rooms(&client).await?, lists::overview(&client).await)) };
        let (rooms, overview) = ui.wait_for(address, look).await?;
        let title = format!("Rooms on {}", address.server());
        let mut fresh = Menu::of(title, &rooms, |room| Choice::Room(room.room.clone()))
            .with_other_key('v', "watches");
        fresh.append("Make a room", Choice::Create);
        // The home screen already offers these for the configured server.
        if context.server.as_ref() != Some(address) {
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
            Some(Choice::Offer(offer)) => offer.take(ui, context, address).await,
            Some(Choice::Room(room)) if menu.was_other_key() => {
                watch(ui, context, &address.with_room(RoomName::new(&room)?)).await
            }
            Some(Choice::Room(room)) => {
                sit(ui, context, &address.with_room(RoomName::new(&room)?)).await
            }
            Some(Choice::Create) => create(ui, context, address).await,
            None => return Ok(()),
        };
        menu.error = shown_in_place(played)?.err();
    }
}

async fn watch(ui: &mut Ui, context: &ClientContext, address: &Address) -> Result<()> {
    let entry = ui
        .wait_with(&context.retry, address, context.watch(address))
        .await?;
    ui.play(entry).await
}

async fn sit(ui: &mut Ui, context: &ClientContext, address: &Address) -> Result<()> {
    let entry = ui
        .wait_with(&context.retry, address, context.visit(address))
        .await?;
    games::take_part(ui, entry).await
}

pub async fn create(ui: &mut Ui, context: &ClientContext, server: &Address) -> Result<()> {
    let mut form = RulesForm::recalled(Purpose::Create, plan::party(), context);
    while let Some(filled) = ui.fill_in(&mut form, context).await? {
        let (server_ref, plan) = (server.clone().into(), RoomPlan::random(filled.options));
        match shown_in_place(
            ui.wait_with(
                &context.retry,
                server,
                context.create(&server_ref, &filled.room, &plan),
            )
            .await,
        )? {
            Ok(server_ref) => return sit(ui, context, &server_ref.address).await,
            Err(why) => form.error = Some(why),
        }
    }
    Ok(())
}
