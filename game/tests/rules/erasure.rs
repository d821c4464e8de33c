//! Erasing a player, and expelling one.

use sweepers_game::*;

use crate::support::*;

/// A game in which Cat has joined as "Quillon", changed that name, chatted and scored. Also returns
/// a copy of the room from before all that, and the id of her seat.
fn game_with_quillon() -> (TestGame, Room, PlayerId) {
    let mut game = TestGame::with_source(versus().on(Preset::EXPERT), Source::Random);
    let start = game.room.clone();
    game.history.clear();
    for name in ["Quillon", "Quillon again"] {
        game.run(&Command::Join {
            who: CAT,
            name: PlayerName::new(name).ok(),
            bot: false,
        })
        .unwrap();
    }
    game.act(CAT, Action::Say(ChatText::new("Quillon was here").unwrap()))
        .unwrap();
    game.act(BOB, Action::Say(ChatText::new("hello").unwrap()))
        .unwrap();
    game.open_safe_cells_until(CAT, Outcome::Opened);
    let id = game.seat(CAT).id;
    (game, start, id)
}

#[test]
fn an_erased_player_is_in_neither_the_room_nor_its_history_and_the_two_still_agree() {
    let (mut game, mut replayed, id) = game_with_quillon();
    game.run(&Command::Erase(id)).unwrap();
    assert!(game.room.seat(id).is_none());
    assert!(game.scores().is_empty());
    for mut step in game.steps().cloned() {
        step.erase(id, |who| who == CAT);
        replayed.apply(&step);
        assert!(!format!("{step:?}{replayed:?}").contains("Quillon"));
    }
    assert_eq!(replayed, game.room);
    assert!(format!("{replayed:?}").contains("hello"));
}
