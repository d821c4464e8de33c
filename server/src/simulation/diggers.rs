//! People in the world, and the proof that each move scores once and that nothing shown is ever taken back.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures_util::future::join_all;
use futures_util::{Stream, StreamExt};
use parking_lot::Mutex;
use prost::Message;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use sweepers_api::{Terrain, pb};
use sweepers_game::world::{Claim, SectorId, Spot};
use sweepers_game::{PlayerName, Tile};
use tokio::time::sleep;
use tonic::{Code, Status};

use super::node::{Node, Nodes};
use super::people::{caller, identity};

const WINDOW: pb::Window = pb::Window {
    x: -1,
    y: -1,
    width: 3,
    height: 3,
};
const RETRY: Duration = Duration::from_millis(100);

/// What a feed of the window has shown, through all lives.
#[derive(Default)]
pub struct Seen(Mutex<Terrain>);

pub struct Diggers(Vec<Digger>);

struct Digger {
    number: u8,
    dice: ChaCha8Rng,
    has_joined: bool,
    calls: u32,
    call: Option<Arc<[(Claim, Spot)]>>,
    /// The moves that they were told were right.
    right: Vec<(Claim, Spot)>,
}

async fn feed(
    node: &Node,
) -> Result<impl Stream<Item = Result<pb::WatchWorldResponse, Status>> + Unpin, Status> {
    let messages = node.world.watch(caller(None), WINDOW).await?;
    Ok(Box::pin(messages)
        .map(|it| Ok(pb::WatchWorldResponse::decode(Bytes::from(it?).slice(5..)).unwrap())))
}

fn shown(terrain: &Terrain) -> HashMap<Spot, Tile> {
    let tiles = terrain
        .sectors()
        .flat_map(SectorId::spots)
        .filter_map(|spot| Some((spot, terrain.tile(spot)?)));
    tiles.filter(|(_, tile)| *tile != Tile::Hidden).collect()
}

impl Seen {
    /// For ever.
    pub async fn watch(&self, nodes: &Nodes) {
        for failures in 0.. {
            _ = self.follow(&nodes.get(failures)).await;
            sleep(RETRY).await;
        }
    }

    async fn follow(&self, node: &Node) -> Result<(), Status> {
        let mut messages = feed(node).await?;
        while let Some(message) = messages.next().await.transpose()? {
            let mut terrain = self.0.lock();
            let before = if message.sectors.is_empty() {
                HashMap::new()
            } else {
                shown(&terrain)
            };
            terrain.apply(WINDOW, &message);
            assert!(
                before
                    .iter()
                    .all(|(&spot, &tile)| terrain.tile(spot) == Some(tile)),
                "a cell was taken back"
            );
        }
        Ok(())
    }
}

impl Diggers {
    pub fn new(seed: u64) -> Self {
        let digger = |number: u8| Digger {
            number,
            dice: ChaCha8Rng::seed_from_u64(seed ^ u64::from(number)),
            has_joined: false,
            calls: 0,
            call: None,
            right: Vec::new(),
        };
        Self((30..33).map(digger).collect())
    }

    /// For ever, or if `is_finishing` only the calls that are open.
    pub async fn dig(&mut self, nodes: &Nodes, seen: &Seen, is_finishing: bool) {
        let diggers = self.0.iter_mut().map(async |digger| {
            let mut failures = 0;
            while !(is_finishing && digger.call.is_none()) {
                if let Err(refusal) = digger.take_turn(&nodes.get(failures), seen).await {
                    assert_eq!(refusal.code(), Code::Unavailable, "{refusal}");
                    failures += 1;
                }
                sleep(RETRY * digger.dice.random_range(1..8)).await;
            }
        });
        join_all(diggers).await;
    }

    /// Returns how many moves were right.
    pub async fn check(&self, nodes: &Nodes, seen: &Seen) -> usize {
        let node = &(0..nodes.count())
            .map(|place| nodes.get(place))
            .find(|node| node.world.is_here())
            .unwrap();
        let (mut truth, mut owners) = (Terrain::default(), HashMap::new());
        truth.apply(
            WINDOW,
            &feed(node).await.unwrap().next().await.unwrap().unwrap(),
        );
        assert_eq!(
            shown(&seen.0.lock()),
            shown(&truth),
            "the feed differs from the world"
        );
        for digger in self.0.iter().filter(|digger| digger.has_joined) {
            let store = &node.store;
            let stored = store
                .world()
                .diggers(&[identity(digger.number)])
                .await
                .unwrap()
                .remove(0)
                .1;
            assert_eq!(
                stored.career.score as usize,
                digger.right.len(),
                "a move scored twice, or not at all"
            );
            for &(claim, spot) in &digger.right {
                assert!(
                    owners.insert(spot, digger.number).is_none(),
                    "{spot} was dug twice"
                );
                let tile = truth.tile(spot).unwrap();
                assert!(
                    if claim == Claim::Flag {
                        tile == Tile::Flag
                    } else {
                        tile.is_open()
                    },
                    "{spot} was lost"
                );
            }
        }
        owners.len()
    }
}

impl Digger {
    async fn take_turn(&mut self, node: &Node, seen: &Seen) -> Result<(), Status> {
        let (who, address) = (identity(self.number), caller(None).peer.address);
        if !self.has_joined {
            node.world
                .join(who, &PlayerName::default(), false, address)
                .await?;
            self.has_joined = true;
        }
        if self.call.is_none() {
            let terrain = seen.0.lock();
            let unfinished = terrain
                .sectors()
                .filter(|&id| terrain.hidden_in(id) != Some(0));
            let certain = unfinished
                .min_by_key(|&id| (id != SectorId::default(), id))
                .map(|id| terrain.certain_moves(id));
            self.call = certain.map(|moves| moves.sample(&mut self.dice, 3).copied().collect());
            self.calls += 1;
        }
        let Some(moves) = self.call.clone() else {
            return Ok(());
        };
        let reply = node
            .world
            .dig(who, moves.clone(), self.calls.to_string(), address)
            .await?;
        let right = moves
            .iter()
            .zip(reply.outcomes())
            .filter(|(_, outcome)| *outcome == pb::DigOutcome::Right);
        self.right.extend(right.map(|(&play, _)| play));
        assert_eq!(
            reply.score as usize,
            self.right.len(),
            "a repeated call told another story"
        );
        self.call = None;
        Ok(())
    }
}
