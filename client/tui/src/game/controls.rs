//! What each key and each button does in a game.

use crossterm::event::{KeyCode, KeyEvent, MouseEvent, MouseEventKind};
use sweepers_core::room::request::RoomRequest;
use sweepers_core::room::session::{BotOrder, Outgoing};
use sweepers_core::room::situation;
use sweepers_game::{Cell, ChatText, Phase, Tile};

use super::board::{Intent, Stroke};
use super::insight::Help;
use super::overlay::{Exit, Next, Overlay};
use super::screen::{Effect, Errand, GameScreen};
use super::{header, host_menu};
use crate::keys::Control;
use crate::ui::{Input, Look};
use crate::widgets::{TextField, click};

impl GameScreen {
    pub fn input(&mut self, input: Input, look: &Look) {
        if let Some(control) = self.clicked_control(&input, look) {
            return self.act(control);
        }
        match (input, &mut self.overlay) {
            (Input::Interrupt, Some(Overlay::ConfirmExit(_))) => self.exit(Exit::Quit),
            (Input::Interrupt, _) => self.ask_to_exit(Exit::Quit),
            (Input::Redraw, _) => {}
            (Input::Mouse(event), None | Some(Overlay::Chat(_))) => self.mouse(event),
            (Input::Paste(_), None) => {
                self.notify("A paste goes only into a line that you are typing.")
            }
            (input, Some(overlay)) => {
                let next = overlay.input(input, &self.scene, look, &self.areas);
                self.go_on(next);
            }
            (Input::Key(key), None) if key.code == KeyCode::Esc => {
                self.panels.results_hidden ^= true
            }
            (Input::Key(key), None) => match look.keys.control(key) {
                Some(control) => self.act(control),
                None => self.ignore(key),
            },
        }
    }

    /// The face, or a button of the footer.
    fn clicked_control(&self, input: &Input, look: &Look) -> Option<Control> {
        let at = click(input).filter(|_| self.overlay.is_none() && !self.scene.is_replay())?;
        let is_on_the_face =
            self.scene.role.plays() && header::face_area(self.areas.header).contains(at);
        if is_on_the_face {
            Some(Control::Again)
        } else {
            self.footer(look).clicked(input)
        }
    }

    /// Says why a letter of another script does nothing, where its key may well show an `f`.
    pub fn ignore(&mut self, key: KeyEvent) {
        if let Some(letter) = key
            .code
            .as_char()
            .filter(|it| it.is_alphabetic() && !it.is_ascii())
        {
            self.notify(format!(
                "{letter} does nothing. Switch to a Latin keyboard layout, or bind it in the config."
            ));
        }
    }

    /// Does what an overlay has come to.
    fn go_on(&mut self, next: Next) {
        if !matches!(next, Next::Stay) {
            self.overlay = None;
        }
        match next {
            Next::Stay | Next::Close => {}
            Next::Open(overlay) => self.overlay = Some(*overlay),
            Next::Request(request) => self.request(request),
            Next::AddBot(skill) => self.effects.push(Effect::Bots(BotOrder::Add(skill))),
            Next::Exit(exit) => self.exit(exit),
        }
    }

