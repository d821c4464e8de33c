//! Line mode in a room: carries out the typed commands, and prints what happens.

mod narrator;
mod parse;
mod text;

use std::ops::ControlFlow;
use std::time::Duration;

use anyhow::{Result, ensure};
use sweepers_api::pb::watch_response::Event;
use sweepers_api::{Client, Feed, Status, View, pb, reason};
use tokio::time::{sleep, timeout};

use super::console::Console;
use super::input_loop::{self, CATCH_UP_TIMEOUT, LineGame};
use super::transcript::Transcript;
use super::{coach, explain};
use crate::coach::{BestTime, GameReview, Trainer};
use crate::context::ClientContext;
use crate::games::challenge;
use crate::games::search::MatchFound;
use crate::retry::call_repeatedly;
use crate::room::chat;
use crate::room::entry::{Role, RoomEntry};
use crate::room::request::{self, RoomRequest};
use crate::room::situation;
use crate::text::error_text;
use crate::text::json::Json;
use crate::text::odds;
pub(super) use narrator::Narrator;
use parse::RoomCommand;
use sweepers_game::Skill;

/// How long the start of a solo game waits for the time to beat.
const BEST_TIME_TIMEOUT: Duration = Duration::from_secs(1);
/// How long `wait` waits at most. It is longer than any intermission, countdown or turn.
const WAIT_COMMAND_TIMEOUT: Duration = Duration::from_secs(60 * 60);

const NO_MOVE_NOW: &str = "There is no move to make now.";

/// The state of line mode while a player is in a room.
struct RoomGame {
    client: Client,
    role: Role,
    feed: Feed,
    narrator: Narrator,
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
        context: ClientContext::on(entry.platform.clone()),
        was_warned_of_quitting: false,
    };
    tokio::select! {
        played = game.run(console, &entry.bots) => played,
        () = MatchFound::wait_if_searching(&mut entry.match_found) => Ok(()),
        () = interruption => Ok(()),
    }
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
            RoomRequest::AddBot(skill).send(&self.client).await?;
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
            Some("Your guests' game stops until you host again. Type `quit` again to confirm.")
        } else if console.is_typed() && situation::rating_is_at_stake(view) {
            Some("Leaving loses this race. Type `quit` again to confirm.")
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
            chat_filter,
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
                chat_filter.hides_all = !chat_filter.hides_all;
                transcript.note(if chat_filter.hides_all {
                    "Chat is muted."
                } else {
                    "Chat is on."
                });
            }
            RoomCommand::Hide(player) => {
                chat_filter.hide(player);
                transcript.note("Their chat is hidden, until you type `unhide`.");
            }
            RoomCommand::Unhide => {
                chat_filter.show_everybody();
                transcript.note("Nobody's chat is hidden.");
            }
            RoomCommand::Chat => transcript.note(&text::chat(view, chat_filter)),
            RoomCommand::Table => transcript.note(&text::table(view)),
            RoomCommand::Wait => {
                self.narrate_until(console, WAIT_COMMAND_TIMEOUT, has_something_to_do)
                    .await?
            }
            // The commands below this arm are not for spectators.
            _ if matches!(self.role, Role::Spectator(_)) => transcript.error(
                "you are only watching; use `sweepers join` to play",
                Some("NOT_SEATED"),
            ),
            RoomCommand::Move(play) => self.play_move(console, play).await?,
            RoomCommand::Request(request) => self.send_request(console, request).await?,
            RoomCommand::Challenge => self.challenge().await,
            RoomCommand::Hint => self.hint(console).await?,
            RoomCommand::Odds => self.odds(console).await?,
            RoomCommand::Review => self.review().await?,
        }
        Ok(())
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
        if !reply.cells.is_empty() && view.phase().takes_moves() && view.progress().stage == stage {
            self.narrator.show_board(self.feed.now_ms());
        }
        if situation::can_rejoin(&self.narrator.view) && !console.wants_json() {
            self.narrator
                .transcript
                .note("You are out. Type `join` to rejoin.");
        }
        Ok(())
    }

    /// Asks the server for a hint, and with `odds` for those too. It then waits for the feed to show
    /// the board that they are about. Returns `None` if the request was refused.
    async fn ask_for_help(
        &mut self,
        console: &mut Console,
        odds: bool,
    ) -> Result<Option<pb::UseHintResponse>> {
        let request = pb::UseHintRequest {
            stage: self.narrator.view.progress().stage,
            odds,
            ..Default::default()
        };
        let help = match call_repeatedly(&self.client, request).await {
            Ok(help) => help,
            Err(status) => return self.report_failure(console, status).map(|()| None),
        };
        let is_shown = |view: &View, _| view.version() >= help.version;
        self.narrate_until(console, CATCH_UP_TIMEOUT, is_shown)
            .await?;
        Ok(Some(help))
    }

    async fn hint(&mut self, console: &mut Console) -> Result<()> {
        if let Some(help) = self.ask_for_help(console, false).await? {
            let text = help.hint.as_ref().map(explain::hint);
            let transcript = &mut self.narrator.transcript;
            transcript.note(text.as_deref().unwrap_or(NO_MOVE_NOW));
        }
        Ok(())
    }

    async fn odds(&mut self, console: &mut Console) -> Result<()> {
        let Some(help) = self.ask_for_help(console, true).await? else {
            return Ok(());
        };
        let position = self.narrator.view.position();
        let transcript = &mut self.narrator.transcript;
        match help.odds_in(&position) {
            Some(odds) => transcript.say(&odds::grid(&position, &odds, |label, _| label), || {
                let mut line = odds::json(&position, &odds);
                line["event"] = "odds".into();
                line
            }),
            None => transcript.note(NO_MOVE_NOW),
        }
        Ok(())
    }

    /// Prints the review of the last finished stage, and lets the trainer learn from it.
    async fn review(&mut self) -> Result<()> {
        let me = self.narrator.view.me().map_or(0, |me| me.id);
        match GameReview::of_last_stage(&self.client, me).await {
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

    async fn challenge(&mut self) {
        let transcript = &mut self.narrator.transcript;
        if !challenge::is_reachable(&self.role, self.context.environment()) {
            return transcript.error(challenge::NEEDS_A_SERVER, None);
        }
        match challenge::invitation_to_last_game(&self.context, &self.client).await {
            Ok(invitation) => transcript.invitation(&invitation),
            Err(error) => transcript.error(&error_text::error(&error), None),
        }
    }

    /// Sends a request, and waits for the feed to show its effect, which the next line may depend
    /// on.
    async fn send_request(&mut self, console: &mut Console, request: RoomRequest) -> Result<()> {
        let is_report = matches!(request, RoomRequest::Report(_));
        let sent = request.send(&self.client).await;
        if is_report && sent.is_ok() {
            self.narrator.transcript.note(chat::REPORTED);
        }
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

/// Whether `wait` is over: the viewer can move or rejoin, has no seat, or the game has finished.
fn has_something_to_do(view: &View, now: u64) -> bool {
    let Some(me) = view.me() else { return true };
    let can_rejoin_now = situation::can_rejoin(view) && view.wait_ms(me.id, now) == 0;
    situation::is_finished(view) || view.can_move(now) || can_rejoin_now
}
