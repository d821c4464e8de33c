//! Carries out a command, for a player anywhere.

mod arguments;
mod coach;
mod identity;
pub mod room_args;

use std::net::{Ipv4Addr, SocketAddr};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use sweepers_api::{Address, Client, DEFAULT_PORT, pb};
use sweepers_game::world::WorldCell;
use sweepers_game::{RoomName, Settings};

use arguments::PlaceOrLocal;
pub use arguments::{Command, Place};
pub use identity::token_in;

use crate::bots::Bots;
use crate::bots::skill::Skill;
use crate::commands::room_args::RoomArgs;
use crate::context::ClientContext;
use crate::frontend::Frontend;
use crate::games;
use crate::games::daily::Daily;
use crate::games::quick_match;
use crate::games::solo::{self, Unfinished};
use crate::line::Console;
use crate::records::archive::Archive;
use crate::records::profile::{self, Profile};
use crate::replay::Replay;
use crate::room::modes;
use crate::text::words;

/// Where bots play.
#[derive(Clone, Copy)]
enum Ground {
    Room,
    /// From a cell, or from where somebody is digging.
    World(Option<WorldCell>),
}

/// The player, and where what they ask for is printed.
pub struct App {
    pub context: ClientContext,
    pub console: Console,
}

impl App {
    /// Games and replays go to `front`.
    pub async fn run(&mut self, command: Command, front: &mut impl Frontend) -> Result<()> {
        let (context, platform) = (&self.context, &*self.context.platform);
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
                    _ => Unfinished::Ask,
                };
                solo::play(
                    front,
                    context,
                    Some(board.plan(modes::solo(), platform)?),
                    unfinished,
                )
                .await
            }
            Command::Join(place) => {
                let address = self.address(&place);
                let entry = self
                    .console
                    .wait_with(&context.retry, context.visit(&address))
                    .await?;
                games::take_part(front, entry).await
            }
            Command::Match(place) => quick_match::play(front, context, &self.address(&place)).await,
            Command::Daily { place, show: false } => {
                games::daily(front, context, self.archive(&place)).await
            }
            Command::Daily { place, show: true } => {
                self.read(&place, async |console, client| {
                    console.show_daily(&Daily::today(client).await?).await
                })
                .await
            }
            Command::Ladder { place, all } => {
                let client = context.reader(&self.address(&place))?;
                self.console.list_ladder(&client, all).await
            }
            Command::Profile { place, player } => {
                let client = context.client(&self.address(&place).into())?;
                self.console
                    .show_profile(
                        &Profile::fetch(&client, profile::of_tag(&player.unwrap_or_default()))
                            .await?,
                    )
                    .await
            }
            Command::Forget { place, yes } => {
                identity::forget(self, &self.address(&place), yes).await
            }
            Command::Watch(place) => {
                let address = self.address(&place);
                front
                    .play(
                        self.console
                            .wait_with(&context.retry, context.watch(&address))
                            .await?,
                    )
                    .await
            }
            Command::Create { place, rules } => self.create(self.address(&place), &rules).await,
            Command::World { place, at } => {
                check_world_address(context, &self.address(&place.place)).await?;
                games::world(front, context, self.archive(&place), at).await
            }
            Command::Bots {
                place,
                count,
                level,
                pace,
                world,
                at,
            } => {
                let (address, ground) = (
                    self.address(&place),
                    if world {
                        Ground::World(at)
                    } else {
                        Ground::Room
                    },
                );
                if world {
                    check_world_address(context, &address).await?;
                }
                self.run_bots(address, ground, count, Skill::new(level, pace))
                    .await
            }
            Command::Rooms(place) => {
                let client = context.reader(&self.address(&place))?;
                self.console.list_rooms(&client).await
            }
            Command::Scores { place, table, week } => {
                self.read(&place, async |console, client| {
                    console.list_scores(client, table, week).await
                })
                .await
            }
            Command::Replays {
                place,
                release: true,
                ..
            } => self.release_replays(self.address(&place.place)).await,
            Command::Replays {
                place, player, all, ..
            } => {
                let tag = player.unwrap_or_default();
                self.read(&place, async |console, client| {
                    console.list_replays(client, &tag, all).await
                })
                .await
            }
            Command::Replay {
                source,
                save,
                player,
            } => {
                let replay = self.find_replay(&source, player).await?;
                match save {
                    Some(path) => replay.save(&*self.context.platform, &path),
                    None => front.show_replay(replay, &self.context).await,
                }
            }
            Command::Stats { place, csv } => self.statistics(front, &place, csv).await,
            Command::Review(wish) => self.review(front, wish).await,
            Command::Drill { pattern } => self.drill(front, pattern).await,
            Command::Identity {
                place,
                import: false,
            } => identity::show(self, &self.address(&place)).await,
            Command::Identity {
                place,
                import: true,
            } => identity::import(self, &self.address(&place)).await,
        }
    }

    fn address(&self, place: &Place) -> Address {
        match (&place.target, &self.context.server) {
            (Some(target), Some(server)) if !target.names_server => target
                .address
                .room()
                .map_or_else(|| server.clone(), |room| server.with_room(room.clone())),
            (Some(target), _) => target.address.clone(),
            (None, Some(server)) => server.clone(),
            (None, None) => SocketAddr::from((Ipv4Addr::LOCALHOST, DEFAULT_PORT)).into(),
        }
    }

    /// That of the server that was typed or configured, or else that of local games.
    fn archive(&self, PlaceOrLocal { place, local }: &PlaceOrLocal) -> Archive {
        if *local || (place.target.is_none() && self.context.server.is_none()) {
            Archive::of_private_games(&self.context)
        } else {
            Archive::Server(self.address(place))
        }
    }

    /// `solo` plays on this machine even when a server is configured, so a list from that server says
    /// where those games are.
    async fn point_to_local_games(&mut self, place: &PlaceOrLocal) -> Result<()> {
        let is_by_default = place.place.target.is_none() && !place.local;
        match &self.context.server {
            Some(server)
                if is_by_default && Archive::of_private_games(&self.context).is_local() =>
            {
                let remark = format!(
                    "This is from {}. --local shows your games on this machine.",
                    server.server()
                );
                self.console.remark(&remark).await
            }
            _ => Ok(()),
        }
    }

    /// Prints something from that archive.
    async fn read(
        &mut self,
        place: &PlaceOrLocal,
        print: impl AsyncFnOnce(&mut Console, &Client) -> Result<()>,
    ) -> Result<()> {
        self.point_to_local_games(place).await?;
        let archive = self.archive(place).open(&self.context).await?;
        let printed = async {
            if let Some(warning) = archive.warning() {
                self.console.remark(&warning).await?;
            }
            print(&mut self.console, &archive.client).await
        };
        let printed = printed.await;
        archive.close().await;
        printed
    }

    async fn create(&mut self, address: Address, rules: &RoomArgs) -> Result<()> {
        let (name, plan) = (
            address.room().map_or("", RoomName::as_str),
            rules.plan(&*self.context.platform)?,
        );
        let (context, server_ref) = (&self.context, address.clone().into());
        let address = self
            .console
            .wait_with(&context.retry, context.create(&server_ref, name, &plan))
            .await?
            .address;
        let rules = words::rules(&(&Settings::new(plan.options, &plan.source)?).into());
        self.console
            .remark(&format!("Made a room: {rules}."))
            .await?;
        self.context.remember_server(&address);
        let (room, join) = (
            address.room().map(RoomName::as_str),
            self.context.join_line(&address),
        );
        self.console
            .say(
                &join,
                || serde_json::json!({"room": room, "address": address.to_string(), "join": join}),
            )
            .await
    }

    async fn run_bots(
        &mut self,
        address: Address,
        ground: Ground,
        count: u32,
        skill: Skill,
    ) -> Result<()> {
        let (client, mut bots) = (
            self.context.platform.connect(&address)?,
            Bots::on(&*self.context.platform),
        );
        let interruption = self.console.interruption()?;
        let play = async {
            for _ in 0..count {
                let news = match ground {
                    Ground::Room => {
                        format!("{} has joined {address}", bots.add(&client, skill).await?)
                    }
                    Ground::World(at) => {
                        format!("{} is digging", bots.add_digger(&client, skill, at).await?)
                    }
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
        let room = address
            .room()
            .context("name the room, as HOST/ROOM")?
            .to_string();
        self.context
            .client(&address.into())?
            .call(pb::ReleaseReplaysRequest::default())
            .await?;
        let done = format!("The players of {room} can now watch its replays so far.");
        self.console
            .say(&done, || serde_json::json!({"room": room}))
            .await
    }

    async fn find_replay(&mut self, source: &str, player: Option<u32>) -> Result<Replay> {
        let (server, id) = source
            .rsplit_once('/')
            .map_or((None, source), |(server, id)| (Some(server), id));
        let (context, platform) = (&self.context, &*self.context.platform);
        let usual = self.address(&Place { target: None });
        let is_an_id = !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_hexdigit());
        if !is_an_id
            || platform
                .files()
                .and_then(|files| files.open(Path::new(source)))
                .is_ok()
        {
            ensure!(
                player.is_none(),
                "a file holds one view of a game, so --player needs a replay's id"
            );
            return Replay::read(platform, Path::new(source));
        }
        let fetch = async |archive: Archive| {
            archive
                .read(context, async |client| {
                    Replay::fetch(platform, client, id, player).await
                })
                .await
        };
        if let Some(server) = server.filter(|server| !server.is_empty()) {
            return fetch(Archive::Server(server.parse()?)).await;
        }
        // An id alone is from a local game, or else from the usual server.
        let private_games = Archive::of_private_games(context);
        let local_error = match fetch(private_games.clone()).await {
            Err(error) if private_games.is_local() => error,
            fetched => return fetched,
        };
        match fetch(Archive::Server(usual)).await {
            Err(_) if context.server.is_none() => {
                Err(local_error.context("for a server's replay, give HOST/ID"))
            }
            fetched => fetched,
        }
    }
}

/// In an address for the world, only the invitation of a hosted game may stand in a room's place.
async fn check_world_address(context: &ClientContext, address: &Address) -> Result<()> {
    if address.room().is_some() {
        let overview = context
            .reader(address)?
            .call(pb::GetOverviewRequest {})
            .await?;
        ensure!(
            overview.invitation_only,
            "the world has no rooms; give only the server"
        );
    }
    Ok(())
}
