//! Sectors as feeds carry them.

use sweepers_api::pb;
use sweepers_game::world::{SIDE, Sector, SectorId, Spot};

fn cell(sector: &Sector, x: i32, y: i32) -> char {
    sector.tile(Spot { x, y }).to_char()
}

pub(super) fn whole(id: SectorId, sector: &Sector) -> pb::Sector {
    let rows = (0..SIDE)
        .map(|y| (0..SIDE).map(|x| cell(sector, x, y)).collect())
        .collect();
    pb::Sector {
        x: id.x,
        y: id.y,
        version: sector.version(),
        rows,
    }
}

/// What takes a watcher from an `earlier` state of an awake sector to this one.
pub(super) fn news(id: SectorId, earlier: &Sector, sector: &Sector) -> pb::WatchWorldResponse {
    if !earlier.is_awake() {
        return pb::WatchWorldResponse {
            sectors: vec![whole(id, sector)],
            ..Default::default()
        };
    }
    let mut cells = Vec::<pb::SectorRun>::new();
    for (x, y) in sector.shown_since(earlier) {
        match cells.last_mut() {
            Some(run) if run.y == y as u32 && run.x as usize + run.cells.len() == x as usize => {
                run.cells.push(cell(sector, x, y))
            }
            _ => cells.push(pb::SectorRun {
                x: x as u32,
                y: y as u32,
                cells: cell(sector, x, y).into(),
            }),
        }
    }
    let credited_id = sector.credited_to().unwrap_or(0);
    let change = pb::SectorChange {
        x: id.x,
        y: id.y,
        version: sector.version(),
        cells,
        credited_id,
    };
    pb::WatchWorldResponse {
        changes: vec![change],
        ..Default::default()
    }
}
