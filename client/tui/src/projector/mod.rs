//! A room on a screen that everybody can see: how to join, the game, and large standings.

mod screen;
mod standings;

use anyhow::Result;
use crossterm::event::KeyCode;
use sweepers_api::pb;
use sweepers_core::room::entry::RoomEntry;
use sweepers_core::room::race_boards::RaceBoards;
use sweepers_core::room::session::{RoomSession, SessionEvent};
use tokio::time::Instant;

pub use self::screen::ProjectorScreen;
use crate::event_loop::{self, LiveScreen, ScreenUpdate};
use crate::keys::Control;
use crate::ui::{Input, Quit, Ui};

/// Shows the room of a spectator's `entry` until the viewer quits.
pub async fn show(ui: &mut Ui, entry: RoomEntry) -> Result<()> {
    let measures_round_trip = false;
    let mut live = LiveProjector {
        screen: ProjectorScreen::new(entry.role, &ui.look),
        session: RoomSession::open(&entry.client, measures_round_trip),
        boards: RaceBoards::new(entry.client),
        opened_at: Instant::now(),
    };
    event_loop::run(&mut live, ui, entry.platform.environment().draws_remotely).await
}

struct LiveProjector {
    screen: ProjectorScreen,
    session: RoomSession,
    boards: RaceBoards,
    /// The zero of the screen's clock.
    opened_at: Instant,
}

#[allow(clippy::large_enum_variant)] // Nearly every event is a session's, so a box would not help.
enum ProjectorEvent {
    Session(SessionEvent),
    Boards(pb::GetRaceBoardsResponse),
}

impl LiveProjector {
    fn update_clock(&mut self) {
        self.screen.game.state.now = self.opened_at.elapsed().as_millis() as u64;
    }
}

impl LiveScreen for LiveProjector {
    type Event = ProjectorEvent;
    type Exit = ();

    async fn next_event(&mut self) -> Result<ProjectorEvent> {
        Ok(tokio::select! {
            event = self.session.next() => ProjectorEvent::Session(event?),
            boards = self.boards.next() => ProjectorEvent::Boards(boards),
        })
    }

    fn on_event(&mut self, event: ProjectorEvent, _: &mut Ui) -> Result<ScreenUpdate<()>> {
        self.update_clock();
        match event {
            ProjectorEvent::Session(event) => {
                let game = &mut self.screen.game;
                game.on_session_event(event)?;
                // A projector sends nothing and rings no bell.
                game.take_effects();
                self.boards.follow(&game.state.view);
            }
            ProjectorEvent::Boards(boards) => self.screen.race_boards = boards,
        }
        Ok(ScreenUpdate::ChangedByOthers)
    }

    fn on_input(&mut self, input: Input, ui: &mut Ui) -> Result<ScreenUpdate<()>> {
        let quits = |key| {
            matches!(
                ui.look.keys.control(key),
                Some(Control::Quit | Control::Leave)
            )
        };
        match input {
            Input::Interrupt => Err(Quit.into()),
            Input::Key(key) if key.code == KeyCode::Esc || quits(key) => Ok(ScreenUpdate::Exit(())),
            _ => Ok(ScreenUpdate::Changed),
        }
    }

    fn draw_frame(&mut self, ui: &mut Ui) -> Result<Option<u64>> {
        self.update_clock();
        ui.show(&mut self.screen)?;
        Ok(self.screen.game.next_change())
    }
}
