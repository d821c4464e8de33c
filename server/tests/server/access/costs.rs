//! Each IP address is charged for the bytes that it stores and the CPU time that it takes. Using up
//! an allowance affects no other address.

use futures_util::future::join_all;
use sweepers_api::{Client, pb};
use sweepers_game::Options;
use sweepers_server::{Config, Server};
use tonic::{Code, Status};

use crate::support::*;

on_every_database!(
    a_repeated_request_gets_its_first_reply_stages_later_and_the_reply_is_stored_once
);

/// Starts a server that has rate limits on, and accepts the addresses that a gateway reports.
async fn start_limited(db: &str, change: impl FnOnce(&mut Config)) -> (Server, Client) {
    start_with(db, |config| {
        config.gateway_token = Some(GATEWAY_TOKEN.to_owned());
        config.limits.rate_limit = true;
        change(config);
    })
    .await
}

/// A new player who comes through a gateway, from an IP address that ends in `last_byte`.
fn new_player_at(client: &Client, last_byte: u8) -> Client {
    let address = [203, 0, 113, last_byte].into();
    client
        .for_visitor(address, client.address(), Some(GATEWAY_TOKEN))
        .unwrap()
        .with_new_token()
}

/// Checks that a rate limit refused the call, and that the message names its command-line flag.
#[track_caller]
fn assert_rate_limited_by<T>(result: Result<T, Status>, flag: &str) {
    let refusal = assert_refused(result, Code::ResourceExhausted, "RATE_LIMITED");
    assert!(refusal.message().contains(flag), "{refusal:?}");
}

async fn try_restart(player: &Client) -> Result<pb::RestartResponse, Status> {
    player.call(pb::RestartRequest::default()).await
}

async fn a_repeated_request_gets_its_first_reply_stages_later_and_the_reply_is_stored_once(
    db: Database,
) {
    let (server, client) = start(&db.location).await;
    let options = Options {
        width: 256,
        height: 256,
        mines: 2,
        ..coop()
    };
    let ann = client.host_random(options).await;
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

    // The later checkpoints do not each hold a copy of the large reply.
    assert_eq!(
        db.count("checkpoints WHERE stage > 1 AND LENGTH(state) > 10000"),
        0
    );

    let (_server, client) = start(&db.location).await;
    assert_eq!(
        ann.connected_via(&client).call(request).await.unwrap(),
        first
    );
}

#[tokio::test]
async fn an_address_stores_about_its_allowance_and_can_then_still_leave_and_be_forgotten() {
    const ALLOWANCE_KB: u32 = 300;

    /// The ways in which the player fills the database.
    #[derive(Clone, Copy, Debug)]
    enum Write {
        Flags,
        Chat,
        Restart,
    }

    for kind in [Write::Flags, Write::Chat, Write::Restart] {
        let db = Database::sqlite();
        let (server, client) = start_limited(&db.location, |config| {
            let limits = &mut config.limits;
            limits.storage_rate = burst_only(ALLOWANCE_KB);
            // No other limit may be reached first.
            limits.move_rate = burst_only(1_000_000);
            limits.chat_rate = burst_only(1_000_000);
            limits.snapshot_rate = burst_only(1_000_000);
        })
        .await;
        let ann = new_player_at(&client, 1).host_random(coop()).await;
        let bytes_before = db.size();
        let marks = [pb::MoveKind::Flag, pb::MoveKind::Unflag].repeat(10);
        let moves: Vec<_> = marks
            .into_iter()
            .map(|kind| pb::Move::new(kind, 0, 0))
            .collect();

        let refusal = loop {
            let result = match kind {
                Write::Flags => ann.play_batch(moves.clone()).await.map(drop),
                Write::Chat => ann.say(&"x".repeat(200)).await.map(drop),
                Write::Restart => try_restart(&ann).await.map(drop),
            };
            if result.is_err() {
                break result;
            }
        };
        assert_rate_limited_by(refusal, "--storage-rate");
        let stored_kb = (db.size() - bytes_before) / 1_000;
        assert!(
            (ALLOWANCE_KB / 2..ALLOWANCE_KB * 3 / 2).contains(&(stored_kb as u32)),
            "{kind:?}: {stored_kb} kB"
        );

        // The address can store nothing more. Another address can, and Ann can still leave and be
        // erased.
        assert_rate_limited_by(
            ann.call(pb::CreateRoomRequest::default()).await,
            "--storage-rate",
        );
        assert_rate_limited_by(
            ann.call(pb::JoinWorldRequest::default()).await,
            "--storage-rate",
        );
        new_player_at(&client, 2)
            .host_random(coop())
            .await
            .open(0, 0)
            .await;
        ann.leave().await;
        ann.forget().await;
        server.stop().await;
    }
}

