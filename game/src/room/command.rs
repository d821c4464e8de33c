//! What a room can be asked, and what it answers.

use super::hosting::Actor;
use super::{Changes, Draft, Event, Placing, Racer, Receipt, Room, Step};
use crate::modes::MoveKind;
use crate::{
    ChatText, Day, Deal, Identity, Mark, Member, Millis, Options, Order, Phase, PlayerId,
    PlayerName, Refusal, Score, Settings, SettingsError, Unranked,
};

/// Something for a room to decide.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub enum Command {
    /// Takes a seat; or renames its player and, if they are out, starts a new run.
    Join {
        who: Identity,
        name: Option<PlayerName>,
        bot: bool,
    },
    /// Something that needs a seat, or the referee. `stage` is the one that it is meant for, or 0 for any.
    Act {
        who: Identity,
        stage: u32,
        action: Action,
    },
    /// Says whether a player has been heard from lately.
    Presence { player: PlayerId, away: bool },
    /// Says that a racer is not heard from, and will be away after this long. `None` says that they are back.
    Missing {
        player: PlayerId,
        time_left: Option<Millis>,
    },
    /// Frees the seats that have been away for an hour.
    Expire,
    /// The operator sets the rules, as a host would.
    Configure(Options),
    /// Does what is due at [`Room::deadline`].
    Timeout,
    /// The room is about to be unloaded.
    Suspend,
    /// The room was loaded again.
    Resume,
    /// Frees the seat of somebody whom the operator has banned, and drops their chat.
    Expel(PlayerId),
    /// Frees this seat, if it is still taken, and leaves a placeholder for its player's name.
    Erase(PlayerId),
    /// Keeps the reply to a player's request for [`Room::reply_to`], in place of their last.
    Remember {
        player: PlayerId,
        request_id: String,
        reply: Vec<u8>,
    },
}

/// What a seated player can do.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub enum Action {
    Open {
        x: u32,
        y: u32,
    },
    Chord {
        x: u32,
        y: u32,
    },
    Mark {
        x: u32,
        y: u32,
        mark: Mark,
    },
    /// In Flags, takes the block around this cell.
    Bomb {
        x: u32,
        y: u32,
    },
    Leave,
    Restart,
    /// Ends the wait for the host.
    Start,
    /// Pauses, or goes on.
    Pause(bool),
    /// Gives up the stage's ranking in return for help from the solver.
    UseHint,
    Say(ChatText),
    Configure(Options),
    Lock(bool),
    /// Removes the player with this id.
    Remove(u32),
    /// Makes the player with this id the host.
    PassHost(u32),
    /// Asks for the next game, or takes that back.
    Ready(bool),
}

impl Action {
    /// The column and row that it is about, if it is a move.
    pub fn cell(&self) -> Option<(u32, u32)> {
        match *self {
            Self::Open { x, y }
            | Self::Chord { x, y }
            | Self::Bomb { x, y }
            | Self::Mark { x, y, .. } => Some((x, y)),
            _ => None,
        }
    }
}

/// What an open or a chord came to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Outcome {
    /// There was nothing to open, or the command was no open.
    #[default]
    Unchanged,
    /// Opened safe cells.
    Opened,
    /// Opened the last of them.
    Cleared,
    /// Hit a mine.
    Mine,
    /// Found a mine in Flags, or several with the bomb.
    Found,
}

/// A stage that was played and has ended, or was abandoned.
#[derive(Clone, Debug, PartialEq)]
pub struct FinishedStage {
    /// Its number.
    pub stage: u32,
    /// The room's last version that belongs to it.
    pub last_version: u64,
    /// Its rules.
    pub settings: Settings,
    /// Its last phase.
    pub phase: Phase,
    /// Its final clock.
    pub elapsed: Millis,
    /// Everyone who made a move on it, the winners first.
    pub crew: Vec<(PlayerId, Member)>,
    /// Everyone who took part, best first.
    pub results: Vec<Placing>,
    /// Safe cells that were still hidden from whoever had opened the most.
    pub safe_left: u32,
    /// The day, if it was somebody's one try at a daily board.
    pub day: Option<Day>,
}

/// A command that was carried out, and what follows from it.
#[derive(Clone, Debug, Default)]
pub struct Executed {
    /// What an open came to.
    pub outcome: Outcome,
    /// What to store; `None` if nothing changed.
    pub step: Option<Step>,
    /// What to tell viewers.
    pub changes: Changes,
    /// Results for the high scores.
    pub scores: Vec<Score>,
    /// A stage that now has a replay.
    pub finished: Option<FinishedStage>,
    /// The two of a rated race, if this has decided it or called it off.
    pub settled: Vec<Racer>,
}

