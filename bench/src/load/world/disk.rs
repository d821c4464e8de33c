//! What a square of sectors takes on disk, once it has been cleared through the API.

use anyhow::{Result, ensure};
use sweepers_api::{Client, Lookout, pb};
use sweepers_game::world::SectorId;

use crate::history::start;

/// Returns how many cells are open in it.
async fn clear(digger: &Client, id: SectorId) -> Result<usize> {
    loop {
        let mut lookout = Lookout::new(digger.clone(), id.centre(), id.centre());
        lookout.next().await?;
        let (terrain, request_id) = (lookout.terrain(), String::new());
        let moves = Vec::from_iter(
            terrain
                .certain_moves(id)
                .into_iter()
                .take(pb::MAX_BATCH)
                .map(Into::into),
        );
        if moves.is_empty() {
            ensure!(terrain.hidden_in(id) == Some(0), "sector {id} is stuck");
            return Ok(id
                .spots()
                .filter(|&spot| terrain.tile(spot).is_some_and(|it| it.is_open()))
                .count());
        }
        digger.call(pb::DigRequest { moves, request_id }).await?;
    }
}

pub async fn run(side: i32) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("world.db");
    start(&path).await?.0.stop().await;
    let (empty, (server, client), mut cells) = (path.metadata()?.len(), start(&path).await?, 0);
    let digger = client.with_token(Some(
        client.call(pb::JoinWorldRequest::default()).await?.token,
    ));
    for id in (0..side * side).map(|n| SectorId {
        x: n % side,
        y: n / side,
    }) {
        cells += clear(&digger, id).await?;
    }
    server.stop().await;
    let bytes = (path.metadata()?.len() - empty) as f64 / cells as f64;
    println!(
        "\n{cells} cleared cells take {bytes:.2} bytes each, with the sectors that were dealt around them."
    );
    Ok(())
}
