//! Flags: a duel in which two players take turns, and the aim is to find the mines.
//!
//! If the room has more players, they queue. The winner of a duel stays on, and the loser goes to
//! the back of the queue.

use super::rules::{MAX_TIMER_MS, MIN_TIMER_MS, ModeRules, MoveKind, fill_and_check};
use crate::board::{Board, StartRule};
use crate::room::{Event, RoomDraft};
use crate::{
    Audience, Cell, Ending, ExecuteError, Options, Outcome, Phase, PlayerId, Refusal, Room, Seat,
    Setting, SettingsError, Size,
};

/// A bomb uncovers the cells up to this far from its centre, which is a block of 5×5.
pub const BOMB_RADIUS: u32 = 2;
const DEFAULT_SIZE: Size = Size {
    width: 16,
    height: 16,
};
const DEFAULT_MINES: u32 = 51;
/// The most players in a room, counting those in the queue.
const MAX_PLAYERS: u32 = 64;
const DEFAULT_TURN_MS: u32 = 30_000;
/// A player who misses this many turns in one duel loses it.
pub const MISSED_TURNS_TO_FORFEIT: u32 = 3;

/// How many of a board's `mines` a player must find to win a duel: more than half.
pub fn mines_to_win(mines: u32) -> u32 {
    mines / 2 + 1
}

/// Whether a player may use their bomb. They may do so once, and only while they have found fewer
/// mines (`own`) than their rival (`rivals`).
pub fn may_bomb(bomb_used: bool, own: u64, rivals: u64) -> bool {
    !bomb_used && own < rivals
}

pub(super) struct Flags;

impl ModeRules for Flags {
    fn name(&self) -> &'static str {
        "flags"
    }

    fn default_board(&self) -> (Size, u32) {
        (DEFAULT_SIZE, DEFAULT_MINES)
    }

    /// A fifth of the cells, rounded to an odd number.
    fn default_mines(&self, size: Size) -> u32 {
        (size.area() / 5) | 1
    }

    fn extra_settings(&self) -> &'static [Setting] {
        &[Setting::Turn]
    }

    fn complete_options(
        &self,
        options: &mut Options,
        _has_layout: bool,
    ) -> Result<(), SettingsError> {
        SettingsError::refuse_if(
            options.mines.is_multiple_of(2),
            "flags needs an odd number of mines, so that there is no draw",
        )?;
        SettingsError::refuse_if(
            options.no_guess,
            "flags is a game of guesses, and has no no-guess boards",
        )?;
        fill_and_check(
            &mut options.max_players,
            2,
            "the number of players in flags",
            2,
            MAX_PLAYERS,
        )?;
        fill_and_check(
            &mut options.turn_ms,
            DEFAULT_TURN_MS,
            "a turn's time in ms",
            MIN_TIMER_MS,
            MAX_TIMER_MS,
        )
    }

    fn is_contest(&self, _: &Options) -> bool {
        true
    }

    fn players_to_start(&self) -> usize {
        2
    }

    /// Only mines score, so opening safe cells gives no points.
    fn points(&self, _cells: u64, _default_points: u64) -> u64 {
        0
    }

    /// Starts a duel between the first two players in the queue. Players who are away come last.
    fn deal(&self, draft: &mut RoomDraft) -> Result<(), ExecuteError> {
        let mut queue: Vec<&Seat> = draft.seats().collect();
        queue.sort_unstable_by_key(|seat| (!seat.is_present(), seat.ticket, seat.id));
        let [one, other, waiting @ ..] = &queue[..] else {
            draft.enter(Phase::Waiting, None);
            return Ok(());
        };
        let side_a = one.id.min(other.id);
        let side_b = one.id.max(other.id);
        let absent: Vec<PlayerId> = waiting
            .iter()
            .filter(|seat| !seat.is_present())
            .map(|seat| seat.id)
            .collect();

        draft.lay_mines(StartRule::Blind)?;
        // Players who are away go to the back of the queue. Otherwise their old tickets would later
        // displace a winner, who is meant to stay on.
        for player in absent {
            enqueue(draft, player);
        }
        let first = if draft.last_starter() == Some(side_a) {
            side_b
        } else {
            side_a
        };
        draft.record(Event::DuelBegan {
            players: [side_a, side_b],
            first,
        });
        give_turn(draft, first);
        Ok(())
    }

    /// Finding a mine with an open keeps the turn. A safe cell or the bomb passes it to the rival.
    fn play_move(
        &self,
        draft: &mut RoomDraft,
        player: PlayerId,
        cell: Cell,
        kind: MoveKind,
    ) -> Result<Outcome, ExecuteError> {
        let (own, rival) = player_and_rival(draft, player)?;
        let radius = match kind {
            MoveKind::Open => 0,
            MoveKind::Chord => return Ok(Outcome::Unchanged),
            MoveKind::Bomb => {
                check_bomb(own, rival)?;
                BOMB_RADIUS
            }
        };
        let rival = rival.id;
        let bomb = kind == MoveKind::Bomb;

        let (mines, safe) = hidden_mines_and_safe_cells(&draft.stage().board, cell, radius);
        if mines.is_empty() && safe.is_empty() && !bomb {
            return Ok(Outcome::Unchanged);
        }
        let found_mines = !mines.is_empty();
        draft.record(Event::MovePlayed(player, Audience::Everyone, cell, kind));
        if bomb || found_mines {
            draft.record(Event::MinesFound {
                by: player,
                cells: mines,
                bomb,
            });
        }
        draft.open_for_everyone(player, &safe);

        let needed = u64::from(mines_to_win(draft.settings().mines));
        if draft.seat(player).is_some_and(|seat| seat.score >= needed) {
            win(draft, player);
        } else if found_mines && !bomb {
            give_turn(draft, player);
        } else {
            give_turn(draft, rival);
        }
        Ok(if found_mines {
            Outcome::Found
        } else {
            Outcome::Opened
        })
    }

    fn seeks_mines(&self) -> bool {
        true
    }

    /// The time for a turn has run out. The turn passes to the rival, who wins if this has happened
    /// too often.
    fn on_deadline(&self, draft: &mut RoomDraft) {
        let turn = draft.stage().turn;
        let Some(Ok((late, rival))) = turn.map(|player| player_and_rival(draft, player)) else {
            draft.end_stage(Phase::Lost, None);
            return;
        };
        let player = late.id;
        let rival = rival.id;
        let missed_turns = late.contest.faults + 1;
        draft.record(Event::Faulted { player, until: 0 });
        if missed_turns < MISSED_TURNS_TO_FORFEIT {
            give_turn(draft, rival);
        } else {
            win(draft, rival);
        }
    }

    fn ending(&self, room: &Room) -> Ending {
        let needed = u64::from(mines_to_win(room.settings().mines));
        if room.seats().any(|seat| seat.score >= needed) {
            Ending::Completed
        } else if room.stage().winners.is_empty() {
            Ending::Abandoned
        } else {
            Ending::Forfeit
        }
    }

    fn final_score(&self, _: &Options, seat: &Seat) -> Option<u64> {
        seat.contest.side.map(|_| seat.score)
    }

    fn on_seated(&self, draft: &mut RoomDraft, player: PlayerId) {
        enqueue(draft, player);
    }

    /// A duelist who leaves during the duel loses it.
    fn on_seats_changed(&self, draft: &mut RoomDraft) {
        if draft.stage().phase.is_under_way()
            && let [remaining] = Vec::from_iter(duelists(draft))[..]
        {
            win(draft, remaining.id);
        }
    }
}

