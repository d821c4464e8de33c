//! The flags mode: turns, the bomb and forfeits.

use rand::SeedableRng;
use sweepers_game::*;

use crate::support::*;

/// A duel on this board whose countdown has just ended. Ann has the first turn.
fn duel(rows: &[&str]) -> TestGame {
    let mut game = TestGame::new(mode(Mode::Flags), rows);
    game.wait(3_000);
    game
}

fn winner(game: &TestGame) -> Option<Identity> {
    let player = *game.room.stage().winners.first()?;
    Some(game.room.seat(player)?.identity)
}

#[test]
fn a_mine_keeps_the_turn_a_safe_cell_passes_it_and_most_mines_win() {
    let mut game = duel(SMALL);
    assert_eq!(
        game.act(BOB, Action::Open { x: 0, y: 0 }),
        Err(Refusal::NotYourTurn)
    );
    assert_eq!(
        [
            game.open(ANN, 3, 0),
            game.open(ANN, 3, 0),
            game.open(ANN, 0, 0)
        ],
        [Outcome::Found, Outcome::Unchanged, Outcome::Opened]
    );
    game.open(BOB, 0, 3);
    assert_eq!(
        game.rows(CAT),
        ["001A#", "001##", "111##", "B####"]
            .map(String::from)
            .to_vec()
    );
    assert_eq!(winner(&game), None);
    game.open(BOB, 3, 3);
    assert_eq!(winner(&game), Some(BOB));
    assert_eq!(game.seat(BOB).score, 2);
    assert_eq!(game.phase(), Phase::Cleared);

    game.act(BOB, Action::Restart).unwrap();
    game.wait(3_000);
    assert_eq!(game.room.stage().turn, Some(game.seat(BOB).id));
    assert_eq!(game.seat(BOB).wins, 1);
}

#[test]
fn the_bomb_is_for_whoever_is_behind_once_and_ends_the_turn() {
    let mut game = duel(&["*.*....**", ".......**", "*......**"]);
    let bomb = |game: &mut TestGame, who| game.act(who, Action::Bomb { x: 0, y: 0 });
    assert!(matches!(bomb(&mut game, ANN), Err(Refusal::NoBomb(_))));
    for (x, y) in [(7, 0), (8, 0), (7, 1), (8, 1), (6, 0)] {
        game.open(ANN, x, y);
    }
    assert_eq!(bomb(&mut game, BOB), Ok(Outcome::Found));
    assert_eq!(game.seat(BOB).score, 3);
    assert_eq!(&game.rows(CAT)[0][..3], "B2B");
    game.wait(30_000);
    assert!(matches!(bomb(&mut game, BOB), Err(Refusal::NoBomb(_))));
}

#[test]
fn the_clock_passes_the_turn_and_three_missed_turns_or_leaving_forfeit() {
    let mut game = duel(SMALL);
    game.wait(30_000);
    assert_eq!(game.room.stage().turn, Some(game.seat(BOB).id));
    game.wait(119_999);
    assert_eq!(winner(&game), None);
    game.wait(1);
    assert_eq!(winner(&game), Some(BOB));

    let mut game = duel(SMALL);
    game.act(BOB, Action::Leave).unwrap();
    assert_eq!(winner(&game), Some(ANN));
}

#[test]
fn the_mine_count_is_odd() {
    let mine_count = |side, mines| {
        let options = Options {
            width: side,
            height: side,
            mines,
            ..mode(Mode::Flags)
        };
        Settings::new(options, &Source::Random).map(|settings| settings.mines)
    };
    assert_eq!(mine_count(0, 0), Ok(51));
    assert_eq!(mine_count(10, 0), Ok(21));
    assert!(mine_count(10, 20).is_err());
}

/// Plays one duel between a hard and an easy bot, which swap seats from one seed to the next.
fn hard_bot_wins(seed: u64) -> bool {
    let mut game = TestGame::with_source(mode(Mode::Flags), Source::Seed(seed));
    let mut rng = rand::rngs::ChaCha12Rng::seed_from_u64(seed);
    let hard_bot = if seed.is_multiple_of(2) { ANN } else { BOB };
    let size = game.room.settings().size();
    game.wait(3_000);

    while let Some(player) = game.room.stage().turn {
        let seat = game.room.seat(player).unwrap();
        let who = seat.identity;
        let level = if who == hard_bot {
            Level::Hard
        } else {
            Level::Easy
        };

        let view = game.room.bot_view(seat);
        let plan = Skill::of(level).next_move(&view, None, &mut rng).unwrap();

        let (x, y) = size.xy(plan.cell);
        let action = if plan.bomb {
            Action::Bomb { x, y }
        } else {
            Action::Open { x, y }
        };
        game.act(who, action).unwrap();
    }
    winner(&game) == Some(hard_bot)
}

#[test]
fn the_hard_bot_beats_the_easy_one_in_four_games_of_five() {
    let wins = (0..200).filter(|&seed| hard_bot_wins(seed)).count();
    assert!(wins >= 160, "hard won {wins} of 200");
}
