//! What a player asks of the server, and how each request is made.

use std::time::Duration;

use sweepers_api::{Call, Client, pb, retry_delay};
use sweepers_api::{Code, Status};
use sweepers_game::Options;
use tokio::time::{Instant, sleep};

/// How long a request that is safe to repeat keeps trying. It covers a cluster's failover.
const PATIENCE: Duration = Duration::from_secs(12);
const RETRY_EVERY: Duration = Duration::from_millis(100);

/// Anything but a move. A number is the stage that it is meant for, or a player's id.
#[derive(Clone, Debug, PartialEq)]
pub enum RoomRequest {
    /// Takes a seat, starts a new run or changes the name, which may be empty.
    Join(String),
    Leave,
    Restart(u32),
    Ready(u32),
    NotReady(u32),
    Start(u32),
    Pause(u32),
    Resume(u32),
    UseHint(u32),
    Say(String),
    Ping(u32, u32),
    Configure(Options),
    Lock(bool),
    Remove(u32),
    PassHost(u32),
}

impl RoomRequest {
    pub async fn send(self, client: &Client) -> Result<(), Status> {
        let room = String::new();
        match self {
            Self::Join(name) => insist(
                client,
                pb::JoinRequest {
                    room,
                    name,
                    bot: false,
                },
            )
            .await
            .map(drop),
            Self::Leave => client.call(pb::LeaveRequest { room }).await.map(drop),
            Self::Restart(stage) => insist(client, pb::RestartRequest { room, stage })
                .await
                .map(drop),
            Self::Ready(stage) => match insist(
                client,
                pb::ReadyRequest {
                    room,
                    stage,
                    cancel: false,
                },
            )
            .await
            {
                // A server without a ready check has only this way to a rematch.
                Err(status) if status.code() == Code::Unimplemented => {
                    Box::pin(Self::Restart(stage).send(client)).await
                }
                answer => answer.map(drop),
            },
            Self::NotReady(stage) => insist(
                client,
                pb::ReadyRequest {
                    room,
                    stage,
                    cancel: true,
                },
            )
            .await
            .map(drop),
            Self::Start(stage) => insist(client, pb::StartRequest { room, stage })
                .await
                .map(drop),
            Self::Pause(stage) => insist(
                client,
                pb::PauseRequest {
                    room,
                    stage,
                    resume: false,
                },
            )
            .await
            .map(drop),
            Self::Resume(stage) => insist(
                client,
                pb::PauseRequest {
                    room,
                    stage,
                    resume: true,
                },
            )
            .await
            .map(drop),
            Self::UseHint(stage) => insist(client, pb::UseHintRequest { room, stage })
                .await
                .map(drop),
            Self::Say(text) => client.call(pb::SayRequest { room, text }).await.map(drop),
            Self::Ping(x, y) => client
                .call(pb::PointRequest {
                    room,
                    x,
                    y,
                    ping: true,
                })
                .await
                .map(drop),
            Self::Configure(it) => client
                .call(pb::UpdateRoomRequest {
                    room,
                    settings: Some(it.into()),
                })
                .await
                .map(drop),
            Self::Lock(lock) => insist(
                client,
                pb::LockRoomRequest {
                    room,
                    unlock: !lock,
                },
            )
            .await
            .map(drop),
            Self::Remove(player_id) => client
                .call(pb::RemovePlayerRequest { room, player_id })
                .await
                .map(drop),
            Self::PassHost(player_id) => client
                .call(pb::PassHostRequest { room, player_id })
                .await
                .map(drop),
        }
    }
}

/// Plays moves in order. The request's id makes it safe to repeat.
pub async fn play(
    client: &Client,
    stage: u32,
    moves: Vec<pb::Move>,
) -> Result<pb::PlayResponse, Status> {
    insist(
        client,
        pb::PlayRequest {
            room: String::new(),
            moves,
            stage,
            request_id: new_id(),
        },
    )
    .await
}

/// The same, in the world.
pub async fn dig(client: &Client, moves: Vec<pb::DigMove>) -> Result<pb::DigResponse, Status> {
    insist(
        client,
        pb::DigRequest {
            moves,
            request_id: new_id(),
        },
    )
    .await
}

fn new_id() -> String {
    hex::encode(rand::random::<[u8; 6]>())
}

/// Repeats a request through an outage or a rate limit.
async fn insist<C: Call>(client: &Client, request: C) -> Result<C::Reply, Status> {
    let give_up = Instant::now() + PATIENCE;
    loop {
        let status = match client.call(request.clone()).await {
            Ok(reply) => return Ok(reply),
            Err(status) => status,
        };
        let pause = match status.code() {
            Code::Unavailable => Some(RETRY_EVERY),
            Code::ResourceExhausted => retry_delay(&status),
            _ => None,
        };
        match pause.filter(|&pause| pause < give_up.saturating_duration_since(Instant::now())) {
            Some(pause) => sleep(pause).await,
            None => return Err(status),
        }
    }
}
