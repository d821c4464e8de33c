//! Tests how the bots' levels compare.

use rand::SeedableRng;
use rand::rngs::ChaCha12Rng;
use sweepers_game::*;

use crate::{deal, showing};

#[derive(Debug, Default)]
struct Totals {
    mistakes: u32,
    time: Millis,
}

/// Lets a bot clear ten beginner boards. It plays on after a mistake.
fn play_beginner_boards(level: Level, rng: &mut ChaCha12Rng) -> Totals {
    const SAFE_CELLS: usize = 9 * 9 - 10;

    let options = Options {
        no_guess: true,
        ..Options::default()
    };
    let mut totals = Totals::default();
    for seed in 0..10 {
        let Deal { layout, start } = deal(options.on(Preset::BEGINNER), None, seed);
        let mut open = vec![start.unwrap()];
        while open.len() < SAFE_CELLS {
            let position = showing(&layout, |cell| open.contains(&cell));
            let last_opened = open[open.len() - 1];
            let view = BotView {
                position,
                rules: options,
                duel: None,
            };
            let next = Skill::of(level).next_move(&view, Some(last_opened), rng);
            let next = next.unwrap();
            totals.time += next.delay;
            if layout.is_mine(next.cell) {
                totals.mistakes += 1;
            } else {
                open.push(next.cell);
            }
        }
    }
    totals
}

#[test]
fn a_stronger_bot_is_faster_and_makes_fewer_mistakes() {
    let mut rng = ChaCha12Rng::seed_from_u64(1);
    let easy = play_beginner_boards(Level::Easy, &mut rng);
    let medium = play_beginner_boards(Level::Medium, &mut rng);
    let hard = play_beginner_boards(Level::Hard, &mut rng);
    assert!(easy.mistakes > medium.mistakes, "{easy:?} {medium:?}");
    assert_eq!(hard.mistakes, 0);
    assert!(easy.time > medium.time, "{easy:?} {medium:?}");
    assert!(medium.time > hard.time, "{medium:?} {hard:?}");
}
