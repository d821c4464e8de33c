use rand::SeedableRng;
use sweepers_game::*;

use crate::table::*;

fn duel(rows: &[&str]) -> Table {
    let mut table = Table::new(mode(Mode::Flags), rows);
    table.wait(3_000);
    table
}

fn winner(table: &Table) -> Option<Identity> {
    table
        .room
        .stage()
        .winners
        .first()
        .and_then(|&player| table.room.seat(player))
        .map(|seat| seat.identity)
}

#[test]
fn a_mine_keeps_the_turn_a_safe_cell_passes_it_and_most_mines_win() {
    let mut table = duel(SMALL);
    assert_eq!(
        table.act(BOB, Action::Open { x: 0, y: 0 }),
        Err(Refusal::NotYourTurn)
    );
    assert_eq!(
        [
            table.open(ANN, 3, 0),
            table.open(ANN, 3, 0),
            table.open(ANN, 0, 0)
        ],
        [Outcome::Found, Outcome::Unchanged, Outcome::Opened]
    );
    table.open(BOB, 0, 3);
    assert_eq!(
        (table.rows(CAT), winner(&table)),
        (
            ["001A#", "001##", "111##", "B####"]
                .map(String::from)
                .to_vec(),
            None
        )
    );
    table.open(BOB, 3, 3);
    assert_eq!(
        (winner(&table), table.seat(BOB).score, table.phase()),
        (Some(BOB), 2, Phase::Cleared)
    );

    table.act(BOB, Action::Restart).unwrap();
    table.wait(3_000);
    assert_eq!(
        (table.room.stage().turn, table.seat(BOB).wins),
        (Some(table.seat(BOB).id), 1)
    );
}

#[test]
fn the_bomb_is_for_whoever_is_behind_once_and_ends_the_turn() {
    let mut table = duel(&["*.*....**", ".......**", "*......**"]);
    let bomb = |table: &mut Table, who| table.act(who, Action::Bomb { x: 0, y: 0 });
    assert!(matches!(bomb(&mut table, ANN), Err(Refusal::NoBomb(_))));
    [(7, 0), (8, 0), (7, 1), (8, 1), (6, 0)]
        .into_iter()
        .for_each(|(x, y)| _ = table.open(ANN, x, y));
    assert_eq!(bomb(&mut table, BOB), Ok(Outcome::Found));
    assert_eq!(
        (table.seat(BOB).score, &table.rows(CAT)[0][..3]),
        (3, "B2B")
    );
    table.wait(30_000);
    assert!(matches!(bomb(&mut table, BOB), Err(Refusal::NoBomb(_))));
}

#[test]
fn the_clock_passes_the_turn_and_three_missed_turns_or_leaving_forfeit() {
    let mut table = duel(SMALL);
    table.wait(30_000);
    assert_eq!(table.room.stage().turn, Some(table.seat(BOB).id));
    table.wait(119_999);
    assert_eq!(winner(&table), None);
    table.wait(1);
    assert_eq!(winner(&table), Some(BOB));

    let mut table = duel(SMALL);
    table.act(BOB, Action::Leave).unwrap();
    assert_eq!(winner(&table), Some(ANN));
}

#[test]
fn the_mine_count_is_odd() {
    let mines = |width, mines| {
        Settings::new(
            Options {
                width,
                height: width,
                mines,
                ..mode(Mode::Flags)
            },
            &Source::Random,
        )
        .map(|it| it.mines)
    };
    assert_eq!(
        (mines(0, 0), mines(10, 0), mines(10, 20).is_err()),
        (Ok(51), Ok(21), true)
    );
}

#[test]
fn the_hard_bot_beats_the_easy_one_in_four_games_of_five() {
    let wins = (0..200).filter(|&seed| {
        let (mut table, mut rng) = (
            Table::with(mode(Mode::Flags), Source::Seed(seed)),
            rand_chacha::ChaCha12Rng::seed_from_u64(seed),
        );
        let (hard, size) = (
            if seed % 2 == 0 { ANN } else { BOB },
            table.room.settings().size(),
        );
        table.wait(3_000);
        while let Some(seat) = table
            .room
            .stage()
            .turn
            .and_then(|player| table.room.seat(player))
            .cloned()
        {
            let (rows, rival) = (
                table.rows(CAT).concat().into_bytes(),
                table.seat(if seat.identity == ANN { BOB } else { ANN }),
            );
            let position = Position::new(size, 51, |cell| {
                Tile::from_char(rows[cell.index()].into()).unwrap()
            });
            let (level, needs) = (
                if seat.identity == hard {
                    Level::Hard
                } else {
                    Level::Easy
                },
                (26 - seat.score as u32, 26 - rival.score as u32),
            );
            let plan = level
                .hunt(
                    &position,
                    size.cell(0, 0).unwrap(),
                    needs,
                    !seat.contest.bomb_used,
                    &mut rng,
                )
                .unwrap();
            let (x, y) = size.xy(plan.cell);
            table
                .act(
                    seat.identity,
                    if plan.bomb {
                        Action::Bomb { x, y }
                    } else {
                        Action::Open { x, y }
                    },
                )
                .unwrap();
        }
        winner(&table) == Some(hard)
    });
    let wins = wins.count();
    assert!(wins >= 160, "hard won {wins} of 200");
}
