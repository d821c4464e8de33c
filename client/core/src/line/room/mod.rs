//! Line mode in a room: carries out the typed commands, and prints what happens.

mod narrator;
mod parse;
mod text;

use std::ops::ControlFlow;
use std::time::Duration;

use anyhow::{Result, ensure};
use sweepers_api::pb::watch_response::Event;
use sweepers_api::{Client, Feed, Status, View, pb, reason};
use sweepers_game::Budget;
use sweepers_limits::JobSize;
use tokio::time::{sleep, timeout};

use super::coach;
use super::console::Console;
use super::input_loop::{self, CATCH_UP_TIMEOUT, LineGame};
use super::transcript::Transcript;
use crate::bots::Bots;
use crate::bots::skill::Skill;
use crate::coach::{BestTime, GameReview, Trainer};
use crate::context::ClientContext;
use crate::games::search::MatchFound;
use crate::room::entry::{Role, RoomEntry};
use crate::room::request::{self, RoomRequest};
use crate::room::situation;
use crate::text::advice;
use crate::text::error_text;
use crate::text::json::Json;
use crate::text::odds;
pub(super) use narrator::Narrator;
use parse::RoomCommand;

/// How long the start of a solo game waits for the time to beat.
const BEST_TIME_TIMEOUT: Duration = Duration::from_secs(1);
/// How long `wait` waits at most. It is longer than any intermission, countdown or turn.
const WAIT_COMMAND_TIMEOUT: Duration = Duration::from_secs(60 * 60);

/// The state of line mode while a player is in a room.
struct RoomGame {
    client: Client,
    role: Role,
    feed: Feed,
    narrator: Narrator,
    bots: Bots,
    context: ClientContext,
    was_warned_of_quitting: bool,
}

/// Plays or watches until the player quits, their input ends, or their search finds an opponent.
pub(super) async fn play(console: &mut Console, mut entry: RoomEntry) -> Result<()> {
    let mut narrator = Narrator::live(console.wants_json());
    narrator.transcript.hosting_details(&entry.role);
    if let Some(notice) = &entry.notice {
        narrator.transcript.note(notice);
    }
    let bots = entry.initial_bots().await;
    let interruption = console.interruption()?;
    if !console.wants_json()
        && let Ok(best) = timeout(BEST_TIME_TIMEOUT, BestTime::fetch(&entry.client)).await
    {
        narrator.best = best;
    }
    let mut game = RoomGame {
        client: entry.client.clone(),
        role: entry.role.clone(),
        feed: entry.client.follow(),
        narrator,
        bots,
        context: ClientContext::on(entry.platform.clone()),
        was_warned_of_quitting: false,
    };
    let played = tokio::select! {
        played = game.run(console, &entry.bots) => played,
        () = MatchFound::wait_if_searching(&mut entry.match_found) => Ok(()),
        () = interruption => Ok(()),
    };
    game.bots.dismiss().await;
    played
}

impl LineGame for RoomGame {
    fn transcript(&mut self) -> &mut Transcript {
        &mut self.narrator.transcript
    }

    fn outlasts_input(&self) -> bool {
        // A spectator has nothing to type, and a host's guests are still playing.
        matches!(self.role, Role::Spectator(_) | Role::Hosting(..))
    }

    async fn narrate_next(&mut self) -> Result<()> {
        let warning = self.narrator.next_idle_warning(self.feed.now_ms());
        tokio::select! {
            biased;
            event = self.feed.next() => self.narrator.narrate_feed(event?, self.feed.now_ms())?,
            () = sleep(warning.unwrap_or_default()), if warning.is_some() => {
                self.narrator.warn_of_idling(self.feed.now_ms());
            }
        }
        Ok(())
    }

    async fn run_line(&mut self, console: &mut Console, line: &str) -> Result<ControlFlow<()>> {
        match parse::parse(line, &self.narrator.view) {
            Ok(None) => {}
            Ok(Some(RoomCommand::Quit)) => match self.warning_before_quitting(console) {
                Some(warning) if !self.was_warned_of_quitting => {
                    self.was_warned_of_quitting = true;
                    self.narrator.transcript.note(warning);
                }
                _ => return Ok(ControlFlow::Break(())),
            },
            Ok(Some(command)) => self.run_command(console, command).await?,
            Err(why) => self.narrator.transcript.error(&why, Some("BAD_LINE")),
        }
        Ok(ControlFlow::Continue(()))
    }
}

