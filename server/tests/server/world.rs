//! The world, which is the endless board that everybody shares: what is stored, what is paged out
//! of memory, and who is kept out.

use sweepers_api::{Lookout, LookoutEvent, pb};
use sweepers_game::world::{Claim, WorldCell};
use tonic::Code;

use crate::support::*;

on_every_database!(
    a_cleared_sector_its_credit_and_the_tables_outlast_a_restart,
    an_erased_digger_leaves_their_work_and_not_their_name,
    a_seat_that_is_erased_late_spares_a_digger_who_has_come_back
);

async fn a_cleared_sector_its_credit_and_the_tables_outlast_a_restart(db: Database) {
    let (server, client) = start(&db.location).await;
    let ann = client.add_digger("ann").await;
    ann.clear_sector(ORIGIN).await;
    let before = ann.join_world("").await;
    let cells = ann.sector_text(ORIGIN).await;
    server.stop().await;

    let (_server, client) = start(&db.location).await;
    let ann = client.with_token(Some(before.token.clone()));
    assert_eq!(ann.join_world("").await, before);
    assert_eq!(ann.sector_text(ORIGIN).await, cells);
    let map = ann.world_map().await;
    assert_eq!(cleared_sectors(&map), [(ORIGIN, "ann")]);
    // Clearing a sector makes its four neighbours playable. The map may have more than these, if a
    // flood has spread through one of them.
    for beside in [(1, 0), (-1, 0), (0, 1), (0, -1)].map(|(dx, dy)| ORIGIN.offset(dx, dy)) {
        assert!(
            map.sectors.iter().any(|sector| sector.id() == beside),
            "{beside} is not on the map"
        );
    }
    for period in [pb::Period::AllTime, pb::Period::ThisWeek] {
        assert_eq!(
            ann.scores(pb::WORLD_TABLE, period).await[0].score,
            before.score
        );
    }
}

async fn an_erased_digger_leaves_their_work_and_not_their_name(db: Database) {
    let (_server, client) = start(&db.location).await;
    let bob = client.add_digger("Quillon").await;
    bob.clear_sector(ORIGIN).await;
    eventually(async || bob.world_scores().await.pop()).await;
    let id = client.world_map().await.diggers[0].id;
    let mut spectator_feed =
        Lookout::new(client.clone(), WorldCell::default(), WorldCell::default());
    let mut own_feed = Lookout::new(bob.clone(), WorldCell::default(), WorldCell::default());
    with_timeout(spectator_feed.next()).await.unwrap();
    with_timeout(own_feed.next()).await.unwrap();

    bob.forget().await;
    let sighting = with_timeout(spectator_feed.next()).await;
    assert!(matches!(sighting, Ok(LookoutEvent::Erased(ids)) if ids == [id]));
    assert_refused(with_timeout(own_feed.next()).await, Code::Aborted, "ERASED");
    poll_until(async || !db.contains_text("Quillon")).await;
    let map = client.world_map().await;
    assert!(map.names.is_empty());
    assert!(map.diggers.is_empty());
    assert!(map.sectors.iter().any(|sector| sector.safe_left == 0));
    assert!(client.world_scores().await.is_empty());
    assert_eq!(bob.join_world("bob").await.score, 0);
}

