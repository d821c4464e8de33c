//! Several servers, called nodes, that share one PostgreSQL database. One node owns each room, and
//! the others forward calls to it.

use futures_util::future::join_all;
use sweepers_api::pb::game_service_client::GameServiceClient;
use sweepers_api::{Client, Lookout, pb};
use sweepers_game::Options;
use sweepers_server::Server;
use tonic::{Code, Request};

use crate::network::heartbeats::assert_every_feed_is_answered;
use crate::support::*;

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL, which .ci/run starts"]
async fn nodes_that_start_together_are_one_service() {
    let db = Database::postgres();
    let nodes = join_all((0..3).map(|_| start(&db.location))).await;
    let ann = nodes[0].1.host(coop(), SMALL).await;
    let ann_at_node: Vec<_> = nodes
        .iter()
        .map(|(_, client)| ann.connected_via(client))
        .collect();
    let mut feeds: Vec<_> = ann_at_node.iter().map(Client::follow).collect();
    ann_at_node[1].add_player("bob").await.open(0, 0).await;
    ann_at_node[2].open(3, 0).await;
    for (feed, client) in feeds.iter_mut().zip(&ann_at_node) {
        assert_feed_catches_up(feed, &ann).await;
        assert_eq!(client.replays().await.len(), 1);
        assert_refused(
            client.try_open(9, 9).await,
            Code::InvalidArgument,
            "OFF_BOARD",
        );
    }

    // What the operator does at one node takes effect at the others.
    let admin = ann_at_node[1].as_admin();
    admin.call(pb::CloseRoomRequest::default()).await.unwrap();
    assert_refused(
        read_to_failure(&mut feeds[2]).await,
        Code::NotFound,
        "NO_SUCH_ROOM",
    );
    let request = pb::BanRequest {
        address: "127.0.0.1".into(),
        lift: false,
        ..Default::default()
    };
    admin.call(request).await.unwrap();
    eventually(async || nodes[2].1.call(pb::PingRequest {}).await.err()).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL, which .ci/run starts"]
async fn nodes_forward_over_tls_and_no_client_can_pose_as_a_node_or_dodge_a_limit() {
    let db = Database::postgres();
    let certificate = Certificate::generate();
    let start_node = async || {
        let (server, _) = start_with(&db.location, |config| {
            certificate.install(config);
            config.cluster_ca = Some(certificate.cert_file.clone());
            config.limits.rate_limit = true;
            config.limits.move_rate = burst_only(2);
        })
        .await;
        let client = certificate.trusting_client(server.address());
        (server, client)
    };
    let ((_owner, at_owner), (_other, at_other)) = tokio::join!(start_node(), start_node());

    // Moves that are forwarded count towards the same limit as moves that are sent directly.
    let ann = at_owner.host(Options::default(), SMALL).await;
    ann.open(0, 0).await;
    ann.connected_via(&at_other).open(4, 0).await;
    assert_refused(
        ann.connected_via(&at_other).try_open(4, 1).await,
        Code::ResourceExhausted,
        "RATE_LIMITED",
    );

    // A client sends the header by which nodes recognise each other, with a wrong secret.
    let (plain, _) = start(&db.location).await;
    let mut forged = Request::new(pb::PingRequest {});
    forged
        .metadata_mut()
        .insert("sweepers-node", "0".repeat(64).parse().unwrap());
    let mut stub = GameServiceClient::connect(endpoint(plain.address()))
        .await
        .unwrap();
    assert_refused(
        stub.ping(forged).await,
        Code::PermissionDenied,
        "NOT_A_NODE",
    );
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL, which .ci/run starts"]
async fn a_node_that_wakes_from_a_freeze_answers_nothing_from_its_old_state() {
    let db = Database::postgres();
    let frozen = ServerProcess::start(&db.location);
    let (_other, elsewhere) = start(&db.location).await;
    let ann = connect(frozen.address).host(coop(), SMALL).await;
    // A generated client has no timeout, so its calls outlast the freeze.
    let mut stub = GameServiceClient::new(endpoint(frozen.address).connect_lazy());
    let room = ann.current_room();
    let request = pb::WatchRequest {
        room: room.clone(),
        ..Default::default()
    };
    let mut feed = stub.watch(request).await.unwrap().into_inner();
    with_timeout(feed.message()).await.unwrap();

    // While the owner is frozen, a call waits for it, and the other node takes the room over.
    frozen.signal("STOP");
    let look = tokio::spawn(async move { stub.get_room(pb::GetRoomRequest { room }).await });
    eventually(async || ann.connected_via(&elsewhere).try_open(0, 0).await.ok()).await;
    frozen.signal("CONT");

    // The waiting call must not show the board from before the move.
    match with_timeout(look).await.unwrap() {
        Ok(reply) => assert_eq!(reply.into_inner().snapshot.unwrap().rows[0], "001##"),
        Err(status) => assert_eq!(status.code(), Code::Unavailable),
    }
    assert_eq!(
        with_timeout(feed.message()).await.unwrap_err().code(),
        Code::Unavailable
    );
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL, which .ci/run starts"]
async fn a_slow_watcher_on_another_node_catches_up() {
    let db = Database::postgres();
    let (_owner, near) = start(&db.location).await;
    let (_other, far) = start(&db.location).await;
    let ann = near.host(coop(), &one_mine_layout(400)).await;
    let mut unread = ann.connected_via(&far).follow();
    with_timeout(unread.changed()).await.unwrap();

    // Each round changes the whole board twice, while the feed is not read.
    for _ in 0..40 {
        ann.open(399, 399).await;
        ann.restart().await;
    }
    ann.flag(7, 7).await;
    assert_feed_catches_up(&mut unread, &ann).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL, which .ci/run starts"]
async fn sslmode_means_what_it_does_for_psql_and_no_error_shows_the_password() {
    const TLS_CONNECTIONS: &str = "pg_stat_ssl JOIN pg_stat_activity USING (pid) \
        WHERE ssl AND application_name = 'sweepers-server' AND datname = current_database()";

    let db = Database::postgres();
    let root = std::env::var("TEST_POSTGRES_DIR").unwrap() + "/root.crt";
    // PostgreSQL's certificate names localhost, and not 127.0.0.1.
    let by_ip = db.location.replace('@', ":hunter2@");
    let by_name = db.location.replace("127.0.0.1", "localhost");
    for (url, options, works) in [
        (&by_ip, "require".to_owned(), true),
        (&by_ip, format!("verify-ca&sslrootcert={root}"), true),
        (&by_name, format!("verify-full&sslrootcert={root}"), true),
        (&by_ip, format!("verify-full&sslrootcert={root}"), false),
        (&by_name, "verify-full".to_owned(), false),
        (&by_ip, "sometimes".to_owned(), false),
    ] {
        let started = Server::start(test_config(&format!("{url}?sslmode={options}"))).await;
        match started {
            // The server must still be running when its connections are counted.
            Ok(_server) => {
                assert!(works, "{options} was accepted");
                assert!(db.count(TLS_CONNECTIONS) > 0);
            }
            Err(error) => {
                let error = format!("{error:#}");
                assert!(!works, "{options}: {error}");
                assert!(!error.contains("hunter2"), "{options}: {error}");
            }
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL, which .ci/run starts"]
async fn the_format_is_upgraded_only_once_every_node_has_stopped() {
    let db = Database::postgres();
    let (old, client) = start(&db.location).await;
    let ann = client.host(coop(), SMALL).await;
    db.downgrade_to_format_3();
    let error = start_error(&db.location).await.unwrap();
    assert!(error.contains("stop every node"), "{error}");
    ann.open(0, 0).await;
    old.stop().await;

    let (_new, client) = start(&db.location).await;
    assert_eq!(ann.connected_via(&client).open(4, 0).await.score, 19);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL, which .ci/run starts"]
async fn a_node_writes_only_under_the_epoch_that_it_claimed() {
    let db = Database::postgres();
    let (server, client) = start(&db.location).await;
    let ann = client.host(coop(), SMALL).await;
    server.stop().await;

    // Each claim of a room raises its epoch. The trigger raises it once more, as if another node
    // always claimed the room between this node's claim and its loading of the room.
    db.run(
        "CREATE FUNCTION overtake() RETURNS trigger AS 'BEGIN UPDATE heads SET epoch = epoch + 1; RETURN NULL; END' LANGUAGE plpgsql;
         CREATE TRIGGER overtake AFTER UPDATE OF owner ON heads FOR EACH ROW EXECUTE FUNCTION overtake()",
    );
    let (_server, client) = start(&db.location).await;
    let ann = ann.connected_via(&client);
    assert_refused(ann.try_open(0, 0).await, Code::Unavailable, "ROOM_MOVING");
    db.run("DROP TRIGGER overtake ON heads");
    assert_eq!(ann.open(0, 0).await.score, 9);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL, which .ci/run starts"]
async fn a_search_goes_on_when_the_node_with_the_queue_dies() {
    let db = Database::postgres();
    let doomed = ServerProcess::start(&db.location);
    let (_server, client) = start(&db.location).await;
    let ann = connect(doomed.address).with_new_token();
    let bob = client.with_new_token();
    let cat = client.with_new_token();

    // Ann searches first, so the node that she uses takes the queue.
    let [first, _] = ann.pair_with(&cat).await;
    first.leave().await;

    let mut search = bob.search("bob").await.unwrap();
    with_timeout(search.message()).await.unwrap();
    drop(doomed);
    let other = eventually(async || cat.search("cat").await.ok()).await;
    assert_eq!(
        bob.wait_for_match(search).await.address(),
        cat.wait_for_match(other).await.address()
    );
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL, which .ci/run starts"]
async fn what_is_asked_of_one_node_reaches_the_players_of_another() {
    let db = Database::postgres();
    let (_one, near) = start(&db.location).await;
    let (_other, far) = start(&db.location).await;
    let ann = far.host(coop(), SMALL).await;
    let bob = ann.add_player("Quillon").await;
    let mut feed = ann.connected_via(&near).follow();
    with_timeout(feed.changed()).await.unwrap();

    let online = near
        .as_admin()
        .call(pb::ListOnlineRequest {})
        .await
        .unwrap()
        .attendees;
    assert_eq!(
        Vec::from_iter(online.iter().map(|attendee| attendee.name.as_str())),
        ["ann"]
    );
    poll_until(async || near.call(pb::GetOverviewRequest {}).await.unwrap().online == 1).await;

    let request = pb::AnnounceRequest {
        text: "hello".into(),
        duration_ms: 0,
    };
    near.as_admin().call(request).await.unwrap();
    assert_eq!(next_announcement(&mut feed).await, "hello");

    bob.connected_via(&near).forget().await;
    poll_until(async || !db.contains_text("Quillon")).await;

    let request = pb::BanPlayerRequest {
        tag: online[0].tag.clone(),
        ..Default::default()
    };
    near.as_admin().call(request).await.unwrap();
    assert_refused(
        read_to_failure(&mut feed).await,
        Code::PermissionDenied,
        "BANNED",
    );
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL, which .ci/run starts"]
async fn the_world_fails_over_with_every_move_and_its_feeds_go_on() {
    let db = Database::postgres();
    let doomed = ServerProcess::start(&db.location);
    let (_server, client) = start(&db.location).await;
    // The first node to be asked about the world becomes its owner.
    let joined = connect(doomed.address).join_world("ann").await;
    let ann = client.with_token(Some(joined.token));
    let mut lookout = Lookout::new(client.clone(), ORIGIN.centre(), ORIGIN.centre());
    let score = ann.dig_certain_moves(ORIGIN).await.unwrap().score;
    let cells = ann.sector_text(ORIGIN).await;
    drop(doomed);
    assert_eq!(ann.sector_text(ORIGIN).await, cells);
    assert_eq!(ann.join_world("").await.score, score);
    ann.clear_sector(ORIGIN).await;
    while lookout.terrain().hidden_in(ORIGIN) != Some(0) {
        with_timeout(lookout.next()).await.unwrap();
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL, which .ci/run starts"]
async fn an_answer_to_a_heartbeat_and_an_erasure_reach_the_node_that_has_the_feed() {
    let db = Database::postgres();
    let nodes = join_all((0..2).map(|_| start(&db.location))).await;
    let owner = &nodes[0].1;
    let other = &nodes[1].1;
    assert_every_feed_is_answered(owner, other).await;
    assert_every_feed_is_answered(other, other).await;

    let ann = owner.with_new_token();
    let mut search = ann.search("ann").await.unwrap();
    other.with_token_of(&ann).forget().await;
    let end = eventually(async || search.message().await.err()).await;
    assert_status(&end, Code::Aborted, "ERASED");
}
