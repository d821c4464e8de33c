//! Short forms of the API calls that many benchmarks make.

use anyhow::{Context, Result};
use sweepers_api::{Client, pb};
use sweepers_game::Options;

/// Creates a room with a random board, and points `client` at it.
pub async fn create_room(client: &mut Client, options: Options) -> Result<()> {
    let request = pb::CreateRoomRequest {
        settings: Some(options.into()),
        ..Default::default()
    };
    client.create(request).await?;
    Ok(())
}

pub async fn open_cell(player: &Client, (x, y): (u32, u32)) -> Result<pb::Outcome> {
    let request = pb::OpenCellRequest {
        x,
        y,
        ..Default::default()
    };
    Ok(player.call(request).await?.outcome())
}

/// The id of the newest replay of the client's room.
pub async fn latest_replay_id(client: &Client) -> Result<String> {
    let room = client.address().room().context("no room")?.to_string();
    let request = pb::ListReplaysRequest {
        room,
        ..Default::default()
    };
    let replays = client.call(request).await?.replays;
    Ok(replays.first().context("there is no replay")?.id.clone())
}

/// Reads a replay to its end, and throws it away.
pub async fn download_replay(client: &Client, id: &str) -> Result<()> {
    let request = pb::GetReplayRequest {
        id: id.to_owned(),
        player_id: None,
    };
    let mut stream = client.call(request).await?;
    while stream.message().await?.is_some() {}
    Ok(())
}
