//! The bottom line: buttons for what can be done now, and on the right the active switches, whether
//! the game is ranked, and the round-trip time.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Paragraph, Widget};
use sweepers_core::room::entry::Role;
use sweepers_core::room::situation;
use sweepers_core::text::words;
use sweepers_game::Phase;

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
            parts.push("drag".to_owned());
        }
        if muted {
            parts.push("muted".to_owned());
        }
        let ranking = if view.me().is_some_and(|me| me.bot) {
            "unranked: a bot"
        } else {
            words::ranking(view)
        };
        parts.push(ranking.to_owned());
        if let ConnectionState::Up {
            round_trip: Some(time),
        } = state.connection
        {
            parts.push(format!("{} ms", time.as_millis().max(1)));
        }
        let status = parts.join(look.theme.glyphs.separator) + " ";

        let buttons = actions(state)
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

/// The controls that are useful now, with their labels. A narrow window drops the last ones.
fn actions(state: &RoomState) -> Vec<(Control, &'static str)> {
    let view = &state.view;
    let phase = view.phase();
    let is_seated = view.me().is_some();
    let is_solo = situation::is_solo(view);
    let is_host = state.is_host();
    let is_playing = view.me().is_some_and(|me| !me.out) && phase.takes_moves();
    let is_coop = is_seated && situation::is_cooperative(view);
    let allows_help = is_coop && (phase.is_over() || !situation::is_daily(view));
    let is_time_for_again = if situation::is_arranged(view) {
        state.is_decided()
    } else {
        situation::is_finished(view) || situation::can_rejoin(view) || is_solo || !is_seated
    };
    let offers_again = (state.role.plays() || state.is_referee()) && is_time_for_again;
    let again_label = if situation::is_daily(view) {
        "table"
    } else {
        "again"
    };
    let has_profiles = !is_solo && !matches!(state.role, Role::Private);

    let mut actions = vec![(Control::Help, "keys"), (Control::Quit, "quit")];
    let mut add_if = |applies: bool, control, label| {
        if applies {
            actions.push((control, label));
        }
    };
    add_if(is_host && phase == Phase::Waiting, Control::Start, "start");
    add_if(state.can_skip(), Control::Start, "skip");
    add_if(offers_again, Control::Again, again_label);
    add_if(state.offers_review(), Control::Hint, "review");
    add_if(phase == Phase::Lost, Control::Solution, "solution");
    add_if(is_seated && !is_solo, Control::Chat, "chat");
    add_if(!is_solo && is_host, Control::HostMenu, "host");
    add_if(state.can_bring_bots() && !is_host, Control::HostMenu, "bot");
    add_if(
        is_playing && situation::can_bomb(view),
        Control::Bomb,
        "bomb",
    );
    add_if(is_playing, Control::Open, "open");
    add_if(is_playing, Control::Flag, "flag");
    add_if(is_playing && allows_help, Control::Hint, "hint");
    add_if(
        allows_help && phase != Phase::Cleared,
        Control::Odds,
        "odds",
    );
    add_if(allows_help && !phase.is_over(), Control::Pause, "pause");
    add_if(is_playing && is_coop && !is_solo, Control::Ping, "ping");
    add_if(state.role.invitation().is_some(), Control::Invite, "invite");
    add_if(is_solo && is_host, Control::HostMenu, "rules");
    add_if(has_profiles, Control::Profiles, "profiles");
    actions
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
