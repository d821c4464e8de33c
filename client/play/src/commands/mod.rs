//! Carries out a command, for a player anywhere.

mod arguments;
mod coach;
mod identity;

use std::net::{Ipv4Addr, SocketAddr};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use sweepers_api::{Address, Client, DEFAULT_PORT, pb};
use sweepers_game::world::Spot;
use sweepers_game::{RoomName, Settings};

pub use arguments::{Command, Place};
pub use identity::token_in;

use crate::archive::Archive;
use crate::bots::Bots;
use crate::daily::Daily;
use crate::flags::RoomArgs;
use crate::frontend::Frontend;
use crate::games::{self, Unfinished};
use crate::line::Console;
use crate::person::Person;
use crate::profile::{self, Profile};
use crate::replay::Replay;
use crate::skill::Skill;
use crate::{modes, quick_match, words};

const NO_ROOMS: &str = "the world has no rooms; give only the server";

/// Where bots play.
#[derive(Clone, Copy)]
enum Ground {
    Room,
    /// From a cell, or from where somebody is digging.
    World(Option<Spot>),
}

/// The player, and where what they ask for is printed.
pub struct App {
    pub person: Person,
    pub console: Console,
}

impl App {
    /// Games and replays go to `front`.
    pub async fn run(&mut self, command: Command, front: &mut impl Frontend) -> Result<()> {
        let (person, platform) = (&self.person, &*self.person.platform);
        match command {
            Command::Solo { shape, mut board, resume, new } => {
                board.preset = board.preset.or(shape);
                let unfinished = match (resume, new) {
                    (true, _) => Unfinished::Resume,
                    (_, true) => Unfinished::Ignore,
                    _ => Unfinished::Ask,
                };
                games::solo(front, person, Some(board.plan(modes::solo(), platform)?), unfinished).await
            }
            Command::Join(place) => {
                let address = self.address(&place);
                let sitting = self.console.wait_with(&person.patience, person.visit(&address)).await?;
                games::take_part(front, sitting).await
            }
            Command::Match(place) => quick_match::play(front, person, &self.address(&place)).await,
            Command::Daily { place, show: false } => games::daily(front, person, self.archive(&place)).await,
            Command::Daily { place, show: true } => {
                self.read(&place, async |console, client| {
                    console.show_daily(&Daily::fetch(client, false).await?).await
                })
                .await
            }
            Command::Ladder { place, all } => {
                let client = platform.connect(&self.address(&place))?;
                self.console.list_ladder(&client, all).await
            }
            Command::Profile { place, player } => {
                let client = person.client(&self.address(&place).into())?;
                self.console
                    .show_profile(
                        &Profile::fetch(&client, profile::of_tag(&player.unwrap_or_default())).await?,
                    )
                    .await
            }
            Command::Forget { place, yes } => identity::forget(self, &self.address(&place), yes).await,
            Command::Watch(place) => {
                let address = self.address(&place);
                front.play(self.console.wait_with(&person.patience, person.watch(&address)).await?).await
            }
            Command::Create { place, rules } => self.create(self.address(&place), &rules).await,
            Command::World { place, at } => {
                ensure!(self.address(&place).room().is_none(), NO_ROOMS);
                games::world(front, person, self.archive(&place), at).await
            }
            Command::Bots { place, count, level, pace, world, at } => {
                let (address, ground) =
                    (self.address(&place), if world { Ground::World(at) } else { Ground::Room });
                ensure!(!world || address.room().is_none(), NO_ROOMS);
                self.run_bots(address, ground, count, Skill::new(level, pace)).await
            }
            Command::Rooms(place) => {
                let client = platform.connect(&self.address(&place))?;
                self.console.list_rooms(&client).await
            }
            Command::Scores { place, table, week } => {
                self.read(&place, async |console, client| console.list_scores(client, table, week).await)
                    .await
            }
            Command::Replays { place, release: true, .. } => self.release_replays(self.address(&place)).await,
            Command::Replays { place, player, all, .. } => {
                let tag = player.unwrap_or_default();
                self.read(&place, async |console, client| console.list_replays(client, &tag, all).await).await
            }
            Command::Replay { source, save, player } => {
                let replay = self.find_replay(&source, player).await?;
                match save {
                    Some(path) => replay.save(&*self.person.platform, &path),
                    None => front.show_replay(replay, &self.person).await,
                }
            }
            Command::Stats { place, csv } => self.statistics(front, &place, csv).await,
            Command::Review(wish) => self.review(front, wish).await,
            Command::Drill { pattern } => self.drill(front, pattern).await,
            Command::Identity { place, import: false } => identity::show(self, &self.address(&place)).await,
            Command::Identity { place, import: true } => identity::import(self, &self.address(&place)).await,
        }
    }

