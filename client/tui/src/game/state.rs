//! What every part of the game screen reads: the room, the time, and who the viewer is.

use std::time::Duration;

use sweepers_api::View;
use sweepers_core::coach::Lesson;
use sweepers_core::room::entry::Role;
use sweepers_core::room::situation;
use sweepers_game::Phase;

pub struct RoomState {
    /// The room, as the feed has shown it so far.
    pub view: View,
    /// The time in milliseconds, on the clock that `view` uses. In a replay, that is the replay's
    /// time.
    pub now: u64,
    pub role: Role,
    pub connection: ConnectionState,
    pub spectators: u32,
    /// The steps that the player is guided through, in the tutorial.
    pub lesson: Option<Lesson>,
    /// Whether friends can reach this game's server.
    pub is_reachable: bool,
}

/// The state of the connection to the room.
pub enum ConnectionState {
    Up {
        round_trip: Option<Duration>,
    },
    /// `since` is the time at which the connection was lost, on the clock of `RoomState::now`.
    Down {
        why: String,
        since: u64,
    },
}

impl RoomState {
    pub fn new(role: Role) -> Self {
        Self {
            view: View::default(),
            now: 0,
            role,
            connection: ConnectionState::Up { round_trip: None },
            spectators: 0,
            lesson: None,
            is_reachable: false,
        }
    }

    /// The viewer's player id, or 0 if they have no seat.
    pub fn me(&self) -> u32 {
        self.view.me().map_or(0, |me| me.id)
    }

    pub fn is_host(&self) -> bool {
        self.is_referee() || self.view.me().is_some_and(|me| me.host)
    }

    /// Whether the viewer takes part in a stage that is being played.
    pub fn is_playing(&self) -> bool {
        self.view.me().is_some_and(|me| !me.out && me.place == 0) && self.view.phase().takes_moves()
    }

    pub fn has_finished_lesson(&self) -> bool {
        self.lesson.is_some() && situation::is_cleared(&self.view)
    }

    pub fn is_referee(&self) -> bool {
        matches!(self.role, Role::Referee(_))
    }

    /// Whether the viewer can skip to the end of a stage that only their own bots still play.
    pub fn can_skip(&self) -> bool {
        situation::can_skip(&self.view)
    }

    /// Whether to offer a bot to a viewer who is not host: they have a seat, the room is an ordinary
    /// one with a free place, and nobody else is there.
    pub fn can_bring_bots(&self) -> bool {
        let view = &self.view;
        let has_room = view.players().len() < view.settings().max_players as usize;
        let is_closed = view.settings().refereed || situation::is_arranged(view);
        let is_alone = view
            .players()
            .all(|player| player.id == self.me() || player.away || player.added_by.is_some());
        view.me().is_some() && has_room && is_alone && !is_closed
    }

    /// Whether the result of an arranged game is known. The loser of a race may still be playing.
    pub fn is_decided(&self) -> bool {
        self.view.phase().is_over() || !self.view.progress().winner_ids.is_empty()
    }

    /// Whether the hint key opens the review of the viewer's last stage instead.
    pub fn offers_review(&self) -> bool {
        let view = &self.view;
        let is_between_stages = view.phase() == Phase::Countdown && view.progress().stage > 1;
        view.me().is_some()
            && !situation::seeks_mines(view)
            && (view.phase().is_over() || is_between_stages)
    }

    /// Whether the key for inviting makes a challenge of the solo game that has just been won.
    pub fn offers_challenge(&self) -> bool {
        let view = &self.view;
        let is_solo_win = situation::is_solo(view) && situation::has_won(view);
        self.is_reachable && is_solo_win && view.me().is_some() && !view.settings().prepared
    }

    /// Whether this client is the server for other people, whose game would stop with it.
    pub fn serves_guests(&self) -> bool {
        matches!(self.role, Role::Hosting(..)) && situation::guests(&self.view) > 0
    }

    pub fn is_replay(&self) -> bool {
        matches!(self.role, Role::Reviewer)
    }

    /// Why the connection is down, if it is.
    pub fn connection_error(&self) -> Option<&str> {
        match &self.connection {
            ConnectionState::Up { .. } => None,
            ConnectionState::Down { why, .. } => Some(why),
        }
    }

    /// The stage's clock, which stands still while the connection is down.
    pub fn elapsed_ms(&self) -> u64 {
        self.view.elapsed_ms(match self.connection {
            ConnectionState::Up { .. } => self.now,
            ConnectionState::Down { since, .. } => since,
        })
    }

    /// In how many milliseconds the clock or a countdown will next show a different second.
    pub fn next_tick(&self) -> Option<u64> {
        let view = &self.view;
        let now = self.now;
        let mut ticks = Vec::new();
        if view.phase() == Phase::Playing && self.connection_error().is_none() {
            ticks.push(1_000 - view.elapsed_ms(now) % 1_000);
        }

        // The milliseconds that are left of each countdown.
        let mut countdowns = vec![view.countdown_ms(now)];
        for player in view.players() {
            if player.wait_ms > 0 {
                countdowns.push(view.wait_ms(player.id, now));
            }
            countdowns.extend(view.forfeit_ms(player.id, now));
        }
        // The idle countdown is only on the screen once its warning has appeared.
        match situation::idle_warning_in(view, now) {
            Some(0) => countdowns.extend(view.idle_left_ms(now)),
            Some(until_warning) => ticks.push(until_warning),
            None => {}
        }
        for left in countdowns {
            if left > 0 {
                ticks.push((left - 1) % 1_000 + 1);
            }
        }
        ticks.into_iter().min()
    }
}
