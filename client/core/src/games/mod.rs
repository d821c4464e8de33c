//! The ways into a game, for the screen and for line mode alike.

pub mod daily;
pub mod hosting;
pub mod quick_match;
pub mod search;
pub mod solo;

use anyhow::Result;
use sweepers_api::reason;
use sweepers_game::world::WorldCell;
use sweepers_game::{Options, Phase};

use crate::bots::pace;
use crate::context::{ClientContext, ServerRef};
use crate::frontend::Frontend;
use crate::games::daily::Daily;
use crate::platform::ServerPurpose;
use crate::records::archive::Archive;
use crate::room::entry::{Role, RoomEntry};
use crate::room::invitation::Invitation;
use crate::room::plan::RoomPlan;
use crate::room::request::RoomRequest;
use crate::world::entry::WorldEntry;

/// Plays on somebody else's server, or if the room is full offers to watch.
pub async fn take_part(front: &mut impl Frontend, mut entry: RoomEntry) -> Result<()> {
    match entry.full.take() {
        Some(full) if !front.offer_to_watch(full.message()).await? => Err(full.into()),
        _ => front.play(entry).await,
    }
}

/// `prepare` gives the sitting its bots. Returns false if the player left before the game began.
pub async fn against_bots(
    front: &mut impl Frontend,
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
        let mut entry = context.sit(&server_ref, Role::Private).await?;
        prepare(&mut entry);
        front.play(entry).await?;
        let last_seen = pace::learn(context, &context.client(&server_ref)?).await;
        Ok(last_seen.is_none_or(|view| view.phase() != Phase::Waiting))
    };
    let played = play.await;
    server.stop().await;
    played
}

/// Shows the day, and plays its board if the player wants to.
pub async fn daily(
    front: &mut impl Frontend,
    context: &ClientContext,
    archive: Archive,
) -> Result<()> {
    let archive = archive.open(context).await?;
    let play = async {
        let mut daily = Daily::today(&archive.client).await?;
        while front.offer_daily(&daily, context).await? {
            let room = match daily.join(context.name().to_string()).await {
                // Midnight has passed since the day was shown, so the new one is offered in its place.
                Err(status) if reason(&status).as_deref() == Some("WRONG_DAY") => {
                    daily = Daily::today(&archive.client).await?;
                    continue;
                }
                joined => joined?,
            };
            context.remember_name();
            front
                .play(context.entry(room.clone(), Role::Entrant))
                .await?;
            daily = daily.after_playing().await?;
            if daily.today.result.is_some() {
                pace::learn(context, &room).await;
                // A room with a seat stays in the server's memory.
                _ = RoomRequest::Leave.send(&room).await;
            }
        }
        Ok(())
    };
    let played = play.await;
    archive.close().await;
    played
}

/// Digs in the world of a server, or in the player's own.
pub async fn world(
    front: &mut impl Frontend,
    context: &ClientContext,
    archive: Archive,
    at: Option<WorldCell>,
) -> Result<()> {
    let environment = context.environment();
    let role = match &archive {
        Archive::Server(server) => {
            Role::Guest(Invitation::by(environment.route.world_command(server)))
        }
        Archive::PrivateGames | Archive::HostedGames => Role::Private,
    };
    let notice = environment.notice.map(str::to_owned);
    let archive = archive.open(context).await?;
    let played = front
        .explore(
            &WorldEntry {
                client: archive.client.clone(),
                role,
                at,
                notice,
            },
            context,
        )
        .await;
    archive.close().await;
    played
}
