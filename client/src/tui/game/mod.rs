//! The state of the game screen. It draws only from the feed, with the player's own moves laid
//! over it until the feed has them.

mod actions;
mod insight;
mod mouse;
mod overlay;
mod pending;
mod viewport;

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use sweepers_api::pb::watch_response::Event;
use sweepers_api::{FeedEvent, MalformedFeed, View, pb};
use sweepers_game::{Cell, Level, Mode, Phase};

use super::Look;
use crate::invitation::Invitation;
use crate::order::Order;
use crate::session::{News, Request};
use crate::{situation, words};
use insight::Insight;
use mouse::Mouse;
pub use overlay::Overlay;
use pending::Pending;
pub use viewport::Viewport;

const NOTICE_MS: u64 = 5_000;
const PING_MS: u64 = 3_000;

/// What the state asks of the world outside it.
#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    Send(Request),
    Point(u32, u32),
    AddBot(Level),
    Bell,
    /// Leaves this screen.
    Back,
    /// Ends the program.
    Quit,
}

/// Where a partner points, and until when that is a ping.
pub struct Pointer {
    pub cell: Cell,
    pub ping_until: u64,
}

pub struct Game {
    pub look: Look,
    pub view: View,
    /// Milliseconds on the clock that `view` runs on.
    pub now: u64,
    pub effects: Vec<Effect>,
    pub invitation: Invitation,
    /// Whether there is a token to take a seat with, and the name to take it under.
    pub can_sit: bool,
    pub name: String,
    /// Shown while the room waits.
    pub introduction: &'static [&'static str],
    /// Always shown under the board.
    pub hint_line: Option<&'static str>,
    /// In a replay, what takes the place of the keys.
    pub replay_bar: Option<String>,

    pub cursor: (u32, u32),
    pub viewport: Viewport,
    pub overlay: Option<Overlay>,
    pub flag_mode: bool,
    /// Whether the next open drops the bomb.
    pub aims_bomb: bool,
    pub muted: bool,
    /// Whether the player has put the stage's results aside, to see the board.
    pub results_hidden: bool,
    mouse: Mouse,
    pending: VecDeque<Pending>,

    /// Why the connection is down.
    pub offline: Option<String>,
    pub offline_since: u64,
    pub round_trip: Option<Duration>,
    notice: Option<(String, u64)>,
    pub record: Option<pb::Record>,
    pub pointers: BTreeMap<u32, Pointer>,
    /// The last mine that went off in view, and who hit it.
    pub last_mine: Option<(Cell, u32)>,
    pub insight: Insight,
}

impl Game {
    pub fn new(look: Look, invitation: Invitation) -> Self {
        Self {
            look,
            view: View::default(),
            now: 0,
            effects: Vec::new(),
            invitation,
            can_sit: true,
            name: String::new(),
            replay_bar: None,
            cursor: (0, 0),
            viewport: Viewport::default(),
            overlay: None,
            flag_mode: false,
            aims_bomb: false,
            muted: false,
            results_hidden: false,
            mouse: Mouse::default(),
            pending: VecDeque::new(),
            offline: None,
            offline_since: 0,
            round_trip: None,
            introduction: &[],
            hint_line: None,
            notice: None,
            record: None,
            pointers: BTreeMap::new(),
            last_mine: None,
            insight: Insight::default(),
        }
    }

    pub fn news(&mut self, news: News) -> Result<(), MalformedFeed> {
        match news {
            News::Feed(FeedEvent::Message(message)) => {
                // A server that forgot its rooms would never reach the versions that it gave.
                if self.offline.take().is_some() {
                    self.pending.retain(|pending| pending.version.is_none());
                }
                message.event.map_or(Ok(()), |event| self.event(event))?;
            }
            News::Feed(FeedEvent::Interrupted(status)) => {
                if self.offline.is_none() {
                    self.offline_since = self.now;
                }
                (self.offline, self.round_trip) = (Some(status.message().to_owned()), None);
            }
            News::Feed(_) => {}
            News::Settled { moves, version } => {
                let unanswered = self.pending.iter_mut().filter(|pending| pending.version.is_none());
                unanswered.take(moves).for_each(|pending| pending.version = Some(version));
            }
            // A move that arrives just after its stage has ended is nobody's fault.
            News::Refused(status) if status.code() == tonic::Code::Aborted => {}
            News::Refused(status)
                if self.view.phase().is_over() && status.code() == tonic::Code::FailedPrecondition => {}
            News::Refused(status) => self.notify(words::sentence(status.message())),
            News::RoundTrip(time) => self.round_trip = Some(time),
        }
        let shown = self.view.version();
        self.pending.retain(|pending| pending.version.is_none_or(|version| version > shown));
        Ok(())
    }

