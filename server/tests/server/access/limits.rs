//! Each limit refuses with a message that names its command-line flag, and affects nobody else.

use sweepers_api::pb::game_service_client::GameServiceClient;
use sweepers_api::{Client, pb, retry_delay};
use sweepers_game::{Options, Phase};
use sweepers_server::{LimitsConfig, Server};
use tokio::io::AsyncReadExt;
use tokio::net::TcpStream;
use tonic::transport::Channel;
use tonic::{Code, Request, Status};

use crate::support::*;

/// Starts a server that has rate limits on.
async fn start_limited(change: impl FnOnce(&mut LimitsConfig)) -> (Server, Client) {
    start_with(":memory:", |config| {
        config.limits.rate_limit = true;
        change(&mut config.limits);
    })
    .await
}

/// Checks that the limit with this flag refused the call. Only a rate limit says when to retry.
#[track_caller]
fn assert_limited_by<T>(result: Result<T, Status>, flag: &str) {
    let Err(status) = result else {
        panic!("{flag} did not refuse the call")
    };
    assert_eq!(status.code(), Code::ResourceExhausted, "{status:?}");
    assert!(
        status.message().contains(&format!("({flag})")),
        "{status:?}"
    );
    assert_eq!(retry_delay(&status).is_some(), flag.ends_with("rate"));
}

/// A request to create a co-op room of `side` by `side` cells.
fn square_room(side: u32) -> pb::CreateRoomRequest {
    let options = Options {
        width: side,
        height: side,
        ..coop()
    };
    pb::CreateRoomRequest {
        settings: Some(options.into()),
        ..Default::default()
    }
}

#[tokio::test]
async fn moves_and_chat_are_limited_for_each_token() {
    let (_server, client) = start_limited(|limits| {
        limits.move_rate = burst_only(30);
        limits.chat_rate = burst_only(1);
    })
    .await;
    let ann = client.host(coop(), &striped_layout(31, 2)).await;
    ann.open_row(0, 30).await;
    assert_limited_by(ann.try_open(30, 0).await, "--move-rate");

    let bob = ann.add_player("bob").await;
    bob.say("hi").await.unwrap();
    assert_limited_by(bob.say("hi").await, "--chat-rate");
    bob.open(30, 0).await;
}

#[tokio::test]
async fn joins_and_new_rooms_are_limited_for_each_address() {
    let (_server, client) = start_limited(|limits| {
        limits.join_rate = burst_only(1);
        limits.create_rate = burst_only(1);
    })
    .await;
    let ann = client.host(coop(), SMALL).await;
    assert_limited_by(ann.without_token().join("bob", false).await, "--join-rate");
    assert_limited_by(client.call(square_room(5)).await, "--create-rate");
}

#[tokio::test]
async fn snapshots_are_charged_by_their_size() {
    let (_server, mut large) = start_limited(|limits| limits.snapshot_rate = burst_only(8)).await;
    large.create(square_room(200)).await.unwrap();
    let mut small = large.clone();
    small.create(square_room(10)).await.unwrap();
    large.look().await.unwrap();
    assert_limited_by(large.look().await, "--snapshot-rate");
    small.look().await.unwrap();
}

#[tokio::test]
async fn rooms_and_cells_are_bounded_but_the_lobby_always_loads() {
    let (_server, client) = start_limited(|limits| {
        limits.max_rooms = 2;
        limits.max_cells = 1_000;
    })
    .await;
    client.call(square_room(30)).await.unwrap();
    assert_limited_by(client.call(square_room(11)).await, "--max-cells");
    client.call(square_room(10)).await.unwrap();
    assert_limited_by(client.call(square_room(2)).await, "--max-rooms");
    client.look().await.unwrap();
}

