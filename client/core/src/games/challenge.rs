//! Challenges: a race against one friend now, or a solo win that a friend tries to beat later.

use anyhow::{Context, Result};
use sweepers_api::{Address, Client, pb};
use sweepers_game::{Mode, Options, RoomName};

use crate::context::ClientContext;
use crate::platform::Environment;
use crate::records::lists;
use crate::room::entry::{Role, RoomEntry};
use crate::room::invitation::Invitation;
use crate::room::plan::RoomPlan;

pub const NEEDS_A_SERVER: &str =
    "a challenge needs a game on a server, and this one is on your own machine";

/// Whether a friend could reach the server on which the player has this `role`.
pub fn is_reachable(role: &Role, environment: &Environment) -> bool {
    match role {
        Role::Private => environment.route.only_server().is_some(),
        Role::Guest(_) => true,
        _ => false,
    }
}

/// Makes a room for two, whose race starts when the friend arrives.
pub async fn open_race(context: &ClientContext, server: &Address) -> Result<RoomEntry> {
    let plan = RoomPlan::random(Options {
        max_players: 2,
        unlisted: true,
        wait_for_host: false,
        ..Options::suggested(Mode::Race)
    });
    let created = context.create(&server.clone().into(), "", &plan).await?;
    context.join_remote(&created.address).await
}

/// The invitation to beat the solo win whose replay has the given id. It fails, with the server's
/// reason, if that game cannot be a challenge.
pub async fn invitation(
    context: &ClientContext,
    client: &Client,
    replay_id: &str,
) -> Result<Invitation> {
    let request = pb::GetChallengeRequest {
        replay_id: replay_id.to_owned(),
    };
    context.retry.call(client, request).await?;
    let address = client.address().with_room(RoomName::new(replay_id)?);
    let environment = context.environment();
    let page = environment.page_address(&address);
    let link = page.map(|page| format!("{}/challenge/{replay_id}", page.page_url()));
    Ok(Invitation::by(environment.route.challenge_command(&address)).with_link(link))
}

/// The [`invitation`] to the game that has just been won in `room`.
pub async fn invitation_to_last_game(context: &ClientContext, room: &Client) -> Result<Invitation> {
    let replays = lists::replays(room, "", String::new()).await?.replays;
    let last = replays.first().context("this game has no replay")?;
    invitation(context, room, &last.id).await
}

/// Seats the player at the board of the solo win whose replay has the given id.
pub async fn accept(
    context: &ClientContext,
    client: &Client,
    replay_id: &str,
) -> Result<RoomEntry> {
    let request = pb::AcceptChallengeRequest {
        replay_id: replay_id.to_owned(),
        name: context.name().to_string(),
    };
    let room = context.retry.call(client, request).await?.room;
    context.remember_server(client.address());
    Ok(context.entry(client.in_room(RoomName::new(&room)?), Role::Entrant))
}
