//! Simulated players of the world, and the checks that each move scores exactly once and that no
//! cell that a feed has shown is ever hidden again.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use futures_util::future::join_all;
use futures_util::{Stream, StreamExt, TryStreamExt};
use parking_lot::Mutex;
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use sweepers_api::{Terrain, pb};
use sweepers_game::world::{Claim, SectorId, WorldCell};
use sweepers_game::{PlayerName, Tile};
use tokio::time::sleep;
use tonic::{Code, Status};

use super::node::{SimCluster, SimNode};
use super::{PlayUntil, RETRY_DELAY, SimTotals};
use crate::actor::testing::{caller, decode, identity};

/// The world's first sector and its eight neighbours.
const WINDOW: pb::Window = pb::Window {
    x: -1,
    y: -1,
    width: 3,
    height: 3,
};
/// The diggers' numbers, which are apart from those of the other simulated players.
const DIGGER_NUMBERS: Range<u8> = 30..33;
const MOVES_PER_CALL: usize = 3;

/// Watches [`WINDOW`], and keeps what it has been shown across reconnections and crashes.
#[derive(Default)]
pub struct WorldViewer(Mutex<Terrain>);

pub struct SimDiggers(Vec<SimDigger>);

struct SimDigger {
    number: u8,
    rng: ChaCha8Rng,
    has_joined: bool,
    call_count: u32,
    /// The call that has not been answered yet. It is repeated even after a crash.
    pending_call: Option<Arc<[(Claim, WorldCell)]>>,
    /// The moves that the server said were right.
    right_moves: Vec<(Claim, WorldCell)>,
}

async fn open_feed(
    node: &SimNode,
) -> Result<impl Stream<Item = Result<pb::WatchWorldResponse, Status>> + Unpin, Status> {
    let messages = node.world.watch(caller(None), WINDOW).await?;
    Ok(Box::pin(messages).map_ok(decode))
}

/// All the cells that are not hidden.
fn shown_cells(terrain: &Terrain) -> HashMap<WorldCell, Tile> {
    let mut cells = HashMap::new();
    for cell in terrain.sectors().flat_map(SectorId::cells) {
        if let Some(tile) = terrain.tile(cell)
            && tile != Tile::Hidden
        {
            cells.insert(cell, tile);
        }
    }
    cells
}

impl WorldViewer {
    pub async fn watch_forever(&self, cluster: &SimCluster) {
        for attempt in 0.. {
            _ = self.follow_feed(&cluster.node(attempt)).await;
            sleep(RETRY_DELAY).await;
        }
    }

    async fn follow_feed(&self, node: &SimNode) -> Result<(), Status> {
        let mut messages = open_feed(node).await?;
        while let Some(message) = messages.try_next().await? {
            let mut terrain = self.0.lock();
            // Only a message with whole sectors could hide a cell again.
            let shown_before = if message.sectors.is_empty() {
                HashMap::new()
            } else {
                shown_cells(&terrain)
            };
            terrain.apply(WINDOW, &message);
            for (cell, tile) in shown_before {
                assert_eq!(terrain.tile(cell), Some(tile), "{cell} was taken back");
            }
        }
        Ok(())
    }
}

impl SimDiggers {
    pub fn new(seed: u64) -> Self {
        let digger = |number: u8| SimDigger {
            number,
            rng: ChaCha8Rng::seed_from_u64(seed ^ u64::from(number)),
            has_joined: false,
            call_count: 0,
            pending_call: None,
            right_moves: Vec::new(),
        };
        Self(DIGGER_NUMBERS.map(digger).collect())
    }

    pub(super) async fn dig(
        &mut self,
        cluster: &SimCluster,
        viewer: &WorldViewer,
        until: PlayUntil,
    ) {
        join_all(
            self.0
                .iter_mut()
                .map(|digger| digger.dig(cluster, viewer, until)),
        )
        .await;
    }

    /// Checks what the viewer and the diggers were told against the world as it is now, and counts
    /// the right moves.
    pub(super) async fn check(&self, cluster: &SimCluster, viewer: &WorldViewer) -> SimTotals {
        let owner = (0..cluster.node_count())
            .map(|index| cluster.node(index))
            .find(|node| node.world.is_here())
            .unwrap();
        let whole_window = open_feed(&owner)
            .await
            .unwrap()
            .next()
            .await
            .unwrap()
            .unwrap();
        let mut actual = Terrain::default();
        actual.apply(WINDOW, &whole_window);
        assert_eq!(
            shown_cells(&viewer.0.lock()),
            shown_cells(&actual),
            "the feed differs from the world"
        );

        let mut dug = HashSet::new();
        for digger in self.0.iter().filter(|digger| digger.has_joined) {
            let who = identity(digger.number);
            let (_, stored) = owner.store.world().diggers(&[who]).await.unwrap().remove(0);
            assert_eq!(
                stored.state.score as usize,
                digger.right_moves.len(),
                "a move scored twice, or not at all"
            );
            for &(claim, cell) in &digger.right_moves {
                assert!(dug.insert(cell), "{cell} was dug twice");
                let tile = actual.tile(cell).unwrap();
                let is_as_claimed = if claim == Claim::Flag {
                    tile == Tile::Flag
                } else {
                    tile.is_open()
                };
                assert!(is_as_claimed, "{cell} was lost");
            }
        }
        SimTotals {
            cells_dug: dug.len(),
            ..SimTotals::default()
        }
    }
}

impl SimDigger {
    async fn dig(&mut self, cluster: &SimCluster, viewer: &WorldViewer, until: PlayUntil) {
        let mut node_index = 0;
        while until == PlayUntil::Crash || self.pending_call.is_some() {
            if let Err(status) = self.take_turn(&cluster.node(node_index), viewer).await {
                assert_eq!(status.code(), Code::Unavailable, "{status}");
                node_index += 1;
            }
            sleep(RETRY_DELAY * self.rng.random_range(1..8)).await;
        }
    }

    async fn take_turn(&mut self, node: &SimNode, viewer: &WorldViewer) -> Result<(), Status> {
        let who = identity(self.number);
        let address = caller(None).peer.address;
        if !self.has_joined {
            node.world
                .join(who, &PlayerName::default(), false, address)
                .await?;
            self.has_joined = true;
        }
        if self.pending_call.is_none() {
            self.pending_call = self.choose_moves(&viewer.0.lock());
            self.call_count += 1;
        }
        let Some(moves) = self.pending_call.clone() else {
            return Ok(());
        };
        let request_id = self.call_count.to_string();
        let reply = node
            .world
            .dig(who, moves.clone(), request_id, address)
            .await?;
        for (&played, outcome) in moves.iter().zip(reply.outcomes()) {
            if outcome == pb::DigOutcome::Right {
                self.right_moves.push(played);
            }
        }
        assert_eq!(
            reply.score as usize,
            self.right_moves.len(),
            "a reply's score differs from the number of right moves"
        );
        self.pending_call = None;
        Ok(())
    }

    /// Picks a few moves that are certainly right. All diggers work on the same unfinished sector,
    /// beginning with the world's first, so that their moves collide.
    fn choose_moves(&mut self, terrain: &Terrain) -> Option<Arc<[(Claim, WorldCell)]>> {
        let sector = terrain
            .sectors()
            .filter(|&id| terrain.hidden_in(id) != Some(0))
            .min_by_key(|&id| (id != SectorId::default(), id))?;
        let certain = terrain.certain_moves(sector);
        Some(
            certain
                .sample(&mut self.rng, MOVES_PER_CALL)
                .copied()
                .collect(),
        )
    }
}
