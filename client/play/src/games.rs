//! The games that begin on a server of the player's own, for the screen and for line mode alike.

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use sweepers_api::{Code, Status, View, pb};
use sweepers_game::world::Spot;
use sweepers_game::{Options, Phase, RoomName, Source};

use crate::archive::Archive;
use crate::daily::Daily;
use crate::frontend::Frontend;
use crate::invitation::{Doors, Invitation, ssh_world_line, world_line};
use crate::pace;
use crate::person::{Person, Venue};
use crate::plan::RoomPlan;
use crate::platform::{LocalServer, ServerPurpose};
use crate::request::RoomRequest;
use crate::sitting::{Role, Sitting};
use crate::trip::Trip;

/// How long leaving a solo game waits to stop its clock.
const PAUSE_TIMEOUT: Duration = Duration::from_secs(1);

/// Plays on somebody else's server, or if the room is full offers to watch.
pub async fn take_part(front: &mut impl Frontend, mut sitting: Sitting) -> Result<()> {
    match sitting.full.take() {
        Some(full) if !front.offer_to_watch(full.message()).await? => Err(full.into()),
        _ => front.play(sitting).await,
    }
}

/// What to do about a solo game that was left in the middle.
#[derive(Clone, Copy, PartialEq)]
pub enum Unfinished {
    Ask,
    Resume,
    Ignore,
}

/// Plays alone. Without a `plan`, the front end asks for one.
pub async fn solo(
    front: &mut impl Frontend,
    person: &Person,
    plan: Option<RoomPlan>,
    unfinished: Unfinished,
) -> Result<()> {
    let server = person.platform.start_server(ServerPurpose::PrivateGames).await?;
    let played = solo_on(&*server, front, person, plan, unfinished).await;
    server.stop().await;
    played
}

async fn solo_on(
    server: &dyn LocalServer,
    front: &mut impl Frontend,
    person: &Person,
    plan: Option<RoomPlan>,
    unfinished: Unfinished,
) -> Result<()> {
    let old = if unfinished == Unfinished::Ignore { None } else { unfinished_solo(server, person).await };
    let resumed = match old {
        _ if unfinished == Unfinished::Resume => Some(old.context("there is no unfinished game")?.0),
        Some((venue, view)) => {
            // Looking at the game has started its clock again.
            RoomRequest::Pause(0).send(&person.client(&venue)?).await?;
            let Some(resumes) = front.offer_to_resume(&view).await? else { return Ok(()) };
            resumes.then_some(venue)
        }
        None => None,
    };
    let venue = match (resumed, plan) {
        (Some(venue), _) => {
            RoomRequest::Resume(0).send(&person.client(&venue)?).await?;
            venue
        }
        (None, Some(plan)) => new_solo(server, person, &plan).await?,
        (None, None) => {
            let Some(options) = front.ask_for_solo(person).await? else { return Ok(()) };
            new_solo(server, person, &RoomPlan::random(options)).await?
        }
    };
    let played = front.play(sit_privately(server, person, &venue).await?).await;
    pace::learn(person, &person.client(&venue)?).await;
    // A visitor's server runs on without them, and so would the clock.
    if person.platform.confinement().is_some() {
        _ = tokio::time::timeout(PAUSE_TIMEOUT, RoomRequest::Pause(0).send(&person.client(&venue)?)).await;
    }
    played
}

async fn unfinished_solo(server: &dyn LocalServer, person: &Person) -> Option<(Venue, View)> {
    let venue = Venue::local(server).in_room(server.solo_room()?);
    let (client, mut view) = (person.client(&venue).ok()?, View::default());
    view.apply(client.look().await.ok()?, 0).ok()?;
    (view.phase().is_under_way() && view.me().is_some()).then_some((venue, view))
}

async fn new_solo(server: &dyn LocalServer, person: &Person, plan: &RoomPlan) -> Result<Venue> {
    let venue = person.create(&Venue::local(server), "", plan).await?;
    venue.address.room().into_iter().for_each(|room| server.set_solo_room(room));
    Ok(venue)
}

async fn sit_privately(server: &dyn LocalServer, person: &Person, venue: &Venue) -> Result<Sitting> {
    let mut sitting = person.sit(venue, Role::Private).await?;
    if server.is_spare() {
        sitting.notice =
            Some("Another local game is running, so this one's scores are kept apart.".to_owned());
    }
    Ok(sitting)
}

