//! The boxes that a stage's phase puts over the board: waiting, the countdown, a pause, results.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use sweepers_game::Phase;
use sweepers_play::sitting::Role;
use sweepers_play::words;

use super::results;
use super::scene::Scene;
use crate::keys::Control;
use crate::theme::Theme;
use crate::ui::Look;
use crate::widgets::{Note, wrap};

const TEXT_WIDTH: u16 = 56;

#[derive(Default)]
pub struct Panels {
    /// Shown while the room waits.
    pub introduction: &'static [&'static str],
    /// Whether the player has put the stage's results aside, to see the board.
    pub results_hidden: bool,
}

impl Panels {
    /// They go over the board's middle, so that the scoreboard stays in view if it can.
    pub fn draw(&self, scene: &Scene, look: &Look, board: Rect, buffer: &mut Buffer) {
        let note = match scene.view.phase() {
            Phase::Waiting => Some(self.waiting(scene, look)),
            Phase::Countdown => {
                let seconds = words::seconds(scene.view.countdown_ms(scene.now)).max(1);
                Some(Note::new(
                    "Get ready",
                    [Line::styled(seconds.to_string(), look.theme.strong()).centered()],
                ))
            }
            Phase::Paused => {
                Some(Note::new("Paused", [format!("{} goes on.", look.keys.key(Control::Pause)).into()]))
            }
            phase if phase.is_over() && !self.results_hidden => results::note(scene, look),
            _ => None,
        };
        note.into_iter().for_each(|note| note.draw(&look.theme, board, buffer));
    }

    fn waiting(&self, scene: &Scene, Look { theme, keys, .. }: &Look) -> Note {
        let mut lines: Vec<_> = self.introduction.iter().map(|&line| Line::from(line)).collect();
        lines.extend(invitation(&scene.role, theme));
        let wait = match scene.view.players().find(|player| player.host) {
            _ if !scene.view.settings().wait_for_host => "It starts when a second player is here.".to_owned(),
            Some(host) if host.id != scene.me() => format!("{} starts the game.", host.name),
            Some(_) => {
                let (start, menu) = (keys.key(Control::Start), keys.key(Control::HostMenu));
                format!("{start} starts the game. {menu} has the host's menu.")
            }
            None => "Waiting for a host.".to_owned(),
        };
        lines.extend([Line::default(), Line::styled(wait, theme.accent().bold())]);
        Note::new(if self.introduction.is_empty() { "Waiting" } else { "How to play" }, lines)
    }
}

pub fn paragraph(text: &str) -> impl Iterator<Item = Line<'static>> + use<> {
    wrap(text, TEXT_WIDTH).into_iter().map(Line::from)
}

/// Empty where there is nobody to invite.
pub fn invitation(role: &Role, theme: &Theme) -> Vec<Line<'static>> {
    let Some(invitation) = role.invitation() else { return Vec::new() };
    let mut lines = Vec::new();
    if let Role::Hosting(_, exposure) = role {
        lines.extend(paragraph(&exposure.to_string()));
    }
    lines.push(Line::from("Friends type:"));
    for way in &invitation.0 {
        let network = way.network.as_ref().map(|network| format!("  on {network}")).unwrap_or_default();
        let command = Span::styled(format!("  {}", way.command), theme.strong());
        lines.push(Line::from(vec![command, Span::styled(network, theme.dim())]));
    }
    lines
}
