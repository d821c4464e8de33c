//! The bottom line: buttons for what can be done now, and on the right the active switches, whether
//! the game is ranked, and the round-trip time.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use sweepers_core::text::words;

use crate::game::actions;
use crate::game::board::MouseState;
use crate::game::state::{ConnectionState, RoomState};
use crate::keys::Control;
use crate::scene::Scene;
use crate::theme::Theme;
use crate::ui::{Input, LookAndFeel};
use crate::widgets::Buttons;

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

    pub fn add_to(self, theme: &Theme, scene: &mut Scene) {
        let buttons_area = self.buttons_area();
        let status = Line::from(Span::styled(self.status, theme.dim()));
        scene.add_lines([status.right_aligned()], self.area);
        scene.add_lines([self.buttons.line(theme, buttons_area.width)], buttons_area);
    }
}
