//! Finds cells of the world that a player can work out. It reads the stored sectors, so the world's
//! actor is not held up.

use std::collections::HashMap;
use std::iter;
use std::net::IpAddr;

use sweepers_game::Tile;
use sweepers_game::world::{self, AREA, Sector, SectorId, WorldCell};
use tonic::Status;

use super::World;
use crate::limits::payer;

const MAX_CELLS: usize = 12;

impl World {
    /// The hidden cells nearest to `near` that the numbers decide, mines and safe cells alike.
    pub async fn find_work(
        &self,
        near: WorldCell,
        address: IpAddr,
    ) -> Result<Vec<WorldCell>, Status> {
        let mut cells = self.decided_cells(near.sector(), address).await?;
        if cells.is_empty()
            && let Some(other) = self
                .services
                .store
                .world()
                .unfinished_cell_near(near)
                .await?
        {
            cells = self.decided_cells(other.sector(), address).await?;
        }
        // Equally near cells go by their place. Their order would otherwise tell the mines apart.
        cells.sort_by_key(|cell| (cell.distance(near), cell.y, cell.x));
        cells.truncate(MAX_CELLS);
        Ok(cells)
    }

    /// The hidden cells of one sector that its numbers decide.
    async fn decided_cells(&self, id: SectorId, address: IpAddr) -> Result<Vec<WorldCell>, Status> {
        let queries = self.services.store.world();
        queries.admit_loads()?;
        let ids: Vec<_> = iter::once(id).chain(id.neighbors()).collect();
        let stored = queries.sectors(&ids).await?;
        let awake: HashMap<SectorId, Sector> = iter::zip(ids, stored)
            .filter_map(|(id, sector)| Some((id, sector.filter(Sector::is_awake)?)))
            .collect();
        if !awake.contains_key(&id) {
            return Ok(Vec::new());
        }
        let turn = self.services.limits.compute.turn(payer(address, AREA));
        let deduce = move |_: &_| {
            let (safe, mines) = world::deduce(id, |cell| match awake.get(&cell.sector()) {
                Some(sector) => sector.tile(cell),
                None => Tile::Hidden,
            });
            [safe, mines].concat()
        };
        Ok(turn.await?.run(deduce).await?)
    }
}
