//! The worst that one address can do with each kind of call.

use std::time::Duration;

use anyhow::{Context, Result};
use futures_util::future::{join_all, try_join_all};
use rand::{RngExt, SeedableRng};
use sweepers_api::{Call, Client, pb};
use sweepers_game::{Mode, Options};
use tokio::time::{sleep, timeout};

use super::terminal::Terminal;
use super::{ATTACKER, Site};

/// The attacker shares the server's cores, so it must not spend them itself on being refused.
const AFTER_REFUSAL: Duration = Duration::from_millis(200);

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Attack {
    /// Batches of flags, by 16 tokens.
    Flags,
    /// Restarts of 16 small boards.
    Restarts,
    /// Restarts of 8 no-guess boards of the largest size.
    Deals,
    /// 55 streams of the replay of the largest board.
    Replays,
    /// 190 calls at once for the statistics of new games on the largest board.
    Statistics,
    /// Reviews of a tangled game over SSH, each given up after a second.
    Reviews,
    /// 60 of the largest SSH windows, resized without pause.
    Windows,
    /// SSH logins without pause.
    Logins,
}

impl Attack {
    /// Goes on until it is dropped. It fails only if it cannot set itself up.
    pub(super) async fn run(self, site: Site) -> Result<()> {
        match self {
            Self::Flags => {
                let marks = [pb::MoveKind::Flag, pb::MoveKind::Unflag].repeat(10);
                let moves = marks
                    .into_iter()
                    .map(|kind| pb::Move::new(kind, 0, 0))
                    .collect();
                in_rooms(
                    site,
                    16,
                    coop(9, 10),
                    pb::PlayRequest {
                        moves,
                        ..Default::default()
                    },
                )
                .await
            }
            Self::Restarts => in_rooms(site, 16, coop(9, 10), pb::RestartRequest::default()).await,
            Self::Deals => {
                let options = Options {
                    no_guess: true,
                    starting_area: true,
                    ..coop(512, 50_000)
                };
                in_rooms(site, 8, options, pb::RestartRequest::default()).await
            }
            Self::Replays => stream_replays(site).await,
            Self::Statistics => ask_for_statistics(site).await,
            Self::Reviews => begin_reviews(site).await,
            Self::Windows => try_join_all((0..60).map(|_| resize_window(site)))
                .await
                .map(drop),
            Self::Logins => {
                let log_in = async || {
                    Terminal::open(site.gateway, ATTACKER, (80, 24), "rooms")
                        .await?
                        .read_all()
                        .await;
                    // A refusal ends like any other visit.
                    sleep(AFTER_REFUSAL / 4).await;
                    Ok(())
                };
                join_all((0..8).map(|_| repeat(log_in))).await;
                Ok(())
            }
        }
    }
}

fn coop(side: u32, mines: u32) -> Options {
    Options {
        mode: Mode::Coop,
        width: side,
        height: side,
        mines,
        ..Options::default()
    }
}

async fn repeat(attempt: impl AsyncFn() -> Result<()>) {
    loop {
        if attempt().await.is_err() {
            sleep(AFTER_REFUSAL).await;
        }
    }
}

async fn sit_down(site: Site, options: Options, layout: Vec<String>) -> Result<Client> {
    let mut player = site.client_at(ATTACKER)?;
    player
        .create(pb::CreateRoomRequest {
            settings: Some(options.into()),
            layout,
            ..Default::default()
        })
        .await?;
    player.join("attacker", false).await?;
    Ok(player)
}

async fn in_rooms(site: Site, rooms: usize, options: Options, request: impl Call) -> Result<()> {
    let attack_room = async || {
        let player = sit_down(site, options, Vec::new()).await?;
        repeat(async || Ok(player.call(request.clone()).await.map(drop)?)).await;
        Ok(())
    };
    join_all((0..rooms).map(|_| repeat(attack_room))).await;
    Ok(())
}

async fn last_replay(player: &Client) -> Result<String> {
    let room = player.address().room().context("no room")?.to_string();
    let replays = player
        .call(pb::ListReplaysRequest {
            room,
            ..Default::default()
        })
        .await?
        .replays;
    Ok(replays.first().context("there is no replay")?.id.clone())
}

async fn stream_replays(site: Site) -> Result<()> {
    let player = sit_down(site, coop(512, 3_000), Vec::new()).await?;
    player
        .call(pb::OpenCellRequest {
            request_id: "large".to_owned(),
            ..Default::default()
        })
        .await?;
    player.call(pb::RestartRequest::default()).await?;
    let id = last_replay(&player).await?;
    let stream_once = async || {
        let mut stream = player
            .call(pb::GetReplayRequest {
                id: id.clone(),
                player_id: None,
            })
            .await?;
        while stream.message().await?.is_some() {}
        Ok(())
    };
    join_all((0..55).map(|_| repeat(stream_once))).await;
    Ok(())
}

async fn ask_for_statistics(site: Site) -> Result<()> {
    let player = sit_down(
        site,
        Options {
            max_players: 1,
            ..coop(512, 60_000)
        },
        Vec::new(),
    )
    .await?;
    repeat(async || {
        player.call(pb::RestartRequest::default()).await?;
        let mut x = 0;
        while player
            .call(pb::OpenCellRequest {
                x,
                ..Default::default()
            })
            .await?
            .outcome()
            != pb::Outcome::Mine
        {
            x += 1;
        }
        join_all((0..190).map(|_| player.call(pb::GetStatisticsRequest::default()))).await;
        Ok(())
    })
    .await;
    Ok(())
}

/// Opens every second cell of every second row among dense mines, which is very hard to count.
async fn begin_reviews(site: Site) -> Result<()> {
    let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(1);
    // A random board will do, with lives enough for the mines that are hit. Its replay is public.
    let options = Options {
        no_flood: true,
        lives: 99,
        max_players: 1,
        ..coop(64, 800)
    };
    let player = sit_down(site, options, Vec::new()).await?;
    for _ in 0..400 {
        let x = 2 * rng.random_range(0..20) + 1;
        let y = 2 * rng.random_range(0..20) + 1;
        if player
            .call(pb::OpenCellRequest {
                x,
                y,
                ..Default::default()
            })
            .await
            .is_err()
        {
            sleep(AFTER_REFUSAL / 10).await;
        }
    }
    sleep(AFTER_REFUSAL).await;
    player.call(pb::RestartRequest::default()).await?;
    let command = format!("review {}", last_replay(&player).await?);
    let review_once = async || {
        let mut terminal = Terminal::open(site.gateway, ATTACKER, (80, 24), &command).await?;
        _ = timeout(Duration::from_secs(1), terminal.read_all()).await;
        Ok(())
    };
    join_all((0..8).map(|_| repeat(review_once))).await;
    Ok(())
}

async fn resize_window(site: Site) -> Result<()> {
    let mut terminal = Terminal::open(site.gateway, ATTACKER, (500, 200), "watch").await?;
    for columns in [499, 500].into_iter().cycle() {
        terminal.channel.window_change(columns, 200, 0, 0).await?;
        _ = timeout(Duration::from_millis(50), terminal.read_all()).await;
    }
    Ok(())
}
