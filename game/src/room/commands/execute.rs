//! The entry point for commands, which passes each one to its handler.

use super::hosting::SeatOrReferee;
use super::{Action, Command, ExecuteError, Executed, Outcome, Refusal, RoomDraft};
use crate::modes::MoveKind;
use crate::room::Event;
use crate::room::state::RequestReceipt;
use crate::{Deal, Identity, Millis, Phase, Room, ServerBot, Unranked};

/// The `stage` of a [`Command::Act`] that is meant for whichever stage is current.
const ANY_STAGE: u32 = 0;

impl Room {
    /// Checks `command` against the rules at the room's time `now`, and carries it out.
    ///
    /// Generating a board can be slow, so a room never does it itself. Pass `None` for `deal` at
    /// first. If the command needs a board, it fails with [`ExecuteError::NeedsDeal`], and the
    /// caller tries again with one:
    ///
    /// ```
    /// use sweepers_game::{Command, ExecuteError, Options, Phase, Room, RoomKind, Source};
    ///
    /// let mut room = Room::new(RoomKind::Lobby, Options::default(), Source::Random)?;
    /// let Err(ExecuteError::NeedsDeal(request)) = room.execute(0, &Command::Timeout, None) else {
    ///     panic!("the first stage needs a board");
    /// };
    /// let entropy = [7; 32];
    /// room.execute(0, &Command::Timeout, Some(request.fill(entropy)?))?;
    /// assert_eq!(room.stage().phase, Phase::Ready);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn execute(
        &mut self,
        now: Millis,
        command: &Command,
        deal: Option<Deal>,
    ) -> Result<Executed, ExecuteError> {
        let mut draft = RoomDraft::new(self, now, deal);
        let result = draft.dispatch_command(command);
        if result.is_ok() {
            draft.settle_rated_race();
        }
        let executed = draft.finish();
        debug_assert!(
            result.is_ok() || executed.step.is_none(),
            "a refusal changes nothing"
        );
        result.map(|outcome| Executed {
            outcome,
            ..executed
        })
    }
}

impl RoomDraft<'_> {
    fn dispatch_command(&mut self, command: &Command) -> Result<Outcome, ExecuteError> {
        match *command {
            Command::Join { who, ref name, bot } => self.join(who, name.as_ref(), bot)?,
            Command::Act {
                who,
                stage,
                ref action,
            } => {
                let caller = self.caller(who)?;
                self.require_stage(stage)?;
                return self.dispatch_action(who, caller, action);
            }
            Command::Presence { player, away } => self.set_away(player, away),
            Command::Missing { player, time_left } => self.set_missing(player, time_left),
            Command::Expire => self.expire_seats(),
            Command::Configure(options) => self.configure(options)?,
            Command::Timeout => self.handle_deadline()?,
            Command::Suspend => self.prepare_for_unloading(),
            Command::Resume => self.resume_after_loading(),
            Command::AdoptClientBots => self.adopt_client_bots(),
            Command::HoldTimers(is_held) => self.hold_timers(is_held),
            Command::HideName(player) => self.hide_name(player),
            Command::DeleteLine(id) => self.delete_line(id)?,
            Command::Erase(player) => self.erase_player(player),
            Command::Remember {
                player,
                ref request_id,
                ref reply,
            } => {
                self.seat(player).ok_or(Refusal::NotSeated)?;
                let receipt = RequestReceipt(request_id.clone(), reply.clone());
                self.record(Event::ReplyRemembered(player, receipt));
            }
        }
        Ok(Outcome::Unchanged)
    }

    fn dispatch_action(
        &mut self,
        who: Identity,
        caller: SeatOrReferee,
        action: &Action,
    ) -> Result<Outcome, ExecuteError> {
        // This is an error for a referee, which matters only to the actions that need a seat.
        let player = caller.seat();
        match *action {
            Action::Restart | Action::Ready(_) if self.kind.is_rated() => {
                let why = "a rated race is played once; offer a rematch instead";
                return Err(Refusal::NotInThisMode(why).into());
            }
            Action::Open { x, y } => return self.play_move(player?, x, y, MoveKind::Open),
            Action::Chord { x, y } => return self.play_move(player?, x, y, MoveKind::Chord),
            Action::Bomb { x, y } => {
                if !self.rules().seeks_mines() {
                    return Err(Refusal::NotInThisMode("only flags has bombs").into());
                }
                return self.play_move(player?, x, y, MoveKind::Bomb);
            }
            Action::Mark { x, y, mark } => self.mark(player?, x, y, mark)?,
            Action::Leave => self.leave(player?),
            Action::Ready(ready) => self.set_ready(player?, ready)?,
            Action::Restart => self.restart(caller)?,
            Action::Start => self.start(caller)?,
            Action::Pause(paused) => self.pause(caller, paused)?,
            Action::UseHint => self.use_hint()?,
            Action::Say(ref text) => self.say(who, caller, text)?,
            Action::OfferRematch(is_offered) => self.offer_rematch(player?, is_offered)?,
            Action::Mute { player, muted } => self.mute(caller, player, muted)?,
            Action::ReturnSeat { player, old } => self.return_seat(caller, player, old)?,
            Action::ResetTable => self.reset_table(caller)?,
            Action::ShowBoards(is_shown) => self.show_boards(caller, is_shown)?,
            Action::Configure(options) => {
                self.require_host(caller, "change the settings")?;
                self.configure(options)?;
            }
            Action::Lock(locked) => self.lock(caller, locked)?,
            Action::Remove(other) => self.remove(who, caller, other)?,
            Action::PassHost(other) => self.pass_host(caller, other)?,
            Action::AddBot { identity, skill } => {
                let bot = ServerBot {
                    added_by: who,
                    skill,
                };
                self.add_bot(caller, identity, bot)?;
            }
            Action::Skip => self.check_skip(who)?,
        }
        Ok(Outcome::Unchanged)
    }

    /// Refuses an action that was meant for another stage, such as a move that arrives after a
    /// restart.
    fn require_stage(&self, asked: u32) -> Result<(), Refusal> {
        let current = self.stage.number;
        if asked == ANY_STAGE || asked == current {
            Ok(())
        } else {
            Err(Refusal::WrongStage { asked, current })
        }
    }

    /// Records the time on a running clock, so that it continues from here when the room is loaded
    /// again.
    fn prepare_for_unloading(&mut self) {
        if self.stage.phase == Phase::Playing {
            self.record(Event::TimeRecorded);
        }
    }

    fn hold_timers(&mut self, is_held: bool) {
        if is_held != self.stage.held_at.is_some() {
            self.record(Event::TimersHeld(is_held));
        }
    }

    /// Makes sure that no ranking or rating depends on a game whose clock stood still while the
    /// room was not loaded.
    fn resume_after_loading(&mut self) {
        if self.is_timed_by_wall_clock() {
            return;
        }
        if self.stage.phase == Phase::Playing && self.rules().is_cooperative() {
            self.mark_unranked(Unranked::Interrupted);
        } else {
            self.interrupt_rated_race();
        }
    }
}
