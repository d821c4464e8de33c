//! The rules for moves in the world.
//!
//! Every move is a claim about a cell, and is checked at once. A right claim scores, and a wrong one
//! costs points and reveals the cell. So every flag in the world is on a mine.
//!
//! A move can reach sectors that the caller has not loaded, through a flood or by waking a sector. It
//! then changes nothing and names those sectors, and the caller plays it again once it has them.

use std::collections::{BTreeMap, BTreeSet};

use super::coordinates::{SIDE, SectorId, WorldCell};
use super::sector::{Mover, Sector};
use crate::{Millis, Tile};

/// The points that a mistake costs.
pub const MISTAKE_COST: u32 = 25;
/// How long a digger must wait after a mistake.
pub const FREEZE_MS: Millis = 3_000;

/// What a move says about a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Claim {
    /// The cell is safe.
    Open,
    /// The cell is a mine.
    Flag,
    /// The cell is a number whose mines are all known, so its hidden neighbours are safe.
    Chord,
}

/// The result of one move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClaimOutcome {
    /// Nothing happened, because the cell is not hidden or the chord does not match its number.
    Unchanged,
    /// The claim was right.
    Right,
    /// The claim was wrong, and the cell has been revealed.
    Mistake,
    /// The cell's sector is asleep, or the cell touches no open cell.
    OutOfReach,
}

/// The caller's answer when it is asked for a sector.
#[derive(Clone, Copy)]
pub enum SectorLookup<'a> {
    /// The caller has not loaded the sector, and does not know whether it has been dealt.
    Missing,
    /// The sector has never been dealt.
    Untouched,
    /// The sector, which may be asleep or awake.
    Dealt(&'a Sector),
}

/// The sectors that the caller must supply before some moves can be played. The next try may then
/// ask for more.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MissingSectors {
    /// These must be loaded, if they have been dealt.
    pub unknown: BTreeSet<SectorId>,
    /// These must be loaded, and dealt if they never have been.
    pub undealt: BTreeSet<SectorId>,
}

/// The result of playing some moves.
#[derive(Debug, Default)]
pub struct DigResult {
    /// The outcome of each move that was played. Only the last can be a mistake.
    pub outcomes: Vec<ClaimOutcome>,
    /// The points that the right moves have scored.
    pub points: u32,
    /// The sectors that changed, and the sleeping ones that a number now depends on. The caller must
    /// store all of them.
    pub sectors: BTreeMap<SectorId, Sector>,
}

impl DigResult {
    /// A digger's new score, if it was `score` before these moves.
    pub fn score_after(&self, score: u64) -> u64 {
        let score = score.saturating_add(self.points.into());
        if self.outcomes.last() == Some(&ClaimOutcome::Mistake) {
            score.saturating_sub(MISTAKE_COST.into())
        } else {
            score
        }
    }
}

/// Starts a world by waking the sector at its origin, unless that is awake already.
pub fn begin<'a>(
    lookup: &'a dyn Fn(SectorId) -> SectorLookup<'a>,
) -> Result<DigResult, MissingSectors> {
    let mut transaction = DigTransaction::new(lookup);
    transaction.wake(SectorId::default());
    transaction.finish()
}

/// Plays `moves` in order, and stops after the first mistake.
pub fn dig<'a>(
    lookup: &'a dyn Fn(SectorId) -> SectorLookup<'a>,
    digger: Mover,
    moves: &[(Claim, WorldCell)],
) -> Result<DigResult, MissingSectors> {
    let mut transaction = DigTransaction::new(lookup);
    for &(claim, cell) in moves {
        let outcome = transaction.play(digger, claim, cell);
        transaction.result.outcomes.push(outcome);
        if outcome == ClaimOutcome::Mistake {
            break;
        }
    }
    transaction.finish()
}

