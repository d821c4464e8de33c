//! Measures how long it takes one node of a cluster to take over the rooms of another that has
//! gone.

use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use futures_util::future::try_join_all;
use futures_util::{StreamExt, TryStreamExt, stream};
use sweepers_api::{Client, pb};
use sweepers_game::RoomName;

use crate::load::board::StripedBoard;
use crate::load::clients::{CONCURRENT_CONNECTS, sweepers};
use crate::load::process::{ServerKind, ServerProcess};

/// This is a fixed interval and not a backoff, since it sets the precision of the result.
const RETRY_INTERVAL: Duration = Duration::from_millis(100);
const FAILOVER_TIMEOUT: Duration = Duration::from_secs(60);

/// Starts two nodes, creates `rooms` rooms on the first, and sends it `signal`. Returns the seconds
/// until every room has accepted a move through the second node.
pub async fn run(kind: &ServerKind, rooms: u32, signal: &str) -> Result<f64> {
    let first = ServerProcess::start(kind)?;
    let second = ServerProcess::start(kind)?;
    let second_client = Client::new(&second.address.into(), None)?;
    let seating = stream::iter(0..rooms).map(async |_| {
        let room = sweepers::create_striped_room(first.address, StripedBoard::EXPERT, 1).await?;
        let player = sweepers::join(first.address, &room).await?;
        let token = player.token().map(str::to_owned);
        anyhow::Ok(
            second_client
                .in_room(RoomName::new(&room)?)
                .with_token(token),
        )
    });
    let players: Vec<_> = seating.buffered(CONCURRENT_CONNECTS).try_collect().await?;

    first.signal(signal)?;
    let began = Instant::now();
    try_join_all(
        players
            .iter()
            .map(|player| move_until_accepted(player, began)),
    )
    .await?;
    Ok(began.elapsed().as_secs_f64())
}

async fn move_until_accepted(player: &Client, began: Instant) -> Result<()> {
    while let Err(refusal) = player.call(pb::OpenCellRequest::default()).await {
        if began.elapsed() > FAILOVER_TIMEOUT {
            bail!("a room did not come back: {}", refusal.message());
        }
        tokio::time::sleep(RETRY_INTERVAL).await;
    }
    Ok(())
}