async fn a_seat_that_is_erased_late_spares_a_digger_who_has_come_back(db: Database) {
    let (_server, client) = start(&db.location).await;
    let ann = client.add_digger("ann").await;
    let score = ann.dig_certain_moves(ORIGIN).await.unwrap().score;
    eventually(async || ann.world_scores().await.pop()).await;

    // Queue the erasure of a seat in some room, as if it were left from before Ann came back.
    db.run("INSERT INTO erasures SELECT 999, 1, player, 0 FROM diggers");
    poll_until(async || db.count("erasures") == 0).await;
    assert_eq!(ann.world_scores().await[0].score, score);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_world_larger_than_its_memory_is_paged_and_loses_nothing() {
    let (_server, client) = start_with(":memory:", |config| config.limits.max_sectors = 100).await;
    let ann = client.add_digger("ann").await;
    let mut partly_dug = Vec::new();
    // Each step generates five more sectors, so the world outgrows `max_sectors`.
    for x in 0..24 {
        ann.clear_sector(ORIGIN.offset(x, 0)).await;
        let beside = ORIGIN.offset(x, 1);
        ann.dig_certain_moves(beside).await.unwrap();
        partly_dug.push((beside, ann.sector_text(beside).await));
    }
    for (id, before) in partly_dug {
        // Whatever was open is unchanged. A flood from a later neighbour may have opened more.
        let now = ann.sector_text(id).await;
        for (old, new) in before.chars().zip(now.chars()) {
            assert!(old == new || old == '#', "{before}\n{now}");
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn points_from_just_before_a_kill_reach_the_table() {
    let db = Database::sqlite();
    let server = ServerProcess::start(&db.location);
    let ann = connect(server.address).add_digger("ann").await;
    let score = ann.dig_certain_moves(ORIGIN).await.unwrap().score;
    drop(server);

    let (_server, client) = start(&db.location).await;

    // Asking for the map makes the new server load the world.
    client.world_map().await;
    assert_eq!(client.world_scores().await[0].score, score);
}

#[tokio::test(flavor = "multi_thread")]
async fn watching_or_digging_far_away_stores_no_sectors() {
    const STARTING_SECTORS: i64 = 9;

    let db = Database::sqlite();
    let (_server, client) = start(&db.location).await;
    let ann = client.add_digger("ann").await;
    let far = WorldCell {
        x: (1 << 30) - 1,
        y: -(1 << 30),
    };
    ann.terrain(far.sector()).await;
    let outcome = ann
        .dig(&[(Claim::Open, far)])
        .await
        .unwrap()
        .outcomes()
        .next();
    assert_eq!(outcome, Some(pb::DigOutcome::OutOfReach));
    assert_eq!(db.count("sectors"), STARTING_SECTORS);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_ban_ends_digging_and_watching_and_a_flag_turns_the_world_off() {
    let (_server, client) = start(":memory:").await;
    let bob = client.add_digger("bob").await;
    let cell = WorldCell::default();
    let mut lookout = Lookout::new(bob.clone(), cell, cell);
    with_timeout(lookout.next()).await.unwrap();
    let ban = pb::BanPlayerRequest {
        tag: bob.profile().await.tag,
        ..Default::default()
    };
    client.as_admin().call(ban).await.unwrap();
    assert_refused(
        bob.dig(&[(Claim::Open, cell)]).await,
        Code::PermissionDenied,
        "BANNED",
    );
    assert_refused(
        with_timeout(lookout.next()).await,
        Code::PermissionDenied,
        "BANNED",
    );

    let (_server, client) = start_with(":memory:", |config| config.switches.no_world = true).await;
    assert_refused(
        client.call(pb::JoinWorldRequest::default()).await,
        Code::PermissionDenied,
        "TURNED_OFF",
    );
}

#[tokio::test]
async fn a_score_that_is_removed_does_not_come_back_with_the_next_visit() {
    let (_server, client) = start(":memory:").await;
    let ann = client.add_digger("ann").await;
    ann.dig_certain_moves(ORIGIN).await.unwrap();
    let holder = eventually(async || client.world_scores().await.pop())
        .await
        .holder;
    let request = pb::RemoveScoreRequest {
        table: pb::WORLD_TABLE.into(),
        holder,
    };
    client.as_admin().call(request).await.unwrap();
    assert_eq!(ann.join_world("ann").await.score, 0);
}

#[tokio::test]
async fn work_is_found_nearby_and_elsewhere_once_a_sector_is_cleared() {
    let (_server, client) = start(":memory:").await;
    let find_work = async |x, y| {
        let near = Some(pb::Place { x, y });
        let reply = client.call(pb::FindWorkRequest { near }).await?;
        let cells = reply.cells.iter().map(|it| WorldCell { x: it.x, y: it.y });
        Ok::<_, tonic::Status>(Vec::from_iter(cells))
    };
    let ann = client.add_digger("ann").await;
    let near = WorldCell::default();
    let mut lookout = Lookout::new(client.clone(), near, near);
    with_timeout(lookout.next()).await.unwrap();
    let certain = lookout.terrain().certain_moves(ORIGIN);

    let cells = find_work(0, 0).await.unwrap();
    assert_eq!(cells.len(), certain.len().min(12));
    assert!(cells.is_sorted_by_key(|cell| (cell.distance(near), cell.y, cell.x)));
    for cell in cells {
        assert!(certain.iter().any(|&(_, decided)| decided == cell));
    }
    assert_eq!(find_work(9_000, 9_000).await.unwrap()[0].sector(), ORIGIN);

    ann.clear_sector(ORIGIN).await;
    assert_ne!(find_work(0, 0).await.unwrap()[0].sector(), ORIGIN);
    let off_the_world = find_work(i32::MAX, 0).await.unwrap_err();
    assert_eq!(off_the_world.code(), Code::InvalidArgument);
}
