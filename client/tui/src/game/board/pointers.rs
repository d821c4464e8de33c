//! Other players' marks on the board: the cursors and pings of partners, and the latest move by
//! somebody else.

use std::collections::BTreeMap;

use sweepers_api::View;
use sweepers_game::Cell;

/// How long a ping stays highlighted.
const PING_MS: u64 = 3_000;

/// Where one player's cursor is.
#[derive(Clone, Copy)]
pub struct Pointer {
    pub player: u32,
    pub cell: Cell,
    /// Until this time, the pointer is shown as a ping.
    pub ping_until: u64,
}

#[derive(Default)]
pub struct Pointers {
    by_player: BTreeMap<u32, Pointer>,
    /// The cell and the player of the latest move by somebody other than the viewer, or in a replay
    /// by anybody.
    pub last_move: Option<(Cell, u32)>,
}

impl Pointers {
    pub fn ping(&mut self, player: u32, cell: Cell, now: u64) {
        self.by_player.insert(
            player,
            Pointer {
                player,
                cell,
                ping_until: now + PING_MS,
            },
        );
    }

    /// Moves a player's pointer, unless it is a ping that is still showing.
    pub fn point(&mut self, player: u32, cell: Cell, now: u64) {
        if self
            .by_player
            .get(&player)
            .is_none_or(|pointer| pointer.ping_until <= now)
        {
            self.by_player.insert(
                player,
                Pointer {
                    player,
                    cell,
                    ping_until: 0,
                },
            );
        }
    }

    /// Forgets the pointers of players who have left or are away.
    pub fn forget_absent(&mut self, view: &View) {
        self.by_player
            .retain(|&player, _| view.player(player).is_some_and(|player| !player.away));
    }

    /// The times at which the pings end, including those that have passed.
    pub fn ping_ends(&self) -> impl Iterator<Item = u64> {
        self.by_player.values().map(|pointer| pointer.ping_until)
    }

    pub fn by_cell(&self) -> BTreeMap<Cell, Pointer> {
        self.by_player
            .values()
            .map(|&pointer| (pointer.cell, pointer))
            .collect()
    }
}
