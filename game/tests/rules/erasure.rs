//! Erasing a player, and expelling one.

use sweepers_game::*;

use crate::table::*;

fn with_quillon() -> (Table, Room, PlayerId) {
    let mut table = Table::with(versus().on(Preset::EXPERT), Source::Random);
    let start = table.room.clone();
    table.history.clear();
    for name in ["Quillon", "Quillon again"] {
        table
            .run(&Command::Join {
                who: CAT,
                name: PlayerName::new(name).ok(),
                bot: false,
            })
            .unwrap();
    }
    table
        .act(CAT, Action::Say(ChatText::new("Quillon was here").unwrap()))
        .unwrap();
    table
        .act(BOB, Action::Say(ChatText::new("hello").unwrap()))
        .unwrap();
    let layout = table.dealt.clone().unwrap();
    let mut safe = layout
        .size()
        .cells()
        .filter(|&cell| !layout.is_mine(cell))
        .map(|cell| layout.size().xy(cell));
    assert!(safe.any(|(x, y)| table.open(CAT, x, y) == Outcome::Opened));
    let id = table.seat(CAT).id;
    (table, start, id)
}

#[test]
fn an_erased_player_is_in_neither_the_room_nor_its_history_and_the_two_still_agree() {
    let (mut table, mut replayed, id) = with_quillon();
    table.run(&Command::Erase(id)).unwrap();
    assert!(table.room.seat(id).is_none() && table.scores().is_empty());
    for mut step in table
        .history
        .iter()
        .filter_map(|executed| executed.step.clone())
    {
        step.erase(id, |who| who == CAT);
        replayed.apply(&step);
        assert!(!format!("{step:?}{replayed:?}").contains("Quillon"));
    }
    assert_eq!(replayed, table.room);
    assert!(format!("{replayed:?}").contains("hello"));
}

#[test]
fn an_expelled_player_loses_their_seat_their_chat_and_their_run() {
    let (mut table, _, id) = with_quillon();
    table.run(&Command::Expel(id)).unwrap();
    let chat = table
        .room
        .log()
        .filter(|line| matches!(line.kind, LineKind::Chat(_)));
    assert_eq!(
        (chat.count(), table.room.seat(id), table.scores()),
        (1, None, vec![])
    );
}
