//! An ordinary player, whose waits are measured.

use std::time::Duration;

use anyhow::{Context, Result};
use sweepers_api::{Client, pb};
use sweepers_game::{Mode, Options, Preset};
use tokio::time::{Instant, sleep, timeout};

use super::terminal::Terminal;
use super::{Site, VICTIM};
use crate::stats::quantile;

/// The pauses keep each kind of call within the default limits, and let the gateway draw every key at once.
const BETWEEN_MOVES: Duration = Duration::from_millis(25);
const BETWEEN_REPLAYS: Duration = Duration::from_millis(60);
const BETWEEN_KEYS: Duration = Duration::from_millis(50);

/// Each is a 99th percentile.
pub struct Latencies {
    pub move_ms: f64,
    pub replay_ms: f64,
    pub frame_ms: f64,
}

pub struct Victim {
    player: Client,
    replay_id: String,
    terminal: Terminal,
}

impl Victim {
    pub async fn arrive(site: Site) -> Result<Self> {
        let mut player = site.client_at(VICTIM)?;
        let options = Options {
            mode: Mode::Coop,
            ..Options::default()
        }
        .on(Preset::INTERMEDIATE);
        player
            .create(pb::CreateRoomRequest {
                settings: Some(options.into()),
                ..Default::default()
            })
            .await?;
        player.join("victim", false).await?;
        player.call(pb::OpenCellRequest::default()).await?;
        player.call(pb::RestartRequest::default()).await?;
        let replays = player
            .call(pb::ListReplaysRequest::default())
            .await?
            .replays;
        let replay_id = replays.first().context("there is no replay")?.id.clone();

        let mut terminal = Terminal::open(site.gateway, VICTIM, (120, 35), "solo").await?;
        _ = timeout(Duration::from_secs(1), terminal.read_all()).await;
        Ok(Self {
            player,
            replay_id,
            terminal,
        })
    }

    pub async fn measure(&mut self, time: Duration) -> Result<Latencies> {
        let Self {
            player,
            replay_id,
            terminal,
        } = self;
        let end = Instant::now() + time;

        let mut marks = [pb::Mark::Flag, pb::Mark::None].into_iter().cycle();
        let moves = p99(end, async || {
            sleep(BETWEEN_MOVES).await;
            let began = Instant::now();
            let mark = marks.next().unwrap_or_default().into();
            player
                .call(pb::FlagRequest {
                    mark,
                    ..Default::default()
                })
                .await?;
            Ok(began.elapsed())
        });
        let replays = p99(end, async || {
            sleep(BETWEEN_REPLAYS).await;
            let began = Instant::now();
            let mut stream = player
                .call(pb::GetReplayRequest {
                    id: replay_id.clone(),
                    player_id: None,
                })
                .await?;
            while stream.message().await?.is_some() {}
            Ok(began.elapsed())
        });
        // The game has not begun, so nothing but these keys changes the screen.
        let mut keys = ["\x1b[C", "\x1b[D"].into_iter().cycle();
        let frames = p99(end, async || {
            _ = timeout(BETWEEN_KEYS, terminal.read_all()).await;
            let began = Instant::now();
            terminal
                .channel
                .data_bytes(keys.next().unwrap_or_default())
                .await?;
            terminal.read().await?;
            Ok(began.elapsed())
        });
        let (move_ms, replay_ms, frame_ms) = tokio::try_join!(moves, replays, frames)?;
        Ok(Latencies {
            move_ms,
            replay_ms,
            frame_ms,
        })
    }
}

async fn p99(end: Instant, mut time_once: impl AsyncFnMut() -> Result<Duration>) -> Result<f64> {
    let mut milliseconds = Vec::new();
    while Instant::now() < end {
        milliseconds.push(time_once().await?.as_secs_f64() * 1_000.0);
    }
    Ok(quantile(&milliseconds, 0.99))
}
