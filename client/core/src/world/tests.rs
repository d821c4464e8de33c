//! Tests of a session against a real server.
//!
//! Each server deals its own world. The tests hold for any of them, because they choose their moves
//! from those that the numbers prove, and an unfinished sector always has one.

use std::time::Duration;

use sweepers_api::{Client, pb};
use sweepers_game::Tile;
use sweepers_game::world::{Claim, SIDE, WorldCell};
use sweepers_server::{Config, Server};
use tokio::time::timeout;

use super::moves::Move;
use super::next_cell::certain_moves_near;
use super::{NextCellFinder, WorldEvent, WorldSession};
use crate::retry::Retry;

const TIMEOUT: Duration = Duration::from_secs(30);

async fn start_server() -> Server {
    let config = Config::new("127.0.0.1:0".parse().unwrap(), ":memory:");
    Server::start(config).await.unwrap()
}

fn new_client(server: &Server) -> Client {
    Client::new(&server.address().into(), None).unwrap()
}

/// Joins the world, without waiting for any cells.
async fn join(client: &Client, name: &str) -> WorldSession {
    let request = pb::JoinWorldRequest {
        name: name.to_owned(),
        bot: false,
    };
    WorldSession::enter(client, &Retry::default(), request, None)
        .await
        .unwrap()
}

/// Joins as a new player, and waits for the cells around the start.
async fn enter(server: &Server, name: &str) -> WorldSession {
    let mut session = join(&new_client(server), name).await;
    let start = session.start;
    follow_until(&mut session, |session| session.lookout.covers(start, start)).await;
    session
}

/// Returns the events that happen until `condition` holds.
async fn follow_until(
    session: &mut WorldSession,
    condition: impl Fn(&WorldSession) -> bool,
) -> Vec<WorldEvent> {
    let mut events = Vec::new();
    while !condition(session) {
        events.extend(timeout(TIMEOUT, session.next()).await.unwrap().unwrap());
    }
    events
}

/// Waits until no move is pending, and returns the outcomes of those that were played.
async fn settle(session: &mut WorldSession) -> Vec<pb::DigOutcome> {
    let mut outcomes = Vec::new();
    for event in follow_until(session, |session| !session.moves.is_busy()).await {
        match event {
            WorldEvent::Dug(_, _, outcome) => outcomes.push(outcome),
            WorldEvent::Refused(status) => panic!("{status}"),
            _ => {}
        }
    }
    outcomes
}

async fn fetch_map(session: &mut WorldSession) -> Vec<WorldEvent> {
    session
        .sector_map
        .set_window(session.start.sector(), (2, 2));
    follow_until(session, |session| !session.sector_map.sectors.is_empty()).await
}

/// Whether a move at `cell` is within reach, which takes an open cell beside it.
fn is_in_reach(session: &WorldSession, cell: WorldCell) -> bool {
    let is_open = |cell| matches!(session.terrain().tile(cell), Some(Tile::Open(_)));
    cell.neighbors().any(is_open)
}

fn right_move(session: &WorldSession) -> Move {
    let moves = certain_moves_near(session.terrain(), session.start);
    moves
        .into_iter()
        .find(|&(_, cell)| is_in_reach(session, cell))
        .unwrap()
}

fn wrong_move(session: &WorldSession) -> Move {
    match right_move(session) {
        (Claim::Flag, cell) => (Claim::Open, cell),
        (_, cell) => (Claim::Flag, cell),
    }
}

#[tokio::test]
async fn a_move_is_pending_until_the_feed_shows_it() {
    let server = start_server().await;
    let mut ann = enter(&server, "ann").await;
    let (claim, cell) = right_move(&ann);
    ann.dig(claim, cell).unwrap();
    assert_eq!(ann.moves.pending(ann.terrain()), [(claim, cell)]);

    // The reply alone does not end it, or the cell would flicker back to hidden.
    ann.moves.next_reply().await.unwrap().unwrap();
    assert_eq!(ann.moves.pending(ann.terrain()), [(claim, cell)]);

    settle(&mut ann).await;
    assert_ne!(ann.terrain().tile(cell), Some(Tile::Hidden));
    assert_eq!(ann.moves.pending(ann.terrain()), []);
}

#[tokio::test]
async fn a_move_that_changes_nothing_ends_with_its_reply() {
    let server = start_server().await;
    let mut ann = enter(&server, "ann").await;
    let mut cells = ann.terrain().sectors().flat_map(|id| id.cells());
    let unreachable = cells
        .find(|&cell| {
            let is_hidden = |cell| ann.terrain().tile(cell) == Some(Tile::Hidden);
            is_hidden(cell) && cell.neighbors().all(is_hidden)
        })
        .unwrap();
    drop(cells);
    ann.dig(Claim::Open, unreachable).unwrap();
    assert_eq!(settle(&mut ann).await, [pb::DigOutcome::OutOfReach]);
    assert_eq!(ann.terrain().tile(unreachable), Some(Tile::Hidden));
}

