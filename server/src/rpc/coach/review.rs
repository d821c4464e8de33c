//! The handler of `GetReview`. It reviews the frames that `GetReplay` would send, so a review cannot
//! show what its replay withholds.

use std::time::{Duration, Instant};

use sweepers_api::pb::{GetReviewRequest, GetReviewResponse, ReplayFrame};
use sweepers_api::{NothingToReview, Reviewer};
use sweepers_game::{Budget, PlayerId};
use tonic::Status;

use crate::errors;
use crate::identity::Caller;
use crate::limits::solver_payer;
use crate::rpc::Service;
use crate::rpc::shared::dispatch::Handle;
use crate::rpc::shared::replay_reader::FoundReplay;

/// After this much time in the pool, the rest of a game's moves go unjudged.
const MAX_JUDGING_TIME: Duration = Duration::from_secs(5);
/// How much time it may then take to trace wrong flags, and to make drills of the mistakes.
const MAX_FINISHING_TIME: Duration = Duration::from_secs(2);
/// The memory of a review's moves, and of its boards for each cell.
const MOVES_BYTES: usize = 4 << 20;
const BYTES_PER_CELL: usize = 40;

impl Handle<GetReviewResponse> for GetReviewRequest {
    async fn handle(self, service: &Service, caller: Caller) -> Result<GetReviewResponse, Status> {
        let replay = FoundReplay::find(service, &caller, self.replay_id).await?;
        let player = match self.player_id {
            Some(id) => PlayerId::new(id),
            None => replay.default_viewer().or_else(|| only_player(&replay)),
        };
        let player = player.ok_or_else(|| {
            errors::invalid("you did not play this game, so give the id of a player who did")
        })?;
        let bytes = MOVES_BYTES + replay.cell_count() as usize * BYTES_PER_CELL;
        let payer = solver_payer(caller.peer.address);

        let mut review = TimedReviewer {
            reviewer: Reviewer::new(player.get()),
            time_left: MAX_JUDGING_TIME,
        };
        let add_first = |frame, budget: &_| review.add(vec![frame], budget);
        let (mut added, mut reader) = replay.start(Some(player), payer, add_first).await?;
        loop {
            review = added.map_err(errors::nothing_to_review)?;
            reader.reserve(bytes)?;
            if reader.is_finished() {
                break;
            }
            let add_next = |frames, budget: &_| review.add(frames, budget);
            (added, reader) = reader.read_piece(add_next).await?;
        }

        let finish = |budget: &_| review.reviewer.finish(&limited(budget, MAX_FINISHING_TIME));
        let turn = service.limits.compute.turn_on_credit(payer).await;
        turn.run(finish).await?.map_err(errors::nothing_to_review)
    }
}

fn only_player(replay: &FoundReplay) -> Option<PlayerId> {
    match &replay.summary().members[..] {
        [only] => PlayerId::new(only.player_id),
        _ => None,
    }
}

/// A review with a limit on its time over all of its jobs.
struct TimedReviewer {
    reviewer: Reviewer,
    time_left: Duration,
}

impl TimedReviewer {
    fn add(mut self, frames: Vec<ReplayFrame>, budget: &Budget) -> Result<Self, NothingToReview> {
        let started = Instant::now();
        let budget = limited(budget, self.time_left);
        for frame in frames {
            self.reviewer.add(frame, &budget)?;
        }
        self.time_left = self.time_left.saturating_sub(started.elapsed());
        Ok(self)
    }
}

/// `budget`, which also runs out after `time` from now.
fn limited(budget: &Budget, time: Duration) -> Budget {
    let budget = budget.clone();
    let deadline = Instant::now() + time;
    Budget::until(move || Instant::now() >= deadline || budget.is_spent())
}
