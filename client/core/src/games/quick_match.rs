//! Quick match: rated races against another player who is searching on the same server.

use anyhow::Result;
use sweepers_api::{Address, Client, pb};
use sweepers_game::{Mode, Options, Preset, RoomName};
use tokio::time::timeout;

use crate::bots::pace;
use crate::context::ClientContext;
use crate::frontend::{Frontend, RoomExit, SearchWait};
use crate::games::search::{MatchFound, Search};
use crate::games::{self, LEAVE_TIMEOUT};
use crate::room::entry::Role;
use crate::room::request::RoomRequest;
use sweepers_game::Skill;

/// Searches for an opponent and races them, for as long as the player asks for another race.
pub async fn play(
    frontend: &mut impl Frontend,
    context: &ClientContext,
    server: &Address,
) -> Result<()> {
    let client = context.client(&server.clone().into())?;
    while let Some(race) = find_race(frontend, context, &client).await? {
        context.remember_server(server);
        let mut entry = context.entry(client.in_room(race.room), Role::Entrant);
        if race.interrupted_practice {
            entry.notice =
                Some("An opponent was found, so the race against the bot has ended.".to_owned());
        }
        let room = entry.client.clone();
        let exit = match frontend.show_room(entry).await {
            Ok(exit) => exit,
            Err(error) => {
                _ = timeout(LEAVE_TIMEOUT, leave_if_in_countdown(&room)).await;
                return Err(error);
            }
        };
        pace::learn(context, &room).await;
        _ = timeout(LEAVE_TIMEOUT, RoomRequest::Leave.send(&room)).await;
        if exit == RoomExit::Done {
            break;
        }
    }
    Ok(())
}

/// Gives up the seat after an error, but only if the race has not begun. A player who is cut off
/// during the race keeps their seat, and returns to it by searching again.
async fn leave_if_in_countdown(room: &Client) {
    if let Ok(snapshot) = room.look().await
        && let Some(progress) = snapshot.progress
        && progress.phase() == pb::Phase::Countdown
    {
        _ = RoomRequest::Leave.send(room).await;
    }
}

struct FoundRace {
    room: RoomName,
    /// Whether the player was racing a bot when the opponent was found.
    interrupted_practice: bool,
}

/// Searches for an opponent. Returns `None` if the player gives up.
async fn find_race(
    frontend: &mut impl Frontend,
    context: &ClientContext,
    client: &Client,
) -> Result<Option<FoundRace>> {
    let mut search = Search::start(client.clone(), context.name().to_string());
    let mut was_practising = false;
    loop {
        if let Some(outcome) = search.outcome() {
            return Ok(Some(FoundRace {
                room: outcome?,
                interrupted_practice: was_practising,
            }));
        }
        let bot = pace::matching_bot(context);
        let wait = frontend.wait_for_opponent(&mut search, bot).await?;
        was_practising = wait == SearchWait::Practises;
        match wait {
            SearchWait::ToTheEnd => {}
            // If an opponent was found at the same moment, giving up would forfeit the race.
            SearchWait::GaveUp if matches!(search.outcome(), Some(Ok(_))) => {}
            SearchWait::GaveUp => return Ok(None),
            SearchWait::Practises => race_bot(frontend, context, bot, search.match_found()).await?,
        }
    }
}

/// Plays unrated races against a bot until the player leaves or the search ends.
async fn race_bot(
    frontend: &mut impl Frontend,
    context: &ClientContext,
    bot: Skill,
    match_found: MatchFound,
) -> Result<()> {
    let race = Options {
        mode: Mode::Race,
        ..Options::default()
    };
    games::against_bots(frontend, context, race.on(Preset::INTERMEDIATE), |entry| {
        entry.bots = vec![bot];
        entry.match_found = Some(match_found);
        entry.notice =
            Some("This race is not rated. The search for an opponent continues.".to_owned());
    })
    .await?;
    Ok(())
}
