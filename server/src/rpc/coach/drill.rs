//! The handlers of `ListPatterns` and `GetDrill`.

use sweepers_api::pb::{
    self, GetDrillRequest, GetDrillResponse, ListPatternsRequest, ListPatternsResponse,
};
use sweepers_game::{Drill, Pattern};
use tonic::Status;

use crate::errors;
use crate::identity::Caller;
use crate::limits::solver_payer;
use crate::rpc::Service;
use crate::rpc::shared::dispatch::Handle;

impl Handle<ListPatternsResponse> for ListPatternsRequest {
    async fn handle(self, _: &Service, _: Caller) -> Result<ListPatternsResponse, Status> {
        let patterns = Pattern::ALL.iter().map(|&pattern| pb::PatternInfo {
            pattern: pb::Pattern::from(pattern).into(),
            name: pattern.name().to_owned(),
            lesson: pattern.lesson(),
        });
        Ok(ListPatternsResponse {
            patterns: patterns.collect(),
        })
    }
}

impl Handle<GetDrillResponse> for GetDrillRequest {
    async fn handle(self, service: &Service, caller: Caller) -> Result<GetDrillResponse, Status> {
        let pattern = read_pattern(self.pattern)?;
        let missed = self.missed.as_ref().map(read_missed).transpose()?;
        let make = move |_: &_| {
            let drill = match missed {
                Some(drill) => drill.turned(rand::random_range(0..Drill::ORIENTATIONS)),
                None => Drill::generate(pattern, &mut rand::rng())
                    .ok_or_else(|| errors::unavailable("no drill was found; try again"))?,
            };
            GetDrillResponse::of(&drill)
                .ok_or_else(|| errors::invalid("no cell of that position can be proved"))
        };
        let payer = solver_payer(caller.peer.address);
        service.limits.compute.turn(payer).await?.run(make).await?
    }
}

fn read_pattern(number: i32) -> Result<Pattern, Status> {
    let pattern =
        pb::Pattern::try_from(number).map_err(|error| errors::unknown_value("pattern", error))?;
    Ok(pattern.known().unwrap_or(Pattern::FullNumber))
}

fn read_missed(missed: &pb::MissedPosition) -> Result<Drill, Status> {
    Drill::from_board_text(read_pattern(missed.pattern)?, &missed.board).map_err(errors::invalid)
}
