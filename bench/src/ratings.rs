//! The real pairing and rating, among simulated players whose strength is known.

use anyhow::Result;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use sweepers_game::{Millis, PAIRING_EVERY, Rating, pair};

use crate::stats::quantile;

const PLAYERS: usize = 10_000;
const GAMES: u32 = 30;
/// The standard deviation of true strength, in points of rating.
const SPREAD: f64 = 300.0;
/// Pairings that are measured for each length of the queue.
const PAIRINGS: usize = 5_000;

struct Player {
    strength: f64,
    rating: Rating,
    games: u32,
}

/// A player, and when they began to search.
type Searcher = (usize, Millis);

/// Takes the pairs of one tick out of `queue`.
fn tick(queue: &mut Vec<Searcher>, players: &[Player], now: Millis) -> Vec<[Searcher; 2]> {
    let pairs =
        pair(&Vec::from_iter(queue.iter().map(|&(player, since)| {
            (players[player].rating.points(), now - since)
        })));
    let mut places = Vec::from_iter(queue.drain(..).map(Some));
    let pairs = pairs
        .into_iter()
        .filter_map(|(a, b)| Some([places[a].take()?, places[b].take()?]))
        .collect();
    queue.extend(places.into_iter().flatten());
    pairs
}

/// About 200 search at a time, until all have had their games. The stronger wins as Elo's curve says.
fn play_season(players: &mut [Player], dice: &mut ChaCha8Rng) {
    let (mut resting, mut queue, mut now) = (Vec::from_iter(0..players.len()), Vec::new(), 0);
    while resting.len() + queue.len() > 1 {
        while queue.len() < 200 && !resting.is_empty() {
            queue.push((resting.swap_remove(dice.random_range(..resting.len())), now));
        }
        now += PAIRING_EVERY;
        for [(a, _), (b, _)] in tick(&mut queue, players, now) {
            let chance =
                1.0 / (1.0 + 10_f64.powf((players[b].strength - players[a].strength) / 400.0));
            let (winner, loser) = if dice.random_bool(chance) {
                (a, b)
            } else {
                (b, a)
            };
            (players[winner].rating, players[loser].rating) =
                players[winner].rating.beats(players[loser].rating);
            for player in [a, b] {
                players[player].games += 1;
                resting.extend((players[player].games < GAMES).then_some(player));
            }
        }
    }
}

/// Spearman's, between strength and rating.
fn rank_correlation(players: &[Player]) -> f64 {
    let ranks = |measure: fn(&Player) -> f64| {
        let (mut order, mut ranks) = (Vec::from_iter(0..players.len()), vec![0.0; players.len()]);
        order.sort_by(|&a, &b| measure(&players[a]).total_cmp(&measure(&players[b])));
        order
            .into_iter()
            .enumerate()
            .for_each(|(rank, player)| ranks[player] = rank as f64);
        ranks
    };
    let squares: f64 = ranks(|it| it.strength)
        .iter()
        .zip(ranks(|it| it.rating.value))
        .map(|(a, b)| (a - b).powi(2))
        .sum();
    let count = players.len() as f64;
    1.0 - 6.0 * squares / (count * (count * count - 1.0))
}

/// Waits in seconds and gaps in points, when whoever is paired is replaced at some time before the next tick.
fn keep_searching(players: &[Player], searching: usize, dice: &mut ChaCha8Rng) -> [Vec<f64>; 2] {
    let mut order = Vec::from_iter(0..players.len());
    order.shuffle(dice);
    let (mut arrivals, mut queue, mut now) = (order.into_iter().cycle(), Vec::new(), 0);
    let (mut waits, mut gaps) = (Vec::new(), Vec::new());
    while gaps.len() < PAIRINGS {
        queue.extend(
            arrivals
                .by_ref()
                .take(searching - queue.len())
                .map(|player| (player, now + dice.random_range(..PAIRING_EVERY))),
        );
        now += PAIRING_EVERY;
        for both in tick(&mut queue, players, now) {
            waits.extend(both.map(|(_, since)| (now - since) as f64 / 1e3));
            gaps.push((players[both[0].0].rating.value - players[both[1].0].rating.value).abs());
        }
    }
    [waits, gaps]
}

pub fn run() -> Result<()> {
    let dice = &mut ChaCha8Rng::seed_from_u64(1);
    // Twelve uniform numbers add up to nearly a normal one.
    let mut strength =
        || 1_500.0 + SPREAD * ((0..12).map(|_| dice.random::<f64>()).sum::<f64>() - 6.0);
    let mut players = Vec::from_iter((0..PLAYERS).map(|_| Player {
        strength: strength(),
        rating: Rating::default(),
        games: 0,
    }));
    play_season(&mut players, dice);
    let settled = players
        .iter()
        .filter(|player| !player.rating.is_provisional())
        .count();
    println!(
        "After {GAMES} games each, the rank correlation is {:.3}, and {settled} of {PLAYERS} are settled.\n",
        rank_correlation(&players)
    );
    println!(
        "| Searching | Median wait, s | p95 wait, s | Median gap | p95 gap |\n|---|---|---|---|---|"
    );
    for searching in [2, 20, 2_000] {
        let [wait, gap] = keep_searching(&players, searching, dice)
            .map(|all| [0.5, 0.95].map(|share| quantile(&all, share)));
        println!(
            "| {searching} | {:.1} | {:.1} | {:.0} | {:.0} |",
            wait[0], wait[1], gap[0], gap[1]
        );
    }
    Ok(())
}
