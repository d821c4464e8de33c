//! Plays a game from typed lines.

use std::ops::ControlFlow;
use std::time::Duration;

use anyhow::{Result, ensure};
use sweepers_api::pb::watch_response::Event;
use sweepers_api::{Client, Feed, Status, View, pb, reason};
use sweepers_game::Budget;
use sweepers_limits::JobSize;
use tokio::time::{sleep, timeout};

use super::console::Console;
use super::input_loop::{self, CATCH_UP_TIMEOUT, LineGame};
use super::narrator::Narrator;
use super::parse::{self, Instruction};
use super::transcript::Transcript;
use super::{coach, text};
use crate::bots::Bots;
use crate::bots::skill::Skill;
use crate::coach::{Best, GameReview, Trainer};
use crate::context::ClientContext;
use crate::games::search::MatchFound;
use crate::room::entry::{Role, RoomEntry};
use crate::room::request::{self, RoomRequest};
use crate::room::situation;
use crate::text::advice;
use crate::text::error_text;
use crate::text::json::Json;
use crate::text::odds;

/// How long the start of a solo game waits for the time to beat.
const BEST_PATIENCE: Duration = Duration::from_secs(1);
/// Longer than any intermission, countdown or turn.
const LONGEST_WAIT: Duration = Duration::from_secs(60 * 60);

struct Interpreter {
    client: Client,
    role: Role,
    feed: Feed,
    narrator: Narrator,
    bots: Bots,
    context: ClientContext,
    was_warned_of_quitting: bool,
}

pub(super) async fn play(console: &mut Console, mut entry: RoomEntry) -> Result<()> {
    let mut narrator = Narrator::live(console.wants_json());
    narrator.told.invite(&entry.role);
    entry
        .notice
        .iter()
        .for_each(|notice| narrator.told.note(notice));
    let (client, role, bots) = (
        entry.client.clone(),
        entry.role.clone(),
        entry.old_bots().await,
    );
    let interruption = console.interruption()?;
    if !console.wants_json() {
        narrator.best = timeout(BEST_PATIENCE, Best::fetch(&client))
            .await
            .ok()
            .flatten();
    }
    let context = ClientContext::on(entry.platform.clone());
    let mut interpreter = Interpreter {
        was_warned_of_quitting: false,
        feed: client.follow(),
        client,
        role,
        narrator,
        bots,
        context,
    };
    let played = tokio::select! {
        played = interpreter.run(console, &entry.bots) => played,
        () = MatchFound::comes(&mut entry.match_found) => Ok(()),
        () = interruption => Ok(()),
    };
    interpreter.bots.dismiss().await;
    played
}

impl LineGame for Interpreter {
    fn transcript(&mut self) -> &mut Transcript {
        &mut self.narrator.told
    }

    fn outlasts_input(&self) -> bool {
        // A spectator has nothing to type, and a host has guests.
        matches!(self.role, Role::Spectator(_) | Role::Hosting(..))
    }

    async fn narrate_next(&mut self) -> Result<()> {
        let warning = self.narrator.next_warning(self.feed.now_ms());
        tokio::select! {
            biased;
            event = self.feed.next() => self.narrator.take(event?, self.feed.now_ms())?,
            () = sleep(warning.unwrap_or_default()), if warning.is_some() => {
                self.narrator.warn(self.feed.now_ms());
            }
        }
        Ok(())
    }

    async fn run_line(&mut self, console: &mut Console, line: &str) -> Result<ControlFlow<()>> {
        match parse::parse(line, &self.narrator.view) {
            Ok(Instruction::Quit) => match self.warning_before_quitting(console) {
                Some(warning) if !self.was_warned_of_quitting => {
                    self.was_warned_of_quitting = true;
                    self.narrator.told.note(warning);
                }
                _ => return Ok(ControlFlow::Break(())),
            },
            Ok(instruction) => self.obey(console, instruction).await?,
            Err(why) => self.narrator.told.complain(&why, Some("BAD_LINE")),
        }
        Ok(ControlFlow::Continue(()))
    }
}

impl Interpreter {
    async fn run(&mut self, console: &mut Console, bots: &[Skill]) -> Result<()> {
        for &skill in bots {
            self.bots.add(&self.client, skill).await?;
        }
        self.until(console, CATCH_UP_TIMEOUT, |view, _| {
            view.progress().stage > 0
        })
        .await?;
        ensure!(
            self.narrator.view.progress().stage > 0,
            "{} sent no board",
            self.client.address()
        );
        input_loop::run(self, console).await
    }

