//! The popups that take the input while they are open: help, the invitation, confirmations, the
//! chat line and the host's menus.

use crossterm::event::{KeyCode, MouseEventKind};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Line;
use sweepers_core::room::invitation::Invitation;
use sweepers_core::room::request::RoomRequest;
use sweepers_core::room::situation;
use sweepers_core::text::words;
use sweepers_game::Options;

use super::host_menu::{self, HostChoice};
use crate::form::{FormPurpose, RulesForm};
use crate::game::layout::GameLayout;
use crate::game::state::RoomState;
use crate::keys::Control;
use crate::ui::{Dialog, DialogStep, Input, LookAndFeel, Screen};
use crate::widgets::{
    Buttons, ChatChoice, ChatLine, HelpPage, Menu, TextPopup, invitation, line_menu, paragraph,
    ways_to_join, with_qr_code,
};

pub enum Overlay {
    Help(HelpPage),
    Invite,
    ConfirmRestart,
    ConfirmExit(ExitKind),
    Chat(ChatLine),
    /// The menus for hiding and reporting chat.
    ChatMenu(Menu<ChatChoice<u32>>),
    /// How to show the room on a projector.
    Projector,
    /// How a friend can try to beat the game that has just been won.
    Challenge(Invitation),
    Host(Menu<HostChoice>),
    Rules(RulesForm),
}

/// A way to leave the game screen.
#[derive(Clone, Copy, PartialEq)]
pub enum ExitKind {
    /// Return to the previous screen, and keep the seat.
    Back,
    /// Return to the previous screen, and give up the seat.
    Leave,
    /// Leave the program.
    Quit,
}

/// The result of an input to an overlay. Everything but `Stay` closes the overlay.
pub enum OverlayOutcome {
    Stay,
    Close,
    /// Replace the overlay with another one.
    Open(Box<Overlay>),
    Request(RoomRequest),
    /// Hide the chat of the player with this id.
    Hide(u32),
    ShowEverybody,
    Exit(ExitKind),
}

impl Overlay {
    /// The host's menu. In a solo game only the rules can be changed, so their form opens directly.
    pub fn for_host(state: &RoomState) -> Self {
        if situation::is_solo(&state.view) {
            Self::rules(state)
        } else {
            Self::Host(host_menu::choices(state))
        }
    }

    /// The form for the rules of the next stage.
    fn rules(RoomState { view, .. }: &RoomState) -> Self {
        let settings = view.next_settings().unwrap_or(view.settings());
        let purpose = if words::is_solo(&settings) {
            FormPurpose::Solo
        } else {
            FormPurpose::Change
        };
        let mut form = RulesForm::new(purpose, Options::try_from(settings).unwrap_or_default());
        form.seated = view.players().len() as u32;
        Self::Rules(form)
    }

    pub fn input(
        &mut self,
        input: Input,
        state: &RoomState,
        look: &LookAndFeel,
        layout: &GameLayout,
    ) -> OverlayOutcome {
        match self {
            Self::Help(page) => dialog_outcome(page.input(input, look), |()| OverlayOutcome::Close),
            Self::Invite | Self::Projector | Self::Challenge(_) => close_on_press(&input),
            Self::ConfirmRestart => {
                let restart = RoomRequest::Restart(state.view.progress().stage);
                self.confirm(input, OverlayOutcome::Request(restart), state, look, layout)
            }
            &mut Self::ConfirmExit(exit) => {
                self.confirm(input, OverlayOutcome::Exit(exit), state, look, layout)
            }
            Self::Chat(line) => dialog_outcome(line.input(input), |text| {
                OverlayOutcome::Request(RoomRequest::Say(text))
            }),
            Self::ChatMenu(menu) => {
                dialog_outcome(menu.input(input, look), |choice| match choice {
                    ChatChoice::Line(line) => {
                        OverlayOutcome::Open(Self::ChatMenu(line_menu(line)).into())
                    }
                    ChatChoice::Hide(player) => OverlayOutcome::Hide(player),
                    ChatChoice::Report(line) => OverlayOutcome::Request(RoomRequest::Report(line)),
                    ChatChoice::ShowEverybody => OverlayOutcome::ShowEverybody,
                })
            }
            Self::Host(menu) => dialog_outcome(menu.input(input, look), |choice| match choice {
                HostChoice::Request(request) => OverlayOutcome::Request(request),
                HostChoice::Rules => OverlayOutcome::Open(Self::rules(state).into()),
                HostChoice::Nothing => OverlayOutcome::Close,
                HostChoice::Projector => OverlayOutcome::Open(Self::Projector.into()),
                HostChoice::Submenu(submenu) => {
                    OverlayOutcome::Open(Self::Host(submenu.menu(&state.view)).into())
                }
            }),
            Self::Rules(form) => dialog_outcome(form.input(input, look), |filled| {
                OverlayOutcome::Request(RoomRequest::Configure(filled.options))
            }),
        }
    }

