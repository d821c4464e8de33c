//! The handler of `GetTutorial`.

use sweepers_api::pb::{self, GetTutorialRequest, GetTutorialResponse, MoveKind};
use sweepers_game::{Tutorial, TutorialAction, TutorialStep};
use tonic::Status;

use crate::identity::Caller;
use crate::rpc::Service;
use crate::rpc::shared::dispatch::Handle;

impl Handle<GetTutorialResponse> for GetTutorialRequest {
    async fn handle(self, _: &Service, _: Caller) -> Result<GetTutorialResponse, Status> {
        let tutorial = Tutorial::BASICS;
        Ok(GetTutorialResponse {
            layout: tutorial.layout.iter().map(|&row| row.to_owned()).collect(),
            steps: tutorial.steps.iter().map(step).collect(),
            closing: tutorial.closing.to_owned(),
        })
    }
}

fn step(step: &TutorialStep) -> pb::TutorialStep {
    let cell = |(x, y)| pb::Cell { x, y };
    let kind = match step.action {
        TutorialAction::Open => MoveKind::Open,
        TutorialAction::Flag => MoveKind::Flag,
        TutorialAction::Chord => MoveKind::Chord,
    };
    let (x, y) = step.target;
    pb::TutorialStep {
        r#move: Some(pb::Move::new(kind, x, y)),
        number: step.number.map(cell),
        decides: step.decides.iter().copied().map(cell).collect(),
        text: step.text.to_owned(),
    }
}