/// `prepare` gives the sitting its bots. Returns false if the player left before the game began.
pub async fn against_bots(
    front: &mut impl Frontend,
    person: &Person,
    options: Options,
    prepare: impl FnOnce(&mut Sitting) + Send,
) -> Result<bool> {
    let server = person.platform.start_server(ServerPurpose::PrivateGames).await?;
    let play = async {
        let plan = RoomPlan::random(Options { unlisted: true, ..options });
        let venue = person.create(&Venue::local(&*server), "", &plan).await?;
        let mut sitting = sit_privately(&*server, person, &venue).await?;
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
        let mut daily = Daily::fetch(&archive.client, false).await?;
        while front.offer_daily(&daily, person).await? {
            let room = daily.join(person.name().to_string()).await?;
            person.remember_name();
            front.play(person.sitting(room.clone(), Role::Entrant)).await?;
            daily = Daily::fetch(&archive.client, true).await?;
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
        (Archive::Server(_), Some(visitor)) => Role::Guest(Invitation::by(ssh_world_line(&visitor.server))),
        (Archive::Server(server), None) => Role::Guest(Invitation::by(world_line(server))),
        _ => Role::Private,
    };
    let (archive, notice) =
        (archive.open(person).await?, visitor.and_then(|it| it.notice).map(str::to_owned));
    let played = front.explore(&Trip { client: archive.client.clone(), role, at, notice }, person).await;
    archive.close().await;
    played
}

/// Digs in the world of a server that this client runs for friends.
pub async fn host_world(front: &mut impl Frontend, person: &Person, doors: Doors) -> Result<()> {
    let server = person.platform.start_server(ServerPurpose::Friends(doors)).await?;
    let play = async {
        let entrance = server.entrance().context("this server is not for friends")?;
        let role = Role::Hosting(entrance.invitation_to_world(), entrance.exposure());
        let notice = entrance.ssh_failure.map(|why| format!("There is no SSH: {why}."));
        front
            .explore(
                &Trip { client: person.client(&Venue::local(&*server))?, role, at: None, notice },
                person,
            )
            .await
    };
    let played = play.await;
    server.stop().await;
    played
}

/// A game for friends, on a server that this client runs.
pub struct Party {
    pub room: RoomName,
    pub doors: Doors,
    pub plan: RoomPlan,
    /// Whether a room that exists takes these rules too.
    pub changes_rules: bool,
}

impl Party {
    pub const USUAL_ROOM: &str = "party";

    pub async fn host(&self, front: &mut impl Frontend, person: &Person) -> Result<()> {
        let is_open = !self.plan.options.refereed && self.plan.invited.is_empty();
        ensure!(is_open, "a host has a seat, and friends have no tags here yet; use `create` on a server");
        ensure!(!self.room.is_lobby(), "the lobby has no host; choose another --room");
        let server = person.platform.start_server(ServerPurpose::Friends(self.doors.clone())).await?;
        let play = async {
            let entrance = server.entrance().context("this server is not for friends")?;
            let role = Role::Hosting(entrance.invitation(&self.room), entrance.exposure());
            let mut sitting = self.sit(&*server, person, role).await?;
            if let Some(why) = entrance.ssh_failure {
                let rest = sitting.notice.unwrap_or_default();
                sitting.notice = Some(format!("There is no SSH: {why}. {rest}").trim_end().to_owned());
            }
            front.play(sitting).await
        };
        let played = play.await;
        server.stop().await;
        played
    }

    /// Sits down in the room, which is made unless it exists.
    async fn sit(&self, server: &dyn LocalServer, person: &Person, role: Role) -> Result<Sitting> {
        let Self { room, plan, .. } = self;
        let venue = Venue::local(server).in_room(room.clone());
        match person.create(&venue, room.as_str(), plan).await {
            Err(error)
                if error.downcast_ref().is_some_and(|it: &Status| it.code() == Code::AlreadyExists) => {}
            created => return person.sit(&created?, role).await,
        }
        if plan.source != Source::Random {
            bail!("the room \"{room}\" exists, and a seed or a board needs a new one; choose another --room");
        }
        let mut sitting = person.sit(&venue, role).await?;
        let mut notice = "Your room is back as you left it.";
        if self.changes_rules {
            let update = pb::UpdateRoomRequest { settings: Some(plan.options.into()), ..Default::default() };
            notice = match sitting.client.call(update).await?.snapshot.and_then(|room| room.next_settings) {
                Some(_) => "Your room is back, mid-game. The new rules apply from the next stage.",
                None => "Your room is back, with the rules that you have chosen.",
            };
        }
        sitting.notice = Some(notice.to_owned());
        Ok(sitting)
    }
}
