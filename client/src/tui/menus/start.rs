//! The start screen, and where it leads.

use anyhow::Result;
use ratatui::text::{Line, Span};
use sweepers_api::{Address, Client, View, printable};
use sweepers_game::{Level, Options, PlayerName, Preset, RoomName};

use super::menu::Prompt;
use super::{Menu, Purpose, RulesForm, ask, draw_alone};
use crate::app::{App, Unfinished};
use crate::cli::Host;
use crate::lists::{self, Row};
use crate::replay::Replay;
use crate::rules::{self, Rules};
use crate::tui::terminal::Input;
use crate::tui::{Quit, Theme, Ui, watch_replay};
use crate::words;

#[derive(Clone, Copy)]
pub enum Choice {
    Bots,
    Solo,
    Host,
    Join,
    Scores,
    Replays,
    Name,
}

pub fn start_menu(theme: &Theme, name: &PlayerName) -> Menu<Choice> {
    let letters = (1..)
        .zip("SWEEPERS".chars())
        .map(|(at, letter)| Span::styled(format!(" {letter} "), theme.number(at).bold()));
    let tiles = Line::styled(format!(" {} ", theme.glyphs.hidden).repeat(10), theme.dim()).centered();
    let (flag, mine) = (format!(" {} ", theme.glyphs.flag), format!(" {} ", theme.glyphs.mine));
    let logo = [Span::styled(flag, theme.bad())].into_iter().chain(letters).chain([Span::raw(mine)]);
    let mut menu = Menu::new("Sweepers");
    menu.heading =
        vec![Line::default(), tiles.clone(), Line::from_iter(logo).centered(), tiles, Line::default()];
    menu.add("Play", "against bots", Choice::Bots);
    menu.add("Solo", "the classic game", Choice::Solo);
    menu.add("Host", "a game for friends on your network", Choice::Host);
    menu.add("Join", "a friend's game, or a server", Choice::Join);
    menu.add("Scores", "", Choice::Scores);
    menu.add("Replays", "", Choice::Replays);
    menu.add("Name", name.as_str(), Choice::Name);
    menu
}

/// Lets a quit through, and turns any other failure into a line for the menu that it came from.
fn shown_in_place<T>(result: Result<T>) -> Result<Result<T, String>> {
    match result {
        Err(error) if error.is::<Quit>() => Err(error),
        result => Ok(result.map_err(|error| words::sentence(&words::error(&error)))),
    }
}

pub async fn start_screen(app: &mut App) -> Result<()> {
    let mut menu = Menu::new("");
    loop {
        menu = start_menu(&app.player.config.look.theme, &app.player.name()).after(menu);
        let Some(choice) = ask(app.ui()?, &mut menu).await? else { return Ok(()) };
        let result = match choice {
            Choice::Bots => against_bots(app).await,
            Choice::Solo => app.solo(None, Unfinished::Ask).await,
            Choice::Host => host(app).await,
            Choice::Join => join(app).await,
            Choice::Scores => browse(app, "Scores", scores).await,
            Choice::Replays => browse(app, "Replays", replays).await,
            Choice::Name => rename(app).await,
        };
        menu.error = shown_in_place(result)?.err();
    }
}

pub const FIRST_GAME: &[&str] = &[
    "A number counts the mines around it. Click, or press Space, to open.",
    "You race a bot on one board: each safe cell scores for its opener.",
    "A mine puts you out for that stage. Most points after three wins.",
];

async fn against_bots(app: &mut App) -> Result<()> {
    if !app.player.profile.memory().has_played_bots {
        app.player.profile.remember(|memory| memory.has_played_bots = true);
        return app.against_bots(rules::party().on(Preset::BEGINNER), vec![Level::Easy], FIRST_GAME).await;
    }
    let Some(filled) = ask(app.ui()?, &mut RulesForm::new(Purpose::Bots, rules::party())).await? else {
        return Ok(());
    };
    app.against_bots(filled.options, vec![filled.level; filled.bots as usize], &[]).await
}

pub async fn ask_for_solo(ui: &mut Ui) -> Result<Option<Options>> {
    let options = Options { lives: 1, ..rules::solo() }.on(Preset::BEGINNER);
    Ok(ask(ui, &mut RulesForm::new(Purpose::Solo, options)).await?.map(|filled| filled.options))
}

