//! An address pays for the bytes that it stores and the time that it takes, and nobody else does.

use futures_util::future::join_all;
use sweepers_api::{Client, pb};
use sweepers_game::{Options, RoomName};
use sweepers_server::{Config, Rate, Server};
use tonic::{Code, Status};

use crate::support::*;

const GATEWAY_TOKEN: &str = "a gateway's token for tests";

on_every_database!(a_repeat_gets_its_first_reply_stages_later_and_the_reply_is_stored_once);

async fn start_limited(db: &str, change: impl FnOnce(&mut Config)) -> (Server, Client) {
    start_with(db, |config| {
        config.gateway_token = Some(GATEWAY_TOKEN.to_owned());
        config.limits.rate_limit = true;
        change(config);
    })
    .await
}

/// Somebody new, whose address ends in `last_byte`.
fn at_address(client: &Client, last_byte: u8) -> Client {
    let address = [203, 0, 113, last_byte].into();
    client
        .for_visitor(address, client.address(), Some(GATEWAY_TOKEN))
        .unwrap()
        .newcomer()
}

/// An allowance that does not refill while a test runs.
fn burst(size: u32) -> Rate {
    Rate::new(0.001, size)
}

#[track_caller]
fn assert_names<T>(result: Result<T, Status>, flag: &str) {
    let refusal = assert_refused(result, Code::ResourceExhausted, "RATE_LIMITED");
    assert!(refusal.message().contains(flag), "{refusal:?}");
}

async fn try_restart(player: &Client) -> Result<pb::RestartResponse, Status> {
    player.call(pb::RestartRequest::default()).await
}

async fn a_repeat_gets_its_first_reply_stages_later_and_the_reply_is_stored_once(db: Database) {
    let (server, client) = start(&db.location).await;
    let ann = client
        .host_random(Options {
            width: 256,
            height: 256,
            mines: 2,
            ..coop()
        })
        .await;
    let request = pb::OpenCellRequest {
        request_id: "large".to_owned(),
        ..Default::default()
    };
    let first = ann.call(request.clone()).await.unwrap();
    assert!(prost::Message::encoded_len(&first) > 60_000);

    let small = Options {
        width: 9,
        height: 9,
        ..coop()
    };
    ann.call(pb::UpdateRoomRequest {
        settings: Some(small.into()),
        ..Default::default()
    })
    .await
    .unwrap();
    for _ in 0..3 {
        ann.restart().await;
    }
    assert_eq!(ann.call(request.clone()).await.unwrap(), first);
    server.stop().await;
    assert_eq!(
        db.count("checkpoints WHERE stage > 1 AND LENGTH(state) > 10000"),
        0
    );

    let (_server, client) = start(&db.location).await;
    assert_eq!(ann.through(&client).call(request).await.unwrap(), first);
}

#[tokio::test]
async fn an_address_stores_about_its_allowance_and_can_then_still_leave_and_be_forgotten() {
    const ALLOWANCE_KB: u32 = 300;
    for kind in ["flags", "chat", "restarts"] {
        let db = Database::sqlite();
        let (server, client) = start_limited(&db.location, |config| {
            let limits = &mut config.limits;
            limits.storage_rate = burst(ALLOWANCE_KB);
            for rate in [
                &mut limits.move_rate,
                &mut limits.chat_rate,
                &mut limits.snapshot_rate,
            ] {
                *rate = burst(1_000_000);
            }
        })
        .await;
        let ann = at_address(&client, 1).host_random(coop()).await;
        let bytes_before = db.size();
        let marks = [pb::MoveKind::Flag, pb::MoveKind::Unflag].repeat(10);
        let moves = Vec::from_iter(marks.into_iter().map(|kind| pb::Move::new(kind, 0, 0)));
        let refusal = loop {
            let result = match kind {
                "flags" => ann
                    .call(pb::PlayRequest {
                        moves: moves.clone(),
                        ..Default::default()
                    })
                    .await
                    .map(drop),
                "chat" => ann.say(&"x".repeat(200)).await.map(drop),
                _ => try_restart(&ann).await.map(drop),
            };
            if result.is_err() {
                break result;
            }
        };
        assert_names(refusal, "--storage-rate");
        let stored_kb = (db.size() - bytes_before) / 1_000;
        assert!(
            (ALLOWANCE_KB / 2..ALLOWANCE_KB * 3 / 2).contains(&(stored_kb as u32)),
            "{kind}: {stored_kb} kB"
        );

        assert_names(
            ann.call(pb::CreateRoomRequest::default()).await,
            "--storage-rate",
        );
        assert_names(
            ann.call(pb::JoinWorldRequest::default()).await,
            "--storage-rate",
        );
        at_address(&client, 2)
            .host_random(coop())
            .await
            .open(0, 0)
            .await;
        ann.leave().await;
        ann.call(pb::ForgetRequest {}).await.unwrap();
        server.stop().await;
    }
}

