//! The game screen's parts, and how news of the room reaches them.

use anyhow::Result;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Line;
use ratatui::widgets::Widget;
use sweepers_api::pb::watch_response::Event;
use sweepers_api::{Code, FeedEvent, MalformedFeed, Status, View, pb};
use sweepers_game::{Level, Phase, Size};
use sweepers_play::session::{News, Outgoing};
use sweepers_play::sitting::Role;
use sweepers_play::{advice, situation, words};

use super::board::Board;
use super::insight::{Finding, Insight, Question};
use super::layout::Areas;
use super::messages::Messages;
use super::overlay::Overlay;
use super::panels::Panels;
use super::scene::{Link, Scene};
use super::{scoreboard, status};
use crate::ui::{Look, Screen};
use crate::widgets::centred;

/// What the screen asks of the world outside it.
#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    Send(Outgoing),
    Point(u32, u32),
    AddBot(Level),
    Bell,
    /// Leaves this screen.
    Back,
    /// Leaves every screen.
    Quit,
}

pub struct GameScreen {
    pub scene: Scene,
    pub board: Board,
    pub messages: Messages,
    pub panels: Panels,
    pub(super) insight: Insight,
    pub(super) overlay: Option<Overlay>,
    /// The name to take a seat under again: the last one that the viewer had.
    pub name: String,
    areas: Areas,
    pub(super) effects: Vec<Effect>,
}

/// Where the room stood before a message.
struct Before {
    stage: u32,
    phase: Phase,
    size: Size,
}

impl GameScreen {
    pub fn new(role: Role, look: &Look) -> Self {
        Self {
            scene: Scene::new(role),
            board: Board::new(look.drag),
            messages: Messages::default(),
            panels: Panels::default(),
            insight: Insight::default(),
            overlay: None,
            name: String::new(),
            areas: Areas::default(),
            effects: Vec::new(),
        }
    }

    pub fn take_effects(&mut self) -> Vec<Effect> {
        let view = &self.scene.view;
        let has_partners = situation::is_cooperative(view) && view.me().is_some() && view.players().len() > 1;
        let moved_to = self.board.take_cursor_move().filter(|_| has_partners);
        self.effects.extend(moved_to.map(|(x, y)| Effect::Point(x, y)));
        std::mem::take(&mut self.effects)
    }

    /// Says something for a few seconds.
    pub fn notify(&mut self, text: impl Into<String>) {
        self.messages.notify(text.into(), self.scene.now);
    }

    fn ring(&mut self) {
        if !self.effects.contains(&Effect::Bell) {
            self.effects.push(Effect::Bell);
        }
    }

    pub fn could_not_send(&mut self, outgoing: &Outgoing) {
        if matches!(outgoing, Outgoing::Move { .. }) {
            self.board.pending.withdraw_last();
        }
        self.notify("Too many moves are waiting for the server; that one was not made.");
    }

    /// In how many milliseconds the screen changes by itself, if it does.
    pub fn next_change(&self) -> Option<u64> {
        let ends = self.board.pointers.ping_ends().chain(self.messages.notice_end());
        let waits = ends.filter_map(|end| end.checked_sub(self.scene.now)).filter(|&wait| wait > 0);
        waits.chain(self.scene.next_tick()).min()
    }

    /// What the solver must work out before the screen is complete, if anything.
    pub fn question(&mut self) -> Option<Question> {
        self.insight.question(&self.scene, self.board.cursor())
    }

    pub fn learn(&mut self, finding: Finding) {
        if let Some(cell) = self.insight.learn(finding) {
            self.board.go_to(self.scene.view.size().xy(cell));
        }
    }

    /// Answers every question, off the async threads.
    pub async fn consult_solver(&mut self) -> Result<()> {
        while let Some(question) = self.question() {
            self.learn(tokio::task::spawn_blocking(|| question.answer()).await?);
        }
        Ok(())
    }

    pub fn news(&mut self, news: News) -> Result<(), MalformedFeed> {
        match (news, &mut self.scene.link) {
            (News::Feed(FeedEvent::Message(message)), link) => {
                if matches!(link, Link::Down { .. }) {
                    *link = Link::Up { round_trip: None };
                    self.board.pending.forget_answered();
                }
                message.event.map_or(Ok(()), |event| self.event(event))?;
            }
            (News::Feed(FeedEvent::Interrupted(status)), link) => {
                let since = if let Link::Down { since, .. } = *link { since } else { self.scene.now };
                *link = Link::Down { why: status.message().to_owned(), since };
            }
            (News::RoundTrip(time), Link::Up { round_trip }) => *round_trip = Some(time),
            (News::Settled { moves, version }, _) => self.board.pending.settle(moves, version),
            (News::Refused(status), _) => self.refused(&status),
            (News::Feed(_) | News::RoundTrip(_), _) => {}
        }
        self.board.pending.forget_shown(self.scene.view.version());
        Ok(())
    }

    fn refused(&mut self, status: &Status) {
        // A move that arrives just after its stage has ended is nobody's fault.
        let came_too_late = status.code() == Code::Aborted
            || (status.code() == Code::FailedPrecondition && self.scene.view.phase().is_over());
        if !came_too_late {
            self.notify(words::sentence(status.message()));
        }
    }

