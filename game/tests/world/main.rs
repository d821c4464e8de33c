//! Tests the world's rules, and its guarantee that every sector can be cleared without a guess.
#![allow(clippy::unwrap_used)]

mod field;

use sweepers_game::Tile;
use sweepers_game::world::{
    self, Claim, ClaimOutcome, Sector, SectorId, SectorLookup, WorldCell, WorldSecret,
};

use field::InMemoryWorld;

const ORIGIN: SectorId = SectorId { x: 0, y: 0 };

/// Plays in the sector at the origin until a move with this claim is certain, and returns its cell.
fn first_certain(field: &mut InMemoryWorld, wanted: Claim) -> WorldCell {
    loop {
        let moves = field.certain(ORIGIN);
        if let Some(&(_, cell)) = moves.iter().find(|(claim, _)| *claim == wanted) {
            return cell;
        }
        field.dig(9, &moves);
    }
}

/// How many of a cell's neighbours are hidden in a sector that is awake.
fn diggable_neighbors(field: &InMemoryWorld, cell: WorldCell) -> usize {
    cell.neighbors()
        .filter(|&it| field.tile(it) == Tile::Hidden && field.is_awake(it.sector()))
        .count()
}

#[test]
fn sectors_of_every_density_clear_without_a_guess_and_agree_across_their_borders() {
    let mut field = InMemoryWorld::new(1);
    let eastwards = (0..24).map(|x| SectorId { x, y: 0 });
    let northwards = (1..16).map(|y| SectorId { x: 23, y: -y });
    let mut mine_counts = Vec::new();
    for id in eastwards.chain(northwards) {
        field.clear(1, id);
        mine_counts.push(field.sectors[&id].mine_count());
    }
    assert!(*mine_counts.iter().min().unwrap() >= 140);
    assert!((200..=218).contains(mine_counts.iter().max().unwrap()));

    for cell in field.sectors.keys().flat_map(|id| id.cells()) {
        let Tile::Open(number) = field.tile(cell) else {
            continue;
        };
        let count = |tile| {
            cell.neighbors()
                .filter(|&it| field.tile(it) == tile)
                .count() as u8
        };
        let flags = count(Tile::Flag);
        assert!(
            (flags..=flags + count(Tile::Hidden)).contains(&number),
            "{cell}"
        );
        if number == 0 {
            assert_eq!(
                diggable_neighbors(&field, cell),
                0,
                "a flood stopped at {cell}"
            );
        }
    }
}

#[test]
fn neighbours_wake_at_half_and_the_best_digger_gets_the_credit() {
    const BEST_DIGGER: u64 = 7;
    const LAST_DIGGER: u64 = 8;

    let mut field = InMemoryWorld::new(2);
    let is_half_open = |sector: &Sector| 2 * sector.safe_left() <= 1_024 - sector.mine_count();
    while !is_half_open(&field.sectors[&ORIGIN]) {
        assert!(ORIGIN.neighbors().all(|id| !field.is_awake(id)));
        let moves = field.certain(ORIGIN);
        field.dig(BEST_DIGGER, &moves[..1]);
    }
    for id in ORIGIN.beside() {
        assert!(field.is_awake(id));
        assert!(!is_half_open(&field.sectors[&id]));
    }
    let diagonal_neighbor = SectorId { x: 1, y: 1 };
    assert!(!field.is_awake(diagonal_neighbor));

    while field.sectors[&ORIGIN].safe_left() > 30 {
        let moves = field.certain(ORIGIN);
        field.dig(BEST_DIGGER, &moves[..1]);
    }
    field.clear(LAST_DIGGER, ORIGIN);
    assert_eq!(field.sectors[&ORIGIN].credited_to(), Some(BEST_DIGGER));
    assert!(ORIGIN.cells().all(|cell| field.tile(cell) != Tile::Hidden));
}

#[test]
fn every_move_is_a_claim_that_is_checked() {
    let mut field = InMemoryWorld::new(3);
    assert_wrong_claims_cost_points_and_reveal_the_cell(&mut field);
    assert_cells_out_of_reach_do_not_change(&mut field);
    assert_chords_score_each_cell_that_they_open(&mut field);
}

fn assert_wrong_claims_cost_points_and_reveal_the_cell(field: &mut InMemoryWorld) {
    let mine = first_certain(field, Claim::Flag);
    let result = field.dig(1, &[(Claim::Open, mine), (Claim::Open, mine)]);
    assert_eq!(
        result.outcomes,
        [ClaimOutcome::Mistake],
        "play stops at a mistake"
    );
    assert_eq!(result.score_after(30), 5);
    assert_eq!(result.score_after(3), 0);

    let safe = first_certain(field, Claim::Open);
    let result = field.dig(1, &[(Claim::Flag, safe)]);
    assert_eq!(result.outcomes, [ClaimOutcome::Mistake]);
    assert_eq!(field.tile(mine), Tile::Exploded);
    assert!(field.tile(safe).is_open());
}

