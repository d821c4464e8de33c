//! The start screen, and the games that begin on this machine.

use anyhow::Result;
use ratatui::text::{Line, Span};
use sweepers_api::View;
use sweepers_game::{Level, Options, PlayerName, Preset, RoomName};

use super::archive::{browse, replays, scores};
use super::join::join;
use super::menu::Prompt;
use super::{Menu, Purpose, RulesForm, ask, shown_in_place};
use crate::app::{App, Unfinished};
use crate::cli::Host;
use crate::rules::{self, Rules};
use crate::tui::{Theme, Ui};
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
    if app.player.has_hosted() {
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
