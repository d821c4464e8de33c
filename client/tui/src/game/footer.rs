//! The bottom line: what can be done now, by a key or a click, and the state of the switches.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Paragraph, Widget};
use sweepers_core::room::entry::Role;
use sweepers_core::room::situation;
use sweepers_core::text::words;
use sweepers_game::Phase;

use super::board::Mouse;
use super::scene::{Link, Scene};
use crate::keys::Control;
use crate::theme::Theme;
use crate::ui::{Input, Look};
use crate::widgets::{Buttons, TextField};

pub struct Footer {
    buttons: Buttons<Control>,
    states: String,
    area: Rect,
}

impl Footer {
    pub fn new(scene: &Scene, mouse: &Mouse, muted: bool, look: &Look, area: Rect) -> Self {
        let view = &scene.view;
        let round_trip = match scene.link {
            Link::Up {
                round_trip: Some(time),
            } => Some(format!("{} ms", time.as_millis().max(1))),
            _ => None,
        };
        let ranking = if view.me().is_some_and(|me| me.bot) {
            "unranked: a bot"
        } else {
            words::ranking(view)
        };
        let switches = [
            (mouse.flag_mode, "flag mode"),
            (mouse.drag_opens, "drag"),
            (muted, "muted"),
            (true, ranking),
        ];
        let states = switches
            .into_iter()
            .filter_map(|(on, text)| on.then_some(text))
            .chain(round_trip.as_deref());
        let states = Vec::from_iter(states).join(look.theme.glyphs.separator) + " ";
        let shown = actions(scene)
            .into_iter()
            .filter(|(is_shown, ..)| *is_shown);
        Self {
            buttons: Buttons::new(
                shown.map(|(_, control, label)| (look.keys.key(control), label, control)),
            ),
            states,
            area,
        }
    }

    fn buttons_area(&self) -> Rect {
        let width = self
            .area
            .width
            .saturating_sub(Line::raw(&self.states).width() as u16 + 3);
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
        Line::from(Span::styled(&self.states, theme.dim()))
            .right_aligned()
            .render(self.area, buffer);
        self.buttons
            .line(theme, self.buttons_area().width)
            .render(self.buttons_area(), buffer);
    }
}

/// Whether each applies now. In a narrow window the last give way.
fn actions(scene: &Scene) -> [(bool, Control, &'static str); 20] {
    let (view, phase) = (&scene.view, scene.view.phase());
    let (seated, social) = (view.me().is_some(), !situation::is_solo(view));
    let (plays, cooperates) = (
        view.me().is_some_and(|me| !me.out) && phase.is_committing_moves(),
        seated && situation::is_cooperative(view),
    );
    let helps = cooperates && (phase.is_over() || !situation::is_daily(view));
    let starts_over = match situation::is_arranged(view) {
        true => scene.is_decided(),
        false => situation::is_finished(view) || situation::can_rejoin(view) || !(social && seated),
    };
    let again = if situation::is_daily(view) {
        "table"
    } else {
        "again"
    };
    [
        (true, Control::Help, "keys"),
        (true, Control::Quit, "quit"),
        (
            scene.is_host() && phase == Phase::Waiting,
            Control::Start,
            "start",
        ),
        (scene.can_skip(), Control::Start, "skip"),
        (
            (scene.role.plays() || scene.is_referee()) && starts_over,
            Control::Again,
            again,
        ),
        (scene.offers_review(), Control::Hint, "review"),
        (phase == Phase::Lost, Control::Solution, "solution"),
        (seated && social, Control::Chat, "chat"),
        (social && scene.is_host(), Control::HostMenu, "host"),
        (
            scene.can_bring_bots() && !scene.is_host(),
            Control::HostMenu,
            "bot",
        ),
        (plays && situation::can_bomb(view), Control::Bomb, "bomb"),
        (plays, Control::Open, "open"),
        (plays, Control::Flag, "flag"),
        (plays && helps, Control::Hint, "hint"),
        (helps && phase != Phase::Cleared, Control::Odds, "odds"),
        (helps && !phase.is_over(), Control::Pause, "pause"),
        (plays && cooperates && social, Control::Ping, "ping"),
        (scene.role.invitation().is_some(), Control::Invite, "invite"),
        (!social && scene.is_host(), Control::HostMenu, "rules"),
        (
            social && !matches!(scene.role, Role::Private),
            Control::Profiles,
            "profiles",
        ),
    ]
}

/// The footer, while a line of chat is typed.
pub fn chat(field: &TextField, theme: &Theme, area: Rect, buffer: &mut Buffer) {
    let prompt = Span::styled(" say: ", theme.accent());
    let hidden = (prompt.width() + field.caret_column() + 1).saturating_sub(area.width.into());
    let typed = field
        .rows(theme, theme.base(), u16::MAX)
        .into_iter()
        .flatten();
    Paragraph::new(Line::from_iter([prompt].into_iter().chain(typed)))
        .scroll((0, hidden as u16))
        .render(area, buffer);
}
