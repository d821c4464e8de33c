//! Digs in the world from typed lines.

mod parse;
mod report;

use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::json;
use sweepers_api::{Code, Status, pb};
use sweepers_game::world::{Claim, Spot};
use tokio::time::{Instant, sleep, timeout_at};

use super::console::Console;
use super::transcript::Transcript;
use crate::person::Person;
use crate::sitting::Role;
use crate::trip::Trip;
use crate::world::{Expedition, News, Prospector, RULES};
use parse::Instruction;

/// How long a command waits for the world to show it.
const CATCH_UP: Duration = Duration::from_secs(15);

struct Digger<'a> {
    console: &'a mut Console,
    trip: &'a Trip,
    expedition: Expedition,
    told: Transcript,
    /// The middle of the board that is printed.
    at: Spot,
    prospector: Prospector,
    has_fresh_map: bool,
    /// Why the map that is waited for has not come.
    trouble: Option<Status>,
}

pub(super) async fn explore(console: &mut Console, trip: &Trip, person: &Person) -> Result<()> {
    let expedition = console
        .wait_with(&person.patience, trip.enter(person))
        .await?;
    let (mut told, interruption) = (
        Transcript::new(console.wants_json()),
        console.interruption()?,
    );
    told.invite(&trip.role);
    trip.notice.iter().for_each(|notice| told.note(notice));
    if !console.wants_json() && Trip::is_first(person) {
        RULES.into_iter().for_each(|rule| told.note(rule));
    }
    let (at, prospector) = (expedition.start, Prospector::default());
    let mut digger = Digger {
        console,
        trip,
        expedition,
        told,
        at,
        prospector,
        has_fresh_map: false,
        trouble: None,
    };
    let played = tokio::select! {
        played = digger.run() => played,
        () = interruption => Ok(()),
    };
    digger.expedition.leave().await;
    played
}

impl Digger<'_> {
    async fn run(&mut self) -> Result<()> {
        self.refresh_map().await?;
        self.obey(Instruction::Board(None)).await?;
        if self.console.is_typed() && !self.console.wants_json() {
            self.told.note("Type `help` for the commands.");
        }
        // A host has guests, and so outlasts their input.
        let mut is_reading = true;
        while is_reading || matches!(self.trip.role, Role::Hosting(..)) {
            self.console.write(&self.told.take()).await?;
            let text = tokio::select! {
                news = self.expedition.next() => {
                    self.hear(news?)?;
                    continue;
                }
                text = self.console.read_line(), if is_reading => text,
            };
            is_reading = text.is_some();
            match parse::parse(&text.unwrap_or_default()) {
                Ok(None) => {}
                Ok(Some(Instruction::Quit)) => break,
                Ok(Some(instruction)) => self.obey(instruction).await?,
                Err(why) => self.told.complain(&why, Some("BAD_LINE")),
            }
        }
        Ok(())
    }

    /// A server that stays out of reach ends a script.
    fn hear(&mut self, news: Vec<News>) -> Result<()> {
        for news in news {
            match news {
                News::Refused(status)
                    if status.code() == Code::Unavailable && !self.console.is_typed() =>
                {
                    return Err(status.into());
                }
                News::Charted { .. } => self.has_fresh_map = self.expedition.chart.is_current(),
                News::Uncharted(ref status) => self.trouble = Some(status.clone()),
                _ => {}
            }
            report::news(&mut self.told, &self.expedition, &news);
        }
        Ok(())
    }

    async fn until(&mut self, condition: impl Fn(&Self) -> bool) -> Result<()> {
        let give_up = Instant::now() + CATCH_UP;
        while !condition(self) {
            self.console.write(&self.told.take()).await?;
            let news = timeout_at(give_up, self.expedition.next()).await;
            ensure!(
                news.is_ok(),
                "{} does not answer",
                self.trip.client.address().server()
            );
            self.hear(news??)?;
        }
        Ok(())
    }

    async fn go_to(&mut self, spot: Spot) -> Result<()> {
        let (first, last) = report::view(spot);
        self.at = spot;
        self.expedition.lookout.look_at(first, last);
        self.expedition.chart.keep(spot.sector(), report::REACH);
        self.until(|it| it.expedition.lookout.covers(first, last))
            .await
    }

    async fn refresh_map(&mut self) -> Result<()> {
        self.expedition.chart.keep(self.at.sector(), report::REACH);
        self.expedition.chart.hurry();
        (self.has_fresh_map, self.trouble) = (false, None);
        let waited = self.until(|it| it.has_fresh_map).await;
        waited.map_err(|error| self.trouble.take().map_or(error, Into::into))
    }

    async fn obey(&mut self, instruction: Instruction) -> Result<()> {
        match instruction {
            Instruction::Move(claim, spot) => self.dig(claim, spot).await?,
            Instruction::Board(spot) => {
                self.go_to(spot.unwrap_or(self.at)).await?;
                report::board(&mut self.told, &self.expedition, self.at);
            }
            Instruction::Cell(spot) => {
                self.go_to(spot).await?;
                report::cell(&mut self.told, &self.expedition, spot);
            }
            Instruction::Next => {
                let spot @ Spot { x, y } = self.prospector.cell(&self.expedition, self.at);
                self.go_to(spot).await?;
                report::board(&mut self.told, &self.expedition, spot);
                self.told.say(
                    &format!("There is work at {x} {y}."),
                    || json!({"event": "next", "x": x, "y": y}),
                );
            }
            Instruction::Map => {
                self.refresh_map().await?;
                report::map(&mut self.told, &self.expedition, self.at);
            }
            Instruction::Players => {
                self.refresh_map().await?;
                report::players(&mut self.told, &self.expedition, self.at);
            }
            Instruction::Scores { week } => {
                self.console
                    .list_scores(&self.trip.client, Some(pb::WORLD_TABLE.to_owned()), week)
                    .await?
            }
            Instruction::Invite => self.told.ways_in(&self.trip.invitation_to(self.at)),
            Instruction::Help => self.told.note(parse::HELP),
            Instruction::Quit => {}
        }
        Ok(())
    }

    /// A move after a mistake waits for its freeze to end.
    async fn dig(&mut self, claim: Claim, spot: Spot) -> Result<()> {
        sleep(self.expedition.spade.frozen_for()).await;
        self.go_to(spot).await?;
        if let Err(why) = self.expedition.dig(claim, spot) {
            self.told.complain(why, None);
        }
        self.until(|it| !it.expedition.spade.is_busy()).await?;
        report::board(&mut self.told, &self.expedition, spot);
        Ok(())
    }
}
