//! The world: what is kept, what is paged, and who is kept out.

use sweepers_api::Sighting;
use sweepers_api::{Client, Lookout, Terrain, pb};
use sweepers_game::Tile;
use sweepers_game::world::{Claim, SectorId, Spot};
use tonic::Code;

use crate::support::*;

on_every_database!(
    a_cleared_sector_its_credit_and_the_tables_outlast_a_restart,
    an_erased_digger_leaves_their_work_and_not_their_name,
    a_seat_that_is_erased_late_spares_a_digger_who_has_come_back
);

pub const ORIGIN: SectorId = SectorId { x: 0, y: 0 };

pub trait Digs: Plays {
    async fn enter(&self, name: &str) -> pb::JoinWorldResponse {
        self.client()
            .call(pb::JoinWorldRequest {
                name: name.to_owned(),
                bot: false,
            })
            .await
            .unwrap()
    }

    async fn digger(&self, name: &str) -> Client {
        self.client()
            .with_token(Some(self.stranger().enter(name).await.token))
    }

    async fn terrain(&self, id: SectorId) -> Terrain {
        let mut lookout = Lookout::new(self.client().clone(), id.centre(), id.centre());
        while !lookout.covers(id.centre(), id.centre()) {
            soon(lookout.next()).await.unwrap();
        }
        lookout.terrain().clone()
    }

    async fn dig(&self, moves: &[(Claim, Spot)]) -> Result<pb::DigResponse, tonic::Status> {
        let moves = moves
            .iter()
            .take(pb::MAX_BATCH)
            .map(|&it| it.into())
            .collect();
        self.client()
            .call(pb::DigRequest {
                moves,
                request_id: String::new(),
            })
            .await
    }

    /// Makes the moves that are certain now, if there are any.
    async fn advance(&self, id: SectorId) -> Option<pb::DigResponse> {
        let moves = self.terrain(id).await.certain_moves(id);
        if moves.is_empty() {
            None
        } else {
            Some(self.dig(&moves).await.unwrap())
        }
    }

    async fn clear_sector(&self, id: SectorId) {
        while let Some(reply) = self.advance(id).await {
            assert_eq!(reply.frozen_ms, 0);
        }
        assert_eq!(self.terrain(id).await.hidden_in(id), Some(0));
    }

    async fn map(&self) -> pb::GetWorldMapResponse {
        let window = Some(pb::Window {
            x: -64,
            y: -64,
            width: 128,
            height: 128,
        });
        self.client()
            .call(pb::GetWorldMapRequest { window })
            .await
            .unwrap()
    }
}

impl Digs for Client {}

pub fn tiles(terrain: &Terrain, id: SectorId) -> String {
    id.spots()
        .map(|spot| terrain.tile(spot).map_or('~', Tile::to_char))
        .collect()
}

