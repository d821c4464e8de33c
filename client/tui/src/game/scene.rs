//! What every part of the game screen reads: the room, the time, and who is looking.

use std::time::Duration;

use sweepers_api::View;
use sweepers_core::room::entry::Role;
use sweepers_core::room::situation;

pub struct Scene {
    pub view: View,
    /// Milliseconds on the clock that `view` runs on.
    pub now: u64,
    pub role: Role,
    pub link: Link,
    pub spectators: u32,
    /// The ids of the bots that this client runs.
    pub own_bots: Vec<u32>,
}

/// The state of the connection to the room.
pub enum Link {
    Up { round_trip: Option<Duration> },
    Down { why: String, since: u64 },
}

impl Scene {
    pub fn new(role: Role) -> Self {
        Self {
            view: View::default(),
            now: 0,
            role,
            link: Link::Up { round_trip: None },
            spectators: 0,
            own_bots: Vec::new(),
        }
    }

    /// The viewer's id, or 0.
    pub fn me(&self) -> u32 {
        self.view.me().map_or(0, |me| me.id)
    }

    pub fn is_host(&self) -> bool {
        self.is_referee() || self.view.me().is_some_and(|me| me.host)
    }

    pub fn is_referee(&self) -> bool {
        matches!(self.role, Role::Referee(_))
    }

    pub fn can_skip(&self) -> bool {
        situation::can_skip(&self.view, &self.own_bots)
    }

    /// Whether the viewer has a seat and no other person is there, so that a bot would disturb nobody.
    pub fn can_bring_bots(&self) -> bool {
        let view = &self.view;
        let has_room = view.players().len() < view.settings().max_players as usize;
        let is_closed = view.settings().refereed || situation::is_arranged(view);
        view.me().is_some() && has_room && situation::guests(view) == 0 && !is_closed
    }

    /// Whether nothing more hangs on an arranged game, although a beaten racer may still finish.
    pub fn is_decided(&self) -> bool {
        self.view.phase().is_over() || !self.view.progress().winner_ids.is_empty()
    }

    /// Whether the key for a hint leads to the review of the viewer's last stage.
    pub fn offers_review(&self) -> bool {
        let view = &self.view;
        let is_between =
            view.phase() == sweepers_game::Phase::Countdown && view.progress().stage > 1;
        view.me().is_some()
            && !situation::seeks_mines(view)
            && (view.phase().is_over() || is_between)
    }

    /// Whether other people's game stops with this client.
    pub fn serves_guests(&self) -> bool {
        matches!(self.role, Role::Hosting(..)) && situation::guests(&self.view) > 0
    }

    pub fn is_replay(&self) -> bool {
        matches!(self.role, Role::Reviewer)
    }

    /// Why the connection is down, if it is.
    pub fn outage(&self) -> Option<&str> {
        match &self.link {
            Link::Up { .. } => None,
            Link::Down { why, .. } => Some(why),
        }
    }

    /// The stage's clock, which stands still while the connection is down.
    pub fn elapsed_ms(&self) -> u64 {
        self.view.elapsed_ms(match self.link {
            Link::Up { .. } => self.now,
            Link::Down { since, .. } => since,
        })
    }

    /// In how many milliseconds a clock or a countdown next shows another second.
    pub fn next_tick(&self) -> Option<u64> {
        let (view, now) = (&self.view, self.now);
        let is_running = view.phase() == sweepers_game::Phase::Playing && self.outage().is_none();
        let clock = is_running.then(|| 1_000 - view.elapsed_ms(now) % 1_000);
        let waits = view
            .players()
            .filter(|player| player.wait_ms > 0)
            .map(|player| view.wait_ms(player.id, now));
        let forfeits = view
            .players()
            .filter_map(|player| view.forfeit_ms(player.id, now));
        let countdowns = waits
            .chain(forfeits)
            .chain([view.countdown_ms(now)])
            .filter(|&left| left > 0);
        let warning = situation::idle_warning_in(view, now);
        let idling = view
            .idle_left_ms(now)
            .filter(|&left| left > 0 && warning == Some(0));
        let ticks = countdowns.chain(idling).map(|left| (left - 1) % 1_000 + 1);
        ticks
            .chain(clock)
            .chain(warning.filter(|&wait| wait > 0))
            .min()
    }
}
