//! The bots that one client seats and runs.

mod bot;
pub mod pace;
pub mod skill;

use std::sync::Arc;
use std::time::Duration;

use sha2::{Digest, Sha256};
use sweepers_api::{Client, Status, pb, reason};
use sweepers_game::world::WorldCell;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, watch};
use tokio::task::JoinSet;
use tokio::time::timeout;

use crate::bots::bot::Bot;
use crate::bots::skill::Skill;
use crate::platform::Platform;
use crate::platform::compute::Compute;
use crate::retry::Retry;
use crate::world::{self, WorldSession};

/// The most that one client runs.
pub const MAX_BOTS: u32 = 200;
/// How long a client that stops waits for its bots to leave.
const FAREWELL: Duration = Duration::from_secs(2);

/// Limits that bots count against, each with what to say when it is reached. Clones share them.
#[derive(Clone, Default)]
pub struct BotAllowance(Vec<(Arc<Semaphore>, String)>);

impl BotAllowance {
    /// The same limits, and one more.
    pub fn and(mut self, places: Arc<Semaphore>, when_full: String) -> Self {
        self.0.insert(0, (places, when_full));
        self
    }

    fn admit(&self) -> Result<Vec<OwnedSemaphorePermit>, Status> {
        let take = |(places, when_full): &(Arc<Semaphore>, String)| {
            places
                .clone()
                .try_acquire_owned()
                .map_err(|_| Status::resource_exhausted(when_full))
        };
        self.0.iter().map(take).collect()
    }
}

/// The bots that this client runs. They stop with it.
#[derive(Default)]
pub struct Bots {
    seats: Vec<Client>,
    ids: Vec<u32>,
    hurried: watch::Sender<u32>,
    playing: JoinSet<Status>,
    /// Their room stops with this client too, and they come back with it.
    keep_seats: bool,
    allowance: BotAllowance,
    compute: Compute,
}

impl Bots {
    pub fn on(platform: &dyn Platform) -> Self {
        Self {
            allowance: platform.environment().bots.clone(),
            compute: platform.environment().compute.clone(),
            ..Self::default()
        }
    }

    fn admit(&self) -> Result<Vec<OwnedSemaphorePermit>, Status> {
        if self.playing.len() >= MAX_BOTS as usize {
            return Err(Status::resource_exhausted(format!(
                "one client runs at most {MAX_BOTS} bots"
            )));
        }
        self.allowance.admit()
    }

    /// Sends one more into the world of `server`, and returns its name.
    pub async fn add_digger(
        &mut self,
        server: &Client,
        skill: Skill,
        at: Option<WorldCell>,
    ) -> Result<String, Status> {
        let (places, name) = (self.admit()?, bot_name(skill, self.playing.len() + 1));
        let request = pb::JoinWorldRequest {
            name: name.clone(),
            bot: true,
        };
        let session =
            WorldSession::enter(&bot_of(server, &name), &Retry::default(), request, at).await?;
        self.playing.spawn(async move {
            let _places = places;
            let Err(status) = world::dig_on(session, skill).await;
            status
        });
        Ok(name)
    }

    /// Seats one more in `room`, and returns its name.
    pub async fn add(&mut self, room: &Client, skill: Skill) -> Result<String, Status> {
        let places = self.admit()?;
        let mut taken: Vec<_> = room
            .look()
            .await?
            .players
            .into_iter()
            .map(|player| player.name.to_lowercase())
            .collect();
        for _ in 0..20 {
            let mut names = (1..=taken.len() + 1).map(|number| bot_name(skill, number));
            let name = names.find(|name| !taken.contains(name)).unwrap_or_default();
            let (mut client, join) = (
                bot_of(room, &name),
                pb::JoinRequest {
                    name: name.clone(),
                    bot: true,
                    ..Default::default()
                },
            );
            match Retry::default().call(&client, join).await {
                Err(status)
                    if matches!(reason(&status).as_deref(), Some("NAME_TAKEN" | "REMOVED")) =>
                {
                    taken.push(name)
                }
                Err(status) => return Err(status),
                Ok(seat) => {
                    client = client.with_token(Some(seat.token));
                    self.run(client, seat.snapshot.unwrap_or_default().you, skill, places);
                    return Ok(name);
                }
            }
        }
        Err(Status::already_exists("no free name was found for a bot"))
    }

    /// The bots of a room that this client hosts, with those that it had the last time.
    pub async fn hosted(room: &Client) -> Self {
        let mut bots = Self {
            keep_seats: true,
            ..Self::default()
        };
        _ = bots.adopt(room).await;
        bots
    }

    async fn adopt(&mut self, room: &Client) -> Result<(), Status> {
        let players = room.look().await?.players;
        for seat in players
            .iter()
            .filter(|seat| seat.bot && room.token().is_some())
            .take(MAX_BOTS as usize)
        {
            let client = bot_of(room, &seat.name);
            if let Ok(skill) = seat.name.split('-').next().unwrap_or_default().parse()
                && client.look().await?.you == seat.id
            {
                self.run(client, seat.id, skill, self.allowance.admit()?);
            }
        }
        Ok(())
    }

    fn run(&mut self, client: Client, id: u32, skill: Skill, places: Vec<OwnedSemaphorePermit>) {
        self.seats.push(client.clone());
        self.ids.push(id);
        let bot = Bot::new(
            client,
            skill,
            self.compute.clone(),
            self.hurried.subscribe(),
        );
        self.playing.spawn(async move {
            let _places = places;
            bot.run().await
        });
    }

    /// Their players' ids.
    pub fn ids(&self) -> &[u32] {
        &self.ids
    }

    /// Has them play the rest of this stage at once.
    pub fn hurry(&self, stage: u32) {
        self.hurried.send_replace(stage);
    }

    /// Waits for all of them to stop, and returns why the last one did.
    pub async fn finished(&mut self) -> Option<Status> {
        let mut last = None;
        while let Some(stopped) = self.playing.join_next().await {
            last = stopped.ok();
        }
        last
    }

    /// Stops them, and gives up their seats unless they are [`Bots::hosted`].
    pub async fn dismiss(mut self) {
        self.playing.abort_all();
        if self.keep_seats {
            return;
        }
        let leaving = self
            .seats
            .into_iter()
            .map(async |seat| _ = seat.call(pb::LeaveRequest::default()).await);
        _ = timeout(FAREWELL, leaving.collect::<JoinSet<_>>().join_all()).await;
    }
}

fn bot_name(skill: Skill, number: usize) -> String {
    if number == 1 {
        skill.to_string()
    } else {
        format!("{skill}-{number}")
    }
}

/// A bot's token follows from its owner's and its name, so it need not be stored.
fn bot_of(owner: &Client, name: &str) -> Client {
    owner.with_token(
        owner
            .token()
            .map(|token| hex::encode(Sha256::digest(format!("{token} {name}")))),
    )
}
