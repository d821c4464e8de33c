//! [`Reviewer`]: the review of one player's moves in a replay.

use prost::Message;
use sweepers_game::{Attempt, Budget, Cell, Mode, MoveTargets, Review, ReviewBuilder, Size};

use super::convert::reviewed_move;
use super::moves::{Frame, MoveFollower};
use crate::pb::watch_response::Event;
use crate::{MalformedFeed, View, pb};

/// The most that a review's moves take when they are encoded. With the layout of the largest board,
/// the response stays under gRPC's usual limit of 4 MiB.
const MAX_MOVES_BYTES: usize = 3_000_000;

/// Why a replay has no review.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum NothingToReview {
    #[error("in Flags the aim is to hit mines, so there is nothing to review")]
    Flags,
    #[error("that player opened no cell, so there is nothing to review")]
    NoMoves,
    #[error("the replay's board changes its size")]
    ChangesSize,
    #[error(transparent)]
    Malformed(#[from] MalformedFeed),
}

/// Reviews a replay, one frame at a time. It runs the solver for every move, so do not use it on an
/// async thread.
pub struct Reviewer {
    player_id: u32,
    view: View,
    /// `None` until the first snapshot.
    follower: Option<MoveFollower>,
}

impl Reviewer {
    /// Starts a review of this player's moves. The replay must show their view of the game, unless
    /// they played alone.
    pub fn new(player_id: u32) -> Self {
        Self {
            player_id,
            view: View::default(),
            follower: None,
        }
    }

    /// Takes the next frame. Once `budget` is spent, later moves are left out of the review.
    pub fn add(&mut self, frame: pb::ReplayFrame, budget: &Budget) -> Result<(), NothingToReview> {
        let message = frame.event.unwrap_or_default();
        let changed_runs = match &message.event {
            Some(Event::Delta(delta)) => Some(delta.cells.clone()),
            Some(Event::Snapshot(_)) => None,
            _ => return Ok(()),
        };
        let size_before = self.view.size();
        self.view.apply(message, frame.at_ms)?;
        let size = self.view.size();
        if self.follower.is_some() && size != size_before {
            return Err(NothingToReview::ChangesSize);
        }
        if self.view.mode().is_some_and(Mode::seeks_mines) {
            return Err(NothingToReview::Flags);
        }

        let new_follower = || MoveFollower::new(&self.view, self.player_id);
        let follower = self.follower.get_or_insert_with(new_follower);
        let applied = Frame {
            after: &self.view,
            at_ms: frame.at_ms,
            budget,
        };
        match changed_runs {
            Some(runs) => follower.play(&frame.moves, &runs, applied),
            None => follower.copy_cells(size.cells(), applied),
        }
        Ok(())
    }

    /// Returns the review, after the last frame.
    pub fn finish(self, budget: &Budget) -> Result<pb::GetReviewResponse, NothingToReview> {
        let end = &self.view;
        let solution = end.solution();
        let follower = self.follower.ok_or(NothingToReview::NoMoves)?;
        let mut review = follower.builder.finish(solution.as_ref(), budget);
        let moves = encode_moves(end.size(), &mut review);
        if moves.is_empty() {
            return Err(NothingToReview::NoMoves);
        }

        // A team's figures say nothing about one of its players.
        let is_alone = end.settings().max_players <= 1;
        let performance = end.performance().filter(|_| is_alone);
        let mut summary = Vec::from_iter(performance.map(|figures| figures.describe()));
        summary.extend(review.summary());
        let practise = review.worth_practising().map(pb::Pattern::from);
        Ok(pb::GetReviewResponse {
            moves,
            summary,
            settings: Some(pb::Settings {
                width: end.size().width(),
                height: end.size().height(),
                ..end.settings()
            }),
            progress: Some(end.progress().clone()),
            layout: solution.iter().flat_map(|mines| mines.to_rows()).collect(),
            bbbv: solution.map(|mines| mines.figures().bbbv),
            performance: performance.map(|figures| pb::Performance {
                bbbv_solved: figures.bbbv_solved,
                clicks: figures.clicks,
                efficiency: figures.efficiency(),
            }),
            luck: review.luck(),
            practise: practise.unwrap_or_default().into(),
            cut_short: review.is_cut_short,
        })
    }
}

/// Converts as many moves as fit into a response, and removes the others from `review`.
fn encode_moves(size: Size, review: &mut Review) -> Vec<pb::ReviewedMove> {
    let mut moves = Vec::new();
    let mut bytes = 0;
    for played in &review.moves {
        let encoded = reviewed_move(size, played);
        bytes += encoded.encoded_len();
        if bytes > MAX_MOVES_BYTES {
            review.is_cut_short = true;
            break;
        }
        moves.push(encoded);
    }
    review.moves.truncate(moves.len());
    for index in review.hesitations() {
        moves[index].hesitation = true;
    }
    moves
}

/// Reviews a single move, which set off `mine` on the board that `before` shows.
pub fn review_mine(before: &View, mine: Cell, budget: &Budget) -> Option<pb::ReviewedMove> {
    let size = before.size();
    let mut builder = ReviewBuilder::new(size, before.settings().mines);
    for cell in size.cells() {
        builder.set_tile(cell, before.tile(cell), 0);
    }
    let attempt = Attempt {
        targets: MoveTargets::All(vec![mine]),
        chord: None,
        mine: Some(mine),
        at: 0,
        thought: 0,
    };
    builder.add(&attempt, budget);
    let review = builder.finish(None, budget);
    Some(reviewed_move(size, review.moves.first()?))
}
