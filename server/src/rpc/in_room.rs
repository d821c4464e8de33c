//! The calls that a room's actor answers.

use sweepers_api::pb::{self, *};
use sweepers_game::{Action, ChatText, Command, RoomName};
use tonic::Status;

use super::fields::{options, player_name};
use super::{HandleInRoom, Streamed, Visit, fields};
use crate::encoded::Encoded;
use crate::errors;
use crate::heartbeats::{Registration, with_heartbeats};
use crate::rooms::{RoomReply, RoomRequest, Watcher};

impl Visit<'_> {
    /// Prepares a seated player's actions, within their rate limit.
    fn actions(
        &self,
        stage: u32,
        actions: impl IntoIterator<Item = Action>,
    ) -> Result<RoomRequest, Status> {
        let who = self.caller.who()?;
        let commands: Vec<_> = actions
            .into_iter()
            .map(|action| Command::Act { who, stage, action })
            .collect();
        self.limits.moves.take(who, commands.len() as u32)?;
        Ok(RoomRequest::new(&self.caller).with_commands(commands))
    }

    async fn act(&self, stage: u32, action: Action) -> Result<RoomReply, Status> {
        self.room.request(self.actions(stage, [action])?).await
    }

    async fn play(
        &self,
        stage: u32,
        request_id: String,
        moves: impl IntoIterator<Item = Action>,
    ) -> Result<PlayResponse, Status> {
        let request_id = fields::request_id(request_id)?;
        let answer = self
            .room
            .request(self.actions(stage, moves)?.with_request_id(request_id))
            .await?;
        if !answer.is_repeat {
            self.metrics
                .moves
                .inc_by(answer.played.outcomes.len() as u64);
        }
        Ok(answer.played)
    }

    async fn snapshot_after(&self, ask: RoomRequest) -> Result<Option<Snapshot>, Status> {
        Ok(self
            .room
            .request(ask.with_snapshot())
            .await?
            .snapshot
            .map(|snapshot| *snapshot))
    }
}

impl HandleInRoom<JoinResponse> for JoinRequest {
    async fn handle(self, mut visit: Visit<'_>) -> Result<JoinResponse, Status> {
        let name = player_name(&self.name)?;
        visit.limits.joins.take(visit.caller.peer.address, 1)?;
        let token = visit.caller.token_or_new();
        visit.guests.remember(token.identity()).await?;
        let join = Command::Join {
            who: token.identity(),
            name,
            bot: self.bot,
        };
        let snapshot = visit
            .snapshot_after(RoomRequest::new(&visit.caller).with_commands(vec![join]))
            .await?;
        tracing::debug!(address = %visit.caller.peer.address, name = ?self.name.trim(), "a player joined");
        Ok(JoinResponse {
            token: token.reveal(),
            snapshot,
        })
    }
}

impl HandleInRoom<OpenCellResponse> for OpenCellRequest {
    async fn handle(self, visit: Visit<'_>) -> Result<OpenCellResponse, Status> {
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
        } = visit.play(self.stage, self.request_id, [action]).await?;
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
    async fn handle(self, visit: Visit<'_>) -> Result<FlagResponse, Status> {
        let mark =
            Mark::try_from(self.mark).map_err(|error| errors::unknown_value("mark", error))?;
        let action = Action::Mark {
            x: self.x,
            y: self.y,
            mark: mark.known().unwrap_or(sweepers_game::Mark::Flag),
        };
        Ok(FlagResponse {
            version: visit
                .play(self.stage, String::new(), [action])
                .await?
                .version,
        })
    }
}

impl HandleInRoom<PlayResponse> for PlayRequest {
    async fn handle(self, visit: Visit<'_>) -> Result<PlayResponse, Status> {
        if !(1..=pb::MAX_BATCH).contains(&self.moves.len()) {
            return Err(errors::invalid(format_args!(
                "a batch has 1 to {} moves",
                pb::MAX_BATCH
            )));
        }
        let moves = self
            .moves
            .into_iter()
            .map(action)
            .collect::<Result<Vec<_>, _>>()?;
        visit.play(self.stage, self.request_id, moves).await
    }
}

fn action(Move { kind, x, y }: Move) -> Result<Action, Status> {
    let mark = |mark| Action::Mark { x, y, mark };
    Ok(match MoveKind::try_from(kind) {
        Ok(MoveKind::Unspecified | MoveKind::Open) => Action::Open { x, y },
        Ok(MoveKind::Chord) => Action::Chord { x, y },
        Ok(MoveKind::Bomb) => Action::Bomb { x, y },
        Ok(MoveKind::Flag) => mark(sweepers_game::Mark::Flag),
        Ok(MoveKind::Question) => mark(sweepers_game::Mark::Question),
        Ok(MoveKind::Unflag) => mark(sweepers_game::Mark::None),
        _ => {
            return Err(errors::unknown_value(
                "kind of move",
                prost::UnknownEnumValue(kind),
            ));
        }
    })
}

