//! The player's own moves, laid over the board until the feed has them.

use std::collections::{BTreeMap, VecDeque};

use sweepers_api::View;
use sweepers_api::pb::{self, MoveKind};
use sweepers_game::{BOMB_RADIUS, Cell, Tile};

/// The moves that the feed does not show yet, oldest first.
#[derive(Default)]
pub struct Pending(VecDeque<PendingMove>);

struct PendingMove {
    stage: u32,
    play: pb::Move,
    /// The version from which the feed shows it, once the server has answered.
    version: Option<u64>,
}

/// The board as it will be once the player's moves have arrived.
pub struct Predictions<'a> {
    view: &'a View,
    changed: BTreeMap<Cell, Option<Tile>>,
}

impl Predictions<'_> {
    /// `None` for a cell that is pressed: it is being opened, and what it holds is not known yet.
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
        for target in self
            .view
            .size()
            .block(cell, radius)
            .filter(|&it| kind != MoveKind::Chord || it != cell)
        {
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

impl Pending {
    pub fn add(&mut self, stage: u32, play: pb::Move) {
        self.0.push_back(PendingMove {
            stage,
            play,
            version: None,
        });
    }

    pub fn withdraw_last(&mut self) {
        self.0.pop_back();
    }

    /// The oldest `count` moves without an answer are in the feed from `version` on.
    pub fn settle(&mut self, count: usize, version: u64) {
        let unanswered = self
            .0
            .iter_mut()
            .filter(|pending| pending.version.is_none());
        unanswered
            .take(count)
            .for_each(|pending| pending.version = Some(version));
    }

    pub fn forget_shown(&mut self, shown: u64) {
        self.0
            .retain(|pending| pending.version.is_none_or(|version| version > shown));
    }

    /// After a reconnection the snapshot has every answered move. Its version cannot be relied on
    /// to say so: a server that keeps its rooms in memory starts counting again.
    pub fn forget_answered(&mut self) {
        self.forget_shown(u64::MAX);
    }

    /// `held` is the move that a held mouse button is about to make.
    pub fn predict<'a>(&self, view: &'a View, held: Option<(MoveKind, Cell)>) -> Predictions<'a> {
        let mut predictions = Predictions {
            view,
            changed: BTreeMap::new(),
        };
        let plays = self
            .0
            .iter()
            .filter(|pending| pending.stage == view.progress().stage)
            .map(|it| it.play);
        let moves = plays.filter_map(|play| Some((play.kind(), view.size().cell(play.x, play.y)?)));
        if view.phase().is_committing_moves() {
            moves
                .chain(held)
                .for_each(|(kind, cell)| predictions.play(kind, cell));
        }
        predictions
    }
}
