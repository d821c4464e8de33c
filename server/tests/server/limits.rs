//! Each limit refuses by name, and spares everybody else.

use sweepers_api::pb::game_service_client::GameServiceClient;
use sweepers_api::{Client, pb, retry_delay};
use sweepers_game::{Options, Phase};
use sweepers_server::{LimitsConfig, Server};
use tokio::io::AsyncReadExt;
use tokio::net::TcpStream;
use tonic::transport::{Channel, Endpoint};
use tonic::{Code, Request, Status};

use crate::support::*;

async fn limited(change: impl FnOnce(&mut LimitsConfig)) -> (Server, Client) {
    start_with(":memory:", |config| {
        config.limits.rate_limit = true;
        change(&mut config.limits);
    })
    .await
}

/// A burst that does not refill while a test runs.
fn burst(size: u32) -> sweepers_server::Rate {
    format!("0.001/{size}").parse().unwrap()
}

#[track_caller]
fn assert_names<T>(result: Result<T, Status>, flag: &str) {
    let Err(status) = result else {
        panic!("{flag} let it through")
    };
    assert!(
        status.code() == Code::ResourceExhausted && status.message().contains(&format!("({flag})")),
        "{status:?}"
    );
    assert_eq!(retry_delay(&status).is_some(), flag.ends_with("rate"));
}

fn room(side: u32) -> pb::CreateRoomRequest {
    pb::CreateRoomRequest {
        settings: Some(
            Options {
                width: side,
                height: side,
                ..coop()
            }
            .into(),
        ),
        ..Default::default()
    }
}

#[tokio::test]
async fn moves_and_chat_are_limited_for_each_token() {
    let (_server, client) =
        limited(|it| (it.move_rate, it.chat_rate) = (burst(30), burst(1))).await;
    let ann = client.host(coop(), &stripes(31, 2)).await;
    let moves = (0..30)
        .map(|x| pb::Move::new(pb::MoveKind::Open, x, 0))
        .collect();
    ann.call(pb::PlayRequest {
        moves,
        ..Default::default()
    })
    .await
    .unwrap();
    assert_names(ann.try_open(30, 0).await, "--move-rate");
    let (bob, hello) = (
        ann.guest("bob").await,
        pb::SayRequest {
            text: "hi".into(),
            ..Default::default()
        },
    );
    bob.call(hello.clone()).await.unwrap();
    assert_names(bob.call(hello).await, "--chat-rate");
    bob.open(30, 0).await;
}

#[tokio::test]
async fn joins_and_new_rooms_are_limited_for_each_address() {
    let (_server, client) =
        limited(|it| (it.join_rate, it.create_rate) = (burst(1), burst(1))).await;
    let ann = client.host(coop(), SMALL).await;
    assert_names(ann.stranger().join("bob", false).await, "--join-rate");
    assert_names(client.call(room(5)).await, "--create-rate");
}

#[tokio::test]
async fn snapshots_are_charged_by_their_size() {
    let (_server, mut large) = limited(|it| it.snapshot_rate = burst(8)).await;
    large.create(room(200)).await.unwrap();
    let mut small = large.clone();
    small.create(room(10)).await.unwrap();
    large.look().await.unwrap();
    assert_names(large.look().await, "--snapshot-rate");
    small.look().await.unwrap();
}

#[tokio::test]
async fn rooms_and_cells_are_bounded_but_the_lobby_always_loads() {
    let (_server, client) = limited(|it| (it.max_rooms, it.max_cells) = (2, 1_000)).await;
    client.call(room(30)).await.unwrap();
    assert_names(client.call(room(11)).await, "--max-cells");
    client.call(room(10)).await.unwrap();
    assert_names(client.call(room(2)).await, "--max-rooms");
    client.look().await.unwrap();
}

#[tokio::test]
async fn seats_and_feeds_are_bounded_and_come_back() {
    let (_server, client) = limited(|it| (it.max_seats_per_address, it.max_feeds) = (1, 1)).await;
    let mut ann = client.guest("ann").await;
    assert_names(
        client.clone().join("bob", false).await,
        "--max-seats-per-address",
    );
    ann.join("anna", false).await.unwrap();
    ann.call(pb::LeaveRequest::default()).await.unwrap();
    client.guest("bob").await;

    let feed = client.call(pb::WatchRequest::default()).await.unwrap();
    assert_names(
        client.call(pb::WatchRequest::default()).await,
        "--max-feeds",
    );
    drop(feed);
    eventually(async || client.call(pb::WatchRequest::default()).await.ok()).await;
}

