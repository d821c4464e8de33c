//! Flags: two players take turns, and the aim is to find the mines. Any others queue.

use super::{MAX_WAIT_MS, ModeRules, MoveKind};
use crate::board::Opening;
use crate::room::{Draft, Event};
use crate::{
    Audience, Cell, Options, Outcome, Phase, PlayerId, Refusal, Seat, Setting, SettingsError, Size,
    Stop,
};

/// A bomb takes the cells this far from its centre: a block of 5×5.
pub const BOMB_RADIUS: u32 = 2;
const MAX_GROUP: u32 = 64;
const DEFAULT_TURN_MS: u32 = 30_000;
/// A player who misses this many turns in one duel loses it.
pub const MISSED_TURNS_TO_FORFEIT: u32 = 3;

/// How many of a board's `mines` a player must find to win a duel: more than half.
pub fn mines_to_win(mines: u32) -> u32 {
    mines / 2 + 1
}

/// Whether a player who has found `own` mines may drop the bomb: once, and only while behind.
pub fn may_bomb(bomb_used: bool, own: u64, rivals: u64) -> bool {
    !bomb_used && own < rivals
}

pub(super) struct Flags;

impl ModeRules for Flags {
    fn name(&self) -> &'static str {
        "flags"
    }

    fn default_board(&self) -> (Size, u32) {
        (
            Size {
                width: 16,
                height: 16,
            },
            51,
        )
    }

    fn usual_mines(&self, size: Size) -> u32 {
        (size.area() / 5) | 1
    }

    fn own_settings(&self) -> &'static [Setting] {
        &[Setting::Turn]
    }

    fn complete(&self, options: &mut Options, _: bool) -> Result<(), SettingsError> {
        SettingsError::refuse_if(
            options.mines.is_multiple_of(2),
            "flags needs an odd number of mines, so that there is no draw",
        )?;
        SettingsError::refuse_if(
            options.no_guess,
            "flags is a game of guesses, and has no no-guess boards",
        )?;
        super::fill(
            &mut options.max_players,
            2,
            "the number of players in flags",
            2,
            MAX_GROUP,
        )?;
        super::fill(
            &mut options.turn_ms,
            DEFAULT_TURN_MS,
            "a turn's time in ms",
            100,
            10 * MAX_WAIT_MS,
        )
    }

    fn is_contest(&self, _: &Options) -> bool {
        true
    }

    fn players_to_start(&self) -> usize {
        2
    }

    fn points(&self, _: u64, _: u64) -> u64 {
        0
    }

    fn deal(&self, draft: &mut Draft) -> Result<(), Stop> {
        let mut queue: Vec<_> = draft
            .seats()
            .map(|seat| (!seat.is_present(), seat.ticket, seat.id))
            .collect();
        queue.sort_unstable();
        let &[(.., a), (.., b), ref rest @ ..] = &queue[..] else {
            draft.enter(Phase::Waiting, None);
            return Ok(());
        };
        draft.lay(Opening::Blind)?;
        // Whoever is away misses their turn in the queue, or they would unseat a winner later.
        rest.iter()
            .filter(|(is_away, ..)| *is_away)
            .for_each(|&(.., player)| enqueue(draft, player));
        let (a, b) = (a.min(b), a.max(b));
        let first = if draft.last_starter() == Some(a) {
            b
        } else {
            a
        };
        draft.record(Event::DuelBegan {
            players: [a, b],
            first,
        });
        give_turn(draft, first);
        Ok(())
    }

    fn strike(
        &self,
        draft: &mut Draft,
        player: PlayerId,
        cell: Cell,
        stroke: MoveKind,
    ) -> Result<Outcome, Stop> {
        let (own, rival) = duelists(draft, player)?;
        let bomb = stroke == MoveKind::Bomb;
        if bomb && !may_bomb(own.contest.bomb_used, own.score, rival.score) {
            let why = if own.contest.bomb_used {
                "you have used your bomb"
            } else {
                "the bomb is only for the player who is behind"
            };
            return Err(Refusal::NoBomb(why).into());
        }
        let rival = rival.id;
        let (board, radius) = (&draft.stage().board, if bomb { BOMB_RADIUS } else { 0 });
        // A player flags the mines that they mean to take, so a flag must not protect its cell.
        let hidden = board
            .size
            .block(cell, radius)
            .filter(|&cell| stroke != MoveKind::Chord && board.sight(None)(cell).can_open());
        let (mines, safe): (Vec<_>, Vec<_>) =
            hidden.partition(|&cell| board.layout.as_ref().is_some_and(|it| it.is_mine(cell)));
        if mines.is_empty() && safe.is_empty() && !bomb {
            return Ok(Outcome::Unchanged);
        }
        let outcome = if mines.is_empty() {
            Outcome::Opened
        } else {
            Outcome::Found
        };
        draft.record(Event::Struck(player, Audience::Everyone, cell, stroke));
        if bomb || outcome == Outcome::Found {
            draft.record(Event::Found {
                by: player,
                cells: mines,
                bomb,
            });
        }
        draft.open_for_everyone(player, &safe);
        if draft
            .seat(player)
            .is_some_and(|seat| seat.score >= mines_to_win(draft.settings().mines).into())
        {
            win(draft, player);
        } else {
            give_turn(
                draft,
                if outcome == Outcome::Found && !bomb {
                    player
                } else {
                    rival
                },
            );
        }
        Ok(outcome)
    }

    fn seeks_mines(&self) -> bool {
        true
    }

    fn timeout(&self, draft: &mut Draft) {
        let duelists = draft
            .stage()
            .turn
            .and_then(|player| duelists(draft, player).ok());
        let Some((player, missed, rival)) =
            duelists.map(|(late, rival)| (late.id, late.contest.faults + 1, rival.id))
        else {
            return draft.end_stage(Phase::Lost, None);
        };
        draft.record(Event::Faulted { player, until: 0 });
        if missed < MISSED_TURNS_TO_FORFEIT {
            give_turn(draft, rival)
        } else {
            win(draft, rival)
        }
    }

    fn result(&self, _: &Options, seat: &Seat) -> Option<u64> {
        seat.contest.side.map(|_| seat.score)
    }

    fn seated(&self, draft: &mut Draft, player: PlayerId) {
        enqueue(draft, player);
    }

    /// Leaving forfeits.
    fn seats_changed(&self, draft: &mut Draft) {
        if draft.stage().phase.is_under_way()
            && let [last] = Vec::from_iter(at_the_board(draft))[..]
        {
            win(draft, last.id);
        }
    }
}

fn at_the_board<'a>(draft: &'a Draft) -> impl Iterator<Item = &'a Seat> {
    draft.seats().filter(|seat| seat.contest.side.is_some())
}

fn duelists<'a>(draft: &'a Draft, player: PlayerId) -> Result<(&'a Seat, &'a Seat), Refusal> {
    draft
        .seat(player)
        .zip(at_the_board(draft).find(|seat| seat.id != player))
        .ok_or(Refusal::NotSeated)
}

/// Two need no queue.
fn enqueue(draft: &mut Draft, player: PlayerId) {
    if draft.settings().max_players > 2 {
        draft.record(Event::Queued { player });
    }
}

fn give_turn(draft: &mut Draft, to: PlayerId) {
    draft.record(Event::TurnGiven { to });
    draft.enter(Phase::Playing, Some(draft.settings().turn_ms.into()));
}

fn win(draft: &mut Draft, player: PlayerId) {
    draft.record(Event::Won {
        players: vec![player],
    });
    if let Ok((_, loser)) = duelists(draft, player) {
        enqueue(draft, loser.id);
    }
    draft.end_stage(Phase::Cleared, None);
}
