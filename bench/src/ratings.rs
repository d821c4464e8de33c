//! Runs the server's pairing and rating code on simulated players whose true strength is known. It
//! shows how well ratings track strength, and how long players wait for how close a match.

use anyhow::Result;
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use sweepers_game::{Millis, PAIRING_INTERVAL, Rating, pair};

use crate::stats::quantile;

const PLAYERS: usize = 10_000;
const GAMES: u32 = 30;
/// The mean and the standard deviation of true strength, in rating points.
const MEAN_STRENGTH: f64 = 1_500.0;
const STRENGTH_DEVIATION: f64 = 300.0;
/// How many players search at once while the season is played.
const SEASON_QUEUE_LENGTH: usize = 200;
/// How many pairings are measured for each length of the queue.
const PAIRINGS: usize = 5_000;

struct Player {
    strength: f64,
    rating: Rating,
    games: u32,
}

impl Player {
    /// A new player, whose strength is drawn from a normal distribution.
    fn random(rng: &mut ChaCha8Rng) -> Self {
        // The sum of twelve uniform numbers is nearly normal, with a mean of 6 and a deviation of
        // 1.
        let sum: f64 = (0..12).map(|_| rng.random::<f64>()).sum();
        Self {
            strength: MEAN_STRENGTH + STRENGTH_DEVIATION * (sum - 6.0),
            rating: Rating::default(),
            games: 0,
        }
    }

    /// The chance of beating `opponent`, by Elo's curve.
    fn win_chance(&self, opponent: &Self) -> f64 {
        1.0 / (1.0 + 10_f64.powf((opponent.strength - self.strength) / 400.0))
    }
}

/// A player who is waiting for a match.
#[derive(Clone, Copy)]
struct Searcher {
    /// An index into the list of players.
    player: usize,
    since: Millis,
}

/// Runs one round of pairing, and takes the pairs out of `queue`.
fn take_pairs(
    queue: &mut Vec<Searcher>,
    players: &[Player],
    now: Millis,
) -> Vec<(Searcher, Searcher)> {
    let ratings_and_waits: Vec<_> = queue
        .iter()
        .map(|searcher| {
            (
                players[searcher.player].rating.points(),
                now - searcher.since,
            )
        })
        .collect();
    let mut unpaired: Vec<_> = queue.drain(..).map(Some).collect();
    let pairs = pair(&ratings_and_waits)
        .into_iter()
        .filter_map(|(a, b)| Some((unpaired[a].take()?, unpaired[b].take()?)))
        .collect();
    queue.extend(unpaired.into_iter().flatten());
    pairs
}

/// Pairs the players and rates their games, until all have played [`GAMES`] or only one is left.
fn play_season(players: &mut [Player], rng: &mut ChaCha8Rng) {
    let mut idle: Vec<_> = (0..players.len()).collect();
    let mut queue = Vec::new();
    let mut now = 0;
    while idle.len() + queue.len() > 1 {
        while queue.len() < SEASON_QUEUE_LENGTH && !idle.is_empty() {
            let player = idle.swap_remove(rng.random_range(..idle.len()));
            queue.push(Searcher { player, since: now });
        }
        now += PAIRING_INTERVAL;
        for (a, b) in take_pairs(&mut queue, players, now) {
            play_game(players, a.player, b.player, rng);
            for player in [a.player, b.player] {
                if players[player].games < GAMES {
                    idle.push(player);
                }
            }
        }
    }
}

/// Draws the winner of one game by the players' true strengths, and updates their ratings.
fn play_game(players: &mut [Player], a: usize, b: usize, rng: &mut ChaCha8Rng) {
    let a_wins = rng.random_bool(players[a].win_chance(&players[b]));
    let (winner, loser) = if a_wins { (a, b) } else { (b, a) };
    (players[winner].rating, players[loser].rating) =
        players[winner].rating.beats(players[loser].rating);
    players[a].games += 1;
    players[b].games += 1;
}

/// Each player's rank when all are sorted by `key`.
fn ranks(players: &[Player], key: fn(&Player) -> f64) -> Vec<f64> {
    let mut order: Vec<_> = (0..players.len()).collect();
    order.sort_by(|&a, &b| key(&players[a]).total_cmp(&key(&players[b])));
    let mut ranks = vec![0.0; players.len()];
    for (rank, player) in order.into_iter().enumerate() {
        ranks[player] = rank as f64;
    }
    ranks
}

/// Spearman's rank correlation between true strength and rating.
fn rank_correlation(players: &[Player]) -> f64 {
    let by_strength = ranks(players, |player| player.strength);
    let by_rating = ranks(players, |player| player.rating.value);
    let squares: f64 = by_strength
        .iter()
        .zip(by_rating)
        .map(|(a, b)| (a - b).powi(2))
        .sum();
    let count = players.len() as f64;
    1.0 - 6.0 * squares / (count * (count * count - 1.0))
}

#[derive(Default)]
struct Pairings {
    /// How long each player waited.
    wait_seconds: Vec<f64>,
    /// How far apart the two ratings of each pair were.
    rating_gaps: Vec<f64>,
}

/// Measures pairing with a queue of constant length. Each player who is paired is replaced by
/// another, who arrives at a random time before the next round.
fn measure_pairings(players: &[Player], queue_length: usize, rng: &mut ChaCha8Rng) -> Pairings {
    let mut order: Vec<_> = (0..players.len()).collect();
    order.shuffle(rng);
    let mut arrivals = order.into_iter().cycle();
    let mut queue = Vec::new();
    let mut now = 0;
    let mut pairings = Pairings::default();
    while pairings.rating_gaps.len() < PAIRINGS {
        for player in arrivals.by_ref().take(queue_length - queue.len()) {
            let since = now + rng.random_range(..PAIRING_INTERVAL);
            queue.push(Searcher { player, since });
        }
        now += PAIRING_INTERVAL;
        for (a, b) in take_pairs(&mut queue, players, now) {
            for searcher in [a, b] {
                pairings
                    .wait_seconds
                    .push((now - searcher.since) as f64 / 1e3);
            }
            let gap = players[a.player].rating.value - players[b.player].rating.value;
            pairings.rating_gaps.push(gap.abs());
        }
    }
    pairings
}

pub fn run() -> Result<()> {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let mut players: Vec<_> = (0..PLAYERS).map(|_| Player::random(&mut rng)).collect();
    play_season(&mut players, &mut rng);
    let settled = players
        .iter()
        .filter(|player| !player.rating.is_provisional())
        .count();
    println!(
        "After {GAMES} games each, the rank correlation is {:.3}, and {settled} of {PLAYERS} are settled.\n",
        rank_correlation(&players)
    );

    println!("| Searching | Median wait, s | p95 wait, s | Median gap | p95 gap |");
    println!("|---|---|---|---|---|");
    for queue_length in [2, 20, 2_000] {
        let pairings = measure_pairings(&players, queue_length, &mut rng);
        println!(
            "| {queue_length} | {:.1} | {:.1} | {:.0} | {:.0} |",
            quantile(&pairings.wait_seconds, 0.5),
            quantile(&pairings.wait_seconds, 0.95),
            quantile(&pairings.rating_gaps, 0.5),
            quantile(&pairings.rating_gaps, 0.95)
        );
    }
    Ok(())
}