async fn until_closed(mut socket: TcpStream) {
    _ = soon(socket.read_to_end(&mut Vec::new())).await;
}

#[tokio::test]
async fn a_connection_that_never_speaks_is_closed_and_gives_up_its_place() {
    let (server, client) =
        limited(|it| (it.silent_seconds, it.max_connections_per_address) = (2, 2)).await;
    let mut feed = client.call(pb::WatchRequest::default()).await.unwrap();
    let silent = TcpStream::connect(server.address()).await.unwrap();
    assert_names(
        connect(server.address()).look().await,
        "--max-connections-per-address",
    );
    until_closed(silent).await;
    eventually(async || connect(server.address()).join("ann", false).await.ok()).await;
    for _ in 0..2 {
        assert!(
            soon(feed.message()).await.unwrap().is_some(),
            "a connection that has spoken stays"
        );
    }
}

/// Lets the server send next to nothing that is not read.
fn narrow(server: &Server) -> GameServiceClient<Channel> {
    let endpoint = Endpoint::from_shared(format!("http://{}", server.address())).unwrap();
    GameServiceClient::new(endpoint.initial_stream_window_size(1_024).connect_lazy())
}

#[tokio::test]
async fn a_replay_that_is_never_read_is_closed() {
    let (server, client) = limited(|it| (it.unread_seconds, it.max_feeds) = (3, 1)).await;
    let ann = client
        .host_random(Options {
            width: 100,
            height: 100,
            ..coop()
        })
        .await;
    ann.open(0, 0).await;
    ann.restart().await;
    let replay = pb::GetReplayRequest {
        id: ann.replays().await.remove(0).id,
        player_id: None,
    };
    let mut unread = narrow(&server)
        .get_replay(replay)
        .await
        .unwrap()
        .into_inner();
    eventually(async || ann.call(pb::WatchRequest::default()).await.ok()).await;
    assert!(
        soon(unread.message()).await.is_err(),
        "its connection is gone"
    );
}

#[tokio::test]
async fn a_feed_that_is_never_read_is_closed() {
    let (server, client) = limited(|it| (it.unread_seconds, it.max_feeds) = (0, 1)).await;
    let ann = client.host(coop(), SMALL).await;
    let room = ann.address().room().unwrap().to_string();
    let _unread = narrow(&server)
        .watch(pb::WatchRequest {
            room,
            ..Default::default()
        })
        .await
        .unwrap();
    let mut marks = [pb::Mark::Flag, pb::Mark::None].into_iter().cycle();
    eventually(async || {
        ann.call(pb::FlagRequest {
            mark: marks.next()?.into(),
            ..Default::default()
        })
        .await
        .unwrap();
        ann.call(pb::WatchRequest::default()).await.ok()
    })
    .await;
}

#[tokio::test]
async fn a_proxy_s_header_counts_only_if_the_operator_says_so() {
    for (header, second_is_let_in) in [(None, false), (Some("X-Forwarded-For".to_owned()), true)] {
        let (server, _) = start_with(":memory:", |config| {
            (
                config.limits.rate_limit,
                config.limits.call_rate,
                config.client_ip_header,
            ) = (true, burst(1), header);
        })
        .await;
        let mut stub = GameServiceClient::connect(format!("http://{}", server.address()))
            .await
            .unwrap();
        let mut ping = async |forwarded: &str| {
            let mut request = Request::new(pb::PingRequest {});
            request
                .metadata_mut()
                .insert("x-forwarded-for", forwarded.parse().unwrap());
            stub.ping(request).await
        };
        ping("192.0.2.1").await.unwrap();
        assert_names(ping("192.0.2.9, 192.0.2.1").await, "--call-rate");
        assert_eq!(ping("192.0.2.2").await.is_ok(), second_is_let_in);
    }
}

