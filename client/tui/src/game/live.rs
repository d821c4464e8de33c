//! Runs the game screen on a room that is being played.

use anyhow::Result;
use sweepers_api::pb::watch_response::Event;
use sweepers_api::{FeedEvent, pb};
use sweepers_core::frontend::RoomExit;
use sweepers_core::games::search::MatchFound;
use sweepers_core::room::entry::{Role, RoomEntry};
use sweepers_core::room::session::{BotOrder, RoomSession, SessionEvent};
use tokio::time::Instant;

use super::board::Liveliness;
use super::insight::Finding;
use super::screen::{Effect, Errand, GameScreen};
use super::solver_task::SolverTask;
use crate::event_loop::{self, LiveScreen, Update};
use crate::ui::{Input, Look, Quit, Ui};

pub struct LiveGame {
    pub screen: GameScreen,
    session: RoomSession,
    match_found: Option<MatchFound>,
    draws_remotely: bool,
    solver: SolverTask,
    began: Instant,
}

/// Why the game screen has stopped.
pub enum Pause {
    Parts(RoomExit),
    /// It goes on afterwards, and the room has not waited.
    Errand(Errand),
}

impl LiveGame {
    pub async fn open(entry: &RoomEntry, look: &Look) -> Self {
        let draws_remotely = entry.platform.environment().draws_remotely;
        let measures_round_trip = !matches!(entry.role, Role::Private) && !draws_remotely;
        let session = RoomSession::open(&entry.client, entry.old_bots().await, measures_round_trip);
        entry
            .bots
            .iter()
            .for_each(|&skill| session.order(BotOrder::Add(skill)));
        let mut screen = GameScreen::new(entry.role.clone(), look);
        if draws_remotely && look.animation {
            screen.board.animations.liveliness = Liveliness::Sparing;
        }
        screen.panels.introduction = entry.introduction;
        screen.name.clone_from(&entry.name);
        entry.notice.iter().for_each(|notice| screen.notify(notice));
        Self {
            screen,
            session,
            match_found: entry.match_found.clone(),
            draws_remotely,
            solver: SolverTask::new(entry.platform.environment().compute.clone()),
            began: Instant::now(),
        }
    }

    pub async fn close(self) {
        self.session.close().await;
    }

    pub async fn run(&mut self, ui: &mut Ui) -> Result<Pause> {
        event_loop::run(self, ui, self.draws_remotely).await
    }

    fn update_clock(&mut self) {
        self.screen.scene.now = self.began.elapsed().as_millis() as u64;
    }

    /// Does what the screen has asked for since the last call.
    fn run_effects(&mut self, ui: &mut Ui) -> Result<Update<Pause>> {
        self.solver.ask(&mut self.screen);
        let mut update = Update::Changed;
        for effect in self.screen.take_effects() {
            match effect {
                Effect::Send(outgoing) => {
                    update = Update::MoveSent;
                    if !self.session.send(outgoing.clone()) {
                        self.screen.could_not_send(&outgoing);
                    }
                }
                Effect::Point(x, y) => self.session.point(x, y),
                Effect::Bots(order) => self.session.order(order),
                Effect::Bell => ui.bell(),
                Effect::Errand(errand) => return Ok(Update::Exit(Pause::Errand(errand))),
                Effect::Again => return Ok(Update::Exit(Pause::Parts(RoomExit::Again))),
                Effect::Back => return Ok(Update::Exit(Pause::Parts(RoomExit::Done))),
                Effect::Quit => return Err(Quit.into()),
            }
        }
        Ok(update)
    }

    fn on_session_event(&mut self, event: SessionEvent, ui: &mut Ui) -> Result<Update<Pause>> {
        // The feed reports a move's outcome too, so its reply alone is not worth a frame.
        let is_reply = matches!(event, SessionEvent::Settled { version: 1.., .. });
        let is_by_others = is_anothers_move(&event, self.screen.scene.me());
        self.screen.news(event)?;
        if is_reply {
            return Ok(Update::ChangedSlightly);
        }
        Ok(match self.run_effects(ui)? {
            Update::Changed | Update::MoveSent if is_by_others => Update::ChangedByOthers,
            update => update,
        })
    }
}

/// What can happen to a game apart from input.
#[allow(clippy::large_enum_variant)] // Nearly every event is a session's, so a box would not help.
pub enum LiveEvent {
    Session(SessionEvent),
    Solver(Finding),
    /// The search for an opponent that this game was filling in for is over.
    MatchFound,
}

impl LiveScreen for LiveGame {
    type Event = LiveEvent;
    type Exit = Pause;

    async fn next_event(&mut self) -> Result<LiveEvent> {
        Ok(tokio::select! {
            biased;
            () = MatchFound::comes(&mut self.match_found) => LiveEvent::MatchFound,
            finding = self.solver.finding() => LiveEvent::Solver(finding?),
            event = self.session.next() => LiveEvent::Session(event?),
        })
    }

    fn on_event(&mut self, event: LiveEvent, ui: &mut Ui) -> Result<Update<Pause>> {
        self.update_clock();
        match event {
            LiveEvent::Session(event) => self.on_session_event(event, ui),
            LiveEvent::Solver(finding) => {
                self.screen.learn(finding);
                self.run_effects(ui)
            }
            LiveEvent::MatchFound => Ok(Update::Exit(Pause::Parts(RoomExit::Done))),
        }
    }

    fn on_input(&mut self, input: Input, ui: &mut Ui) -> Result<Update<Pause>> {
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

fn is_anothers_move(news: &SessionEvent, me: u32) -> bool {
    let SessionEvent::Feed(FeedEvent::Message(pb::WatchResponse {
        event: Some(Event::Delta(delta)),
    })) = news
    else {
        return false;
    };
    !delta.cells.is_empty()
        && delta
            .cells
            .iter()
            .all(|run| run.player_id != me && run.player_id != 0)
}
