//! Tests of a session against a real server, through a proxy that makes a round trip take 200 ms.

use std::net::SocketAddr;

use sweepers_api::View;
use sweepers_server::{Config, Server};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::tcp::{OwnedReadHalf, OwnedWriteHalf};
use tokio::net::{TcpListener, TcpStream};

use super::*;
use sweepers_game::Options;
use tokio::time::timeout;

const ONE_WAY_DELAY: Duration = Duration::from_millis(100);

async fn forward_with_delay(mut from: OwnedReadHalf, mut to: OwnedWriteHalf) {
    let (sender, mut chunks) = mpsc::channel::<(Instant, Vec<u8>)>(1_000);
    tokio::spawn(async move {
        while let Some((due, chunk)) = chunks.recv().await {
            tokio::time::sleep_until(due).await;
            _ = to.write_all(&chunk).await;
        }
    });
    let mut buffer = [0; 4_096];
    while let Ok(length @ 1..) = from.read(&mut buffer).await {
        _ = sender
            .send((Instant::now() + ONE_WAY_DELAY, buffer[..length].to_vec()))
            .await;
    }
}

/// Starts a proxy to `server` that accepts one connection, and returns its address.
async fn slow_proxy(server: SocketAddr) -> SocketAddr {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(async move {
        let (near, _) = listener.accept().await.unwrap();
        let far = TcpStream::connect(server).await.unwrap();
        let (near_in, near_out) = near.into_split();
        let (far_in, far_out) = far.into_split();
        tokio::join!(
            forward_with_delay(near_in, far_out),
            forward_with_delay(far_in, near_out)
        );
    });
    address
}

/// Makes the moves in a solo game with three lives. Returns the board, and how many calls they
/// took.
async fn play_over_slow_link(
    layout: &[&str],
    moves: &[(pb::MoveKind, u32, u32)],
) -> (Vec<String>, usize) {
    let server = Server::start(Config::new("127.0.0.1:0".parse().unwrap(), ":memory:"))
        .await
        .unwrap();
    let mut client = Client::new(&slow_proxy(server.address()).await.into(), None).unwrap();
    let settings = Some(
        sweepers_game::Options {
            lives: 3,
            ..Options::solo()
        }
        .into(),
    );
    let layout = layout.iter().map(ToString::to_string).collect();
    client
        .create(pb::CreateRoomRequest {
            settings,
            layout,
            ..Default::default()
        })
        .await
        .unwrap();
    client.join("ann", false).await.unwrap();

    let mut session = RoomSession::open(&client, false);
    for (made, &(kind, x, y)) in moves.iter().enumerate() {
        assert!(session.send(Outgoing::Move {
            stage: 1,
            play: pb::Move::new(kind, x, y)
        }));
        // The first move leaves alone, and the rest are made while it is under way.
        if made == 0 {
            sleep(Duration::from_millis(1)).await;
        }
    }
    let mut view = View::default();
    let mut calls = 0;
    let mut settled = 0;
    let mut last_version = 0;
    while settled < moves.len() || view.version() < last_version {
        match timeout(Duration::from_secs(30), session.next())
            .await
            .unwrap()
            .unwrap()
        {
            SessionEvent::Feed(FeedEvent::Message(message)) => view.apply(message, 0).unwrap(),
            SessionEvent::Settled { moves, version } => {
                calls += 1;
                settled += moves;
                last_version = version;
            }
            other => panic!("{other:?}"),
        }
    }
    (view.rows(), calls)
}

#[tokio::test]
async fn a_thirty_cell_drag_costs_two_round_trips() {
    let drag: Vec<_> = (0..30).map(|x| (pb::MoveKind::Open, x, 0)).collect();
    let (rows, calls) = play_over_slow_link(&[&".".repeat(31), &"*".repeat(31)], &drag).await;
    assert_eq!(rows[0], format!("2{}#", "3".repeat(29)));
    assert!(calls <= 2, "{calls} calls");
}

#[tokio::test]
async fn a_flag_and_the_chord_after_it_never_swap() {
    use pb::MoveKind::{Chord, Flag, Open, Unflag};
    let moves = [(Open, 0, 0), (Flag, 1, 1), (Chord, 0, 0), (Unflag, 1, 1)];
    assert_eq!(
        play_over_slow_link(&["...", ".*."], &moves).await.0,
        ["11#", "1##"]
    );
}

#[tokio::test]
async fn a_drag_stops_at_a_mine_although_lives_are_left() {
    let drag: Vec<_> = (0..5).map(|x| (pb::MoveKind::Open, x, 0)).collect();
    assert_eq!(play_over_slow_link(&[".*.*."], &drag).await.0, ["1X###"]);
    assert_eq!(play_over_slow_link(&["*.*.*"], &drag).await.0, ["X####"]);
}
