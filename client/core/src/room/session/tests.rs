//! The session against a real server, 200 ms away.

use std::net::SocketAddr;

use sweepers_api::View;
use sweepers_server::{Config, Server};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::tcp::{OwnedReadHalf, OwnedWriteHalf};
use tokio::net::{TcpListener, TcpStream};

use super::*;
use crate::room::modes;

const ONE_WAY: Duration = Duration::from_millis(100);

async fn delay(mut from: OwnedReadHalf, mut to: OwnedWriteHalf) {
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
            .send((Instant::now() + ONE_WAY, buffer[..length].to_vec()))
            .await;
    }
}

async fn slow_proxy(server: SocketAddr) -> SocketAddr {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(async move {
        let (near, far) = (
            listener.accept().await.unwrap().0,
            TcpStream::connect(server).await.unwrap(),
        );
        let ((near_in, near_out), (far_in, far_out)) = (near.into_split(), far.into_split());
        tokio::join!(delay(near_in, far_out), delay(far_in, near_out));
    });
    address
}

/// Makes the moves a millisecond apart. Returns the board, and how many calls they took.
async fn play_from_afar(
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
            ..modes::solo()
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

    let mut session = RoomSession::open(&client, Bots::default(), false);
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
    let (mut view, mut calls, mut settled, mut reached) = (View::default(), 0, 0, 0);
    while settled < moves.len() || view.version() < reached {
        match timeout(Duration::from_secs(30), session.next())
            .await
            .unwrap()
            .unwrap()
        {
            SessionEvent::Feed(FeedEvent::Message(message)) => view.apply(message, 0).unwrap(),
            SessionEvent::Settled { moves, version } => {
                (calls, settled, reached) = (calls + 1, settled + moves, version)
            }
            other => panic!("{other:?}"),
        }
    }
    (view.rows(), calls)
}

#[tokio::test]
async fn a_thirty_cell_drag_costs_two_round_trips() {
    let drag: Vec<_> = (0..30).map(|x| (pb::MoveKind::Open, x, 0)).collect();
    let (rows, calls) = play_from_afar(&[&".".repeat(31), &"*".repeat(31)], &drag).await;
    assert_eq!(rows[0], format!("2{}#", "3".repeat(29)));
    assert!(calls <= 2, "{calls} calls");
}

#[tokio::test]
async fn a_flag_and_the_chord_after_it_never_swap() {
    use pb::MoveKind::{Chord, Flag, Open, Unflag};
    let moves = [(Open, 0, 0), (Flag, 1, 1), (Chord, 0, 0), (Unflag, 1, 1)];
    assert_eq!(
        play_from_afar(&["...", ".*."], &moves).await.0,
        ["11#", "1##"]
    );
}

#[tokio::test]
async fn a_drag_stops_at_a_mine_although_lives_are_left() {
    let drag: Vec<_> = (0..5).map(|x| (pb::MoveKind::Open, x, 0)).collect();
    assert_eq!(play_from_afar(&[".*.*."], &drag).await.0, ["1X###"]);
    assert_eq!(play_from_afar(&["*.*.*"], &drag).await.0, ["X####"]);
}