impl HandleInRoom<Streamed> for WatchRequest {
    async fn handle(self, visit: Visit<'_>) -> Result<Streamed, Status> {
        let Visit {
            name,
            heartbeats,
            limits,
            room,
            caller,
            ..
        } = visit;
        let permit = limits.feeds.take(Some(caller.peer.address), 1)?;
        let registration = self.heartbeats.then(|| heartbeats.register(name.as_str()));
        let last_answer = registration.as_ref().map(Registration::last_answer);
        let feed = Watcher::open(room, caller, permit, self.count_spectators, last_answer).await?;
        let to_message = |beat| {
            Encoded::new(&WatchResponse {
                event: Some(watch_response::Event::Heartbeat(beat)),
            })
        };
        Ok(Streamed(with_heartbeats(feed, registration, to_message)))
    }
}

impl HandleInRoom<GetRoomResponse> for GetRoomRequest {
    async fn handle(self, visit: Visit<'_>) -> Result<GetRoomResponse, Status> {
        Ok(GetRoomResponse {
            snapshot: visit
                .snapshot_after(RoomRequest::new(&visit.caller))
                .await?,
        })
    }
}

impl HandleInRoom<RestartResponse> for RestartRequest {
    async fn handle(self, visit: Visit<'_>) -> Result<RestartResponse, Status> {
        Ok(RestartResponse {
            snapshot: visit
                .snapshot_after(visit.actions(self.stage, [Action::Restart])?)
                .await?,
        })
    }
}

impl HandleInRoom<UpdateRoomResponse> for UpdateRoomRequest {
    async fn handle(self, visit: Visit<'_>) -> Result<UpdateRoomResponse, Status> {
        let options = visit
            .guests
            .hide_secret_room(visit.name, options(self.settings)?);
        let ask = visit.actions(0, [Action::Configure(options)])?;
        Ok(UpdateRoomResponse {
            snapshot: visit.snapshot_after(ask).await?,
        })
    }
}

impl HandleInRoom<SayResponse> for SayRequest {
    async fn handle(self, visit: Visit<'_>) -> Result<SayResponse, Status> {
        let text = ChatText::new(&self.text).map_err(errors::invalid)?;
        if visit.switches.no_chat {
            return Err(errors::denied(
                "TURNED_OFF",
                "this server has no chat (--no-chat)",
            ));
        }
        let who = visit.caller.who()?;
        visit
            .limits
            .sanctions
            .check_chat(&visit.store.keys().full_id(who))?;
        visit.limits.chat.take(who, 1)?;
        visit
            .act(0, Action::Say(text))
            .await
            .map(|_| SayResponse {})
    }
}

impl HandleInRoom<PointResponse> for PointRequest {
    async fn handle(self, visit: Visit<'_>) -> Result<PointResponse, Status> {
        visit.limits.cursors.take(visit.caller.who()?, 1)?;
        let ask = RoomRequest::new(&visit.caller).with_cursor(self.x, self.y, self.ping);
        visit.room.request(ask).await.map(|_| PointResponse {})
    }
}

impl HandleInRoom<ReleaseReplaysResponse> for ReleaseReplaysRequest {
    async fn handle(self, visit: Visit<'_>) -> Result<ReleaseReplaysResponse, Status> {
        let who = visit.caller.who()?;
        visit.limits.moves.take(who, 1)?;
        if visit
            .room
            .request(RoomRequest::new(&visit.caller))
            .await?
            .creator
            != Some(who)
        {
            return Err(errors::denied(
                "NOT_HOST",
                "only the room's creator may release its replays",
            ));
        }
        visit
            .store
            .replays()
            .release_replays(&RoomName::new(&self.room).map_err(errors::invalid)?)
            .await?;
        Ok(ReleaseReplaysResponse {})
    }
}

/// Calls that are one action with an empty reply.
macro_rules! plain_actions {
    ($($request:ty => $reply:ident: |$it:pat_param| $stage:expr, $action:expr;)*) => {$(
        impl HandleInRoom<$reply> for $request {
            async fn handle(self, visit: Visit<'_>) -> Result<$reply, Status> {
                let $it = self;
                visit.act($stage, $action).await.map(|_| $reply {})
            }
        }
    )*};
}

plain_actions! {
    LeaveRequest => LeaveResponse: |_| 0, Action::Leave;
    ReadyRequest => ReadyResponse: |it| it.stage, Action::Ready(!it.cancel);
    PauseRequest => PauseResponse: |it| it.stage, Action::Pause(!it.resume);
    UseHintRequest => UseHintResponse: |it| it.stage, Action::UseHint;
    StartRequest => StartResponse: |it| it.stage, Action::Start;
    LockRoomRequest => LockRoomResponse: |it| 0, Action::Lock(!it.unlock);
    RemovePlayerRequest => RemovePlayerResponse: |it| 0, Action::Remove(it.player_id);
    PassHostRequest => PassHostResponse: |it| 0, Action::PassHost(it.player_id);
}
