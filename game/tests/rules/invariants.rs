//! What holds after any sequence of commands, in every mode.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sweepers_game::*;

use crate::table::*;

const WIDTH: u32 = 7;
const HEIGHT: u32 = 5;
const PEOPLE: [Identity; 3] = [ANN, BOB, CAT];

#[derive(Clone, Debug)]
enum Event {
    Command(Command),
    Wait(Millis),
}

fn play(table: &mut Table, event: &Event) -> Result<Outcome, Refusal> {
    match event {
        Event::Command(command) => table.run(command),
        Event::Wait(time) => {
            table.wait(*time);
            Ok(Outcome::Unchanged)
        }
    }
}

fn events() -> impl Strategy<Value = Vec<Event>> {
    let cell = || (0..WIDTH, 0..HEIGHT);
    let marks = prop::sample::select(vec![Mark::Flag, Mark::Flag, Mark::Question, Mark::None]);
    let action = prop_oneof![
        30 => cell().prop_map(|(x, y)| Action::Open { x, y }),
        8 => cell().prop_map(|(x, y)| Action::Chord { x, y }),
        12 => (cell(), marks).prop_map(|((x, y), mark)| Action::Mark { x, y, mark }),
        2 => cell().prop_map(|(x, y)| Action::Bomb { x, y }),
        1 => Just(Action::Leave),
        1 => Just(Action::Restart),
        3 => prop::bool::weighted(0.8).prop_map(Action::Ready),
        1 => any::<bool>().prop_map(Action::Pause),
    ];
    let who = || prop::sample::select(PEOPLE.to_vec());
    let player = (1..4_u32).prop_map(|id| PlayerId::new(id).unwrap());
    let event = prop_oneof![
        20 => (who(), action).prop_map(|(who, action)| Event::Command(Command::Act { who, stage: 0, action })),
        4 => who().prop_map(|who| Event::Command(Command::Join { who, name: None, bot: false })),
        1 => (player, any::<bool>()).prop_map(|(player, away)| Event::Command(Command::Presence { player, away })),
        3 => (0..9_000_u64).prop_map(Event::Wait),
    ];
    prop::collection::vec(event, 0..150)
}

fn layouts() -> impl Strategy<Value = Layout> {
    let size = Size::new(WIDTH, HEIGHT).unwrap();
    let cells: Vec<_> = size.cells().collect();
    prop::sample::select(vec![3, 5, 7])
        .prop_flat_map(move |mines| prop::sample::subsequence(cells.clone(), mines))
        .prop_map(move |mines| Layout::new(size, mines))
}

fn options() -> impl Strategy<Value = Options> {
    let mut kinds: Vec<_> = Mode::ALL.iter().copied().map(mode).collect();
    kinds.extend([
        Options { lives: 4, ..coop() },
        Options {
            stages: 2,
            ..versus()
        },
    ]);
    kinds.extend([
        Options {
            stages: 2,
            scoring: Scoring::Even,
            freeze_ms: 500,
            idle_ms: 6_000,
            ..versus()
        },
        Options {
            freeze_ms: 500,
            idle_ms: 6_000,
            ..versus()
        },
        Options {
            idle_ms: 6_000,
            countdown_ms: Some(0),
            ..mode(Mode::Race)
        },
        Options {
            max_players: 3,
            ..mode(Mode::Flags)
        },
    ]);
    (prop::sample::select(kinds), prop::bool::weighted(0.2))
        .prop_map(|(kind, no_flood)| Options { no_flood, ..kind })
}

fn viewers(room: &Room) -> Vec<Option<PlayerId>> {
    room.seats()
        .map(|seat| Some(seat.id))
        .chain([None])
        .collect()
}

