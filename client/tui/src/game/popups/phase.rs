//! The popup that belongs to the phase of a stage: waiting for players, the countdown or a pause.

use ratatui::layout::Rect;
use ratatui::text::Line;
use sweepers_core::room::{modes, situation};
use sweepers_core::text::words;
use sweepers_game::Phase;

use crate::game::state::RoomState;
use crate::keys::Control;
use crate::ui::LookAndFeel;
use crate::widgets::{TextPopup, large_text, narrow_invitation, paragraph, with_qr_code};

/// From this height on, the countdown is drawn at twice the size.
const LARGE_DIGITS_MIN_ROWS: u16 = 20;

#[derive(Default)]
pub struct PhasePopup {
    /// Sentences for a newcomer, which are shown while the room waits.
    pub introduction: &'static [&'static str],
}

impl PhasePopup {
    /// The popup, if the phase has one. It is to be centred on `board`, so that the standings stay
    /// in view if there is room.
    pub fn current(&self, state: &RoomState, look: &LookAndFeel, board: Rect) -> Option<TextPopup> {
        match state.view.phase() {
            Phase::Waiting => Some(self.waiting(state, look, board)),
            Phase::Countdown => Some(countdown(state, look, board)),
            Phase::Paused => {
                let view = &state.view;
                let may_resume =
                    state.is_host() || (situation::is_cooperative(view) && view.me().is_some());
                let text = if may_resume {
                    format!("Press {} to resume.", look.keys.key(Control::Pause))
                } else {
                    "The game will go on from here.".to_owned()
                };
                Some(TextPopup::new(situation::paused_by(view), [text.into()]))
            }
            _ => None,
        }
    }

    /// The rules, the invitation, and who starts the game.
    fn waiting(
        &self,
        state: &RoomState,
        LookAndFeel { theme, keys, .. }: &LookAndFeel,
        over: Rect,
    ) -> TextPopup {
        let view = &state.view;
        let settings = view.settings();
        let rules = modes::current(view).explain(&settings);
        let sentences = self
            .introduction
            .iter()
            .copied()
            .chain(rules.iter().map(String::as_str));
        let mut lines: Vec<_> = sentences.flat_map(|line| paragraph(line, over)).collect();
        if !lines.is_empty() && state.role.invitation().is_some() {
            lines.push(Line::default());
        }
        lines.extend(narrow_invitation(&state.role, theme, over));
        let wait = match view.players().find(|player| player.host) {
            _ if !settings.wait_for_host => {
                "The game starts when a second player joins.".to_owned()
            }
            _ if state.is_host() => {
                let start = keys.key(Control::Start);
                let menu = keys.key(Control::HostMenu);
                format!("Press {start} to start, or {menu} for options.")
            }
            Some(host) => format!("Waiting for {} to start the game.", host.name),
            None if settings.refereed => "Waiting for the referee to start the game.".to_owned(),
            None => "Waiting for a host.".to_owned(),
        };
        lines.push(Line::default());
        lines.extend(paragraph(&wait, over).map(|line| line.style(theme.accent().bold())));
        let title = if self.introduction.is_empty() {
            "Waiting"
        } else {
            "How to play"
        };
        TextPopup::new(title, with_qr_code(lines, &state.role, theme, over))
    }
}

/// The seconds that are left, in large digits, and the ratings of the opponents.
fn countdown(state: &RoomState, LookAndFeel { theme, .. }: &LookAndFeel, over: Rect) -> TextPopup {
    let seconds = words::seconds(state.view.countdown_ms(state.now)).max(1);
    let size = if over.height >= LARGE_DIGITS_MIN_ROWS {
        4
    } else {
        2
    };
    let mut lines = vec![Line::default()];
    lines.extend(large_text(theme, &seconds.to_string(), size, |_| {
        theme.accent()
    }));
    lines.push(Line::default());
    for player in state.view.players() {
        if player.id != state.me()
            && let Some(rating) = &player.rating
        {
            let text = format!("against {}, rated {}", player.name, words::rating(rating));
            lines.push(Line::styled(text, theme.strong()).centered());
        }
    }
    TextPopup::new(format!("Get ready: {seconds}"), lines)
}
