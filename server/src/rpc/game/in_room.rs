//! The handlers of the calls about one room. Each validates its request, applies the rate limits,
//! and sends a request to the room's actor.

use sweepers_api::pb::{self, *};
use sweepers_game::{Action, Command};
use tonic::Status;

use super::dispatch::{HandleInRoom, RoomCall};
use crate::errors;
use crate::rooms::{RoomReply, RoomRequest, RoomWatcher};
use crate::rpc::shared::fields::{self, room_options};
use crate::rpc::shared::streams::EncodedStream;
use crate::wire::encoded::Encoded;
use crate::wire::heartbeats::{Registration, with_heartbeats};

/// The stage number of an action that applies to whichever stage is current.
pub(super) const ANY_STAGE: u32 = 0;

impl RoomCall<'_> {
    /// Builds the request for a seated player's actions, and charges them to the player's rate
    /// limit.
    pub fn action_request(
        &self,
        stage: u32,
        actions: impl IntoIterator<Item = Action>,
    ) -> Result<RoomRequest, Status> {
        let who = self.caller.who()?;
        let commands: Vec<_> = actions
            .into_iter()
            .map(|action| Command::Act { who, stage, action })
            .collect();
        self.service.limits.moves.take(who, commands.len() as u32)?;
        Ok(RoomRequest::new(&self.caller).with_commands(commands))
    }

    /// Sends one action to the room.
    pub async fn act(&self, stage: u32, action: Action) -> Result<RoomReply, Status> {
        self.room
            .request(self.action_request(stage, [action])?)
            .await
    }

    /// Plays a batch of moves. A repeat of an earlier `request_id` gets the earlier reply.
    async fn play(
        &self,
        stage: u32,
        request_id: String,
        moves: impl IntoIterator<Item = Action>,
    ) -> Result<PlayResponse, Status> {
        let request_id = fields::request_id(request_id)?;
        let request = self
            .action_request(stage, moves)?
            .with_request_id(request_id);
        let reply = self.room.request(request).await?;
        if !reply.is_repeat {
            self.service
                .metrics
                .moves
                .inc_by(reply.played.outcomes.len() as u64);
        }
        Ok(reply.played)
    }

    /// Sends `request`, and returns the room as the caller sees it afterwards.
    async fn snapshot_after(&self, request: RoomRequest) -> Result<Option<Snapshot>, Status> {
        let reply = self.room.request(request.with_snapshot()).await?;
        Ok(reply.snapshot.map(|snapshot| *snapshot))
    }
}

impl HandleInRoom<JoinResponse> for JoinRequest {
    async fn handle(self, mut call: RoomCall<'_>) -> Result<JoinResponse, Status> {
        let name = call.service.chosen_name(&call.caller, &self.name)?;
        let address = call.caller.peer.address;
        call.service.limits.joins.take(address, 1)?;
        let token = call.caller.token_or_new();
        call.service.guests.remember(token.identity()).await?;
        let join = Command::Join {
            who: token.identity(),
            name,
            bot: self.bot,
        };
        let snapshot = call
            .snapshot_after(RoomRequest::new(&call.caller).with_commands(vec![join]))
            .await?;
        tracing::debug!(%address, name = ?self.name.trim(), "a player joined");
        Ok(JoinResponse {
            token: token.reveal(),
            snapshot,
        })
    }
}

impl HandleInRoom<OpenCellResponse> for OpenCellRequest {
    async fn handle(self, call: RoomCall<'_>) -> Result<OpenCellResponse, Status> {
        let Self { x, y, .. } = self;
        let action = if self.chord {
            Action::Chord { x, y }
        } else {
            Action::Open { x, y }
        };
        let PlayResponse {
            version,
            outcomes,
            cells,
            score,
        } = call.play(self.stage, self.request_id, [action]).await?;
        let outcome = outcomes.first().copied().unwrap_or_default();
        Ok(OpenCellResponse {
            version,
            outcome,
            cells,
            score,
        })
    }
}

impl HandleInRoom<FlagResponse> for FlagRequest {
    async fn handle(self, call: RoomCall<'_>) -> Result<FlagResponse, Status> {
        let mark =
            Mark::try_from(self.mark).map_err(|error| errors::unknown_value("mark", error))?;
        let action = Action::Mark {
            x: self.x,
            y: self.y,
            mark: mark.known().unwrap_or(sweepers_game::Mark::Flag),
        };
        let played = call.play(self.stage, String::new(), [action]).await?;
        Ok(FlagResponse {
            version: played.version,
        })
    }
}

impl HandleInRoom<PlayResponse> for PlayRequest {
    async fn handle(self, call: RoomCall<'_>) -> Result<PlayResponse, Status> {
        if !(1..=pb::MAX_BATCH).contains(&self.moves.len()) {
            return Err(errors::invalid(format_args!(
                "a batch has 1 to {} moves",
                pb::MAX_BATCH
            )));
        }
        let moves = self
            .moves
            .into_iter()
            .map(move_action)
            .collect::<Result<Vec<_>, _>>()?;
        call.play(self.stage, self.request_id, moves).await
    }
}

fn move_action(Move { kind, x, y }: Move) -> Result<Action, Status> {
    let mark = |mark| Action::Mark { x, y, mark };
    let kind =
        MoveKind::try_from(kind).map_err(|error| errors::unknown_value("kind of move", error))?;
    Ok(match kind {
        MoveKind::Unspecified | MoveKind::Open => Action::Open { x, y },
        MoveKind::Chord => Action::Chord { x, y },
        MoveKind::Bomb => Action::Bomb { x, y },
        MoveKind::Flag => mark(sweepers_game::Mark::Flag),
        MoveKind::Question => mark(sweepers_game::Mark::Question),
        MoveKind::Unflag => mark(sweepers_game::Mark::None),
    })
}

