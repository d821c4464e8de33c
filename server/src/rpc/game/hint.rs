//! The handler of `UseHint`.
//!
//! The room decides whether a hint is allowed. The hint itself is worked out on the compute pool,
//! from the same snapshot that the caller could ask for, so it cannot depend on a hidden mine.

use sweepers_api::View;
use sweepers_api::pb::{self, UseHintRequest, UseHintResponse};
use sweepers_game::{Action, Budget, Hint};
use tonic::Status;

use super::dispatch::{HandleInRoom, RoomCall};
use crate::limits::solver_payer;

impl HandleInRoom<UseHintResponse> for UseHintRequest {
    async fn handle(self, call: RoomCall<'_>) -> Result<UseHintResponse, Status> {
        let pool = &call.service.limits.compute;
        let payer = solver_payer(call.caller.peer.address);
        // Checking this first keeps a hint that is refused from making the stage unranked.
        pool.check(payer)?;
        let request = call.action_request(self.stage, [Action::UseHint])?;
        let reply = call.room.request(request.with_snapshot()).await?;

        let solve = move |budget: &Budget| {
            let mut view = View::default();
            view.apply(*reply.snapshot.unwrap_or_default(), 0)?;
            let response = advise(&self, &view, reply.is_first_open_safe, budget);
            Ok(UseHintResponse {
                version: view.version(),
                ..response.unwrap_or_default()
            })
        };
        pool.turn(payer).await?.run(solve).await?
    }
}

/// Returns `None` while the board is hidden or not yet dealt.
fn advise(
    request: &UseHintRequest,
    view: &View,
    is_first_open_safe: bool,
    budget: &Budget,
) -> Option<UseHintResponse> {
    let phase = view.phase();
    if !phase.takes_moves() && !phase.is_over() {
        return None;
    }
    let size = view.size();
    let position = view.position().within(budget);
    let odds = position.odds().ok()?;
    // A cell beyond the board stands for the nearest one on it.
    let pb::Cell { x, y } = request.near.unwrap_or_default();
    let near = size.cell(x.min(size.width() - 1), y.min(size.height() - 1))?;
    let hint = if is_first_open_safe {
        Some(Hint::first_move(near))
    } else {
        position.hint(&odds, near)
    };
    let mut chances = Vec::new();
    if request.odds {
        chances.extend(size.cells().map(|cell| odds.chance(cell).unwrap_or(0.0)));
    }
    Some(UseHintResponse {
        hint: hint.map(|hint| pb::Hint::of(size, &hint)),
        odds: chances,
        estimated: !odds.is_exact(),
        version: 0,
    })
}