#[tokio::test]
async fn using_up_cpu_time_on_large_boards_blocks_neither_small_boards_nor_another_address() {
    let (_server, client) = start_limited(":memory:", |config| {
        config.limits.compute_rate = burst_only(20)
    })
    .await;
    let large = Options {
        width: 300,
        height: 300,
        no_guess: true,
        starting_area: true,
        ..coop()
    };
    let ann = new_player_at(&client, 1).host_random(large).await;
    let refusal = eventually(async || try_restart(&ann).await.err()).await;
    assert_rate_limited_by::<()>(Err(refusal), "--compute-rate");

    new_player_at(&client, 1)
        .host_random(coop())
        .await
        .restart()
        .await;
    new_player_at(&client, 2).host_random(large).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn many_calls_at_once_count_a_game_once_and_all_succeed() {
    let db = Database::sqlite();
    let (_server, client) = start_limited(&db.location, |_| {}).await;
    let options = Options {
        width: 100,
        height: 100,
        mines: 3_000,
        ..coop()
    };
    let ann = client.host_random(options).await;
    ann.play_to_end().await;
    for reply in join_all((0..50).map(|_| ann.call(pb::GetStatisticsRequest::default()))).await {
        assert_eq!(reply.unwrap().tallies[0].games, 1);
    }
}

#[tokio::test]
async fn throwaway_tokens_that_walk_out_bar_their_own_address_and_cost_their_victim_nothing() {
    let db = Database::sqlite();
    let (_server, client) = start_limited(&db.location, |config| {
        config.limits.create_rate = burst_only(8)
    })
    .await;
    let victim = new_player_at(&client, 1);
    let mut abandoned_races = 0;
    loop {
        // The victim searches second, and so is the one who pays for the room if the race is
        // played.
        let quitter = new_player_at(&client, 2);
        let Ok(quitter_search) = quitter.search("quitter").await else {
            break;
        };
        let victim_search = victim.search("victim").await.unwrap();
        quitter.wait_for_match(quitter_search).await.leave().await;
        victim.wait_for_match(victim_search).await;
        abandoned_races += 1;
    }
    assert_eq!(abandoned_races, 6);
    assert_refused(
        new_player_at(&client, 2).search("").await,
        Code::FailedPrecondition,
        "TOO_SOON",
    );

    // Somebody at the barred address who has finished a race may still search. Their rating is set
    // so high that they are not matched.
    let regular = new_player_at(&client, 2);
    let request = pb::SetNameRequest {
        name: "regular".to_owned(),
    };
    regular.call(request).await.unwrap();
    db.run("UPDATE players SET games = 1, rating = 3000000000 WHERE name = 'regular'");
    let mut waiting = regular.search("").await.unwrap();

    // The victim searches later, but goes to the front of the queue.
    let _search = victim.search("victim").await.unwrap();
    let mut third = new_player_at(&client, 3).search("third").await.unwrap();
    let others = third.message().await.unwrap().unwrap().others;
    assert_eq!(
        Vec::from_iter(others.iter().map(|other| other.name.as_str())),
        ["victim", "regular"]
    );
    waiting.message().await.unwrap();

    // The abandoned races have used none of the victim's allowance of new rooms.
    for _ in 0..8 {
        victim.call(pb::CreateRoomRequest::default()).await.unwrap();
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_short_erasure_overtakes_a_long_one() {
    let db = Database::sqlite();
    let (server, client) = start(&db.location).await;
    let veteran = client.with_new_token();
    for _ in 0..150 {
        veteran.host(coop(), SMALL).await;
    }
    let ann = client.host(coop(), SMALL).await;
    let bob = ann.add_player("bob").await;
    bob.say("my phone number").await.unwrap();
    server.stop().await;

    let (_server, client) = start(&db.location).await;
    let veteran = client.with_token_of(&veteran);
    let _long = tokio::spawn(async move { veteran.call(pb::ForgetRequest {}).await });
    poll_until(async || db.count("erasures") > 0).await;
    bob.connected_via(&client).forget().await;

    // Bob is gone from his room while the long erasure is still running.
    let view = ann.connected_via(&client).without_token().view().await;
    assert!(view.log().iter().all(|line| !line.text.contains("phone")));
    assert!(db.count("erasures") > 0);
}
