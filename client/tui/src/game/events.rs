//! How the game screen reacts to events from the room: it updates its view, starts animations and
//! rings the bell.

use sweepers_api::pb::watch_response::Event;
use sweepers_api::{Code, FeedEvent, MalformedFeed, Status, View, pb};
use sweepers_core::coach::new_mine;
use sweepers_core::room::session::SessionEvent;
use sweepers_core::room::situation;
use sweepers_core::text::words;
use sweepers_game::{Phase, Size};

use super::board::Animation;
use super::popups::overlay::Overlay;
use super::screen::GameScreen;
use super::state::ConnectionState;

/// What is remembered of the view before a change, in order to tell what has changed.
struct PreviousView {
    /// 0 if there was no view yet.
    stage: u32,
    phase: Phase,
    size: Size,
}

impl GameScreen {
    pub fn on_session_event(&mut self, event: SessionEvent) -> Result<(), MalformedFeed> {
        match event {
            SessionEvent::Feed(FeedEvent::Message(message)) => {
                if matches!(self.state.connection, ConnectionState::Down { .. }) {
                    self.on_reconnected();
                }
                if let Some(event) = message.event {
                    self.on_feed_event(event)?;
                }
            }
            SessionEvent::Feed(FeedEvent::Interrupted(status)) => self.on_interrupted(&status),
            SessionEvent::RoundTrip(time) => {
                if let ConnectionState::Up { round_trip } = &mut self.state.connection {
                    *round_trip = Some(time);
                }
            }
            SessionEvent::Settled { moves, version } => self.board.pending.settle(moves, version),
            SessionEvent::BestTime(best) => self.banner.best = Some(best),
            SessionEvent::Refused(status) => self.on_refused(&status),
        }
        self.board.pending.forget_shown(self.state.view.version());
        Ok(())
    }

    /// Replaces the view without animating anything, as when a replay seeks.
    pub fn jump_to(&mut self, view: View) {
        // The new view is treated as the first one, so everything about the stage is reset.
        let before = PreviousView {
            stage: 0,
            phase: Phase::Waiting,
            size: self.state.view.size(),
        };
        let shows_odds = self.solver.shows_odds;
        self.state.view = view;
        self.on_view_changed(&before);
        self.solver.shows_odds = shows_odds;
    }

    fn on_reconnected(&mut self) {
        self.state.connection = ConnectionState::Up { round_trip: None };
        self.board.pending.forget_answered();
        self.state.spectators = 0;
    }

    fn on_interrupted(&mut self, status: &Status) {
        let since = match self.state.connection {
            ConnectionState::Down { since, .. } => since,
            ConnectionState::Up { .. } => self.state.now,
        };
        self.state.connection = ConnectionState::Down {
            why: status.message().to_owned(),
            since,
        };
    }

    pub(super) fn on_refused(&mut self, status: &Status) {
        // A move that arrives just after its stage has ended is not worth a message.
        let came_too_late = status.code() == Code::Aborted
            || (status.code() == Code::FailedPrecondition && self.state.view.phase().is_over());
        if !came_too_late {
            self.notify(words::sentence(status.message()));
        }
    }

    fn on_feed_event(&mut self, event: Event) -> Result<(), MalformedFeed> {
        self.before_applying(&event);

        let me = self.state.me();
        let view = &mut self.state.view;
        let before = PreviousView {
            stage: view.progress().stage,
            phase: view.phase(),
            size: view.size(),
        };
        let had_turn = view.progress().turn_player_id == me;
        view.apply(pb::WatchResponse { event: Some(event) }, self.state.now)?;
        if me != 0 && !had_turn && view.progress().turn_player_id == me {
            self.ring_bell();
        }
        self.on_view_changed(&before);
        Ok(())
    }

