//! Builds the protobuf messages in which feeds carry sectors and their changes.

use sweepers_api::pb;
use sweepers_game::world::{SIDE, Sector, SectorId, WorldCell};

fn cell_char(sector: &Sector, x: i32, y: i32) -> char {
    sector.tile(WorldCell { x, y }).to_char()
}

pub(super) fn whole_sector(id: SectorId, sector: &Sector) -> pb::Sector {
    let row = |y| (0..SIDE).map(|x| cell_char(sector, x, y)).collect();
    pb::Sector {
        x: id.x,
        y: id.y,
        version: sector.version(),
        rows: (0..SIDE).map(row).collect(),
    }
}

/// The message that brings a watcher from the state `before` to `sector`, which must be awake.
pub(super) fn sector_update(
    id: SectorId,
    before: &Sector,
    sector: &Sector,
) -> pb::WatchWorldResponse {
    let mut update = pb::WatchWorldResponse::default();
    if before.is_awake() {
        update.changes.push(pb::SectorChange {
            x: id.x,
            y: id.y,
            version: sector.version(),
            cells: changed_runs(before, sector),
            credited_id: sector.credited_to().unwrap_or(0),
        });
    } else {
        // Watchers have never been sent a sector that was asleep.
        update.sectors.push(whole_sector(id, sector));
    }
    update
}

/// The cells that have been uncovered since `before`, with neighbours in a row joined into runs.
fn changed_runs(before: &Sector, sector: &Sector) -> Vec<pb::SectorRun> {
    let mut runs = Vec::<pb::SectorRun>::new();
    for (x, y) in sector.shown_since(before) {
        let cell = cell_char(sector, x, y);
        if let Some(run) = runs.last_mut()
            && run.y == y as u32
            && run.x as usize + run.cells.len() == x as usize
        {
            run.cells.push(cell);
        } else {
            runs.push(pb::SectorRun {
                x: x as u32,
                y: y as u32,
                cells: cell.into(),
            });
        }
    }
    runs
}
