//! Runs the commands that are the same at a player's own terminal and over SSH.
//!
//! [`App::run`] only dispatches. The longer commands have files of their own.

mod arguments;
mod bots;
mod coach;
mod identity;
mod lists;
mod replays;
pub mod room_args;
mod rooms;
mod target;

use anyhow::Result;

pub use arguments::{AddressArg, Command};
use bots::BotDestination;
pub use identity::token_in;
use room_args::BoardArgs;
use target::check_world_address;

use crate::context::ClientContext;
use crate::frontend::Frontend;
use crate::games;
use crate::games::quick_match;
use crate::games::solo::{self, Unfinished};
use crate::line::Console;
use crate::replay::Replay;
use sweepers_game::Skill;

/// What a command runs with: the player, and the console on which its output is printed.
pub struct App {
    pub context: ClientContext,
    pub console: Console,
}

impl App {
    /// Runs one command. Games and replays are shown on `frontend`, and the rest is printed.
    pub async fn run(&mut self, command: Command, frontend: &mut impl Frontend) -> Result<()> {
        let context = &self.context;
        match command {
            Command::Solo {
                shape,
                mut board,
                resume,
                new,
            } => {
                board.preset = board.preset.or(shape);
                let unfinished = match (resume, new) {
                    (true, _) => Unfinished::Resume,
                    (_, true) => Unfinished::GiveUp,
                    _ if board == BoardArgs::default() => Unfinished::Ask,
                    _ => Unfinished::AskIfSameRules,
                };
                let plan = board.plan_solo(&*context.platform)?;
                solo::play(frontend, context, Some(plan), unfinished).await
            }
            Command::Join(place) => self.join(frontend, &self.address(&place)).await,
            Command::Watch(place) => self.watch(frontend, &self.address(&place)).await,
            Command::Screen(place) => self.project(frontend, &self.address(&place)).await,
            Command::Challenge { challenge, share } => {
                let address = self.address(&AddressArg { target: challenge });
                if share {
                    self.share_challenge(&address).await
                } else {
                    self.challenge(frontend, &address).await
                }
            }
            Command::Create { place, rules } => self.create(self.address(&place), &rules).await,
            Command::Match(place) => {
                quick_match::play(frontend, context, &self.address(&place)).await
            }
            Command::Daily { place, show } => {
                if show {
                    self.show_daily(&place).await
                } else {
                    games::daily(frontend, context, self.archive(&place)).await
                }
            }
            Command::World { place, at } => {
                check_world_address(context, &self.address(&place.place)).await?;
                games::world(frontend, context, self.archive(&place), at).await
            }
            Command::Bots {
                place,
                count,
                level,
                pace,
                world,
                at,
            } => {
                let address = self.address(&place);
                let destination = if world {
                    check_world_address(context, &address).await?;
                    BotDestination::World(at)
                } else {
                    BotDestination::Room
                };
                let skill = Skill::new(level, pace);
                self.run_bots(address, destination, count, skill).await
            }
            Command::Rooms(place) => {
                let client = context.connect_for_reading(&self.address(&place))?;
                self.console.list_rooms(&client).await
            }
            Command::Ladder { place, all } => {
                let client = context.connect_for_reading(&self.address(&place))?;
                self.console.list_ladder(&client, all).await
            }
            Command::Profile { place, player } => self.show_profile(&place, player).await,
            Command::Scores { place, table, week } => self.list_scores(&place, table, week).await,
            Command::Replays {
                place,
                player,
                all,
                release,
            } => {
                if release {
                    self.release_replays(self.address(&place.place)).await
                } else {
                    self.list_replays(&place, player, all).await
                }
            }
            Command::Replay {
                source,
                save,
                player,
            } => {
                let replay: Replay = self.find_game(&source, player).await?;
                match save {
                    Some(path) => replay.save(&*self.context.platform, &path),
                    None => frontend.show_replay(replay, &self.context).await,
                }
            }
            Command::Stats { place, csv } => self.statistics(frontend, &place, csv).await,
            Command::Review(args) => self.review(frontend, args).await,
            Command::Drill { pattern } => self.drill(frontend, pattern).await,
            Command::Identity { place, import } => {
                let address = self.address(&place);
                if import {
                    identity::import(self, &address).await
                } else {
                    identity::show(self, &address).await
                }
            }
            Command::Forget { place, yes } => {
                identity::forget(self, &self.address(&place), yes).await
            }
        }
    }
}