/// Everything that the room tells `viewer`.
fn told(table: &Table, viewer: Option<PlayerId>) -> String {
    let (room, stage) = (&table.room, table.room.stage());
    let changes = &table.history.last().unwrap().changes;
    let cells: Vec<_> = changes
        .cells
        .iter()
        .filter(|(to, _)| is_for(*to, viewer))
        .collect();
    let progress = (
        stage.phase,
        stage.safe_left,
        stage.lives,
        stage.unranked,
        stage.moves(),
        room.deadline(),
    );
    let lists = (
        room.seats().collect::<Vec<_>>(),
        room.log().collect::<Vec<_>>(),
        room.openers(viewer).collect::<Vec<_>>(),
    );
    format!(
        "{:?}",
        (
            room.version_for(viewer),
            room.rows(viewer),
            cells,
            progress,
            lists
        )
    )
}

/// A value after its way through the database's encoding.
fn stored<T: serde::Serialize + serde::de::DeserializeOwned>(value: &T) -> T {
    rmp_serde::from_slice(&rmp_serde::to_vec_named(value).unwrap()).unwrap()
}

fn is_for(audience: Audience, viewer: Option<PlayerId>) -> bool {
    audience == Audience::Everyone || Some(audience) == viewer.map(Audience::Seat)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn numbers_match_the_layout(options in options(), layout in layouts(), events in events()) {
        let mut table = Table::with(options, Source::Layout(layout.clone()));
        let size = layout.size();
        for event in &events {
            _ = play(&mut table, event);
            for viewer in viewers(&table.room) {
                for (cell, shown) in size.cells().zip(table.room.rows(viewer).concat().chars()) {
                    let around = size.block(cell, 1).filter(|&near| layout.is_mine(near)).count();
                    match Tile::from_char(shown).unwrap() {
                        Tile::Open(number) => prop_assert!(!layout.is_mine(cell) && around == usize::from(number)),
                        Tile::Mine => prop_assert!(layout.is_mine(cell) && table.phase().is_over()),
                        Tile::WrongFlag => prop_assert!(!layout.is_mine(cell) && table.phase().is_over()),
                        Tile::Exploded | Tile::Found(_) => prop_assert!(layout.is_mine(cell)),
                        _ => {}
                    }
                }
            }
        }
    }

    #[test]
    fn each_cell_is_scored_once(coop_mode: bool, layout in layouts(), events in events()) {
        let options = if coop_mode { Options { lives: 9, ..coop() } } else { versus() };
        let mut table = Table::with(options, Source::Layout(layout.clone()));
        let size = layout.size();
        for event in &events {
            let Event::Command(Command::Act { who, action: Action::Open { .. } | Action::Chord { .. }, .. }) = event else {
                _ = play(&mut table, event);
                continue;
            };
            let before = table.clone();
            if play(&mut table, event).is_err() {
                continue;
            }
            let (was, is) = (before.rows(*who).concat().into_bytes(), table.rows(*who).concat().into_bytes());
            let open = |board: &[u8]| size.cells().filter(|cell| board[cell.index()].is_ascii_digit()).count() as u64;
            let (fresh, gained) = (open(&is) - open(&was), table.seat(*who).score - before.seat(*who).score);
            let bonus = if fresh > 0 && table.room.stage().safe_left == 0 { 1_000 } else { 0 };
            prop_assert_eq!(u64::from(table.seat(*who).opened - before.seat(*who).opened), fresh);
            prop_assert!((fresh..=(open(&was) + 1..=open(&is)).sum()).contains(&(gained - bonus)));
            for (old, new) in before.room.openers(None).zip(table.room.openers(None)) {
                prop_assert!(old == new || (old, new) == (None, Some(table.seat(*who).id)));
            }
        }
    }

    /// Moves one mine. Until a number or a mine that differs is shown to some player, every
    /// viewer is told the same; and a viewer who sees no such cell sees the same board.
    #[test]
    fn no_viewer_learns_of_a_mine_that_they_cannot_know(
        options in options(), layout in layouts(), to in 0..(WIDTH * HEIGHT) as usize, events in events()
    ) {
        let size = layout.size();
        let other = Layout::new(size, layout.mines().skip(1).chain(size.cells().nth(to)));
        prop_assume!(other.mine_count() == layout.mine_count());
        let differs = |cell| (layout.is_mine(cell), layout.number(cell)) != (other.is_mine(cell), other.number(cell));
        let mut tables = [&layout, &other].map(|layout| Table::with(options, Source::Layout(layout.clone())));
        for event in &events {
            let results = tables.each_mut().map(|table| play(table, event));
            let uncovered = tables.iter().any(|table| {
                table.phase().is_over() || viewers(&table.room).into_iter().any(|viewer| {
                    let shown = table.room.rows(viewer).concat();
                    size.cells().zip(shown.chars()).any(|(cell, shown)| differs(cell) && !"#F?".contains(shown))
                })
            });
            if uncovered {
                break;
            }
            prop_assert_eq!(&results[0], &results[1]);
            for viewer in viewers(&tables[0].room) {
                prop_assert_eq!(told(&tables[0], viewer), told(&tables[1], viewer));
            }
        }
    }

    #[test]
    fn changes_fold_into_each_view_and_private_ones_stay_private(
        options in options(), layout in layouts(), events in events()
    ) {
        let source = Source::Layout(layout);
        let mut table = Table::with(options, source.clone());
        events.iter().for_each(|event| _ = play(&mut table, event));
        let mut room = Room::new(sweepers_game::RoomKind::Created(ANN), options, source).unwrap();
        for step in table.history.iter().filter_map(|executed| executed.step.as_ref()) {
            let before = room.clone();
            let changes = room.apply(step);
            for viewer in viewers(&room).into_iter().filter(|_| !changes.reset) {
                let mut rows = before.rows(viewer);
                for (to, run) in changes.cells.iter().filter(|(to, _)| is_for(*to, viewer)) {
                    let x = run.x as usize;
                    rows[run.y as usize].replace_range(x..x + run.cells.len(), &run.cells);
                    let secret = !options.mode.is_cooperative() && run.cells.contains(['F', '?', 'X', '#', '!']);
                    prop_assert!(!secret || *to != Audience::Everyone);
                }
                prop_assert_eq!(rows, room.rows(viewer));
                prop_assert!(before.rows(viewer) == room.rows(viewer) || room.version_for(viewer) == room.version());
            }
        }
    }

    #[test]
    fn a_racer_s_cells_reach_nobody_else_until_the_end(seed: u64, events in events()) {
        let mut table = Table::with(Options { width: WIDTH, height: HEIGHT, mines: 6, ..mode(Mode::Race) }, Source::Seed(seed));
        table.wait(3_000);
        for event in &events {
            let before = table.clone();
            _ = play(&mut table, event);
            if !(before.phase().is_under_way() && table.phase().is_under_way()) {
                continue;
            }
            prop_assert!(table.room.rows(None).concat().chars().all(|cell| cell == '#') && table.room.openers(None).all(|it| it.is_none()));
            for who in PEOPLE.into_iter().filter(|who| !matches!(event, Event::Command(Command::Act { who: mover, .. }) if mover == who)) {
                prop_assert_eq!(before.rows(who), table.rows(who));
            }
        }
    }

    #[test]
    fn a_checkpoint_and_the_stored_steps_give_the_same_room(options in options(), seed: u64, events in events()) {
        let options = Options { width: 9, height: 9, mines: 11, no_flood: false, ..options };
        let mut table = Table::with(options, Source::Seed(seed));
        let (early, late) = events.split_at(events.len() / 2);
        early.iter().for_each(|event| _ = play(&mut table, event));
        let mut copy: Room = stored(&table.room);
        table.history.clear();
        for event in late {
            let before = table.room.clone();
            prop_assert!(play(&mut table, event).is_ok() || table.room == before, "a refusal changes nothing");
        }
        for step in table.history.iter().filter_map(|executed| executed.step.as_ref()) {
            copy.apply(&stored(step));
        }
        prop_assert_eq!(&stored(&copy), &table.room);
        prop_assert_eq!(copy, table.room);
    }
}

#[test]
fn a_room_s_kind_is_stored_as_its_creator_or_as_nil() {
    for (kind, creator) in [(RoomKind::Lobby, None), (RoomKind::Created(ANN), Some(ANN))] {
        assert_eq!(
            rmp_serde::to_vec_named(&kind).unwrap(),
            rmp_serde::to_vec_named(&creator).unwrap()
        );
        assert_eq!(stored(&kind), kind);
    }
}