/// `None` means neither.
pub async fn offer_to_resume(ui: &mut Ui, view: &View) -> Result<Option<bool>> {
    let (board, left) =
        (words::board(&view.settings()), words::count(view.progress().safe_left, "safe cell"));
    let mut menu = Menu::new("You have an unfinished game");
    menu.add("Go on", format!("{board}, {left} left, at {}", words::clock(view.elapsed_ms(0))), true);
    menu.add("Start a new one", "", false);
    ask(ui, &mut menu).await
}

async fn rename(app: &mut App) -> Result<()> {
    let check = |text: &str| PlayerName::new(text).map_err(|error| error.to_string());
    let hint = "On other people's servers, each name has its own seats and scores.";
    let mut prompt =
        Prompt { title: "Your name", hint, text: app.player.name().to_string(), error: None, check };
    if let Some(name) = ask(app.ui()?, &mut prompt).await? {
        app.player.config.name = Some(name);
        app.player.remember_name();
    }
    Ok(())
}

async fn host(app: &mut App) -> Result<()> {
    let (room, usual) = (RoomName::new(Host::ROOM)?, Rules::random(rules::party()));
    if app.player.profile.data.join("host.db").exists() {
        let mut menu = Menu::new("Host");
        menu.add("Bring my room back", "with its players, scores and rules", true);
        menu.add("Choose the rules", "the players keep their seats", false);
        match ask(app.ui()?, &mut menu).await? {
            Some(true) => return app.host(&room, Host::LISTEN, None, &usual, false).await,
            Some(false) => {}
            None => return Ok(()),
        }
    }
    let mut form = RulesForm::new(Purpose::Host, usual.options);
    while let Some(filled) = ask(app.ui()?, &mut form).await? {
        form.error =
            shown_in_place(app.host(&room, Host::LISTEN, None, &Rules::random(filled.options), true).await)?
                .err();
        if form.error.is_none() {
            break;
        }
    }
    Ok(())
}

/// The configured server, and those that were joined lately.
fn known_servers(app: &App) -> Vec<Address> {
    let configured = app.player.config.server.clone();
    let recent = app.player.profile.memory().servers.into_iter().filter_map(|server| server.parse().ok());
    configured
        .clone()
        .into_iter()
        .chain(recent.filter(|server| Some(server) != configured.as_ref()))
        .collect()
}

/// Waits for the network with a word on the screen. Any key gives up.
async fn wait_for<T>(ui: &mut Ui, address: &Address, work: impl Future<Output = Result<T>>) -> Result<T> {
    let (mut notice, mut work) =
        (Menu::<()>::new(format!("Asking {}...", address.server())), std::pin::pin!(work));
    loop {
        ui.draw(|frame, look| draw_alone(&mut notice, frame, look))?;
        tokio::select! {
            result = &mut work => return result,
            input = ui.next() => match input? {
                Input::Interrupt => return Err(Quit.into()),
                Input::Key(key) if key.code.is_esc() => anyhow::bail!("gave up on {}", address.server()),
                _ => {}
            },
        }
    }
}

async fn join(app: &mut App) -> Result<()> {
    let mut menu = Menu::new("Join");
    let servers = known_servers(app);
    servers.iter().for_each(|server| menu.add(server.to_string(), "", Some(server.clone())));
    menu.add("Another address", "", None);
    if servers.is_empty() {
        return join_typed(app).await;
    }
    while let Some(choice) = ask(app.ui()?, &mut menu).await? {
        let joined = match choice {
            Some(server) => enter(app, &server).await,
            None => join_typed(app).await,
        };
        menu.error = shown_in_place(joined)?.err();
    }
    Ok(())
}

async fn join_typed(app: &mut App) -> Result<()> {
    // The whole line that a host passes on may be pasted.
    let check = |text: &str| {
        text.trim()
            .trim_start_matches("sweepers join")
            .trim()
            .trim_matches('"')
            .parse::<Address>()
            .map_err(|it| it.to_string())
    };
    let hint = "Type what your host gave you, such as 192.0.2.7/party. Without a room, you get the list.";
    let mut prompt = Prompt { title: "Join", hint, text: String::new(), error: None, check };
    while let Some(address) = ask(app.ui()?, &mut prompt).await? {
        prompt.error = shown_in_place(enter(app, &address).await)?.err();
        if prompt.error.is_none() {
            break;
        }
    }
    Ok(())
}

