//! The world's messages as the values of `sweepers_game::world`, and the [`Terrain`] that folds its feed.

use std::collections::HashMap;

use sweepers_game::Tile;
use sweepers_game::world::{self, Claim, Outcome, SIDE, SectorId, Spot};

use crate::pb;

const AREA: usize = world::AREA as usize;

impl pb::Window {
    /// The smallest that holds both sectors.
    pub fn between(one: SectorId, other: SectorId) -> Self {
        let side = |a: i32, b: i32| a.abs_diff(b).saturating_add(1);
        Self {
            x: one.x.min(other.x),
            y: one.y.min(other.y),
            width: side(one.x, other.x),
            height: side(one.y, other.y),
        }
    }

    /// How many sectors it has.
    pub fn area(&self) -> u64 {
        u64::from(self.width) * u64::from(self.height)
    }

    /// Whether a sector is one of them.
    pub fn contains(&self, id: SectorId) -> bool {
        let spans = |first: i32, count: u32, at: i32| at >= first && at.abs_diff(first) < count;
        spans(self.x, self.width, id.x) && spans(self.y, self.height, id.y)
    }

    /// Whether all of another window is inside it.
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

    /// Those that are on the board, in reading order.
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
    /// Where they last dug.
    pub fn spot(&self) -> Spot {
        Spot {
            x: self.x,
            y: self.y,
        }
        .clamped()
    }
}

impl pb::SectorSummary {
    /// Which sector it is.
    pub fn id(&self) -> SectorId {
        SectorId {
            x: self.x,
            y: self.y,
        }
    }
}

impl From<(Claim, Spot)> for pb::DigMove {
    fn from((claim, Spot { x, y }): (Claim, Spot)) -> Self {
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

impl From<Outcome> for pb::DigOutcome {
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Unchanged => Self::Unchanged,
            Outcome::Right => Self::Right,
            Outcome::Mistake => Self::Mistake,
            Outcome::OutOfReach => Self::OutOfReach,
        }
    }
}

/// What one message of a feed has done to a sector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TerrainEvent {
    /// It was not known before. In any message but a feed's first, it has just woken.
    Appeared(SectorId),
    /// Its last safe cell has opened. It is credited to the digger with this id.
    Cleared(SectorId, u64),
}

/// The awake sectors that feeds have shown. Whatever is malformed in a message is left out.
#[derive(Clone, Default)]
pub struct Terrain(HashMap<SectorId, Box<[Tile; AREA]>>);

fn place((x, y): (i32, i32)) -> usize {
    (y * SIDE + x) as usize
}

impl Terrain {
    /// Folds one message of the feed of `window`.
    pub fn apply(
        &mut self,
        window: pb::Window,
        message: &pb::WatchWorldResponse,
    ) -> Vec<TerrainEvent> {
        let mut events = Vec::new();
        for sector in &message.sectors {
            let id = SectorId {
                x: sector.x,
                y: sector.y,
            };
            let tiles = Vec::from_iter(
                sector
                    .rows
                    .iter()
                    .flat_map(|row| row.chars())
                    .filter_map(Tile::from_char),
            );
            if let (true, Ok(tiles)) = (id.exists() && window.contains(id), tiles.try_into())
                && self.0.insert(id, tiles).is_none()
            {
                events.push(TerrainEvent::Appeared(id));
            }
        }
        for change in &message.changes {
            let id = SectorId {
                x: change.x,
                y: change.y,
            };
            let Some(tiles) = self.0.get_mut(&id) else {
                continue;
            };
            for run in change.cells.iter().filter(|run| run.y < SIDE as u32) {
                for (x, tile) in
                    (run.x..SIDE as u32).zip(run.cells.chars().map_while(Tile::from_char))
                {
                    tiles[place((x as i32, run.y as i32))] = tile;
                }
            }
            events.extend(
                (change.credited_id != 0).then_some(TerrainEvent::Cleared(id, change.credited_id)),
            );
        }
        events
    }

    /// The sectors that it has, in no order.
    pub fn sectors(&self) -> impl Iterator<Item = SectorId> {
        self.0.keys().copied()
    }

    /// `None` in a sector that sleeps, or that no feed has shown.
    pub fn tile(&self, spot: Spot) -> Option<Tile> {
        self.0
            .get(&spot.sector())
            .map(|tiles| tiles[place(spot.within())])
    }

    /// How many of a sector's cells are hidden, which is 0 once it is cleared.
    pub fn hidden_in(&self, id: SectorId) -> Option<usize> {
        self.0
            .get(&id)
            .map(|tiles| tiles.iter().filter(|&&tile| tile == Tile::Hidden).count())
    }

    /// The moves that a sector's own numbers prove right. Unless it is cleared, there is one.
    pub fn certain_moves(&self, id: SectorId) -> Vec<(Claim, Spot)> {
        let (safe, mines) = world::deduce(id, |spot| self.tile(spot).unwrap_or(Tile::Hidden));
        let flags = mines.into_iter().map(|spot| (Claim::Flag, spot));
        flags
            .chain(safe.into_iter().map(|spot| (Claim::Open, spot)))
            .collect()
    }
}
