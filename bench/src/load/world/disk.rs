//! Measures the disk space that a square of sectors takes, after clearing it through the API.

use anyhow::{Result, ensure};
use sweepers_api::{Client, Lookout, pb};
use sweepers_game::Tile;
use sweepers_game::world::SectorId;

use crate::in_process;

/// Clears one sector, and returns how many of its cells are open.
async fn clear_sector(digger: &Client, id: SectorId) -> Result<usize> {
    loop {
        // A new lookout starts with the whole sector, so it is sure to show the last batch's
        // results.
        let mut lookout = Lookout::new(digger.clone(), id.centre(), id.centre());
        lookout.next().await?;
        let terrain = lookout.terrain();
        let certain = terrain.certain_moves(id);
        if certain.is_empty() {
            ensure!(terrain.hidden_in(id) == Some(0), "sector {id} is stuck");
            let is_open = |&cell: &_| terrain.tile(cell).is_some_and(Tile::is_open);
            return Ok(id.cells().filter(is_open).count());
        }
        let batch = certain.into_iter().take(pb::MAX_BATCH);
        let request = pb::DigRequest {
            moves: batch.map(pb::DigMove::from).collect(),
            request_id: String::new(),
        };
        digger.call(request).await?;
    }
}

/// Clears `side` by `side` sectors of a new world, and prints how much the database has grown.
pub async fn run(side: i32) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("world.db");
    in_process::create_database(&path).await?;
    let empty_bytes = path.metadata()?.len();

    let (server, client) = in_process::start(&path).await?;
    let token = client.call(pb::JoinWorldRequest::default()).await?.token;
    let digger = client.with_token(Some(token));
    let mut cells = 0;
    for y in 0..side {
        for x in 0..side {
            cells += clear_sector(&digger, SectorId { x, y }).await?;
        }
    }
    server.stop().await;

    let bytes = (path.metadata()?.len() - empty_bytes) as f64 / cells as f64;
    println!(
        "\n{cells} cleared cells take {bytes:.2} bytes each, with the sectors that were dealt around them."
    );
    Ok(())
}
