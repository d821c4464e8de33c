//! The rules of digging.

use std::collections::{BTreeMap, BTreeSet};

use super::place::{SIDE, SectorId, Spot};
use super::sector::{DiggerId, Sector};
use crate::{Millis, Tile};

/// The points that a mistake costs.
pub const MISTAKE_COST: u32 = 25;
/// How long a mistake stops its digger.
pub const FREEZE_MS: Millis = 3_000;

/// What a move says about a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Claim {
    /// It is safe.
    Open,
    /// It is a mine.
    Flag,
    /// It is a number that has all of its mines, so what is hidden around it is safe.
    Chord,
}

/// What a move came to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// The cell is not hidden, or the chord does not match.
    Unchanged,
    /// The claim was right.
    Right,
    /// It was wrong, and the cell shows what it is.
    Mistake,
    /// The cell's sector sleeps, or the cell touches no open one.
    OutOfReach,
}

/// What the caller has at hand of a sector.
#[derive(Clone, Copy)]
pub enum Page<'a> {
    /// Nothing; it must be looked up.
    Missing,
    /// It has never been dealt.
    Untouched,
    /// Asleep or awake.
    Dealt(&'a Sector),
}

/// The sectors without which some moves cannot be played. Once they are at hand, others may follow.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lack {
    /// To be looked up.
    pub unknown: BTreeSet<SectorId>,
    /// To be looked up, and dealt if they never were.
    pub undealt: BTreeSet<SectorId>,
}

/// What some moves have done.
#[derive(Debug, Default)]
pub struct Dug {
    /// One for each that was played. Only the last can be a mistake.
    pub outcomes: Vec<Outcome>,
    /// What the right ones have scored.
    pub points: u32,
    /// The changed sectors, and the sleeping ones that a number now depends on. All must be stored.
    pub sectors: BTreeMap<SectorId, Sector>,
}

impl Dug {
    /// A `score`, after these moves.
    pub fn add_to(&self, score: u64) -> u64 {
        let cost = if self.outcomes.last() == Some(&Outcome::Mistake) {
            MISTAKE_COST
        } else {
            0
        };
        score
            .saturating_add(self.points.into())
            .saturating_sub(cost.into())
    }
}

/// Wakes the first sector, unless it is awake.
pub fn begin<'a>(pages: &'a dyn Fn(SectorId) -> Page<'a>) -> Result<Dug, Lack> {
    let mut draft = Draft::new(pages);
    draft.wake(SectorId::default());
    draft.finish()
}

/// Plays moves in order, up to the first mistake.
pub fn dig<'a>(
    pages: &'a dyn Fn(SectorId) -> Page<'a>,
    digger: DiggerId,
    moves: &[(Claim, Spot)],
) -> Result<Dug, Lack> {
    let mut draft = Draft::new(pages);
    for &(claim, spot) in moves {
        let outcome = draft.play(digger, claim, spot);
        draft.dug.outcomes.push(outcome);
        if outcome == Outcome::Mistake {
            break;
        }
    }
    draft.finish()
}

/// Changes that count only if nothing was lacking. What is missing passes for asleep meanwhile, so that one
/// try finds as much of it as it can.
struct Draft<'a> {
    pages: &'a dyn Fn(SectorId) -> Page<'a>,
    dug: Dug,
    lack: Lack,
    /// Sectors that have become half open, and whose neighbours are still to wake.
    spreading: Vec<SectorId>,
}

impl<'a> Draft<'a> {
    fn new(pages: &'a dyn Fn(SectorId) -> Page<'a>) -> Self {
        Self {
            pages,
            dug: Dug::default(),
            lack: Lack::default(),
            spreading: Vec::new(),
        }
    }

    fn finish(mut self) -> Result<Dug, Lack> {
        self.dug.sectors.values_mut().for_each(Sector::settle);
        if self.lack == Lack::default() {
            Ok(self.dug)
        } else {
            Err(self.lack)
        }
    }

    fn sector(&mut self, id: SectorId) -> Option<&Sector> {
        match (self.dug.sectors.get(&id), (self.pages)(id)) {
            (Some(sector), _) | (None, Page::Dealt(sector)) => return Some(sector),
            (None, Page::Missing) if id.exists() => _ = self.lack.unknown.insert(id),
            _ => {}
        }
        None
    }

    fn sector_mut(&mut self, id: SectorId) -> Option<&mut Sector> {
        let Page::Dealt(stored) = (self.pages)(id) else {
            return None;
        };
        Some(self.dug.sectors.entry(id).or_insert_with(|| stored.clone()))
    }

    /// `None` in a sector that sleeps.
    fn tile(&mut self, spot: Spot) -> Option<Tile> {
        self.sector(spot.sector())
            .filter(|sector| sector.is_awake())
            .map(|sector| sector.tile(spot))
    }