/// Why a command was not carried out. Either way the room is unchanged.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Stop {
    /// The rules forbid it.
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// Fill the order, and execute the command again with the deal.
    #[error("the command needs a board")]
    NeedsDeal(Order),
}

impl From<SettingsError> for Stop {
    fn from(error: SettingsError) -> Self {
        Self::Refused(error.into())
    }
}

impl Room {
    /// Decides `command` at the room's time `now`, and applies the result.
    pub fn execute(
        &mut self,
        now: Millis,
        command: &Command,
        deal: Option<Deal>,
    ) -> Result<Executed, Stop> {
        let mut draft = Draft::new(self, now, deal);
        let decided = draft.decide(command).inspect(|_| draft.settle_rated_race());
        let executed = draft.finish();
        debug_assert!(
            decided.is_ok() || executed.step.is_none(),
            "a refusal changes nothing"
        );
        decided.map(|outcome| Executed {
            outcome,
            ..executed
        })
    }
}

impl Draft<'_> {
    fn decide(&mut self, command: &Command) -> Result<Outcome, Stop> {
        match *command {
            Command::Join { who, ref name, bot } => self.join(who, name.as_ref(), bot)?,
            Command::Act {
                who,
                stage,
                ref action,
            } => {
                let actor = self.actor(who)?;
                if stage != 0 && stage != self.stage.number {
                    return Err(Refusal::WrongStage {
                        asked: stage,
                        current: self.stage.number,
                    }
                    .into());
                }
                return self.act(actor, action);
            }
            Command::Presence { player, away } => self.set_away(player, away),
            Command::Missing { player, time_left } => self.set_missing(player, time_left),
            Command::Expire => self.expire_seats(),
            Command::Configure(options) => self.configure(options)?,
            Command::Timeout => self.timeout()?,
            Command::Suspend if self.stage.phase == Phase::Playing => self.record(Event::Idled),
            Command::Resume if self.is_timed_by_wall_clock() => {}
            Command::Resume
                if self.stage.phase == Phase::Playing && self.rules().is_cooperative() =>
            {
                self.unrank(Unranked::Interrupted);
            }
            Command::Resume => self.interrupt_rated_race(),
            Command::Suspend => {}
            Command::Expel(player) => self.expel(player),
            Command::Erase(player) => self.erase_player(player),
            Command::Remember {
                player,
                ref request_id,
                ref reply,
            } => {
                self.seat(player).ok_or(Refusal::NotSeated)?;
                self.record(Event::Answered(
                    player,
                    Receipt(request_id.clone(), reply.clone()),
                ));
            }
        }
        Ok(Outcome::Unchanged)
    }

    fn act(&mut self, actor: Actor, action: &Action) -> Result<Outcome, Stop> {
        let player = actor.seat();
        match *action {
            Action::Restart | Action::Ready(_) if self.kind.is_rated() => {
                return Err(Refusal::NotInThisMode(
                    "a rated race is played once; a rematch is a new search",
                )
                .into());
            }
            Action::Open { x, y } => return self.strike(player?, x, y, MoveKind::Open),
            Action::Chord { x, y } => return self.strike(player?, x, y, MoveKind::Chord),
            Action::Bomb { x, y } if self.rules().seeks_mines() => {
                return self.strike(player?, x, y, MoveKind::Bomb);
            }
            Action::Bomb { .. } => {
                return Err(Refusal::NotInThisMode("only flags has bombs").into());
            }
            Action::Mark { x, y, mark } => self.mark(player?, x, y, mark)?,
            Action::Leave => self.leave(player?),
            Action::Ready(ready) => self.set_ready(player?, ready)?,
            Action::Restart => self.restart(actor)?,
            Action::Start => self.start(actor)?,
            Action::Pause(paused) => self.pause(paused)?,
            Action::UseHint => self.use_hint()?,
            Action::Say(ref text) => self.record(Event::Said {
                player: player?,
                text: text.clone(),
            }),
            Action::Configure(options) => {
                self.require_host(actor, "change the settings")?;
                self.configure(options)?;
            }
            Action::Lock(locked) => self.lock(actor, locked)?,
            Action::Remove(other) => self.remove(actor, other)?,
            Action::PassHost(other) => self.pass_host(actor, other)?,
        }
        Ok(Outcome::Unchanged)
    }
}
