//! Proof that nothing is lost: every mode, rated races and the world are played through the real actors and
//! store, on a paused clock, while commits fail, lie, stall and lose their epoch, and while actors die.
//!
//! A seed fixes the faults, the boards and each player's dice. `FAULTS=10000` makes a long run.

mod audit;
mod diggers;
mod node;
mod people;
mod racers;

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::{join, join_all};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use sweepers_game::{Mode, Options, Room, RoomKind, RoomName, Source};
use tokio::time::sleep;

use crate::db::faulty::{Fault, Faulty};
use crate::queries::Store;
use audit::Audit;
use diggers::{Diggers, Seen};
use node::Nodes;
use people::Player;
use racers::Racers;

const FAULTS_IN_CI: u64 = 400;
/// A life ends with the death of every task, wherever it is.
const FAULTS_A_LIFE: u64 = 10;
const LIVES_A_SEED: u64 = 5;

fn room_name(mode: Mode) -> RoomName {
    RoomName::new(&format!("{mode:?}").to_lowercase()).unwrap()
}

fn life(story: impl Future<Output = ()>) {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .start_paused(true)
        .build();
    runtime.unwrap().block_on(story);
}

async fn cause_fault(nodes: &Nodes, dice: &mut ChaCha8Rng) {
    let mut up_to = |most_ms: u64| Duration::from_millis(dice.random_range(0..most_ms));
    sleep(up_to(1_500)).await;
    let (short, long) = (up_to(1_000), up_to(20_000));
    let place = dice.random_range(0..nodes.count());
    let fault = match dice.random_range(0..if nodes.count() > 1 { 9 } else { 6 }) {
        0 => Fault::Fail,
        1 => Fault::LoseAnswer,
        2 => Fault::Stall(short),
        3 => Fault::Stall(long),
        4 => Fault::Straggle(short / 20),
        5 => return nodes.restart(place).await,
        6 => return nodes.depose(place, short, &[]).await,
        _ => {
            return nodes
                .depose(
                    place,
                    short,
                    &Vec::from_iter(Mode::ALL.iter().map(|&it| room_name(it))),
                )
                .await;
        }
    };
    nodes.inject(place, fault).await;
}

/// Odd seeds have a cluster of two nodes, and even ones a server without leases.
/// Returns also how many rated races were decided, how many called off, and how many cells were dug.
fn simulate(seed: u64) -> (Arc<Audit>, [usize; 2], usize) {
    let (database, audit, mut dice) = (
        Faulty::new(),
        Arc::new(Audit::default()),
        ChaCha8Rng::seed_from_u64(seed),
    );
    let seats = || {
        Mode::ALL
            .iter()
            .flat_map(|&mode| [1, 2].map(|number| (room_name(mode), number)))
    };
    let mut players: Vec<_> = seats()
        .map(|(room, number)| Player::new(room, number, dice.random()))
        .collect();
    let viewers: Vec<_> = seats()
        .map(|(room, number)| (room, (number == 1).then_some(number)))
        .collect();
    let (mut racers, mut races) = (Racers::new(dice.random()), [0, 0]);
    let (mut diggers, seen, mut dug) = (Diggers::new(dice.random()), Seen::default(), 0);
    let start = async || Nodes::start(&database, 1 + seed as usize % 2).await;
    life(async {
        let store = Store::new(database.db().await);
        for &mode in Mode::ALL {
            let options = Options {
                mode,
                width: 6,
                height: 6,
                mines: 5,
                freeze_ms: 0,
                ..Options::default()
            };
            let room = Room::new(
                RoomKind::Created(people::identity(1)),
                options,
                Source::Seed(seed),
            )
            .unwrap();
            store
                .rooms()
                .create_room(&room_name(mode), &room)
                .await
                .unwrap();
        }
    });
    for lives_left in (0..=LIVES_A_SEED).rev() {
        life(async {
            let nodes = start().await;
            let watching = join_all(
                viewers
                    .iter()
                    .map(|(room, who)| people::watch(&nodes, &audit, room, *who)),
            );
            let story = async {
                let playing = join(
                    join_all(
                        players
                            .iter_mut()
                            .map(|it| it.play(&nodes, &audit, lives_left == 0)),
                    ),
                    diggers.dig(&nodes, &seen, lives_left == 0),
                );
                let faults = async {
                    for _ in 1..FAULTS_A_LIFE {
                        cause_fault(&nodes, &mut dice).await;
                    }
                };
                if lives_left > 0 {
                    return tokio::select! { biased; _ = playing => {}, () = racers.race(&nodes) => {}, () = faults => {} };
                }
                // The last life has no faults. Each player finishes their call, and the rooms fall quiet.
                playing.await;
                sleep(Duration::from_secs(300)).await;
                let store = Store::new(database.db().await);
                for &mode in Mode::ALL {
                    let name = room_name(mode);
                    let (room, steps) = store.db.whole_log(&(&name).into()).await;
                    assert_eq!(audit.check(&name, room, &steps).settings().mode, mode);
                }
                races = racers.check(&store).await;
                dug = diggers.check(&nodes, &seen).await;
            };
            tokio::select! { biased; _ = watching => {}, () = seen.watch(&nodes) => {}, () = story => {} }
        });
    }
    (audit, races, dug)
}

#[test]
fn no_acknowledged_move_is_lost_or_doubled_and_every_feed_agrees_with_its_room() {
    let faults = std::env::var("FAULTS").map_or(FAULTS_IN_CI, |faults| faults.parse().unwrap());
    let (mut calls, mut repeats, mut sights, mut decided, mut called_off) = (0, 0, 0, 0, 0);
    let mut cells = 0;
    for seed in 0..faults.div_ceil(FAULTS_A_LIFE * LIVES_A_SEED) {
        println!("seed {seed}");
        let (audit, races, dug) = simulate(seed);
        cells += dug;
        let totals = audit.totals();
        (decided, called_off) = (decided + races[0], called_off + races[1]);
        (calls, repeats, sights) = (calls + totals.0, repeats + totals.1, sights + totals.2);
    }
    println!(
        "{faults} faults, {calls} answered calls, of which {repeats} repeats, and {sights} states of feeds"
    );
    println!(
        "{decided} rated races decided, and {called_off} called off; {cells} cells of the world dug"
    );
    assert!(cells as u64 > faults, "too little was dug");
    assert!(decided > 0 && called_off > 0, "too few races");
    assert!(
        calls as u64 > faults && repeats > 0 && sights as u64 > faults,
        "too little happened"
    );
}