/// Plays in the address's room, or lists its server's rooms.
async fn enter(app: &mut App, address: &Address) -> Result<()> {
    if address.room().is_some() {
        return sit(app, address).await;
    }
    let mut menu = Menu::new("");
    loop {
        let client = app.player.stranger(address)?;
        let rooms = wait_for(app.ui()?, address, lists::rooms(&client)).await?;
        let mut fresh = Menu::new(format!("Rooms on {}", address.server()));
        rooms.iter().for_each(|room| fresh.add(room.text(), "", RoomName::new(&room.room).ok()));
        fresh.add("Make a room", "", None);
        menu = fresh.after(menu);
        let played = match ask(app.ui()?, &mut menu).await? {
            Some(Some(room)) => sit(app, &address.with_room(room)).await,
            Some(None) => create(app, address).await,
            None => return Ok(()),
        };
        menu.error = shown_in_place(played)?.err();
    }
}

async fn sit(app: &mut App, address: &Address) -> Result<()> {
    let (player, ui) = app.player_and_ui()?;
    let table = wait_for(ui, address, player.visit(address)).await?;
    app.play(table).await
}

async fn create(app: &mut App, server: &Address) -> Result<()> {
    let mut form = RulesForm::new(Purpose::Create, rules::party());
    while let Some(filled) = ask(app.ui()?, &mut form).await? {
        let ((player, ui), venue, rules) =
            (app.player_and_ui()?, server.clone().into(), Rules::random(filled.options));
        match shown_in_place(wait_for(ui, server, player.create(&venue, &filled.room, &rules)).await)? {
            Ok(venue) => return sit(app, &venue.address).await,
            Err(why) => form.error = Some(why),
        }
    }
    Ok(())
}

#[derive(Clone)]
enum Archive {
    File(&'static str),
    Server(Address),
}

/// Asks whose scores or replays, if there is a choice, and shows them.
async fn browse(
    app: &mut App,
    title: &str,
    show: impl AsyncFn(&mut App, &Client) -> Result<()>,
) -> Result<()> {
    let (servers, has_hosted) = (known_servers(app), app.player.profile.data.join("host.db").exists());
    if servers.is_empty() && !has_hosted {
        return app.browse(None, show).await;
    }
    let mut menu = Menu::new(title);
    menu.add("My local games", "", Archive::File("local.db"));
    if has_hosted {
        menu.add("Games that I hosted", "", Archive::File("host.db"));
    }
    servers.into_iter().for_each(|server| menu.add(server.server(), "", Archive::Server(server)));
    while let Some(archive) = ask(app.ui()?, &mut menu).await? {
        let shown = match archive {
            Archive::File(name) => app.browse_file(name, &show).await,
            Archive::Server(server) => app.browse(Some(server), &show).await,
        };
        menu.error = shown_in_place(shown)?.err();
    }
    Ok(())
}

async fn scores(app: &mut App, client: &Client) -> Result<()> {
    let (ui, address) = (app.ui()?, client.address());
    let mut tables = Menu::new("High scores");
    let names = wait_for(ui, address, lists::scores(client, "", false, 1)).await?.tables;
    if names.is_empty() {
        tables.heading.push(Line::from("None yet. Clear a preset without hints."));
    }
    for name in names {
        tables.add(printable(&name), "all time", (name.clone(), false));
        tables.add("", "this week", (name, true));
    }
    while let Some((table, week)) = ask(ui, &mut tables).await? {
        let mut menu =
            Menu::new(format!("{}, {}", printable(&table), if week { "this week" } else { "all time" }));
        let entries = wait_for(ui, address, lists::scores(client, &table, week, 0)).await?.scores;
        entries.iter().for_each(|entry| menu.add(entry.text(), "", entry.replay_id.clone()));
        choose_replays(ui, client, menu).await?;
    }
    Ok(())
}

async fn replays(app: &mut App, client: &Client) -> Result<()> {
    let (ui, mut menu) = (app.ui()?, Menu::new("Your replays"));
    let replays = wait_for(ui, client.address(), lists::replays(client, None)).await?;
    if replays.is_empty() {
        menu.heading.push(Line::from("None yet. Every stage that you play gets one."));
    }
    replays.iter().for_each(|replay| menu.add(replay.text(), "", replay.id.clone()));
    choose_replays(ui, client, menu).await
}

async fn choose_replays(ui: &mut Ui, client: &Client, mut menu: Menu<String>) -> Result<()> {
    while let Some(id) = ask(ui, &mut menu).await? {
        let watched = async {
            anyhow::ensure!(!id.is_empty(), "that one has no replay");
            let replay = wait_for(ui, client.address(), Replay::fetch(client, &id, None)).await?;
            watch_replay(ui, replay).await
        };
        menu.error = shown_in_place(watched.await)?.err();
    }
    Ok(())
}
