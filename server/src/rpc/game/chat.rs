//! The handlers of a room's chat.

use sweepers_api::pb::*;
use sweepers_game::{Action, Refusal, RoomName};
use tonic::Status;

use super::dispatch::{HandleInRoom, RoomCall};
use super::in_room::ANY_STAGE;
use crate::errors;
use crate::rpc::Service;

impl HandleInRoom<SayResponse> for SayRequest {
    async fn handle(self, call: RoomCall<'_>) -> Result<SayResponse, Status> {
        let text = call.service.admit_chat(&call.caller, &self.text)?;
        call.act(ANY_STAGE, Action::Say(text)).await?;
        Ok(SayResponse {})
    }
}

impl HandleInRoom<ReportChatResponse> for ReportChatRequest {
    async fn handle(self, call: RoomCall<'_>) -> Result<ReportChatResponse, Status> {
        let RoomCall { service, name, .. } = call;
        service.admit_report(&call.caller)?;
        let chat = service.rooms.chat(name).await?;
        let line = chat
            .into_iter()
            .find(|line| line.id == self.line_id && line.id != 0);
        let line = line.ok_or_else(|| errors::from_refusal(&Refusal::NoSuchLine))?;
        let record = service.chat_record(name, line).await?;
        service.store.reports().add(&record).await?;
        Ok(ReportChatResponse {})
    }
}

impl Service {
    /// A line of a room's chat, with the full id of its author.
    pub(in crate::rpc) async fn chat_record(
        &self,
        room: &RoomName,
        line: LogLine,
    ) -> Result<ChatRecord, Status> {
        Ok(ChatRecord {
            room: room.to_string(),
            line_id: line.id,
            full_id: self.store.seats().holder(room, line.player_id).await?,
            name: line.name,
            text: line.text,
            reported_at_ms: 0,
        })
    }
}
