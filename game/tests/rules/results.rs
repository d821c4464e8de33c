//! Tests ranks, final results, and how a stage is said to have ended.

use sweepers_game::*;

use crate::support::*;

fn one_stage() -> Options {
    Options {
        stages: 1,
        scoring: Scoring::Even,
        ..versus()
    }
}

#[test]
fn results_are_changed_by_nothing_but_an_erasure() {
    let mut game = TestGame::new(one_stage(), &["*.*.*.*"]);
    game.open(ANN, 1, 0);
    game.open(BOB, 3, 0);
    assert_eq!(game.room.stage().results, None);
    game.open(BOB, 5, 0);
    let results = game.room.stage().results.clone().unwrap();
    let table = Vec::from_iter(
        results
            .iter()
            .map(|it| (it.player.get(), it.place, it.score)),
    );
    assert_eq!(table, [(2, 1, 2), (1, 2, 1)]);

    let bob = game.seat(BOB).id;
    game.act(BOB, Action::Leave).unwrap();
    game.join(CAT).unwrap();
    assert_eq!(stored(&game.room).stage().results, Some(results));
    game.run(&Command::Erase(bob)).unwrap();
    let winner = &game.room.stage().results.as_ref().unwrap()[0];
    assert!(winner.member.is_erased() && winner.score == 2);
    game.act(ANN, Action::Restart).unwrap();
    assert_eq!(game.room.stage().results, None);
}

#[test]
fn a_player_who_is_overtaken_is_among_the_changes() {
    let mut game = TestGame::new(one_stage(), &["*.*.*.*"]);
    let ann = game.seat(ANN).id;
    assert_eq!(game.room.ranks().of(ann), Some(1));
    game.open(BOB, 1, 0);
    assert_eq!(game.room.ranks().of(ann), Some(2));
    assert!(game.history.last().unwrap().changes.players.contains(&ann));
}

#[test]
fn each_way_to_end_a_stage_has_its_name() {
    let ending = |options, play: fn(&mut TestGame)| {
        let mut game = TestGame::new(options, SMALL);
        game.wait(3_000);
        play(&mut game);
        game.finished_stages()[0].ending
    };
    let idling = Options {
        idle_ms: 5_000,
        ..one_stage()
    };
    let both_hit_a_mine = |game: &mut TestGame| {
        game.open(ANN, 3, 0);
        game.open(BOB, 3, 0);
    };
    let bob_leaves = |game: &mut TestGame| _ = game.act(BOB, Action::Leave);
    let restart = |game: &mut TestGame| _ = game.act(ANN, Action::Restart);
    assert_eq!(ending(idling, |game| game.clear(ANN)), Ending::Completed);
    assert_eq!(ending(idling, |game| game.wait(5_000)), Ending::Idle);
    assert_eq!(ending(idling, both_hit_a_mine), Ending::AllOut);
    assert_eq!(
        ending(coop(), |game| _ = game.open(ANN, 3, 0)),
        Ending::Mine
    );
    assert_eq!(ending(mode(Mode::Flags), bob_leaves), Ending::Forfeit);
    assert_eq!(ending(mode(Mode::Race), restart), Ending::Abandoned);
}
