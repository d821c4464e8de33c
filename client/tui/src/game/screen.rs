//! The state of the game screen, and the effects that it asks its owner to carry out.
//!
//! Its methods are spread over three more files: `controls` handles input, `events` handles news
//! from the server, and `drawing` draws.

use ratatui::text::Line;
use sweepers_core::room::entry::Role;
use sweepers_core::room::invitation::Invitation;
use sweepers_core::room::session::Outgoing;
use sweepers_core::room::situation;

use super::board::{AnimationLevel, BoardWidget};
use super::layout::GameLayout;
use super::panels::banner::Banner;
use super::panels::logs::Logs;
use super::panels::result::ResultCard;
use super::panels::standings::Standings;
use super::popups::overlay::Overlay;
use super::popups::phase::PhasePopup;
use super::solver::{SolverAnswer, SolverQuery, SolverState};
use super::state::RoomState;
use crate::cells::CellSize;
use crate::ui::LookAndFeel;

/// Something that the screen wants done. The screen does no I/O itself.
#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    /// Send a move or a request to the room.
    Send(Outgoing),
    /// Tell the partners in a co-op game the column and row of the cursor.
    ShareCursor(u32, u32),
    Bell,
    /// Draw cells at this size until the program ends.
    SetCellSize(CellSize),
    Open(SubScreen),
    /// Leave this screen, and start another game of the same kind.
    Again,
    /// Return to the previous screen.
    Back,
    /// Leave the program.
    Quit,
}

/// A screen that is shown on top of a running game, and returns to it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SubScreen {
    /// The review of the last stage.
    Review,
    /// The profiles of the room's players.
    Profiles,
    /// The room's table across its games.
    Table,
    /// Fetches the challenge to beat the game that has just been won.
    Challenge,
}

/// Everything that the screen of a room shows and remembers.
pub struct GameScreen {
    pub state: RoomState,
    pub board: BoardWidget,
    pub banner: Banner,
    pub phase_popup: PhasePopup,
    pub(super) logs: Logs,
    pub(super) standings: Standings,
    /// The banner's text, as it was last laid out.
    pub(super) banner_rows: Vec<Line<'static>>,
    /// The result of the stage, as it was last laid out.
    pub(super) result: Option<ResultCard>,
    pub(super) solver: SolverState,
    pub(super) overlay: Option<Overlay>,
    /// The viewer's most recent name, which is used if they take a seat again.
    pub name: String,
    pub layout: GameLayout,
    pub(super) effects: Vec<Effect>,
}

impl GameScreen {
    pub fn new(role: Role, look: &LookAndFeel) -> Self {
        let mut board = BoardWidget::new(look.drag);
        board.animations.level = if look.animation {
            AnimationLevel::Full
        } else {
            AnimationLevel::Off
        };
        Self {
            state: RoomState::new(role),
            board,
            logs: Logs::default(),
            standings: Standings::default(),
            banner_rows: Vec::new(),
            result: None,
            banner: Banner::default(),
            phase_popup: PhasePopup::default(),
            solver: SolverState::default(),
            overlay: None,
            name: String::new(),
            layout: GameLayout::default(),
            effects: Vec::new(),
        }
    }

    /// Returns the effects that have been queued since the last call.
    pub fn take_effects(&mut self) -> Vec<Effect> {
        let view = &self.state.view;
        let has_partners =
            situation::is_cooperative(view) && view.me().is_some() && view.players().len() > 1;
        if let Some((x, y)) = self.board.take_cursor_move()
            && has_partners
        {
            self.effects.push(Effect::ShareCursor(x, y));
        }
        std::mem::take(&mut self.effects)
    }

    /// Shows `text` in the banner for a few seconds.
    pub fn notify(&mut self, text: impl Into<String>) {
        self.banner.notify(text.into(), self.state.now);
    }

    /// Shows how a friend can try to beat the game that has just been won.
    pub fn show_challenge(&mut self, invitation: Invitation) {
        self.overlay = Some(Overlay::Challenge(invitation));
    }

    /// Asks for the bell, at most once in each batch of effects.
    pub(super) fn ring_bell(&mut self) {
        if !self.effects.contains(&Effect::Bell) {
            self.effects.push(Effect::Bell);
        }
    }

    /// Tells the player that the queue to the server was full, and stops showing the move.
    pub fn could_not_send(&mut self, outgoing: &Outgoing) {
        if matches!(outgoing, Outgoing::Move { .. }) {
            self.board.pending.withdraw_last();
        }
        self.notify("That move was not made, because too many are waiting for the server.");
    }

    /// In how many milliseconds the screen will change without any input or event, if it will.
    pub fn next_change(&self) -> Option<u64> {
        let deadlines = self
            .board
            .pointers
            .ping_ends()
            .chain(self.banner.expiry_times())
            .chain(self.standings.next_reorder())
            .chain(self.solver.hint_deadline());
        let waits = deadlines
            .filter_map(|deadline| deadline.checked_sub(self.state.now))
            .filter(|&wait| wait > 0);
        waits
            .chain(self.state.next_tick())
            .chain(self.board.animations.next_change())
            .min()
    }

    /// What the solver should work on next. Its answer must be passed to [`Self::on_solver_answer`]
    /// before this is called again.
    pub fn next_solver_query(&mut self) -> Option<SolverQuery> {
        let is_in_sync = self.state.connection_error().is_none() && self.board.pending.is_empty();
        self.solver
            .next_query(&self.state, self.board.cursor(), is_in_sync)
    }

    /// Whether a hint is on its way.
    pub fn is_solving_hint(&self) -> bool {
        self.solver.is_solving_hint() && self.state.connection_error().is_none()
    }

    pub fn on_solver_answer(&mut self, answer: SolverAnswer) {
        if let SolverAnswer::Refused(status) = &answer {
            self.on_refused(status);
        }
        if let Some(hinted) = self.solver.on_answer(answer, &self.state.view) {
            self.board.go_to(self.state.view.size().xy(hinted));
        }
    }
}
