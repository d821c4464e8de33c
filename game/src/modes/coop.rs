//! Co-op: all players share the board, the marks, the lives and the result. With one player it is
//! classic Minesweeper.

use super::{ModeRules, MoveKind};
use crate::board::StartRule;
use crate::room::{Event, RoomDraft, Visibility};
use crate::{
    Audience, Cell, Ending, ExecuteError, Layout, Options, Outcome, Phase, PlayerId, Preset, Room,
    Score, Setting, SettingsError, Size, Unranked, ranking,
};

pub(super) struct Coop;

impl ModeRules for Coop {
    fn name(&self) -> &'static str {
        "co-op"
    }

    fn default_board(&self) -> (Size, u32) {
        (Preset::CLASSIC.size, Preset::CLASSIC.mines)
    }

    fn extra_settings(&self) -> &'static [Setting] {
        &[Setting::Lives, Setting::StartingArea]
    }

    fn complete_options(
        &self,
        options: &mut Options,
        _has_layout: bool,
    ) -> Result<(), SettingsError> {
        options.lives = options.lives.max(1);
        Ok(())
    }

    fn is_cooperative(&self) -> bool {
        true
    }

    /// Without a starting area, random mines are laid only at the first open, so that this open can
    /// be made safe.
    fn deal(&self, draft: &mut RoomDraft) -> Result<(), ExecuteError> {
        if draft.settings().starting_area || draft.has_fixed_layout() {
            draft.lay_mines_with_starting_area()?;
            draft.give_head_start();
        }
        // The clock of a daily board or a challenge starts at the deal. Otherwise a player could
        // solve the board in their head before the first move.
        let phase = if draft.daily_attempt_day().is_some() || draft.challenge_time().is_some() {
            Phase::Playing
        } else {
            Phase::Ready
        };
        draft.enter(phase, None);
        Ok(())
    }

    fn play_move(
        &self,
        draft: &mut RoomDraft,
        player: PlayerId,
        cell: Cell,
        kind: MoveKind,
    ) -> Result<Outcome, ExecuteError> {
        let board = &draft.stage().board;
        let is_first_open =
            board.layout.is_none() && kind == MoveKind::Open && board.sight(None)(cell).can_open();
        if is_first_open {
            draft.lay_mines(StartRule::At(cell))?;
        }
        let outcome = draft.open_or_chord(player, cell, kind, Visibility::all(Audience::Everyone));
        if outcome != Outcome::Unchanged {
            unrank_if_bot(draft, player);
        }
        match outcome {
            Outcome::Mine => {
                draft.record(Event::LifeLost);
                if draft.stage().lives == 0 {
                    draft.end_stage(Phase::Lost, None);
                }
            }
            Outcome::Cleared => {
                draft.end_stage(Phase::Cleared, None);
                submit_time(draft);
            }
            Outcome::Unchanged | Outcome::Opened | Outcome::Found => {}
        }
        Ok(outcome)
    }

    fn ending(&self, room: &Room) -> Ending {
        if room.stage().phase == Phase::Cleared {
            Ending::Completed
        } else {
            Ending::Mine
        }
    }

    fn on_mark_changed(&self, draft: &mut RoomDraft, player: PlayerId) {
        unrank_if_bot(draft, player);
    }
}

/// Makes the stage unranked if the player who has just moved is a bot.
fn unrank_if_bot(draft: &mut RoomDraft, player: PlayerId) {
    if draft.seat(player).is_some_and(|seat| seat.bot) {
        draft.mark_unranked(Unranked::Bot);
    }
}

/// Submits the time of a cleared stage to the high scores, if the stage counts.
fn submit_time(draft: &mut RoomDraft) {
    let stage = draft.stage();
    if stage.unranked.is_some() {
        return;
    }
    let Some(preset) = draft.settings().preset() else {
        return;
    };
    let day = draft.daily_attempt_day();

    // This is checked only after the clear, because saying earlier that a board is too easy would
    // give away something about its mines.
    let is_too_easy = |layout: &Layout| layout.figures().bbbv < preset.min_bbbv;
    if day.is_none() && stage.board.layout.as_ref().is_some_and(is_too_easy) {
        draft.mark_unranked(Unranked::TooEasy);
        return;
    }

    // Somebody who left and came back has had two seats, but is one member.
    let mut members: Vec<_> = stage.participants.values().cloned().collect();
    members.sort_by_key(|member| member.identity);
    members.dedup_by_key(|member| member.identity);
    let table = match day {
        Some(day) => Some(day.table()),
        None if members.len() == 1 => ranking::table_name("solo", draft.settings()),
        None => ranking::table_name("team", draft.settings()),
    };
    if let Some(table) = table {
        draft.submit_score(Score {
            table,
            members,
            timed: true,
            value: stage.elapsed(draft.now),
            stage: stage.number,
        });
    }
}
