//! A whole world in memory, with a simple deducer that shares no code with the world's generator.
//!
//! The benchmarks include this file by its path.

use std::collections::{BTreeMap, BTreeSet};

use sweepers_game::Tile;
use sweepers_game::world::{
    self, Claim, ClaimOutcome, DigResult, MissingSectors, Sector, SectorId, SectorLookup,
    WorldCell, WorldSecret,
};

/// The one digger that is a bot.
pub const BOT: u64 = 99;

/// Two numbers that share a neighbour are at most this many steps apart along rows and columns.
const MAX_OVERLAP_DISTANCE: u64 = 4;

/// A world that deals its sectors as they are needed, and keeps them all.
pub struct InMemoryWorld {
    secret: WorldSecret,
    pub sectors: BTreeMap<SectorId, Sector>,
}

impl InMemoryWorld {
    /// A new world, in which the sector at the origin is awake.
    pub fn new(seed: u8) -> Self {
        let mut field = Self {
            secret: WorldSecret([seed; 32]),
            sectors: BTreeMap::new(),
        };
        field.apply(|lookup| world::begin(lookup));
        field
    }

    /// Runs `change`, deals the sectors that it asks for until it succeeds, and keeps the result.
    fn apply(
        &mut self,
        change: impl for<'a> Fn(
            &'a dyn Fn(SectorId) -> SectorLookup<'a>,
        ) -> Result<DigResult, MissingSectors>,
    ) -> DigResult {
        loop {
            match change(&|id| {
                self.sectors
                    .get(&id)
                    .map_or(SectorLookup::Untouched, SectorLookup::Dealt)
            }) {
                Ok(result) => {
                    self.sectors.extend(result.sectors.clone());
                    return result;
                }
                Err(missing) => {
                    for id in missing.undealt {
                        self.sectors.insert(id, self.secret.deal(id).unwrap());
                    }
                }
            }
        }
    }

    pub fn dig(&mut self, digger: u64, moves: &[(Claim, WorldCell)]) -> DigResult {
        let mover = world::Mover {
            id: digger,
            is_bot: digger == BOT,
        };
        self.apply(|lookup| world::dig(lookup, mover, moves))
    }

    pub fn is_awake(&self, id: SectorId) -> bool {
        self.sectors.get(&id).is_some_and(Sector::is_awake)
    }

    pub fn tile(&self, cell: WorldCell) -> Tile {
        self.sectors
            .get(&cell.sector())
            .map_or(Tile::Hidden, |sector| sector.tile(cell))
    }

    /// The moves in a sector that one or two of its own numbers prove to be right.
    pub fn certain(&self, id: SectorId) -> Vec<(Claim, WorldCell)> {
        let mut constraints = self.constraints(id);
        // Pairing a number with this empty constraint finds what the number proves by itself.
        constraints.push(NumberConstraint {
            cell: id.centre(),
            hidden: BTreeSet::new(),
            mines_needed: 0,
        });
        let mut claims = BTreeMap::new();
        for a in &constraints {
            for b in constraints.iter().filter(|b| a.is_worth_pairing_with(b)) {
                // If `a` needs as many more mines than `b` as it has cells to itself, then those are
                // mines, and the cells that `b` has to itself are safe.
                let only_a = a.hidden.difference(&b.hidden);
                if a.mines_needed - b.mines_needed == only_a.clone().count() as i32 {
                    let only_b = b.hidden.difference(&a.hidden);
                    claims.extend(only_a.map(|&cell| (cell, Claim::Flag)));
                    claims.extend(only_b.map(|&cell| (cell, Claim::Open)));
                }
            }
        }
        claims
            .into_iter()
            .filter(|(cell, _)| cell.sector() == id)
            .map(|(cell, claim)| (claim, cell))
            .collect()
    }

    /// The numbers in a sector, other than zeros, that have hidden neighbours.
    fn constraints(&self, id: SectorId) -> Vec<NumberConstraint> {
        // Looking cells up among nine sectors is faster than among all of them.
        let nearby: BTreeMap<_, _> = id
            .neighbors()
            .chain([id])
            .filter_map(|other| Some((other, self.sectors.get(&other)?)))
            .collect();
        let tile = |cell: WorldCell| {
            nearby
                .get(&cell.sector())
                .map_or(Tile::Hidden, |sector| sector.tile(cell))
        };
        let mut constraints = Vec::new();
        for cell in id.cells() {
            let Tile::Open(number @ 1..) = tile(cell) else {
                continue;
            };
            let mut hidden = BTreeSet::new();
            let mut mines_needed = i32::from(number);
            for neighbor in cell.neighbors() {
                match tile(neighbor) {
                    Tile::Hidden => _ = hidden.insert(neighbor),
                    Tile::Flag | Tile::Exploded => mines_needed -= 1,
                    _ => {}
                }
            }
            if !hidden.is_empty() {
                constraints.push(NumberConstraint {
                    cell,
                    hidden,
                    mines_needed,
                });
            }
        }
        constraints
    }

    /// Clears a sector by deduction alone. Panics if that takes a guess or makes a mistake.
    pub fn clear(&mut self, digger: u64, id: SectorId) {
        while self.sectors[&id].safe_left() > 0 {
            let moves = self.certain(id);
            assert!(!moves.is_empty(), "{id:?} needs a guess");
            let result = self.dig(digger, &moves);
            assert!(!result.outcomes.contains(&ClaimOutcome::Mistake));
        }
    }
}

/// The number at `cell` says that `mines_needed` of the `hidden` cells are mines.
struct NumberConstraint {
    cell: WorldCell,
    hidden: BTreeSet<WorldCell>,
    mines_needed: i32,
}

impl NumberConstraint {
    fn is_worth_pairing_with(&self, other: &Self) -> bool {
        self.hidden.is_empty()
            || other.hidden.is_empty()
            || self.cell.distance(other.cell) <= MAX_OVERLAP_DISTANCE
    }
}