#[tokio::test]
async fn large_deals_use_up_neither_the_ordinary_games_of_their_address_nor_another_address() {
    let (_server, client) =
        start_limited(":memory:", |config| config.limits.compute_rate = burst(20)).await;
    let large = Options {
        width: 300,
        height: 300,
        no_guess: true,
        starting_area: true,
        ..coop()
    };
    let ann = at_address(&client, 1).host_random(large).await;
    let refusal = eventually(async || try_restart(&ann).await.err()).await;
    assert_names::<()>(Err(refusal), "--compute-rate");

    at_address(&client, 1)
        .host_random(coop())
        .await
        .restart()
        .await;
    at_address(&client, 2).host_random(large).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn many_calls_at_once_count_a_game_once_and_all_succeed() {
    let db = Database::sqlite();
    let (_server, client) = start_limited(&db.location, |_| {}).await;
    let ann = client
        .host_random(Options {
            width: 100,
            height: 100,
            mines: 3_000,
            ..coop()
        })
        .await;
    ann.plough().await;
    for reply in join_all((0..50).map(|_| ann.call(pb::GetStatisticsRequest::default()))).await {
        assert_eq!(reply.unwrap().tallies[0].games, 1);
    }
}

#[tokio::test]
async fn throwaway_tokens_that_walk_out_bar_their_own_address_and_cost_their_victim_nothing() {
    let db = Database::sqlite();
    let (_server, client) =
        start_limited(&db.location, |config| config.limits.create_rate = burst(8)).await;
    let victim = at_address(&client, 1);
    let mut spoiled = 0;
    loop {
        // The victim comes second, and so would pay for a race that was played.
        let walker = at_address(&client, 2);
        let Ok(walker_s_search) = walker.search("walker").await else {
            break;
        };
        let victim_s_search = victim.search("victim").await.unwrap();
        walker.found(walker_s_search).await.leave().await;
        victim.found(victim_s_search).await;
        spoiled += 1;
    }
    assert_eq!(spoiled, 6);
    assert_refused(
        at_address(&client, 2).search("").await,
        Code::FailedPrecondition,
        "TOO_SOON",
    );

    // Somebody at the same address who has finished a race may search. Their rating keeps them waiting.
    let regular = at_address(&client, 2);
    regular
        .call(pb::SetNameRequest {
            name: "regular".to_owned(),
        })
        .await
        .unwrap();
    db.run("UPDATE players SET games = 1, rating = 3000000000 WHERE name = 'regular'");
    let mut waiting = regular.search("").await.unwrap();

    // The victim goes before them, as if they had waited as long.
    let _search = victim.search("victim").await.unwrap();
    let mut third = at_address(&client, 3).search("third").await.unwrap();
    let others = third.message().await.unwrap().unwrap().others;
    assert_eq!(
        Vec::from_iter(others.iter().map(|other| other.name.as_str())),
        ["victim", "regular"]
    );
    waiting.message().await.unwrap();
    for _ in 0..8 {
        victim.call(pb::CreateRoomRequest::default()).await.unwrap();
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_short_erasure_overtakes_a_long_one() {
    let db = Database::sqlite();
    let (server, client) = start(&db.location).await;
    let veteran = client.newcomer();
    for _ in 0..150 {
        veteran.host(coop(), SMALL).await;
    }
    let ann = client.host(coop(), SMALL).await;
    let bob = ann.guest("bob").await;
    bob.say("my phone number").await.unwrap();
    server.stop().await;

    let (_server, client) = start(&db.location).await;
    let veteran = client.with_token(veteran.token().map(str::to_owned));
    let _long = tokio::spawn(async move { veteran.call(pb::ForgetRequest {}).await });
    eventually(async || (db.count("erasures") > 0).then_some(())).await;
    bob.through(&client)
        .call(pb::ForgetRequest {})
        .await
        .unwrap();

    let room: &RoomName = ann.address().room().unwrap();
    assert!(
        client
            .in_room(room.clone())
            .view()
            .await
            .log()
            .iter()
            .all(|line| !line.text.contains("phone"))
    );
    assert!(db.count("erasures") > 0);
}