/// Plays moves on copies of the sectors. The changes count only if no sector turns out to be missing.
///
/// A missing sector is treated as asleep and play goes on, so that one try discovers as many missing
/// sectors as it can.
struct DigTransaction<'a> {
    lookup: &'a dyn Fn(SectorId) -> SectorLookup<'a>,
    result: DigResult,
    missing: MissingSectors,
    /// Sectors that have just become half open, and whose neighbours have yet to be woken.
    newly_half_open: Vec<SectorId>,
}

impl<'a> DigTransaction<'a> {
    fn new(lookup: &'a dyn Fn(SectorId) -> SectorLookup<'a>) -> Self {
        Self {
            lookup,
            result: DigResult::default(),
            missing: MissingSectors::default(),
            newly_half_open: Vec::new(),
        }
    }

    fn finish(mut self) -> Result<DigResult, MissingSectors> {
        self.finish_cleared_sectors();
        if self.missing.unknown.is_empty() && self.missing.undealt.is_empty() {
            Ok(self.result)
        } else {
            Err(self.missing)
        }
    }

    fn finish_cleared_sectors(&mut self) {
        for sector in self.result.sectors.values_mut() {
            sector.finish_if_cleared();
        }
    }

    /// A sector, with the changes so far. If the caller has not loaded it, it is noted as missing.
    fn sector(&mut self, id: SectorId) -> Option<&Sector> {
        if let Some(changed) = self.result.sectors.get(&id) {
            return Some(changed);
        }
        match (self.lookup)(id) {
            SectorLookup::Dealt(sector) => Some(sector),
            SectorLookup::Untouched => None,
            SectorLookup::Missing => {
                if id.exists() {
                    self.missing.unknown.insert(id);
                }
                None
            }
        }
    }

    /// Copies a sector into the result, unless it is there already, and returns that copy.
    fn sector_mut(&mut self, id: SectorId) -> Option<&mut Sector> {
        let SectorLookup::Dealt(stored) = (self.lookup)(id) else {
            return None;
        };
        Some(
            self.result
                .sectors
                .entry(id)
                .or_insert_with(|| stored.clone()),
        )
    }

    /// What a cell shows, or `None` if its sector is not awake.
    fn tile(&mut self, cell: WorldCell) -> Option<Tile> {
        let sector = self.sector(cell.sector())?;
        sector.is_awake().then(|| sector.tile(cell))
    }

    fn has_neighbor(&mut self, cell: WorldCell, is_wanted: fn(Tile) -> bool) -> bool {
        cell.neighbors()
            .any(|neighbor| self.tile(neighbor).is_some_and(is_wanted))
    }

    fn play(&mut self, digger: Mover, claim: Claim, cell: WorldCell) -> ClaimOutcome {
        let outcome = match (self.tile(cell), claim) {
            (None, _) => ClaimOutcome::OutOfReach,
            (Some(Tile::Hidden), _) if !self.has_neighbor(cell, Tile::is_open) => {
                ClaimOutcome::OutOfReach
            }
            (Some(Tile::Hidden), Claim::Open | Claim::Flag) => {
                self.open_or_flag(digger, claim, cell)
            }
            (Some(Tile::Open(number)), Claim::Chord) => self.chord(digger, cell, number),
            _ => ClaimOutcome::Unchanged,
        };
        while let Some(id) = self.newly_half_open.pop() {
            for neighbor in id.beside() {
                self.wake(neighbor);
            }
        }
        // If this move cleared a sector, the next move must already see that sector's mines.
        if outcome == ClaimOutcome::Right {
            self.finish_cleared_sectors();
        }
        outcome
    }

    /// Checks a claim about a hidden cell. The cell is revealed whether the claim is right or not.
    fn open_or_flag(&mut self, digger: Mover, claim: Claim, cell: WorldCell) -> ClaimOutcome {
        let Some(sector) = self.sector_mut(cell.sector()) else {
            return ClaimOutcome::OutOfReach;
        };
        let is_mine = sector.is_mine(cell);
        let is_right = is_mine == (claim == Claim::Flag);
        sector.award(digger, if is_right { 1 } else { -(MISTAKE_COST as i32) });
        if !is_mine {
            self.flood(vec![cell]);
        } else if is_right {
            sector.reveal(cell);
        } else {
            sector.explode(cell);
        }
        if is_right {
            self.result.points += 1;
            ClaimOutcome::Right
        } else {
            ClaimOutcome::Mistake
        }
    }

