//! Runs the home screen, and starts whatever the player chooses on it.

use anyhow::Result;
use sweepers_core::coach::{Trainer, play_tutorial};
use sweepers_core::context::ClientContext;
use sweepers_core::games;
use sweepers_core::games::hosting::HostedGame;
use sweepers_core::games::solo::{self, Unfinished};
use sweepers_core::platform::TokenSource;
use sweepers_core::records::archive::Archive;
use sweepers_core::room::entry::RoomEntry;
use sweepers_core::room::invitation::ListenAddrs;
use sweepers_core::room::plan::{self, RoomPlan};
use sweepers_game::Skill;
use sweepers_game::{Level, PlayerName, Preset};

use super::archive::{ArchiveSection, browse};
use super::join::{create_room, join};
use super::screen::{Home, HomeChoice};
use super::server::{ServerActivity, ServerFeature};
use super::settings::settings;
use crate::coach;
use crate::dialog::{DialogOutcome, error_as_message};
use crate::form::{FormPurpose, RulesForm};
use crate::ui::Ui;
use crate::widgets::{Menu, Prompt};

/// Shows the home screen until the player leaves it.
pub async fn start_screen(ui: &mut Ui, context: &mut ClientContext) -> Result<()> {
    // This is decided once, so that the menu's order stays the same while the program runs.
    let memory = context.platform.memory();
    let is_newcomer = !memory.has_seen_tutorial && !memory.has_played_bots;
    let new_home = |context: &ClientContext| {
        Home::new(
            &context.name(),
            context.server.is_some(),
            is_newcomer,
            context.environment(),
        )
    };
    let mut home = new_home(context);
    // How often the server's activity has been fetched since the player last chose something.
    let mut poll_count = 0;
    loop {
        let next_activity = ServerActivity::poll(context, poll_count);
        let choice = match ui.ask_until(&mut home, next_activity).await? {
            DialogOutcome::Answered(Some(choice)) => choice,
            DialogOutcome::Answered(None) => return Ok(()),
            DialogOutcome::Event(activity) => {
                home.activity = Some(activity);
                poll_count += 1;
                continue;
            }
        };
        let result = match choice {
            HomeChoice::Feature(feature) => match &context.server {
                Some(server) => feature.open(ui, context, server).await,
                None if matches!(feature, ServerFeature::World) => {
                    games::world(ui, context, Archive::PrivateGames, None).await
                }
                None => games::daily(ui, context, Archive::PrivateGames).await,
            },
            HomeChoice::Tutorial => play_tutorial(ui, context).await,
            HomeChoice::Bots => against_bots(ui, context).await,
            HomeChoice::Solo => solo::play(ui, context, None, Unfinished::Ask).await,
            HomeChoice::Host => host(ui, context).await,
            HomeChoice::Join => join(ui, context).await,
            HomeChoice::Drill => drill(ui, context).await,
            HomeChoice::Stats => browse(ui, context, ArchiveSection::Stats).await,
            HomeChoice::Scores => browse(ui, context, ArchiveSection::Scores).await,
            HomeChoice::Replays => browse(ui, context, ArchiveSection::Replays).await,
            HomeChoice::Name => rename(ui, context).await,
            HomeChoice::Settings => settings(ui, context).await,
        };
        let error = error_as_message(result)?.err();
        // The screen is rebuilt, because the name that it shows may have changed.
        home = new_home(context).with_state_of(home, error);
        poll_count = 0;
    }
}

/// The introduction that is shown before a player's first game against bots.
pub const FIRST_GAME: &[&str] = &[
    "Open cells with Space or a click. A number counts the mines around it.",
    "You and a bot play on the same board.",
];

async fn against_bots(ui: &mut Ui, context: &ClientContext) -> Result<()> {
    if !context.platform.memory().has_played_bots {
        return first_game(ui, context).await;
    }
    let mut form = RulesForm::load_saved(FormPurpose::Bots, plan::multiplayer_defaults(), context);
    let Some(values) = ui.fill_in(&mut form, context).await? else {
        return Ok(());
    };
    let prepare = |entry: &mut RoomEntry| entry.bots = vec![values.skill; values.bots as usize];
    games::against_bots(ui, context, values.options, prepare).await?;
    Ok(())
}

/// A newcomer skips the form, and plays one easy bot on a small board after an introduction.
async fn first_game(ui: &mut Ui, context: &ClientContext) -> Result<()> {
    let options = plan::multiplayer_defaults().on(Preset::BEGINNER);
    let prepare = |entry: &mut RoomEntry| {
        entry.bots = vec![Skill::of(Level::Easy)];
        entry.introduction = FIRST_GAME;
    };
    let has_begun = games::against_bots(ui, context, options, prepare).await;
    // A player who leaves before the game begins is offered it again.
    let left_early = matches!(has_begun, Ok(false));
    context.remember(|memory| memory.has_played_bots = !left_early);
    has_begun.map(drop)
}

async fn drill(ui: &mut Ui, context: &ClientContext) -> Result<()> {
    Trainer::catch_up(context, Archive::of_private_games(context)).await?;
    coach::drill(ui, context, None).await
}

async fn rename(ui: &mut Ui, context: &mut ClientContext) -> Result<()> {
    let parse = |text: &str| PlayerName::new(text).map_err(|error| error.to_string());
    let hint = match context.environment().token_source {
        TokenSource::SshLogin => "Your games and scores stay yours.",
        TokenSource::TokenFiles => {
            "On other people's servers, each name is a separate player, with its own games and scores."
        }
    };
    let mut prompt = Prompt::new("Your name", hint, context.name().as_str(), parse);
    if let Some(name) = ui.ask(&mut prompt).await? {
        context.chosen_name = Some(name);
        context.remember_name();
    }
    Ok(())
}

/// Hosts a game on this machine. A player who can only use one server makes a room there instead.
async fn host(ui: &mut Ui, context: &ClientContext) -> Result<()> {
    if let Some(server) = context.only_server() {
        return create_room(ui, context, server).await;
    }
    let mut game = HostedGame {
        room: None,
        listen_addrs: ListenAddrs::at(ListenAddrs::USUAL_LISTEN),
        plan: RoomPlan::random(plan::multiplayer_defaults()),
        changes_rules: false,
    };
    if context.has_hosted_game() {
        let mut menu = Menu::new("Host");
        menu.add("Reopen my room", "with its players, scores and rules", true);
        menu.add("Choose new rules", "the players stay in the room", false);
        match ui.ask(&mut menu).await? {
            Some(true) => return game.host(ui, context).await,
            Some(false) => {}
            None => return Ok(()),
        }
    }
    let mut form = RulesForm::load_saved(FormPurpose::Host, game.plan.options, context);
    while let Some(values) = ui.fill_in(&mut form, context).await? {
        game.plan.options = values.options;
        game.changes_rules = true;
        form.error = error_as_message(game.host(ui, context).await)?.err();
        if form.error.is_none() {
            break;
        }
    }
    Ok(())
}
