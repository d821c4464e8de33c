//! The command `bots`.

use anyhow::{Result, ensure};
use sweepers_api::Address;
use sweepers_game::world::WorldCell;

use super::App;
use crate::bots::Bots;
use sweepers_game::Skill;

/// Where the bots are sent.
#[derive(Clone, Copy)]
pub(super) enum BotDestination {
    Room,
    /// They start at this cell, or else where somebody is digging.
    World(Option<WorldCell>),
}

impl App {
    /// Runs `count` bots until they have all stopped, or the player interrupts the command.
    pub(super) async fn run_bots(
        &mut self,
        address: Address,
        destination: BotDestination,
        count: u32,
        skill: Skill,
    ) -> Result<()> {
        ensure!(
            self.context.only_server().is_none(),
            "this command needs the installed client; over SSH, add bots from inside a room"
        );
        let client = self.context.platform.connect(&address)?;
        let mut bots = Bots::new(self.context.environment().compute.clone());
        let interruption = self.console.interruption()?;
        let play = async {
            for _ in 0..count {
                let line = match destination {
                    BotDestination::Room => {
                        let name = bots.add(&client, skill).await?;
                        format!("{name} has joined {address}")
                    }
                    BotDestination::World(at) => {
                        let name = bots.add_digger(&client, skill, at).await?;
                        format!("{name} has entered the world")
                    }
                };
                self.console.print(&line).await?;
            }
            match bots.finished().await {
                Some(status) => Err(status.into()),
                None => Ok(()),
            }
        };
        let result = tokio::select! {
            result = play => result,
            () = interruption => Ok(()),
        };
        bots.dismiss().await;
        result
    }
}