    fn event(&mut self, event: Event) -> Result<(), MalformedFeed> {
        let me = self.me();
        match &event {
            Event::Cursors(cursors) => cursors.cursors.iter().for_each(|cursor| self.partner_points(cursor)),
            Event::Record(record) => self.record = Some(record.clone()),
            Event::Delta(delta) => {
                if let Some((cell, player)) = crate::advice::new_mine(&self.view, &event) {
                    self.last_mine = Some((cell, player));
                    self.note_death(cell);
                    self.ring();
                }
                if !self.muted
                    && delta.log.iter().any(|line| line.kind() == pb::LogKind::Chat && line.player_id != me)
                {
                    self.ring();
                }
            }
            _ => {}
        }
        let before = (self.view.progress().stage, self.view.phase(), self.view.size());
        let had_turn = self.view.progress().turn_player_id == me;
        self.view.apply(pb::WatchResponse { event: Some(event) }, self.now)?;
        self.aims_bomb &= situation::can_bomb(&self.view);
        if me != 0 && !had_turn && self.view.progress().turn_player_id == me {
            self.ring();
        }
        self.follow_view(before);
        self.update_insight();
        Ok(())
    }

    /// Puts another view in place, as when a replay seeks.
    pub fn jump_to(&mut self, view: View) {
        let before = (0, Phase::Waiting, self.view.size());
        let shows_odds = self.insight.shows_odds;
        self.view = view;
        self.follow_view(before);
        self.insight.shows_odds = shows_odds;
        self.update_insight();
    }

    fn follow_view(&mut self, (stage, phase, size): (u32, Phase, sweepers_game::Size)) {
        let new_stage = self.view.progress().stage != stage;
        if new_stage {
            (self.last_mine, self.results_hidden, self.mouse) = (None, false, Mouse::default());
            // With a short intermission, a review would be gone before it could be read.
            if let Some(review) =
                std::mem::take(&mut self.insight).remark.filter(|_| phase.is_over() && !self.is_coop())
            {
                self.notify(format!("Last stage: {}", review.text));
            }
            self.record = self.record.take().filter(|record| record.time_ms.is_none());
            self.pointers.clear();
            if matches!(self.overlay, Some(Overlay::ConfirmRestart)) {
                self.overlay = None;
            }
        }
        if self.view.size() != size {
            self.move_cursor(self.view.size().width() / 2, self.view.size().height() / 2);
        }
        if let Some(me) = self.view.me().filter(|me| me.name != self.name) {
            self.name = me.name.clone();
        }
        self.pointers.retain(|&player, _| self.view.player(player).is_some_and(|player| !player.away));
        if !new_stage && self.view.phase() == phase {
            return;
        }
        if self.view.phase().is_over() {
            self.ring();
        } else if self.view.phase().takes_moves() && (new_stage || phase == Phase::Countdown) {
            self.go_to_starting_area();
            if stage != 0 && !situation::is_solo(&self.view.settings()) {
                self.ring();
            }
        }
    }

    fn partner_points(&mut self, cursor: &pb::Cursor) {
        let (Some(cell), Some(player)) =
            (self.view.size().cell(cursor.x, cursor.y), self.view.player(cursor.player_id))
        else {
            return;
        };
        if cursor.ping {
            self.notify(format!("{} points at column {}, row {}.", player.name, cursor.x, cursor.y));
            self.ring();
        } else if self.pointers.get(&cursor.player_id).is_some_and(|pointer| pointer.ping_until > self.now) {
            return;
        }
        self.pointers.insert(
            cursor.player_id,
            Pointer { cell, ping_until: if cursor.ping { self.now + PING_MS } else { 0 } },
        );
    }

    fn ring(&mut self) {
        if self.look.bell && self.replay_bar.is_none() && !self.effects.contains(&Effect::Bell) {
            self.effects.push(Effect::Bell);
        }
    }

    /// Says something for a few seconds.
    pub fn notify(&mut self, text: impl Into<String>) {
        self.notice = Some((text.into(), self.now + NOTICE_MS));
    }

    pub fn notice(&self) -> Option<&str> {
        self.notice.as_ref().filter(|(_, until)| *until > self.now).map(|(text, _)| text.as_str())
    }

    /// The viewer's id, or 0.
    pub fn me(&self) -> u32 {
        self.view.me().map_or(0, |me| me.id)
    }

    pub fn is_coop(&self) -> bool {
        self.view.mode() == Some(Mode::Coop)
    }

    fn order(&mut self, order: Order) {
        self.effects.push(Effect::Send(Request::Order(order)));
    }

    /// In how many milliseconds the screen changes by itself, if it does.
    pub fn next_change(&self) -> Option<u64> {
        let (view, now) = (&self.view, self.now);
        let ticking = (view.phase() == Phase::Playing && self.offline.is_none())
            .then(|| 1_000 - view.elapsed_ms(now) % 1_000);
        let waits =
            view.players().filter(|player| player.wait_ms > 0).map(|player| view.wait_ms(player.id, now));
        let countdowns =
            waits.chain([view.countdown_ms(now)]).filter(|&left| left > 0).map(|left| (left - 1) % 1_000 + 1);
        let ends = self
            .pointers
            .values()
            .map(|it| it.ping_until)
            .chain(self.notice.as_ref().map(|(_, until)| *until));
        countdowns.chain(ticking).chain(ends.filter(|&until| until > now).map(|until| until - now)).min()
    }
}
