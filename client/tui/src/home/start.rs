//! The start screen, and the games that begin on this machine.

use anyhow::Result;
use sweepers_core::archive::Archive;
use sweepers_core::coach::Trainer;
use sweepers_core::games;
use sweepers_core::hosting::Party;
use sweepers_core::invitation::Doors;
use sweepers_core::person::Person;
use sweepers_core::plan::{self, RoomPlan};
use sweepers_core::platform::Hosting;
use sweepers_core::sitting::Sitting;
use sweepers_core::skill::Skill;
use sweepers_core::solo::{self, Unfinished};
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
pub async fn start_screen(ui: &mut Ui, person: &mut Person) -> Result<()> {
    let home_of = |person: &Person| {
        Home::new(
            &person.name(),
            person.server.is_some(),
            person.platform.confinement(),
        )
    };
    let (mut home, mut asked) = (home_of(person), 0);
    loop {
        let choice = match ui
            .ask_until(&mut home, Happenings::next(person, asked))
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
            Choice::Offer(offer) => match &person.server {
                Some(server) => offer.take(ui, person, server).await,
                None if matches!(offer, Offer::World) => {
                    games::world(ui, person, Archive::PrivateGames, None).await
                }
                None => games::daily(ui, person, Archive::PrivateGames).await,
            },
            Choice::Bots => against_bots(ui, person).await,
            Choice::Solo => solo::play(ui, person, None, Unfinished::Ask).await,
            Choice::Host => host(ui, person).await,
            Choice::Join => join(ui, person).await,
            Choice::Drill => drill(ui, person).await,
            Choice::Stats => browse(ui, person, Topic::Stats).await,
            Choice::Scores => browse(ui, person, Topic::Scores).await,
            Choice::Replays => browse(ui, person, Topic::Replays).await,
            Choice::Name => rename(ui, person).await,
            Choice::Settings => settings(ui, person).await,
        };
        (home, asked) = (
            home_of(person).after(home, shown_in_place(result)?.err()),
            0,
        );
    }
}

pub const FIRST_GAME: &[&str] = &[
    "A number counts the mines around it. Click, or press Space, to open.",
    "You race a bot on one board.",
];

async fn against_bots(ui: &mut Ui, person: &Person) -> Result<()> {
    if !person.platform.memory().has_played_bots {
        let options = plan::party().on(Preset::BEGINNER);
        let prepare = |sitting: &mut Sitting| {
            (sitting.bots, sitting.introduction) = (vec![Skill::of(Level::Easy)], FIRST_GAME)
        };
        let has_begun = games::against_bots(ui, person, options, prepare).await;
        person.remember(|memory| memory.has_played_bots = !matches!(has_begun, Ok(false)));
        return has_begun.map(drop);
    }
    let Some(filled) = ui
        .fill_in(
            &mut RulesForm::recalled(Purpose::Bots, plan::party(), person),
            person,
        )
        .await?
    else {
        return Ok(());
    };
    games::against_bots(ui, person, filled.options, |sitting| {
        sitting.bots = vec![filled.skill; filled.bots as usize]
    })
    .await
    .map(drop)
}

async fn drill(ui: &mut Ui, person: &Person) -> Result<()> {
    Trainer::catch_up(person, Archive::of_private_games(person)).await?;
    coach::drill(ui, person, None).await
}

async fn rename(ui: &mut Ui, person: &mut Person) -> Result<()> {
    let check = |text: &str| PlayerName::new(text).map_err(|error| error.to_string());
    let hint = match person.platform.confinement() {
        Some(_) => "Your seats and scores stay yours.",
        None => "On other people's servers, each name has its own seats and scores.",
    };
    if let Some(name) = ui
        .ask(&mut Prompt::new(
            "Your name",
            hint,
            person.name().as_str(),
            check,
        ))
        .await?
    {
        person.chosen_name = Some(name);
        person.remember_name();
    }
    Ok(())
}

async fn host(ui: &mut Ui, person: &Person) -> Result<()> {
    if let Some(visitor) = person.platform.confinement() {
        return create(ui, person, &visitor.server).await;
    }
    let mut party = Party {
        room: None,
        doors: Doors::at(Doors::USUAL_LISTEN),
        plan: RoomPlan::random(plan::party()),
        changes_rules: false,
    };
    if person.platform.hosting() == Hosting::DoneBefore {
        let mut menu = Menu::new("Host");
        menu.add(
            "Bring my room back",
            "with its players, scores and rules",
            true,
        );
        menu.add("Choose the rules", "the players keep their seats", false);
        match ui.ask(&mut menu).await? {
            Some(true) => return party.host(ui, person).await,
            Some(false) => {}
            None => return Ok(()),
        }
    }
    let mut form = RulesForm::recalled(Purpose::Host, party.plan.options, person);
    while let Some(filled) = ui.fill_in(&mut form, person).await? {
        (party.plan.options, party.changes_rules) = (filled.options, true);
        form.error = shown_in_place(party.host(ui, person).await)?.err();
        if form.error.is_none() {
            break;
        }
    }
    Ok(())
}