async fn a_cleared_sector_its_credit_and_the_tables_outlast_a_restart(db: Database) {
    let (server, client) = start(&db.location).await;
    let ann = client.digger("ann").await;
    ann.clear_sector(ORIGIN).await;
    let (before, cells) = (
        ann.enter("").await,
        tiles(&ann.terrain(ORIGIN).await, ORIGIN),
    );
    server.stop().await;

    let (_server, client) = start(&db.location).await;
    let ann = client.with_token(Some(before.token.clone()));
    assert_eq!(
        (
            ann.enter("").await,
            tiles(&ann.terrain(ORIGIN).await, ORIGIN)
        ),
        (before.clone(), cells)
    );
    let map = ann.map().await;
    let cleared = Vec::from_iter(
        map.sectors
            .iter()
            .filter(|it| it.safe_left == 0)
            .map(|it| (it.id(), &*map.names[&it.credited_id])),
    );
    assert_eq!(cleared, [(ORIGIN, "ann")]);
    // A wide flood in one of them may have woken more.
    for beside in [(1, 0), (-1, 0), (0, 1), (0, -1)].map(|(dx, dy)| ORIGIN.offset(dx, dy)) {
        assert!(
            map.sectors.iter().any(|it| it.id() == beside),
            "{beside} sleeps"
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
    let bob = client.digger("Quillon").await;
    bob.clear_sector(ORIGIN).await;
    eventually(async || bob.scores(pb::WORLD_TABLE, pb::Period::AllTime).await.pop()).await;
    let id = client.map().await.diggers[0].id;
    let mut lookouts =
        [&client, &bob].map(|it| Lookout::new(it.clone(), Spot::default(), Spot::default()));
    for lookout in &mut lookouts {
        soon(lookout.next()).await.unwrap();
    }
    bob.call(pb::ForgetRequest {}).await.unwrap();
    let [stranger_s, own] = &mut lookouts;
    assert!(matches!(soon(stranger_s.next()).await, Ok(Sighting::Erased(ids)) if ids == [id]));
    assert_refused(soon(own.next()).await, Code::Aborted, "ERASED");
    eventually(async || (!db.holds("Quillon")).then_some(())).await;
    let map = client.map().await;
    assert!(
        map.names.is_empty()
            && map.diggers.is_empty()
            && map.sectors.iter().any(|it| it.safe_left == 0)
    );
    assert!(
        client
            .scores(pb::WORLD_TABLE, pb::Period::AllTime)
            .await
            .is_empty()
    );
    assert_eq!(bob.enter("bob").await.score, 0);
}

async fn a_seat_that_is_erased_late_spares_a_digger_who_has_come_back(db: Database) {
    let (_server, client) = start(&db.location).await;
    let ann = client.digger("ann").await;
    let score = ann.advance(ORIGIN).await.unwrap().score;
    eventually(async || ann.scores(pb::WORLD_TABLE, pb::Period::AllTime).await.pop()).await;
    db.run("INSERT INTO erasures SELECT 999, 1, player, 0 FROM diggers");
    eventually(async || (db.count("erasures") == 0).then_some(())).await;
    assert_eq!(
        ann.scores(pb::WORLD_TABLE, pb::Period::AllTime).await[0].score,
        score
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_world_larger_than_its_memory_is_paged_and_loses_nothing() {
    let (_server, client) = start_with(":memory:", |it| it.limits.max_sectors = 100).await;
    let ann = client.digger("ann").await;
    let mut left = Vec::new();
    // Each step deals five more sectors.
    for x in 0..24 {
        ann.clear_sector(ORIGIN.offset(x, 0)).await;
        let beside = ORIGIN.offset(x, 1);
        ann.advance(beside).await.unwrap();
        left.push((beside, tiles(&ann.terrain(beside).await, beside)));
    }
    for (id, before) in left {
        // A flood from a later neighbour may have opened more.
        let now = tiles(&ann.terrain(id).await, id);
        assert!(
            before
                .chars()
                .zip(now.chars())
                .all(|(was, is)| was == is || was == '#'),
            "{before}\n{now}"
        );
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn points_from_just_before_a_kill_reach_the_table() {
    let db = Database::sqlite();
    let server = Process::start(&db.location);
    let score = connect(server.address)
        .digger("ann")
        .await
        .advance(ORIGIN)
        .await
        .unwrap()
        .score;
    drop(server);

    let (_server, client) = start(&db.location).await;
    client.map().await;
    assert_eq!(
        client.scores(pb::WORLD_TABLE, pb::Period::AllTime).await[0].score,
        score
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn looking_at_the_untouched_stores_nothing() {
    let db = Database::sqlite();
    let (_server, client) = start(&db.location).await;
    let (ann, far) = (
        client.digger("ann").await,
        Spot {
            x: (1 << 30) - 1,
            y: -(1 << 30),
        },
    );
    ann.terrain(far.sector()).await;
    let outcome = ann
        .dig(&[(Claim::Open, far)])
        .await
        .unwrap()
        .outcomes()
        .next();
    assert_eq!(
        (outcome, db.count("sectors")),
        (Some(pb::DigOutcome::OutOfReach), 9)
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_ban_ends_digging_and_watching_and_a_flag_turns_the_world_off() {
    let (_server, client) = start(":memory:").await;
    let (bob, spot) = (client.digger("bob").await, Spot::default());
    let mut lookout = Lookout::new(bob.clone(), spot, spot);
    soon(lookout.next()).await.unwrap();
    let ban = pb::BanPlayerRequest {
        tag: bob.profile().await.tag,
        ..Default::default()
    };
    client.operator().call(ban).await.unwrap();
    assert_refused(
        bob.dig(&[(Claim::Open, spot)]).await,
        Code::PermissionDenied,
        "BANNED",
    );
    assert_refused(soon(lookout.next()).await, Code::PermissionDenied, "BANNED");

    let (_server, client) = start_with(":memory:", |it| it.switches.no_world = true).await;
    assert_refused(
        client.call(pb::JoinWorldRequest::default()).await,
        Code::PermissionDenied,
        "TURNED_OFF",
    );
}

#[tokio::test]
async fn a_score_that_is_removed_does_not_come_back_with_the_next_visit() {
    let (_server, client) = start(":memory:").await;
    let ann = client.digger("ann").await;
    ann.advance(ORIGIN).await.unwrap();
    let holder = eventually(async || {
        client
            .scores(pb::WORLD_TABLE, pb::Period::AllTime)
            .await
            .pop()
    })
    .await
    .holder;
    client
        .operator()
        .call(pb::RemoveScoreRequest {
            table: pb::WORLD_TABLE.into(),
            holder,
        })
        .await
        .unwrap();
    assert_eq!(ann.enter("ann").await.score, 0);
}