    fn event(&mut self, event: Event) -> Result<(), MalformedFeed> {
        let me = self.scene.me();
        match &event {
            Event::Cursors(cursors) => cursors.cursors.iter().for_each(|cursor| self.partner_points(cursor)),
            Event::Record(record) => self.messages.record = Some(record.clone()),
            Event::Delta(delta) => {
                let is_anothers_chat =
                    |line: &pb::LogLine| line.kind() == pb::LogKind::Chat && line.player_id != me;
                if !self.messages.muted && delta.log.iter().any(is_anothers_chat) {
                    self.ring();
                }
            }
            _ => {}
        }
        if let Some((cell, player)) = advice::new_mine(&self.scene.view, &event) {
            self.messages.last_mine = Some((cell, player));
            self.insight.note_death(self.scene.view.position(), cell);
            self.ring();
        }
        let view = &mut self.scene.view;
        let before = Before { stage: view.progress().stage, phase: view.phase(), size: view.size() };
        let had_turn = view.progress().turn_player_id == me;
        view.apply(pb::WatchResponse { event: Some(event) }, self.scene.now)?;
        if me != 0 && !had_turn && view.progress().turn_player_id == me {
            self.ring();
        }
        self.follow_view(&before);
        Ok(())
    }

    /// Puts another view in place, as when a replay seeks.
    pub fn jump_to(&mut self, view: View) {
        let before = Before { stage: 0, phase: Phase::Waiting, size: self.scene.view.size() };
        let shows_odds = self.insight.shows_odds;
        self.scene.view = view;
        self.follow_view(&before);
        self.insight.shows_odds = shows_odds;
    }

    fn follow_view(&mut self, before: &Before) {
        let new_stage = self.scene.view.progress().stage != before.stage;
        if new_stage {
            self.begin_stage(before.phase);
        }
        let view = &self.scene.view;
        self.board.follow(view, before.size);
        self.insight.follow(view);
        if let Some(me) = view.me().filter(|me| me.name != self.name) {
            self.name = me.name.clone();
        }
        let (phase, is_solo) = (view.phase(), situation::is_solo(view));
        if phase.is_over() && (new_stage || phase != before.phase) {
            self.ring();
        } else if phase.takes_moves() && (new_stage || before.phase == Phase::Countdown) {
            self.board.go_to_starting_area(view);
            if before.stage != 0 && !is_solo {
                self.ring();
            }
        }
    }

    fn begin_stage(&mut self, last_phase: Phase) {
        self.board.begin_stage();
        self.messages.begin_stage();
        self.panels.results_hidden = false;
        self.overlay.take_if(|overlay| matches!(overlay, Overlay::ConfirmRestart));
        // With a short intermission, a review would be gone before it could be read.
        let keeps_review = last_phase.is_over() && !situation::is_cooperative(&self.scene.view);
        if let Some(review) = std::mem::take(&mut self.insight).remark().filter(|_| keeps_review) {
            self.notify(format!("Last stage: {}", review.text));
        }
    }

    fn partner_points(&mut self, cursor: &pb::Cursor) {
        let Scene { view, now, .. } = &self.scene;
        let (Some(cell), Some(player)) =
            (view.size().cell(cursor.x, cursor.y), view.player(cursor.player_id))
        else {
            return;
        };
        if cursor.ping {
            self.board.pointers.ping(player.id, cell, *now);
            self.notify(format!("{} points at column {}, row {}.", player.name, cursor.x, cursor.y));
            self.ring();
        } else {
            self.board.pointers.point(player.id, cell, *now);
        }
    }

    /// Draws the screen, with `bar` in place of the line of keys if there is one.
    pub fn draw_with(&self, bar: Option<Line>, look: &Look, buffer: &mut Buffer) {
        let Self { scene, board, messages, insight, areas, .. } = self;
        if scene.view.progress().stage == 0 {
            let text = scene.outage().map_or("Connecting...".to_owned(), words::sentence);
            return Line::from(text).centered().render(centred(buffer.area, buffer.area.width, 1), buffer);
        }
        let theme = &look.theme;
        status::header(scene, theme, areas.header, buffer);
        board.draw(scene, insight, theme, areas.board, buffer);
        let below = messages.draw_banner(scene, insight, board.aims_bomb, look, areas.messages, buffer);
        if !situation::is_solo(&scene.view) {
            let rest = scoreboard::draw(
                scene,
                theme,
                board.beside_minimap(areas.side),
                areas.is_side_wide(),
                buffer,
            );
            // The invitation is wide enough to cover the side, just when people want to talk.
            let is_log_beside = areas.is_side_wide() && scene.view.phase() != Phase::Waiting;
            messages.draw_log(&scene.view, theme, if is_log_beside { rest } else { below }, buffer);
        }
        match (&self.overlay, bar) {
            (Some(Overlay::Chat(field)), _) => status::chat(field, theme, areas.footer, buffer),
            (_, Some(bar)) => bar.render(areas.footer, buffer),
            (_, None) => status::footer(scene, &board.mouse, messages.muted, look, areas.footer, buffer),
        }
        match &self.overlay {
            Some(Overlay::Chat(_)) | None => self.panels.draw(scene, look, areas.board, buffer),
            Some(overlay) => overlay.draw(scene, look, areas.board, buffer),
        }
    }
}

impl Screen for GameScreen {
    fn arrange(&mut self, window: Rect) {
        let view = &self.scene.view;
        if view.progress().stage > 0 {
            self.areas = Areas::new(window, view.size(), situation::is_solo(view));
            self.board.arrange(view.size(), self.areas.board, self.areas.scale, self.areas.side);
        }
        if let Some(Overlay::Host(menu)) = &mut self.overlay {
            menu.arrange(window);
        }
    }

    fn draw(&self, look: &Look, buffer: &mut Buffer) {
        self.draw_with(None, look, buffer);
    }
}
