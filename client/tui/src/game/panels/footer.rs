//! The bottom line: buttons for what can be done now, and on the right the active switches, whether
//! the game is ranked, and the round-trip time.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Paragraph, Widget};
use sweepers_core::text::words;

use crate::game::actions;
use crate::game::board::MouseState;
use crate::game::state::{ConnectionState, RoomState};
use crate::keys::Control;
use crate::theme::Theme;
use crate::ui::{Input, LookAndFeel};
use crate::widgets::{Buttons, TextField};

pub struct Footer {
    buttons: Buttons<Control>,
    /// The text on the right.
    status: String,
    area: Rect,
}

impl Footer {
    pub fn new(
        state: &RoomState,
        mouse: &MouseState,
        muted: bool,
        look: &LookAndFeel,
        area: Rect,
    ) -> Self {
        let view = &state.view;
        let mut parts = Vec::new();
        if mouse.flag_mode {
            parts.push("flag mode".to_owned());
        }
        if mouse.drag_opens {
            parts.push("drag opens".to_owned());
        }
        if muted {
            parts.push("chat hidden".to_owned());
        }
        let ranking = if view.me().is_some_and(|me| me.bot) {
            "unranked: you are a bot"
        } else {
            words::ranking(view)
        };
        if state.lesson.is_none() {
            parts.push(ranking.to_owned());
        }
        if let ConnectionState::Up {
            round_trip: Some(time),
        } = state.connection
        {
            parts.push(format!("{} ms", time.as_millis().max(1)));
        }
        let status = parts.join(look.theme.glyphs.separator) + " ";

        let mut buttons = vec![(Control::Help, "help"), (Control::Quit, "quit")];
        for action in actions::available(state) {
            buttons.extend(action.label.map(|label| (action.control, label)));
        }
        let buttons = buttons
            .into_iter()
            .map(|(control, label)| (look.keys.key(control), label, control));
        Self {
            buttons: Buttons::new(buttons),
            status,
            area,
        }
    }

    fn buttons_area(&self) -> Rect {
        let width = self
            .area
            .width
            .saturating_sub(Line::raw(&self.status).width() as u16 + 3);
        Rect {
            x: self.area.x + 1,
            width,
            ..self.area
        }
        .intersection(self.area)
    }

    pub fn clicked(&self, input: &Input) -> Option<Control> {
        self.buttons.clicked(self.buttons_area(), input)
    }

    pub fn draw(&self, theme: &Theme, buffer: &mut Buffer) {
        Line::from(Span::styled(&self.status, theme.dim()))
            .right_aligned()
            .render(self.area, buffer);
        self.buttons
            .line(theme, self.buttons_area().width)
            .render(self.buttons_area(), buffer);
    }
}

/// Draws the line of chat that is being typed, in place of the footer. It scrolls to keep the caret
/// in view.
pub fn draw_chat_line(field: &TextField, theme: &Theme, area: Rect, buffer: &mut Buffer) {
    let prompt = Span::styled(" say: ", theme.accent());
    let scrolled_columns =
        (prompt.width() + field.caret_column() + 1).saturating_sub(area.width.into());
    let typed = field
        .rows(theme, theme.base(), u16::MAX)
        .into_iter()
        .flatten();
    Paragraph::new(Line::from_iter([prompt].into_iter().chain(typed)))
        .scroll((0, scrolled_columns as u16))
        .render(area, buffer);
}