    /// Returns `if_yes` for the key `y` or a click on its button. Any other press closes the
    /// question.
    fn confirm(
        &self,
        mut input: Input,
        if_yes: OverlayOutcome,
        state: &RoomState,
        look: &LookAndFeel,
        layout: &GameLayout,
    ) -> OverlayOutcome {
        if let Some(question) = self.note(state, look, layout.board_space, layout.window) {
            let buttons_row = question.last_row(layout.board_space, layout.window);
            input = confirm_buttons().translate(buttons_row, input);
        }
        match input {
            Input::Key(key) if matches!(key.code, KeyCode::Char('y' | 'Y')) => if_yes,
            _ => close_on_press(&input),
        }
    }

    /// Draws the overlay. This draws nothing for the chat line, which takes the place of the
    /// footer.
    pub fn draw(&self, state: &RoomState, look: &LookAndFeel, over: Rect, buffer: &mut Buffer) {
        match self {
            Self::Help(page) => page.draw(look, buffer),
            Self::Host(menu) => menu.draw(look, buffer),
            Self::ChatMenu(menu) => menu.draw(look, buffer),
            Self::Rules(form) => form.draw(look, buffer),
            _ => {
                if let Some(note) = self.note(state, look, over, buffer.area) {
                    note.draw(&look.theme, over, buffer);
                }
            }
        }
    }

    /// The box of text that the overlay consists of. `None` for help, the chat line, a menu or a form.
    fn note(
        &self,
        state: &RoomState,
        look: &LookAndFeel,
        over: Rect,
        window: Rect,
    ) -> Option<TextPopup> {
        let question = |title, text: &str| {
            TextPopup::new(
                title,
                paragraph(text, over).chain([
                    Line::default(),
                    confirm_buttons().line(&look.theme, u16::MAX),
                ]),
            )
        };
        let cost_of_leaving = situation::cost_of_leaving(&state.view, state.now)
            .unwrap_or_else(|| "your part in the game".to_owned());
        Some(match self {
            Self::Help(_) | Self::Chat(_) | Self::ChatMenu(_) | Self::Host(_) | Self::Rules(_) => {
                return None;
            }
            Self::Projector => {
                let text = "Open one of these on the machine that drives the projector:";
                let ways = ways_to_join(&state.role.invitation()?.for_projector(), &look.theme);
                TextPopup::new("Show on a projector", paragraph(text, over).chain(ways))
            }
            Self::Challenge(invitation) => {
                let text = "With one of these, a friend gets the same board and first move, and tries to beat your time:";
                let ways = ways_to_join(invitation, &look.theme);
                TextPopup::new("Challenge a friend", paragraph(text, over).chain(ways))
            }
            Self::Invite => {
                let text = invitation(&state.role, &look.theme, over);
                let lines = with_qr_code(text, &state.role, &look.theme, window);
                TextPopup::new("Invite friends", lines)
            }
            Self::ConfirmRestart if situation::has_other_players(&state.view) => question(
                "Start again?",
                "Others are playing. This ends their game, and resets all scores.",
            ),
            Self::ConfirmRestart => {
                question("Start again?", &format!("You will lose {cost_of_leaving}."))
            }
            Self::ConfirmExit(_) if situation::rating_is_at_stake(&state.view) => {
                let text = if state.view.phase().takes_moves() {
                    "You will lose the race, and your rating will fall."
                } else {
                    "The race will be cancelled. If you do this often, you will have to wait before you can search again."
                };
                question("Leave the race?", text)
            }
            Self::ConfirmExit(ExitKind::Leave) if !state.serves_guests() => {
                let quit = look.keys.key(Control::Quit);
                question(
                    "Leave the room?",
                    &format!(
                        "You will lose {cost_of_leaving}. To keep it for later, quit with {quit} instead."
                    ),
                )
            }
            Self::ConfirmExit(exit) => {
                let guests = words::count(situation::guests(&state.view) as u64, "guest");
                let mut text = format!(
                    "The game of {guests} runs on your machine. It will stop until you host again, and then continue."
                );
                if *exit == ExitKind::Leave {
                    text += &format!(" You will lose {cost_of_leaving}.");
                }
                question("Stop hosting?", &text)
            }
        })
    }
}

fn close_on_press(input: &Input) -> OverlayOutcome {
    match input {
        Input::Key(_) => OverlayOutcome::Close,
        Input::Mouse(event) if matches!(event.kind, MouseEventKind::Down(_)) => {
            OverlayOutcome::Close
        }
        _ => OverlayOutcome::Stay,
    }
}

/// The buttons of a confirmation.
fn confirm_buttons() -> Buttons<KeyCode> {
    Buttons::new([("y", "yes", KeyCode::Char('y')), ("n", "no", KeyCode::Esc)])
}

/// Turns the reaction of a menu or a form into an outcome, using `answered` if it is done.
fn dialog_outcome<T>(
    reaction: DialogStep<T>,
    answered: impl FnOnce(T) -> OverlayOutcome,
) -> OverlayOutcome {
    match reaction {
        DialogStep::Stay => OverlayOutcome::Stay,
        DialogStep::Back => OverlayOutcome::Close,
        DialogStep::Done(answer) => answered(answer),
    }
}
