//! Connects the game screen to a live room: it passes events to the screen, and carries out the
//! effects that the screen asks for.

use anyhow::Result;
use sweepers_api::pb::watch_response::Event;
use sweepers_api::{FeedEvent, pb};
use sweepers_core::frontend::RoomExit;
use sweepers_core::games::challenge;
use sweepers_core::games::search::MatchFound;
use sweepers_core::room::entry::{Role, RoomEntry};
use sweepers_core::room::request::RoomRequest;
use sweepers_core::room::session::{Outgoing, RoomSession, SessionEvent};
use tokio::time::Instant;

use super::board::AnimationLevel;
use super::screen::{Effect, GameScreen, SubScreen};
use super::solver::{SolverAnswer, SolverTask};
use crate::event_loop::{self, LiveScreen, ScreenUpdate};
use crate::ui::{Input, LookAndFeel, Quit, Ui};

/// A game screen together with its connection to the room.
pub struct LiveGame {
    pub screen: GameScreen,
    session: RoomSession,
    /// Set if this game only passes the time while the player searches for an opponent.
    match_found: Option<MatchFound>,
    /// Whether this runs on an SSH gateway, where players share the machine.
    draws_remotely: bool,
    solver_task: SolverTask,
    /// The zero of the screen's clock.
    opened_at: Instant,
}

/// Why [`LiveGame::run`] has returned.
pub enum GameExit {
    /// The player has left the room's screen.
    Left(RoomExit),
    /// The caller should show this screen, and then run the game again. The room does not wait
    /// meanwhile.
    Suspended(SubScreen),
}

impl LiveGame {
    pub fn open(entry: &RoomEntry, look: &LookAndFeel) -> Self {
        let draws_remotely = entry.platform.environment().draws_remotely;
        let measures_round_trip = !matches!(entry.role, Role::Private) && !draws_remotely;
        let mut session = RoomSession::open(&entry.client, measures_round_trip);
        for &skill in &entry.bots {
            session.send(Outgoing::Request(RoomRequest::AddBot(skill)));
        }
        let mut screen = GameScreen::new(entry.role.clone(), look);
        if draws_remotely && look.animation {
            screen.board.animations.level = AnimationLevel::Reduced;
        }
        screen.state.is_reachable =
            challenge::is_reachable(&entry.role, entry.platform.environment());
        screen.phase_popup.introduction = entry.introduction;
        screen.state.lesson.clone_from(&entry.lesson);
        screen.name.clone_from(&entry.name);
        if let Some(notice) = &entry.notice {
            screen.notify(notice);
        }
        Self {
            screen,
            session,
            match_found: entry.match_found.clone(),
            draws_remotely,
            solver_task: SolverTask::new(
                entry.platform.environment().compute.clone(),
                Some(entry.client.clone()),
            ),
            opened_at: Instant::now(),
        }
    }

    pub async fn close(self) {
        self.session.close().await;
    }

    pub async fn run(&mut self, ui: &mut Ui) -> Result<GameExit> {
        event_loop::run(self, ui, self.draws_remotely).await
    }

    fn update_clock(&mut self) {
        self.screen.state.now = self.opened_at.elapsed().as_millis() as u64;
    }

    fn start_solver(&mut self) {
        self.solver_task
            .start_if_idle(|| self.screen.next_solver_query());
    }

