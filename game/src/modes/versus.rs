//! Versus: everyone races on one board. Marks are private, and a mine costs only its finder.

use super::{MAX_WAIT_MS, ModeRules, MoveKind};
use crate::room::{Draft, Event};
use crate::{
    Audience, Cell, Millis, Options, Outcome, Phase, PlayerId, Preset, RoomKind, Score, Seat,
    Setting, SettingsError, Size, Stop, ranking,
};

const DEFAULT_INTERMISSION_MS: u32 = 5_000;
const MAX_STAGES: u32 = 100;

pub(super) struct Versus;

impl ModeRules for Versus {
    fn name(&self) -> &'static str {
        "versus"
    }

    fn default_board(&self) -> (Size, u32) {
        (Preset::EXPERT.size, Preset::EXPERT.mines)
    }

    fn own_settings(&self) -> &'static [Setting] {
        &[
            Setting::Intermission,
            Setting::Rejoin,
            Setting::Stages,
            Setting::Freeze,
            Setting::Scoring,
            Setting::Idle,
        ]
    }

    fn complete(&self, options: &mut Options, _: bool) -> Result<(), SettingsError> {
        let intermission = *options
            .intermission_ms
            .get_or_insert(DEFAULT_INTERMISSION_MS);
        SettingsError::check("the intermission in ms", intermission, 0, MAX_WAIT_MS)?;
        SettingsError::check(
            "the wait to rejoin in ms",
            options.rejoin_ms,
            0,
            MAX_WAIT_MS,
        )?;
        if options.freeze_ms > 0 {
            super::check_freeze(options.freeze_ms)?;
        }
        SettingsError::check("the number of stages", options.stages, 0, MAX_STAGES)
    }

    fn is_contest(&self, options: &Options) -> bool {
        options.stages > 0
    }

    fn deal(&self, draft: &mut Draft) -> Result<(), Stop> {
        draft.lay_with_public_area()?;
        draft.enter(Phase::Ready, None);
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
            Audience::Everyone,
            Audience::Seat(player),
        );
        match outcome {
            Outcome::Mine if draft.settings().freeze_ms > 0 => {
                draft.record(Event::PointsLost { player });
                draft.freeze(player);
            }
            Outcome::Mine => {
                self.run_ends(draft, player);
                draft.record(Event::PutOut {
                    player,
                    until: draft.now + Millis::from(draft.settings().rejoin_ms),
                });
                self.seats_changed(draft);
            }
            Outcome::Cleared => self.end(draft, Phase::Cleared),
            _ => {}
        }
        Ok(outcome)
    }

    fn timeout(&self, draft: &mut Draft) {
        draft.next_round(draft.settings().is_contest());
    }

    fn idled(&self, draft: &mut Draft) {
        self.end(draft, Phase::Lost);
    }

    fn result(&self, options: &Options, seat: &Seat) -> Option<u64> {
        Some(if options.is_contest() {
            seat.banked
        } else {
            seat.score
        })
    }

    /// In a match nobody can rejoin, so a stage on which everyone here is out has to end.
    fn seats_changed(&self, draft: &mut Draft) {
        if draft.settings().is_contest()
            && draft.stage().phase == Phase::Playing
            && draft.seats().all(|seat| seat.out || !seat.is_present())
            && draft.seats().any(|seat| seat.out && seat.is_present())
        {
            self.end(draft, Phase::Lost);
        }
    }

    fn run_ends(&self, draft: &mut Draft, player: PlayerId) {
        let table = match draft.kind() {
            RoomKind::Lobby => Some("lobby".to_owned()),
            RoomKind::Created(_) | RoomKind::Arranged(_) => {
                ranking::table("versus", draft.settings())
            }
        };
        // The run of a player who is out was recorded at the mine.
        let seat = draft
            .seat(player)
            .filter(|seat| !seat.out && !seat.bot && seat.score > 0);
        if let (Some(table), Some(seat), None) = (table, seat, draft.stage().unranked) {
            let (members, stage) = (vec![seat.into()], draft.stage().number);
            draft.submit(Score {
                table,
                members,
                timed: false,
                value: seat.score,
                stage,
            });
        }
    }
}

impl Versus {
    fn end(&self, draft: &mut Draft, phase: Phase) {
        let settings = *draft.settings();
        let somebody_is_in = draft.seats().any(|seat| !seat.out && seat.is_present());
        if settings.is_contest() && somebody_is_in {
            draft.record(Event::Banked);
        }
        let last = settings.is_contest() && draft.stage().round >= settings.stages;

        if last
            && let Some(top) = draft
                .seats()
                .map(|seat| seat.banked)
                .max()
                .filter(|&top| top > 0)
        {
            let players = draft
                .seats()
                .filter(|seat| seat.banked == top)
                .map(|seat| seat.id)
                .collect();
            draft.record(Event::Won { players });
        }
        draft.end_stage(
            phase,
            settings.intermission_ms.filter(|_| !last).map(Millis::from),
        );
    }
}