    /// What the player would lose by quitting now, if anything.
    fn warning_before_quitting(&self, console: &Console) -> Option<&'static str> {
        let view = &self.narrator.view;
        if matches!(self.role, Role::Hosting(..)) && situation::guests(view) > 0 {
            Some("Your guests' game stops until you host again. `quit` once more to do that.")
        } else if console.is_typed() && situation::rating_is_at_stake(view) {
            Some("Leaving loses this race. `quit` once more to do that.")
        } else {
            None
        }
    }

    /// Narrates until `condition` holds for the view and the server's time, or `limit` has passed.
    async fn until(
        &mut self,
        console: &mut Console,
        limit: Duration,
        condition: impl Fn(&View, u64) -> bool,
    ) -> Result<()> {
        let holds = |game: &Self| condition(&game.narrator.view, game.feed.now_ms());
        input_loop::narrate_until(self, console, limit, holds).await?;
        Ok(())
    }

    /// Reports a failed call, or returns its error if that ends the game.
    fn refused(&mut self, console: &Console, status: Status) -> Result<()> {
        if input_loop::ends_game(&status, !console.is_typed()) {
            return Err(status.into());
        }
        self.narrator
            .told
            .complain(status.message(), reason(&status).as_deref());
        Ok(())
    }

    async fn obey(&mut self, console: &mut Console, instruction: Instruction) -> Result<()> {
        let (
            Narrator {
                view, told, muted, ..
            },
            now,
        ) = (&mut self.narrator, self.feed.now_ms());
        match instruction {
            Instruction::Blank | Instruction::Quit => {}
            Instruction::Help => told.note(parse::HELP),
            Instruction::Board => told.say(&text::board(view, now), || {
                Event::Snapshot(view.snapshot()).json()
            }),
            Instruction::Players => told.note(&text::players(view)),
            Instruction::Cell(x, y) => told.note(&text::cell(view, x, y)),
            Instruction::Mute => {
                *muted = !*muted;
                told.note(if *muted {
                    "Chat is muted."
                } else {
                    "Chat is on."
                });
            }
            Instruction::Wait => self.until(console, LONGEST_WAIT, can_go_on).await?,
            _ if matches!(self.role, Role::Spectator(_)) => told.complain(
                "you are only watching; `sweepers join` plays",
                Some("NOT_SEATED"),
            ),
            Instruction::Move(play) => self.play(console, play).await?,
            Instruction::Request(request) => self.request(console, request).await?,
            Instruction::Hint | Instruction::Odds => {
                self.help(console, instruction == Instruction::Odds).await?
            }
            Instruction::Review => self.review().await?,
            Instruction::Skip if situation::can_skip(view, self.bots.ids()) => {
                self.bots.hurry(view.progress().stage)
            }
            Instruction::Skip => told.complain(
                "skipping is for when only your bots still play",
                Some("BAD_LINE"),
            ),
            Instruction::Bot(skill) => match self.bots.add(&self.client, skill).await {
                Ok(name) => {
                    self.until(console, CATCH_UP_TIMEOUT, |view, _| {
                        view.players().any(|it| it.name == name)
                    })
                    .await?
                }
                Err(status) => self.refused(console, status)?,
            },
        }
        Ok(())
    }

    async fn play(&mut self, console: &mut Console, play: pb::Move) -> Result<()> {
        let stage = self.narrator.view.progress().stage;
        let reply = match request::play(&self.client, stage, vec![play]).await {
            Ok(reply) => reply,
            Err(status) => return self.refused(console, status),
        };
        self.narrator
            .told
            .say(&text::reply(&play, &reply), || reply.json());
        self.until(console, CATCH_UP_TIMEOUT, |view, _| {
            view.version() >= reply.version
        })
        .await?;
        // The end of a stage prints the board by itself.
        let view = &self.narrator.view;
        if !reply.cells.is_empty()
            && view.phase().is_committing_moves()
            && view.progress().stage == stage
        {
            self.narrator.show_board(self.feed.now_ms());
        }
        if situation::can_rejoin(&self.narrator.view) && !console.wants_json() {
            self.narrator
                .told
                .note("You are out; `join` starts a new run.");
        }
        Ok(())
    }

    async fn help(&mut self, console: &mut Console, wants_odds: bool) -> Result<()> {
        if let Err(status) = RoomRequest::UseHint(self.narrator.view.progress().stage)
            .send(&self.client)
            .await
        {
            return self.refused(console, status);
        }
        let (view, wants_json) = (self.narrator.view.clone(), console.wants_json());
        let solve = move |budget: &Budget| {
            let position = view.position().within(budget);
            let mut told = Transcript::new(wants_json);
            match (
                position.odds().ok().filter(|_| wants_odds),
                view.size().cell(0, 0),
            ) {
                (Some(odds), _) => {
                    told.say(&odds::grid(&position, &odds, |label, _| label), || {
                        let mut line = odds::json(&position, &odds);
                        line["event"] = "odds".into();
                        line
                    })
                }
                (None, Some(corner)) => told.note(&advice::hint(&view, corner, budget).text),
                (None, None) => {}
            }
            told.take()
        };
        input_loop::flush(self, console).await?;
        let text = self
            .context
            .platform
            .environment()
            .compute
            .run(JobSize::Large, solve)
            .await?;
        console.write(&text).await
    }

    async fn review(&mut self) -> Result<()> {
        let me = self.narrator.view.me().map_or(0, |me| me.id);
        match GameReview::of_last_stage(&*self.context.platform, &self.client, me).await {
            Ok(game) => {
                Trainer::learn_from(&self.context, &game);
                self.narrator.told.say(&coach::review(&game), || {
                    let mut line = game.json();
                    line["event"] = "review".into();
                    line
                });
            }
            Err(error) => self
                .narrator
                .told
                .complain(&error_text::error(&error), None),
        }
        Ok(())
    }

    async fn request(&mut self, console: &mut Console, request: RoomRequest) -> Result<()> {
        // Not every reply has a version, and the next line may depend on this one's effect.
        match request
            .send(&self.client)
            .await
            .and(self.client.look().await)
        {
            Ok(room) => {
                self.until(console, CATCH_UP_TIMEOUT, |view, _| {
                    view.version() >= room.version
                })
                .await
            }
            Err(status) => self.refused(console, status),
        }
    }
}

/// Whether there is anything for the viewer to do.
fn can_go_on(view: &View, now: u64) -> bool {
    situation::is_finished(view)
        || view.can_move(now)
        || view
            .me()
            .is_none_or(|me| situation::can_rejoin(view) && view.wait_ms(me.id, now) == 0)
}
