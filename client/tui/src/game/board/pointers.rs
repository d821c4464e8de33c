//! Where partners point, and where a rival last moved.

use std::collections::BTreeMap;

use sweepers_api::View;
use sweepers_game::Cell;

const PING_MS: u64 = 3_000;

#[derive(Clone, Copy)]
pub struct Pointer {
    pub player: u32,
    cell: Cell,
    /// Until then it is a ping.
    pub ping_until: u64,
}

#[derive(Default)]
pub struct Pointers {
    by_player: BTreeMap<u32, Pointer>,
    /// The latest by somebody else, and who that was.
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

    /// A ping stays where it is until it is over.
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

    pub fn keep_those_present(&mut self, view: &View) {
        self.by_player
            .retain(|&player, _| view.player(player).is_some_and(|player| !player.away));
    }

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
