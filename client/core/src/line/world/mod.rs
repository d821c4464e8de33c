//! Digs in the world from typed lines.

mod parse;
mod report;

use std::ops::ControlFlow;

use anyhow::{Result, ensure};
use serde_json::json;
use sweepers_api::{Status, pb};
use sweepers_game::world::{Claim, WorldCell};
use tokio::time::sleep;

use super::console::Console;
use super::input_loop::{self, CATCH_UP_TIMEOUT, LineGame};
use super::transcript::Transcript;
use crate::context::ClientContext;
use crate::room::entry::Role;
use crate::world::entry::WorldEntry;
use crate::world::{NextCellFinder, RULES, WorldEvent, WorldSession};
use parse::Instruction;

struct Digger<'a> {
    is_script: bool,
    entry: &'a WorldEntry,
    session: WorldSession,
    told: Transcript,
    /// The middle of the board that is printed.
    at: WorldCell,
    next_cell_finder: NextCellFinder,
    has_fresh_map: bool,
    /// Why the map that is waited for has not come.
    trouble: Option<Status>,
}

pub(super) async fn explore(
    console: &mut Console,
    entry: &WorldEntry,
    context: &ClientContext,
) -> Result<()> {
    let session = console
        .wait_with(&context.retry, entry.enter(context))
        .await?;
    let (mut told, interruption) = (
        Transcript::new(console.wants_json()),
        console.interruption()?,
    );
    told.invite(&entry.role);
    entry.notice.iter().for_each(|notice| told.note(notice));
    if !console.wants_json() && WorldEntry::is_first(context) {
        RULES.into_iter().for_each(|rule| told.note(rule));
    }
    let (at, next_cell_finder) = (session.start, NextCellFinder::default());
    let mut digger = Digger {
        is_script: !console.is_typed(),
        entry,
        session,
        told,
        at,
        next_cell_finder,
        has_fresh_map: false,
        trouble: None,
    };
    let played = tokio::select! {
        played = digger.run(console) => played,
        () = interruption => Ok(()),
    };
    digger.session.leave().await;
    played
}

impl LineGame for Digger<'_> {
    fn transcript(&mut self) -> &mut Transcript {
        &mut self.told
    }

    fn outlasts_input(&self) -> bool {
        matches!(self.entry.role, Role::Hosting(..))
    }

    async fn narrate_next(&mut self) -> Result<()> {
        for event in self.session.next().await? {
            match &event {
                WorldEvent::Refused(status) if input_loop::ends_game(status, self.is_script) => {
                    return Err(status.clone().into());
                }
                WorldEvent::MapUpdated { .. } => {
                    self.has_fresh_map = self.session.chart.is_current()
                }
                WorldEvent::MapFailed(status) => self.trouble = Some(status.clone()),
                _ => {}
            }
            report::news(&mut self.told, &self.session, &event);
        }
        Ok(())
    }

    async fn run_line(&mut self, console: &mut Console, line: &str) -> Result<ControlFlow<()>> {
        match parse::parse(line) {
            Ok(None) => {}
            Ok(Some(Instruction::Quit)) => return Ok(ControlFlow::Break(())),
            Ok(Some(instruction)) => self.obey(console, instruction).await?,
            Err(why) => self.told.complain(&why, Some("BAD_LINE")),
        }
        Ok(ControlFlow::Continue(()))
    }
}

impl Digger<'_> {
    async fn run(&mut self, console: &mut Console) -> Result<()> {
        self.refresh_map(console).await?;
        self.obey(console, Instruction::Board(None)).await?;
        input_loop::run(self, console).await
    }

    /// Narrates until `condition` holds. It is an error if that takes too long.
    async fn until(
        &mut self,
        console: &mut Console,
        condition: impl Fn(&Self) -> bool,
    ) -> Result<()> {
        let holds = input_loop::narrate_until(self, console, CATCH_UP_TIMEOUT, condition).await?;
        ensure!(
            holds,
            "{} does not answer",
            self.entry.client.address().server()
        );
        Ok(())
    }

    async fn go_to(&mut self, console: &mut Console, spot: WorldCell) -> Result<()> {
        let (first, last) = report::view(spot);
        self.at = spot;
        self.session.lookout.look_at(first, last);
        self.session.chart.keep(spot.sector(), report::REACH);
        self.until(console, |it| it.session.lookout.covers(first, last))
            .await
    }

    async fn refresh_map(&mut self, console: &mut Console) -> Result<()> {
        self.session.chart.keep(self.at.sector(), report::REACH);
        self.session.chart.hurry();
        (self.has_fresh_map, self.trouble) = (false, None);
        let waited = self.until(console, |it| it.has_fresh_map).await;
        waited.map_err(|error| self.trouble.take().map_or(error, Into::into))
    }

    async fn obey(&mut self, console: &mut Console, instruction: Instruction) -> Result<()> {
        match instruction {
            Instruction::Move(claim, spot) => self.dig(console, claim, spot).await?,
            Instruction::Board(spot) => {
                self.go_to(console, spot.unwrap_or(self.at)).await?;
                report::board(&mut self.told, &self.session, self.at);
            }
            Instruction::Cell(spot) => {
                self.go_to(console, spot).await?;
                report::cell(&mut self.told, &self.session, spot);
            }
            Instruction::Next => {
                let spot @ WorldCell { x, y } = self.next_cell_finder.cell(&self.session, self.at);
                self.go_to(console, spot).await?;
                report::board(&mut self.told, &self.session, spot);
                self.told.say(
                    &format!("There is work at {x} {y}."),
                    || json!({"event": "next", "x": x, "y": y}),
                );
            }
            Instruction::Map => {
                self.refresh_map(console).await?;
                report::map(&mut self.told, &self.session, self.at);
            }
            Instruction::Players => {
                self.refresh_map(console).await?;
                report::players(&mut self.told, &self.session, self.at);
            }
            Instruction::Scores { week } => {
                console
                    .list_scores(&self.entry.client, Some(pb::WORLD_TABLE.to_owned()), week)
                    .await?
            }
            Instruction::Invite => self.told.ways_in(&self.entry.invitation_to(self.at)),
            Instruction::Help => self.told.note(parse::HELP),
            Instruction::Quit => {}
        }
        Ok(())
    }

    /// A move after a mistake waits for its freeze to end.
    async fn dig(&mut self, console: &mut Console, claim: Claim, spot: WorldCell) -> Result<()> {
        sleep(self.session.moves.frozen_for()).await;
        self.go_to(console, spot).await?;
        if let Err(why) = self.session.dig(claim, spot) {
            self.told.complain(why, None);
        }
        self.until(console, |it| !it.session.moves.is_busy())
            .await?;
        report::board(&mut self.told, &self.session, spot);
        Ok(())
    }
}
