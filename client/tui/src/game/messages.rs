//! What is happening, in words: the banner.

use ratatui::style::Style;
use ratatui::text::Line;
use sweepers_api::pb;
use sweepers_core::coach::Best;
use sweepers_core::room::situation;
use sweepers_core::text::advice;
use sweepers_core::text::words;
use sweepers_game::{Cell, Phase};

use super::board::Board;
use super::insight::Insight;
use super::rematch;
use super::scene::Scene;
use crate::keys::Control;
use crate::ui::Look;
use crate::widgets::wrap;

const NOTICE_MS: u64 = 5_000;
const ANNOUNCEMENT_MS: u64 = 20_000;

#[derive(Default)]
pub struct Messages {
    pub(super) best: Option<Best>,
    pub(super) record: Option<pb::Record>,
    /// The last mine that went off in view, and who hit it.
    pub(super) last_mine: Option<(Cell, u32)>,
    /// With the time until which it is shown.
    notice: Option<(String, u64)>,
    announcement: Option<(String, u64)>,
}

impl Messages {
    pub fn notify(&mut self, text: String, now: u64) {
        self.notice = Some((text, now + NOTICE_MS));
    }

    pub fn announce(&mut self, text: String, now: u64) {
        self.announcement = Some((text, now + ANNOUNCEMENT_MS));
    }

    /// When each of those goes.
    pub fn ends(&self) -> impl Iterator<Item = u64> {
        self.notice
            .iter()
            .chain(&self.announcement)
            .map(|(_, until)| *until)
    }

    /// A record in points stays, since it tells of a run and not of a stage.
    pub fn begin_stage(&mut self) {
        self.last_mine = None;
        self.record.take_if(|record| record.time_ms.is_some());
    }

    /// The banner's rows, at `width`.
    pub fn rows(
        &self,
        scene: &Scene,
        insight: &Insight,
        board: &Board,
        look: &Look,
        width: u16,
    ) -> Vec<Line<'static>> {
        let (theme, view, (x, y)) = (&look.theme, &scene.view, board.cursor());
        let [notice, announcement] = [&self.notice, &self.announcement]
            .map(|it| it.as_ref().filter(|(_, until)| *until > scene.now));
        let messages = [
            self.status(scene, board.aims_bomb, look),
            situation::idle_warning(view, scene.now).map(|warning| (warning, theme.bad().bold())),
            situation::forfeit_warning(view, scene.now)
                .map(|warning| (warning, theme.accent().bold())),
            words::rating_news(view)
                .filter(|_| !scene.is_replay())
                .map(|news| (news, theme.strong())),
            announcement.map(|(text, _)| (text.clone(), theme.accent().bold())),
            offer(scene, look).map(|offer| (offer, theme.accent())),
            notice.map(|(text, _)| (text.clone(), theme.accent())),
            self.record
                .as_ref()
                .map(|record| (words::record(record), theme.good().bold())),
            insight
                .remark()
                .map(|remark| (remark.text.clone(), theme.base())),
            insight
                .odds_legend(view.size().cell(x, y), theme)
                .map(|legend| (legend, theme.base())),
            insight
                .performance()
                .map(|performance| (advice::figures(performance), theme.dim())),
            self.best
                .and_then(|best| best.compare(view, scene.elapsed_ms()))
                .map(|text| (text, theme.dim())),
            view.next_settings()
                .map(|next| (format!("Next stage: {}.", words::rules(&next)), theme.dim())),
        ];
        let rows = |(text, style): (String, Style)| {
            wrap(&text, width)
                .into_iter()
                .map(move |row| Line::styled(row, style))
        };
        messages.into_iter().flatten().flat_map(rows).collect()
    }

    /// Where the viewer stands, and what they can do about it.
    fn status(&self, scene: &Scene, aims_bomb: bool, look: &Look) -> Option<(String, Style)> {
        let (theme, view) = (&look.theme, &scene.view);
        if let Some(why) = scene.outage() {
            return Some((
                format!("Reconnecting... {}", words::sentence(why)),
                theme.bad().bold(),
            ));
        }
        let again = look.keys.key(Control::Again);
        let live = !scene.is_replay();
        let play_again = rematch::prompt(scene, &look.keys)
            .map(|it| format!(" {it}"))
            .unwrap_or_default();
        let time = words::final_time(view.elapsed_ms(scene.now));
        let mine = self.last_mine.map(|(cell, player)| {
            let who = if live && player == scene.me() {
                "You"
            } else {
                view.player(player).map_or("Somebody", |it| &it.name)
            };
            format!(
                "{who} hit the mine at {},{}",
                view.size().xy(cell).0,
                view.size().xy(cell).1
            )
        });
        let (bad, good) = (theme.bad().bold(), theme.good().bold());
        if let Some(text) = situation::status(view, scene.now) {
            let bomb = match look.keys.key(Control::Bomb) {
                key if aims_bomb => format!(" Open a cell to drop the bomb; {key} puts it away."),
                key if live && situation::can_bomb(view) => format!(" {key} aims your bomb."),
                _ => String::new(),
            };
            return Some((
                text + &bomb,
                if view.can_move(scene.now) {
                    good
                } else {
                    theme.accent()
                },
            ));
        }
        match (view.phase(), view.me()) {
            (Phase::Cleared, _) if situation::is_cooperative(view) => {
                Some((format!("Cleared in {time}!{play_again}"), good))
            }
            (Phase::Lost, _) if situation::is_cooperative(view) => Some((
                format!(
                    "{}.{play_again}",
                    mine.unwrap_or("The game is lost".to_owned())
                ),
                bad,
            )),
            (_, _) if situation::is_finished(view) => Some((
                format!(
                    "{}.{play_again}",
                    words::winners(view).unwrap_or("Nobody wins".to_owned())
                ),
                good,
            )),
            _ if !live => mine.map(|mine| (format!("{mine}."), bad)),
            (_, None) if scene.role.plays() => Some((
                format!("You have no seat here. {again} takes one."),
                theme.accent(),
            )),
            (_, None) if scene.is_referee() => {
                Some(("You are the referee.".to_owned(), theme.dim()))
            }
            (_, None) => Some(("You are watching.".to_owned(), theme.dim())),
            (_, Some(me)) if me.out => {
                let back = match words::seconds(view.wait_ms(me.id, scene.now)) {
                    _ if !situation::can_rejoin(view) => {
                        "You are back in for the next stage.".to_owned()
                    }
                    0 => format!("{again} starts a new run."),
                    wait => format!("You can rejoin in {wait} s."),
                };
                let score = words::count(me.score, "point");
                Some((
                    format!(
                        "{}, with {score}. {back}",
                        mine.unwrap_or("You are out".to_owned())
                    ),
                    bad,
                ))
            }
            (Phase::Playing, _) if situation::is_cooperative(view) => mine.map(|mine| {
                (
                    format!("{mine}. Lives left: {}.", view.progress().lives),
                    theme.bad(),
                )
            }),
            _ => None,
        }
    }
}

/// What spares the viewer a wait.
fn offer(scene: &Scene, Look { keys, .. }: &Look) -> Option<String> {
    let is_alone = scene.role.invitation().is_some() && !situation::others_play(&scene.view);
    if scene.can_skip() {
        Some(format!(
            "{} skips to the stage's end.",
            keys.key(Control::Start)
        ))
    } else if is_alone && scene.can_bring_bots() && !scene.is_host() {
        Some(format!(
            "Nobody else is here. {} brings a bot.",
            keys.key(Control::HostMenu)
        ))
    } else {
        None
    }
}
