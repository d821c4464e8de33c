//! The settings that keep a game among strangers fair and moving: even scoring, freezes, the idle
//! limit, restarts and the queue for duels.

use sweepers_game::*;

use crate::support::*;

/// Versus with even scoring, a freeze for a mine, and an idle limit. With `stages` above 0 it is a
/// match.
fn fair(stages: u32) -> Options {
    Options {
        stages,
        scoring: Scoring::Even,
        freeze_ms: 1_000,
        idle_ms: 30_000,
        ..versus()
    }
}

#[test]
fn even_scoring_pays_for_each_cell_of_a_click_or_a_chord_and_for_nothing_else() {
    let mut game = TestGame::new(fair(0), SMALL);
    game.open(ANN, 0, 0);
    assert_eq!(game.seat(ANN).score, 1);
    assert_eq!(game.seat(ANN).opened, 9);
    game.flag(BOB, 3, 0);
    game.chord(BOB, 2, 1);
    assert_eq!(game.seat(BOB).score, 2);
    game.clear(ANN);
    assert_eq!(game.seat(ANN).score, 1 + 6);
}

#[test]
fn a_mine_costs_the_stage_s_points_and_a_growing_freeze() {
    let mut game = TestGame::new(fair(0), SMALL);
    game.clear(ANN);
    let earlier = game.seat(ANN).score;
    game.wait(5_000);
    game.open(ANN, 4, 0);
    assert_eq!(game.open(ANN, 3, 0), Outcome::Mine);
    assert_eq!(game.seat(ANN).score, earlier);
    assert!(!game.seat(ANN).out);
    assert_eq!(
        game.act(ANN, Action::Open { x: 4, y: 1 }),
        Err(Refusal::TooSoon(1_000))
    );
    game.wait(1_000);
    game.open(ANN, 0, 3);
    assert_eq!(
        game.act(ANN, Action::Open { x: 4, y: 1 }),
        Err(Refusal::TooSoon(2_000))
    );
    assert_eq!(game.rows(BOB)[0], "####1");
}

#[test]
fn leaving_and_joining_again_does_not_end_a_freeze() {
    for (stages, waited) in [(0, 0), (2, 0), (2, 1_000)] {
        let mut game = TestGame::new(fair(stages), SMALL);
        game.open(BOB, 3, 0);
        game.wait(waited);
        game.act(BOB, Action::Leave).unwrap();
        assert!(
            game.join(BOB)
                .and_then(|_| game.act(BOB, Action::Open { x: 0, y: 0 }))
                .is_err()
        );
    }
}

#[test]
fn only_an_open_puts_off_the_end_of_an_idle_stage_and_a_match_banks_it() {
    let mut game = TestGame::new(fair(2), SMALL);
    game.wait(29_000);
    game.open(ANN, 4, 0);
    game.wait(29_999);
    game.flag(BOB, 3, 0);
    game.open(BOB, 4, 0);
    game.act(BOB, Action::Say(ChatText::new("wait").unwrap()))
        .unwrap();
    game.join(CAT).unwrap();
    assert_eq!(game.phase(), Phase::Playing);
    game.wait(1);
    assert_eq!(game.phase(), Phase::Lost);
    assert_eq!(game.seat(ANN).banked, 1);
    game.wait(5_000 + 30_000);
    assert_eq!(game.room.stage().round, 2);
    assert_eq!(game.room.stage().winners, [game.seat(ANN).id]);
}

#[test]
fn the_idle_limit_does_not_run_in_an_empty_room() {
    let mut game = TestGame::without_players(fair(0), Source::Random);
    game.wait(100_000);
    game.join(ANN).unwrap();
    assert_eq!(game.room.deadline(), Some(130_000));
    game.go_away(ANN);
    assert_eq!(game.room.deadline(), None);
}

#[test]
fn an_idle_race_is_lost_unless_it_has_a_winner() {
    for (has_winner, end) in [(false, Phase::Lost), (true, Phase::Cleared)] {
        let mut game = TestGame::new(
            Options {
                idle_ms: 500,
                countdown_ms: Some(0),
                ..mode(Mode::Race)
            },
            SMALL,
        );
        if has_winner {
            game.clear(ANN);
        }
        game.wait(500);
        assert_eq!(game.phase(), end);
    }
}

#[test]
fn a_starting_area_leaves_half_of_the_safe_cells() {
    for no_guess in [false, true] {
        let settings = Settings::new(
            Options {
                no_guess,
                ..versus()
            }
            .on(Preset::BEGINNER),
            &Source::Random,
        )
        .unwrap();
        for seed in 0..200 {
            let game = TestGame::with_source(*settings, Source::Seed(seed));
            assert!(
                (36..71).contains(&game.room.stage().safe_left),
                "seed {seed}"
            );
        }
    }
}

#[test]
fn a_game_starts_again_when_every_person_who_is_there_is_ready() {
    let mut game = TestGame::new(fair(1), SMALL);
    game.join(CAT).unwrap();
    game.run(&Command::Join {
        who: DAN,
        name: None,
        bot: true,
    })
    .unwrap();
    assert_eq!(
        game.act(BOB, Action::Ready(true)),
        Err(Refusal::WrongPhase("the game is not over"))
    );
    game.clear(ANN);
    for (who, ready) in [(BOB, true), (BOB, false), (ANN, true), (BOB, true)] {
        game.act(who, Action::Ready(ready)).unwrap();
        assert_eq!(game.phase(), Phase::Cleared);
    }
    game.go_away(CAT);
    assert_eq!(game.room.stage().number, 2);
    assert!(!game.seat(ANN).contest.ready);
}

#[test]
fn in_a_group_the_winner_of_a_duel_stays_on_and_the_loser_queues() {
    let mut game = TestGame::new(
        Options {
            max_players: 4,
            countdown_ms: Some(0),
            ..mode(Mode::Flags)
        },
        SMALL,
    );
    game.join(CAT).unwrap();
    game.join(DAN).unwrap();
    assert_eq!(
        game.act(CAT, Action::Open { x: 3, y: 0 }),
        Err(Refusal::NotYourTurn)
    );
    for (pair, winner) in [
        ([ANN, BOB], BOB),
        ([BOB, CAT], BOB),
        ([BOB, DAN], DAN),
        ([ANN, DAN], DAN),
    ] {
        let playing = game.room.seats().filter(|seat| seat.contest.side.is_some());
        assert_eq!(Vec::from_iter(playing.map(|seat| seat.identity)), pair);
        if game.room.stage().turn != Some(game.seat(winner).id) {
            game.wait(30_000);
        }
        game.open(winner, 3, 0);
        game.open(winner, 0, 3);
        game.act(winner, Action::Restart).unwrap();
    }
    game.act(BOB, Action::Leave).unwrap();
    assert_eq!(game.phase(), Phase::Playing);
    game.act(CAT, Action::Leave).unwrap();
    assert_eq!(game.room.stage().winners, [game.seat(DAN).id]);
}