    fn address(&self, place: &Place) -> Address {
        match (&place.target, &self.person.server) {
            (Some(target), Some(server)) if !target.names_server => {
                target.address.room().map_or_else(|| server.clone(), |room| server.with_room(room.clone()))
            }
            (Some(target), _) => target.address.clone(),
            (None, Some(server)) => server.clone(),
            (None, None) => SocketAddr::from((Ipv4Addr::LOCALHOST, DEFAULT_PORT)).into(),
        }
    }

    /// That of the server that was typed or configured, or else that of local games.
    fn archive(&self, place: &Place) -> Archive {
        let names_server = place.target.is_some() || self.person.server.is_some();
        if names_server { Archive::Server(self.address(place)) } else { Archive::PrivateGames }
    }

    /// Prints something from that archive.
    async fn read(
        &mut self,
        place: &Place,
        print: impl AsyncFnOnce(&mut Console, &Client) -> Result<()>,
    ) -> Result<()> {
        self.archive(place).read(&self.person, async |client| print(&mut self.console, client).await).await
    }

    async fn create(&mut self, address: Address, rules: &RoomArgs) -> Result<()> {
        let (name, plan) = (address.room().map_or("", RoomName::as_str), rules.plan(&*self.person.platform)?);
        let (person, venue) = (&self.person, address.clone().into());
        let address =
            self.console.wait_with(&person.patience, person.create(&venue, name, &plan)).await?.address;
        let rules = words::rules(&(&Settings::new(plan.options, &plan.source)?).into());
        self.console.remark(&format!("Made a room: {rules}.")).await?;
        self.person.remember_server(&address);
        let (room, join) = (address.room().map(RoomName::as_str), self.person.join_line(&address));
        self.console
            .say(&join, || serde_json::json!({"room": room, "address": address.to_string(), "join": join}))
            .await
    }

    async fn run_bots(&mut self, address: Address, ground: Ground, count: u32, skill: Skill) -> Result<()> {
        let (client, mut bots) =
            (self.person.platform.connect(&address)?, Bots::within(self.person.platform.bot_allowance()));
        let interruption = self.console.interruption()?;
        let play = async {
            for _ in 0..count {
                let news = match ground {
                    Ground::Room => format!("{} has joined {address}", bots.add(&client, skill).await?),
                    Ground::World(at) => format!("{} is digging", bots.add_digger(&client, skill, at).await?),
                };
                self.console.print(&news).await?;
            }
            bots.finished().await.map_or(Ok(()), |why| Err(why.into()))
        };
        let result = tokio::select! {
            result = play => result,
            () = interruption => Ok(()),
        };
        bots.dismiss().await;
        result
    }

    async fn release_replays(&mut self, address: Address) -> Result<()> {
        let room = address.room().context("name the room, as HOST/ROOM")?.to_string();
        self.person.client(&address.into())?.call(pb::ReleaseReplaysRequest::default()).await?;
        let done = format!("The players of {room} can now watch its replays so far.");
        self.console.say(&done, || serde_json::json!({"room": room})).await
    }

    async fn find_replay(&mut self, source: &str, player: Option<u32>) -> Result<Replay> {
        let (server, id) = source.rsplit_once('/').map_or((None, source), |(server, id)| (Some(server), id));
        let (person, platform) = (&self.person, &*self.person.platform);
        let usual = self.address(&Place { target: None });
        let is_an_id = !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_hexdigit());
        if !is_an_id || platform.open_file(Path::new(source)).is_ok() {
            ensure!(player.is_none(), "a file holds one view of a game, so --player needs a replay's id");
            return Replay::read(platform, Path::new(source));
        }
        let fetch = async |archive: Archive| {
            archive.read(person, async |client| Replay::fetch(platform, client, id, player).await).await
        };
        match server
            .filter(|server| !server.is_empty())
            .map(str::parse)
            .transpose()?
            .or(self.person.server.clone())
        {
            Some(server) => fetch(Archive::Server(server)).await,
            // An id from a local game, or else from the server on this machine.
            None => {
                let mut fetched = fetch(Archive::PrivateGames).await;
                let spares = platform.spare_archives().into_iter().map(Archive::Spare);
                for archive in spares.chain([Archive::Server(usual)]) {
                    if fetched.is_err() {
                        fetched = fetch(archive).await.or(fetched);
                    }
                }
                fetched.context("for a server's replay, give HOST/ID")
            }
        }
    }
}
