//! Solo games: resuming an unfinished one, or giving it up and starting a new one.

use std::time::Duration;

use anyhow::{Context, Result};
use sweepers_api::{Code, View, pb};
use sweepers_game::{RoomName, Settings};
use tokio::time::timeout;

use crate::bots::pace;
use crate::context::{ClientContext, ServerRef};
use crate::frontend::Frontend;
use crate::platform::{InUseGuard, LocalServer, ServerPurpose};
use crate::room::entry::Role;
use crate::room::plan::RoomPlan;
use crate::room::request::RoomRequest;

/// How long to wait for the server to pause the game when the player leaves.
const PAUSE_TIMEOUT: Duration = Duration::from_secs(1);

/// What to do about a game that was left in the middle.
#[derive(Clone, Copy, PartialEq)]
pub enum Unfinished {
    Ask,
    /// Asks about a game with the rules of the new one, and leaves any other for later.
    AskIfSameRules,
    Resume,
    GiveUp,
}

/// A solo game that this window has claimed, so that no other window resumes it or gives it up.
struct SoloGame {
    room: RoomName,
    server_ref: ServerRef,
    _claim: Option<InUseGuard>,
}

/// Plays a solo game. If a new game is needed and there is no `plan`, the frontend asks for the
/// rules.
pub async fn play(
    frontend: &mut impl Frontend,
    context: &ClientContext,
    plan: Option<RoomPlan>,
    unfinished: Unfinished,
) -> Result<()> {
    let server = context
        .platform
        .start_server(ServerPurpose::PrivateGames)
        .await?;
    let played = match choose_game(&*server, frontend, context, plan, unfinished).await {
        Ok(Some(game)) => play_game(&*server, frontend, context, &game).await,
        other => other.map(drop),
    };
    server.stop().await;
    played
}

/// Resumes the unfinished game or creates a new one. Returns `None` if the player cancels.
async fn choose_game(
    server: &dyn LocalServer,
    frontend: &mut impl Frontend,
    context: &ClientContext,
    plan: Option<RoomPlan>,
    unfinished: Unfinished,
) -> Result<Option<SoloGame>> {
    let wanted_rules = match (&plan, unfinished) {
        (Some(plan), Unfinished::AskIfSameRules) => {
            Some((&Settings::new(plan.options, &plan.source)?).into())
        }
        _ => None,
    };
    let old = find_unfinished(server, context, wanted_rules).await?;
    let resumes = match (unfinished, &old) {
        (Unfinished::Resume, _) => true,
        (Unfinished::Ask | Unfinished::AskIfSameRules, Some((game, view))) => {
            // If the game's last window was killed, its clock is still running.
            RoomRequest::Pause(0)
                .send(&context.client(&game.server_ref)?)
                .await?;
            let Some(resumes) = frontend.offer_to_resume(view).await? else {
                return Ok(None);
            };
            resumes
        }
        (Unfinished::Ask | Unfinished::AskIfSameRules, None) | (Unfinished::GiveUp, _) => false,
    };
    if resumes {
        let (game, _) = old.context("there is no unfinished game, or another window shows it")?;
        RoomRequest::Resume(0)
            .send(&context.client(&game.server_ref)?)
            .await?;
        return Ok(Some(game));
    }

    let plan = match plan {
        Some(plan) => plan,
        None => match frontend.ask_for_solo(context).await? {
            Some(options) => RoomPlan::random(options),
            None => return Ok(None),
        },
    };
    let server_ref = context.create(&ServerRef::local(server), "", &plan).await?;
    let room = server_ref
        .address
        .room()
        .context("the new game has no room")?
        .clone();
    let game = SoloGame {
        _claim: server.claim_solo_room(&room),
        room,
        server_ref,
    };
    // The old game is given up last, so that it survives if the server refuses the new rules.
    if let Some((old, _)) = old {
        RoomRequest::Leave
            .send(&context.client(&old.server_ref)?)
            .await?;
        server.forget_solo_room(&old.room);
    }
    Ok(Some(game))
}

/// Claims the latest game that is under way and that no other window shows, among those with
/// `wanted_rules` if they are given. Games that turn out to
/// be over are taken off the server's list on the way.
async fn find_unfinished(
    server: &dyn LocalServer,
    context: &ClientContext,
    wanted_rules: Option<pb::Settings>,
) -> Result<Option<(SoloGame, View)>> {
    for room in server.solo_rooms() {
        let Some(claim) = server.claim_solo_room(&room) else {
            continue;
        };
        let server_ref = ServerRef::local(server).in_room(room.clone());
        let mut view = View::default();
        match context.client(&server_ref)?.look().await {
            Ok(snapshot) => view.apply(snapshot, 0)?,
            Err(status) if status.code() == Code::NotFound => {}
            Err(status) => return Err(status.into()),
        }
        if !view.phase().is_under_way() || view.me().is_none() {
            server.forget_solo_room(&room);
        } else if wanted_rules.is_none_or(|rules| rules == view.settings()) {
            let game = SoloGame {
                room,
                server_ref,
                _claim: Some(claim),
            };
            return Ok(Some((game, view)));
        }
    }
    Ok(None)
}

async fn play_game(
    server: &dyn LocalServer,
    frontend: &mut impl Frontend,
    context: &ClientContext,
    game: &SoloGame,
) -> Result<()> {
    let mut entry = context.take_seat(&game.server_ref, Role::Private).await?;
    entry.notice = server.warning().or(entry.notice);
    let client = entry.client.clone();
    let played = frontend.play(entry).await;
    // The local server outlives this window, so the clock would keep running unless paused.
    _ = timeout(PAUSE_TIMEOUT, RoomRequest::Pause(0).send(&client)).await;
    pace::learn(context, &client).await;
    played
}
