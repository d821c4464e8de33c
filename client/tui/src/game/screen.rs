//! The game screen's parts, and how news of the room reaches them.

use anyhow::Result;
use sweepers_api::pb::watch_response::Event;
use sweepers_api::{Code, FeedEvent, MalformedFeed, Status, View, pb};
use sweepers_core::room::entry::Role;
use sweepers_core::room::session::{BotOrder, Outgoing, SessionEvent};
use sweepers_core::room::situation;
use sweepers_core::text::advice;
use sweepers_core::text::words;
use sweepers_game::{Phase, Size};

use super::board::{Animation, Board, Liveliness};
use super::insight::{Finding, Insight, Question};
use super::layout::Areas;
use super::logs::Logs;
use super::messages::Messages;
use super::overlay::Overlay;
use super::panels::Panels;
use super::scene::{Link, Scene};
use super::standings::Standings;
use crate::ui::Look;

/// What the screen asks of the world outside it.
#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    Send(Outgoing),
    Point(u32, u32),
    Bots(BotOrder),
    Bell,
    Errand(Errand),
    /// Leaves this screen, for another game of its kind.
    Again,
    /// Leaves this screen.
    Back,
    /// Leaves every screen.
    Quit,
}

/// Another screen to show for a while.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Errand {
    Review,
    Profiles,
}

pub struct GameScreen {
    pub scene: Scene,
    pub board: Board,
    pub messages: Messages,
    pub panels: Panels,
    pub(super) logs: Logs,
    pub(super) standings: Standings,
    pub(super) insight: Insight,
    pub(super) overlay: Option<Overlay>,
    /// The name to take a seat under again: the last one that the viewer had.
    pub name: String,
    pub areas: Areas,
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
        let mut board = Board::new(look.drag);
        board.animations.liveliness = if look.animation {
            Liveliness::Full
        } else {
            Liveliness::Still
        };
        Self {
            scene: Scene::new(role),
            board,
            logs: Logs::default(),
            standings: Standings::default(),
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
        let has_partners =
            situation::is_cooperative(view) && view.me().is_some() && view.players().len() > 1;
        let moved_to = self.board.take_cursor_move().filter(|_| has_partners);
        self.effects
            .extend(moved_to.map(|(x, y)| Effect::Point(x, y)));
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
        let ends = self
            .board
            .pointers
            .ping_ends()
            .chain(self.messages.ends())
            .chain(self.standings.next_order());
        let waits = ends
            .filter_map(|end| end.checked_sub(self.scene.now))
            .filter(|&wait| wait > 0);
        waits
            .chain(self.scene.next_tick())
            .chain(self.board.animations.next_change())
            .min()
    }

    /// What the solver must work out before the screen is complete, if anything.
    pub fn question(&mut self) -> Option<Question> {
        self.insight.question(&self.scene, self.board.cursor())
    }

    pub fn learn(&mut self, finding: Finding) {
        if let Some(cell) = self.insight.learn(finding, &self.scene.view) {
            self.board.go_to(self.scene.view.size().xy(cell));
        }
    }

    /// Answers every question, off the async threads.
    pub fn news(&mut self, news: SessionEvent) -> Result<(), MalformedFeed> {
        match (news, &mut self.scene.link) {
            (SessionEvent::Feed(FeedEvent::Message(message)), link) => {
                if matches!(link, Link::Down { .. }) {
                    *link = Link::Up { round_trip: None };
                    self.board.pending.forget_answered();
                    self.scene.spectators = 0;
                }
                message.event.map_or(Ok(()), |event| self.event(event))?;
            }
            (SessionEvent::Feed(FeedEvent::Interrupted(status)), link) => {
                let since = if let Link::Down { since, .. } = *link {
                    since
                } else {
                    self.scene.now
                };
                *link = Link::Down {
                    why: status.message().to_owned(),
                    since,
                };
            }
            (SessionEvent::RoundTrip(time), Link::Up { round_trip }) => *round_trip = Some(time),
            (SessionEvent::Settled { moves, version }, _) => {
                self.board.pending.settle(moves, version)
            }
            (SessionEvent::Best(best), _) => self.messages.best = Some(best),
            (SessionEvent::OwnBots(ids), _) => self.scene.own_bots = ids,
            (SessionEvent::Refused(status), _) => self.refused(&status),
            (SessionEvent::RoundTrip(_), Link::Down { .. }) => {}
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
            Event::Cursors(cursors) => cursors
                .cursors
                .iter()
                .for_each(|cursor| self.partner_points(cursor)),
            Event::Record(record) => self.messages.record = Some(record.clone()),
            Event::Announcement(announcement) => {
                self.messages
                    .announce(words::announcement(announcement), self.scene.now);
                self.ring();
            }
            Event::Spectators(spectators) => self.scene.spectators = spectators.count,
            Event::Delta(delta) => {
                self.board.witness(&self.scene, delta);
                self.logs.follow(delta);
                let is_anothers_chat =
                    |line: &pb::LogLine| line.kind() == pb::LogKind::Chat && line.player_id != me;
                if !self.logs.muted && delta.log.iter().any(is_anothers_chat) {
                    self.ring();
                }
            }
            _ => {}
        }
        if let Some((cell, player)) = advice::new_mine(&self.scene.view, &event) {
            self.messages.last_mine = Some((cell, player));
            self.board
                .animations
                .start(Animation::Burst(cell), player == me, self.scene.now);
            self.insight.note_death(self.scene.view.position(), cell);
            self.ring();
        }
        let view = &mut self.scene.view;
        let before = Before {
            stage: view.progress().stage,
            phase: view.phase(),
            size: view.size(),
        };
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
        let before = Before {
            stage: 0,
            phase: Phase::Waiting,
            size: self.scene.view.size(),
        };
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
        self.messages
            .best
            .iter_mut()
            .for_each(|best| best.follow(view));
        if let Some(me) = view.me().filter(|me| me.name != self.name) {
            self.name = me.name.clone();
        }
        let (phase, is_solo) = (view.phase(), situation::is_solo(view));
        if before.stage == 0 && phase == Phase::Countdown && situation::rating_is_at_stake(view) {
            self.ring();
        } else if phase.is_over() && (new_stage || phase != before.phase) {
            if !new_stage && situation::has_won(view) {
                self.board
                    .animations
                    .start(Animation::Victory, true, self.scene.now);
            }
            self.ring();
        } else if phase.is_committing_moves() && (new_stage || before.phase == Phase::Countdown) {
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
        self.overlay
            .take_if(|overlay| matches!(overlay, Overlay::ConfirmRestart));
        // With a short intermission, a review would be gone before it could be read.
        let keeps_review = last_phase.is_over() && !situation::is_cooperative(&self.scene.view);
        if let Some(review) = std::mem::take(&mut self.insight)
            .remark()
            .filter(|_| keeps_review)
        {
            self.notify(format!("Last stage: {}", review.text));
        }
    }

    fn partner_points(&mut self, cursor: &pb::Cursor) {
        let Scene { view, now, .. } = &self.scene;
        let (Some(cell), Some(player)) = (
            view.size().cell(cursor.x, cursor.y),
            view.player(cursor.player_id),
        ) else {
            return;
        };
        if cursor.ping {
            self.board.pointers.ping(player.id, cell, *now);
            self.notify(format!(
                "{} points at column {}, row {}.",
                player.name, cursor.x, cursor.y
            ));
            self.ring();
        } else {
            self.board.pointers.point(player.id, cell, *now);
        }
    }
}
