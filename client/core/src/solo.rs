//! A game alone: going on with an unfinished one, or giving that up for a new one.

use std::time::Duration;

use anyhow::{Context, Result};
use sweepers_api::{Code, View};
use sweepers_game::RoomName;
use tokio::time::timeout;

use crate::frontend::Frontend;
use crate::pace;
use crate::person::{Person, Venue};
use crate::plan::RoomPlan;
use crate::platform::{Claim, LocalServer, ServerPurpose};
use crate::request::RoomRequest;
use crate::sitting::Role;

/// How long leaving a game waits to stop its clock.
const PAUSE_TIMEOUT: Duration = Duration::from_secs(1);

/// What to do about a game that was left in the middle.
#[derive(Clone, Copy, PartialEq)]
pub enum Unfinished {
    Ask,
    Resume,
    GiveUp,
}

/// A game that no other window may resume or give up.
struct SoloGame {
    room: RoomName,
    venue: Venue,
    _claim: Option<Claim>,
}

/// Plays alone. Without a `plan`, the front end asks for one.
pub async fn play(
    front: &mut impl Frontend,
    person: &Person,
    plan: Option<RoomPlan>,
    unfinished: Unfinished,
) -> Result<()> {
    let server = person
        .platform
        .start_server(ServerPurpose::PrivateGames)
        .await?;
    let played = match choose_game(&*server, front, person, plan, unfinished).await {
        Ok(Some(game)) => play_game(&*server, front, person, &game).await,
        other => other.map(drop),
    };
    server.stop().await;
    played
}

/// `None` if the player wants no game after all.
async fn choose_game(
    server: &dyn LocalServer,
    front: &mut impl Frontend,
    person: &Person,
    plan: Option<RoomPlan>,
    unfinished: Unfinished,
) -> Result<Option<SoloGame>> {
    let old = find_unfinished(server, person).await?;
    let resumes = match (unfinished, &old) {
        (Unfinished::Resume, _) => true,
        (Unfinished::Ask, Some((game, view))) => {
            // The clock runs if the game's last window was killed.
            RoomRequest::Pause(0)
                .send(&person.client(&game.venue)?)
                .await?;
            let Some(resumes) = front.offer_to_resume(view).await? else {
                return Ok(None);
            };
            resumes
        }
        (Unfinished::Ask, None) | (Unfinished::GiveUp, _) => false,
    };
    if resumes {
        let (game, _) = old.context("there is no unfinished game, or another window shows it")?;
        RoomRequest::Resume(0)
            .send(&person.client(&game.venue)?)
            .await?;
        return Ok(Some(game));
    }

    let plan = match plan {
        Some(plan) => plan,
        None => match front.ask_for_solo(person).await? {
            Some(options) => RoomPlan::random(options),
            None => return Ok(None),
        },
    };
    let venue = person.create(&Venue::local(server), "", &plan).await?;
    let room = venue
        .address
        .room()
        .context("the new game has no room")?
        .clone();
    let game = SoloGame {
        _claim: server.claim_solo_room(&room),
        room,
        venue,
    };
    // Only now, so that rules which the server refuses cost no game.
    if let Some((old, _)) = old {
        RoomRequest::Leave.send(&person.client(&old.venue)?).await?;
        server.forget_solo_room(&old.room);
    }
    Ok(Some(game))
}

/// The latest game that is under way, and that no other window shows.
async fn find_unfinished(
    server: &dyn LocalServer,
    person: &Person,
) -> Result<Option<(SoloGame, View)>> {
    for room in server.solo_rooms() {
        let Some(claim) = server.claim_solo_room(&room) else {
            continue;
        };
        let venue = Venue::local(server).in_room(room.clone());
        let mut view = View::default();
        match person.client(&venue)?.look().await {
            Ok(snapshot) => view.apply(snapshot, 0)?,
            Err(status) if status.code() == Code::NotFound => {}
            Err(status) => return Err(status.into()),
        }
        if view.phase().is_under_way() && view.me().is_some() {
            return Ok(Some((
                SoloGame {
                    room,
                    venue,
                    _claim: Some(claim),
                },
                view,
            )));
        }
        server.forget_solo_room(&room);
    }
    Ok(None)
}

async fn play_game(
    server: &dyn LocalServer,
    front: &mut impl Frontend,
    person: &Person,
    game: &SoloGame,
) -> Result<()> {
    let mut sitting = person.sit(&game.venue, Role::Private).await?;
    sitting.notice = server.warning().or(sitting.notice);
    let client = sitting.client.clone();
    let played = front.play(sitting).await;
    // The server runs on without this window, and so would the clock.
    _ = timeout(PAUSE_TIMEOUT, RoomRequest::Pause(0).send(&client)).await;
    pace::learn(person, &client).await;
    played
}
