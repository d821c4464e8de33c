//! Taking and losing seats, players' names, and who is host.

use sweepers_game::*;

use crate::support::*;

fn join_as(who: Identity, name: &str) -> Command {
    Command::Join {
        who,
        name: Some(PlayerName::new(name).unwrap()),
        bot: false,
    }
}

#[test]
fn names_are_unique_whatever_their_case_made_up_ones_too() {
    let mut game = TestGame::new(versus(), SMALL);
    game.run(&join_as(ANN, "Player-3")).unwrap();
    assert!(matches!(
        game.run(&join_as(BOB, "PLAYER-3")),
        Err(Refusal::NameTaken(_))
    ));
    game.join(CAT).unwrap();
    assert_eq!(game.seat(CAT).name.as_str(), "player-4");
}

#[test]
fn the_creator_is_host_while_present_and_otherwise_the_lowest_id() {
    let mut game = TestGame::without_players(versus(), Source::Random);
    for (joiner, host) in [(BOB, BOB), (CAT, BOB), (ANN, ANN)] {
        game.join(joiner).unwrap();
        assert_eq!(game.room.host(), Some(game.seat(host).id));
    }
    for (absentee, host) in [(ANN, BOB), (BOB, CAT)] {
        game.go_away(absentee);
        assert_eq!(game.room.host(), Some(game.seat(host).id));
    }
}

#[test]
fn an_away_seat_is_kept_for_an_hour() {
    let mut game = TestGame::new(versus(), SMALL);
    game.go_away(BOB);
    for (wait, seats) in [(3_599_999, 2), (1, 1)] {
        game.wait(wait);
        game.run(&Command::Expire).unwrap();
        assert_eq!(game.room.seats().len(), seats);
    }
}

#[test]
fn a_full_room_frees_an_away_seat_and_never_reuses_its_id() {
    let mut game = TestGame::new(
        Options {
            max_players: 2,
            ..versus()
        },
        SMALL,
    );
    assert_eq!(game.join(CAT), Err(Refusal::Full(2)));
    game.go_away(BOB);
    game.join(CAT).unwrap();
    assert_eq!(game.room.seat_of(BOB), None);
    assert_eq!(game.seat(CAT).id.get(), 3);
}
