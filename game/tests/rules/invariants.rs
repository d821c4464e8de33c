//! Property tests of what must hold after any sequence of commands, in every mode.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sweepers_game::*;

use crate::support::*;

const WIDTH: u32 = 7;
const HEIGHT: u32 = 5;
const PLAYERS: [Identity; 3] = [ANN, BOB, CAT];

/// One thing that happens to a room in a generated game.
#[derive(Clone, Debug)]
enum Input {
    Command(Command),
    Wait(Millis),
}

fn play(game: &mut TestGame, input: &Input) -> Result<Outcome, Refusal> {
    match input {
        Input::Command(command) => game.run(command),
        Input::Wait(time) => {
            game.wait(*time);
            Ok(Outcome::Unchanged)
        }
    }
}

/// Generates games of up to 150 inputs. The numbers are relative weights.
fn inputs() -> impl Strategy<Value = Vec<Input>> {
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
    let who = || prop::sample::select(PLAYERS.to_vec());
    let player = (1..4_u32).prop_map(|id| PlayerId::new(id).unwrap());
    let act = (who(), action).prop_map(|(who, action)| Command::Act {
        who,
        stage: 0,
        action,
    });
    let join = who().prop_map(|who| Command::Join {
        who,
        name: None,
        bot: false,
    });
    let presence =
        (player, any::<bool>()).prop_map(|(player, away)| Command::Presence { player, away });
    let input = prop_oneof![
        20 => act.prop_map(Input::Command),
        4 => join.prop_map(Input::Command),
        1 => presence.prop_map(Input::Command),
        3 => (0..9_000_u64).prop_map(Input::Wait),
    ];
    prop::collection::vec(input, 0..150)
}

/// Generates boards with an odd number of mines, which every mode accepts.
fn layouts() -> impl Strategy<Value = Layout> {
    let size = Size::new(WIDTH, HEIGHT).unwrap();
    let cells: Vec<_> = size.cells().collect();
    prop::sample::select(vec![3, 5, 7])
        .prop_flat_map(move |mines| prop::sample::subsequence(cells.clone(), mines))
        .prop_map(move |mines| Layout::new(size, mines))
}

