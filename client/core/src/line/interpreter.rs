//! Plays a game from typed lines.

use std::time::Duration;

use anyhow::{Result, ensure};
use sweepers_api::pb::watch_response::Event;
use sweepers_api::{Client, Code, Feed, Status, View, pb, reason};
use sweepers_game::Budget;
use sweepers_limits::JobSize;
use tokio::time::{Instant, sleep, timeout};

use super::console::Console;
use super::narrator::Narrator;
use super::parse::{self, Instruction};
use super::transcript::Transcript;
use super::{coach, text};
use crate::bots::Bots;
use crate::coach::{Best, GameReview, Trainer};
use crate::json::Json;
use crate::person::Person;
use crate::request::{self, RoomRequest};
use crate::search::Summons;
use crate::sitting::{Role, Sitting};
use crate::skill::Skill;
use crate::{advice, odds, situation, trouble};

/// How long a command waits for the feed to show it.
const CATCH_UP: Duration = Duration::from_secs(15);
/// How long the start of a solo game waits for the time to beat.
const BEST_PATIENCE: Duration = Duration::from_secs(1);
/// Longer than any intermission, countdown or turn.
const LONGEST_WAIT: Duration = Duration::from_secs(60 * 60);
/// How often a wait looks at the clock, by which alone it can end.
const CLOCK_CHECK: Duration = Duration::from_millis(100);

struct Interpreter<'a> {
    console: &'a mut Console,
    client: Client,
    role: Role,
    feed: Feed,
    narrator: Narrator,
    bots: Bots,
    person: Person,
}

pub(super) async fn play(console: &mut Console, mut sitting: Sitting) -> Result<()> {
    let mut narrator = Narrator::live(console.wants_json());
    narrator.told.invite(&sitting.role);
    sitting
        .notice
        .iter()
        .for_each(|notice| narrator.told.note(notice));
    let (client, role, bots) = (
        sitting.client.clone(),
        sitting.role.clone(),
        sitting.old_bots().await,
    );
    let interruption = console.interruption()?;
    if !console.wants_json() {
        narrator.best = timeout(BEST_PATIENCE, Best::fetch(&client))
            .await
            .ok()
            .flatten();
    }
    let person = Person::on(sitting.platform.clone());
    let mut interpreter = Interpreter {
        console,
        feed: client.follow(),
        client,
        role,
        narrator,
        bots,
        person,
    };
    let played = tokio::select! {
        played = interpreter.run(&sitting.bots) => played,
        () = Summons::comes(&mut sitting.summons) => Ok(()),
        () = interruption => Ok(()),
    };
    interpreter.bots.dismiss().await;
    played
}

