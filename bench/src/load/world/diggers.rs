//! One run of open-loop load in the world.

use std::net::SocketAddr;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use futures_util::future::try_join_all;
use futures_util::{StreamExt, TryStreamExt, stream};
use prost::Message;
use sweepers_api::{Client, Terrain, pb};
use sweepers_game::Tile;
use sweepers_game::world::{SectorId, Spot};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until, timeout};

use super::site::{MOVES, Script, Site};
use crate::load::grpc::{Connection, Received};
use crate::load::process::{self, Kind, Process};
use crate::load::workload::Measured;
use crate::stats::quantile;

const BETWEEN_MOVES: Duration = Duration::from_millis(200);
/// Moves of each player that are not measured.
const WARM_UP: usize = 10;
const CONNECTING_AT_ONCE: usize = 32;
/// An update that has not arrived this long after the start is lost.
const PATIENCE: Duration = Duration::from_secs(40);

pub struct Run {
    pub load: Measured,
    pub start_up_ms: f64,
}

struct Player {
    connection: Connection,
    window: pb::Window,
    terrain: Terrain,
}

impl Player {
    /// Returns once the window has arrived.
    async fn connect(server: SocketAddr, window: pb::Window) -> Result<Self> {
        let token = Client::new(&server.into(), None)?
            .call(pb::JoinWorldRequest::default())
            .await?
            .token;
        let mut connection = Connection::open(server, Some(&token)).await?;
        connection
            .call(
                "WorldService/WatchWorld",
                &pb::WatchWorldRequest {
                    window: Some(window),
                    ..Default::default()
                },
            )
            .await?;
        let mut player = Self {
            connection,
            window,
            terrain: Terrain::default(),
        };
        while player.terrain.sectors().next().is_none() {
            player.connection.read().await?;
            player.receive().await?;
        }
        Ok(player)
    }

    async fn receive(&mut self) -> Result<()> {
        let take = |received: Received| {
            match received {
                Received::Feed(message) => {
                    _ = self.terrain.apply(self.window, &Message::decode(message)?)
                }
                Received::Reply(reply) => {
                    ensure!(
                        pb::DigResponse::decode(reply)?.frozen_ms == 0,
                        "a move was wrong"
                    )
                }
            }
            Ok(())
        };
        self.connection.receive(take).await
    }

    fn shows(&self, spot: Spot) -> bool {
        self.terrain.tile(spot) != Some(Tile::Hidden)
    }

    /// Returns the milliseconds from when each move was due until the player's own feed showed it.
    async fn play(&mut self, moves: &[pb::DigMove], first: Instant) -> Result<Vec<f64>> {
        let (due, spot) = (
            |n: usize| first + BETWEEN_MOVES * n as u32,
            |n: usize| Spot {
                x: moves[n].x,
                y: moves[n].y,
            },
        );
        let (mut sent, mut latencies) = (0, Vec::new());
        while latencies.len() < moves.len() {
            // In a crowd, a move may have to wait for a neighbour's.
            let is_open = |near| self.terrain.tile(near).is_some_and(Tile::is_open);
            let is_ready = sent < moves.len() && spot(sent).neighbors().any(is_open);
            tokio::select! {
                () = sleep_until(due(sent)), if is_ready => {
                    let dig = pb::DigRequest { moves: vec![moves[sent]], request_id: String::new() };
                    self.connection.call("WorldService/Dig", &dig).await?;
                    sent += 1;
                }
                read = self.connection.read() => {
                    read?;
                    self.receive().await?;
                }
            }
            while latencies.len() < sent && self.shows(spot(latencies.len())) {
                latencies.push(due(latencies.len()).elapsed().as_secs_f64() * 1e3);
            }
        }
        Ok(latencies.split_off(WARM_UP))
    }

    /// Reads on until the feed has all that a new one would.
    async fn catch_up(mut self, server: SocketAddr) -> Result<()> {
        let request = pb::WatchWorldRequest {
            window: Some(self.window),
            ..Default::default()
        };
        let (mut fresh, mut truth) = (
            Client::new(&server.into(), None)?.call(request).await?,
            Terrain::default(),
        );
        truth.apply(
            self.window,
            &fresh.message().await?.context("the feed ended")?,
        );
        while truth
            .sectors()
            .flat_map(SectorId::spots)
            .any(|spot| self.terrain.tile(spot) != truth.tile(spot))
        {
            self.connection.read().await?;
            self.receive().await?;
        }
        Ok(())
    }
}

pub async fn run(site: &Site) -> Result<Run> {
    // Beside the binaries, like any other run's.
    let folder = tempfile::tempdir_in(std::env::current_exe()?.parent().context("no folder")?)?;
    let copy = folder.path().join("world.db");
    std::fs::copy(site.database(), &copy)?;
    std::fs::File::open(&copy)?.sync_all()?;
    let began = Instant::now();
    let server = Process::start(&Kind::Sweepers(Some(copy.to_string_lossy().into())))?;
    Player::connect(server.address, site.scripts[0].window).await?;
    let start_up_ms = began.elapsed().as_secs_f64() * 1e3;

    let connecting =
        stream::iter(&site.scripts).map(|script| Player::connect(server.address, script.window));
    let players: Vec<_> = connecting
        .buffered(CONNECTING_AT_ONCE)
        .try_collect()
        .await?;
    let (start, mut playing) = (Instant::now() + Duration::from_millis(500), JoinSet::new());
    for (n, (mut player, Script { moves, .. })) in
        players.into_iter().zip(&site.scripts).enumerate()
    {
        // Each 200 are spread evenly between two moves, so that a crowd is too.
        let first =
            start + BETWEEN_MOVES.mul_f64((n as f64 * 0.005).fract() + (n / 200) as f64 * 0.001);
        let moves = Vec::from_iter(moves.iter().map(|&it| pb::DigMove::from(it)));
        playing.spawn(async move { anyhow::Ok((player.play(&moves, first).await?, player)) });
    }
    let usage_after = async |moves: usize| {
        sleep_until(start + BETWEEN_MOVES * moves as u32).await;
        anyhow::Ok((server.usage()?, process::usage(std::process::id())?))
    };
    let ((before, own_before), (after, own_after)) =
        (usage_after(WARM_UP).await?, usage_after(MOVES).await?);
    let ended = timeout(PATIENCE, playing.join_all())
        .await
        .context("a move never showed")?;
    let (latencies, players): (Vec<_>, Vec<_>) = ended.into_iter().collect::<Result<_>>()?;
    let catching_up = try_join_all(
        players
            .into_iter()
            .map(|player| player.catch_up(server.address)),
    );
    timeout(PATIENCE, catching_up)
        .await
        .context("an update was lost")??;

    let (latencies, seconds) = (
        latencies.concat(),
        BETWEEN_MOVES.as_secs_f64() * (MOVES - WARM_UP) as f64,
    );
    let load = Measured {
        cpu_us_a_move: 1e6 * (after.cpu_seconds - before.cpu_seconds) / latencies.len() as f64,
        p50_ms: quantile(&latencies, 0.5),
        p99_ms: quantile(&latencies, 0.99),
        memory_mib: after.memory_mib,
        generator_percent: 100.0 * (own_after.cpu_seconds - own_before.cpu_seconds) / seconds,
        ..Measured::default()
    };
    Ok(Run { load, start_up_ms })
}