    /// Does what the screen has asked for since the last call.
    fn run_effects(&mut self, ui: &mut Ui) -> Result<ScreenUpdate<GameExit>> {
        self.start_solver();
        let mut update = ScreenUpdate::Changed;
        for effect in self.screen.take_effects() {
            match effect {
                Effect::Send(outgoing) => {
                    update = ScreenUpdate::MoveSent;
                    if !self.session.send(outgoing.clone()) {
                        self.screen.could_not_send(&outgoing);
                    }
                }
                Effect::ShareCursor(x, y) => self.session.share_cursor(x, y),
                Effect::Bell => ui.bell(),
                Effect::SetCellSize(size) => ui.look.cell_size = size,
                Effect::Open(subscreen) => {
                    return Ok(ScreenUpdate::Exit(GameExit::Suspended(subscreen)));
                }
                Effect::Again => return Ok(ScreenUpdate::Exit(GameExit::Left(RoomExit::Again))),
                Effect::Back => return Ok(ScreenUpdate::Exit(GameExit::Left(RoomExit::Done))),
                Effect::Quit => return Err(Quit.into()),
            }
        }
        Ok(update)
    }

    fn on_session_event(
        &mut self,
        event: SessionEvent,
        ui: &mut Ui,
    ) -> Result<ScreenUpdate<GameExit>> {
        // The feed reports a move's outcome too, so its reply alone is not worth a frame.
        let is_reply = matches!(event, SessionEvent::Settled { version: 1.., .. });
        let is_by_others = is_move_by_others(&event, self.screen.state.me());
        self.screen.on_session_event(event)?;
        if is_reply {
            // A hint may have been waiting for this move.
            self.start_solver();
            return Ok(ScreenUpdate::ChangedSlightly);
        }
        Ok(match self.run_effects(ui)? {
            ScreenUpdate::Changed | ScreenUpdate::MoveSent if is_by_others => {
                ScreenUpdate::ChangedByOthers
            }
            update => update,
        })
    }
}

/// What can happen to a game apart from input.
#[allow(clippy::large_enum_variant)] // Nearly every event is a session's, so a box would not help.
pub enum LiveEvent {
    Session(SessionEvent),
    Solver(SolverAnswer),
    /// The search for an opponent is over, so this game, which only passed the time, ends.
    MatchFound,
}

impl LiveScreen for LiveGame {
    type Event = LiveEvent;
    type Exit = GameExit;

    async fn next_event(&mut self) -> Result<LiveEvent> {
        Ok(tokio::select! {
            biased;
            () = MatchFound::wait_if_searching(&mut self.match_found) => LiveEvent::MatchFound,
            answer = self.solver_task.next_answer() => LiveEvent::Solver(answer?),
            event = self.session.next() => LiveEvent::Session(event?),
        })
    }

    fn on_event(&mut self, event: LiveEvent, ui: &mut Ui) -> Result<ScreenUpdate<GameExit>> {
        self.update_clock();
        match event {
            LiveEvent::Session(event) => self.on_session_event(event, ui),
            LiveEvent::Solver(answer) => {
                self.screen.on_solver_answer(answer);
                self.run_effects(ui)
            }
            LiveEvent::MatchFound => Ok(ScreenUpdate::Exit(GameExit::Left(RoomExit::Done))),
        }
    }

    /// A hint moves the cursor, so a key that is typed straight after asking for one must wait.
    /// Otherwise it would open the cell that the cursor is about to leave.
    fn is_ready_for_input(&self) -> bool {
        !self.screen.is_solving_hint()
    }

    fn on_input(&mut self, input: Input, ui: &mut Ui) -> Result<ScreenUpdate<GameExit>> {
        self.update_clock();
        self.screen.input(input, &ui.look);
        self.run_effects(ui)
    }

    fn draw_frame(&mut self, ui: &mut Ui) -> Result<Option<u64>> {
        self.update_clock();
        ui.show(&mut self.screen)?;
        Ok(self.screen.next_change())
    }
}

/// Whether the event changes cells, and other players have changed all of them.
fn is_move_by_others(event: &SessionEvent, me: u32) -> bool {
    let SessionEvent::Feed(FeedEvent::Message(pb::WatchResponse {
        event: Some(Event::Delta(delta)),
    })) = event
    else {
        return false;
    };
    !delta.cells.is_empty()
        && delta
            .cells
            .iter()
            .all(|run| run.player_id != me && run.player_id != 0)
}