impl HandleInRoom<EncodedStream> for WatchRequest {
    async fn handle(self, call: RoomCall<'_>) -> Result<EncodedStream, Status> {
        let RoomCall {
            service,
            name,
            room,
            caller,
        } = call;
        let permit = service.limits.feeds.take(Some(caller.peer.address), 1)?;
        let registration = if self.heartbeats {
            Some(service.heartbeats.register(name.as_str()))
        } else {
            None
        };
        let last_answer = registration.as_ref().map(Registration::last_answer);
        let feed =
            RoomWatcher::open(room, caller, permit, self.count_spectators, last_answer).await?;
        let to_message = |beat| {
            Encoded::new(&WatchResponse {
                event: Some(watch_response::Event::Heartbeat(beat)),
            })
        };
        Ok(EncodedStream(with_heartbeats(
            feed,
            registration,
            to_message,
        )))
    }
}

impl HandleInRoom<GetRoomResponse> for GetRoomRequest {
    async fn handle(self, call: RoomCall<'_>) -> Result<GetRoomResponse, Status> {
        let snapshot = call.snapshot_after(RoomRequest::new(&call.caller)).await?;
        Ok(GetRoomResponse { snapshot })
    }
}

impl HandleInRoom<RestartResponse> for RestartRequest {
    async fn handle(self, call: RoomCall<'_>) -> Result<RestartResponse, Status> {
        let request = call.action_request(self.stage, [Action::Restart])?;
        let snapshot = call.snapshot_after(request).await?;
        Ok(RestartResponse { snapshot })
    }
}

impl HandleInRoom<UpdateRoomResponse> for UpdateRoomRequest {
    async fn handle(self, call: RoomCall<'_>) -> Result<UpdateRoomResponse, Status> {
        let options = call
            .service
            .guests
            .hide_secret_room(call.name, room_options(self.settings)?);
        let request = call.action_request(ANY_STAGE, [Action::Configure(options)])?;
        Ok(UpdateRoomResponse {
            snapshot: call.snapshot_after(request).await?,
        })
    }
}

impl HandleInRoom<GetRaceBoardsResponse> for GetRaceBoardsRequest {
    async fn handle(self, call: RoomCall<'_>) -> Result<GetRaceBoardsResponse, Status> {
        let request = RoomRequest::new(&call.caller).with_race_boards();
        Ok(*call
            .room
            .request(request)
            .await?
            .race_boards
            .unwrap_or_default())
    }
}

impl HandleInRoom<PointResponse> for PointRequest {
    async fn handle(self, call: RoomCall<'_>) -> Result<PointResponse, Status> {
        call.service.limits.cursors.take(call.caller.who()?, 1)?;
        let request = RoomRequest::new(&call.caller).with_cursor(self.x, self.y, self.ping);
        call.room.request(request).await.map(|_| PointResponse {})
    }
}

impl HandleInRoom<ReleaseReplaysResponse> for ReleaseReplaysRequest {
    async fn handle(self, call: RoomCall<'_>) -> Result<ReleaseReplaysResponse, Status> {
        let who = call.caller.who()?;
        call.service.limits.moves.take(who, 1)?;
        let reply = call.room.request(RoomRequest::new(&call.caller)).await?;
        if reply.creator != Some(who) {
            return Err(errors::denied(
                "NOT_HOST",
                "only the room's creator may release its replays",
            ));
        }
        call.service
            .store
            .replays()
            .release_replays(call.name)
            .await?;
        Ok(ReleaseReplaysResponse {})
    }
}

/// Implements the handlers that send one action and have an empty reply. Each line gives the stage
/// number and the action, as expressions of the request.
macro_rules! single_action_handlers {
    ($($request:ty => $reply:ident: |$message:pat_param| $stage:expr, $action:expr;)*) => {$(
        impl HandleInRoom<$reply> for $request {
            async fn handle(self, call: RoomCall<'_>) -> Result<$reply, Status> {
                let $message = self;
                call.act($stage, $action).await?;
                Ok($reply {})
            }
        }
    )*};
}

single_action_handlers! {
    LeaveRequest => LeaveResponse: |_| ANY_STAGE, Action::Leave;
    ReadyRequest => ReadyResponse: |request| request.stage, Action::Ready(!request.cancel);
    PauseRequest => PauseResponse: |request| request.stage, Action::Pause(!request.resume);
    SkipStageRequest => SkipStageResponse: |request| request.stage, Action::Skip;
    StartRequest => StartResponse: |request| request.stage, Action::Start;
    LockRoomRequest => LockRoomResponse: |request| ANY_STAGE, Action::Lock(!request.unlock);
    RemovePlayerRequest => RemovePlayerResponse: |request| ANY_STAGE, Action::Remove(request.player_id);
    PassHostRequest => PassHostResponse: |request| ANY_STAGE, Action::PassHost(request.player_id);
    OfferRematchRequest => OfferRematchResponse: |request| ANY_STAGE, Action::OfferRematch(!request.cancel);
    ResetTableRequest => ResetTableResponse: |_| ANY_STAGE, Action::ResetTable;
    ShowBoardsRequest => ShowBoardsResponse: |request| ANY_STAGE, Action::ShowBoards(!request.hide);
    MuteGuestRequest => MuteGuestResponse: |request| ANY_STAGE,
        Action::Mute { player: request.player_id, muted: !request.lift };
    ReturnSeatRequest => ReturnSeatResponse: |request| ANY_STAGE,
        Action::ReturnSeat { player: request.player_id, old: request.old_player_id };
}
