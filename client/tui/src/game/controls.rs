//! What each key and each mouse button does on the game screen.

use crossterm::event::{KeyEvent, MouseEvent, MouseEventKind};
use sweepers_core::room::request::RoomRequest;
use sweepers_core::room::session::Outgoing;
use sweepers_core::room::{chat, situation};
use sweepers_game::{Cell, Phase, Tile};

use super::board::CellAction;
use super::lesson::LessonMove;
use super::panels::header;
use super::popups::overlay::{ExitKind, Overlay, OverlayOutcome};
use super::popups::{help, host_menu};
use super::screen::{Effect, GameScreen, SubScreen};
use crate::cells::CellSize;
use crate::keys::Control;
use crate::ui::{Input, LookAndFeel};
use crate::widgets::{ChatLine, click};

impl GameScreen {
    /// Handles one input. An open overlay gets it instead of the board, except that the mouse still
    /// plays while chat is typed.
    pub fn input(&mut self, input: Input, look: &LookAndFeel) {
        if let Some(control) = self.clicked_control(&input, look) {
            return self.act(control, look);
        }
        match (input, &mut self.overlay) {
            (Input::Interrupt, Some(Overlay::ConfirmExit(_))) => self.exit(ExitKind::Quit),
            (Input::Interrupt, _) => self.ask_to_exit(ExitKind::Quit),
            (Input::Redraw, _) => {}
            (Input::Mouse(event), None | Some(Overlay::Chat(_))) => self.on_mouse(event),
            (Input::Paste(_), None) => self.notify("Pasted text is ignored here."),
            (input, Some(overlay)) => {
                let outcome = overlay.input(input, &self.state, look, &self.layout);
                self.apply_overlay_outcome(outcome);
            }
            (Input::Key(key), None) => match look.keys.control(key) {
                Some(control) => self.act(control, look),
                None => self.ignore(key),
            },
        }
    }

    /// The control that a click stands for, if it is on the smiley or on a button of the footer.
    fn clicked_control(&self, input: &Input, look: &LookAndFeel) -> Option<Control> {
        if self.overlay.is_some() || self.state.is_replay() {
            return None;
        }
        let at = click(input)?;
        if self.state.role.plays() && header::smiley_area(self.layout.header).contains(at) {
            Some(Control::Again)
        } else {
            self.footer(look).clicked(input)
        }
    }

    /// Explains why a non-Latin letter does nothing. With another keyboard layout, the key may well
    /// be labelled `f`.
    pub fn ignore(&mut self, key: KeyEvent) {
        if let Some(letter) = key.code.as_char()
            && letter.is_alphabetic()
            && !letter.is_ascii()
        {
            self.notify(format!(
                "The key {letter} does nothing. Try switching to a Latin keyboard layout."
            ));
        }
    }

    /// Carries out the result of an input to the overlay.
    fn apply_overlay_outcome(&mut self, outcome: OverlayOutcome) {
        if !matches!(outcome, OverlayOutcome::Stay) {
            self.overlay = None;
        }
        match outcome {
            OverlayOutcome::Stay | OverlayOutcome::Close => {}
            OverlayOutcome::Open(overlay) => self.overlay = Some(*overlay),
            OverlayOutcome::Request(request) => {
                // A refusal would replace this message.
                if matches!(request, RoomRequest::Report(_)) {
                    self.notify(chat::REPORTED);
                }
                self.request(request);
            }
            OverlayOutcome::Hide(player) => self.logs.filter.hide(player),
            OverlayOutcome::ShowEverybody => self.logs.filter.show_everybody(),
            OverlayOutcome::Exit(exit) => self.exit(exit),
        }
    }

    /// A spectator has no cursor, except to read the odds with.
    fn has_cursor(&self) -> bool {
        self.solver.shows_odds || (self.state.view.me().is_some() && !self.state.is_replay())
    }

    fn zoom(&mut self, steps: isize) {
        let size = CellSize::zoomed(self.layout.scale, steps);
        self.effects.push(Effect::SetCellSize(size));
    }

