//! A whole world in memory, and a deducer that shares no code with the generator.

use std::collections::{BTreeMap, BTreeSet};

use sweepers_game::Tile;
use sweepers_game::world::{self, Claim, Dug, Lack, Page, Secret, Sector, SectorId, Spot};

pub struct Field {
    secret: Secret,
    pub sectors: BTreeMap<SectorId, Sector>,
}

impl Field {
    pub fn new(seed: u8) -> Self {
        let mut field = Self {
            secret: Secret([seed; 32]),
            sectors: BTreeMap::new(),
        };
        field.apply(|pages| world::begin(pages));
        field
    }

    fn apply(
        &mut self,
        work: impl for<'a> Fn(&'a dyn Fn(SectorId) -> Page<'a>) -> Result<Dug, Lack>,
    ) -> Dug {
        loop {
            match work(&|id| self.sectors.get(&id).map_or(Page::Untouched, Page::Dealt)) {
                Ok(dug) => {
                    self.sectors.extend(dug.sectors.clone());
                    return dug;
                }
                Err(lack) => self.sectors.extend(
                    lack.undealt
                        .iter()
                        .map(|&id| (id, self.secret.deal(id).unwrap())),
                ),
            }
        }
    }

    pub fn dig(&mut self, digger: u64, moves: &[(Claim, Spot)]) -> Dug {
        self.apply(|pages| world::dig(pages, digger, moves))
    }

    pub fn is_awake(&self, id: SectorId) -> bool {
        self.sectors.get(&id).is_some_and(Sector::is_awake)
    }

    pub fn tile(&self, spot: Spot) -> Tile {
        self.sectors
            .get(&spot.sector())
            .map_or(Tile::Hidden, |sector| sector.tile(spot))
    }

    /// What one or two of a sector's own numbers prove about its cells.
    pub fn certain(&self, id: SectorId) -> Vec<(Claim, Spot)> {
        let block = BTreeMap::from_iter(
            id.neighbors()
                .chain([id])
                .filter_map(|it| Some((it, self.sectors.get(&it)?))),
        );
        let tile = |spot: Spot| {
            block
                .get(&spot.sector())
                .map_or(Tile::Hidden, |sector| sector.tile(spot))
        };
        let clue = |spot: Spot| {
            let Tile::Open(number @ 1..) = tile(spot) else {
                return None;
            };
            let hidden =
                BTreeSet::from_iter(spot.neighbors().filter(|&near| tile(near) == Tile::Hidden));
            let known = || {
                spot.neighbors()
                    .filter(|&near| matches!(tile(near), Tile::Flag | Tile::Exploded))
                    .count()
            };
            (!hidden.is_empty()).then(|| (spot, hidden, i32::from(number) - known() as i32))
        };
        let (mut clues, mut moves) = (Vec::from_iter(id.spots().filter_map(clue)), BTreeMap::new());
        clues.push((id.centre(), BTreeSet::new(), 0));
        for (here, cells, need) in &clues {
            for (_, others, other_need) in clues.iter().filter(|(there, others, _)| {
                others.is_empty() || cells.is_empty() || there.distance(*here) <= 4
            }) {
                if need - other_need == cells.difference(others).count() as i32 {
                    moves.extend(cells.difference(others).map(|&spot| (spot, Claim::Flag)));
                    moves.extend(others.difference(cells).map(|&spot| (spot, Claim::Open)));
                }
            }
        }
        moves
            .into_iter()
            .filter(|(spot, _)| spot.sector() == id)
            .map(|(spot, claim)| (claim, spot))
            .collect()
    }

    pub fn clear(&mut self, digger: u64, id: SectorId) {
        while self.sectors[&id].safe_left() > 0 {
            let moves = self.certain(id);
            assert!(!moves.is_empty(), "{id:?} needs a guess");
            assert!(
                !self
                    .dig(digger, &moves)
                    .outcomes
                    .contains(&world::Outcome::Mistake)
            );
        }
    }
}
