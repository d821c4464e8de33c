//! Takes a call about one room to the node that owns the room, and there to its handler.

use futures_util::future::BoxFuture;
use sweepers_game::RoomName;
use tonic::{Request, Status};

use crate::errors;
use crate::identity::Caller;
use crate::rooms::RoomHandle;
use crate::rpc::Service;
use crate::rpc::shared::dispatch::Forward;

/// The handler of a request about one room. It runs on the node that owns the room.
pub(crate) trait HandleInRoom<Reply>: Forward<Reply> {
    fn handle(self, call: RoomCall<'_>) -> impl Future<Output = Result<Reply, Status>> + Send;
}

/// What a room's handler works with: the room, the caller and the rest of the server.
pub(crate) struct RoomCall<'a> {
    pub service: &'a Service,
    pub name: &'a RoomName,
    pub room: RoomHandle,
    pub caller: Caller,
}

impl Service {
    /// Admits a call and runs its handler on the node that owns its room.
    pub(super) async fn handle_in_room<R: HandleInRoom<Reply>, Reply>(
        &self,
        request: Request<R>,
    ) -> Result<Reply, Status> {
        let (message, caller) = self.admit(request).await?;
        self.send_to_room(message, caller).await
    }

    /// Runs the handler of an admitted call on the node that owns its room.
    pub async fn send_to_room<R: HandleInRoom<Reply>, Reply>(
        &self,
        mut message: R,
        caller: Caller,
    ) -> Result<Reply, Status> {
        let name = message.room_mut().map_or("", |room| room);
        let name = RoomName::new(name).map_err(errors::invalid)?;
        if self.cluster.is_none() {
            return self.send_to_local_room(&name, message, caller).await;
        }
        // The cluster's futures are boxed, so that a single server's calls do not grow by their
        // size.
        let call = |owner| -> BoxFuture<_> {
            match owner {
                Some(node) => Box::pin(message.clone().forward(self, node, caller.clone())),
                None => Box::pin(self.send_to_local_room(&name, message.clone(), caller.clone())),
            }
        };
        Box::pin(self.call_room_owner(&name, &caller.peer, call)).await
    }

    async fn send_to_local_room<R: HandleInRoom<Reply>, Reply>(
        &self,
        name: &RoomName,
        message: R,
        caller: Caller,
    ) -> Result<Reply, Status> {
        let room = self.rooms.find(name).await?;
        let call = RoomCall {
            service: self,
            name,
            room,
            caller,
        };
        message.handle(call).await
    }
}