    /// Performs a control. Those that need a seat are passed on to [`Self::act_in_seat`].
    pub fn act(&mut self, control: Control, look: &LookAndFeel) {
        let view = &self.state.view;
        if let Some((dx, dy)) = control.direction() {
            return if self.has_cursor() {
                self.board.step(view, dx, dy)
            } else {
                self.board.viewport.scroll(dx, dy)
            };
        }
        match control {
            Control::Next => self.board.go_to_next_undecided(view),
            Control::Previous => self.board.go_to_previous_undecided(view),
            Control::Help => {
                self.overlay = Some(Overlay::Help(help::page(&self.state, &look.keys)))
            }
            Control::ZoomIn => self.zoom(1),
            Control::ZoomOut => self.zoom(-1),
            Control::Quit => self.ask_to_exit(ExitKind::Back),
            Control::Invite if self.state.offers_challenge() => {
                self.effects.push(Effect::Open(SubScreen::Challenge))
            }
            Control::Invite if self.state.role.invitation().is_some() => {
                self.overlay = Some(Overlay::Invite)
            }
            Control::Invite if situation::is_arranged(view) => {
                self.notify("Nobody else can join this game.")
            }
            Control::Invite => self.notify("This game is private. Host one to play with friends."),
            Control::Profiles => self.effects.push(Effect::Open(SubScreen::Profiles)),
            Control::Table => self.effects.push(Effect::Open(SubScreen::Table)),
            Control::Report => self.overlay = Some(Overlay::ChatMenu(self.logs.menu(view))),
            Control::Mute => {
                self.logs.filter.hides_all = !self.logs.filter.hides_all;
                self.notify(if self.logs.filter.hides_all {
                    "The chat is hidden."
                } else {
                    "The chat is shown."
                });
            }
            Control::ChatUp => self.logs.scroll(view, 1),
            Control::ChatDown => self.logs.scroll(view, -1),
            Control::Solution if view.phase().is_over() => {
                self.solver.shows_solution = !self.solver.shows_solution;
            }
            Control::Solution => self.notify("You can see the solution when the game is over."),
            Control::Odds if self.state.is_replay() => self.toggle_odds(),
            Control::Again if self.state.has_finished_lesson() => self.effects.push(Effect::Again),
            Control::HostMenu if self.state.lesson.is_some() => {}
            // A hint could point at another cell than the one that the lesson asks for.
            Control::Hint | Control::Odds | Control::Pause
                if LessonMove::current(&self.state).is_some() => {}
            Control::Again if situation::is_arranged(view) && self.state.role.plays() => {
                if self.state.is_decided() {
                    self.effects.push(Effect::Again);
                } else {
                    self.notify("This game cannot be restarted.");
                }
            }
            Control::Again if view.me().is_none() && self.state.role.plays() => {
                self.request(RoomRequest::Join(self.name.clone()));
            }
            Control::Again
            | Control::Start
            | Control::HostMenu
            | Control::Pause
            | Control::Chat
                if self.state.is_referee() =>
            {
                self.act_in_seat(control, look)
            }
            _ if view.me().is_none() => self.notify("You are only watching this game."),
            _ => self.act_in_seat(control, look),
        }
    }

    /// Performs a control for a player who has a seat, or for the referee.
    fn act_in_seat(&mut self, control: Control, look: &LookAndFeel) {
        let view = &self.state.view;
        let stage = view.progress().stage;
        let (x, y) = self.board.cursor();
        let Some(cell) = view.size().cell(x, y) else {
            return;
        };
        match control {
            Control::Open if view.tile(cell).is_open() => self.play_cell(cell, CellAction::Chord),
            Control::Open => self.play_cell(cell, CellAction::Open),
            Control::Flag => self.play_cell(cell, CellAction::Toggle(Tile::Flag)),
            Control::Question => self.play_cell(cell, CellAction::Toggle(Tile::Question)),
            Control::Hint if self.state.offers_review() => {
                self.effects.push(Effect::Open(SubScreen::Review))
            }
            Control::Hint if view.phase().takes_moves() => self.solver.ask_for_hint(self.state.now),
            Control::Odds if view.phase().takes_moves() || view.phase().is_over() => {
                self.toggle_odds()
            }
            Control::Bomb if situation::can_bomb(view) => {
                self.board.aims_bomb = !self.board.aims_bomb
            }
            Control::Bomb => {
                self.notify("You can use a bomb once in a game of Flags, while you are behind.")
            }
            Control::Again => self.play_again(look),
            Control::Start if view.phase() == Phase::Waiting => {
                self.request(RoomRequest::Start(stage))
            }
            Control::Start if situation::rematch_opponent(view).is_some() => {
                let has_offered = view.me().is_some_and(|me| me.ready);
                self.request(RoomRequest::OfferRematch(!has_offered))
            }
            Control::Start if self.state.can_skip() => self.request(RoomRequest::Skip(stage)),
            Control::Start
                if situation::is_finished(view)
                    && self.state.is_host()
                    && !situation::players_not_ready(view).is_empty() =>
            {
                self.request(RoomRequest::Restart(stage))
            }
            Control::Start | Control::Pause if view.phase() == Phase::Paused => {
                self.request(RoomRequest::Resume(stage))
            }
            Control::Pause => self.request(RoomRequest::Pause(stage)),
            Control::Chat if situation::is_solo(view) => {
                self.notify("There is nobody to talk to in a solo game.")
            }
            Control::Chat => self.overlay = Some(Overlay::Chat(ChatLine::new())),
            Control::Ping => {
                if situation::is_cooperative(view) {
                    self.board
                        .pointers
                        .ping(self.state.me(), cell, self.state.now);
                }
                self.request(RoomRequest::Ping(x, y));
            }
            Control::FlagMode => self.toggle_flag_mode(),
            Control::Drag => self.toggle_drag(),
            Control::HostMenu if self.state.is_host() => {
                self.overlay = Some(Overlay::for_host(&self.state))
            }
            Control::HostMenu if self.state.can_bring_bots() => {
                self.overlay = Some(Overlay::Host(host_menu::Submenu::Bots.menu(view)))
            }
            Control::HostMenu => {
                let text = match view.players().find(|player| player.host) {
                    Some(host) => format!("Only the host, {}, can do that.", host.name),
                    None => "This room has no host.".to_owned(),
                };
                self.notify(text);
            }
            Control::Leave => self.ask_to_exit(ExitKind::Leave),
            // The other controls need no seat and are handled by `act`, or do nothing in this
            // phase.
            _ => {}
        }
    }

