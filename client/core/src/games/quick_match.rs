//! Rated races against whoever else is searching.

use std::time::Duration;

use anyhow::Result;
use sweepers_api::{Address, Client, pb};
use sweepers_game::{Mode, Options, Preset, RoomName};
use tokio::time::timeout;

use crate::bots::pace;
use crate::context::ClientContext;
use crate::frontend::{Frontend, RoomExit, SearchWait};
use crate::games;
use crate::games::search::Search;
use crate::room::entry::Role;
use crate::room::request::RoomRequest;

const LEAVE_TIMEOUT: Duration = Duration::from_secs(2);

/// Searches and races until the player has had enough.
pub async fn play(
    front: &mut impl Frontend,
    context: &ClientContext,
    server: &Address,
) -> Result<()> {
    let client = context.client(&server.clone().into())?;
    while let Some((room, was_practising)) = find(front, context, &client).await? {
        context.remember_server(server);
        let mut entry = context.entry(client.in_room(room), Role::Entrant);
        entry.notice =
            was_practising.then(|| "Somebody has come, so the bot steps aside.".to_owned());
        let room = entry.client.clone();
        let parting = match front.attend(entry).await {
            Ok(parting) => parting,
            Err(error) => {
                _ = timeout(LEAVE_TIMEOUT, leave_unless_dealt(&room)).await;
                return Err(error);
            }
        };
        pace::learn(context, &room).await;
        _ = timeout(LEAVE_TIMEOUT, RoomRequest::Leave.send(&room)).await;
        if parting == RoomExit::Done {
            break;
        }
    }
    Ok(())
}

/// Somebody who is cut off in the race keeps their seat, and comes back to it by searching.
async fn leave_unless_dealt(room: &Client) {
    if room.look().await.is_ok_and(|it| {
        it.progress
            .is_some_and(|it| it.phase() == pb::Phase::Countdown)
    }) {
        _ = RoomRequest::Leave.send(room).await;
    }
}

/// The race, and whether it has cut a game with a bot short. `None` if they gave up.
async fn find(
    front: &mut impl Frontend,
    context: &ClientContext,
    client: &Client,
) -> Result<Option<(RoomName, bool)>> {
    let (mut search, mut waited) = (
        Search::begin(client.clone(), context.name().to_string()),
        SearchWait::ToTheEnd,
    );
    loop {
        if let Some(outcome) = search.outcome() {
            return Ok(Some((outcome?, waited == SearchWait::Practises)));
        }
        let bot = pace::matching_bot(context);
        waited = front.wait_for_opponent(&mut search, bot).await?;
        match waited {
            SearchWait::ToTheEnd => {}
            // Giving up just as an opponent is found would lose the race.
            SearchWait::GaveUp if matches!(search.outcome(), Some(Ok(_))) => {}
            SearchWait::GaveUp => return Ok(None),
            SearchWait::Practises => {
                let (race, match_found) = (
                    Options {
                        mode: Mode::Race,
                        ..Options::default()
                    },
                    search.match_found(),
                );
                games::against_bots(front, context, race.on(Preset::INTERMEDIATE), |entry| {
                    (entry.bots, entry.match_found) = (vec![bot], Some(match_found));
                    entry.notice =
                        Some("This race is not rated. The search goes on meanwhile.".to_owned());
                })
                .await?;
            }
        }
    }
}
