//! Co-op: everyone shares the marks, the lives and the result. Alone it is classic Minesweeper.

use super::{ModeRules, MoveKind};
use crate::board::Opening;
use crate::room::{Draft, Event};
use crate::{
    Audience, Cell, Day, Options, Outcome, Phase, PlayerId, Preset, Score, Setting, SettingsError,
    Size, Stop, Unranked, ranking,
};

pub(super) struct Coop;

impl ModeRules for Coop {
    fn name(&self) -> &'static str {
        "co-op"
    }

    fn default_board(&self) -> (Size, u32) {
        (Preset::CLASSIC.size, Preset::CLASSIC.mines)
    }

    fn own_settings(&self) -> &'static [Setting] {
        &[Setting::Lives, Setting::StartingArea]
    }

    fn complete(&self, options: &mut Options, _: bool) -> Result<(), SettingsError> {
        options.lives = options.lives.max(1);
        Ok(())
    }

    fn is_cooperative(&self) -> bool {
        true
    }

    /// Without a starting area, random mines are laid only at the first open, so that it can be safe.
    fn deal(&self, draft: &mut Draft) -> Result<(), Stop> {
        if draft.settings().starting_area || draft.has_fixed_layout() {
            draft.lay_with_public_area()?;
        }
        // Or one could solve the daily board before the first move.
        draft.enter(
            if draft.day_at_stake().is_some() {
                Phase::Playing
            } else {
                Phase::Ready
            },
            None,
        );
        Ok(())
    }

    fn strike(
        &self,
        draft: &mut Draft,
        player: PlayerId,
        cell: Cell,
        stroke: MoveKind,
    ) -> Result<Outcome, Stop> {
        let board = &draft.stage().board;
        if board.layout.is_none() && stroke == MoveKind::Open && board.sight(None)(cell).can_open()
        {
            draft.lay(Opening::At(cell))?;
        }
        let outcome = draft.dig(player, cell, stroke, Audience::Everyone, Audience::Everyone);
        if outcome != Outcome::Unchanged {
            self.moved(draft, player);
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
            _ => {}
        }
        Ok(outcome)
    }

    fn moved(&self, draft: &mut Draft, player: PlayerId) {
        if draft.seat(player).is_some_and(|seat| seat.bot) {
            draft.unrank(Unranked::Bot);
        }
    }
}

fn submit_time(draft: &mut Draft) {
    let (None, Some(preset)) = (draft.stage().unranked, draft.settings().preset()) else {
        return;
    };
    // Whether a board is too easy says something about its mines, so it is told only after the clear.
    let (day, layout) = (draft.day_at_stake(), draft.stage().board.layout.as_ref());
    if day.is_none() && layout.is_some_and(|layout| layout.figures().bbbv < preset.min_bbbv) {
        return draft.unrank(Unranked::TooEasy);
    }
    let stage = draft.stage();
    let mut members: Vec<_> = stage.crew.values().cloned().collect();
    members.sort_by_key(|member| member.identity);
    members.dedup_by_key(|member| member.identity);
    let usual = ranking::table(
        if members.len() == 1 { "solo" } else { "team" },
        draft.settings(),
    );
    if let Some(table) = day.map(Day::table).or(usual) {
        draft.submit(Score {
            table,
            members,
            timed: true,
            value: stage.elapsed(draft.now),
            stage: stage.number,
        });
    }
}
