//! A bot that plays one stage of versus, co-op or a race:
//! `cargo run --example bot -- [HOST[:PORT]][/ROOM]`.

use std::time::Duration;

use sweepers_api::{Client, Code, pb};

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut client = Client::new(&std::env::args().nth(1).unwrap_or_default().parse()?, None)?;
    client.join("", true).await?;
    // The feed folds itself, and reconnects if it has to.
    let mut feed = client.follow();
    let stage = feed.until(|view| view.phase().takes_moves()).await?.progress().stage;
    let mut last = feed.view().size().cell(0, 0).ok_or("there is no board")?;

    while feed.view().progress().stage == stage && feed.view().can_move(feed.now_ms()) {
        let Some(advice) = feed.view().position().advise(last)? else { break };
        last = advice.cell();
        let (x, y) = feed.view().size().xy(last);
        // With an id, a call is safe to make again. No cell is opened twice, so its place will do.
        let request_id = format!("{stage}:{x},{y}");
        let open = pb::OpenCellRequest { x, y, stage, request_id, ..Default::default() };
        let Some(reply) = insist(&client, open).await else { break };
        feed.until(|view| view.version() >= reply.version).await?;
    }
    println!("{:?}, with {} points", feed.view().phase(), feed.view().me().map_or(0, |me| me.score));
    client.call(pb::LeaveRequest::default()).await?;
    Ok(())
}

/// Repeats a move through an outage or a rate limit. `None` if it is refused for good.
async fn insist(client: &Client, open: pb::OpenCellRequest) -> Option<pb::OpenCellResponse> {
    for _ in 0..30 {
        let pause = match client.call(open.clone()).await {
            Ok(reply) => return Some(reply),
            Err(status) if status.code() == Code::Unavailable => Duration::from_secs(1),
            Err(status) => sweepers_api::retry_delay(&status)?,
        };
        tokio::time::sleep(pause).await;
    }
    None
}
