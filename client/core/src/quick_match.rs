//! Rated races against whoever else is searching.

use std::time::Duration;

use anyhow::Result;
use sweepers_api::{Address, Client, pb};
use sweepers_game::{Mode, Options, Preset, RoomName};
use tokio::time::timeout;

use crate::frontend::{Frontend, Parting, Waited};
use crate::person::Person;
use crate::request::RoomRequest;
use crate::search::Search;
use crate::sitting::Role;
use crate::{games, pace};

const LEAVE_TIMEOUT: Duration = Duration::from_secs(2);

/// Searches and races until the player has had enough.
pub async fn play(front: &mut impl Frontend, person: &Person, server: &Address) -> Result<()> {
    let client = person.client(&server.clone().into())?;
    while let Some((room, was_practising)) = find(front, person, &client).await? {
        person.remember_server(server);
        let mut sitting = person.sitting(client.in_room(room), Role::Entrant);
        sitting.notice =
            was_practising.then(|| "Somebody has come, so the bot steps aside.".to_owned());
        let room = sitting.client.clone();
        let parting = match front.attend(sitting).await {
            Ok(parting) => parting,
            Err(error) => {
                _ = timeout(LEAVE_TIMEOUT, leave_unless_dealt(&room)).await;
                return Err(error);
            }
        };
        pace::learn(person, &room).await;
        _ = timeout(LEAVE_TIMEOUT, RoomRequest::Leave.send(&room)).await;
        if parting == Parting::Done {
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
    person: &Person,
    client: &Client,
) -> Result<Option<(RoomName, bool)>> {
    let (mut search, mut waited) = (
        Search::begin(client.clone(), person.name().to_string()),
        Waited::ToTheEnd,
    );
    loop {
        if let Some(outcome) = search.outcome() {
            return Ok(Some((outcome?, waited == Waited::Practises)));
        }
        let bot = pace::matching_bot(person);
        waited = front.wait_for_opponent(&mut search, bot).await?;
        match waited {
            Waited::ToTheEnd => {}
            // Giving up just as an opponent is found would lose the race.
            Waited::GaveUp if matches!(search.outcome(), Some(Ok(_))) => {}
            Waited::GaveUp => return Ok(None),
            Waited::Practises => {
                let (race, summons) = (
                    Options {
                        mode: Mode::Race,
                        ..Options::default()
                    },
                    search.summons(),
                );
                games::against_bots(front, person, race.on(Preset::INTERMEDIATE), |sitting| {
                    (sitting.bots, sitting.summons) = (vec![bot], Some(summons));
                    sitting.notice =
                        Some("This race is not rated. The search goes on meanwhile.".to_owned());
                })
                .await?;
            }
        }
    }
}