    pub fn act(&mut self, control: Control) {
        let view = &self.scene.view;
        if let Some((dx, dy)) = control.direction() {
            return self.board.step(view, dx, dy);
        }
        match control {
            Control::Next => self.board.go_to_next_undecided(view),
            Control::Previous => self.board.go_to_previous_undecided(view),
            Control::Help => self.overlay = Some(Overlay::Help),
            Control::Quit => self.ask_to_exit(Exit::Back),
            Control::Invite if self.scene.role.invitation().is_some() => {
                self.overlay = Some(Overlay::Invite)
            }
            Control::Invite if situation::is_arranged(view) => {
                self.notify("Nobody else can join this game.")
            }
            Control::Profiles => self.effects.push(Effect::Errand(Errand::Profiles)),
            Control::Invite => self.notify("This game is private. Host one to play with friends."),
            Control::Mute => {
                self.logs.muted ^= true;
                self.notify(if self.logs.muted {
                    "Chat is muted."
                } else {
                    "Chat is on."
                });
            }
            Control::ChatUp => self.logs.scroll(view, 1),
            Control::ChatDown => self.logs.scroll(view, -1),
            Control::Solution if view.phase().is_over() => {
                self.insight.shows_solution ^= true;
                self.panels.results_hidden = true;
            }
            Control::Solution => self.notify("The solution can be seen once the stage is over."),
            Control::Odds if self.scene.is_replay() => self.ask_for(Help::Odds),
            Control::Again if situation::is_arranged(view) && self.scene.role.plays() => {
                match self.scene.is_decided() {
                    true => self.effects.push(Effect::Again),
                    false => self.notify("This game is played once, to its end."),
                }
            }
            Control::Hint | Control::Odds | Control::Pause
                if situation::is_daily(view) && view.phase().is_committing_moves() =>
            {
                self.notify("The daily board has no hints and no pause.")
            }
            Control::Again if view.me().is_none() && self.scene.role.plays() => {
                self.request(RoomRequest::Join(self.name.clone()));
            }
            Control::Again | Control::Start | Control::HostMenu if self.scene.is_referee() => {
                self.act_in_seat(control)
            }
            _ if view.me().is_none() => self.notify("You are watching, without a seat."),
            _ => self.act_in_seat(control),
        }
    }

    fn act_in_seat(&mut self, control: Control) {
        let (view, (x, y)) = (&self.scene.view, self.board.cursor());
        let (stage, Some(cell)) = (view.progress().stage, view.size().cell(x, y)) else {
            return;
        };
        match control {
            Control::Open if view.tile(cell).is_open() => self.strike(cell, Stroke::Chord),
            Control::Open => self.strike(cell, Stroke::Open),
            Control::Flag => self.strike(cell, Stroke::Toggle(Tile::Flag)),
            Control::Question => self.strike(cell, Stroke::Toggle(Tile::Question)),
            Control::Hint if self.scene.offers_review() => {
                self.effects.push(Effect::Errand(Errand::Review))
            }
            Control::Hint => self.ask_for(Help::Hint),
            Control::Odds => self.ask_for(Help::Odds),
            Control::Bomb if situation::can_bomb(view) => self.board.aims_bomb ^= true,
            Control::Bomb => {
                self.notify("The bomb is for Flags: once a game, while you are behind.")
            }
            Control::Again => self.again(),
            Control::Start if view.phase() == Phase::Waiting => {
                self.request(RoomRequest::Start(stage))
            }
            Control::Start if self.scene.can_skip() => {
                self.effects.push(Effect::Bots(BotOrder::Hurry(stage)))
            }
            Control::Start
                if situation::is_finished(view)
                    && self.scene.is_host()
                    && !situation::awaited(view).is_empty() =>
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
            Control::Chat => self.overlay = Some(Overlay::Chat(TextField::new("", ChatText::MAX))),
            Control::Ping => {
                if situation::is_cooperative(view) {
                    self.board
                        .pointers
                        .ping(self.scene.me(), cell, self.scene.now);
                }
                self.request(RoomRequest::Ping(x, y));
            }
            Control::FlagMode => {
                self.board.mouse.flag_mode ^= true;
                let flags = self.board.mouse.flag_mode;
                self.notify(if flags {
                    "Flag mode: the left button flags."
                } else {
                    "The left button opens."
                });
            }
            Control::Drag => {
                self.board.mouse.drag_opens ^= true;
                let opens = self.board.mouse.drag_opens;
                self.notify(if opens {
                    "Dragging opens every cell on the way."
                } else {
                    "Dragging is off."
                });
            }
            Control::HostMenu if self.scene.is_host() => {
                self.overlay = Some(Overlay::for_host(&self.scene))
            }
            Control::HostMenu if self.scene.can_bring_bots() => {
                self.overlay = Some(Overlay::Host(host_menu::bots()))
            }
            Control::HostMenu => {
                let host = view
                    .players()
                    .find(|player| player.host)
                    .map(|host| format!("Only {} is host.", host.name));
                self.notify(host.unwrap_or("This room has no host.".to_owned()));
            }
            Control::Leave => self.ask_to_exit(Exit::Leave),
            _ => {}
        }
    }

