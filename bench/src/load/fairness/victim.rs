//! An ordinary player, whose latencies show what an attack costs other people.

use std::time::Duration;

use anyhow::{Context, Result};
use sweepers_api::{Client, pb};
use sweepers_game::{Mode, Options, Preset};
use tokio::time::{Instant, sleep};

use super::target::{Target, VICTIM_IP};
use super::terminal::Terminal;
use crate::requests::{create_room, download_replay};
use crate::stats::{millis, quantile};

// These pauses keep each kind of call within the default limits, and are long enough that the
// gateway draws a frame at once for every key.
const MOVE_PAUSE: Duration = Duration::from_millis(25);
const REPLAY_PAUSE: Duration = Duration::from_millis(60);
const KEY_PAUSE: Duration = Duration::from_millis(50);

const WINDOW: (u32, u32) = (120, 35);
/// How long the game screen is given to appear.
const SCREEN_SETTLE_TIME: Duration = Duration::from_secs(1);
const RIGHT_ARROW: &str = "\x1b[C";
const LEFT_ARROW: &str = "\x1b[D";

/// Each of these is a 99th percentile.
pub struct Latencies {
    /// Setting or removing a flag.
    pub move_ms: f64,
    /// Downloading a short replay.
    pub replay_ms: f64,
    /// From a key press over SSH until the next frame arrives.
    pub frame_ms: f64,
}

pub struct Victim {
    player: Client,
    replay_id: String,
    terminal: Terminal,
}

impl Victim {
    /// Joins a new room, plays one short stage to get a replay, and opens a solo game over SSH.
    pub async fn connect(target: Target) -> Result<Self> {
        let mut player = target.client_from(VICTIM_IP)?;
        let options = Options {
            mode: Mode::Coop,
            ..Options::default()
        }
        .on(Preset::INTERMEDIATE);
        create_room(&mut player, options).await?;
        player.join("victim", false).await?;
        player.call(pb::OpenCellRequest::default()).await?;
        player.call(pb::RestartRequest::default()).await?;
        let replays = player
            .call(pb::ListReplaysRequest::default())
            .await?
            .replays;
        let replay_id = replays.first().context("there is no replay")?.id.clone();

        let mut terminal = Terminal::open(target.gateway, VICTIM_IP, WINDOW, "solo").await?;
        terminal.drain_for(SCREEN_SETTLE_TIME).await;
        Ok(Self {
            player,
            replay_id,
            terminal,
        })
    }

    /// Makes moves, downloads replays and presses keys, all at the same time, for `duration`.
    pub async fn measure(&mut self, duration: Duration) -> Result<Latencies> {
        let Self {
            player,
            replay_id,
            terminal,
        } = self;
        let end = Instant::now() + duration;

        let mut marks = [pb::Mark::Flag, pb::Mark::None].into_iter().cycle();
        let moves = p99_ms_until(end, async || {
            sleep(MOVE_PAUSE).await;
            let mark = marks.next().unwrap_or_default().into();
            let request = pb::FlagRequest {
                mark,
                ..Default::default()
            };
            let began = Instant::now();
            player.call(request).await?;
            Ok(began.elapsed())
        });
        let replays = p99_ms_until(end, async || {
            sleep(REPLAY_PAUSE).await;
            let began = Instant::now();
            download_replay(player, replay_id).await?;
            Ok(began.elapsed())
        });
        // The solo game has not begun, so nothing but these keys changes the screen.
        let mut keys = [RIGHT_ARROW, LEFT_ARROW].into_iter().cycle();
        let frames = p99_ms_until(end, async || {
            terminal.drain_for(KEY_PAUSE).await;
            let began = Instant::now();
            terminal.press(keys.next().unwrap_or_default()).await?;
            terminal.wait_for_output().await?;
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

/// Calls `time_once` repeatedly until `end`, and returns the 99th percentile of the times it
/// returns.
async fn p99_ms_until(
    end: Instant,
    mut time_once: impl AsyncFnMut() -> Result<Duration>,
) -> Result<f64> {
    let mut times = Vec::new();
    while Instant::now() < end {
        times.push(millis(time_once().await?));
    }
    Ok(quantile(&times, 0.99))
}
