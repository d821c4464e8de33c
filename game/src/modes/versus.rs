//! Versus: all players compete for the cells of one board. Marks are private, and a mine harms only
//! the player who hit it.
//!
//! Stages follow each other without end, unless the room sets a number of stages. Then the game is
//! a match, which the player with the most banked points wins.

use super::rules::{MAX_WAIT_MS, ModeRules, MoveKind, check_freeze};
use crate::room::{Event, RoomDraft, Visibility};
use crate::{
    Audience, Cell, Ending, ExecuteError, Millis, Options, Outcome, Phase, PlayerId, Preset, Room,
    RoomKind, Score, Seat, Setting, SettingsError, Size, ranking,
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

    fn extra_settings(&self) -> &'static [Setting] {
        &[
            Setting::Intermission,
            Setting::Rejoin,
            Setting::Stages,
            Setting::Freeze,
            Setting::Scoring,
            Setting::Idle,
        ]
    }

    fn complete_options(
        &self,
        options: &mut Options,
        _has_layout: bool,
    ) -> Result<(), SettingsError> {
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
            check_freeze(options.freeze_ms)?;
        }
        SettingsError::check("the number of stages", options.stages, 0, MAX_STAGES)
    }

    fn is_contest(&self, options: &Options) -> bool {
        options.stages > 0
    }

    fn deal(&self, draft: &mut RoomDraft) -> Result<(), ExecuteError> {
        draft.lay_mines_with_starting_area()?;
        draft.enter(Phase::Ready, None);
        Ok(())
    }

    fn play_move(
        &self,
        draft: &mut RoomDraft,
        player: PlayerId,
        cell: Cell,
        kind: MoveKind,
    ) -> Result<Outcome, ExecuteError> {
        let visibility = Visibility {
            safe_cells: Audience::Everyone,
            mine: Audience::Seat(player),
        };
        let outcome = draft.open_or_chord(player, cell, kind, visibility);
        match outcome {
            Outcome::Mine if draft.settings().freeze_ms > 0 => {
                draft.record(Event::PointsLost { player });
                draft.freeze(player);
            }
            Outcome::Mine => {
                self.on_run_end(draft, player);
                draft.record(Event::PutOut {
                    player,
                    until: draft.now + Millis::from(draft.settings().rejoin_ms),
                });
                self.on_seats_changed(draft);
            }
            Outcome::Cleared => end_round(draft, Phase::Cleared),
            Outcome::Unchanged | Outcome::Opened | Outcome::Found => {}
        }
        Ok(outcome)
    }

    /// The intermission is over.
    fn on_deadline(&self, draft: &mut RoomDraft) {
        draft.begin_next_round();
    }

    fn on_idle_limit(&self, draft: &mut RoomDraft) {
        end_round(draft, Phase::Lost);
    }

    fn ending(&self, room: &Room) -> Ending {
        if room.stage().phase == Phase::Cleared {
            Ending::Completed
        } else {
            Ending::AllOut
        }
    }

    /// In a match, these are the banked points and those that the current stage would bank.
    fn standing(&self, room: &Room, seat: &Seat) -> u64 {
        if !room.settings().is_contest() {
            seat.score
        } else if seat.out || room.stage().phase.is_over() {
            seat.banked
        } else {
            seat.banked.saturating_add(seat.score)
        }
    }

    fn final_score(&self, options: &Options, seat: &Seat) -> Option<u64> {
        Some(if options.is_contest() {
            seat.banked
        } else {
            seat.score
        })
    }

    /// Ends a stage of a match once every player who is present is out, because nobody can rejoin
    /// during a match's stage.
    fn on_seats_changed(&self, draft: &mut RoomDraft) {
        if draft.settings().is_contest()
            && draft.stage().phase == Phase::Playing
            && draft.seats().all(|seat| seat.out || !seat.is_present())
            && draft.seats().any(|seat| seat.out && seat.is_present())
        {
            end_round(draft, Phase::Lost);
        }
    }

    /// Submits the run's score to the high scores, if it counts.
    fn on_run_end(&self, draft: &mut RoomDraft, player: PlayerId) {
        let Some(seat) = draft.seat(player) else {
            return;
        };
        // The run of a player who is out was already submitted when they hit the mine.
        if seat.out || seat.bot || seat.score == 0 || draft.stage().unranked.is_some() {
            return;
        }
        let table = match draft.kind() {
            RoomKind::Lobby => Some("lobby".to_owned()),
            RoomKind::Created(_) | RoomKind::Arranged(_) => {
                ranking::table_name("versus", draft.settings())
            }
        };
        if let Some(table) = table {
            draft.submit_score(Score {
                table,
                members: vec![seat.into()],
                timed: false,
                value: seat.score,
                stage: draft.stage().number,
            });
        }
    }
}

/// Ends the stage. In a match it also banks the points, and after the last stage names the winners.
/// Any other stage is followed by an intermission.
fn end_round(draft: &mut RoomDraft, phase: Phase) {
    let settings = *draft.settings();
    let is_match = settings.is_contest();
    let somebody_is_in = draft.seats().any(|seat| !seat.out && seat.is_present());
    if is_match && somebody_is_in {
        draft.record(Event::PointsBanked);
    }
    if is_match && draft.stage().round >= settings.stages {
        declare_match_winners(draft);
        draft.end_stage(phase, None);
    } else {
        draft.end_stage(phase, settings.intermission_ms.map(Millis::from));
    }
}

/// The players with the most banked points win. If nobody has banked any, nobody wins.
fn declare_match_winners(draft: &mut RoomDraft) {
    let top = draft.seats().map(|seat| seat.banked).max().unwrap_or(0);
    if top > 0 {
        let players = draft
            .seats()
            .filter(|seat| seat.banked == top)
            .map(|seat| seat.id)
            .collect();
        draft.record(Event::Won { players });
    }
}
