//! Tests who may add a bot that the server runs, and when it leaves.

use sweepers_game::*;

use crate::support::*;

const BOT: Identity = Identity([9; 32]);

fn add_bot(game: &mut TestGame, who: Identity) -> Result<Outcome, Refusal> {
    let action = Action::AddBot {
        identity: BOT,
        skill: Skill::of(Level::Hard),
    };
    game.act(who, action)
}

#[test]
fn a_bot_is_for_the_host_or_for_somebody_who_is_alone() {
    let mut game = TestGame::new(versus(), SMALL);
    assert!(matches!(add_bot(&mut game, BOB), Err(Refusal::NotHost(_))));
    assert_eq!(add_bot(&mut game, CAT), Err(Refusal::NotSeated));
    game.act(ANN, Action::Lock(true)).unwrap();
    add_bot(&mut game, ANN).unwrap();
    assert_eq!(game.seat(BOT).name.as_str(), "hard");
    assert_eq!(stored(&game.room), game.room);

    let mut daily = Room::daily(Entrant::new(ANN, None), false, Day::at(0)).unwrap();
    daily = daily.begun_at(0);
    let refusal = add_bot(&mut TestGame::from_room(daily), ANN);
    assert!(matches!(refusal, Err(Refusal::NotInThisMode(_))));
}

#[test]
fn a_bot_is_never_host_and_leaves_with_whoever_added_it() {
    let mut game = TestGame::new(versus(), SMALL);
    add_bot(&mut game, ANN).unwrap();
    let bot = game.seat(BOT).id.get();
    assert!(game.act(ANN, Action::PassHost(bot)).is_err());
    game.go_away(ANN);
    game.go_away(BOB);
    assert_eq!(game.room.host(), None);
    assert!(game.room.seat_of(BOT).is_some());
    game.act(ANN, Action::Leave).unwrap();
    assert!(game.room.seat_of(BOT).is_none());
}

#[test]
fn in_the_lobby_a_bot_is_removed_by_its_owner_or_by_their_going_away() {
    let lobby = Room::new(RoomKind::Lobby, versus(), Source::Random).unwrap();
    let mut game = TestGame::from_room(lobby);
    game.join(ANN).unwrap();
    add_bot(&mut game, ANN).unwrap();
    game.join(BOB).unwrap();
    let remove = Action::Remove(game.seat(BOT).id.get());
    assert!(game.clone().act(BOB, remove.clone()).is_err());
    assert!(game.clone().act(ANN, remove).is_ok());
    game.go_away(ANN);
    assert!(game.room.seat_of(BOT).is_none());
}

#[test]
fn a_stage_does_not_end_by_idling_while_only_bots_are_there() {
    let options = Options {
        idle_ms: 1_000,
        ..versus()
    };
    let mut game = TestGame::new(options, SMALL);
    add_bot(&mut game, ANN).unwrap();
    game.go_away(ANN);
    game.go_away(BOB);
    assert_eq!(game.room.deadline(), None);
}

#[test]
fn a_stage_is_skipped_only_when_it_is_left_to_ones_own_bots() {
    let options = Options {
        stages: 1,
        ..versus()
    };
    let mut game = TestGame::new(options, SMALL);
    add_bot(&mut game, ANN).unwrap();
    game.open(ANN, 3, 0);
    assert!(game.act(ANN, Action::Skip).is_err());
    game.open(BOB, 3, 0);
    assert!(game.act(BOB, Action::Skip).is_err());
    assert!(game.act(ANN, Action::Skip).is_ok());
}

#[test]
fn a_bot_sees_neither_the_mines_nor_another_racers_board() {
    let view_on = |rows| {
        let mut game = TestGame::new(mode(Mode::Race), rows);
        add_bot(&mut game, ANN).unwrap();
        game.wait(3_000);
        game.open(ANN, 1, 0);
        game.room.bot_view(game.seat(BOT)).position
    };
    assert_eq!(view_on(&["*..*."]), view_on(&["..*.*"]));
}

#[test]
fn a_bot_that_wins_by_its_owners_leaving_is_in_the_results() {
    let mut game = TestGame::without_players(mode(Mode::Flags), Source::Seed(1));
    game.join(ANN).unwrap();
    add_bot(&mut game, ANN).unwrap();
    game.wait(5_000);
    game.act(ANN, Action::Leave).unwrap();
    let results = game.room.stage().results.clone().unwrap();
    assert_eq!((results[0].member.identity, results[0].won), (BOT, true));
    assert_eq!(results, game.finished_stages()[0].results);
}
