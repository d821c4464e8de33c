//! The banner, which says in words what is happening and what the viewer can do.

use std::mem;

use ratatui::style::Style;
use ratatui::text::Line;
use sweepers_api::{View, pb};
use sweepers_core::coach::BestTime;
use sweepers_core::room::{modes, situation};
use sweepers_core::text::words;
use sweepers_game::{Mode, Phase};

use crate::game::board::BoardWidget;
use crate::game::lesson::LessonMove;
use crate::game::rematch;
use crate::game::solver::SolverState;
use crate::game::state::RoomState;
use crate::keys::Control;
use crate::ui::LookAndFeel;
use crate::widgets::wrap;

const NOTICE_MS: u64 = 5_000;
const ANNOUNCEMENT_MS: u64 = 20_000;
const RULES_MS: u64 = 20_000;

/// The messages that cannot be derived from the view, and so have to be remembered.
#[derive(Default)]
pub struct Banner {
    /// The player's best result, with which this stage is compared.
    pub best: Option<BestTime>,
    /// A record that the server has announced.
    pub record: Option<pb::Record>,
    /// The id of the player who hit the last mine that the viewer saw go off.
    pub last_mine_by: Option<u32>,
    /// A short-lived message from this client.
    notice: Option<TimedText>,
    /// A message from the server's operator.
    announcement: Option<TimedText>,
    /// The rules of the mode, for somebody who has just come to it.
    rules: Option<TimedText>,
    /// The mode that `rules` was last set for.
    introduced_mode: Option<Mode>,
}

/// A text that is shown until a time on the screen's clock.
struct TimedText {
    text: String,
    until: u64,
}

/// A message of the banner, before it is wrapped into rows.
type StyledText = (String, Style);

impl Banner {
    pub fn notify(&mut self, text: String, now: u64) {
        self.notice = Some(TimedText {
            text,
            until: now + NOTICE_MS,
        });
    }

    pub fn announce(&mut self, text: String, now: u64) {
        self.announcement = Some(TimedText {
            text,
            until: now + ANNOUNCEMENT_MS,
        });
    }

    /// Shows the rules for a while to somebody who has joined a room late, or whose room has changed
    /// its mode. While a room waits, its popup has them.
    pub fn introduce_rules(&mut self, state: &RoomState) {
        let view = &state.view;
        let is_new = mem::replace(&mut self.introduced_mode, view.mode()) != view.mode();
        let has_played = view.me().is_some_and(|me| me.opened > 0 || me.score > 0);
        let is_open_room = state.role.invitation().is_some() && !situation::is_solo(view);
        if has_played || view.phase().is_over() {
            self.rules = None;
        } else if is_new && is_open_room && view.phase() != Phase::Waiting {
            self.rules = Some(TimedText {
                text: modes::current(view).rules(&view.settings()).join(" "),
                until: state.now + RULES_MS,
            });
        }
    }

    /// The times at which the notice, the announcement and the rules disappear.
    pub fn expiry_times(&self) -> impl Iterator<Item = u64> {
        self.notice
            .iter()
            .chain(&self.announcement)
            .chain(&self.rules)
            .map(|timed| timed.until)
    }

    /// Forgets the last stage. A record in points stays, because it is about a run of several
    /// stages.
    pub fn begin_stage(&mut self) {
        self.last_mine_by = None;
        self.record.take_if(|record| record.time_ms.is_some());
    }