impl Interpreter<'_> {
    async fn run(&mut self, bots: &[Skill]) -> Result<()> {
        for &skill in bots {
            self.bots.add(&self.client, skill).await?;
        }
        self.until(CATCH_UP, |view, _| view.progress().stage > 0)
            .await?;
        ensure!(
            self.narrator.view.progress().stage > 0,
            "{} sent no board",
            self.client.address()
        );
        if self.console.is_typed() && !self.console.wants_json() {
            self.narrator.told.note("Type `help` for the commands.");
        }
        // A spectator has nothing to type, and a host has guests, so they outlast their input.
        let outlasts_input = matches!(self.role, Role::Spectator(_) | Role::Hosting(..));
        let (mut reading, mut is_warned) = (true, false);
        while reading || outlasts_input {
            self.flush().await?;
            let warning = self.narrator.next_warning(self.feed.now_ms());
            let text = tokio::select! {
                biased;
                event = self.feed.next() => {
                    self.narrator.take(event?, self.feed.now_ms())?;
                    continue;
                }
                text = self.console.read_line(), if reading => text,
                () = sleep(warning.unwrap_or_default()), if warning.is_some() => {
                    self.narrator.warn(self.feed.now_ms());
                    continue;
                }
            };
            reading = text.is_some();
            let Narrator { view, told, .. } = &mut self.narrator;
            match parse::parse(&text.unwrap_or_default(), view) {
                Ok(Instruction::Quit)
                    if matches!(self.role, Role::Hosting(..))
                        && situation::guests(view) > 0
                        && !is_warned =>
                {
                    is_warned = true;
                    told.note("Your guests' game stops until you host again. `quit` once more to do that.");
                }
                Ok(Instruction::Quit)
                    if self.console.is_typed()
                        && situation::rating_is_at_stake(view)
                        && !is_warned =>
                {
                    is_warned = true;
                    told.note("Leaving loses this race. `quit` once more to do that.");
                }
                Ok(Instruction::Quit) => break,
                Ok(instruction) => self.obey(instruction).await?,
                Err(why) => told.complain(&why, Some("BAD_LINE")),
            }
        }
        Ok(())
    }

    async fn flush(&mut self) -> Result<()> {
        self.console.write(&self.narrator.told.take()).await
    }

    /// Narrates until `condition` holds, or for `patience`.
    async fn until(
        &mut self,
        patience: Duration,
        condition: impl Fn(&View, u64) -> bool,
    ) -> Result<()> {
        let give_up = Instant::now() + patience;
        while !condition(&self.narrator.view, self.feed.now_ms()) && Instant::now() < give_up {
            self.flush().await?;
            if let Ok(event) = timeout(CLOCK_CHECK, self.feed.next()).await {
                self.narrator.take(event?, self.feed.now_ms())?;
            }
        }
        self.flush().await
    }

    /// A server that stays out of reach ends a script; any other refusal is only reported.
    fn refused(&mut self, status: Status) -> Result<()> {
        if status.code() == Code::Unavailable && !self.console.is_typed() {
            return Err(status.into());
        }
        self.narrator
            .told
            .complain(status.message(), reason(&status).as_deref());
        Ok(())
    }

    async fn obey(&mut self, instruction: Instruction) -> Result<()> {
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
            Instruction::Wait => self.until(LONGEST_WAIT, can_go_on).await?,
            _ if matches!(self.role, Role::Spectator(_)) => told.complain(
                "you are only watching; `sweepers join` plays",
                Some("NOT_SEATED"),
            ),
            Instruction::Move(play) => self.play(play).await?,
            Instruction::Request(request) => self.request(request).await?,
            Instruction::Hint | Instruction::Odds => {
                self.help(instruction == Instruction::Odds).await?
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
                    self.until(CATCH_UP, |view, _| view.players().any(|it| it.name == name))
                        .await?
                }
                Err(status) => self.refused(status)?,
            },
        }
        Ok(())
    }

    async fn play(&mut self, play: pb::Move) -> Result<()> {
        let stage = self.narrator.view.progress().stage;
        let reply = match request::play(&self.client, stage, vec![play]).await {
            Ok(reply) => reply,
            Err(status) => return self.refused(status),
        };
        self.narrator
            .told
            .say(&text::reply(&play, &reply), || reply.json());
        self.until(CATCH_UP, |view, _| view.version() >= reply.version)
            .await?;
        // The end of a stage prints the board by itself.
        let view = &self.narrator.view;
        if !reply.cells.is_empty() && view.phase().takes_moves() && view.progress().stage == stage {
            self.narrator.show_board(self.feed.now_ms());
        }
        if situation::can_rejoin(&self.narrator.view) && !self.console.wants_json() {
            self.narrator
                .told
                .note("You are out; `join` starts a new run.");
        }
        Ok(())
    }

    async fn help(&mut self, wants_odds: bool) -> Result<()> {
        if let Err(status) = RoomRequest::UseHint(self.narrator.view.progress().stage)
            .send(&self.client)
            .await
        {
            return self.refused(status);
        }
        let (view, wants_json) = (self.narrator.view.clone(), self.console.wants_json());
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
        self.flush().await?;
        let text = self
            .person
            .platform
            .compute()
            .run(JobSize::Large, solve)
            .await?;
        self.console.write(&text).await
    }

    async fn review(&mut self) -> Result<()> {
        let me = self.narrator.view.me().map_or(0, |me| me.id);
        match GameReview::of_last_stage(&*self.person.platform, &self.client, me).await {
            Ok(game) => {
                Trainer::learn_from(&self.person, &game);
                self.narrator.told.say(&coach::review(&game), || {
                    let mut line = game.json();
                    line["event"] = "review".into();
                    line
                });
            }
            Err(error) => self.narrator.told.complain(&trouble::error(&error), None),
        }
        Ok(())
    }

    async fn request(&mut self, request: RoomRequest) -> Result<()> {
        // Not every reply has a version, and the next line may depend on this one's effect.
        match request
            .send(&self.client)
            .await
            .and(self.client.look().await)
        {
            Ok(room) => {
                self.until(CATCH_UP, |view, _| view.version() >= room.version)
                    .await
            }
            Err(status) => self.refused(status),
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
