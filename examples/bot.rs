//! A bot for any mode: `cargo run --example bot -- [HOST[:PORT]] [ROOM]`, as `SWEEPERS_TOKEN` if that
//! is set. It plays one stage, or in a refereed room every stage until it loses its seat.

use std::time::Duration;

use sweepers_api::{Call, Client, Code, Status, View, pb};
use sweepers_game::{Cell, Mode, Tile};

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let address = Vec::from_iter(std::env::args().skip(1)).join("/").parse()?;
    let client = Client::new(&address, None)?.with_token(std::env::var("SWEEPERS_TOKEN").ok());
    let seat = insist(
        &client,
        pb::JoinRequest {
            bot: true,
            ..Default::default()
        },
    )
    .await?;
    let client = client.with_token(Some(seat.token));
    // The feed folds itself, and reconnects if it has to.
    let mut feed = client.follow();
    let first_stage = feed
        .until(|view| view.progress().stage > 0)
        .await?
        .progress()
        .stage;

    while let Some(me) = feed.view().me() {
        let (view, now) = (feed.view(), feed.now_ms());
        let stage = view.progress().stage;
        let is_done = stage != first_stage || view.phase().is_over() || me.out || me.place > 0;
        if is_done && !view.settings().refereed {
            println!("{:?}, with {} points", view.phase(), me.score);
            insist(&client, pb::LeaveRequest::default()).await?;
            break;
        }
        // No message tells that a freeze is over, so a frozen bot tries, and is told how long to wait.
        let Some(cell) = view
            .can_move(now + view.wait_ms(me.id, now))
            .then(|| choose(view))
            .flatten()
        else {
            feed.changed().await?;
            continue;
        };
        // With an id, a call is safe to make again. No cell is opened twice, so its place will do.
        let (x, y) = view.size().xy(cell);
        let open = pb::OpenCellRequest {
            x,
            y,
            stage,
            request_id: format!("{stage}:{x},{y}"),
            ..Default::default()
        };
        match insist(&client, open).await {
            Ok(reply) => feed.until(|view| view.version() >= reply.version).await?,
            // The room has moved on, as the feed is about to tell.
            Err(status) if matches!(status.code(), Code::Aborted | Code::FailedPrecondition) => {
                feed.changed().await?
            }
            Err(status) => return Err(status.into()),
        };
    }
    Ok(())
}

/// The solver's advice, or in Flags the likeliest mine.
fn choose(view: &View) -> Option<Cell> {
    let position = view.position();
    if !view.mode().is_some_and(Mode::seeks_mines) {
        let advice = position.advise(view.size().cell(0, 0)?).ok()??;
        return Some(advice.cell()).filter(|&cell| view.tile(cell) != Tile::Flag);
    }
    let odds = position.odds().ok()?;
    let hidden = odds
        .iter()
        .filter(|&(cell, _)| view.tile(cell) == Tile::Hidden);
    hidden
        .max_by(|a, b| a.1.total_cmp(&b.1))
        .map(|(cell, _)| cell)
}

/// Repeats a call through an outage, a rate limit or a freeze.
async fn insist<C: Call>(client: &Client, request: C) -> Result<C::Reply, Status> {
    for _ in 0..30 {
        let pause = match client.call(request.clone()).await {
            Ok(reply) => return Ok(reply),
            Err(status) if status.code() == Code::Unavailable => Duration::from_secs(1),
            Err(status) => sweepers_api::retry_delay(&status).ok_or(status)?,
        };
        tokio::time::sleep(pause).await;
    }
    client.call(request).await
}
