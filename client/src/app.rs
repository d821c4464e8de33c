//! Carries out each command.

use std::io::{self, IsTerminal, Write};
use std::net::{Ipv4Addr, SocketAddr};
use std::path::Path;

use anyhow::{Context, Result};
use clap::CommandFactory;
use sweepers_api::{Address, Client, DEFAULT_PORT};
use sweepers_game::{Level, Options, RoomName, Settings};

use crate::bots::Bots;
use crate::cli::{self, Cli, Command, Host, Place};
use crate::config::Config;
use crate::invitation::{Invitation, join_line};
use crate::local::{LOCAL_DATABASE, LocalServer};
use crate::player::{Player, Venue};
use crate::profile::Profile;
use crate::replay::Replay;
use crate::rules::{self, BoardArgs, RoomArgs, Rules};
use crate::table::Table;
use crate::tui::{self, Ui};
use crate::{files, line, lists, words};

/// The player, and the screen or the lines through which they play.
pub struct App {
    pub player: Player,
    json: bool,
    wants_screen: bool,
    /// Opened only when there is something to show, so that errors stay on the terminal.
    ui: Option<Ui>,
}

/// What to do about a solo game that was left in the middle.
#[derive(Clone, Copy, PartialEq)]
pub enum Unfinished {
    Ask,
    Resume,
    Ignore,
}

pub async fn run(Cli { command, global }: Cli) -> Result<()> {
    let profile = Profile::find()?;
    let config = Config::load(&global, &profile.config_file)?;
    // With its board on standard input, a game's keys come from the terminal itself.
    let input_is_taken = matches!(&command, Some(Command::Solo { board, .. }) if board.is_piped());
    let has_terminal = (io::stdin().is_terminal() || input_is_taken)
        && io::stdout().is_terminal()
        && std::env::var_os("TERM").is_none_or(|it| it != "dumb");
    let wants_screen = has_terminal && !global.plain && !global.json;
    let mut app = App { player: Player { config, profile }, json: global.json, wants_screen, ui: None };
    match command {
        Some(command) => app.run(command).await,
        None if wants_screen => tui::start_screen(&mut app).await,
        None => app.solo(Some(BoardArgs::default().rules(rules::solo())?), Unfinished::Ask).await,
    }
}

