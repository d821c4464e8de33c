//! The handler of `AddBot`.

use sweepers_api::pb::{AddBotRequest, AddBotResponse, BotLevel};
use sweepers_game::{Action, Identity, Pace, PlayerId, Skill};
use tonic::Status;

use super::dispatch::{HandleInRoom, RoomCall};
use super::in_room::ANY_STAGE;
use crate::errors;

impl HandleInRoom<AddBotResponse> for AddBotRequest {
    async fn handle(self, call: RoomCall<'_>) -> Result<AddBotResponse, Status> {
        let level = BotLevel::try_from(self.level)
            .map_err(|error| errors::unknown_value("level", error))?;
        let mut pace = None;
        if self.pace != 0.0 {
            pace = Some(Pace::new(self.pace).map_err(errors::invalid)?);
        }
        call.service
            .limits
            .joins
            .take(call.caller.peer.address, 1)?;
        let action = Action::AddBot {
            // An identity is the digest of a token, and nobody can find a token for a random one.
            identity: Identity(rand::random()),
            skill: Skill::new(level.known(), pace),
        };
        let reply = call.act(ANY_STAGE, action).await?;
        Ok(AddBotResponse {
            player_id: reply.added_bot.map_or(0, PlayerId::get),
        })
    }
}
