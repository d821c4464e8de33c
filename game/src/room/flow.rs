//! From one stage to the next.

use super::hosting::Actor;
use super::{Draft, Event, FinishedStage, Stop};
use crate::{Millis, Phase, PlayerId, Refusal, Unranked};

impl Draft<'_> {
    /// Ends the stage. The next one follows after `intermission`, or else on a restart.
    pub fn end_stage(&mut self, phase: Phase, intermission: Option<Millis>) {
        self.enter(phase, intermission);
        self.keep_replay(self.version + 1);
    }

    fn keep_replay(&mut self, last_version: u64) {
        let stage = &self.stage;
        let mut crew: Vec<_> = stage
            .crew
            .iter()
            .map(|(&id, member)| (id, member.clone()))
            .collect();
        crew.sort_by_key(|(player, _)| !stage.winners.contains(player));
        self.executed.finished = Some(FinishedStage {
            stage: stage.number,
            last_version,
            settings: self.settings,
            phase: stage.phase,
            elapsed: stage.elapsed(self.now),
            crew,
            results: self.results(),
            safe_left: stage.safe_left,
            day: self.day_at_stake(),
        });
    }

    /// Starts the stage that follows an intermission.
    pub fn next_round(&mut self, new_runs: bool) {
        match self.next_settings {
            Some(next)
                if (next.mode, next.stages) != (self.settings.mode, self.settings.stages) =>
            {
                self.begin_afresh(true);
            }
            // New settings may be ranked in another table, so they end every run.
            next => self.begin_stage(
                self.stage.round.saturating_add(1),
                new_runs || next.is_some(),
            ),
        }
    }

    fn begin_stage(&mut self, round: u32, new_runs: bool) {
        if self.stage.phase.is_under_way() {
            self.keep_replay(self.version);
        }
        if new_runs {
            let players: Vec<_> = self.seats().map(|seat| seat.id).collect();
            players
                .into_iter()
                .for_each(|player| self.rules().run_ends(self, player));
        }
        self.record(Event::StageBegan { round, new_runs });
    }

    /// Starts everybody from nothing. With `wait`, a room that waits for its host does so again.
    pub(super) fn begin_afresh(&mut self, wait: bool) {
        self.begin_stage(1, true);
        if (wait && self.settings.wait_for_host) || !self.has_enough_players() {
            self.enter(Phase::Waiting, None);
        } else if self.settings.wait_for_host || self.rules().players_to_start() > 0 {
            self.count_down();
        }
    }

    fn count_down(&mut self) {
        self.enter(Phase::Countdown, Some(self.settings.countdown().into()));
    }

    fn has_enough_players(&self) -> bool {
        let needed = self.rules().players_to_start();
        self.seats()
            .filter(|seat| seat.is_present())
            .take(needed)
            .count()
            == needed
    }

    /// Follows every change in who is here.
    pub(super) fn seats_changed(&mut self) {
        if self.stage.phase == Phase::Waiting
            && !self.settings.wait_for_host
            && self.has_enough_players()
        {
            self.count_down();
        }
        self.rules().seats_changed(self);
        self.restart_if_all_are_ready();
    }

    pub(super) fn timeout(&mut self) -> Result<(), Stop> {
        let is_due =
            |deadline: Option<Millis>| deadline.is_some_and(|deadline| deadline <= self.now);
        match self.stage.phase {
            _ if is_due(self.idle_deadline()) => self.rules().idled(self),
            _ if !is_due(self.stage.deadline) => {}
            Phase::Countdown if !self.has_enough_players() => self.enter(Phase::Waiting, None),
            Phase::Countdown => self.rules().deal(self)?,
            _ => self.rules().timeout(self),
        }
        Ok(())
    }

    pub(super) fn start(&mut self, actor: Actor) -> Result<(), Refusal> {
        self.require_host(actor, "start the game")?;
        if self.stage.phase == Phase::Waiting {
            if !self.has_enough_players() {
                return Err(Refusal::WrongPhase("this game needs a second player"));
            }
            self.count_down();
        }
        Ok(())
    }

    /// Whether the game is over, and no stage follows by itself.
    fn is_finished(&self) -> bool {
        self.stage.phase.is_over() && self.stage.deadline.is_none()
    }

    pub(super) fn restart(&mut self, actor: Actor) -> Result<(), Refusal> {
        if self.settings.refereed {
            self.require_host(actor, "restart a refereed game")?;
        } else if !self.is_finished() {
            self.require_host(actor, "restart a game that is not over")?;
        }
        self.begin_afresh(false);
        Ok(())
    }

    pub(super) fn set_ready(&mut self, player: PlayerId, ready: bool) -> Result<(), Refusal> {
        if !self.is_finished() {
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

    /// Nobody waits for a bot, nor for somebody who is away. A referee decides alone.
    fn restart_if_all_are_ready(&mut self) {
        let present = || self.seats().filter(|seat| seat.is_present());
        if self.is_finished()
            && !self.settings.refereed
            && present().any(|seat| seat.contest.ready)
            && present().all(|seat| seat.contest.ready || seat.bot)
        {
            self.begin_afresh(false);
        }
    }

    pub(super) fn pause(&mut self, paused: bool) -> Result<(), Refusal> {
        if !self.rules().is_cooperative() {
            return Err(Refusal::NotInThisMode(
                "only solo and co-op games can be paused",
            ));
        }
        match (self.stage.phase, paused) {
            (Phase::Playing, true) if self.day_at_stake().is_some() => {
                return Err(Refusal::NotInThisMode("the daily board cannot be paused"));
            }
            (Phase::Playing, true) => {
                self.unrank(Unranked::Paused);
                self.enter(Phase::Paused, None);
            }
            (Phase::Paused, false) => self.enter(Phase::Playing, None),
            (Phase::Paused, true) | (_, false) => {}
            (_, true) => return Err(Refusal::WrongPhase("the clock is not running")),
        }
        Ok(())
    }

    pub(super) fn use_hint(&mut self) -> Result<(), Refusal> {
        if !self.rules().is_cooperative() {
            return Err(Refusal::NotInThisMode("hints are for solo and co-op games"));
        }
        if self.stage.phase.is_over() {
            return Ok(());
        }
        if self.day_at_stake().is_some() {
            return Err(Refusal::NotInThisMode("the daily board has no hints"));
        }
        self.unrank(Unranked::Hint);
        Ok(())
    }
}
