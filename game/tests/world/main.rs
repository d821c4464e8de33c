//! The world's rules, and its guarantee.
#![allow(clippy::unwrap_used)]

mod field;

use sweepers_game::Tile;
use sweepers_game::world::{self, Claim, Outcome, Page, Secret, Sector, SectorId, Spot};

use field::Field;

const ORIGIN: SectorId = SectorId { x: 0, y: 0 };

fn first(field: &mut Field, claim: Claim) -> Spot {
    loop {
        let moves = field.certain(ORIGIN);
        match moves.iter().find(|(kind, _)| *kind == claim) {
            Some(&(_, spot)) => return spot,
            None => field.dig(9, &moves),
        };
    }
}

#[test]
fn sectors_of_every_density_clear_without_a_guess_and_agree_across_their_seams() {
    let mut field = Field::new(1);
    let path = (0..24)
        .map(|x| SectorId { x, y: 0 })
        .chain((1..16).map(|y| SectorId { x: 23, y: -y }));
    path.clone().for_each(|id| field.clear(1, id));
    let counts = path.map(|id| field.sectors[&id].mine_count());
    assert!(counts.clone().min().unwrap() >= 140 && (200..=218).contains(&counts.max().unwrap()));
    for spot in field.sectors.keys().flat_map(|id| id.spots()) {
        let Tile::Open(number) = field.tile(spot) else {
            continue;
        };
        let count = |tile| {
            spot.neighbors()
                .filter(|&near| field.tile(near) == tile)
                .count() as u8
        };
        assert!(
            (count(Tile::Flag)..=count(Tile::Flag) + count(Tile::Hidden)).contains(&number),
            "{spot}"
        );
        let is_covered =
            |near: Spot| field.tile(near) == Tile::Hidden && field.is_awake(near.sector());
        assert!(
            number > 0 || !spot.neighbors().any(is_covered),
            "a flood stopped at {spot}"
        );
    }
}

#[test]
fn neighbours_wake_at_half_and_the_best_digger_gets_the_credit() {
    let mut field = Field::new(2);
    let is_half_open = |sector: &Sector| 2 * sector.safe_left() <= 1_024 - sector.mine_count();
    while !is_half_open(&field.sectors[&ORIGIN]) {
        assert!(ORIGIN.neighbors().all(|id| !field.is_awake(id)));
        let moves = field.certain(ORIGIN);
        field.dig(7, &moves[..1]);
    }
    assert!(
        ORIGIN
            .beside()
            .all(|id| field.is_awake(id) && !is_half_open(&field.sectors[&id]))
    );
    assert!(!field.is_awake(SectorId { x: 1, y: 1 }));
    while field.sectors[&ORIGIN].safe_left() > 30 {
        let moves = field.certain(ORIGIN);
        field.dig(7, &moves[..1]);
    }
    field.clear(8, ORIGIN);
    assert_eq!(field.sectors[&ORIGIN].credited_to(), Some(7));
    assert!(ORIGIN.spots().all(|spot| field.tile(spot) != Tile::Hidden));
}

#[test]
fn every_move_is_a_claim_that_is_checked() {
    let mut field = Field::new(3);
    let mine = first(&mut field, Claim::Flag);
    let dug = field.dig(1, &[(Claim::Open, mine), (Claim::Open, mine)]);
    assert_eq!(
        (&dug.outcomes[..], dug.add_to(30), dug.add_to(3)),
        (&[Outcome::Mistake][..], 5, 0)
    );
    let safe = first(&mut field, Claim::Open);
    assert_eq!(
        field.dig(1, &[(Claim::Flag, safe)]).outcomes,
        [Outcome::Mistake]
    );
    assert!(field.tile(mine) == Tile::Exploded && field.tile(safe).is_open());

    let is_far = |spot: &Spot| {
        !spot
            .neighbors()
            .chain([*spot])
            .any(|near| field.tile(near).is_open())
    };
    let far = Vec::from_iter(
        ORIGIN
            .spots()
            .filter(is_far)
            .chain([Spot { x: -1, y: 0 }])
            .map(|spot| (Claim::Flag, spot)),
    );
    let dug = field.dig(1, &far);
    assert!(dug.sectors.is_empty() && dug.outcomes.iter().all(|&it| it == Outcome::OutOfReach));

    let mut chorded = 0;
    for _ in 0..20 {
        let flags = Vec::from_iter(
            field
                .certain(ORIGIN)
                .into_iter()
                .filter(|(claim, _)| *claim == Claim::Flag),
        );
        field.dig(1, &flags);
        for spot in ORIGIN.spots() {
            let hidden = spot
                .neighbors()
                .filter(|&it| field.tile(it) == Tile::Hidden && field.is_awake(it.sector()))
                .count();
            let dug = field.dig(1, &[(Claim::Chord, spot)]);
            assert_eq!(
                dug.points as usize,
                if dug.outcomes == [Outcome::Right] {
                    hidden
                } else {
                    0
                }
            );
            chorded += dug.points;
        }
    }
    assert!(chorded > 0);
}

#[test]
fn the_bots_deduction_is_right_and_never_runs_dry() {
    let mut field = Field::new(4);
    for id in [ORIGIN, SectorId { x: -1, y: 0 }] {
        while field.sectors[&id].safe_left() > 0 {
            let (safe, _) = world::deduce(id, |spot| field.tile(spot));
            assert_eq!(
                field.dig(1, &[(Claim::Open, safe[0])]).outcomes,
                [Outcome::Right]
            );
        }
    }
}

#[test]
fn a_move_names_what_it_lacks_and_a_stored_sector_reads_back() {
    let far = Spot { x: 500, y: -500 };
    let lack = world::dig(&|_| Page::Missing, 1, &[(Claim::Open, far)]).unwrap_err();
    assert_eq!(
        (Vec::from_iter(lack.unknown), lack.undealt.len()),
        (vec![far.sector()], 0)
    );

    let mut field = Field::new(5);
    field.clear(1, ORIGIN);
    for sector in field.sectors.values() {
        assert_eq!(
            &rmp_serde::from_slice::<Sector>(&rmp_serde::to_vec_named(sector).unwrap()).unwrap(),
            sector
        );
    }
    assert_ne!(Secret([5; 32]).deal(ORIGIN), Secret([6; 32]).deal(ORIGIN));
}