impl RoomGame {
    /// Seats the bots, waits for the first board, and then runs the input loop.
    async fn run(&mut self, console: &mut Console, bots: &[Skill]) -> Result<()> {
        for &skill in bots {
            self.bots.add(&self.client, skill).await?;
        }
        self.narrate_until(console, CATCH_UP_TIMEOUT, |view, _| {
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
    async fn narrate_until(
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
    fn report_failure(&mut self, console: &Console, status: Status) -> Result<()> {
        if input_loop::ends_game(&status, !console.is_typed()) {
            return Err(status.into());
        }
        self.narrator
            .transcript
            .error(status.message(), reason(&status).as_deref());
        Ok(())
    }

    async fn run_command(&mut self, console: &mut Console, command: RoomCommand) -> Result<()> {
        let now = self.feed.now_ms();
        let Narrator {
            view,
            transcript,
            muted,
            ..
        } = &mut self.narrator;
        match command {
            RoomCommand::Quit => {}
            RoomCommand::Help => transcript.note(parse::HELP),
            RoomCommand::Board => transcript.say(&text::board(view, now), || {
                Event::Snapshot(view.snapshot()).json()
            }),
            RoomCommand::Players => transcript.note(&text::players(view)),
            RoomCommand::Cell(x, y) => transcript.note(&text::cell(view, x, y)),
            RoomCommand::Mute => {
                *muted = !*muted;
                transcript.note(if *muted {
                    "Chat is muted."
                } else {
                    "Chat is on."
                });
            }
            RoomCommand::Wait => {
                self.narrate_until(console, WAIT_COMMAND_TIMEOUT, has_something_to_do)
                    .await?
            }
            // The commands below this arm are not for spectators.
            _ if matches!(self.role, Role::Spectator(_)) => transcript.error(
                "you are only watching; `sweepers join` plays",
                Some("NOT_SEATED"),
            ),
            RoomCommand::Move(play) => self.play_move(console, play).await?,
            RoomCommand::Request(request) => self.send_request(console, request).await?,
            RoomCommand::Hint => self.ask_solver(console, SolverHelp::Hint).await?,
            RoomCommand::Odds => self.ask_solver(console, SolverHelp::Odds).await?,
            RoomCommand::Review => self.review().await?,
            RoomCommand::Skip if situation::can_skip(view, self.bots.ids()) => {
                self.bots.hurry(view.progress().stage)
            }
            RoomCommand::Skip => transcript.error(
                "skipping is for when only your bots still play",
                Some("BAD_LINE"),
            ),
            RoomCommand::Bot(skill) => self.add_bot(console, skill).await?,
        }
        Ok(())
    }

    /// Adds a bot, and waits for the feed to show it.
    async fn add_bot(&mut self, console: &mut Console, skill: Skill) -> Result<()> {
        let name = match self.bots.add(&self.client, skill).await {
            Ok(name) => name,
            Err(status) => return self.report_failure(console, status),
        };
        let is_seated = |view: &View, _| view.players().any(|player| player.name == name);
        self.narrate_until(console, CATCH_UP_TIMEOUT, is_seated)
            .await
    }

    /// Makes a move, waits for the feed to show it, and prints the board.
    async fn play_move(&mut self, console: &mut Console, play: pb::Move) -> Result<()> {
        let stage = self.narrator.view.progress().stage;
        let reply = match request::play(&self.client, stage, vec![play]).await {
            Ok(reply) => reply,
            Err(status) => return self.report_failure(console, status),
        };
        self.narrator
            .transcript
            .say(&text::reply(&play, &reply), || reply.json());
        self.narrate_until(console, CATCH_UP_TIMEOUT, |view, _| {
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
                .transcript
                .note("You are out; `join` starts a new run.");
        }
        Ok(())
    }

    /// Prints a hint or the odds. The server is told first, because it may refuse, and because a
    /// stage with hints is not ranked.
    async fn ask_solver(&mut self, console: &mut Console, help: SolverHelp) -> Result<()> {
        let request = RoomRequest::UseHint(self.narrator.view.progress().stage);
        if let Err(status) = request.send(&self.client).await {
            return self.report_failure(console, status);
        }
        let view = self.narrator.view.clone();
        let is_json = console.wants_json();
        let solve = move |budget: &Budget| solver_output(&view, help, is_json, budget);
        input_loop::flush(self, console).await?;
        let compute = &self.context.platform.environment().compute;
        let output = compute.run(JobSize::Large, solve).await?;
        console.write(&output).await
    }

    /// Prints the review of the last finished stage, and lets the trainer learn from it.
    async fn review(&mut self) -> Result<()> {
        let me = self.narrator.view.me().map_or(0, |me| me.id);
        match GameReview::of_last_stage(&*self.context.platform, &self.client, me).await {
            Ok(game) => {
                Trainer::learn_from(&self.context, &game);
                self.narrator.transcript.say(&coach::review(&game), || {
                    let mut line = game.json();
                    line["event"] = "review".into();
                    line
                });
            }
            Err(error) => self
                .narrator
                .transcript
                .error(&error_text::error(&error), None),
        }
        Ok(())
    }

    /// Sends a request, and waits for the feed to show its effect, which the next line may depend
    /// on.
    async fn send_request(&mut self, console: &mut Console, request: RoomRequest) -> Result<()> {
        let sent = request.send(&self.client).await;
        // Not every reply has a version, so the room is asked for its current one.
        let room = self.client.look().await;
        let version = match sent.and(room) {
            Ok(room) => room.version,
            Err(status) => return self.report_failure(console, status),
        };
        self.narrate_until(console, CATCH_UP_TIMEOUT, |view, _| {
            view.version() >= version
        })
        .await
    }
}

/// What a player can ask of the solver.
#[derive(Clone, Copy, PartialEq)]
enum SolverHelp {
    Hint,
    Odds,
}

/// Runs the solver, and returns the lines to print. If the odds cannot be worked out, it gives a
/// hint.
fn solver_output(view: &View, help: SolverHelp, is_json: bool, budget: &Budget) -> Vec<u8> {
    let position = view.position().within(budget);
    let mut transcript = Transcript::new(is_json);
    if let Ok(odds) = position.odds()
        && help == SolverHelp::Odds
    {
        transcript.say(&odds::grid(&position, &odds, |label, _| label), || {
            let mut line = odds::json(&position, &odds);
            line["event"] = "odds".into();
            line
        });
    } else if let Some(corner) = view.size().cell(0, 0) {
        transcript.note(&advice::hint(view, corner, budget).text);
    }
    transcript.take()
}

/// Whether `wait` is over: the viewer can move or rejoin, has no seat, or the game has finished.
fn has_something_to_do(view: &View, now: u64) -> bool {
    let Some(me) = view.me() else { return true };
    let can_rejoin_now = situation::can_rejoin(view) && view.wait_ms(me.id, now) == 0;
    situation::is_finished(view) || view.can_move(now) || can_rejoin_now
}