    /// All current messages, the most important first, wrapped to `width`.
    pub fn rows(
        &self,
        state: &RoomState,
        solver: &SolverState,
        board: &BoardWidget,
        look: &LookAndFeel,
        width: u16,
    ) -> Vec<Line<'static>> {
        let theme = &look.theme;
        let view = &state.view;
        let (x, y) = board.cursor();
        let unexpired = |timed: &Option<TimedText>| match timed {
            Some(timed) if timed.until > state.now => Some(timed.text.clone()),
            _ => None,
        };
        let (status, status_style) = self.status(state, board.aims_bomb, look).unzip();
        let rating_change = if state.is_replay() {
            None
        } else {
            words::rating_change(view)
        };
        let comparison = self
            .best
            .and_then(|best| best.compare(view, state.elapsed_ms()));
        let place_in_table =
            situation::place_in_table(view).filter(|_| situation::is_finished(view));
        let next_rules = view
            .next_settings()
            .map(|next| format!("The next game will be: {}.", words::rules(&next)));
        let lesson = state.lesson.as_ref().filter(|_| view.phase().takes_moves());
        let instruction = LessonMove::current(state)
            .map(|wanted| wanted.instruction(view.size().cell(x, y), &look.keys));
        let lesson_text = lesson
            .filter(|_| solver.remark().is_none())
            .map(|lesson| lesson.text(view));
        let hint_key = look.keys.key(Control::Hint);
        let offer_of_hint = lesson_text
            .as_ref()
            .map(|_| format!("If you are stuck, press {hint_key} for a hint."));
        let messages = [
            (lesson_text, theme.base()),
            (instruction.or(offer_of_hint), theme.accent().bold()),
            (status, status_style.unwrap_or_default()),
            (situation::idle_warning(view, state.now), theme.bad().bold()),
            (
                situation::forfeit_warning(view, state.now),
                theme.accent().bold(),
            ),
            (rematch::offer(state, &look.keys), theme.accent().bold()),
            (rating_change, theme.strong()),
            (situation::challenge(view), theme.strong()),
            (situation::restart_notice(view), theme.accent()),
            (unexpired(&self.announcement), theme.accent().bold()),
            (tip_against_waiting(state, look), theme.accent()),
            (unexpired(&self.notice), theme.accent()),
            (self.record.as_ref().map(words::record), theme.good().bold()),
            (
                solver.remark().map(|remark| remark.text(&hint_key)),
                theme.base(),
            ),
            (
                solver.odds_legend(view.size().cell(x, y), board.viewport.scale, theme),
                theme.base(),
            ),
            (place_in_table, theme.base()),
            (unexpired(&self.rules), theme.base()),
            (comparison, theme.dim()),
            (next_rules, theme.dim()),
        ];
        let mut rows = Vec::new();
        for (text, style) in messages {
            if let Some(text) = text {
                rows.extend(
                    wrap(&text, width)
                        .into_iter()
                        .map(|row| Line::styled(row, style)),
                );
            }
        }
        rows
    }

    /// The viewer's situation and what they can do about it. `None` during ordinary play.
    fn status(&self, state: &RoomState, aims_bomb: bool, look: &LookAndFeel) -> Option<StyledText> {
        let theme = &look.theme;
        let view = &state.view;
        if let Some(why) = state.connection_error() {
            let text = format!("Reconnecting... {}", words::sentence(why));
            return Some((text, theme.bad().bold()));
        }
        if let Some(mut text) = situation::status(view, state.now) {
            let bomb_key = look.keys.key(Control::Bomb);
            if aims_bomb {
                text +=
                    &format!(" Open a cell to drop the bomb, or press {bomb_key} to put it away.");
            } else if !state.is_replay() && situation::can_bomb(view) {
                text += &format!(" Press {bomb_key} to aim your bomb.");
            }
            let style = if view.can_move(state.now) {
                theme.good().bold()
            } else {
                theme.accent()
            };
            return Some((text, style));
        }
        if let Some((mut text, style)) = self.game_result(state, look) {
            if let Some(prompt) = rematch::prompt(state, &look.keys) {
                text += &format!(" {prompt}");
            }
            return Some((text, style));
        }
        if view.phase().is_over() {
            let seconds = words::seconds(view.countdown_ms(state.now));
            let text = format!(
                "{}. The next stage starts in {seconds} s.",
                stage_ending(view)
            );
            return Some((text, theme.accent().bold()));
        }
        self.player_status(state, look)
    }

    /// How the game ended, if it has.
    fn game_result(
        &self,
        state: &RoomState,
        LookAndFeel { theme, .. }: &LookAndFeel,
    ) -> Option<StyledText> {
        let view = &state.view;
        match view.phase() {
            Phase::Cleared if situation::is_cooperative(view) => {
                let time = words::final_time(view.elapsed_ms(state.now));
                Some((format!("Cleared in {time}!"), theme.good().bold()))
            }
            Phase::Lost if situation::is_cooperative(view) => {
                let cause = self
                    .describe_last_mine(state)
                    .unwrap_or("The game is lost".to_owned());
                Some((format!("{cause}."), theme.bad().bold()))
            }
            _ if situation::is_finished(view) => {
                let winners = words::winners(view).unwrap_or("Nobody wins".to_owned());
                Some((format!("{winners}."), theme.good().bold()))
            }
            _ => None,
        }
    }

    /// While the game goes on, says if the viewer has no seat, is out, or has lost a life.
    fn player_status(&self, state: &RoomState, look: &LookAndFeel) -> Option<StyledText> {
        let theme = &look.theme;
        let view = &state.view;
        let mine = self.describe_last_mine(state);
        if state.is_replay() {
            return Some((format!("{}.", mine?), theme.bad().bold()));
        }
        let again = look.keys.key(Control::Again);
        match view.me() {
            None if state.role.plays() => Some((
                format!("You are watching. Press {again} to join."),
                theme.accent(),
            )),
            None if state.is_referee() => Some(("You are the referee.".to_owned(), theme.dim())),
            None => Some(("You are watching.".to_owned(), theme.dim())),
            Some(me) if me.out => {
                let wait = words::seconds(view.wait_ms(me.id, state.now));
                let way_back = if !situation::can_rejoin(view) {
                    "You will be back in the next stage.".to_owned()
                } else if wait == 0 {
                    format!("Press {again} to rejoin.")
                } else {
                    format!("You can rejoin in {wait} s.")
                };
                let cause = mine.unwrap_or("You are out".to_owned());
                let score = words::count(me.score, "point");
                Some((
                    format!("{cause}, with {score}. {way_back}"),
                    theme.bad().bold(),
                ))
            }
            Some(_) if view.phase() == Phase::Playing && situation::is_cooperative(view) => {
                let text = format!("{}. Lives left: {}.", mine?, view.progress().lives);
                Some((text, theme.bad()))
            }
            Some(_) => None,
        }
    }

    /// Says who hit the last mine, without a full stop.
    fn describe_last_mine(&self, state: &RoomState) -> Option<String> {
        let player = self.last_mine_by?;
        let view = &state.view;
        let who = if !state.is_replay() && player == state.me() {
            "You"
        } else {
            view.player(player)
                .map_or("Somebody", |player| &player.name)
        };
        Some(format!("{who} hit a mine"))
    }
}

/// How a stage ended that another one follows, without a full stop.
fn stage_ending(view: &View) -> String {
    let progress = view.progress();
    match view.phase() {
        _ if situation::ended_idle(view) => "Nobody moved in time".to_owned(),
        Phase::Lost => "Everyone is out".to_owned(),
        _ if situation::is_match(view) => {
            format!(
                "Stage {} of {} is cleared",
                progress.round,
                view.settings().stages
            )
        }
        _ => format!("Stage {} is cleared", progress.stage),
    }
}

/// Names the key that spares the viewer a wait, by skipping ahead or by bringing a bot.
fn tip_against_waiting(
    state: &RoomState,
    LookAndFeel { keys, .. }: &LookAndFeel,
) -> Option<String> {
    let is_alone = state.role.invitation().is_some() && !situation::has_other_players(&state.view);
    if state.can_skip() {
        Some(format!(
            "Press {} to skip to the end of the stage.",
            keys.key(Control::Start)
        ))
    } else if is_alone && state.can_bring_bots() && !state.is_host() {
        Some(format!(
            "Nobody else is here. Press {} to add a bot.",
            keys.key(Control::HostMenu)
        ))
    } else {
        None
    }
}