    fn touches(&mut self, spot: Spot, is_wanted: fn(Tile) -> bool) -> bool {
        spot.neighbors()
            .any(|near| self.tile(near).is_some_and(is_wanted))
    }

    fn play(&mut self, digger: DiggerId, claim: Claim, spot: Spot) -> Outcome {
        let outcome = match (self.tile(spot), claim) {
            (None, _) => Outcome::OutOfReach,
            (Some(Tile::Hidden), _) if !self.touches(spot, Tile::is_open) => Outcome::OutOfReach,
            (Some(Tile::Hidden), Claim::Open | Claim::Flag) => {
                self.check(digger, spot, claim == Claim::Flag)
            }
            (Some(Tile::Open(number)), Claim::Chord) => self.chord(digger, spot, number),
            _ => Outcome::Unchanged,
        };
        while let Some(id) = self.spreading.pop() {
            id.beside().for_each(|other| self.wake(other));
        }
        // A later move of the same call must find a cleared sector's mines shown.
        if outcome == Outcome::Right {
            self.dug.sectors.values_mut().for_each(Sector::settle);
        }
        outcome
    }

    fn check(&mut self, digger: DiggerId, spot: Spot, claims_a_mine: bool) -> Outcome {
        let Some(sector) = self.sector_mut(spot.sector()) else {
            return Outcome::OutOfReach;
        };
        let is_right = sector.is_mine(spot) == claims_a_mine;
        sector.award(digger, if is_right { 1 } else { -(MISTAKE_COST as i32) });
        match (sector.is_mine(spot), is_right) {
            (true, true) => sector.show(spot),
            (true, false) => sector.explode(spot),
            (false, _) => self.flood(vec![spot]),
        }
        self.dug.points += u32::from(is_right);
        if is_right {
            Outcome::Right
        } else {
            Outcome::Mistake
        }
    }

    /// No flag is ever false, so a chord cannot go wrong.
    fn chord(&mut self, digger: DiggerId, spot: Spot, number: u8) -> Outcome {
        let around = Vec::from_iter(spot.neighbors().map(|near| (near, self.tile(near))));
        let known = around
            .iter()
            .filter(|(_, tile)| matches!(tile, Some(Tile::Flag | Tile::Exploded)))
            .count();
        let hidden = Vec::from_iter(
            around
                .iter()
                .filter(|(_, tile)| *tile == Some(Tile::Hidden))
                .map(|&(near, _)| near),
        );
        if known != usize::from(number) || hidden.is_empty() {
            return Outcome::Unchanged;
        }
        for near in &hidden {
            self.sector_mut(near.sector())
                .into_iter()
                .for_each(|sector| sector.award(digger, 1));
        }
        self.dug.points += hidden.len() as u32;
        self.flood(hidden);
        Outcome::Right
    }

    /// Opens safe cells, and goes on from zeros into every sector that is awake.
    fn flood(&mut self, mut spots: Vec<Spot>) {
        while let Some(spot) = spots.pop() {
            if self.tile(spot) != Some(Tile::Hidden) {
                continue;
            }
            let Some(sector) = self.sector_mut(spot.sector()) else {
                continue;
            };
            let was_half_open = sector.is_half_open();
            sector.show(spot);
            if sector.tile(spot) == Tile::Open(0) {
                spots.extend(spot.neighbors());
            }
            if sector.is_half_open() && !was_half_open {
                self.spreading.push(spot.sector());
            }
        }
    }

    fn wake(&mut self, id: SectorId) {
        if self.sector(id).is_some_and(Sector::is_awake) {
            return;
        }
        let block = id.neighbors().chain([id]);
        let undealt = Vec::from_iter(
            block
                .clone()
                .filter(|&it| !matches!((self.pages)(it), Page::Dealt(_))),
        );
        if !undealt.is_empty() {
            return self.lack.undealt.extend(undealt);
        }
        for other in block {
            // It is stored from now on, so that no later generator can change a number.
            if self.sector(other).is_some_and(|sector| !sector.is_awake()) {
                self.sector_mut(other);
            }
        }
        let ring = |first: i32, last: i32| {
            let square = (first..=last).flat_map(move |y| (first..=last).map(move |x| (x, y)));
            square.filter(move |(x, y)| [first, last].contains(x) || [first, last].contains(y))
        };
        let spot = |(x, y)| id.corner().offset(x, y);
        let mines = Vec::from_iter(ring(-1, SIDE).filter(|&at| {
            self.sector(spot(at).sector())
                .is_some_and(|it| it.is_mine(spot(at)))
        }));
        let mut first = Vec::from_iter(
            ring(0, SIDE - 1)
                .map(spot)
                .filter(|&edge| self.touches(edge, |tile| tile == Tile::Open(0))),
        );
        if let Some(sector) = self.sector_mut(id) {
            sector.wake(mines);
            first.push(spot(sector.start()));
        }
        self.flood(first);
    }
}