#[tokio::test]
async fn seats_and_feeds_are_bounded_and_come_back() {
    let (_server, client) = start_limited(|limits| {
        limits.max_seats_per_address = 1;
        limits.max_feeds = 1;
    })
    .await;
    let mut ann = client.add_player("ann").await;
    assert_limited_by(
        client.clone().join("bob", false).await,
        "--max-seats-per-address",
    );
    ann.join("anna", false).await.unwrap();
    ann.leave().await;
    client.add_player("bob").await;

    let feed = client.call(pb::WatchRequest::default()).await.unwrap();
    assert_limited_by(
        client.call(pb::WatchRequest::default()).await,
        "--max-feeds",
    );
    drop(feed);
    eventually(async || client.call(pb::WatchRequest::default()).await.ok()).await;
}

async fn until_closed(mut socket: TcpStream) {
    _ = with_timeout(socket.read_to_end(&mut Vec::new())).await;
}

#[tokio::test]
async fn a_connection_that_never_speaks_is_closed_and_gives_up_its_place() {
    let (server, client) = start_limited(|limits| {
        limits.silent_seconds = 2;
        limits.max_connections_per_address = 2;
    })
    .await;
    let mut feed = client.call(pb::WatchRequest::default()).await.unwrap();
    let silent = TcpStream::connect(server.address()).await.unwrap();
    assert_limited_by(
        connect(server.address()).look().await,
        "--max-connections-per-address",
    );
    until_closed(silent).await;
    eventually(async || connect(server.address()).join("ann", false).await.ok()).await;
    for _ in 0..2 {
        assert!(
            with_timeout(feed.message()).await.unwrap().is_some(),
            "a connection that has spoken stays"
        );
    }
}

/// A client with a tiny HTTP/2 window, so that the server is blocked as soon as a stream is not
/// read.
fn small_window_client(server: &Server) -> GameServiceClient<Channel> {
    let endpoint = endpoint(server.address()).initial_stream_window_size(1_024);
    GameServiceClient::new(endpoint.connect_lazy())
}

#[tokio::test]
async fn a_replay_that_is_never_read_is_closed() {
    let (server, client) = start_limited(|limits| {
        limits.unread_seconds = 3;
        limits.max_feeds = 1;
    })
    .await;
    let options = Options {
        width: 100,
        height: 100,
        ..coop()
    };
    let ann = client.host_random(options).await;
    ann.open(0, 0).await;
    ann.restart().await;
    let replay = pb::GetReplayRequest {
        id: ann.replays().await.remove(0).id,
        player_id: None,
    };
    let mut unread = small_window_client(&server)
        .get_replay(replay)
        .await
        .unwrap()
        .into_inner();

    // The replay counts as the one feed that is allowed, until the server closes it.
    eventually(async || ann.call(pb::WatchRequest::default()).await.ok()).await;
    assert!(
        with_timeout(unread.message()).await.is_err(),
        "its connection is gone"
    );
}

#[tokio::test]
async fn a_feed_that_is_never_read_is_closed() {
    let (server, client) = start_limited(|limits| {
        limits.unread_seconds = 0;
        limits.max_feeds = 1;
    })
    .await;
    let ann = client.host(coop(), SMALL).await;
    let room = ann.current_room();
    let _unread = small_window_client(&server)
        .watch(pb::WatchRequest {
            room,
            ..Default::default()
        })
        .await
        .unwrap();

    // Keep changing the board until the unread feed is blocked and closed, which frees its place.
    let mut marks = [pb::Mark::Flag, pb::Mark::None].into_iter().cycle();
    eventually(async || {
        let request = pb::FlagRequest {
            mark: marks.next()?.into(),
            ..Default::default()
        };
        ann.call(request).await.unwrap();
        ann.call(pb::WatchRequest::default()).await.ok()
    })
    .await;
}

#[tokio::test]
async fn a_proxy_s_header_counts_only_if_the_operator_says_so() {
    for (header, second_is_let_in) in [(None, false), (Some("X-Forwarded-For".to_owned()), true)] {
        let (server, _) = start_with(":memory:", |config| {
            config.limits.rate_limit = true;
            config.limits.call_rate = burst_only(1);
            config.client_ip_header = header;
        })
        .await;
        let mut stub = GameServiceClient::connect(endpoint(server.address()))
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

        // Only the last address in the header counts, because the client can forge the others.
        assert_limited_by(ping("192.0.2.9, 192.0.2.1").await, "--call-rate");
        assert_eq!(ping("192.0.2.2").await.is_ok(), second_is_let_in);
    }
}