fn assert_cells_out_of_reach_do_not_change(field: &mut InMemoryWorld) {
    let is_open = |cell| field.tile(cell).is_open();
    let in_sleeping_sector = WorldCell { x: -1, y: 0 };
    let moves: Vec<_> = ORIGIN
        .cells()
        .filter(|&cell| !is_open(cell) && !cell.neighbors().any(is_open))
        .chain([in_sleeping_sector])
        .map(|cell| (Claim::Flag, cell))
        .collect();
    let result = field.dig(1, &moves);
    assert!(result.sectors.is_empty());
    assert!(
        result
            .outcomes
            .iter()
            .all(|&it| it == ClaimOutcome::OutOfReach)
    );
}

fn assert_chords_score_each_cell_that_they_open(field: &mut InMemoryWorld) {
    let mut total_points = 0;
    for _ in 0..20 {
        let mut flags = field.certain(ORIGIN);
        flags.retain(|(claim, _)| *claim == Claim::Flag);
        field.dig(1, &flags);
        for cell in ORIGIN.cells() {
            let hidden = diggable_neighbors(field, cell);
            let result = field.dig(1, &[(Claim::Chord, cell)]);
            let expected = if result.outcomes == [ClaimOutcome::Right] {
                hidden
            } else {
                0
            };
            assert_eq!(result.points as usize, expected);
            total_points += result.points;
        }
    }
    assert!(total_points > 0);
}

#[test]
fn the_bots_deduction_always_finds_a_safe_cell() {
    let mut field = InMemoryWorld::new(4);
    for id in [ORIGIN, SectorId { x: -1, y: 0 }] {
        while field.sectors[&id].safe_left() > 0 {
            let (safe, _) = world::deduce(id, |cell| field.tile(cell));
            let result = field.dig(1, &[(Claim::Open, safe[0])]);
            assert_eq!(result.outcomes, [ClaimOutcome::Right]);
        }
    }
}

#[test]
fn a_move_names_the_sector_that_is_not_loaded() {
    let far = WorldCell { x: 500, y: -500 };
    let mover = world::Mover {
        id: 1,
        is_bot: false,
    };
    let missing = world::dig(&|_| SectorLookup::Missing, mover, &[(Claim::Open, far)]).unwrap_err();
    assert_eq!(Vec::from_iter(missing.unknown), [far.sector()]);
    assert!(missing.undealt.is_empty());
}

#[test]
fn a_stored_sector_reads_back() {
    let mut field = InMemoryWorld::new(5);
    field.clear(1, ORIGIN);
    for sector in field.sectors.values() {
        let bytes = rmp_serde::to_vec_named(sector).unwrap();
        assert_eq!(&rmp_serde::from_slice::<Sector>(&bytes).unwrap(), sector);
    }
}

#[test]
fn another_secret_deals_another_sector() {
    assert_ne!(
        WorldSecret([5; 32]).deal(ORIGIN),
        WorldSecret([6; 32]).deal(ORIGIN)
    );
}

/// A world stores a sector only once a number depends on it, and deals the others from its secret.
/// So a change to the generator, or to the crate behind its random numbers, must be deliberate.
#[test]
fn a_secret_deals_the_same_sector_as_in_the_last_release() {
    let sector = WorldSecret([1; 32]).deal(SectorId { x: 2, y: 1 }).unwrap();
    let stored = rmp_serde::to_vec_named(&sector).unwrap();
    let fnv_1a = stored
        .iter()
        .fold(0xcbf2_9ce4_8422_2325_u64, |hash, &byte| {
            (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
        });
    assert_eq!(fnv_1a, 0x882c_fad4_2f42_d7e0);
}

#[test]
fn a_bot_gets_the_credit_only_if_no_person_has_dug() {
    const PERSON: u64 = 7;
    for (first_digger, credited) in [(PERSON, PERSON), (field::BOT, field::BOT)] {
        let mut field = InMemoryWorld::new(2);
        let moves = field.certain(ORIGIN);
        field.dig(first_digger, &moves[..1]);
        field.clear(field::BOT, ORIGIN);
        assert_eq!(field.sectors[&ORIGIN].credited_to(), Some(credited));
    }
}
