//! Several nodes on one PostgreSQL.

use std::fs;

use futures_util::future::join_all;
use sweepers_api::pb::game_service_client::GameServiceClient;
use sweepers_api::{Client, Lookout, pb};
use sweepers_game::Options;
use sweepers_server::Server;
use tonic::{Code, Request};

use crate::formats::{FORMAT_1, FORMAT_4, assert_holds_format_1, assert_holds_format_4};
use crate::heartbeats::assert_every_feed_is_answered;
use crate::support::*;
use crate::world::{Digs, ORIGIN, tiles};

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL, which .ci/run starts"]
async fn nodes_that_start_together_are_one_service() {
    let db = Database::postgres();
    let nodes = join_all([(); 3].map(|()| start(&db.location))).await;
    let ann = nodes[0].1.host(coop(), SMALL).await;
    let views: Vec<_> = nodes
        .iter()
        .map(|(_, client)| ann.through(client))
        .collect();
    let mut feeds: Vec<_> = views.iter().map(Client::follow).collect();
    views[1].guest("bob").await.open(0, 0).await;
    views[2].open(3, 0).await;
    for (feed, view) in feeds.iter_mut().zip(&views) {
        assert_settles(feed, &ann).await;
        assert_eq!(view.replays().await.len(), 1);
        assert_refused(
            view.try_open(9, 9).await,
            Code::InvalidArgument,
            "OFF_BOARD",
        );
    }

    let admin = views[1].with_token(Some(ADMIN.into()));
    admin.call(pb::CloseRoomRequest::default()).await.unwrap();
    assert_refused(
        soon(feeds[2].until(|_| false)).await,
        Code::NotFound,
        "NO_SUCH_ROOM",
    );
    admin
        .call(pb::BanRequest {
            address: "127.0.0.1".into(),
            lift: false,
            ..Default::default()
        })
        .await
        .unwrap();
    eventually(async || nodes[2].1.call(pb::PingRequest {}).await.err()).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL, which .ci/run starts"]
async fn the_link_uses_tls_and_lets_no_client_pose_as_a_node_or_dodge_a_limit() {
    let (db, certified) = (
        Database::postgres(),
        rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap(),
    );
    let (cert, key) = (
        db.folder.path().join("cert.pem"),
        db.folder.path().join("key.pem"),
    );
    fs::write(&cert, certified.cert.pem()).unwrap();
    fs::write(&key, certified.signing_key.serialize_pem()).unwrap();
    let nodes = join_all([(); 2].map(async |()| {
        let (server, _) = start_with(&db.location, |it| {
            (it.tls_cert, it.tls_key, it.cluster_ca) =
                (Some(cert.clone()), Some(key.clone()), Some(cert.clone()));
            (it.limits.rate_limit, it.limits.move_rate) = (true, "0.001/2".parse().unwrap());
        })
        .await;
        let client = Client::new(
            &format!("https://{}", server.address()).parse().unwrap(),
            Some(certified.cert.pem().as_bytes()),
        );
        (server, client.unwrap())
    }))
    .await;
    let ann = nodes[0].1.host(Options::default(), SMALL).await;
    ann.open(0, 0).await;
    ann.through(&nodes[1].1).open(4, 0).await;
    assert_refused(
        ann.through(&nodes[1].1).try_open(4, 1).await,
        Code::ResourceExhausted,
        "RATE_LIMITED",
    );

    let (plain, _) = start(&db.location).await;
    let mut posing = Request::new(pb::PingRequest {});
    posing
        .metadata_mut()
        .insert("sweepers-node", "0".repeat(64).parse().unwrap());
    let mut stub = GameServiceClient::connect(format!("http://{}", plain.address()))
        .await
        .unwrap();
    assert_refused(
        stub.ping(posing).await,
        Code::PermissionDenied,
        "NOT_A_NODE",
    );
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL, which .ci/run starts"]
async fn a_node_that_wakes_from_a_freeze_answers_nothing_from_its_old_state() {
    let db = Database::postgres();
    let (frozen, (_other, elsewhere)) = (Process::start(&db.location), start(&db.location).await);
    let ann = connect(frozen.address).host(coop(), SMALL).await;
    let patient =
        tonic::transport::Endpoint::from_shared(format!("http://{}", frozen.address)).unwrap();
    let (mut stub, room) = (
        GameServiceClient::new(patient.connect_lazy()),
        ann.address().room().unwrap().to_string(),
    );
    let mut feed = stub
        .watch(pb::WatchRequest {
            room: room.clone(),
            ..Default::default()
        })
        .await
        .unwrap()
        .into_inner();
    soon(feed.message()).await.unwrap();

    frozen.signal("STOP");
    let look = tokio::spawn(async move { stub.get_room(pb::GetRoomRequest { room }).await });
    eventually(async || ann.through(&elsewhere).try_open(0, 0).await.ok()).await;
    frozen.signal("CONT");
    match soon(look).await.unwrap() {
        Ok(reply) => assert_eq!(reply.into_inner().snapshot.unwrap().rows[0], "001##"),
        Err(status) => assert_eq!(status.code(), Code::Unavailable),
    }
    assert_eq!(
        soon(feed.message()).await.unwrap_err().code(),
        Code::Unavailable
    );
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL, which .ci/run starts"]
async fn a_slow_watcher_on_another_node_catches_up() {
    let db = Database::postgres();
    let [(_owner, near), (_other, far)] = [start(&db.location).await, start(&db.location).await];
    let mut layout = vec![".".repeat(400); 400];
    layout[0].replace_range(..1, "*");
    let ann = near.host(coop(), &layout).await;
    let mut unread = ann.through(&far).follow();
    soon(unread.changed()).await.unwrap();
    for _ in 0..40 {
        ann.open(399, 399).await;
        ann.restart().await;
    }
    ann.flag(7, 7).await;
    assert_settles(&mut unread, &ann).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL, which .ci/run starts"]
async fn an_import_moves_a_file_whole_and_only_into_an_unused_database() {
    let db = Database::postgres();
    let file = db.folder.path().join("old.db");
    fs::write(&file, FORMAT_1).unwrap();
    let import = || {
        binary(&db.location)
            .arg("import")
            .arg(&file)
            .output()
            .unwrap()
            .status
            .success()
    };
    assert_eq!([import(), import()], [true, false]);
    assert!(fs::read(&file).unwrap() == FORMAT_1);
    let (_server, client) = start(&db.location).await;
    assert_holds_format_1(&client).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL, which .ci/run starts"]
async fn an_import_carries_the_players_and_the_world() {
    let db = Database::postgres();
    let file = db.folder.path().join("old.db");
    fs::write(&file, FORMAT_4).unwrap();
    assert!(
        binary(&db.location)
            .arg("import")
            .arg(&file)
            .status()
            .unwrap()
            .success()
    );
    assert_holds_format_4(&db).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL, which .ci/run starts"]
async fn sslmode_means_what_it_does_for_psql_and_no_error_shows_the_password() {
    let (db, root) = (
        Database::postgres(),
        std::env::var("TEST_POSTGRES_DIR").unwrap() + "/root.crt",
    );
    // The certificate is for localhost.
    let (by_number, by_name) = (
        db.location.replace('@', ":hunter2@"),
        db.location.replace("127.0.0.1", "localhost"),
    );
    for (url, options, works) in [
        (&by_number, "require".to_owned(), true),
        (&by_number, format!("verify-ca&sslrootcert={root}"), true),
        (&by_name, format!("verify-full&sslrootcert={root}"), true),
        (&by_number, format!("verify-full&sslrootcert={root}"), false),
        (&by_name, "verify-full".to_owned(), false),
        (&by_number, "sometimes".to_owned(), false),
    ] {
        let started = Server::start(config(&format!("{url}?sslmode={options}"))).await;
        let error = started.as_ref().err().map(|error| format!("{error:#}"));
        assert!(
            error.is_none() == works && !error.iter().any(|it| it.contains("hunter2")),
            "{options}: {error:?}"
        );
        if works {
            assert!(db.count("pg_stat_ssl JOIN pg_stat_activity USING (pid) WHERE ssl AND application_name = 'sweepers-server' AND datname = current_database()") > 0);
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL, which .ci/run starts"]
async fn the_format_is_upgraded_only_once_every_node_has_stopped() {
    let db = Database::postgres();
    let (old, client) = start(&db.location).await;
    let ann = client.host(coop(), SMALL).await;
    db.go_back_to_format_3();
    let error = format!(
        "{:#}",
        Server::start(config(&db.location)).await.err().unwrap()
    );
    assert!(error.contains("stop every node"), "{error}");
    ann.open(0, 0).await;
    old.stop().await;

    let (_new, client) = start(&db.location).await;
    assert_eq!(ann.through(&client).open(4, 0).await.score, 19);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL, which .ci/run starts"]
async fn a_node_writes_only_under_the_epoch_that_it_claimed() {
    let db = Database::postgres();
    let (server, client) = start(&db.location).await;
    let ann = client.host(coop(), SMALL).await;
    server.stop().await;
    // As if another node's claim always came between this one's and its load.
    db.run(
        "CREATE FUNCTION overtake() RETURNS trigger AS 'BEGIN UPDATE heads SET epoch = epoch + 1; RETURN NULL; END' LANGUAGE plpgsql;
         CREATE TRIGGER overtake AFTER UPDATE OF owner ON heads FOR EACH ROW EXECUTE FUNCTION overtake()",
    );
    let (_server, client) = start(&db.location).await;
    let ann = ann.through(&client);
    assert_refused(ann.try_open(0, 0).await, Code::Unavailable, "ROOM_MOVING");
    db.run("DROP TRIGGER overtake ON heads");
    assert_eq!(ann.open(0, 0).await.score, 9);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL, which .ci/run starts"]
async fn a_search_goes_on_when_the_node_with_the_queue_dies() {
    let db = Database::postgres();
    let (doomed, (_server, client)) = (Process::start(&db.location), start(&db.location).await);
    let (ann, bob, cy) = (
        connect(doomed.address).newcomer(),
        client.newcomer(),
        client.newcomer(),
    );
    let [first, _] = ann.pair_with(&cy).await;
    first.leave().await;
    let mut search = bob.search("bob").await.unwrap();
    soon(search.message()).await.unwrap();
    drop(doomed);
    let other = eventually(async || cy.search("cy").await.ok()).await;
    assert_eq!(
        bob.found(search).await.address(),
        cy.found(other).await.address()
    );
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL, which .ci/run starts"]
async fn what_is_asked_of_one_node_reaches_the_players_of_another() {
    let db = Database::postgres();
    let [(_one, near), (_other, far)] = [start(&db.location).await, start(&db.location).await];
    let ann = far.host(coop(), SMALL).await;
    let (bob, mut feed) = (ann.guest("Quillon").await, ann.through(&near).follow());
    soon(feed.changed()).await.unwrap();
    let online = near
        .operator()
        .call(pb::ListOnlineRequest {})
        .await
        .unwrap()
        .attendees;
    assert_eq!(
        Vec::from_iter(online.iter().map(|it| it.name.as_str())),
        ["ann"]
    );
    eventually(async || {
        (near.call(pb::GetOverviewRequest {}).await.unwrap().online == 1).then_some(())
    })
    .await;

    near.operator()
        .call(pb::AnnounceRequest {
            text: "hello".into(),
            duration_ms: 0,
        })
        .await
        .unwrap();
    assert_eq!(crate::moderation::announcement(&mut feed).await, "hello");
    bob.through(&near).call(pb::ForgetRequest {}).await.unwrap();
    eventually(async || (!db.holds("Quillon")).then_some(())).await;
    near.operator()
        .call(pb::BanPlayerRequest {
            tag: online[0].tag.clone(),
            ..Default::default()
        })
        .await
        .unwrap();
    assert_refused(
        soon(feed.until(|_| false)).await,
        Code::PermissionDenied,
        "BANNED",
    );
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL, which .ci/run starts"]
async fn the_world_fails_over_with_every_move_and_its_feeds_go_on() {
    let db = Database::postgres();
    let (doomed, (_server, client)) = (Process::start(&db.location), start(&db.location).await);
    let ann = client.with_token(Some(connect(doomed.address).enter("ann").await.token));
    let mut lookout = Lookout::new(client.clone(), ORIGIN.centre(), ORIGIN.centre());
    let (score, cells) = (
        ann.advance(ORIGIN).await.unwrap().score,
        tiles(&ann.terrain(ORIGIN).await, ORIGIN),
    );
    drop(doomed);
    assert_eq!(tiles(&ann.terrain(ORIGIN).await, ORIGIN), cells);
    assert_eq!(ann.enter("").await.score, score);
    ann.clear_sector(ORIGIN).await;
    while lookout.terrain().hidden_in(ORIGIN) != Some(0) {
        soon(lookout.next()).await.unwrap();
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL, which .ci/run starts"]
async fn an_answer_to_a_heartbeat_and_an_erasure_reach_the_node_that_has_the_feed() {
    let db = Database::postgres();
    let nodes = join_all([(); 2].map(|()| start(&db.location))).await;
    let (owner, other) = (&nodes[0].1, &nodes[1].1);
    assert_every_feed_is_answered(owner, other).await;
    assert_every_feed_is_answered(other, other).await;

    let ann = owner.newcomer();
    let mut search = ann.search("ann").await.unwrap();
    other
        .with_token(ann.token().map(str::to_owned))
        .call(pb::ForgetRequest {})
        .await
        .unwrap();
    let end = eventually(async || search.message().await.err()).await;
    assert_refused(Err::<(), _>(end), Code::Aborted, "ERASED");
}
