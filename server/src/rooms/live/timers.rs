//! What a room does by itself as time passes: it runs timeouts, and notices who has gone away.

use std::sync::atomic::Ordering;
use std::time::Duration;

use sweepers_game::{Command, Phase, RoomKind};
use tokio::time::Instant;
use tonic::Status;

use super::clock::RoomClock;
use super::{LiveRoom, RETRY_DELAY};
use crate::rooms::request::SERVER_ADDRESS;
use crate::util::clock::unix_ms;

/// One timeout can make the next one due at once. No real chain of them is as long as this.
const MAX_CHAINED_TIMEOUTS: usize = 8;
/// After a stage in which nobody moved, the next deal is delayed by this, and by as much again for
/// every [`CELLS_PER_IDLE_DEAL_DELAY`] cells of the board.
const IDLE_DEAL_DELAY: Duration = Duration::from_secs(1);
const CELLS_PER_IDLE_DEAL_DELAY: u32 = 2_000;
/// After a restart, bots and timers wait this long for the players. An SSH guest has to log in again.
const MAX_WAIT_FOR_PLAYERS: Duration = Duration::from_secs(20);
/// How often a rated race checks whether a racer has gone. Other rooms check only in their sweep.
const RATED_PRESENCE_INTERVAL: Duration = Duration::from_millis(500);

impl LiveRoom {
    /// Starts the room's time after a load. The lobby also takes the operator's current rules.
    pub(super) async fn start_clock(&mut self) {
        self.clock = Some(RoomClock::start(self.room.time_on_loading(unix_ms())));
        let is_new = self.context.is_new.swap(false, Ordering::Relaxed);
        if !is_new {
            _ = self
                .execute_and_record(self.last_caller, &Command::Resume)
                .await;
        }
        if self.context.services.adopts_client_bots {
            self.adopt_client_bots().await;
        }
        self.await_players().await;
        if self.room.kind() == RoomKind::Lobby {
            let configure = Command::Configure(self.context.services.lobby_rules);
            _ = self.execute_and_record(SERVER_ADDRESS, &configure).await;
        }
    }

    /// Holds the bots and the timers of a game that a restart has interrupted.
    async fn await_players(&mut self) {
        let is_first_start = !self.context.has_started.swap(true, Ordering::Relaxed);
        let has_bots_playing = self.bots.count() > 0 && self.room.stage().phase.takes_moves();
        let goes_on_by_itself = has_bots_playing || self.room.deadline().is_some();
        // Strangers in the lobby do not wait for each other.
        let has_rivals = self.room.seats().len() > 1 && self.room.kind() != RoomKind::Lobby;
        if is_first_start
            && goes_on_by_itself
            && has_rivals
            && self.presence.awaits_somebody(&self.room)
        {
            _ = self
                .execute_and_record(SERVER_ADDRESS, &Command::HoldTimers(true))
                .await;
        }
        if self.room.stage().held_at.is_some() {
            self.awaits_players_until = Some(Instant::now() + MAX_WAIT_FOR_PLAYERS);
        }
    }

    /// Lets the bots and the timers go on, once everybody is back or the time is up.
    pub(super) async fn stop_awaiting_players_if_due(&mut self) {
        let Some(until) = self.awaits_players_until else {
            return;
        };
        let is_held = self.room.stage().held_at.is_some();
        if !is_held || until <= Instant::now() || !self.presence.awaits_somebody(&self.room) {
            self.awaits_players_until = None;
            _ = self
                .execute_and_record(SERVER_ADDRESS, &Command::HoldTimers(false))
                .await;
        }
    }

    pub(super) fn next_timeout(&self) -> Option<Instant> {
        let clock = self.clock.as_ref()?;
        let due = clock.instant_of(self.room.deadline()?);
        Some(due.max(self.timeouts_held_until))
    }

    pub(super) fn next_presence_check(&self) -> Option<Instant> {
        if !self.room.has_ratings_at_stake() {
            return None;
        }
        Some(self.presence_checked_at + RATED_PRESENCE_INTERVAL)
    }

    /// Tells the room which players have gone away, and which have come back.
    pub(super) async fn check_presence(&mut self) {
        self.presence_checked_at = Instant::now();
        let feeds = self.context.feed.take_liveness();
        for command in self.presence.review(&self.room, &feeds) {
            _ = self.run_internal_command(&command).await;
        }
    }

    /// Runs the timeouts that are due, and then takes a checkpoint if one is due. It is called
    /// before each batch and after each command.
    pub(super) async fn run_timeouts_and_checkpoint(&mut self) {
        for _ in 0..MAX_CHAINED_TIMEOUTS {
            if self.next_timeout().is_none_or(|due| due > Instant::now()) {
                break;
            }
            if self.cannot_afford_idle_deal() || self.run_timeout().await.is_err() {
                self.timeouts_held_until = Instant::now() + RETRY_DELAY;
            }
        }
        self.checkpoint_if_due();
    }

    async fn run_timeout(&mut self) -> Result<(), Status> {
        let phase_before = self.room.stage().phase;
        // Whoever cleared the board pays for dealing the next one.
        let address = match self.last_clearer {
            Some(clearer) if phase_before == Phase::Cleared => clearer,
            _ => self.last_caller,
        };
        self.execute_and_record(address, &Command::Timeout).await?;

        // A stage that times out without a move leads to a deal that nobody asked for. Delay it.
        let was_idle = phase_before.takes_moves() && self.room.stage().moves() == Some(0);
        if was_idle && self.room.deadline().is_some() {
            let delay = IDLE_DEAL_DELAY * (1 + self.cell_count() / CELLS_PER_IDLE_DEAL_DELAY);
            self.timeouts_held_until = Instant::now() + delay;
        }
        Ok(())
    }
}
