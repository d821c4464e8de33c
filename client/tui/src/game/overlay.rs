//! What can lie over the game and take its input: help, questions, chat and the host's menu.

use crossterm::event::{KeyCode, MouseEventKind};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Line;
use sweepers_core::bots::skill::Skill;
use sweepers_core::room::request::RoomRequest;
use sweepers_core::room::situation;
use sweepers_core::text::words;
use sweepers_game::Options;

use super::help;
use super::host_menu::{self, HostChoice};
use super::layout::Areas;
use super::scene::Scene;
use crate::form::{Purpose, RulesForm};
use crate::keys::Control;
use crate::ui::{Dialog, Input, Look, Reaction, Screen};
use crate::widgets::{Buttons, Menu, Note, TextField, invitation, paragraph};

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
    AddBot(Skill),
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
        let purpose = if words::is_solo(&settings) {
            Purpose::Solo
        } else {
            Purpose::Change
        };
        Self::Rules(RulesForm::new(
            purpose,
            Options::try_from(settings).unwrap_or_default(),
        ))
    }

    pub fn input(&mut self, input: Input, scene: &Scene, look: &Look, areas: &Areas) -> Next {
        let input = match self
            .note(scene, look, areas.arena)
            .filter(|_| matches!(self, Self::ConfirmRestart | Self::ConfirmExit(_)))
        {
            Some(question) => {
                answers().translate(question.last_row(areas.arena, areas.window), input)
            }
            None => input,
        };
        if let (Self::Chat(field), Input::Paste(text)) = (&mut *self, &input) {
            field.paste(text);
        }
        let key = if let Input::Key(key) = input {
            Some(key)
        } else {
            None
        };
        let is_click =
            matches!(input, Input::Mouse(event) if matches!(event.kind, MouseEventKind::Down(_)));
        let is_yes = key.is_some_and(|key| matches!(key.code, KeyCode::Char('y' | 'Y')));
        match self {
            Self::Host(menu) => after(menu.input(input, look), |choice| match choice {
                HostChoice::Request(request) => Next::Request(request),
                HostChoice::Bots => Next::Open(Self::Host(host_menu::bots()).into()),
                HostChoice::Bot(skill) => Next::AddBot(skill),
                HostChoice::Rules => Next::Open(Self::rules(scene).into()),
                HostChoice::Player(title, request) => {
                    Next::Open(Self::Host(host_menu::players(&scene.view, title, request)).into())
                }
            }),
            Self::Rules(form) => after(form.input(input, look), |filled| {
                Next::Request(RoomRequest::Configure(filled.options))
            }),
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
    pub fn draw(&self, scene: &Scene, look: &Look, over: Rect, buffer: &mut Buffer) {
        match self {
            Self::Host(menu) => menu.draw(look, buffer),
            Self::Rules(form) => form.draw(look, buffer),
            _ => self
                .note(scene, look, over)
                .into_iter()
                .for_each(|note| note.draw(&look.theme, over, buffer)),
        }
    }

    /// `None` for those that are more than a box to read.
    fn note(&self, scene: &Scene, look: &Look, over: Rect) -> Option<Note> {
        let question = |title, text: &str| {
            Note::new(
                title,
                paragraph(text, over)
                    .chain([Line::default(), answers().line(&look.theme, u16::MAX)]),
            )
        };
        let stake = situation::stake(&scene.view, scene.now)
            .unwrap_or_else(|| "your part in the game".to_owned());
        Some(match self {
            Self::Chat(_) | Self::Host(_) | Self::Rules(_) => return None,
            Self::Help => Note::new("Keys", []).under(help::keys(look)),
            Self::Invite => Note::new("Invite friends", invitation(&scene.role, &look.theme, over)),
            Self::ConfirmRestart if situation::others_play(&scene.view) => question(
                "Start again?",
                "Others are playing. This wipes the board and everybody's score.",
            ),
            Self::ConfirmRestart => question("Start again?", &format!("This gives up {stake}.")),
            Self::ConfirmExit(_) if situation::rating_is_at_stake(&scene.view) => {
                match scene.view.phase().is_committing_moves() {
                    true => question("Leave the race?", "You lose it, and your rating falls."),
                    false => question(
                        "Leave the race?",
                        "It is called off. If you keep doing that, you must wait to search.",
                    ),
                }
            }
            Self::ConfirmExit(Exit::Leave) if !scene.serves_guests() => {
                let quit = look.keys.key(Control::Quit);
                question(
                    "Give up your seat?",
                    &format!("This gives up {stake}. {quit} quits and keeps it."),
                )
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
        })
    }
}

fn answers() -> Buttons<KeyCode> {
    Buttons::new([
        ("y", "does it", KeyCode::Char('y')),
        ("Any other key", "goes back", KeyCode::Esc),
    ])
}

fn after<T>(reaction: Reaction<T>, answered: impl FnOnce(T) -> Next) -> Next {
    match reaction {
        Reaction::Stay => Next::Stay,
        Reaction::Back => Next::Close,
        Reaction::Done(answer) => answered(answer),
    }
}
