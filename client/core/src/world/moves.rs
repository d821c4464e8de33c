//! A player's moves in the world, from when they are made until the feed shows them.

use std::collections::VecDeque;
use std::time::Duration;

use sweepers_api::{Client, Status, Terrain, pb};
use sweepers_game::Tile;
use sweepers_game::world::{Claim, WorldCell};
use tokio::time::Instant;

use crate::move_queue::{MoveQueue, QueueItem};
use crate::room::request;

/// What is claimed about a cell, and the cell.
pub type Move = (Claim, WorldCell);

impl QueueItem for Move {
    type Reply = pb::DigResponse;

    fn batches_with(&self, _: &Self) -> bool {
        true
    }

    async fn send(client: &Client, batch: &[Self]) -> Result<pb::DigResponse, Status> {
        request::dig(client, batch.iter().map(|&dig| dig.into()).collect()).await
    }

    fn is_mistake(reply: &pb::DigResponse) -> bool {
        reply.frozen_ms > 0
    }
}

/// A move that the feed has not shown yet.
struct PendingMove {
    claim: Claim,
    /// The cells that it will reveal. They are noted when the move is made, because more hidden
    /// cells can appear beside a chord when a sector wakes.
    cells: Vec<WorldCell>,
}

impl PendingMove {
    fn hidden_cells(&self, terrain: &Terrain) -> impl Iterator<Item = WorldCell> {
        self.cells
            .iter()
            .copied()
            .filter(|&cell| is_hidden(cell, terrain))
    }
}

fn is_hidden(cell: WorldCell, terrain: &Terrain) -> bool {
    terrain.tile(cell) == Some(Tile::Hidden)
}

/// Sends a player's moves, and keeps track of those that should be drawn as pending.
pub struct WorldMoves {
    queue: MoveQueue<Move>,
    /// The moves that are in the queue, oldest first.
    unanswered: VecDeque<PendingMove>,
    /// The moves that the server has accepted, and that the feed has not shown yet.
    unseen: Vec<PendingMove>,
    /// The end of the freeze that follows a mistake.
    frozen_until: Instant,
}

impl WorldMoves {
    pub fn new(client: Client) -> Self {
        Self {
            queue: MoveQueue::new(client),
            unanswered: VecDeque::new(),
            unseen: Vec::new(),
            frozen_until: Instant::now(),
        }
    }

    fn pending_moves(&self) -> impl Iterator<Item = &PendingMove> {
        self.unanswered.iter().chain(&self.unseen)
    }

    /// Whether a move has yet to be answered, or to be shown by the feed.
    pub fn is_busy(&self) -> bool {
        self.pending_moves().next().is_some()
    }

    /// The cells that are about to be revealed, each with what was claimed about it.
    pub fn pending(&self, terrain: &Terrain) -> Vec<Move> {
        let mut cells = Vec::new();
        for pending in self.pending_moves() {
            cells.extend(
                pending
                    .hidden_cells(terrain)
                    .map(|cell| (pending.claim, cell)),
            );
        }
        cells
    }

    /// How long the player must still wait after a mistake. It is zero if they can move.
    pub fn frozen_for(&self) -> Duration {
        self.frozen_until.saturating_duration_since(Instant::now())
    }

    /// Queues a move, or returns a sentence that says why it cannot be made now.
    pub(super) fn dig(
        &mut self,
        claim: Claim,
        target: WorldCell,
        terrain: &Terrain,
    ) -> Result<(), &'static str> {
        if !self.frozen_for().is_zero() {
            return Err("You are frozen for a moment.");
        }
        if self.pending_moves().count() >= pb::MAX_BATCH || !self.queue.push((claim, target)) {
            return Err("The server has not answered your earlier moves yet.");
        }
        let mut cells = Vec::new();
        if claim == Claim::Chord {
            cells.extend(target.neighbors());
        }
        cells.push(target);
        cells.retain(|&cell| is_hidden(cell, terrain));
        self.unanswered.push_back(PendingMove { claim, cells });
        Ok(())
    }

    /// Waits for the next call to end, and returns its moves with its reply. Returns `None` at
    /// once if no move is waiting for a reply. Cancel-safe.
    pub(super) async fn next_reply(
        &mut self,
    ) -> Option<Result<(Vec<Move>, pb::DigResponse), Status>> {
        let sent = self.queue.next_result().await?;
        let answered: Vec<_> = self.unanswered.drain(..sent.items.len()).collect();
        // The queue has dropped these without sending them, so they are no longer pending.
        self.unanswered.drain(..sent.dropped);
        let reply = match sent.reply {
            Ok(reply) => reply,
            Err(status) => return Some(Err(status)),
        };
        for (pending, outcome) in answered.into_iter().zip(reply.outcomes()) {
            if matches!(outcome, pb::DigOutcome::Right | pb::DigOutcome::Mistake) {
                self.unseen.push(pending);
            }
        }
        self.frozen_until = Instant::now() + Duration::from_millis(reply.frozen_ms.into());
        Some(Ok((sent.items, reply)))
    }

    /// Stops tracking the moves whose cells `terrain` now shows.
    pub(super) fn forget_shown(&mut self, terrain: &Terrain) {
        self.unseen
            .retain(|pending| pending.hidden_cells(terrain).next().is_some());
    }

    /// Waits a moment for the remaining moves to be sent.
    pub(super) async fn close(&mut self) {
        self.queue.close().await;
    }
}
