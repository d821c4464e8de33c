//! The life cycle of stages: starting, ending and restarting them.

use super::hosting::SeatOrReferee;
use super::{ExecuteError, FinishedStage, RoomDraft};
use crate::room::Event;
use crate::{Ending, Millis, Phase, PlayerId, Refusal, Unranked};

/// Whether a new game waits for the host to start it, in a room with the setting `wait_for_host`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum HostStart {
    Required,
    Skipped,
}

impl RoomDraft<'_> {
    /// Ends the stage in `phase`. The next stage follows after `intermission`. Without one, the
    /// game is over until somebody restarts it.
    pub fn end_stage(&mut self, phase: Phase, intermission: Option<Millis>) {
        self.enter(phase, intermission);
        // The current step is the last of the stage, and has not raised the version yet.
        self.report_finished_stage(self.version + 1);
        if intermission.is_none() {
            self.score_game();
        }
    }

    /// Tells the caller about the stage that is ending, so that it can store the results and a
    /// replay.
    fn report_finished_stage(&mut self, last_version: u64) {
        let stage = &self.stage;
        let mut participants: Vec<_> = stage
            .participants
            .iter()
            .map(|(&id, member)| (id, member.clone()))
            .collect();
        participants.sort_by_key(|(player, _)| !stage.winners.contains(player));
        self.executed.finished = Some(FinishedStage {
            stage: stage.number,
            last_version,
            settings: self.settings,
            kind: self.kind,
            phase: stage.phase,
            ending: stage.ending.unwrap_or(Ending::Abandoned),
            elapsed: stage.elapsed(self.now),
            participants,
            results: self.placings(),
            safe_left: stage.safe_left,
            day: self.daily_attempt_day(),
        });
    }

    /// Starts the stage that follows an intermission, in which players keep their scores unless the
    /// settings have changed or the game is a match.
    pub fn begin_next_round(&mut self) {
        if let Some(next) = self.next_settings
            && (next.mode != self.settings.mode || next.stages != self.settings.stages)
        {
            self.begin_new_game(HostStart::Required);
            return;
        }
        // New settings may be ranked in another table, so they end every run.
        let new_runs = self.settings.is_contest() || self.next_settings.is_some();
        if new_runs && self.is_endless_versus() {
            self.score_game();
        }
        self.begin_stage(self.stage.round.saturating_add(1), new_runs);
    }

    /// Such a game has no last stage, so it goes into the table when its scores are reset.
    fn is_endless_versus(&self) -> bool {
        !self.settings.is_contest() && !self.rules().is_cooperative()
    }

    /// Replaces the current stage, which counts as abandoned if it is still being played. With
    /// `new_runs`, every player's run ends and their score returns to zero.
    fn begin_stage(&mut self, round: u32, new_runs: bool) {
        if self.stage.phase.is_under_way() {
            self.report_finished_stage(self.version);
        }
        if new_runs {
            let players: Vec<_> = self.seats().map(|seat| seat.id).collect();
            for player in players {
                self.rules().on_run_end(self, player);
            }
        }
        self.record(Event::StageBegan { round, new_runs });
    }

    /// Starts again at round 1, with every score at zero.
    pub(super) fn begin_new_game(&mut self, host_start: HostStart) {
        // A race that has a winner counts, even if the host does not wait for the rest.
        let is_decided = self.stage.phase.is_under_way() && !self.stage.winners.is_empty();
        if is_decided || self.is_endless_versus() {
            self.score_game();
        }
        self.begin_stage(1, true);
        let waits_for_host = self.settings.wait_for_host && host_start == HostStart::Required;
        if waits_for_host || !self.has_enough_players() {
            self.enter(Phase::Waiting, None);
        } else if self.settings.wait_for_host || self.rules().players_to_start() > 0 {
            self.start_countdown();
        }
    }

    fn start_countdown(&mut self) {
        self.enter(Phase::Countdown, Some(self.settings.countdown().into()));
    }

    /// Whether as many players are present as the mode needs to start.
    fn has_enough_players(&self) -> bool {
        let needed = self.rules().players_to_start();
        self.seats()
            .filter(|seat| seat.is_present())
            .take(needed)
            .count()
            == needed
    }

    /// Must be called whenever a player joins, leaves, goes away or comes back.
    pub(super) fn on_seats_changed(&mut self) {
        if self.stage.phase == Phase::Waiting
            && !self.settings.wait_for_host
            && self.has_enough_players()
        {
            self.start_countdown();
        }
        self.rules().on_seats_changed(self);
        self.restart_if_all_are_ready();
    }

    /// Does whatever is due by now. It does nothing if no deadline has passed.
    pub(super) fn handle_deadline(&mut self) -> Result<(), ExecuteError> {
        let now = self.now;
        let is_due = |deadline: Option<Millis>| deadline.is_some_and(|deadline| deadline <= now);
        if is_due(self.idle_deadline()) {
            self.rules().on_idle_limit(self);
        } else if is_due(self.stage.deadline) {
            if self.stage.phase != Phase::Countdown {
                self.rules().on_deadline(self);
            } else if self.has_enough_players() {
                self.rules().deal(self)?;
            } else {
                self.enter(Phase::Waiting, None);
            }
        }
        Ok(())
    }

    /// Starts the countdown of a game that is waiting for its host.
    pub(super) fn start(&mut self, caller: SeatOrReferee) -> Result<(), Refusal> {
        self.require_host(caller, "start the game")?;
        if self.stage.phase == Phase::Waiting {
            if !self.has_enough_players() {
                return Err(Refusal::WrongPhase("this game needs a second player"));
            }
            self.start_countdown();
        }
        Ok(())
    }

    /// Starts a new game. The host may always do so. Other players may once the game is over,
    /// unless the room has a referee.
    pub(super) fn restart(&mut self, caller: SeatOrReferee) -> Result<(), Refusal> {
        if self.settings.refereed {
            self.require_host(caller, "restart a refereed game")?;
        } else if !self.is_game_over() {
            self.require_host(caller, "restart a game that is not over")?;
        }
        self.begin_new_game(HostStart::Skipped);
        Ok(())
    }

    pub(super) fn set_ready(&mut self, player: PlayerId, ready: bool) -> Result<(), Refusal> {
        if !self.is_game_over() {
            return Err(Refusal::WrongPhase("the game is not over"));
        }
        if self
            .seat(player)
            .is_some_and(|seat| seat.contest.ready != ready)
        {
            self.record(Event::Readied { player, ready });
            self.restart_if_all_are_ready();
        }
        Ok(())
    }

    /// Starts an unrated race in a rated race's room, once both racers have offered one.
    pub(super) fn offer_rematch(&mut self, player: PlayerId, ready: bool) -> Result<(), Refusal> {
        if !self.kind.is_rated() {
            return Err(Refusal::NotInThisMode(
                "a rematch follows a rated race; here, use Ready",
            ));
        }
        if ready && self.seats().len() < 2 {
            return Err(Refusal::WrongPhase("your opponent has left"));
        }
        // The loser need not finish their board first.
        let has_lost = self
            .stage
            .winners
            .first()
            .is_some_and(|&winner| winner != player);
        if ready && has_lost && self.stage.phase.is_under_way() {
            self.end_stage(Phase::Cleared, None);
        }
        self.set_ready(player, ready)?;
        if ready && self.seats().all(|seat| seat.contest.ready) {
            self.record(Event::RatingsEnded);
            self.begin_new_game(HostStart::Skipped);
        }
        Ok(())
    }

    /// Starts a new game once every person who is present has asked for one. Bots and players who
    /// are away are not waited for. In a refereed room, only the referee restarts.
    fn restart_if_all_are_ready(&mut self) {
        let present = || self.seats().filter(|seat| seat.is_present());
        if self.is_game_over()
            && !self.settings.refereed
            && !self.kind.is_rated()
            && present().any(|seat| seat.contest.ready)
            && present().all(|seat| seat.contest.ready || seat.bot)
        {
            self.begin_new_game(HostStart::Skipped);
        }
    }

    /// Checks that a hint is allowed, and makes the stage unranked if it is being played. In any other
    /// phase there is either no hint or nothing to gain from one.
    pub(super) fn use_hint(&mut self) -> Result<(), Refusal> {
        if !self.rules().is_cooperative() {
            return Err(Refusal::NotInThisMode("hints are for solo and co-op games"));
        }
        if self.stage.phase.is_over() {
            return Ok(());
        }
        if self.daily_attempt_day().is_some() {
            return Err(Refusal::NotInThisMode("the daily board has no hints"));
        }
        if self.challenge_time.is_some() {
            return Err(Refusal::NotInThisMode("a challenge has no hints"));
        }
        if self.stage.phase.takes_moves() {
            self.mark_unranked(Unranked::Hint);
        }
        Ok(())
    }
}
