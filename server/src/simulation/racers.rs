//! Pairs who play one rated race after another, and the proof that each changes both ratings once, or neither.

use std::time::Duration;

use futures_util::future::join_all;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use sweepers_api::View;
use sweepers_game::{Action, Command, Entrant, PlayerId, Racer, Rating, RoomName};
use tokio::time::sleep;
use tonic::Status;

use super::node::{Node, Nodes};
use super::people::{caller, identity};
use crate::db::sql::sql;
use crate::matchmaking::start_race;
use crate::queries::{Store, StoredRoom};
use crate::rooms::RoomRequest;

const PAIRS: u8 = 3;
const PAUSE: Duration = Duration::from_millis(150);

pub struct Racers(Vec<Pair>);

struct Pair {
    numbers: [u8; 2],
    dice: ChaCha8Rng,
    /// Each change that a racer was shown: the room, their id and the points.
    told: Vec<(RoomName, u32, i32)>,
}

impl Racers {
    pub fn new(seed: u64) -> Self {
        let pair = |at: u8| Pair {
            numbers: [10 + 2 * at, 11 + 2 * at],
            dice: ChaCha8Rng::seed_from_u64(seed ^ u64::from(at)),
            told: Vec::new(),
        };
        Self((0..PAIRS).map(pair).collect())
    }

    /// For ever.
    pub async fn race(&mut self, nodes: &Nodes) {
        let pairs = self.0.iter_mut().map(async |pair| {
            for failures in 0.. {
                while pair.take_turn(&nodes.get(failures)).await.is_ok() {
                    sleep(PAUSE).await;
                }
                sleep(PAUSE).await;
            }
        });
        join_all(pairs).await;
    }

    /// Returns how many races were decided, and how many called off.
    pub async fn check(&self, store: &Store) -> [usize; 2] {
        let mut races = Vec::new();
        for row in store
            .db
            .write([sql!("SELECT name FROM rooms WHERE name <> '@world'")])
            .await
            .unwrap()
        {
            let name = RoomName::new(&row.text(0).unwrap()).unwrap();
            let room = store
                .db
                .load::<StoredRoom>(&(&name).into())
                .await
                .unwrap()
                .unwrap()
                .1
                .room;
            let racers = [1, 2].map(|id| room.racer(PlayerId::new(id).unwrap()).copied());
            races.extend(
                racers[0]
                    .zip(racers[1])
                    .map(|racers| (name, <[Racer; 2]>::from(racers), room.stage().phase)),
            );
        }
        for pair in &self.0 {
            for (room, id, change) in &pair.told {
                let (_, racers, _) = races.iter().find(|(name, ..)| name == room).unwrap();
                assert_eq!(
                    racers[*id as usize - 1].change(),
                    Some(*change),
                    "a racer was shown what was not stored"
                );
            }
            for (side, who) in pair.numbers.map(identity).into_iter().enumerate() {
                let own = races
                    .iter()
                    .map(|(_, racers, _)| racers[side])
                    .filter(|it| it.identity == who && it.after.is_some());
                let (mut left, mut rating, player) = (
                    Vec::from_iter(own),
                    Rating::default(),
                    store.players().player(who).await.unwrap(),
                );
                assert_eq!(
                    player.profile.rated_games as usize,
                    left.len(),
                    "a race was counted twice, or not at all"
                );
                while !left.is_empty() {
                    let next = left
                        .iter()
                        .position(|it| is_same(it.before, rating))
                        .expect("a race began from a stale rating");
                    rating = left.remove(next).after.unwrap();
                }
                assert!(
                    is_same(player.rating, rating),
                    "the stored rating is not that of the last race"
                );
            }
        }
        let decided = races
            .iter()
            .filter(|(_, racers, _)| racers[0].after.is_some())
            .count();
        [
            decided,
            races
                .iter()
                .filter(|(_, racers, phase)| racers[0].after.is_none() && phase.is_over())
                .count(),
        ]
    }
}

fn is_same(a: Rating, b: Rating) -> bool {
    (a.value - b.value).abs() < 1e-5 && (a.deviation - b.deviation).abs() < 1e-5
}

impl Pair {
    /// One of them opens what is safe, or now and then leaves.
    async fn take_turn(&mut self, node: &Node) -> Result<(), Status> {
        let (store, number) = (
            &node.store,
            self.numbers[usize::from(self.dice.random_bool(0.5))],
        );
        let Some(name) = store.races().open_race(identity(number)).await? else {
            return start_race(
                store,
                &node.rooms,
                self.numbers.map(|it| Entrant::new(identity(it), None)),
                [127, 0, 0, 1].into(),
            )
            .await
            .map(drop);
        };
        let (room, mut view) = (node.rooms.find(&name).await?, View::default());
        let ask = |actions: Vec<Action>| {
            let commands = actions.into_iter().map(|action| Command::Act {
                who: identity(number),
                stage: 0,
                action,
            });
            room.request(
                RoomRequest::new(&caller(Some(number)))
                    .with_commands(commands.collect())
                    .with_snapshot(),
            )
        };
        view.apply(*ask(Vec::new()).await?.snapshot.unwrap(), 0)
            .unwrap();
        let actions = match view.phase().takes_moves() {
            true if self.dice.random_bool(0.05) => vec![Action::Leave],
            true => {
                let safe = view
                    .position()
                    .odds()
                    .unwrap()
                    .iter()
                    .filter(|(_, risk)| *risk == 0.0)
                    .collect::<Vec<_>>();
                safe.into_iter()
                    .map(|(cell, _)| view.size().xy(cell))
                    .map(|(x, y)| Action::Open { x, y })
                    .collect()
            }
            false => return Ok(()),
        };
        let players = ask(actions).await?.snapshot.unwrap().players;
        self.told.extend(
            players
                .iter()
                .filter_map(|it| Some((name.clone(), it.id, it.rating?.change?))),
        );
        Ok(())
    }
}