    /// Handles what the view does not keep, and what needs the view as it was before `event`.
    fn before_applying(&mut self, event: &Event) {
        let me = self.state.me();
        match event {
            Event::Cursors(cursors) => {
                for cursor in &cursors.cursors {
                    self.on_partner_cursor(cursor);
                }
            }
            Event::Record(record) => self.banner.record = Some(record.clone()),
            Event::Announcement(announcement) => {
                self.banner
                    .announce(words::announcement(announcement), self.state.now);
                self.ring_bell();
            }
            Event::Spectators(spectators) => self.state.spectators = spectators.count,
            Event::Delta(delta) => {
                self.board.animate_moves(&self.state, delta);
                self.logs.keep_scroll_position(delta);
                let is_heard = |line: &pb::LogLine| {
                    let is_by_others = line.kind() == pb::LogKind::Chat && line.player_id != me;
                    is_by_others && self.logs.filter.shows(line.player_id)
                };
                if delta.log.iter().any(is_heard) {
                    self.ring_bell();
                }
            }
            _ => {}
        }
        if let Some((cell, player)) = new_mine(&self.state.view, event) {
            self.banner.last_mine_by = Some(player);
            let is_own = player == me;
            self.board
                .animations
                .start(Animation::Burst(cell), is_own, self.state.now);
            self.solver.on_mine_hit(&self.state.view, cell);
            self.ring_bell();
        }
    }

    /// Brings every part of the screen up to date with the view.
    fn on_view_changed(&mut self, before: &PreviousView) {
        if self.state.view.progress().stage != before.stage {
            self.begin_stage(before.phase);
        }
        let view = &self.state.view;
        self.board.on_view_changed(view, before.size);
        self.solver.on_view_changed(view);
        self.banner.introduce_rules(&self.state);
        if let Some(best) = &mut self.banner.best {
            best.follow(view);
        }
        if let Some(me) = view.me()
            && me.name != self.name
        {
            self.name = me.name.clone();
        }
        self.signal_phase_change(before);
    }

    /// Draws the player's attention when an opponent is found, and when a stage starts or ends.
    fn signal_phase_change(&mut self, before: &PreviousView) {
        let view = &self.state.view;
        let phase = view.phase();
        let is_first_view = before.stage == 0;
        let is_new_stage = view.progress().stage != before.stage;
        if is_first_view && phase == Phase::Countdown && situation::rating_is_at_stake(view) {
            self.ring_bell();
        } else if phase.is_over() && (is_new_stage || phase != before.phase) {
            if !is_new_stage && situation::has_won(view) {
                let is_own = true;
                self.board
                    .animations
                    .start(Animation::Victory, is_own, self.state.now);
            }
            self.ring_bell();
        } else if phase.takes_moves() && (is_new_stage || before.phase == Phase::Countdown) {
            self.board.go_to_starting_area(view);
            if !is_first_view && !situation::is_solo(view) {
                self.ring_bell();
            }
        }
    }

    /// Forgets what belonged to the previous stage, which was in `last_phase`.
    fn begin_stage(&mut self, last_phase: Phase) {
        self.board.begin_stage();
        self.banner.begin_stage();
        if matches!(self.overlay, Some(Overlay::ConfirmRestart)) {
            self.overlay = None;
        }
        let last_stage = std::mem::take(&mut self.solver);
        // With a short intermission, a review would be gone before it could be read.
        let keeps_review = last_phase.is_over() && !situation::is_cooperative(&self.state.view);
        if keeps_review && let Some(review) = last_stage.remark() {
            self.notify(format!("In the last stage: {}", review.verdict()));
        }
    }

    fn on_partner_cursor(&mut self, cursor: &pb::Cursor) {
        let view = &self.state.view;
        let Some(cell) = view.size().cell(cursor.x, cursor.y) else {
            return;
        };
        let Some(player) = view.player(cursor.player_id) else {
            return;
        };
        if cursor.ping && self.logs.filter.shows(player.id) {
            self.board.pointers.ping(player.id, cell, self.state.now);
            self.notify(format!("{} points at the cell marked with !", player.name));
            self.ring_bell();
        } else {
            self.board.pointers.point(player.id, cell, self.state.now);
        }
    }
}
