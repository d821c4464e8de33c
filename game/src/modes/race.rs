//! Race: each player clears their own copy of the same board, and the first to finish wins. Hitting
//! a mine freezes a player for a while, but does not put them out.

use super::rules::{MAX_TIMER_MS, MIN_TIMER_MS, ModeRules, MoveKind, check_freeze, fill_and_check};
use crate::board::StartRule;
use crate::room::{Event, RoomDraft, Visibility};
use crate::settings::DEFAULT_MAX_PLAYERS;
use crate::{
    Audience, Cell, Ending, ExecuteError, Options, Outcome, Phase, PlayerId, Preset, Room, Seat,
    Setting, SettingsError, Size,
};

const DEFAULT_FREEZE_MS: u32 = 5_000;
const DEFAULT_FINISH_MS: u32 = 60_000;
/// Limits the memory of a race. It is lower than the limit for other modes, because each racer has
/// a private layer of open cells, which is larger than a layer of marks.
const MAX_CELLS_TIMES_RACERS: u32 = 1 << 22;

pub(super) struct Race;

impl ModeRules for Race {
    fn name(&self) -> &'static str {
        "race"
    }

    fn default_board(&self) -> (Size, u32) {
        (Preset::INTERMEDIATE.size, Preset::INTERMEDIATE.mines)
    }

    fn extra_settings(&self) -> &'static [Setting] {
        &[Setting::Freeze, Setting::Finish, Setting::Idle]
    }

    fn complete_options(
        &self,
        options: &mut Options,
        has_layout: bool,
    ) -> Result<(), SettingsError> {
        options.no_guess = !has_layout;
        let max_racers = MAX_CELLS_TIMES_RACERS / (options.width * options.height);
        fill_and_check(
            &mut options.max_players,
            DEFAULT_MAX_PLAYERS.min(max_racers),
            "the number of racers on this board",
            2,
            max_racers,
        )?;
        if options.freeze_ms == 0 {
            options.freeze_ms = DEFAULT_FREEZE_MS;
        }
        check_freeze(options.freeze_ms)?;
        fill_and_check(
            &mut options.finish_ms,
            DEFAULT_FINISH_MS,
            "the time to finish in ms",
            MIN_TIMER_MS,
            MAX_TIMER_MS,
        )
    }

    fn is_contest(&self, _: &Options) -> bool {
        true
    }

    fn has_public_board(&self) -> bool {
        false
    }

    fn players_to_start(&self) -> usize {
        2
    }

    fn points(&self, cells: u64, _default_points: u64) -> u64 {
        cells
    }

    /// Opens the same starting area for each player who is present. Those who are away sit this
    /// race out.
    fn deal(&self, draft: &mut RoomDraft) -> Result<(), ExecuteError> {
        let starting_area = draft.lay_mines(StartRule::Area)?.unwrap_or_default();
        let seats: Vec<_> = draft
            .seats()
            .map(|seat| (seat.id, seat.is_present()))
            .collect();
        for (player, present) in seats {
            if present {
                draft.record(Event::Opened {
                    by: None,
                    to: Audience::Seat(player),
                    cells: starting_area.clone(),
                    points: 0,
                });
            } else {
                draft.record(Event::PutOut { player, until: 0 });
            }
        }
        draft.enter(Phase::Playing, None);
        Ok(())
    }

    fn play_move(
        &self,
        draft: &mut RoomDraft,
        player: PlayerId,
        cell: Cell,
        kind: MoveKind,
    ) -> Result<Outcome, ExecuteError> {
        let outcome =
            draft.open_or_chord(player, cell, kind, Visibility::all(Audience::Seat(player)));
        match outcome {
            Outcome::Mine => draft.freeze(player),
            Outcome::Cleared => {
                draft.record(Event::Finished { player });
                if draft.stage().winners.is_empty() {
                    draft.record(Event::Won {
                        players: vec![player],
                    });
                    // The others now have a limited time to finish.
                    draft.enter(Phase::Playing, Some(draft.settings().finish_ms.into()));
                }
                self.on_seats_changed(draft);
            }
            Outcome::Unchanged | Outcome::Opened | Outcome::Found => {}
        }
        Ok(outcome)
    }

    /// The time that the others had to finish after the winner has run out.
    fn on_deadline(&self, draft: &mut RoomDraft) {
        draft.end_stage(Phase::Cleared, None);
    }

    fn on_idle_limit(&self, draft: &mut RoomDraft) {
        end_race(draft);
    }

    fn ending(&self, room: &Room) -> Ending {
        let stage = room.stage();
        if stage.finishers > 0 {
            Ending::Completed
        } else if stage.winners.is_empty() {
            Ending::Abandoned
        } else {
            Ending::Forfeit
        }
    }

    fn final_score(&self, _: &Options, seat: &Seat) -> Option<u64> {
        (!seat.out).then_some(seat.score)
    }

    /// A player who joins during a race watches it.
    fn on_seated(&self, draft: &mut RoomDraft, player: PlayerId) {
        if draft.stage().phase.is_under_way() {
            draft.record(Event::PutOut { player, until: 0 });
        }
    }

    /// Ends the race when nobody is left to finish it. Once it has a winner, players who are away
    /// are not waited for.
    fn on_seats_changed(&self, draft: &mut RoomDraft) {
        let won = !draft.stage().winners.is_empty();
        let is_still_racing = |seat: &Seat| seat.is_in_play() && (seat.is_present() || !won);
        if draft.stage().phase.is_under_way() && !draft.seats().any(is_still_racing) {
            end_race(draft);
        }
    }
}

/// Ends the stage, as cleared if the race has a winner and otherwise as lost.
fn end_race(draft: &mut RoomDraft) {
    let phase = if draft.stage().winners.is_empty() {
        Phase::Lost
    } else {
        Phase::Cleared
    };
    draft.end_stage(phase, None);
}
