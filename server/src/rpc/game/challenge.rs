//! The handlers of challenges. A challenge is just the id of a solo win's replay, so making one
//! stores nothing, and erasing its player ends it.

use sweepers_api::pb::{self, *};
use sweepers_api::{MalformedFeed, View};
use sweepers_game::{HeadStart, Layout, Room};
use tonic::Status;

use crate::errors;
use crate::identity::Caller;
use crate::limits::payer;
use crate::rooms::random_room_name;
use crate::rpc::Service;
use crate::rpc::shared::dispatch::Handle;
use crate::rpc::shared::fields::room_options;
use crate::rpc::shared::replay_reader::FoundReplay;

impl Handle<GetChallengeResponse> for GetChallengeRequest {
    async fn handle(
        self,
        service: &Service,
        caller: Caller,
    ) -> Result<GetChallengeResponse, Status> {
        let replay = find_challenge(service, &caller, self.replay_id).await?;
        Ok(GetChallengeResponse {
            game: Some(replay.summary().clone()),
        })
    }
}

impl Handle<AcceptChallengeResponse> for AcceptChallengeRequest {
    async fn handle(
        self,
        service: &Service,
        caller: Caller,
    ) -> Result<AcceptChallengeResponse, Status> {
        let who = caller.who()?;
        let address = caller.peer.address;
        service.check_rooms_can_be_made()?;
        service.chosen_name(&caller, &self.name)?;
        let replay = find_challenge(service, &caller, self.replay_id).await?;
        let game = replay.summary().clone();
        service
            .limits
            .check_new_room(address, replay.cell_count())?;
        service.limits.creations.take(address, 1)?;

        let (layout, head_start) = read_board(replay, &caller).await?;
        let rules = room_options(game.settings)?;
        let room = Room::challenge(who, &rules, layout, head_start, game.elapsed_ms)
            .map_err(|_| no_challenge("that game was won with its first move"))?;
        let name = random_room_name(None).map_err(errors::unavailable)?;
        service.rooms.create(&name, &room, address).await?;

        let room = name.to_string();
        let join = JoinRequest {
            room: room.clone(),
            name: self.name,
            bot: false,
        };
        service
            .send_to_room::<_, JoinResponse>(join, caller.clone())
            .await?;
        let start = StartRequest {
            room: room.clone(),
            stage: 0,
        };
        service
            .send_to_room::<_, StartResponse>(start, caller)
            .await?;
        Ok(AcceptChallengeResponse { room })
    }
}

fn no_challenge(why: &str) -> Status {
    errors::invalid(format_args!("this is no challenge: {why}"))
}

/// Finds a replay, and checks that it is of a solo win on a board that nobody knew.
async fn find_challenge(
    service: &Service,
    caller: &Caller,
    id: String,
) -> Result<FoundReplay, Status> {
    let replay = FoundReplay::find(service, caller, id).await?;
    let game = replay.summary();
    let rules = game.settings.unwrap_or_default();
    if rules.mode() != pb::Mode::Coop || game.members.len() != 1 {
        Err(no_challenge("that was not a solo game"))
    } else if rules.prepared {
        Err(no_challenge("that game's board was prepared"))
    } else if game.phase() != pb::Phase::Cleared {
        Err(no_challenge("that game was not won"))
    } else {
        Ok(replay)
    }
}

/// Plays a replay through, for its mines and for what was open when its clock started.
async fn read_board(replay: FoundReplay, caller: &Caller) -> Result<(Layout, HeadStart), Status> {
    let payer = payer(caller.peer.address, replay.cell_count());
    let add_first = |frame, _: &_| Playback::default().add(vec![frame]);
    let (mut played, mut reader) = replay.start(None, payer, add_first).await?;
    while !reader.is_finished() {
        let playback = played?;
        (played, reader) = reader
            .read_piece(|frames, _: &_| playback.add(frames))
            .await?;
    }
    let Playback { view, at_start } = played?;
    let damaged = || errors::unavailable("that game's replay is not complete");
    let layout = view.solution().ok_or_else(damaged)?;
    let at_start = at_start.ok_or_else(damaged)?;
    let is_open = |cell| at_start.tile(cell).is_open();
    let head_start =
        HeadStart::with_open_cells(layout.size().cells().filter(|&cell| is_open(cell)));
    Ok((layout, head_start))
}

#[derive(Default)]
struct Playback {
    view: View,
    /// The board as it was when the clock started.
    at_start: Option<View>,
}

impl Playback {
    fn add(mut self, frames: Vec<ReplayFrame>) -> Result<Self, MalformedFeed> {
        for frame in frames {
            self.view
                .apply(frame.event.unwrap_or_default(), frame.at_ms)?;
            let phase = self.view.phase();
            if self.at_start.is_none() && (phase.is_under_way() || phase.is_over()) {
                self.at_start = Some(self.view.clone());
            }
        }
        Ok(self)
    }
}
