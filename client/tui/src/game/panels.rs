//! The boxes that a stage's phase puts over the board: waiting, the countdown, a pause, results.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Line;
use sweepers_core::room::modes;
use sweepers_core::text::words;
use sweepers_game::Phase;

use super::results;
use super::scene::Scene;
use crate::keys::Control;
use crate::ui::Look;
use crate::widgets::{Note, large, narrow_invitation, paragraph};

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
            Phase::Waiting => Some(self.waiting(scene, look, board)),
            Phase::Countdown => {
                let seconds = words::seconds(scene.view.countdown_ms(scene.now)).max(1);
                let size = if board.height >= 20 { 4 } else { 2 };
                let digits = large(&look.theme, &seconds.to_string(), size, |_| {
                    look.theme.accent()
                });
                let rivals = scene
                    .view
                    .players()
                    .filter(|player| player.id != scene.me());
                let rivals = rivals.filter_map(|it| {
                    Some(format!(
                        "against {}, rated {}",
                        it.name,
                        words::rating(&it.rating?)
                    ))
                });
                let rivals = rivals.map(|text| Line::styled(text, look.theme.strong()).centered());
                Some(Note::new(
                    format!("Get ready: {seconds}"),
                    [Line::default()]
                        .into_iter()
                        .chain(digits)
                        .chain([Line::default()])
                        .chain(rivals),
                ))
            }
            Phase::Paused => Some(Note::new(
                "Paused",
                [format!("{} goes on.", look.keys.key(Control::Pause)).into()],
            )),
            phase if phase.is_over() && !self.results_hidden => {
                results::note(scene, look, board.height)
            }
            _ => None,
        };
        note.into_iter()
            .for_each(|note| note.draw(&look.theme, board, buffer));
    }

    fn waiting(&self, scene: &Scene, Look { theme, keys, .. }: &Look, over: Rect) -> Note {
        let (view, settings) = (&scene.view, scene.view.settings());
        let rules = modes::current(view).explain(&settings);
        let sentences = self
            .introduction
            .iter()
            .copied()
            .chain(rules.iter().map(String::as_str));
        let mut lines: Vec<_> = sentences.flat_map(|line| paragraph(line, over)).collect();
        if !lines.is_empty() && scene.role.invitation().is_some() {
            lines.push(Line::default());
        }
        lines.extend(narrow_invitation(&scene.role, theme, over));
        let wait = match view.players().find(|player| player.host) {
            _ if !settings.wait_for_host => "It starts when a second player is here.".to_owned(),
            _ if scene.is_host() => {
                let (start, menu) = (keys.key(Control::Start), keys.key(Control::HostMenu));
                format!("{start} starts the game. {menu} has the host's menu.")
            }
            Some(host) => format!("{} starts the game.", host.name),
            None if settings.refereed => "The referee starts the game.".to_owned(),
            None => "Waiting for a host.".to_owned(),
        };
        lines.extend([Line::default(), Line::styled(wait, theme.accent().bold())]);
        Note::new(
            if self.introduction.is_empty() {
                "Waiting"
            } else {
                "How to play"
            },
            lines,
        )
    }
}
