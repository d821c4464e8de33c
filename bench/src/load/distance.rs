//! A database that is far away: play at that distance, and the rooms of a node that has gone.

use std::io::{Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::mpsc::sync_channel;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use futures_util::future::try_join_all;
use futures_util::{StreamExt, TryStreamExt, stream};
use sweepers_api::{Client, pb};
use sweepers_game::RoomName;

use super::process::{Kind, Process};
use super::{EXPERT, sweepers};
use crate::stats::quantile;

const CHUNKS_IN_FLIGHT: usize = 4_096;
const RETRY: Duration = Duration::from_millis(100);
const PATIENCE: Duration = Duration::from_secs(60);

/// The URL of the same database, behind a relay that adds `round_trip`. The relay lasts as long as
/// the process. It has threads of its own, since the generator's timer is only good to 1 ms.
pub fn far_away(url: &str, round_trip: Duration) -> Result<String> {
    let server = url
        .split('/')
        .nth(2)
        .and_then(|login| login.rsplit('@').next())
        .unwrap_or_default();
    let address = server
        .parse()
        .ok()
        .context("--db must have the form postgres://USER@IP:PORT/NAME")?;
    Ok(url.replacen(server, &relay(address, round_trip)?.to_string(), 1))
}

/// What such a relay's round trip really takes, in milliseconds.
pub fn measure(round_trip: Duration) -> Result<f64> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let mut near = TcpStream::connect(relay(listener.local_addr()?, round_trip)?)?;
    let (mut far, mut times) = (listener.accept()?.0, Vec::new());
    for _ in 0..21 {
        let began = Instant::now();
        near.write_all(&[0])?;
        far.read_exact(&mut [0])?;
        far.write_all(&[0])?;
        near.read_exact(&mut [0])?;
        times.push(began.elapsed().as_secs_f64() * 1e3);
    }
    Ok(quantile(&times, 0.5))
}

fn relay(target: SocketAddr, round_trip: Duration) -> Result<SocketAddr> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let address = listener.local_addr()?;
    thread::spawn(move || {
        for near in listener.incoming() {
            let (near, far) = (near?, TcpStream::connect(target)?);
            delay(near.try_clone()?, far.try_clone()?, round_trip / 2)?;
            delay(far, near, round_trip / 2)?;
        }
        anyhow::Ok(())
    });
    Ok(address)
}

fn delay(mut from: TcpStream, mut to: TcpStream, by: Duration) -> Result<()> {
    to.set_nodelay(true)?;
    let (send, in_flight) = sync_channel(CHUNKS_IN_FLIGHT);
    thread::spawn(move || {
        let mut buffer = vec![0; 1 << 16];
        while let Ok(length @ 1..) = from.read(&mut buffer)
            && send
                .send((Instant::now() + by, buffer[..length].to_vec()))
                .is_ok()
        {}
    });
    thread::spawn(move || {
        _ = in_flight
            .iter()
            .try_for_each(|(due, chunk): (Instant, Vec<u8>)| {
                thread::sleep(due.saturating_duration_since(Instant::now()));
                to.write_all(&chunk)
            });
        _ = to.shutdown(Shutdown::Write);
    });
    Ok(())
}

/// Sends `signal` to a node with so many rooms. Returns the seconds until each has taken a move
/// through another node.
pub async fn fail_over(kind: &Kind, rooms: u32, signal: &str) -> Result<f64> {
    let (doomed, heir) = (Process::start(kind)?, Process::start(kind)?);
    let through_heir = Client::new(&heir.address.into(), None)?;
    let seating = stream::iter(0..rooms).map(async |_| {
        let room = sweepers::create_striped(doomed.address, EXPERT, 1).await?;
        let token = sweepers::visitor(doomed.address, &room, true)
            .await?
            .token()
            .map(str::to_owned);
        anyhow::Ok(
            through_heir
                .in_room(RoomName::new(&room)?)
                .with_token(token),
        )
    });
    let players: Vec<_> = seating.buffered(32).try_collect().await?;
    doomed.signal(signal)?;
    let began = Instant::now();
    try_join_all(players.iter().map(async |player| {
        while let Err(refusal) = player.call(pb::OpenCellRequest::default()).await {
            if began.elapsed() > PATIENCE {
                bail!("a room did not come back: {}", refusal.message());
            }
            tokio::time::sleep(RETRY).await;
        }
        Ok(())
    }))
    .await?;
    Ok(began.elapsed().as_secs_f64())
}
