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
        match client.call(pb::OpenCellRequest { x, y, stage, ..Default::default() }).await {
            Ok(reply) => _ = feed.until(|view| view.version() >= reply.version).await?,
            // With `stage` set, the same move is safe to make again.
            Err(status) if status.code() == Code::Unavailable => {
                tokio::time::sleep(Duration::from_secs(1)).await
            }
            Err(status) => match sweepers_api::retry_delay(&status) {
                Some(delay) => tokio::time::sleep(delay).await,
                None => break,
            },
        }
    }
    println!("{:?}, with {} points", feed.view().phase(), feed.view().me().map_or(0, |me| me.score));
    client.call(pb::LeaveRequest::default()).await?;
    Ok(())
}
