//! The table, which is a room's running score over all of its games.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use crate::{Identity, Member, Placing, PlayerId, PlayerName, Seat};

/// After each game, only this many rows are kept: those with the most points.
const MAX_ROWS: usize = 200;

/// The totals of everybody who has played in a room since its table was last reset.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Table {
    /// How many games have been counted.
    pub games: u32,
    /// Best first. Of equal rows, the one that got there first stays ahead.
    rows: Vec<TableRow>,
}

/// One person's total. It belongs to their identity, and so outlasts their seat.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TableRow {
    /// The seat that they have, or had last.
    pub player: PlayerId,
    /// Their identity, and the name of that seat.
    pub member: Member,
    /// The sum of their points.
    pub points: u32,
    /// How many games they have played.
    pub games: u32,
    /// How many of those they won.
    pub wins: u32,
    /// What the latest game gave them.
    pub last_points: u32,
    /// Whether a bot has earned any of these points. The host cannot give such a row to a person.
    pub is_bot: bool,
}

/// What one game gives one player.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Award {
    pub player: PlayerId,
    pub points: u32,
    pub won: bool,
}

impl Table {
    /// The rows to show, best first, each with its rank. Equal points share a rank.
    pub fn ranked(&self) -> Vec<(u32, &TableRow)> {
        let shown = || self.rows.iter().filter(|row| !row.member.is_erased());
        let rank = |row: &TableRow| {
            1 + shown()
                .take_while(|other| other.points > row.points)
                .count()
        };
        shown().map(|row| (rank(row) as u32, row)).collect()
    }

    /// The row whose latest seat has this id.
    pub fn row(&self, player: PlayerId) -> Option<&TableRow> {
        self.rows.iter().find(|row| row.player == player)
    }

    fn position_of(&self, who: Identity) -> Option<usize> {
        self.rows.iter().position(|row| row.member.identity == who)
    }

    /// Counts a game. `placings` say who the players of the `awards` are.
    pub(in crate::room) fn add_game(&mut self, awards: &[Award], placings: &[Placing]) {
        self.games += 1;
        for row in &mut self.rows {
            row.last_points = 0;
        }
        for award in awards.iter().take(MAX_ROWS) {
            let placing = placings.iter().find(|it| it.player == award.player);
            if let Some(placing) = placing.filter(|it| !it.member.is_erased()) {
                let row = self.row_for(award.player, &placing.member);
                row.points += award.points;
                row.last_points = award.points;
                row.games += 1;
                row.wins += u32::from(award.won);
            }
        }
        self.sort();
        self.rows.truncate(MAX_ROWS);
    }

    /// A person's row, which is added if they have none.
    fn row_for(&mut self, player: PlayerId, member: &Member) -> &mut TableRow {
        let index = self.position_of(member.identity).unwrap_or_else(|| {
            self.rows.push(TableRow {
                player,
                member: member.clone(),
                points: 0,
                games: 0,
                wins: 0,
                last_points: 0,
                is_bot: false,
            });
            self.rows.len() - 1
        });
        &mut self.rows[index]
    }

    fn sort(&mut self) {
        self.rows.sort_by_key(|row| Reverse(row.points));
    }

    /// Notes a person's new seat or name. Returns whether they have a row.
    pub(in crate::room) fn follow(&mut self, seat: &Seat) -> bool {
        let Some(index) = self.position_of(seat.identity) else {
            return false;
        };
        self.rows[index].player = seat.id;
        self.rows[index].member = seat.into();
        self.rows[index].is_bot |= seat.bot;
        true
    }

    pub(in crate::room) fn rename(&mut self, player: PlayerId, name: &PlayerName) {
        for row in self.rows.iter_mut().filter(|row| row.player == player) {
            row.member.name = name.clone();
        }
    }

    /// Adds the row of the seat `old` to that of `seat`, whose player it was under another token.
    pub(in crate::room) fn hand_over(&mut self, old: PlayerId, seat: &Seat) {
        let Some(earlier) = self.row(old).cloned() else {
            return;
        };
        self.rows.retain(|row| row.player != old);
        let all_games = self.games;
        let row = self.row_for(seat.id, &seat.into());
        // If both seats were in the latest game, only the better result counts.
        let counted_twice = row.last_points.min(earlier.last_points);
        row.points = row.points + earlier.points - counted_twice;
        row.games = (row.games + earlier.games - u32::from(counted_twice > 0)).min(all_games);
        row.wins = (row.wins + earlier.wins).min(row.games);
        row.is_bot |= earlier.is_bot;
        row.last_points = row.last_points.max(earlier.last_points);
        self.sort();
    }

    /// Takes a player off the table. A nameless row stays, by which the erasure of stored rooms can
    /// tell that later checkpoints may still know this seat.
    pub(in crate::room) fn erase(&mut self, player: PlayerId) {
        for row in self.rows.iter_mut().filter(|row| row.player == player) {
            row.member = Member::erased();
            row.points = 0;
            row.last_points = 0;
        }
        self.sort();
    }
}
