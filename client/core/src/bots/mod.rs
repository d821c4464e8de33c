//! The bots of `sweepers bots`, in a room or in the world. Each is a task with a token of its own, and
//! uses the API as any outside program does. The bots that a player adds in a room are the server's.

mod bot;
pub mod pace;

use std::time::Duration;

use sweepers_api::{Client, Status, pb, reason};
use sweepers_game::world::WorldCell;
use tokio::task::JoinSet;
use tokio::time::timeout;

use crate::bots::bot::Bot;
use crate::platform::compute::Compute;
use crate::retry::Retry;
use crate::world::{self, WorldSession};
use sweepers_game::Skill;

/// The most bots that one client runs.
pub const MAX_BOTS: u32 = 200;
/// How long [`Bots::dismiss`] waits for the bots to give up their seats.
const LEAVE_TIMEOUT: Duration = Duration::from_secs(2);
/// How many names a bot tries before it gives up joining a room.
const MAX_NAME_ATTEMPTS: usize = 20;

/// A set of running bots. Dropping it stops them.
pub struct Bots {
    /// The connection of each bot that has a seat in a room.
    clients: Vec<Client>,
    tasks: JoinSet<Status>,
    compute: Compute,
}

impl Bots {
    pub fn new(compute: Compute) -> Self {
        Self {
            clients: Vec::new(),
            tasks: JoinSet::new(),
            compute,
        }
    }

    /// Sends a new bot into the world of `server`, and returns its name.
    pub async fn add_digger(
        &mut self,
        server: &Client,
        skill: Skill,
        at: Option<WorldCell>,
    ) -> Result<String, Status> {
        let name = skill.bot_name(self.tasks.len() + 1);
        let request = pb::JoinWorldRequest {
            name: name.clone(),
            bot: true,
        };
        let client = server.with_token(None);
        let session = WorldSession::enter(&client, &Retry::default(), request, at).await?;
        self.tasks.spawn(async move {
            let Err(status) = world::dig_on(session, skill).await;
            status
        });
        Ok(name)
    }

    /// Seats a new bot in `room`, and returns its name.
    pub async fn add(&mut self, room: &Client, skill: Skill) -> Result<String, Status> {
        let players = room.look().await?.players;
        let mut taken: Vec<_> = players
            .iter()
            .map(|player| player.name.to_lowercase())
            .collect();
        for _ in 0..MAX_NAME_ATTEMPTS {
            let mut names = (1..=taken.len() + 1).map(|number| skill.bot_name(number));
            let name = names.find(|name| !taken.contains(name)).unwrap_or_default();
            let client = room.with_token(None);
            let join = pb::JoinRequest {
                name: name.clone(),
                bot: true,
                ..Default::default()
            };
            match Retry::default().call(&client, join).await {
                Err(status) if reason(&status).as_deref() == Some("NAME_TAKEN") => taken.push(name),
                Err(status) => return Err(status),
                Ok(seat) => {
                    let client = client.with_token(Some(seat.token));
                    self.clients.push(client.clone());
                    let bot = Bot::new(client, skill, self.compute.clone());
                    self.tasks.spawn(bot.run());
                    return Ok(name);
                }
            }
        }
        Err(Status::already_exists("no free name was found for a bot"))
    }

    /// Waits for all the bots to stop, and returns why the last one did.
    pub async fn finished(&mut self) -> Option<Status> {
        let mut last = None;
        while let Some(stopped) = self.tasks.join_next().await {
            last = stopped.ok();
        }
        last
    }

    /// Stops the bots, and gives up their seats.
    pub async fn dismiss(mut self) {
        self.tasks.abort_all();
        let mut leaving = JoinSet::new();
        for client in self.clients {
            leaving.spawn(async move {
                _ = client.call(pb::LeaveRequest::default()).await;
            });
        }
        _ = timeout(LEAVE_TIMEOUT, leaving.join_all()).await;
    }
}
