//! Carries out each command.

use std::io::{self, IsTerminal, Write};
use std::net::{Ipv4Addr, SocketAddr};
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use clap::CommandFactory;
use sweepers_api::{Address, DEFAULT_PORT};
use sweepers_game::{Level, RoomName, Settings};
use sweepers_play::archive::Archive;
use sweepers_play::bots::Bots;
use sweepers_play::flags::RoomArgs;
use sweepers_play::games::{self, Frontend, Party, Unfinished};
use sweepers_play::invitation::join_line;
use sweepers_play::line::Console;
use sweepers_play::patience::Patience;
use sweepers_play::person::Person;
use sweepers_play::replay::Replay;
use sweepers_play::{modes, words};
use sweepers_tui::Ui;

use crate::cli::{self, Cli, Command, Host, Place};
use crate::config::Config;
use crate::files;
use crate::machine::{Machine, standard_streams};
use crate::profile::Profile;
use crate::terminal::ThisTerminal;

/// The player, and where what they ask for is printed.
struct App {
    person: Person,
    console: Console,
    prints_colour: bool,
}

pub async fn run(Cli { command, global }: Cli) -> Result<()> {
    let profile = Profile::find()?;
    let Config { name, server, ca, look } = Config::load(&global, &profile.config_file)?;
    let console = || Console::new(standard_streams(), global.json);
    let mut app = App {
        person: Person {
            platform: Arc::new(Machine { profile, ca }),
            chosen_name: name,
            server,
            patience: Patience::default(),
        },
        console: console(),
        prints_colour: io::stdout().is_terminal() && look.theme.has_colour(),
    };
    // With its board on standard input, a game's keys come from the terminal itself.
    let input_is_taken = matches!(&command, Some(Command::Solo { board, .. }) if board.is_piped());
    let has_terminal = (io::stdin().is_terminal() || input_is_taken)
        && io::stdout().is_terminal()
        && std::env::var_os("TERM").is_none_or(|it| it != "dumb");
    let screen =
        (has_terminal && !global.plain && !global.json).then(|| Ui::new(ThisTerminal::default(), look));
    match (command, screen) {
        (Some(command), Some(mut screen)) => app.run(command, &mut screen).await,
        (Some(command), None) => app.run(command, &mut console()).await,
        (None, Some(mut screen)) => sweepers_tui::start_screen(&mut screen, &mut app.person).await,
        (None, None) => games::solo(&mut app.console, &app.person, None, Unfinished::Ask).await,
    }
}

impl App {
    /// Games and replays go to `front`.
    async fn run(&mut self, command: Command, front: &mut impl Frontend) -> Result<()> {
        let (person, platform, json) = (&self.person, &*self.person.platform, self.console.wants_json());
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
            Command::Host(Host { room, listen, public_address, no_wait, rules }) => {
                let (mut plan, changes_rules) =
                    (rules.plan(platform)?, no_wait || rules != RoomArgs::default());
                plan.options.wait_for_host = !no_wait;
                Party { room, listen, public_address, plan, changes_rules }.host(front, person).await
            }
            Command::Join(place) => {
                let address = self.address(&place);
                front.play(self.console.wait_with(&person.patience, person.visit(&address)).await?).await
            }
            Command::Watch(place) => {
                let address = self.address(&place);
                front.play(self.console.wait_with(&person.patience, person.watch(&address)).await?).await
            }
            Command::Create { place, rules } => self.create(self.address(&place), &rules).await,
            Command::Bots { place, count, level } => self.run_bots(self.address(&place), count, level).await,
            Command::Solve { file, mines } => files::solve(platform, &file, mines, json, self.prints_colour),
            Command::Board { file, to, output } => files::board(platform, &file, to, output.as_deref(), json),
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "sweepers", &mut script);
                Ok(io::stdout().write_all(&script)?)
            }
            Command::Man { command } => Ok(cli::manual(command.as_deref())?.render(&mut io::stdout())?),
            Command::Rooms(place) => {
                let client = platform.connect(&self.address(&place))?;
                self.console.list_rooms(&client).await
            }
            Command::Scores { place, table, week } => {
                let archive = self.archive(&place).open(person).await?;
                let listed = self.console.list_scores(&archive.client, table, week).await;
                archive.close().await;
                listed
            }
            Command::Replays { place, player } => {
                let archive = self.archive(&place).open(person).await?;
                let listed = self.console.list_replays(&archive.client, player).await;
                archive.close().await;
                listed
            }
            Command::Replay { source, save, player } => {
                let replay = self.find_replay(&source, player).await?;
                match save {
                    Some(path) => replay.save(platform, &path),
                    None => front.show_replay(replay, platform).await,
                }
            }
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

    async fn create(&mut self, address: Address, rules: &RoomArgs) -> Result<()> {
        let (name, plan) = (address.room().map_or("", RoomName::as_str), rules.plan(&*self.person.platform)?);
        let (person, venue) = (&self.person, address.clone().into());
        let address =
            self.console.wait_with(&person.patience, person.create(&venue, name, &plan)).await?.address;
        let rules = words::rules(&(&Settings::new(plan.options, &plan.source)?).into());
        self.console.remark(&format!("Made a room: {rules}.")).await?;
        self.person.remember_server(&address);
        let (room, join) = (address.room().map(RoomName::as_str), join_line(&address));
        self.console
            .say(&join, || serde_json::json!({"room": room, "address": address.to_string(), "join": join}))
            .await
    }

    async fn run_bots(&mut self, address: Address, count: u32, level: Level) -> Result<()> {
        let (room, mut bots) = (self.person.platform.connect(&address)?, Bots::default());
        let interruption = self.console.interruption()?;
        let play = async {
            for _ in 0..count {
                let name = bots.add(&room, level).await?;
                self.console.print(&format!("{name} has joined {address}")).await?;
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

    async fn find_replay(&self, source: &str, player: Option<u32>) -> Result<Replay> {
        let (server, id) = source.rsplit_once('/').map_or((None, source), |(server, id)| (Some(server), id));
        if Path::new(source).exists() || id.is_empty() || !id.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return Replay::read(&*self.person.platform, Path::new(source));
        }
        let fetch = async |archive: Archive| {
            let archive = archive.open(&self.person).await?;
            let fetched = Replay::fetch(&archive.client, id, player).await;
            archive.close().await;
            fetched
        };
        match server.map(str::parse).transpose()?.or(self.person.server.clone()) {
            Some(server) => fetch(Archive::Server(server)).await,
            // An id from a local game, or else from the server on this machine.
            None => match fetch(Archive::PrivateGames).await {
                Ok(replay) => Ok(replay),
                Err(error) => {
                    let usual = fetch(Archive::Server(self.address(&Place { target: None }))).await;
                    usual.map_err(|_| error.context("for a server's replay, give HOST/ID"))
                }
            },
        }
    }
}
