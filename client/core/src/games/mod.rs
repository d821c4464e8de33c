//! The steps around each kind of game: starting a server if one is needed, getting into the room,
//! handing it to a [`Frontend`], and cleaning up afterwards.

pub mod challenge;
pub mod daily;
pub mod hosting;
pub mod quick_match;
pub mod search;
pub mod solo;

use std::time::Duration;

use anyhow::Result;
use sweepers_api::reason;
use sweepers_game::world::WorldCell;
use sweepers_game::{Options, Phase};
use tokio::time::timeout;

use crate::bots::pace;
use crate::context::{ClientContext, ServerRef};
use crate::frontend::Frontend;
use crate::games::daily::Daily;
use crate::platform::ServerPurpose;
use crate::records::archive::Archive;
use crate::room::entry::{Role, RoomEntry};
use crate::room::invitation::{Invitation, world_link};
use crate::room::plan::RoomPlan;
use crate::room::request::RoomRequest;
use crate::world::entry::WorldEntry;

/// How long to wait for the server when giving up the seat after a game.
const LEAVE_TIMEOUT: Duration = Duration::from_secs(2);

/// Plays in a room on somebody else's server. If the room is full, it offers to watch instead.
pub async fn play_or_watch(frontend: &mut impl Frontend, entry: RoomEntry) -> Result<()> {
    if let Some(full) = entry.full.clone()
        && !frontend.offer_to_watch(full.message()).await?
    {
        return Err(full.into());
    }
    frontend.play(entry).await
}

/// Plays against bots in a private room. `prepare` adds the bots to the entry. Returns false if the
/// player left before the game began.
pub async fn against_bots(
    frontend: &mut impl Frontend,
    context: &ClientContext,
    options: Options,
    prepare: impl FnOnce(&mut RoomEntry) + Send,
) -> Result<bool> {
    let server = context
        .platform
        .start_server(ServerPurpose::PrivateGames)
        .await?;
    let play = async {
        let plan = RoomPlan::random(Options {
            unlisted: true,
            ..options
        });
        let server_ref = context
            .create(&ServerRef::local(&*server), "", &plan)
            .await?;
        let mut entry = context.take_seat(&server_ref, Role::Private).await?;
        prepare(&mut entry);
        let room = entry.client.clone();
        let played = frontend.play(entry).await;
        let last_seen = pace::learn(context, &room).await;
        // Nobody comes back to this room. The bots leave with the player.
        _ = timeout(LEAVE_TIMEOUT, RoomRequest::Leave.send(&room)).await;
        played?;
        Ok(last_seen.is_none_or(|view| view.phase() != Phase::Waiting))
    };
    let result = play.await;
    server.stop().await;
    result
}

/// Shows the daily board's standings, and plays the board if the player wants to.
pub async fn daily(
    frontend: &mut impl Frontend,
    context: &ClientContext,
    archive: Archive,
) -> Result<()> {
    let archive = archive.open(context).await?;
    let play = async {
        let mut daily = Daily::today(&archive.client).await?;
        while frontend.offer_daily(&daily, context).await? {
            let room = match daily.join(context.name().to_string()).await {
                // Midnight has passed since the standings were shown. Offer the new day's board.
                Err(status) if reason(&status).as_deref() == Some("WRONG_DAY") => {
                    daily = Daily::today(&archive.client).await?;
                    continue;
                }
                joined => joined?,
            };
            context.remember_name();
            frontend
                .play(context.entry(room.clone(), Role::Entrant))
                .await?;
            daily = daily.after_playing().await?;
            if daily.today.result.is_some() {
                pace::learn(context, &room).await;
                // The server keeps a room in memory for as long as somebody has a seat in it.
                _ = RoomRequest::Leave.send(&room).await;
            }
        }
        Ok(())
    };
    let result = play.await;
    archive.close().await;
    result
}

/// Plays in a server's world, or in the player's private one. `at` is the cell to start at.
pub async fn world(
    frontend: &mut impl Frontend,
    context: &ClientContext,
    archive: Archive,
    at: Option<WorldCell>,
) -> Result<()> {
    let environment = context.environment();
    let role = match &archive {
        Archive::Server(server) => {
            let page = environment.page_address(server);
            let link = page.map(|page| world_link(page, server.room()));
            Role::Guest(Invitation::by(environment.route.world_command(server)).with_link(link))
        }
        Archive::PrivateGames | Archive::HostedGames => Role::Private,
    };
    let notice = environment.notice.map(str::to_owned);
    let archive = archive.open(context).await?;
    let entry = WorldEntry {
        client: archive.client.clone(),
        role,
        at,
        notice,
    };
    let played = frontend.show_world(&entry, context).await;
    archive.close().await;
    played
}
