//! Simulated pairs who play one rated race after another, and the check that each race changes
//! both of their ratings exactly once, or neither.

use std::net::Ipv4Addr;
use std::time::Duration;

use futures_util::future::join_all;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use sweepers_api::{View, pb};
use sweepers_game::{Action, Command, Entrant, Identity, PlayerId, Racer, Rating, RoomName};
use tokio::time::sleep;
use tonic::Status;

use super::SimTotals;
use super::node::{SimCluster, SimNode};
use crate::actor::testing::{caller, identity};
use crate::db::sql::sql;
use crate::matchmaking::start_race;
use crate::queries::{Store, StoredRoom};
use crate::rooms::{RoomHandle, RoomRequest};

const PAIR_COUNT: u8 = 3;
/// The racers' numbers start here, apart from those of the other simulated players.
const FIRST_NUMBER: u8 = 10;
const TURN_INTERVAL: Duration = Duration::from_millis(150);
/// The chance that a racer leaves in any one turn.
const LEAVE_PROBABILITY: f64 = 0.05;

pub struct SimRacers(Vec<RacerPair>);

struct RacerPair {
    numbers: [u8; 2],
    rng: ChaCha8Rng,
    shown_changes: Vec<ShownRatingChange>,
}

/// A change of rating that a snapshot showed.
struct ShownRatingChange {
    room: RoomName,
    player_id: u32,
    points: i32,
}

/// A race as the database has it.
struct StoredRace {
    room: RoomName,
    racers: [Racer; 2],
    is_over: bool,
}

impl SimRacers {
    pub fn new(seed: u64) -> Self {
        let pair = |index: u8| RacerPair {
            numbers: [FIRST_NUMBER + 2 * index, FIRST_NUMBER + 2 * index + 1],
            rng: ChaCha8Rng::seed_from_u64(seed ^ u64::from(index)),
            shown_changes: Vec::new(),
        };
        Self((0..PAIR_COUNT).map(pair).collect())
    }

    pub async fn race_forever(&mut self, cluster: &SimCluster) {
        join_all(self.0.iter_mut().map(|pair| pair.race_forever(cluster))).await;
    }

    /// Checks every racer's rating against the stored races, and counts those.
    pub(super) async fn check(&self, store: &Store) -> SimTotals {
        let races = stored_races(store).await;
        for pair in &self.0 {
            for shown in &pair.shown_changes {
                let race = races.iter().find(|race| race.room == shown.room).unwrap();
                let racer = race.racers[shown.player_id as usize - 1];
                assert_eq!(
                    racer.change(),
                    Some(shown.points),
                    "a racer was shown what was not stored"
                );
            }
            for (side, number) in pair.numbers.into_iter().enumerate() {
                let who = identity(number);
                let results = races
                    .iter()
                    .map(|race| race.racers[side])
                    .filter(|racer| racer.identity == who && racer.after.is_some());
                check_rating(store, who, results.collect()).await;
            }
        }
        let mut totals = SimTotals::default();
        for race in &races {
            if race.racers[0].after.is_some() {
                totals.races_decided += 1;
            } else if race.is_over {
                totals.races_called_off += 1;
            }
        }
        totals
    }
}

async fn stored_races(store: &Store) -> Vec<StoredRace> {
    let all_rooms = sql!("SELECT name FROM rooms WHERE name <> '@world'");
    let mut races = Vec::new();
    for row in store.db.write([all_rooms]).await.unwrap() {
        let name = RoomName::new(&row.string("name").unwrap()).unwrap();
        let loaded = store.db.load::<StoredRoom>(&(&name).into()).await;
        let (_head, StoredRoom { room, .. }) = loaded.unwrap().unwrap();
        let racer = |id| room.racer(PlayerId::new(id).unwrap()).copied();
        if let (Some(first), Some(second)) = (racer(1), racer(2)) {
            races.push(StoredRace {
                room: name,
                racers: [first, second],
                is_over: room.stage().phase.is_over(),
            });
        }
    }
    races
}

/// Checks that a player's `results`, which are in no order, form one chain from the initial rating
/// to the stored one.
async fn check_rating(store: &Store, who: Identity, mut results: Vec<Racer>) {
    let player = store.players().player(who).await.unwrap();
    assert_eq!(
        player.profile.rated_games as usize,
        results.len(),
        "a race was counted twice, or not at all"
    );
    let mut rating = Rating::default();
    while !results.is_empty() {
        let next = results
            .iter()
            .position(|result| is_same_rating(result.before, rating))
            .expect("a race began from a stale rating");
        rating = results.remove(next).after.unwrap();
    }
    assert!(
        is_same_rating(player.rating, rating),
        "the stored rating is not that of the last race"
    );
}

fn is_same_rating(a: Rating, b: Rating) -> bool {
    const TOLERANCE: f64 = 1e-5;
    (a.value - b.value).abs() < TOLERANCE && (a.deviation - b.deviation).abs() < TOLERANCE
}

impl RacerPair {
    async fn race_forever(&mut self, cluster: &SimCluster) {
        let mut node_index = 0;
        loop {
            if self.take_turn(&cluster.node(node_index)).await.is_err() {
                node_index += 1;
            }
            sleep(TURN_INTERVAL).await;
        }
    }

    /// Starts a race unless the two are in one. Otherwise one of them opens every cell that is
    /// certainly safe, or occasionally leaves.
    async fn take_turn(&mut self, node: &SimNode) -> Result<(), Status> {
        let number = self.numbers[usize::from(self.rng.random_bool(0.5))];
        let Some(name) = node.store.races().open_race(identity(number)).await? else {
            // The same two may only have a few rated races a day.
            node.store.db.write([sql!("DELETE FROM meetings")]).await?;
            let entrants = self
                .numbers
                .map(|number| Entrant::new(identity(number), None));
            start_race(
                &node.store,
                &node.rooms,
                entrants,
                Ipv4Addr::LOCALHOST.into(),
            )
            .await?;
            return Ok(());
        };
        let room = node.rooms.find(&name).await?;
        let mut view = View::default();
        view.apply(act(&room, number, Vec::new()).await?, 0)
            .unwrap();
        if !view.phase().takes_moves() {
            return Ok(());
        }
        let actions = if self.rng.random_bool(LEAVE_PROBABILITY) {
            vec![Action::Leave]
        } else {
            safe_opens(&view)
        };
        for player in act(&room, number, actions).await?.players {
            if let Some(points) = player.rating.and_then(|rating| rating.change) {
                self.shown_changes.push(ShownRatingChange {
                    room: name.clone(),
                    player_id: player.id,
                    points,
                });
            }
        }
        Ok(())
    }
}

/// Takes `actions` as the player with this number, and returns a snapshot from after them.
async fn act(room: &RoomHandle, number: u8, actions: Vec<Action>) -> Result<pb::Snapshot, Status> {
    let commands = actions.into_iter().map(|action| Command::Act {
        who: identity(number),
        stage: 0,
        action,
    });
    let request = RoomRequest::new(&caller(Some(number)))
        .with_commands(commands.collect())
        .with_snapshot();
    Ok(*room.request(request).await?.snapshot.unwrap())
}

fn safe_opens(view: &View) -> Vec<Action> {
    let mut actions = Vec::new();
    for (cell, risk) in view.position().odds().unwrap().iter() {
        if risk == 0.0 {
            let (x, y) = view.size().xy(cell);
            actions.push(Action::Open { x, y });
        }
    }
    actions
}
