//! Race: everyone clears their own copy of one board. A mine costs time, not the race.

use super::{MAX_WAIT_MS, ModeRules, MoveKind};
use crate::board::Opening;
use crate::room::{Draft, Event};
use crate::{
    Audience, Cell, Options, Outcome, Phase, PlayerId, Preset, Seat, Setting, SettingsError, Size,
    Stop,
};

const DEFAULT_FREEZE_MS: u32 = 5_000;
const DEFAULT_FINISH_MS: u32 = 60_000;
/// Each racer has a whole layer of open cells, which is larger than one of marks.
const MAX_CELLS_TIMES_RACERS: u32 = 1 << 22;

pub(super) struct Race;

impl ModeRules for Race {
    fn name(&self) -> &'static str {
        "race"
    }

    fn default_board(&self) -> (Size, u32) {
        (Preset::INTERMEDIATE.size, Preset::INTERMEDIATE.mines)
    }

    fn own_settings(&self) -> &'static [Setting] {
        &[Setting::Freeze, Setting::Finish, Setting::Idle]
    }

    fn complete(&self, options: &mut Options, has_layout: bool) -> Result<(), SettingsError> {
        options.no_guess = !has_layout;
        let most = MAX_CELLS_TIMES_RACERS / (options.width * options.height);
        super::fill(
            &mut options.max_players,
            crate::settings::DEFAULT_PLAYERS.min(most),
            "the number of racers on this board",
            2,
            most,
        )?;
        if options.freeze_ms == 0 {
            options.freeze_ms = DEFAULT_FREEZE_MS;
        }
        super::check_freeze(options.freeze_ms)?;
        super::fill(
            &mut options.finish_ms,
            DEFAULT_FINISH_MS,
            "the time to finish in ms",
            100,
            10 * MAX_WAIT_MS,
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

    fn points(&self, cells: u64, _usual: u64) -> u64 {
        cells
    }

    fn deal(&self, draft: &mut Draft) -> Result<(), Stop> {
        let cells = draft.lay(Opening::Area)?.unwrap_or_default();
        let seats: Vec<_> = draft
            .seats()
            .map(|seat| (seat.id, seat.is_present()))
            .collect();
        for (player, present) in seats {
            draft.record(match present {
                true => Event::Opened {
                    by: None,
                    to: Audience::Seat(player),
                    cells: cells.clone(),
                    points: 0,
                },
                false => Event::PutOut { player, until: 0 },
            });
        }
        draft.enter(Phase::Playing, None);
        Ok(())
    }

    fn strike(
        &self,
        draft: &mut Draft,
        player: PlayerId,
        cell: Cell,
        stroke: MoveKind,
    ) -> Result<Outcome, Stop> {
        let outcome = draft.dig(
            player,
            cell,
            stroke,
            Audience::Seat(player),
            Audience::Seat(player),
        );
        match outcome {
            Outcome::Mine => draft.freeze(player),
            Outcome::Cleared => {
                draft.record(Event::Finished { player });
                if draft.stage().winners.is_empty() {
                    draft.record(Event::Won {
                        players: vec![player],
                    });
                    draft.enter(Phase::Playing, Some(draft.settings().finish_ms.into()));
                }
                self.seats_changed(draft);
            }
            _ => {}
        }
        Ok(outcome)
    }

    fn timeout(&self, draft: &mut Draft) {
        draft.end_stage(Phase::Cleared, None);
    }

    fn idled(&self, draft: &mut Draft) {
        draft.end_stage(
            if draft.stage().winners.is_empty() {
                Phase::Lost
            } else {
                Phase::Cleared
            },
            None,
        );
    }

    fn result(&self, _: &Options, seat: &Seat) -> Option<u64> {
        (!seat.out).then_some(seat.score)
    }

    fn seated(&self, draft: &mut Draft, player: PlayerId) {
        if draft.stage().phase.is_under_way() {
            draft.record(Event::PutOut { player, until: 0 });
        }
    }

    /// The race ends when nobody is left to finish it. Once it is won, it waits for no absentee.
    fn seats_changed(&self, draft: &mut Draft) {
        let won = !draft.stage().winners.is_empty();
        let races =
            |seat: &Seat| !seat.out && seat.contest.finish.is_none() && (seat.is_present() || !won);
        if draft.stage().phase.is_under_way() && !draft.seats().any(races) {
            draft.end_stage(if won { Phase::Cleared } else { Phase::Lost }, None);
        }
    }
}