/// The seated players of the current duel, as opposed to those in the queue.
fn duelists<'a>(draft: &'a RoomDraft) -> impl Iterator<Item = &'a Seat> {
    draft.seats().filter(|seat| seat.contest.side.is_some())
}

fn player_and_rival<'a>(
    draft: &'a RoomDraft,
    player: PlayerId,
) -> Result<(&'a Seat, &'a Seat), Refusal> {
    draft
        .seat(player)
        .zip(duelists(draft).find(|seat| seat.id != player))
        .ok_or(Refusal::NotSeated)
}

fn check_bomb(own: &Seat, rival: &Seat) -> Result<(), Refusal> {
    if may_bomb(own.contest.bomb_used, own.score, rival.score) {
        Ok(())
    } else if own.contest.bomb_used {
        Err(Refusal::NoBomb("you have used your bomb"))
    } else {
        Err(Refusal::NoBomb(
            "the bomb is only for the player who is behind",
        ))
    }
}

/// Splits the hidden cells within `radius` of `centre` into mines and safe cells.
fn hidden_mines_and_safe_cells(board: &Board, centre: Cell, radius: u32) -> (Vec<Cell>, Vec<Cell>) {
    // Players flag the mines that they intend to take, so a flag must not protect its cell. Flags
    // are private, and so the spectator's view has none.
    let public_tile = board.sight(None);
    let is_mine = |cell: &Cell| {
        board
            .layout
            .as_ref()
            .is_some_and(|layout| layout.is_mine(*cell))
    };
    board
        .size
        .block(centre, radius)
        .filter(|&cell| public_tile(cell).can_open())
        .partition(is_mine)
}

/// Sends a player to the back of the queue. A room for two has no queue.
fn enqueue(draft: &mut RoomDraft, player: PlayerId) {
    if draft.settings().max_players > 2 {
        draft.record(Event::Queued { player });
    }
}

/// Gives a player the turn, and restarts the time for it.
fn give_turn(draft: &mut RoomDraft, to: PlayerId) {
    draft.record(Event::TurnGiven { to });
    draft.enter(Phase::Playing, Some(draft.settings().turn_ms.into()));
}

/// Ends the duel with this player as the winner.
fn win(draft: &mut RoomDraft, player: PlayerId) {
    draft.record(Event::Won {
        players: vec![player],
    });
    if let Ok((_, loser)) = player_and_rival(draft, player) {
        enqueue(draft, loser.id);
    }
    draft.end_stage(Phase::Cleared, None);
}
