//! Line mode in the world: carries out the typed commands, and prints what happens.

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
use parse::WorldCommand;

/// The state of line mode while a player is in the world.
struct WorldGame<'a> {
    is_script: bool,
    entry: &'a WorldEntry,
    session: WorldSession,
    transcript: Transcript,
    /// The middle of the board that is printed.
    centre: WorldCell,
    next_cell_finder: NextCellFinder,
    /// Whether a map around `centre` has arrived since one was last asked for.
    has_fresh_map: bool,
    /// Why fetching that map last failed. It is reported if the map does not come in time.
    map_error: Option<Status>,
}

/// Enters the world, and plays until the player quits or their input ends.
pub(super) async fn play(
    console: &mut Console,
    entry: &WorldEntry,
    context: &ClientContext,
) -> Result<()> {
    let session = console
        .wait_with(&context.retry, entry.enter(context))
        .await?;
    let interruption = console.interruption()?;
    let mut transcript = Transcript::new(console.wants_json());
    transcript.hosting_details(&entry.role);
    if let Some(notice) = &entry.notice {
        transcript.note(notice);
    }
    if !console.wants_json() && WorldEntry::record_first_visit(context) {
        for rule in RULES {
            transcript.note(rule);
        }
    }
    let mut game = WorldGame {
        is_script: !console.is_typed(),
        entry,
        centre: session.start,
        session,
        transcript,
        next_cell_finder: NextCellFinder::default(),
        has_fresh_map: false,
        map_error: None,
    };
    let played = tokio::select! {
        played = game.run(console) => played,
        () = interruption => Ok(()),
    };
    game.session.leave().await;
    played
}

impl LineGame for WorldGame<'_> {
    fn transcript(&mut self) -> &mut Transcript {
        &mut self.transcript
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
                    self.has_fresh_map = self.session.sector_map.is_current()
                }
                WorldEvent::MapFailed(status) => self.map_error = Some(status.clone()),
                _ => {}
            }
            report::event(&mut self.transcript, &self.session, &event);
        }
        Ok(())
    }

    async fn run_line(&mut self, console: &mut Console, line: &str) -> Result<ControlFlow<()>> {
        match parse::parse(line) {
            Ok(None) => {}
            Ok(Some(WorldCommand::Quit)) => return Ok(ControlFlow::Break(())),
            Ok(Some(command)) => self.run_command(console, command).await?,
            Err(why) => self.transcript.error(&why, Some("BAD_LINE")),
        }
        Ok(ControlFlow::Continue(()))
    }
}

impl WorldGame<'_> {
    async fn run(&mut self, console: &mut Console) -> Result<()> {
        self.refresh_map(console).await?;
        self.run_command(console, WorldCommand::Board(None)).await?;
        input_loop::run(self, console).await
    }

    /// Narrates until `condition` holds. It is an error if that takes too long.
    async fn narrate_until(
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

    /// Centres the view on `cell`, and waits for the cells around it to arrive.
    async fn go_to(&mut self, console: &mut Console, cell: WorldCell) -> Result<()> {
        let (first, last) = report::corners(cell);
        self.centre = cell;
        self.session.chat.look_at(cell);
        self.session.lookout.look_at(first, last);
        self.session
            .sector_map
            .set_window(cell.sector(), report::MAP_REACH);
        self.narrate_until(console, |game| game.session.lookout.covers(first, last))
            .await
    }

    /// Asks for a new map of the sectors, and waits for it.
    async fn refresh_map(&mut self, console: &mut Console) -> Result<()> {
        self.session
            .sector_map
            .set_window(self.centre.sector(), report::MAP_REACH);
        self.session.sector_map.refresh_soon();
        self.has_fresh_map = false;
        self.map_error = None;
        let waited = self.narrate_until(console, |game| game.has_fresh_map).await;
        waited.map_err(|error| match self.map_error.take() {
            Some(status) => status.into(),
            None => error,
        })
    }

    async fn run_command(&mut self, console: &mut Console, command: WorldCommand) -> Result<()> {
        match command {
            WorldCommand::Move(claim, cell) => self.dig(console, claim, cell).await?,
            WorldCommand::Board(cell) => {
                self.go_to(console, cell.unwrap_or(self.centre)).await?;
                report::board(&mut self.transcript, &self.session, self.centre);
            }
            WorldCommand::Cell(cell) => {
                self.go_to(console, cell).await?;
                report::cell(&mut self.transcript, &self.session, cell);
            }
            WorldCommand::Next => {
                let cell = self.next_cell_finder.cell(&self.session, self.centre);
                let WorldCell { x, y } = cell;
                self.go_to(console, cell).await?;
                report::board(&mut self.transcript, &self.session, cell);
                self.transcript.say(
                    &format!("You can work out the cell at {x} {y}."),
                    || json!({"event": "next", "x": x, "y": y}),
                );
            }
            WorldCommand::Map => {
                self.refresh_map(console).await?;
                report::map(&mut self.transcript, &self.session, self.centre);
            }
            WorldCommand::Players => {
                self.refresh_map(console).await?;
                report::players(&mut self.transcript, &self.session, self.centre);
            }
            WorldCommand::Scores { week } => {
                console
                    .list_scores(&self.entry.client, Some(pb::WORLD_TABLE.to_owned()), week)
                    .await?
            }
            WorldCommand::Invite => self
                .transcript
                .invitation(&self.entry.invitation_to(self.centre)),
            WorldCommand::Say(text) => self.session.chat.say(text, self.centre),
            WorldCommand::Ping(cell) => self.session.chat.ping(cell),
            WorldCommand::Report(line_id) => self.session.chat.report(line_id),
            WorldCommand::Chat => report::chat(&mut self.transcript, &self.session),
            WorldCommand::Hide(line_id) => self.hide_author(line_id),
            WorldCommand::Unhide => self.session.chat.filter.show_everybody(),
            WorldCommand::Help => self.transcript.note(parse::HELP),
            WorldCommand::Quit => {}
        }
        self.narrate_until(console, |game| !game.session.chat.is_busy())
            .await
    }

    fn hide_author(&mut self, line_id: u64) {
        let chat = &mut self.session.chat;
        let line = chat.lines().find(|line| line.id == line_id);
        match line.map(|line| line.digger_id) {
            Some(author) => {
                chat.filter.hide(author);
                self.transcript
                    .note("Their chat is hidden, until you type `unhide`.");
            }
            None => self
                .transcript
                .error("`chat` lists no such line", Some("NO_SUCH_LINE")),
        }
    }

    /// Makes a move, waits for it to show, and prints the board. After a mistake it first waits for
    /// the freeze to end, so that a script's next move is not refused.
    async fn dig(&mut self, console: &mut Console, claim: Claim, cell: WorldCell) -> Result<()> {
        sleep(self.session.moves.frozen_for()).await;
        self.go_to(console, cell).await?;
        if let Err(why) = self.session.dig(claim, cell) {
            self.transcript.error(why, None);
        }
        self.narrate_until(console, |game| !game.session.moves.is_busy())
            .await?;
        report::board(&mut self.transcript, &self.session, cell);
        Ok(())
    }
}