    fn mouse(&mut self, event: MouseEvent) {
        if self.areas.chat.contains((event.column, event.row).into()) {
            match event.kind {
                MouseEventKind::ScrollUp => return self.logs.scroll(&self.scene.view, 1),
                MouseEventKind::ScrollDown => return self.logs.scroll(&self.scene.view, -1),
                _ => {}
            }
        }
        for intent in self.board.mouse_event(event, &self.scene) {
            match intent {
                Intent::Strike(cell, stroke) => self.strike(cell, stroke),
                Intent::HideResults => self.panels.results_hidden = true,
            }
        }
    }

    fn strike(&mut self, cell: Cell, stroke: Stroke) {
        if self.scene.outage().is_some() {
            self.notify("No moves until the connection is back.");
        } else if self.scene.view.can_move(self.scene.now) {
            self.effects.extend(
                self.board
                    .strike(&self.scene.view, cell, stroke)
                    .map(Effect::Send),
            );
        }
    }

    fn request(&mut self, request: RoomRequest) {
        self.effects.push(Effect::Send(Outgoing::Request(request)));
    }

    fn ask_for(&mut self, help: Help) {
        let view = &self.scene.view;
        let is_free = self.scene.is_replay() || view.phase().is_over();
        match help {
            Help::Odds if self.insight.shows_odds || is_free => self.insight.shows_odds ^= true,
            _ if !situation::is_cooperative(view) => {
                self.notify("Hints and odds are for solo and co-op games.")
            }
            _ if !view.phase().is_committing_moves() => {}
            _ => {
                self.insight.want(help);
                self.request(RoomRequest::UseHint(view.progress().stage));
            }
        }
    }

    fn again(&mut self) {
        let (view, stage) = (&self.scene.view, self.scene.view.progress().stage);
        let matters =
            situation::others_play(view) || situation::stake(view, self.scene.now).is_some();
        if situation::can_rejoin(view) {
            self.messages.record = None;
            self.request(RoomRequest::Join(String::new()));
        } else if !situation::is_finished(view) && matters && self.scene.is_host() {
            self.overlay = Some(Overlay::ConfirmRestart);
        } else if let Some(me) = view
            .me()
            .filter(|_| situation::is_finished(view) && !situation::is_solo(view))
        {
            self.request(if me.ready {
                RoomRequest::NotReady(stage)
            } else {
                RoomRequest::Ready(stage)
            });
        } else if self.scene.is_host() || situation::is_solo(view) {
            self.request(RoomRequest::Restart(stage));
        } else {
            // If the game ended meanwhile, a request would skip the ready check.
            self.notify("Only the host may restart a game that is not over.");
        }
    }

    /// Asks first if anybody would lose something by it.
    fn ask_to_exit(&mut self, exit: Exit) {
        let view = &self.scene.view;
        let gives_up = exit == Exit::Leave && situation::stake(view, self.scene.now).is_some();
        if exit != Exit::Quit && situation::rating_is_at_stake(view) {
            self.overlay = Some(Overlay::ConfirmExit(Exit::Leave));
        } else if gives_up || self.scene.serves_guests() {
            self.overlay = Some(Overlay::ConfirmExit(exit));
        } else {
            self.exit(exit);
        }
    }

    fn exit(&mut self, exit: Exit) {
        if exit == Exit::Leave {
            self.request(RoomRequest::Leave);
        }
        self.effects.push(if exit == Exit::Quit {
            Effect::Quit
        } else {
            Effect::Back
        });
    }
}