#[tokio::test]
async fn the_largest_layout_fits_a_request_and_more_does_not() {
    let (_server, client) = limited(|_| {}).await;
    client.host(coop(), &stripes(512, 512)).await;
    let long = "x".repeat(400_000);
    assert_names(
        client.clone().join(&long, false).await,
        "--max-request-bytes",
    );
    assert_names(
        client
            .call(pb::WatchRequest {
                room: long,
                ..Default::default()
            })
            .await,
        "--max-request-bytes",
    );
}

#[tokio::test]
async fn whoever_makes_everybody_take_a_snapshot_pays_for_it_and_no_feed_is_cut() {
    // A snapshot of this board counts twice. The room, the seat and the feeds leave nothing over.
    let (_server, client) = limited(|it| it.snapshot_rate = burst(22)).await;
    let ann = client.host(coop(), &stripes(100, 100)).await;
    let mut feeds: Vec<_> = (0..9).map(|_| ann.follow()).collect();
    let mut all_reach = async |phase| {
        for feed in &mut feeds {
            soon(feed.until(|view| view.phase() == phase))
                .await
                .unwrap();
        }
    };
    ann.open(0, 0).await;
    all_reach(Phase::Playing).await;
    for (resume, phase) in [(false, Phase::Paused), (true, Phase::Playing)] {
        ann.call(pb::PauseRequest {
            resume,
            ..Default::default()
        })
        .await
        .unwrap();
        all_reach(phase).await;
    }
    assert_names(
        ann.call(pb::PauseRequest::default()).await,
        "--snapshot-rate",
    );
    assert_names(
        ann.call(pb::LockRoomRequest::default()).await,
        "--snapshot-rate",
    );
    ann.open(1, 0).await;
}

#[tokio::test]
async fn a_replay_is_charged_for_the_memory_that_it_holds() {
    let (server, client) = limited(|it| it.max_replay_bytes = 20_000_000).await;
    let replay_of = async |side| {
        let ann = client
            .host_random(Options {
                width: side,
                height: side,
                ..coop()
            })
            .await;
        // Enough that the stream cannot end before it is read.
        ann.open(0, 0).await;
        for name in 0..60 {
            ann.guest(&format!("{name:024}")).await;
        }
        ann.restart().await;
        pb::GetReplayRequest {
            id: ann.replays().await.remove(0).id,
            player_id: None,
        }
    };
    let (small, large) = (replay_of(30).await, replay_of(300).await);
    let mut stub = narrow(&server);
    let unread = (
        stub.get_replay(small.clone()).await.unwrap(),
        stub.get_replay(large).await.unwrap(),
    );
    assert_names(client.call(small.clone()).await, "--max-replay-bytes");
    drop(unread);
    eventually(async || client.call(small.clone()).await.ok()).await;
}

#[tokio::test]
async fn a_client_goes_on_to_the_next_address_when_one_is_full() {
    let ((full, _), (free, _)) = (limited(|it| it.max_seats = 0).await, limited(|_| {}).await);
    let both = format!("{},{}", full.address(), free.address())
        .parse()
        .unwrap();
    assert_eq!(
        Client::new(&both, None)
            .unwrap()
            .join("ann", false)
            .await
            .unwrap()
            .you,
        1
    );
}

#[tokio::test]
async fn only_a_gateway_with_the_token_names_its_visitors_and_each_is_limited_alone() {
    const TOKEN: &str = "a gateway's token for tests";
    let (_server, client) = start_with(":memory:", |config| {
        config.gateway_token = Some(TOKEN.to_owned());
        (
            config.limits.rate_limit,
            config.limits.max_connections_per_address,
        ) = (true, 2);
    })
    .await;
    let visitor = |last: u8, token| {
        client
            .for_visitor([203, 0, 113, last].into(), client.address(), token)
            .unwrap()
    };
    let ban = pb::BanRequest {
        address: "203.0.113.1".into(),
        lift: false,
        ..Default::default()
    };
    client
        .with_token(Some(ADMIN.into()))
        .call(ban)
        .await
        .unwrap();

    let visitors = [1, 2, 3, 4].map(|last| visitor(last, Some(TOKEN)));
    assert_refused(visitors[0].look().await, Code::PermissionDenied, "BANNED");
    for visitor in &visitors[1..] {
        visitor.look().await.unwrap();
    }
    assert_refused(
        visitor(5, Some("a guess")).look().await,
        Code::PermissionDenied,
        "NOT_A_GATEWAY",
    );
}
