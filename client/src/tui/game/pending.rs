//! The player's own moves, laid over the board until the feed has them.

use std::collections::BTreeMap;

use sweepers_api::pb::{self, MoveKind};
use sweepers_game::{BOMB_RADIUS, Cell, Tile};

use super::{Effect, Game};
use crate::session::Request;

/// A move that the feed does not show yet.
pub(super) struct Pending {
    stage: u32,
    play: pb::Move,
    /// The version from which it does, once the server has answered.
    pub version: Option<u64>,
}

impl Game {
    pub(super) fn play(&mut self, kind: MoveKind, cell: Cell) {
        let ((x, y), stage) = (self.view.size().xy(cell), self.view.progress().stage);
        let play = pb::Move::new(kind, x, y);
        self.pending.push_back(Pending { stage, play, version: None });
        self.effects.push(Effect::Send(Request::Move { stage, play }));
    }

    pub fn could_not_send(&mut self, request: &Request) {
        if matches!(request, Request::Move { .. }) {
            self.pending.pop_back();
        }
        self.notify("Too many moves are waiting for the server; that one was not made.");
    }

    /// What the player's unanswered moves, and a held button, make of the board. `None` is a
    /// cell that is pressed.
    pub fn predictions(&self) -> BTreeMap<Cell, Option<Tile>> {
        let (size, mut cells) = (self.view.size(), BTreeMap::new());
        let pending = self.pending.iter().filter(|pending| pending.stage == self.view.progress().stage);
        let moves =
            pending.filter_map(|Pending { play, .. }| Some((play.kind(), size.cell(play.x, play.y)?)));
        for (kind, cell) in moves.chain(self.mouse.held()).filter(|_| self.view.phase().takes_moves()) {
            let radius = match kind {
                MoveKind::Bomb => BOMB_RADIUS,
                kind => (kind == MoveKind::Chord).into(),
            };
            let targets =
                size.block(cell, radius).filter(|&target| kind != MoveKind::Chord || target != cell);
            for target in targets {
                let Some(tile) = cells.get(&target).copied().unwrap_or(Some(self.view.tile(target))) else {
                    continue;
                };
                match kind {
                    MoveKind::Flag if tile.can_mark() => cells.insert(target, Some(Tile::Flag)),
                    MoveKind::Question if tile.can_mark() => cells.insert(target, Some(Tile::Question)),
                    MoveKind::Unflag if tile.can_mark() => cells.insert(target, Some(Tile::Hidden)),
                    _ if tile.can_open() => cells.insert(target, None),
                    _ => None,
                };
            }
        }
        cells
    }
}