    /// Opens the hidden neighbours of a number whose mines are all known. Flags are always right, so
    /// a chord is never a mistake.
    fn chord(&mut self, digger: Mover, cell: WorldCell, number: u8) -> ClaimOutcome {
        let mut known_mines = 0;
        let mut hidden = Vec::new();
        for neighbor in cell.neighbors() {
            match self.tile(neighbor) {
                Some(Tile::Flag | Tile::Exploded) => known_mines += 1,
                Some(Tile::Hidden) => hidden.push(neighbor),
                _ => {}
            }
        }
        if known_mines != number || hidden.is_empty() {
            return ClaimOutcome::Unchanged;
        }
        for neighbor in &hidden {
            if let Some(sector) = self.sector_mut(neighbor.sector()) {
                sector.award(digger, 1);
            }
        }
        self.result.points += hidden.len() as u32;
        self.flood(hidden);
        ClaimOutcome::Right
    }

    /// Opens safe cells and the neighbours of every zero among them, across all awake sectors.
    fn flood(&mut self, mut to_open: Vec<WorldCell>) {
        while let Some(cell) = to_open.pop() {
            if self.tile(cell) != Some(Tile::Hidden) {
                continue;
            }
            let Some(sector) = self.sector_mut(cell.sector()) else {
                continue;
            };
            let was_half_open = sector.is_half_open();
            sector.reveal(cell);
            if sector.tile(cell) == Tile::Open(0) {
                to_open.extend(cell.neighbors());
            }
            if sector.is_half_open() && !was_half_open {
                self.newly_half_open.push(cell.sector());
            }
        }
    }

    /// Wakes a sector and opens its starting area, unless it is awake already.
    fn wake(&mut self, id: SectorId) {
        if self.sector(id).is_some_and(Sector::is_awake) {
            return;
        }
        // The numbers along the sector's edge depend on the mines of all its neighbours.
        let needed = id.neighbors().chain([id]);
        let undealt: Vec<_> = needed
            .clone()
            .filter(|&other| !matches!((self.lookup)(other), SectorLookup::Dealt(_)))
            .collect();
        if !undealt.is_empty() {
            self.missing.undealt.extend(undealt);
            return;
        }
        for other in needed {
            // Sleeping neighbours go into the result unchanged, so that they are stored. Otherwise a
            // later version of the generator could change a number that players have seen.
            if self.sector(other).is_some_and(|sector| !sector.is_awake()) {
                self.sector_mut(other);
            }
        }

        let cell_at = |(x, y)| id.corner().offset(x, y);
        let margin_mines: Vec<_> = square_outline(-1, SIDE)
            .filter(|&xy| self.is_mine(cell_at(xy)))
            .collect();
        // Floods in the neighbouring sectors stopped at this sector's edge, and now go on.
        let mut to_open: Vec<_> = square_outline(0, SIDE - 1)
            .map(cell_at)
            .filter(|&cell| self.has_neighbor(cell, |tile| tile == Tile::Open(0)))
            .collect();
        if let Some(sector) = self.sector_mut(id) {
            sector.wake(margin_mines);
            to_open.push(cell_at(sector.start()));
        }
        self.flood(to_open);
    }

    fn is_mine(&mut self, cell: WorldCell) -> bool {
        self.sector(cell.sector())
            .is_some_and(|sector| sector.is_mine(cell))
    }
}

/// The outline of the square whose columns and rows run from `first` to `last`, in reading order.
fn square_outline(first: i32, last: i32) -> impl Iterator<Item = (i32, i32)> {
    (first..=last)
        .flat_map(move |y| (first..=last).map(move |x| (x, y)))
        .filter(move |&(x, y)| x == first || x == last || y == first || y == last)
}