#[tokio::test]
async fn a_mistake_freezes_the_player_and_drops_the_moves_behind_it() {
    let server = start_server().await;
    let mut ann = enter(&server, "ann").await;
    let (claim, cell) = wrong_move(&ann);
    ann.dig(claim, cell).unwrap();
    // The queue starts to send the mistake, so the next move has to wait behind it.
    tokio::task::yield_now().await;
    ann.dig(Claim::Chord, ann.start).unwrap();

    assert_eq!(settle(&mut ann).await, [pb::DigOutcome::Mistake]);
    assert!(!ann.moves.frozen_for().is_zero());
    assert_eq!(
        ann.dig(Claim::Open, cell),
        Err("You are frozen for a moment.")
    );

    tokio::time::pause();
    tokio::time::advance(ann.moves.frozen_for()).await;
    assert_eq!(ann.dig(Claim::Open, cell), Ok(()));
}

#[tokio::test]
async fn moves_are_refused_out_of_view_and_when_too_many_are_pending() {
    let server = start_server().await;
    let mut ann = enter(&server, "ann").await;
    let far_away = ann.start.offset(100 * SIDE, 0);
    assert_eq!(
        ann.dig(Claim::Open, far_away),
        Err("That part of the board is still loading.")
    );

    for _ in 0..pb::MAX_BATCH {
        ann.dig(Claim::Open, ann.start).unwrap();
    }
    assert_eq!(
        ann.dig(Claim::Open, ann.start),
        Err("The server has not answered your earlier moves yet.")
    );
}

#[tokio::test]
async fn leaving_sends_the_last_move_and_the_next_visit_starts_there() {
    let server = start_server().await;
    let mut ann = enter(&server, "ann").await;
    let (claim, cell) = right_move(&ann);
    ann.dig(claim, cell).unwrap();
    ann.leave().await;

    let again = join(&ann.client, "ann").await;
    assert_eq!(again.start, cell);
    assert_eq!(again.score, 1);
}

#[tokio::test]
async fn a_player_sees_where_others_move_but_is_not_listed_among_them() {
    let server = start_server().await;
    let mut ann = enter(&server, "ann").await;
    let mut bob = enter(&server, "bob").await;
    let (claim, cell) = right_move(&bob);
    bob.dig(claim, cell).unwrap();
    settle(&mut bob).await;
    assert!(bob.nearby.around(cell).is_empty());
    assert_eq!(bob.name_of(bob.you.id), "you");

    assert_eq!(ann.name_of(bob.you.id), "somebody");
    follow_until(&mut ann, |ann| !ann.nearby.around(cell).is_empty()).await;
    assert_eq!(ann.name_of(bob.you.id), "bob");
    assert_eq!(ann.nearby.around(cell)[0].cell(), cell);
}

#[tokio::test]
async fn the_next_cell_is_the_nearest_certain_one_and_asking_again_moves_on() {
    let server = start_server().await;
    let ann = enter(&server, "ann").await;
    let certain = certain_moves_near(ann.terrain(), ann.start);
    assert!(certain.is_sorted_by_key(|(_, cell)| cell.distance(ann.start)));

    let mut finder = NextCellFinder::default();
    for &(_, cell) in certain.iter().take(3) {
        assert_eq!(finder.cell(&ann, ann.start), cell);
    }
}

#[tokio::test]
async fn without_a_certain_cell_in_view_the_next_cell_is_in_another_unfinished_sector() {
    let server = start_server().await;
    let mut ann = join(&new_client(&server), "ann").await;
    let from = WorldCell::default();
    let mut finder = NextCellFinder::default();
    assert_eq!(finder.cell(&ann, from), ann.suggested_cell);

    // The player's own sector, a cleared one, and two unfinished ones further away.
    for (x, safe_left) in [(0, 9), (1, 0), (2, 9), (-4, 9)] {
        let sector = pb::SectorSummary {
            x,
            safe_left,
            ..Default::default()
        };
        ann.sector_map.sectors.insert(sector.id(), sector);
    }
    for x in [2, -4, 2] {
        assert_eq!(finder.cell(&ann, from), from.sector().offset(x, 0).centre());
    }
}

#[tokio::test]
async fn the_map_is_fetched_again_when_its_window_moves() {
    let server = start_server().await;
    let mut ann = enter(&server, "ann").await;
    let home = ann.start.sector();
    let events = fetch_map(&mut ann).await;
    assert!(matches!(
        events.last(),
        Some(WorldEvent::MapUpdated { is_first: true })
    ));
    assert!(ann.sector_map.is_current());
    assert!(ann.describe_sector(home).contains("% open"));

    ann.sector_map.set_window(home.offset(100, 0), (2, 2));
    assert!(!ann.sector_map.is_current());
    let events = follow_until(&mut ann, |ann| ann.sector_map.sectors.is_empty()).await;
    assert!(matches!(
        events.last(),
        Some(WorldEvent::MapUpdated { is_first: false })
    ));
    assert!(ann.sector_map.is_current());
}
