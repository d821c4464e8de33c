//! The settings that keep a game among strangers moving.

use sweepers_game::*;

use crate::table::*;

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
    let mut table = Table::new(fair(0), SMALL);
    table.open(ANN, 0, 0);
    assert_eq!((table.seat(ANN).score, table.seat(ANN).opened), (1, 9));
    table.flag(BOB, 3, 0);
    table.chord(BOB, 2, 1);
    assert_eq!(table.seat(BOB).score, 2);
    table.clear(ANN);
    assert_eq!(table.seat(ANN).score, 1 + 6);
}

#[test]
fn a_mine_costs_the_stage_s_points_and_a_growing_freeze() {
    let mut table = Table::new(fair(0), SMALL);
    table.clear(ANN);
    let earlier = table.seat(ANN).score;
    table.wait(5_000);
    table.open(ANN, 4, 0);
    assert_eq!(
        (
            table.open(ANN, 3, 0),
            table.seat(ANN).score,
            table.seat(ANN).out
        ),
        (Outcome::Mine, earlier, false)
    );
    assert_eq!(
        table.act(ANN, Action::Open { x: 4, y: 1 }),
        Err(Refusal::TooSoon(1_000))
    );
    table.wait(1_000);
    table.open(ANN, 0, 3);
    assert_eq!(
        table.act(ANN, Action::Open { x: 4, y: 1 }),
        Err(Refusal::TooSoon(2_000))
    );
    assert_eq!(table.rows(BOB)[0], "####1");
}

#[test]
fn leaving_does_not_shake_off_a_freeze() {
    for (stages, waited) in [(0, 0), (2, 0), (2, 1_000)] {
        let mut table = Table::new(fair(stages), SMALL);
        table.open(BOB, 3, 0);
        table.wait(waited);
        table.act(BOB, Action::Leave).unwrap();
        assert!(
            table
                .join(BOB)
                .and_then(|_| table.act(BOB, Action::Open { x: 0, y: 0 }))
                .is_err()
        );
    }
}

#[test]
fn only_an_open_puts_off_the_end_of_an_idle_stage_and_a_match_banks_it() {
    let mut table = Table::new(fair(2), SMALL);
    table.wait(29_000);
    table.open(ANN, 4, 0);
    table.wait(29_999);
    table.flag(BOB, 3, 0);
    table.open(BOB, 4, 0);
    table
        .act(BOB, Action::Say(ChatText::new("wait").unwrap()))
        .unwrap();
    table.join(CAT).unwrap();
    assert_eq!(table.phase(), Phase::Playing);
    table.wait(1);
    assert_eq!((table.phase(), table.seat(ANN).banked), (Phase::Lost, 1));
    table.wait(5_000 + 30_000);
    assert_eq!(
        (table.room.stage().round, &table.room.stage().winners[..]),
        (2, &[table.seat(ANN).id][..])
    );
}

#[test]
fn nobody_idles_in_a_room_where_nobody_is() {
    let mut table = Table::empty(fair(0), Source::Random);
    table.wait(100_000);
    table.join(ANN).unwrap();
    assert_eq!(table.room.deadline(), Some(130_000));
    table.go_away(ANN);
    assert_eq!(table.room.deadline(), None);
}

#[test]
fn an_idle_race_is_lost_unless_it_has_a_winner() {
    for (has_winner, end) in [(false, Phase::Lost), (true, Phase::Cleared)] {
        let mut table = Table::new(
            Options {
                idle_ms: 500,
                countdown_ms: Some(0),
                ..mode(Mode::Race)
            },
            SMALL,
        );
        if has_winner {
            table.clear(ANN);
        }
        table.wait(500);
        assert_eq!(table.phase(), end);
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
            let table = Table::with(*settings, Source::Seed(seed));
            assert!(
                (36..71).contains(&table.room.stage().safe_left),
                "seed {seed}"
            );
        }
    }
}

#[test]
fn a_game_starts_again_when_every_person_who_is_there_is_ready() {
    let mut table = Table::new(fair(1), SMALL);
    table.join(CAT).unwrap();
    table
        .run(&Command::Join {
            who: Identity([4; 32]),
            name: None,
            bot: true,
        })
        .unwrap();
    assert_eq!(
        table.act(BOB, Action::Ready(true)),
        Err(Refusal::WrongPhase("the game is not over"))
    );
    table.clear(ANN);
    for (who, ready) in [(BOB, true), (BOB, false), (ANN, true), (BOB, true)] {
        table.act(who, Action::Ready(ready)).unwrap();
        assert_eq!(table.phase(), Phase::Cleared);
    }
    table.go_away(CAT);
    assert_eq!(
        (table.room.stage().number, table.seat(ANN).contest.ready),
        (2, false)
    );
}

#[test]
fn in_a_group_the_winner_of_a_duel_stays_on_and_the_loser_queues() {
    const DAN: Identity = Identity([4; 32]);
    let mut table = Table::new(
        Options {
            max_players: 4,
            countdown_ms: Some(0),
            ..mode(Mode::Flags)
        },
        SMALL,
    );
    table.join(CAT).unwrap();
    table.join(DAN).unwrap();
    assert_eq!(
        table.act(CAT, Action::Open { x: 3, y: 0 }),
        Err(Refusal::NotYourTurn)
    );
    for (pair, winner) in [
        ([ANN, BOB], BOB),
        ([BOB, CAT], BOB),
        ([BOB, DAN], DAN),
        ([ANN, DAN], DAN),
    ] {
        let playing = table
            .room
            .seats()
            .filter(|seat| seat.contest.side.is_some());
        assert_eq!(Vec::from_iter(playing.map(|seat| seat.identity)), pair);
        if table.room.stage().turn != Some(table.seat(winner).id) {
            table.wait(30_000);
        }
        table.open(winner, 3, 0);
        table.open(winner, 0, 3);
        table.act(winner, Action::Restart).unwrap();
    }
    table.act(BOB, Action::Leave).unwrap();
    assert_eq!(table.phase(), Phase::Playing);
    table.act(CAT, Action::Leave).unwrap();
    assert_eq!(table.room.stage().winners, [table.seat(DAN).id]);
}
