//! The handlers that read and delete chat, in a room or in the world, and that list its reports.

use std::sync::Arc;

use sweepers_api::Call;
use sweepers_api::pb::*;
use sweepers_game::{Command, RoomName};
use tonic::{Code, Status};

use super::HandleAdmin;
use crate::cluster::Node;
use crate::errors;
use crate::rpc::Service;
use crate::rpc::shared::gate::Operator;

/// Where something was said.
enum ChatPlace {
    Room(RoomName),
    World,
}

impl ChatPlace {
    fn parse(service: &Service, text: &str) -> Result<Self, Status> {
        if text == service.world.name.as_str() {
            return Ok(Self::World);
        }
        RoomName::new(text).map(Self::Room).map_err(errors::invalid)
    }

    /// Runs `handle` if this node owns the place, and otherwise sends `request` to the node that does.
    async fn on_owner<
        R: Call<Reply: prost::Message>,
        Fut: Future<Output = Result<R::Reply, Status>>,
    >(
        &self,
        service: &Service,
        operator: &Operator,
        request: &R,
        handle: impl Fn() -> Fut,
    ) -> Result<R::Reply, Status> {
        let peer = &operator.peer;
        let call = async |owner: Option<Arc<Node>>| match owner {
            Some(node) => {
                node.forward(request.clone(), Some(operator.token.clone()), peer.address)
                    .await
            }
            None => handle().await,
        };
        let world = &service.world;
        match self {
            Self::Room(name) => service.call_room_owner(name, peer, &call).await,
            Self::World => {
                service
                    .call_owner(&world.name, peer, || world.is_here(), &call)
                    .await
            }
        }
    }
}

impl HandleAdmin<ListChatResponse> for ListChatRequest {
    fn log_target(&self) -> String {
        self.room.clone()
    }

    async fn handle(
        self,
        service: &Service,
        operator: Operator,
    ) -> Result<ListChatResponse, Status> {
        let place = ChatPlace::parse(service, &self.room)?;
        place
            .on_owner(service, &operator, &self, || list_chat(service, &place))
            .await
    }
}

async fn list_chat(service: &Service, place: &ChatPlace) -> Result<ListChatResponse, Status> {
    let mut lines = Vec::new();
    match place {
        ChatPlace::World => lines = service.world.chat(),
        ChatPlace::Room(name) => {
            for line in service.rooms.chat(name).await? {
                lines.push(service.chat_record(name, line).await?);
            }
        }
    }
    Ok(ListChatResponse { lines })
}

impl HandleAdmin<DeleteChatResponse> for DeleteChatRequest {
    fn log_target(&self) -> String {
        format!("line {} in {}", self.line_id, self.room)
    }

    async fn handle(
        self,
        service: &Service,
        operator: Operator,
    ) -> Result<DeleteChatResponse, Status> {
        let place = ChatPlace::parse(service, &self.room)?;
        let room = match &place {
            ChatPlace::Room(name) => name.as_str(),
            ChatPlace::World => service.world.name.as_str(),
        };
        let delete = || delete_line(service, &place, self.line_id);
        let deleted = place.on_owner(service, &operator, &self, delete).await;
        // A report outlasts its line, and even its room.
        let is_gone = deleted
            .as_ref()
            .err()
            .is_none_or(|status| status.code() == Code::NotFound);
        if is_gone && service.store.reports().remove(room, self.line_id).await? {
            return Ok(DeleteChatResponse {});
        }
        deleted
    }
}

async fn delete_line(
    service: &Service,
    place: &ChatPlace,
    id: u64,
) -> Result<DeleteChatResponse, Status> {
    match place {
        ChatPlace::Room(name) => {
            service
                .rooms
                .run_server_command(name, Command::DeleteLine(id))
                .await?
        }
        ChatPlace::World => service.world.delete_line(id)?,
    }
    Ok(DeleteChatResponse {})
}

impl HandleAdmin<ListReportsResponse> for ListReportsRequest {
    fn log_target(&self) -> String {
        String::new()
    }

    async fn handle(self, service: &Service, _: Operator) -> Result<ListReportsResponse, Status> {
        Ok(ListReportsResponse {
            lines: service.store.reports().list().await?,
        })
    }
}