#[tokio::test]
async fn the_largest_layout_fits_a_request_and_more_does_not() {
    let (_server, client) = start_limited(|_| {}).await;
    client.host(coop(), &striped_layout(512, 512)).await;
    let long = "x".repeat(400_000);
    assert_limited_by(
        client.clone().join(&long, false).await,
        "--max-request-bytes",
    );
    let request = pb::WatchRequest {
        room: long,
        ..Default::default()
    };
    assert_limited_by(client.call(request).await, "--max-request-bytes");
}

#[tokio::test]
async fn whoever_makes_everybody_take_a_snapshot_pays_for_it_and_no_feed_is_cut() {
    // A snapshot of this board costs two units. Creating the room, joining it and opening nine
    // feeds use up all 22.
    let (_server, client) = start_limited(|limits| limits.snapshot_rate = burst_only(22)).await;
    let ann = client.host(coop(), &striped_layout(100, 100)).await;
    let mut feeds: Vec<_> = (0..9).map(|_| ann.follow()).collect();
    let mut all_reach = async |phase| {
        for feed in &mut feeds {
            with_timeout(feed.until(|view| view.phase() == phase))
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
    assert_limited_by(
        ann.call(pb::PauseRequest::default()).await,
        "--snapshot-rate",
    );
    assert_limited_by(
        ann.call(pb::LockRoomRequest::default()).await,
        "--snapshot-rate",
    );
    ann.open(1, 0).await;
}

#[tokio::test]
async fn a_replay_is_charged_for_the_memory_that_it_holds() {
    let (server, client) = start_limited(|limits| limits.max_replay_bytes = 20_000_000).await;
    let replay_of = async |side| {
        let options = Options {
            width: side,
            height: side,
            ..coop()
        };
        let ann = client.host_random(options).await;
        // Make the replay so long that the server cannot send all of it while it is not read.
        ann.open(0, 0).await;
        for name in 0..60 {
            ann.add_player(&format!("{name:024}")).await;
        }
        ann.restart().await;
        pb::GetReplayRequest {
            id: ann.replays().await.remove(0).id,
            player_id: None,
        }
    };
    let small = replay_of(30).await;
    let large = replay_of(300).await;
    let mut stub = small_window_client(&server);
    let unread = (
        stub.get_replay(small.clone()).await.unwrap(),
        stub.get_replay(large).await.unwrap(),
    );
    assert_limited_by(client.call(small.clone()).await, "--max-replay-bytes");
    drop(unread);
    eventually(async || client.call(small.clone()).await.ok()).await;
}

#[tokio::test]
async fn a_client_goes_on_to_the_next_address_when_one_is_full() {
    let (full, _) = start_limited(|limits| limits.max_seats = 0).await;
    let (free, _) = start_limited(|_| {}).await;
    let both = format!("{},{}", full.address(), free.address())
        .parse()
        .unwrap();
    let mut client = Client::new(&both, None).unwrap();
    assert_eq!(client.join("ann", false).await.unwrap().you, 1);
}

#[tokio::test]
async fn only_a_gateway_with_the_token_names_its_visitors_and_each_is_limited_alone() {
    let (_server, client) = start_with(":memory:", |config| {
        config.gateway_token = Some(GATEWAY_TOKEN.to_owned());
        config.limits.rate_limit = true;
        config.limits.max_connections_per_address = 2;
    })
    .await;
    let visitor = |last_byte: u8, token| {
        client
            .for_visitor([203, 0, 113, last_byte].into(), client.address(), token)
            .unwrap()
    };
    let ban = pb::BanRequest {
        address: "203.0.113.1".into(),
        lift: false,
        ..Default::default()
    };
    client.as_admin().call(ban).await.unwrap();

    let visitors = [1, 2, 3, 4].map(|last_byte| visitor(last_byte, Some(GATEWAY_TOKEN)));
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
