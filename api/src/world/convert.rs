//! Converts between the world's protobuf types and the types of `sweepers_game::world`.

use sweepers_game::world::{Claim, ClaimOutcome, SectorId, WorldCell};

use crate::pb;

impl pb::Window {
    /// Returns the smallest window that holds both sectors.
    pub fn between(one: SectorId, other: SectorId) -> Self {
        let side = |a: i32, b: i32| a.abs_diff(b).saturating_add(1);
        Self {
            x: one.x.min(other.x),
            y: one.y.min(other.y),
            width: side(one.x, other.x),
            height: side(one.y, other.y),
        }
    }

    /// The number of sectors in the window.
    pub fn area(&self) -> u64 {
        u64::from(self.width) * u64::from(self.height)
    }

    /// Whether a sector is inside the window.
    pub fn contains(&self, id: SectorId) -> bool {
        let spans = |first: i32, count: u32, at: i32| at >= first && at.abs_diff(first) < count;
        spans(self.x, self.width, id.x) && spans(self.y, self.height, id.y)
    }

    /// Whether all of another window is inside this one.
    pub fn encloses(&self, other: Self) -> bool {
        let first = SectorId {
            x: other.x,
            y: other.y,
        };
        let last = first.offset(
            other.width.saturating_sub(1) as i32,
            other.height.saturating_sub(1) as i32,
        );
        self.contains(first) && self.contains(last)
    }

    /// The window's sectors, row by row. Those beyond the edge of the world are left out.
    pub fn sectors(self) -> impl Iterator<Item = SectorId> + Clone {
        let at = move |dx, dy| SectorId {
            x: self.x.saturating_add_unsigned(dx),
            y: self.y.saturating_add_unsigned(dy),
        };
        (0..self.height)
            .flat_map(move |dy| (0..self.width).map(move |dx| at(dx, dy)))
            .filter(|id| id.exists())
    }
}

impl pb::Digger {
    /// The cell where this player last dug.
    pub fn cell(&self) -> WorldCell {
        WorldCell {
            x: self.x,
            y: self.y,
        }
        .clamped()
    }
}

impl pb::SectorSummary {
    /// The id of the sector that this summary describes.
    pub fn id(&self) -> SectorId {
        SectorId {
            x: self.x,
            y: self.y,
        }
    }
}

impl From<(Claim, WorldCell)> for pb::DigMove {
    fn from((claim, WorldCell { x, y }): (Claim, WorldCell)) -> Self {
        let kind = match claim {
            Claim::Open => pb::DigKind::Open,
            Claim::Flag => pb::DigKind::Flag,
            Claim::Chord => pb::DigKind::Chord,
        };
        Self {
            kind: kind.into(),
            x,
            y,
        }
    }
}

impl From<ClaimOutcome> for pb::DigOutcome {
    fn from(outcome: ClaimOutcome) -> Self {
        match outcome {
            ClaimOutcome::Unchanged => Self::Unchanged,
            ClaimOutcome::Right => Self::Right,
            ClaimOutcome::Mistake => Self::Mistake,
            ClaimOutcome::OutOfReach => Self::OutOfReach,
        }
    }
}

impl From<WorldCell> for pb::Place {
    fn from(WorldCell { x, y }: WorldCell) -> Self {
        Self { x, y }
    }
}

impl From<pb::Place> for WorldCell {
    fn from(pb::Place { x, y }: pb::Place) -> Self {
        Self { x, y }
    }
}
