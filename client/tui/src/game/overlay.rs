//! What can lie over the game and take its input: help, questions, chat and the host's menu.

use crossterm::event::{KeyCode, MouseEventKind};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Line;
use sweepers_game::{Level, Options};
use sweepers_play::request::RoomRequest;
use sweepers_play::{situation, words};

use super::help;
use super::host_menu::{self, HostChoice};
use super::panels::{invitation, paragraph};
use super::scene::Scene;
use crate::form::{Purpose, RulesForm};
use crate::keys::Control;
use crate::ui::{Dialog, Input, Look, Reaction, Screen};
use crate::widgets::{Menu, Note, TextField};

pub enum Overlay {
    Help,
    Invite,
    ConfirmRestart,
    ConfirmExit(Exit),
    Chat(TextField),
    Host(Menu<HostChoice>),
    Rules(RulesForm),
}

/// A way out of the game screen.
#[derive(Clone, Copy, PartialEq)]
pub enum Exit {
    /// To the screen before, keeping the seat.
    Back,
    /// The same, giving the seat up.
    Leave,
    /// Out of every screen.
    Quit,
}

/// What comes of an input to an overlay. All but the first close it.
pub enum Next {
    Stay,
    Close,
    Open(Box<Overlay>),
    Request(RoomRequest),
    AddBot(Level),
    Exit(Exit),
}

impl Overlay {
    /// Alone, there is nothing to host but the rules.
    pub fn for_host(scene: &Scene) -> Self {
        if situation::is_solo(&scene.view) {
            Self::rules(scene)
        } else {
            Self::Host(host_menu::choices(&scene.view))
        }
    }

    fn rules(Scene { view, .. }: &Scene) -> Self {
        let settings = view.next_settings().unwrap_or(view.settings());
        let purpose = if words::is_solo(&settings) { Purpose::Solo } else { Purpose::Change };
        Self::Rules(RulesForm::new(purpose, Options::try_from(settings).unwrap_or_default()))
    }

    pub fn input(&mut self, input: Input, scene: &Scene, look: &Look) -> Next {
        if let (Self::Chat(field), Input::Paste(text)) = (&mut *self, &input) {
            field.paste(text);
        }
        let key = if let Input::Key(key) = input { Some(key) } else { None };
        let is_click = matches!(input, Input::Mouse(event) if matches!(event.kind, MouseEventKind::Down(_)));
        let is_yes = key.is_some_and(|key| matches!(key.code, KeyCode::Char('y' | 'Y')));
        match self {
            Self::Host(menu) => after(menu.input(input, look), |choice| match choice {
                HostChoice::Request(request) => Next::Request(request),
                HostChoice::Bot(level) => Next::AddBot(level),
                HostChoice::Rules => Next::Open(Self::rules(scene).into()),
                HostChoice::Player(title, request) => {
                    Next::Open(Self::Host(host_menu::players(&scene.view, title, request)).into())
                }
            }),
            Self::Rules(form) => {
                after(form.input(input, look), |filled| Next::Request(RoomRequest::Configure(filled.options)))
            }
            Self::Chat(field) => match key.map(|key| key.code) {
                Some(KeyCode::Esc) => Next::Close,
                Some(KeyCode::Enter) if field.text().trim().is_empty() => Next::Close,
                Some(KeyCode::Enter) => Next::Request(RoomRequest::Say(field.text().to_owned())),
                _ => {
                    key.into_iter().for_each(|key| field.type_key(key));
                    Next::Stay
                }
            },
            Self::ConfirmRestart if is_yes => {
                Next::Request(RoomRequest::Restart(scene.view.progress().stage))
            }
            Self::ConfirmExit(exit) if is_yes => Next::Exit(*exit),
            _ if key.is_some() || is_click => Next::Close,
            _ => Next::Stay,
        }
    }

    /// Chat is drawn in the footer instead.
    pub fn draw(&self, scene: &Scene, look: &Look, board: Rect, buffer: &mut Buffer) {
        let question = |title, text: &str| {
            let keys = Line::styled("y does it; any other key goes back.", look.theme.accent());
            Note::new(title, paragraph(text).chain([Line::default(), keys]))
        };
        let stake =
            situation::stake(&scene.view, scene.now).unwrap_or_else(|| "your part in the game".to_owned());
        let note = match self {
            Self::Chat(_) => return,
            Self::Host(menu) => return menu.draw(look, buffer),
            Self::Rules(form) => return form.draw(look, buffer),
            Self::Help => Note::new("Keys", []).under(help::keys(look)),
            Self::Invite => Note::new("Invite friends", invitation(&scene.role, &look.theme)),
            Self::ConfirmRestart if situation::others_play(&scene.view) => {
                question("Start again?", "Others are playing. This wipes the board and everybody's score.")
            }
            Self::ConfirmRestart => question("Start again?", &format!("This gives up {stake}.")),
            Self::ConfirmExit(Exit::Leave) if !scene.serves_guests() => {
                let quit = look.keys.key(Control::Quit);
                question("Give up your seat?", &format!("This gives up {stake}. {quit} quits and keeps it."))
            }
            Self::ConfirmExit(exit) => {
                let guests = words::count(situation::guests(&scene.view) as u64, "guest");
                let mut text = format!(
                    "You are the server of {guests}. Their game stops until you host again, and then goes on as it was."
                );
                if *exit == Exit::Leave {
                    text += &format!(" You give up {stake}.");
                }
                question("Stop hosting?", &text)
            }
        };
        note.draw(&look.theme, board, buffer);
    }
}

fn after<T>(reaction: Reaction<T>, answered: impl FnOnce(T) -> Next) -> Next {
    match reaction {
        Reaction::Stay => Next::Stay,
        Reaction::Back => Next::Close,
        Reaction::Done(answer) => answered(answer),
    }
}
