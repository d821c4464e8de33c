//! The start screen, and the games that begin on this machine.

use anyhow::Result;
use sweepers_core::bots::skill::Skill;
use sweepers_core::coach::Trainer;
use sweepers_core::context::ClientContext;
use sweepers_core::games;
use sweepers_core::games::hosting::Party;
use sweepers_core::games::solo::{self, Unfinished};
use sweepers_core::platform::Identity;
use sweepers_core::records::archive::Archive;
use sweepers_core::room::entry::RoomEntry;
use sweepers_core::room::invitation::ListenAddrs;
use sweepers_core::room::plan::{self, RoomPlan};
use sweepers_game::{Level, PlayerName, Preset};

use super::archive::{Topic, browse};
use super::join::{create, join};
use super::screen::{Choice, Home};
use super::server::{Happenings, Offer};
use super::settings::settings;
use crate::coach;
use crate::dialog::{Asked, shown_in_place};
use crate::form::{Purpose, RulesForm};
use crate::ui::Ui;
use crate::widgets::{Menu, Prompt};

/// Runs until the player leaves it.
pub async fn start_screen(ui: &mut Ui, context: &mut ClientContext) -> Result<()> {
    let home_of = |context: &ClientContext| {
        Home::new(
            &context.name(),
            context.server.is_some(),
            context.environment(),
        )
    };
    let (mut home, mut asked) = (home_of(context), 0);
    loop {
        let choice = match ui
            .ask_until(&mut home, Happenings::next(context, asked))
            .await?
        {
            Asked::Answered(Some(choice)) => choice,
            Asked::Answered(None) => return Ok(()),
            Asked::Overtaken(happenings) => {
                (home.happenings, asked) = (Some(happenings), asked + 1);
                continue;
            }
        };
        let result = match choice {
            Choice::Offer(offer) => match &context.server {
                Some(server) => offer.take(ui, context, server).await,
                None if matches!(offer, Offer::World) => {
                    games::world(ui, context, Archive::PrivateGames, None).await
                }
                None => games::daily(ui, context, Archive::PrivateGames).await,
            },
            Choice::Bots => against_bots(ui, context).await,
            Choice::Solo => solo::play(ui, context, None, Unfinished::Ask).await,
            Choice::Host => host(ui, context).await,
            Choice::Join => join(ui, context).await,
            Choice::Drill => drill(ui, context).await,
            Choice::Stats => browse(ui, context, Topic::Stats).await,
            Choice::Scores => browse(ui, context, Topic::Scores).await,
            Choice::Replays => browse(ui, context, Topic::Replays).await,
            Choice::Name => rename(ui, context).await,
            Choice::Settings => settings(ui, context).await,
        };
        (home, asked) = (
            home_of(context).after(home, shown_in_place(result)?.err()),
            0,
        );
    }
}

pub const FIRST_GAME: &[&str] = &[
    "A number counts the mines around it. Click, or press Space, to open.",
    "You race a bot on one board.",
];

async fn against_bots(ui: &mut Ui, context: &ClientContext) -> Result<()> {
    if !context.platform.memory().has_played_bots {
        let options = plan::party().on(Preset::BEGINNER);
        let prepare = |entry: &mut RoomEntry| {
            (entry.bots, entry.introduction) = (vec![Skill::of(Level::Easy)], FIRST_GAME)
        };
        let has_begun = games::against_bots(ui, context, options, prepare).await;
        context.remember(|memory| memory.has_played_bots = !matches!(has_begun, Ok(false)));
        return has_begun.map(drop);
    }
    let Some(filled) = ui
        .fill_in(
            &mut RulesForm::recalled(Purpose::Bots, plan::party(), context),
            context,
        )
        .await?
    else {
        return Ok(());
    };
    games::against_bots(ui, context, filled.options, |entry| {
        entry.bots = vec![filled.skill; filled.bots as usize]
    })
    .await
    .map(drop)
}

async fn drill(ui: &mut Ui, context: &ClientContext) -> Result<()> {
    Trainer::catch_up(context, Archive::of_private_games(context)).await?;
    coach::drill(ui, context, None).await
}

async fn rename(ui: &mut Ui, context: &mut ClientContext) -> Result<()> {
    let check = |text: &str| PlayerName::new(text).map_err(|error| error.to_string());
    let hint = match context.environment().identity {
        Identity::SshLogin => "Your seats and scores stay yours.",
        Identity::TokenFiles => {
            "On other people's servers, each name has its own seats and scores."
        }
    };
    if let Some(name) = ui
        .ask(&mut Prompt::new(
            "Your name",
            hint,
            context.name().as_str(),
            check,
        ))
        .await?
    {
        context.chosen_name = Some(name);
        context.remember_name();
    }
    Ok(())
}

async fn host(ui: &mut Ui, context: &ClientContext) -> Result<()> {
    if let Some(server) = context.only_server() {
        return create(ui, context, server).await;
    }
    let mut party = Party {
        room: None,
        listen_addrs: ListenAddrs::at(ListenAddrs::USUAL_LISTEN),
        plan: RoomPlan::random(plan::party()),
        changes_rules: false,
    };
    if context.has_hosted_game() {
        let mut menu = Menu::new("Host");
        menu.add(
            "Bring my room back",
            "with its players, scores and rules",
            true,
        );
        menu.add("Choose the rules", "the players keep their seats", false);
        match ui.ask(&mut menu).await? {
            Some(true) => return party.host(ui, context).await,
            Some(false) => {}
            None => return Ok(()),
        }
    }
    let mut form = RulesForm::recalled(Purpose::Host, party.plan.options, context);
    while let Some(filled) = ui.fill_in(&mut form, context).await? {
        (party.plan.options, party.changes_rules) = (filled.options, true);
        form.error = shown_in_place(party.host(ui, context).await)?.err();
        if form.error.is_none() {
            break;
        }
    }
    Ok(())
}