/// Generates the default options of each mode, and variants with the settings that change its rules
/// most.
fn options() -> impl Strategy<Value = Options> {
    let mut kinds: Vec<_> = Mode::ALL.iter().copied().map(mode).collect();
    kinds.extend([
        Options { lives: 4, ..coop() },
        Options {
            stages: 2,
            ..versus()
        },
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

/// Every seated player, and a spectator.
fn viewers(room: &Room) -> Vec<Option<PlayerId>> {
    room.seats()
        .map(|seat| Some(seat.id))
        .chain([None])
        .collect()
}

/// Everything that the room tells `viewer`, as text that can be compared.
fn view_of(game: &TestGame, viewer: Option<PlayerId>) -> String {
    let room = &game.room;
    let stage = room.stage();
    let changes = &game.history.last().unwrap().changes;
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

fn is_for(audience: Audience, viewer: Option<PlayerId>) -> bool {
    audience == Audience::Everyone || Some(audience) == viewer.map(Audience::Seat)
}

/// The cells that `viewer` sees, in reading order.
fn tiles(room: &Room, viewer: Option<PlayerId>) -> Vec<Tile> {
    room.rows(viewer)
        .concat()
        .chars()
        .map(|shown| Tile::from_char(shown).unwrap())
        .collect()
}

fn open_cell_count(game: &TestGame, who: Identity) -> u64 {
    game.rows(who)
        .concat()
        .chars()
        .filter(char::is_ascii_digit)
        .count() as u64
}

/// The player who acts, and their action, if the input is one.
fn action_of(input: &Input) -> Option<(Identity, &Action)> {
    match input {
        Input::Command(Command::Act { who, action, .. }) => Some((*who, action)),
        _ => None,
    }
}

/// Whether any of `cells` has been uncovered for any viewer. The end of a stage counts as
/// uncovering all of them.
fn is_any_uncovered(game: &TestGame, cells: &[Cell]) -> bool {
    let is_covered = |tile| matches!(tile, Tile::Hidden | Tile::Flag | Tile::Question);
    game.phase().is_over()
        || viewers(&game.room).into_iter().any(|viewer| {
            let tiles = tiles(&game.room, viewer);
            cells.iter().any(|cell| !is_covered(tiles[cell.index()]))
        })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn numbers_match_the_layout(options in options(), layout in layouts(), inputs in inputs()) {
        let mut game = TestGame::with_source(options, Source::Layout(layout.clone()));
        let size = layout.size();
        for input in &inputs {
            _ = play(&mut game, input);
            let is_over = game.phase().is_over();
            for viewer in viewers(&game.room) {
                for (cell, tile) in size.cells().zip(tiles(&game.room, viewer)) {
                    let is_mine = layout.is_mine(cell);
                    let around = size.block(cell, 1).filter(|&near| layout.is_mine(near)).count();
                    match tile {
                        Tile::Open(number) => {
                            prop_assert!(!is_mine);
                            prop_assert_eq!(usize::from(number), around);
                        }
                        Tile::Mine => prop_assert!(is_mine && is_over),
                        Tile::WrongFlag => prop_assert!(!is_mine && is_over),
                        Tile::Exploded | Tile::Found(_) => prop_assert!(is_mine),
                        Tile::Hidden | Tile::Flag | Tile::Question => {}
                    }
                }
            }
        }
    }

    #[test]
    fn each_cell_is_scored_once(coop_mode: bool, layout in layouts(), inputs in inputs()) {
        let options = if coop_mode { Options { lives: 9, ..coop() } } else { versus() };
        let mut game = TestGame::with_source(options, Source::Layout(layout));
        for input in &inputs {
            let Some((who, Action::Open { .. } | Action::Chord { .. })) = action_of(input) else {
                _ = play(&mut game, input);
                continue;
            };
            let before = game.clone();
            if play(&mut game, input).is_err() {
                continue;
            }
            let open_before = open_cell_count(&before, who);
            let open_after = open_cell_count(&game, who);
            let opened = open_after - open_before;
            prop_assert_eq!(u64::from(game.seat(who).opened - before.seat(who).opened), opened);

            // Each cell is worth at least 1, and at most the number of cells open with it.
            let max_points: u64 = (open_before + 1..=open_after).sum();
            let bonus = if opened > 0 && game.room.stage().safe_left == 0 { 1_000 } else { 0 };
            let points = game.seat(who).score - before.seat(who).score - bonus;
            prop_assert!((opened..=max_points).contains(&points));

            for (old, new) in before.room.openers(None).zip(game.room.openers(None)) {
                let is_newly_opened = old.is_none() && new == Some(game.seat(who).id);
                prop_assert!(old == new || is_newly_opened);
            }
        }
    }

    /// Plays the same inputs on two boards that differ in the position of one mine. Until a cell
    /// that differs is uncovered for somebody, every viewer must be told the same in both games.
    #[test]
    fn no_viewer_learns_of_a_mine_that_they_cannot_know(
        options in options(),
        layout in layouts(),
        moved_to in 0..(WIDTH * HEIGHT) as usize,
        inputs in inputs(),
    ) {
        let size = layout.size();
        let other = Layout::new(size, layout.mines().skip(1).chain(size.cells().nth(moved_to)));
        prop_assume!(other.mine_count() == layout.mine_count());
        let content = |layout: &Layout, cell| (layout.is_mine(cell), layout.number(cell));
        let differing: Vec<_> = size
            .cells()
            .filter(|&cell| content(&layout, cell) != content(&other, cell))
            .collect();

        let mut first = TestGame::with_source(options, Source::Layout(layout));
        let mut second = TestGame::with_source(options, Source::Layout(other));
        for input in &inputs {
            let first_result = play(&mut first, input);
            let second_result = play(&mut second, input);
            if is_any_uncovered(&first, &differing) || is_any_uncovered(&second, &differing) {
                break;
            }
            prop_assert_eq!(first_result, second_result);
            for viewer in viewers(&first.room) {
                prop_assert_eq!(view_of(&first, viewer), view_of(&second, viewer));
            }
        }
    }

    #[test]
    fn changes_fold_into_each_view_and_private_ones_stay_private(
        options in options(),
        layout in layouts(),
        inputs in inputs(),
    ) {
        let source = Source::Layout(layout);
        let mut game = TestGame::with_source(options, source.clone());
        for input in &inputs {
            _ = play(&mut game, input);
        }
        let mut room = Room::new(RoomKind::Created(ANN), options, source).unwrap();
        for step in game.steps() {
            let before = room.clone();
            let changes = room.apply(step);
            if changes.reset {
                // Viewers get a whole snapshot instead of changes.
                continue;
            }
            for viewer in viewers(&room) {
                let mut rows = before.rows(viewer);
                for (to, run) in changes.cells.iter().filter(|(to, _)| is_for(*to, viewer)) {
                    let x = run.x as usize;
                    rows[run.y as usize].replace_range(x..x + run.cells.len(), &run.cells);
                    // Outside co-op, marks, their removal and exploded mines are private.
                    let is_private = !options.mode.is_cooperative()
                        && run.cells.contains(['F', '?', 'X', '#', '!']);
                    prop_assert!(!is_private || *to != Audience::Everyone);
                }
                prop_assert_eq!(rows, room.rows(viewer));
                if before.rows(viewer) != room.rows(viewer) {
                    prop_assert_eq!(room.version_for(viewer), room.version());
                }
            }
        }
    }

    #[test]
    fn a_racer_s_cells_reach_nobody_else_until_the_end(seed: u64, inputs in inputs()) {
        let options = Options { width: WIDTH, height: HEIGHT, mines: 6, ..mode(Mode::Race) };
        let mut game = TestGame::with_source(options, Source::Seed(seed));
        game.wait(3_000);
        for input in &inputs {
            let before = game.clone();
            _ = play(&mut game, input);
            if !(before.phase().is_under_way() && game.phase().is_under_way()) {
                continue;
            }
            // A pause covers every board, and its end uncovers them.
            let is_paused = [before.phase(), game.phase()].contains(&Phase::Paused);
            prop_assert!(tiles(&game.room, None).iter().all(|&tile| tile == Tile::Hidden));
            prop_assert!(game.room.openers(None).all(|opener| opener.is_none()));
            let mover = action_of(input).map(|(who, _)| who);
            for who in PLAYERS {
                if Some(who) != mover && !is_paused {
                    prop_assert_eq!(before.rows(who), game.rows(who));
                }
            }
        }
    }

    #[test]
    fn a_checkpoint_and_the_stored_steps_give_the_same_room(
        options in options(),
        seed: u64,
        inputs in inputs(),
    ) {
        let options = Options { width: 9, height: 9, mines: 11, no_flood: false, ..options };
        let mut game = TestGame::with_source(options, Source::Seed(seed));
        let (early, late) = inputs.split_at(inputs.len() / 2);
        for input in early {
            _ = play(&mut game, input);
        }
        let mut copy: Room = stored(&game.room);
        game.history.clear();
        for input in late {
            let before = game.room.clone();
            if play(&mut game, input).is_err() {
                prop_assert!(game.room == before, "a refusal changes nothing");
            }
        }
        for step in game.steps() {
            copy.apply(&stored(step));
        }
        prop_assert_eq!(&stored(&copy), &game.room);
        prop_assert_eq!(copy, game.room);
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
