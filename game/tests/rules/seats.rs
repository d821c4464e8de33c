use sweepers_game::*;

use crate::table::*;

fn named(who: Identity, name: &str) -> Command {
    Command::Join {
        who,
        name: Some(PlayerName::new(name).unwrap()),
        bot: false,
    }
}

#[test]
fn names_are_unique_whatever_their_case_made_up_ones_too() {
    let mut table = Table::new(versus(), SMALL);
    table.run(&named(ANN, "Player-3")).unwrap();
    assert!(matches!(
        table.run(&named(BOB, "PLAYER-3")),
        Err(Refusal::NameTaken(_))
    ));
    table.join(CAT).unwrap();
    assert_eq!(table.seat(CAT).name.as_str(), "player-4");
}

#[test]
fn the_creator_is_host_while_present_and_otherwise_the_lowest_id() {
    let mut table = Table::empty(versus(), Source::Random);
    for (joiner, host) in [(BOB, BOB), (CAT, BOB), (ANN, ANN)] {
        table.join(joiner).unwrap();
        assert_eq!(table.room.host(), Some(table.seat(host).id));
    }
    for (absentee, host) in [(ANN, BOB), (BOB, CAT)] {
        table.go_away(absentee);
        assert_eq!(table.room.host(), Some(table.seat(host).id));
    }
}

#[test]
fn an_away_seat_is_kept_for_an_hour() {
    let mut table = Table::new(versus(), SMALL);
    table.go_away(BOB);
    for (wait, seats) in [(3_599_999, 2), (1, 1)] {
        table.wait(wait);
        table.run(&Command::Expire).unwrap();
        assert_eq!(table.room.seats().len(), seats);
    }
}

#[test]
fn a_full_room_frees_an_away_seat_and_never_reuses_its_id() {
    let mut table = Table::new(
        Options {
            max_players: 2,
            ..versus()
        },
        SMALL,
    );
    assert_eq!(table.join(CAT), Err(Refusal::Full(2)));
    table.go_away(BOB);
    table.join(CAT).unwrap();
    assert_eq!(
        (table.room.seat_of(BOB), table.seat(CAT).id.get()),
        (None, 3)
    );
}