impl App {
    async fn run(&mut self, command: Command) -> Result<()> {
        match command {
            Command::Solo { shape, mut board, resume, new } => {
                board.preset = board.preset.or(shape);
                let unfinished = match (resume, new) {
                    (true, _) => Unfinished::Resume,
                    (_, true) => Unfinished::Ignore,
                    _ => Unfinished::Ask,
                };
                self.solo(Some(board.rules(rules::solo())?), unfinished).await
            }
            Command::Host(Host { room, listen, public_address, no_wait, rules }) => {
                let chosen = no_wait || rules != RoomArgs::default();
                let mut rules = rules.rules()?;
                rules.options.wait_for_host = !no_wait;
                self.host(&room, listen, public_address.as_ref(), &rules, chosen).await
            }
            Command::Join(place) => {
                let table = self.player.visit(&self.address(&place)).await?;
                self.play(table).await
            }
            Command::Watch(place) => {
                let table = self.player.watch(&self.address(&place)).await?;
                self.play(table).await
            }
            Command::Create { place, rules } => {
                let address = self.address(&place);
                let name = address.room().map_or("", RoomName::as_str);
                let rules = rules.rules()?;
                let address = self.player.create(&address.clone().into(), name, &rules).await?.address;
                writeln!(
                    io::stderr(),
                    "Made a room: {}.",
                    words::rules(&(&Settings::new(rules.options, &rules.source)?).into())
                )?;
                self.player.remember(&address);
                let (room, join) = (address.room().map(RoomName::as_str), join_line(&address));
                let json = serde_json::json!({"room": room, "address": address.to_string(), "join": join});
                Ok(writeln!(io::stdout(), "{}", if self.json { json.to_string() } else { join })?)
            }
            Command::Bots { place, count, level } => self.run_bots(&self.address(&place), count, level).await,
            Command::Solve { file, mines } => {
                let coloured = io::stdout().is_terminal() && self.player.config.look.theme.has_colour();
                files::solve(&file, mines, self.json, coloured)
            }
            Command::Board { file, to, output } => files::board(&file, to, output.as_deref(), self.json),
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "sweepers", &mut script);
                Ok(io::stdout().write_all(&script)?)
            }
            Command::Man { command } => Ok(cli::manual(command.as_deref())?.render(&mut io::stdout())?),
            Command::Rooms(place) => {
                let rooms = lists::rooms(&self.player.stranger(&self.address(&place))?).await?;
                lists::print(&rooms, self.json, |_| String::new(), "No rooms.")
            }
            Command::Scores { place, table, week } => {
                let server = self.named_server(&place);
                self.browse(server, async |app, client| {
                    lists::print_scores(client, table, week, app.json).await
                })
                .await
            }
            Command::Replays { place, player } => {
                let replays = self
                    .browse(self.named_server(&place), async |_, client| lists::replays(client, player).await)
                    .await?;
                let none = "No replays. Those of a room with a board or a seed are only for its creator.";
                lists::print(&replays, self.json, |replay| format!("{}  ", replay.id), none)
            }
            Command::Replay { source, save, player } => {
                let replay = self.find_replay(&source, player).await?;
                match save {
                    Some(path) => replay.save(&path),
                    None if self.wants_screen => tui::watch_replay(self.ui()?, replay).await,
                    None => line::print_replay(&replay, self.json),
                }
            }
        }
    }

    pub fn player_and_ui(&mut self) -> Result<(&Player, &mut Ui)> {
        let ui = match &mut self.ui {
            Some(ui) => ui,
            none => none.insert(Ui::open(self.player.config.look.clone())?),
        };
        Ok((&self.player, ui))
    }

    pub fn ui(&mut self) -> Result<&mut Ui> {
        Ok(self.player_and_ui()?.1)
    }

    /// The server that was typed or configured, if any was.
    fn named_server(&self, place: &Place) -> Option<Address> {
        (place.target.is_some() || self.player.config.server.is_some()).then(|| self.address(place))
    }

    fn address(&self, place: &Place) -> Address {
        match (&place.target, &self.player.config.server) {
            (Some(target), Some(server)) if !target.names_server => {
                target.address.room().map_or_else(|| server.clone(), |room| server.with_room(room.clone()))
            }
            (Some(target), _) => target.address.clone(),
            (None, Some(server)) => server.clone(),
            (None, None) => SocketAddr::from((Ipv4Addr::LOCALHOST, DEFAULT_PORT)).into(),
        }
    }

    pub async fn play(&mut self, table: Table) -> Result<()> {
        if self.wants_screen {
            tui::play(self.ui()?, table).await
        } else {
            line::play(table, self.json).await
        }
    }

    /// Runs `work` with a local server, and stops that in good order whatever comes of it.
    pub async fn with_server<T>(
        &mut self,
        local: LocalServer,
        work: impl AsyncFnOnce(&mut Self, &LocalServer) -> Result<T>,
    ) -> Result<T> {
        let result = work(self, &local).await;
        local.stop().await;
        result
    }

    /// Plays alone. Without `rules`, the screen asks for them.
    pub async fn solo(&mut self, rules: Option<Rules>, unfinished: Unfinished) -> Result<()> {
        let local = LocalServer::private(&self.player.profile.data).await?;
        self.with_server(local, async |app, local| {
            let old =
                if unfinished == Unfinished::Ignore { None } else { app.player.unfinished_solo(local).await };
            let resumed = match old {
                _ if unfinished == Unfinished::Resume => Some(old.context("there is no unfinished game")?.0),
                Some((venue, view)) if app.wants_screen => {
                    match tui::offer_to_resume(app.ui()?, &view).await? {
                        Some(resume) => resume.then_some(venue),
                        None => return Ok(()),
                    }
                }
                Some((venue, view)) => {
                    line::offer_to_resume(&words::rules(&view.settings()))?.then_some(venue)
                }
                None => None,
            };
            let venue = match (resumed, rules) {
                (Some(venue), _) => venue,
                (None, Some(rules)) => app.player.new_solo(local, &rules).await?,
                (None, None) => match tui::ask_for_solo(app.ui()?).await? {
                    Some(options) => app.player.new_solo(local, &Rules::random(options)).await?,
                    None => return Ok(()),
                },
            };
            let table = app.player.sit_locally(local, &venue).await?;
            app.play(table).await
        })
        .await
    }

    /// Plays against bots, on a local server.
    pub async fn against_bots(
        &mut self,
        options: Options,
        bots: Vec<Level>,
        introduction: &'static [&'static str],
    ) -> Result<()> {
        let local = LocalServer::private(&self.player.profile.data).await?;
        self.with_server(local, async |app, local| {
            let venue = app
                .player
                .create(&local.into(), "", &Rules::random(Options { unlisted: true, ..options }))
                .await?;
            let mut table = app.player.sit_locally(local, &venue).await?;
            (table.bots, table.introduction) = (bots, introduction);
            app.play(table).await
        })
        .await
    }

    async fn run_bots(&self, address: &Address, count: u32, level: Level) -> Result<()> {
        let (room, mut bots) = (self.player.stranger(address)?, Bots::default());
        let play = async {
            for _ in 0..count {
                let name = bots.add(&room, level).await?;
                writeln!(io::stdout(), "{name} has joined {address}")?;
            }
            bots.finished().await.map_or(Ok(()), |why| Err(why.into()))
        };
        let stop = sweepers_server::stop_signal()?;
        let result = tokio::select! {
            result = play => result,
            () = stop => Ok(()),
        };
        bots.dismiss().await;
        result
    }

    pub async fn host(
        &mut self,
        room: &RoomName,
        listen: SocketAddr,
        public: Option<&Address>,
        rules: &Rules,
        chosen: bool,
    ) -> Result<()> {
        anyhow::ensure!(!room.is_lobby(), "the lobby has no host; choose another --room");
        let local = LocalServer::public(&self.player.profile.data, listen).await?;
        self.with_server(local, async |app, local| {
            let mut table = app.player.host(local, room, rules, chosen).await?;
            table.invitation = Invitation::for_host(SocketAddr::new(listen.ip(), local.port()), room, public);
            app.play(table).await
        })
        .await
    }

    /// Runs `work` as this player on `server`, or without one on the database of local games.
    pub async fn browse<T>(
        &mut self,
        server: Option<Address>,
        work: impl AsyncFnOnce(&mut Self, &Client) -> Result<T>,
    ) -> Result<T> {
        match server {
            Some(address) => {
                let client = self.player.client(&address.into())?;
                work(self, &client).await
            }
            None => self.browse_file(LOCAL_DATABASE, work).await,
        }
    }

    pub async fn browse_file<T>(
        &mut self,
        name: &str,
        work: impl AsyncFnOnce(&mut Self, &Client) -> Result<T>,
    ) -> Result<T> {
        let local = LocalServer::reader(self.player.profile.data.join(name)).await?;
        self.with_server(local, async |app, local| {
            let client = app.player.client(&Venue::from(local))?;
            work(app, &client).await
        })
        .await
    }

    async fn find_replay(&mut self, source: &str, player: Option<u32>) -> Result<Replay> {
        let (server, id) = source.rsplit_once('/').map_or((None, source), |(server, id)| (Some(server), id));
        if Path::new(source).exists() || id.is_empty() || !id.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return Replay::read(Path::new(source));
        }
        let fetch = async |_: &mut Self, client: &Client| Replay::fetch(client, id, player).await;
        match server.map(str::parse).transpose()?.or(self.player.config.server.clone()) {
            Some(server) => self.browse(Some(server), fetch).await,
            // An id from a local game, or else from the server on this machine.
            None => match self.browse(None, fetch).await {
                Ok(replay) => Ok(replay),
                Err(error) => {
                    let usual = self.address(&Place { target: None });
                    self.browse(Some(usual), fetch)
                        .await
                        .map_err(|_| error.context("for a server's replay, give HOST/ID"))
                }
            },
        }
    }
}