    fn toggle_flag_mode(&mut self) {
        let is_on = !self.board.mouse.flag_mode;
        self.board.mouse.flag_mode = is_on;
        self.notify(if is_on {
            "The left button now sets flags."
        } else {
            "The left button now opens cells."
        });
    }

    fn toggle_drag(&mut self) {
        let is_on = !self.board.mouse.drag_opens;
        self.board.mouse.drag_opens = is_on;
        self.notify(if is_on {
            "Dragging now opens every cell that it passes over."
        } else {
            "Dragging no longer opens cells."
        });
    }

    fn on_mouse(&mut self, event: MouseEvent) {
        if self.layout.chat.contains((event.column, event.row).into()) {
            match event.kind {
                MouseEventKind::ScrollUp => return self.logs.scroll(&self.state.view, 1),
                MouseEventKind::ScrollDown => return self.logs.scroll(&self.state.view, -1),
                _ => {}
            }
        }
        for (cell, action) in self.board.mouse_event(event, &self.state) {
            self.play_cell(cell, action);
        }
    }

    /// Makes a move on `cell`, if the player can move now.
    fn play_cell(&mut self, cell: Cell, action: CellAction) {
        if self.state.connection_error().is_some() {
            self.notify("You cannot move until the connection is back.");
        } else if LessonMove::current(&self.state)
            .is_some_and(|wanted| !wanted.is_made_by(cell, action))
        {
            self.notify("That is not the move that this step asks for.");
        } else if self.state.view.can_move(self.state.now) {
            let outgoing = self.board.play_cell(&self.state.view, cell, action);
            self.effects.extend(outgoing.map(Effect::Send));
        }
    }

    fn request(&mut self, request: RoomRequest) {
        self.effects.push(Effect::Send(Outgoing::Request(request)));
    }

    fn toggle_odds(&mut self) {
        self.solver.shows_odds = !self.solver.shows_odds;
    }

    /// Handles the key for playing again, which rejoins, restarts or toggles readiness.
    fn play_again(&mut self, look: &LookAndFeel) {
        let view = &self.state.view;
        let stage = view.progress().stage;
        let needs_confirmation = situation::has_other_players(view)
            || (look.confirm_restart && situation::cost_of_leaving(view, self.state.now).is_some());
        if situation::can_rejoin(view) {
            self.banner.record = None;
            self.request(RoomRequest::Join(String::new()));
        } else if !situation::is_finished(view) && needs_confirmation && self.state.is_host() {
            self.overlay = Some(Overlay::ConfirmRestart);
        } else if let Some(me) = view.me()
            && situation::is_finished(view)
            && !situation::is_solo(view)
        {
            self.request(if me.ready {
                RoomRequest::NotReady(stage)
            } else {
                RoomRequest::Ready(stage)
            });
        } else if self.state.is_host() || situation::is_solo(view) {
            self.request(RoomRequest::Restart(stage));
        } else {
            // The server is not asked: if the game had ended meanwhile, it would restart without
            // the ready check.
            self.notify("Only the host may restart a game that is not over.");
        }
    }

    /// Exits, but asks for confirmation first if anybody would lose something.
    fn ask_to_exit(&mut self, exit: ExitKind) {
        let view = &self.state.view;
        let gives_up =
            exit == ExitKind::Leave && situation::cost_of_leaving(view, self.state.now).is_some();
        if exit != ExitKind::Quit && situation::rating_is_at_stake(view) {
            self.overlay = Some(Overlay::ConfirmExit(ExitKind::Leave));
        } else if gives_up || self.state.serves_guests() {
            self.overlay = Some(Overlay::ConfirmExit(exit));
        } else {
            self.exit(exit);
        }
    }

    fn exit(&mut self, exit: ExitKind) {
        match exit {
            ExitKind::Back => self.effects.push(Effect::Back),
            ExitKind::Leave => {
                self.request(RoomRequest::Leave);
                self.effects.push(Effect::Back);
            }
            ExitKind::Quit => self.effects.push(Effect::Quit),
        }
    }
}
