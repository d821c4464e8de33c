//! The player's own moves are shown at once, without waiting for the server. This keeps them until
//! the feed includes them, and predicts what they do to the board.

use std::collections::{BTreeMap, VecDeque};

use sweepers_api::View;
use sweepers_api::pb::{self, MoveKind};
use sweepers_game::{BOMB_RADIUS, Cell, Tile};

/// The moves that the feed does not show yet, oldest first.
#[derive(Default)]
pub struct PendingMoves {
    moves: VecDeque<PendingMove>,
}

struct PendingMove {
    stage: u32,
    play: pb::Move,
    /// The first version of the feed that includes the move. `None` until the server has replied.
    version: Option<u64>,
}

/// The board as it will be once the player's moves have arrived.
pub struct Predictions<'a> {
    view: &'a View,
    changed: BTreeMap<Cell, Option<Tile>>,
}

impl Predictions<'_> {
    /// The predicted tile. `None` for a cell that is being opened, whose content is not known yet.
    pub fn tile(&self, cell: Cell) -> Option<Tile> {
        self.changed
            .get(&cell)
            .copied()
            .unwrap_or(Some(self.view.tile(cell)))
    }

    fn play(&mut self, kind: MoveKind, cell: Cell) {
        let radius = match kind {
            MoveKind::Bomb => BOMB_RADIUS,
            MoveKind::Chord => 1,
            _ => 0,
        };
        for target in self.view.size().block(cell, radius) {
            if kind == MoveKind::Chord && target == cell {
                continue;
            }
            let predicted = match (kind, self.tile(target)) {
                (MoveKind::Flag, Some(tile)) if tile.can_mark() => Some(Tile::Flag),
                (MoveKind::Question, Some(tile)) if tile.can_mark() => Some(Tile::Question),
                (MoveKind::Unflag, Some(tile)) if tile.can_mark() => Some(Tile::Hidden),
                (_, Some(tile)) if tile.can_open() => None,
                _ => continue,
            };
            self.changed.insert(target, predicted);
        }
    }
}

impl PendingMoves {
    pub fn is_empty(&self) -> bool {
        self.moves.is_empty()
    }

    pub fn add(&mut self, stage: u32, play: pb::Move) {
        self.moves.push_back(PendingMove {
            stage,
            play,
            version: None,
        });
    }

    /// Forgets the latest move, because it could not be sent.
    pub fn withdraw_last(&mut self) {
        self.moves.pop_back();
    }

    /// Records the server's reply: the feed includes the oldest `count` unanswered moves from
    /// `version` on.
    pub fn settle(&mut self, count: usize, version: u64) {
        let unanswered = self
            .moves
            .iter_mut()
            .filter(|pending| pending.version.is_none());
        for pending in unanswered.take(count) {
            pending.version = Some(version);
        }
    }

    /// Forgets the moves that the feed includes, now that it has reached version `shown`.
    pub fn forget_shown(&mut self, shown: u64) {
        self.moves
            .retain(|pending| pending.version.is_none_or(|version| version > shown));
    }

    /// Forgets every move that the server has replied to. After a reconnection the snapshot
    /// includes them all, but its version may not say so, because a server that keeps its rooms in
    /// memory starts counting again.
    pub fn forget_answered(&mut self) {
        self.forget_shown(u64::MAX);
    }

    /// Lays the pending moves over `view`. `held` is the move that a held mouse button is about to
    /// make.
    pub fn predict<'a>(&self, view: &'a View, held: Option<(MoveKind, Cell)>) -> Predictions<'a> {
        let mut predictions = Predictions {
            view,
            changed: BTreeMap::new(),
        };
        if !view.phase().takes_moves() {
            return predictions;
        }
        for PendingMove { stage, play, .. } in &self.moves {
            if *stage == view.progress().stage
                && let Some(cell) = view.size().cell(play.x, play.y)
            {
                predictions.play(play.kind(), cell);
            }
        }
        if let Some((kind, cell)) = held {
            predictions.play(kind, cell);
        }
        predictions
    }
}
