//! A TCP relay that adds latency, so that a database on this machine seems to be far away.
//!
//! It runs on threads of its own, because the async runtime's timer is only accurate to 1 ms.

use std::io::{Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::mpsc::sync_channel;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use crate::stats::{millis, quantile};

const CHUNK_BYTES: usize = 64 * 1024;
const MAX_CHUNKS_IN_FLIGHT: usize = 4_096;
const ROUND_TRIP_SAMPLES: usize = 21;

/// Starts a relay that adds `round_trip` in front of the database at `url`, and returns the URL
/// that goes through it.
pub fn delayed_url(url: &str, round_trip: Duration) -> Result<String> {
    let authority = url.split('/').nth(2).unwrap_or_default();
    let host_and_port = authority.rsplit('@').next().unwrap_or_default();
    let database = host_and_port
        .parse()
        .ok()
        .context("--db must have the form postgres://USER@IP:PORT/NAME")?;
    let relay = start(database, round_trip)?;
    Ok(url.replacen(host_and_port, &relay.to_string(), 1))
}

/// Measures the median time that a round trip through such a relay really takes.
pub fn measure_round_trip_ms(round_trip: Duration) -> Result<f64> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let mut near = TcpStream::connect(start(listener.local_addr()?, round_trip)?)?;
    let (mut far, _) = listener.accept()?;
    let mut times = Vec::new();
    for _ in 0..ROUND_TRIP_SAMPLES {
        let began = Instant::now();
        near.write_all(&[0])?;
        far.read_exact(&mut [0])?;
        far.write_all(&[0])?;
        near.read_exact(&mut [0])?;
        times.push(millis(began.elapsed()));
    }
    Ok(quantile(&times, 0.5))
}

/// Starts a relay to `target`, and returns its address. It runs until the process ends.
fn start(target: SocketAddr, round_trip: Duration) -> Result<SocketAddr> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let address = listener.local_addr()?;
    thread::spawn(move || {
        for near in listener.incoming() {
            let near = near?;
            let far = TcpStream::connect(target)?;
            forward(near.try_clone()?, far.try_clone()?, round_trip / 2)?;
            forward(far, near, round_trip / 2)?;
        }
        anyhow::Ok(())
    });
    Ok(address)
}

/// Copies bytes in one direction. One thread reads them, and another writes them `delay` later.
fn forward(mut from: TcpStream, mut to: TcpStream, delay: Duration) -> Result<()> {
    to.set_nodelay(true)?;
    let (sender, in_flight) = sync_channel(MAX_CHUNKS_IN_FLIGHT);
    thread::spawn(move || {
        let mut buffer = vec![0; CHUNK_BYTES];
        while let Ok(length @ 1..) = from.read(&mut buffer) {
            let due = Instant::now() + delay;
            if sender.send((due, buffer[..length].to_vec())).is_err() {
                break;
            }
        }
    });
    thread::spawn(move || {
        for (due, chunk) in in_flight {
            thread::sleep(due.saturating_duration_since(Instant::now()));
            if to.write_all(&chunk).is_err() {
                break;
            }
        }
        _ = to.shutdown(Shutdown::Write);
    });
    Ok(())
}
