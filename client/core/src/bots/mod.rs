//! The bots that one client runs, in a room or in the world. Each is a task with a token of its
//! own.

mod allowance;
mod bot;
pub mod pace;
pub mod skill;

use std::time::Duration;

use sha2::{Digest, Sha256};
use sweepers_api::{Client, Status, pb, reason};
use sweepers_game::world::WorldCell;
use tokio::sync::{OwnedSemaphorePermit, watch};
use tokio::task::JoinSet;
use tokio::time::timeout;

pub use allowance::BotAllowance;

use crate::bots::bot::Bot;
use crate::bots::skill::Skill;
use crate::platform::Platform;
use crate::platform::compute::Compute;
use crate::retry::Retry;
use crate::world::{self, WorldSession};

/// The most bots that one client runs.
pub const MAX_BOTS: u32 = 200;
/// How long [`Bots::dismiss`] waits for the bots to give up their seats.
const LEAVE_TIMEOUT: Duration = Duration::from_secs(2);
/// How many names a bot tries before it gives up joining a room.
const MAX_NAME_ATTEMPTS: usize = 20;

/// A set of running bots. Dropping it stops them.
#[derive(Default)]
pub struct Bots {
    /// The connection of each bot that has a seat in a room.
    clients: Vec<Client>,
    ids: Vec<u32>,
    hurried_stage: watch::Sender<u32>,
    tasks: JoinSet<Status>,
    /// Whether the bots keep their seats when they are dismissed. They do in a hosted room, which
    /// stops with this client, so that they are back when it is hosted again.
    keep_seats: bool,
    allowance: BotAllowance,
    compute: Compute,
}

impl Bots {
    /// Creates an empty set, which is subject to the limits of `platform`.
    pub fn on(platform: &dyn Platform) -> Self {
        Self {
            allowance: platform.environment().bots.clone(),
            compute: platform.environment().compute.clone(),
            ..Self::default()
        }
    }

    /// Checks that one more bot may run, and returns the permits that it must hold.
    fn acquire_permits(&self) -> Result<Vec<OwnedSemaphorePermit>, Status> {
        if self.tasks.len() >= MAX_BOTS as usize {
            return Err(Status::resource_exhausted(format!(
                "one client runs at most {MAX_BOTS} bots"
            )));
        }
        self.allowance.acquire()
    }

    /// Sends a new bot into the world of `server`, and returns its name.
    pub async fn add_digger(
        &mut self,
        server: &Client,
        skill: Skill,
        at: Option<WorldCell>,
    ) -> Result<String, Status> {
        let permits = self.acquire_permits()?;
        let name = bot_name(skill, self.tasks.len() + 1);
        let request = pb::JoinWorldRequest {
            name: name.clone(),
            bot: true,
        };
        let client = bot_client(server, &name);
        let session = WorldSession::enter(&client, &Retry::default(), request, at).await?;
        self.tasks.spawn(async move {
            let _permits = permits;
            let Err(status) = world::dig_on(session, skill).await;
            status
        });
        Ok(name)
    }

    /// Seats a new bot in `room`, and returns its name.
    pub async fn add(&mut self, room: &Client, skill: Skill) -> Result<String, Status> {
        let permits = self.acquire_permits()?;
        let players = room.look().await?.players;
        let mut taken: Vec<_> = players
            .iter()
            .map(|player| player.name.to_lowercase())
            .collect();
        for _ in 0..MAX_NAME_ATTEMPTS {
            let mut names = (1..=taken.len() + 1).map(|number| bot_name(skill, number));
            let name = names.find(|name| !taken.contains(name)).unwrap_or_default();
            let client = bot_client(room, &name);
            let join = pb::JoinRequest {
                name: name.clone(),
                bot: true,
                ..Default::default()
            };
            match Retry::default().call(&client, join).await {
                Err(status)
                    if matches!(reason(&status).as_deref(), Some("NAME_TAKEN" | "REMOVED")) =>
                {
                    taken.push(name)
                }
                Err(status) => return Err(status),
                Ok(seat) => {
                    let client = client.with_token(Some(seat.token));
                    let id = seat.snapshot.unwrap_or_default().you;
                    self.spawn(client, id, skill, permits);
                    return Ok(name);
                }
            }
        }
        Err(Status::already_exists("no free name was found for a bot"))
    }

    /// Creates the set for a room that this client hosts, and restarts the bots that still have
    /// seats there from the last time.
    pub async fn hosted(room: &Client) -> Self {
        let mut bots = Self {
            keep_seats: true,
            ..Self::default()
        };
        _ = bots.resume_seated_bots(room).await;
        bots
    }

    async fn resume_seated_bots(&mut self, room: &Client) -> Result<(), Status> {
        let players = room.look().await?.players;
        if room.token().is_none() {
            return Ok(());
        }
        let bot_seats = players.iter().filter(|seat| seat.bot);
        for seat in bot_seats.take(MAX_BOTS as usize) {
            let client = bot_client(room, &seat.name);
            let skill_name = seat.name.split('-').next().unwrap_or_default();
            // A bot is ours if the token that we derive for its name owns its seat.
            if let Ok(skill) = skill_name.parse()
                && client.look().await?.you == seat.id
            {
                self.spawn(client, seat.id, skill, self.allowance.acquire()?);
            }
        }
        Ok(())
    }

    fn spawn(&mut self, client: Client, id: u32, skill: Skill, permits: Vec<OwnedSemaphorePermit>) {
        self.clients.push(client.clone());
        self.ids.push(id);
        let bot = Bot::new(
            client,
            skill,
            self.compute.clone(),
            self.hurried_stage.subscribe(),
        );
        self.tasks.spawn(async move {
            let _permits = permits;
            bot.run().await
        });
    }

    /// The player ids of the bots that have seats.
    pub fn ids(&self) -> &[u32] {
        &self.ids
    }

    /// Makes the bots play the rest of `stage` at high speed, for when no person is playing it.
    pub fn hurry(&self, stage: u32) {
        self.hurried_stage.send_replace(stage);
    }

    /// Waits for all the bots to stop, and returns why the last one did.
    pub async fn finished(&mut self) -> Option<Status> {
        let mut last = None;
        while let Some(stopped) = self.tasks.join_next().await {
            last = stopped.ok();
        }
        last
    }

    /// Stops the bots, and gives up their seats unless the set is [`Bots::hosted`].
    pub async fn dismiss(mut self) {
        self.tasks.abort_all();
        if self.keep_seats {
            return;
        }
        let mut leaving = JoinSet::new();
        for client in self.clients {
            leaving.spawn(async move {
                _ = client.call(pb::LeaveRequest::default()).await;
            });
        }
        _ = timeout(LEAVE_TIMEOUT, leaving.join_all()).await;
    }
}

/// Names a bot after its skill: `hard`, then `hard-2`, and so on.
fn bot_name(skill: Skill, number: usize) -> String {
    if number == 1 {
        skill.to_string()
    } else {
        format!("{skill}-{number}")
    }
}

/// Returns a connection for the bot called `name`. Its token is derived from its owner's token and
/// its name, so it need not be stored.
fn bot_client(owner: &Client, name: &str) -> Client {
    let derive = |owner_token| hex::encode(Sha256::digest(format!("{owner_token} {name}")));
    owner.with_token(owner.token().map(derive))
}
