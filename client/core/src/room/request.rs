//! What a player asks of the server, and how each request is made.

use sweepers_api::{Call, Client, Status, pb};
use sweepers_game::{Options, Skill};

use crate::retry::call_repeatedly;

/// Any request in a room other than a move.
///
/// The variants from `Restart` to `Skip` carry the number of the stage that they are meant for,
/// so that one which arrives late or twice does not affect the next stage.
#[derive(Clone, Debug, PartialEq)]
pub enum RoomRequest {
    /// Takes a seat, starts a new run or changes the player's name. The name may be empty.
    Join(String),
    Leave,
    Restart(u32),
    Ready(u32),
    NotReady(u32),
    Start(u32),
    Pause(u32),
    Resume(u32),
    /// Has the player's bots play the rest of the stage at high speed.
    Skip(u32),
    AddBot(Skill),
    Say(String),
    /// Points the other players to the cell at this column and row.
    Ping(u32, u32),
    /// Changes the room's rules.
    Configure(Options),
    /// Locks the room against newcomers, or with `false` unlocks it.
    Lock(bool),
    /// Removes the player with this id.
    Remove(u32),
    /// Makes the player with this id the host.
    PassHost(u32),
    /// Keeps the player with this id from chatting and from changing their name.
    MuteGuest(u32),
    UnmuteGuest(u32),
    /// Gives `player` what the seat `old` had.
    ReturnSeat {
        player: u32,
        old: u32,
    },
    ResetTable,
    /// Lets spectators see the racers' boards, or with `false` hides them.
    ShowBoards(bool),
    /// Offers a rematch after a rated race, or with `false` takes the offer back.
    OfferRematch(bool),
    /// Reports the line of chat with this id to the server's operator.
    Report(u64),
}

impl RoomRequest {
    /// Makes the call. Those that are safe to repeat are repeated through an outage.
    pub async fn send(self, client: &Client) -> Result<(), Status> {
        // The client fills in its own room.
        let room = String::new();
        match self {
            Self::Join(name) => {
                let request = pb::JoinRequest {
                    room,
                    name,
                    bot: false,
                };
                call_with_retries(client, request).await
            }
            Self::Leave => call_once(client, pb::LeaveRequest { room }).await,
            Self::Restart(stage) => {
                call_with_retries(client, pb::RestartRequest { room, stage }).await
            }
            Self::Ready(stage) | Self::NotReady(stage) => {
                let cancel = matches!(self, Self::NotReady(_));
                let request = pb::ReadyRequest {
                    room,
                    stage,
                    cancel,
                };
                call_with_retries(client, request).await
            }
            Self::Start(stage) => call_with_retries(client, pb::StartRequest { room, stage }).await,
            Self::Pause(stage) | Self::Resume(stage) => {
                let resume = matches!(self, Self::Resume(_));
                let request = pb::PauseRequest {
                    room,
                    stage,
                    resume,
                };
                call_with_retries(client, request).await
            }
            Self::Skip(stage) => {
                call_with_retries(client, pb::SkipStageRequest { room, stage }).await
            }
            Self::AddBot(skill) => call_once(client, pb::AddBotRequest::from(skill)).await,
            Self::Say(text) => call_once(client, pb::SayRequest { room, text }).await,
            Self::Ping(x, y) => {
                let request = pb::PointRequest {
                    room,
                    x,
                    y,
                    ping: true,
                };
                call_once(client, request).await
            }
            Self::Configure(options) => {
                let settings = Some(options.into());
                call_once(client, pb::UpdateRoomRequest { room, settings }).await
            }
            Self::Lock(lock) => {
                let unlock = !lock;
                call_with_retries(client, pb::LockRoomRequest { room, unlock }).await
            }
            Self::Remove(player_id) => {
                call_once(client, pb::RemovePlayerRequest { room, player_id }).await
            }
            Self::PassHost(player_id) => {
                call_once(client, pb::PassHostRequest { room, player_id }).await
            }
            Self::MuteGuest(player_id) | Self::UnmuteGuest(player_id) => {
                let lift = matches!(self, Self::UnmuteGuest(_));
                let request = pb::MuteGuestRequest {
                    room,
                    player_id,
                    lift,
                };
                call_with_retries(client, request).await
            }
            Self::ReturnSeat { player, old } => {
                let request = pb::ReturnSeatRequest {
                    room,
                    player_id: player,
                    old_player_id: old,
                };
                call_once(client, request).await
            }
            Self::ResetTable => call_once(client, pb::ResetTableRequest { room }).await,
            Self::ShowBoards(show) => {
                call_with_retries(client, pb::ShowBoardsRequest { room, hide: !show }).await
            }
            Self::OfferRematch(offer) => {
                call_once(
                    client,
                    pb::OfferRematchRequest {
                        room,
                        cancel: !offer,
                    },
                )
                .await
            }
            Self::Report(line_id) => {
                call_once(client, pb::ReportChatRequest { room, line_id }).await
            }
        }
    }
}

async fn call_once(client: &Client, request: impl Call) -> Result<(), Status> {
    client.call(request).await.map(drop)
}

async fn call_with_retries(client: &Client, request: impl Call) -> Result<(), Status> {
    call_repeatedly(client, request).await.map(drop)
}

/// Plays moves in a room, in order. The request's id makes it safe to repeat.
pub async fn play(
    client: &Client,
    stage: u32,
    moves: Vec<pb::Move>,
) -> Result<pb::PlayResponse, Status> {
    let request = pb::PlayRequest {
        room: String::new(),
        moves,
        stage,
        request_id: new_request_id(),
    };
    call_repeatedly(client, request).await
}

/// Plays moves in the world, in order. The request's id makes it safe to repeat.
pub async fn dig(client: &Client, moves: Vec<pb::DigMove>) -> Result<pb::DigResponse, Status> {
    let request = pb::DigRequest {
        moves,
        request_id: new_request_id(),
    };
    call_repeatedly(client, request).await
}

fn new_request_id() -> String {
    hex::encode(rand::random::<[u8; 6]>())
}
