//! The ways into a game, for the screen and for line mode alike.

use anyhow::Result;
use sweepers_api::reason;
use sweepers_game::world::Spot;
use sweepers_game::{Options, Phase};

use crate::archive::Archive;
use crate::daily::Daily;
use crate::frontend::Frontend;
use crate::invitation::{Invitation, ssh_world_line, world_line};
use crate::pace;
use crate::person::{Person, Venue};
use crate::plan::RoomPlan;
use crate::platform::ServerPurpose;
use crate::request::RoomRequest;
use crate::sitting::{Role, Sitting};
use crate::trip::Trip;

/// Plays on somebody else's server, or if the room is full offers to watch.
pub async fn take_part(front: &mut impl Frontend, mut sitting: Sitting) -> Result<()> {
    match sitting.full.take() {
        Some(full) if !front.offer_to_watch(full.message()).await? => Err(full.into()),
        _ => front.play(sitting).await,
    }
}

/// `prepare` gives the sitting its bots. Returns false if the player left before the game began.
pub async fn against_bots(
    front: &mut impl Frontend,
    person: &Person,
    options: Options,
    prepare: impl FnOnce(&mut Sitting) + Send,
) -> Result<bool> {
    let server = person
        .platform
        .start_server(ServerPurpose::PrivateGames)
        .await?;
    let play = async {
        let plan = RoomPlan::random(Options {
            unlisted: true,
            ..options
        });
        let venue = person.create(&Venue::local(&*server), "", &plan).await?;
        let mut sitting = person.sit(&venue, Role::Private).await?;
        prepare(&mut sitting);
        front.play(sitting).await?;
        let last_seen = pace::learn(person, &person.client(&venue)?).await;
        Ok(last_seen.is_none_or(|view| view.phase() != Phase::Waiting))
    };
    let played = play.await;
    server.stop().await;
    played
}

/// Shows the day, and plays its board if the player wants to.
pub async fn daily(front: &mut impl Frontend, person: &Person, archive: Archive) -> Result<()> {
    let archive = archive.open(person).await?;
    let play = async {
        let mut daily = Daily::today(&archive.client).await?;
        while front.offer_daily(&daily, person).await? {
            let room = match daily.join(person.name().to_string()).await {
                // Midnight has passed since the day was shown, so the new one is offered in its place.
                Err(status) if reason(&status).as_deref() == Some("WRONG_DAY") => {
                    daily = Daily::today(&archive.client).await?;
                    continue;
                }
                joined => joined?,
            };
            person.remember_name();
            front
                .play(person.sitting(room.clone(), Role::Entrant))
                .await?;
            daily = daily.after_playing().await?;
            if daily.today.result.is_some() {
                pace::learn(person, &room).await;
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
    person: &Person,
    archive: Archive,
    at: Option<Spot>,
) -> Result<()> {
    let visitor = person.platform.confinement();
    let role = match (&archive, visitor) {
        (Archive::Server(server), Some(visitor)) => {
            let gateway = server.room().map_or(visitor.server.clone(), |it| {
                visitor.server.with_room(it.clone())
            });
            Role::Guest(Invitation::by(ssh_world_line(&gateway)))
        }
        (Archive::Server(server), None) => Role::Guest(Invitation::by(world_line(server))),
        _ => Role::Private,
    };
    let (archive, notice) = (
        archive.open(person).await?,
        visitor.and_then(|it| it.notice).map(str::to_owned),
    );
    let played = front
        .explore(
            &Trip {
                client: archive.client.clone(),
                role,
                at,
                notice,
            },
            person,
        )
        .await;
    archive.close().await;
    played
}
