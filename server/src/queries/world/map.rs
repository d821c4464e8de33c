//! The world's map, and the search for a place to dig. Both are read without asking the world's actor.

use sweepers_api::pb::{self, SanctionKind};
use sweepers_game::world::WorldCell;

use super::WorldQueries;
use crate::db::sql::{Row, sql};
use crate::db::{Result, off_thread};
use crate::queries::access::sanctions::is_sanctioned;
use crate::util::clock::unix_ms;

/// The nearest place to dig is chosen from this many candidates above a cell, and as many below it.
const CANDIDATES_EACH_WAY: u32 = 200;

impl WorldQueries<'_> {
    /// Finds an open cell near `cell`, in a sector that is not cleared yet.
    pub async fn unfinished_cell_near(self, cell: WorldCell) -> Result<Option<WorldCell>> {
        let query = "SELECT x, y FROM (SELECT x, y FROM workplaces WHERE y >= $1 ORDER BY y LIMIT $2) AS below
            UNION ALL SELECT x, y FROM (SELECT x, y FROM workplaces WHERE y < $1 ORDER BY y DESC LIMIT $2) AS above";
        let query = sql!(query, cell.y, CANDIDATES_EACH_WAY);
        let mut places = Vec::new();
        for row in self.db.look_up(query).await? {
            places.push(WorldCell {
                x: row.int("x")?,
                y: row.int("y")?,
            });
        }
        Ok(places.into_iter().min_by_key(|place| place.distance(cell)))
    }

    /// The map of the sectors in `window`. It shows the `active` diggers, except any that have been erased.
    pub async fn world_map(
        self,
        window: pb::Window,
        active: &[pb::Digger],
    ) -> Result<pb::GetWorldMapResponse> {
        // This searches the index once for each line of the window, so that the cost does not depend on
        // the width of the world.
        let is_sanctioned = is_sanctioned(
            "diggers.player",
            &[SanctionKind::PlayerBan, SanctionKind::Mute],
            "$5",
        );
        let find_sectors = format!("WITH RECURSIVE lines (line) AS (
                SELECT CAST($1 AS BIGINT) UNION ALL SELECT line + 1 FROM lines WHERE line + 1 < $2
            )
            SELECT x, y, mines, safe_left, credited, changed_at,
                (SELECT name FROM diggers JOIN players USING (player) WHERE id = credited AND NOT {is_sanctioned} LIMIT 1) AS credited_name
            FROM lines CROSS JOIN sectors WHERE y = line AND x >= $3 AND x < $4 AND mines > 0 ORDER BY y, x");
        let end_y = i64::from(window.y) + i64::from(window.height);
        let end_x = i64::from(window.x) + i64::from(window.width);
        let mut queries = vec![sql!(
            find_sectors,
            window.y,
            end_y,
            window.x,
            end_x,
            unix_ms()
        )];
        for digger in active {
            queries.push(sql!("SELECT 1 FROM diggers WHERE id = $1", digger.id));
        }
        let mut results = self.db.list_many(queries).await?.into_iter();
        let sector_rows = results.next().unwrap_or_default();
        let mut map = pb::GetWorldMapResponse::default();
        for (digger, rows) in active.iter().zip(results) {
            if !rows.is_empty() {
                map.diggers.push(digger.clone());
            }
        }
        off_thread(move || {
            for row in &sector_rows {
                let sector = read_sector(row)?;
                let name = row.string("credited_name")?;
                if !name.is_empty() {
                    map.names.insert(sector.credited_id, name);
                }
                map.sectors.push(sector);
            }
            Ok(map)
        })
        .await
    }
}

fn read_sector(row: &Row) -> Result<pb::SectorSummary> {
    Ok(pb::SectorSummary {
        x: row.int("x")?,
        y: row.int("y")?,
        mines: row.int("mines")?,
        safe_left: row.int("safe_left")?,
        credited_id: row.int("credited")?,
        changed_at_ms: row.int("changed_at")?,
    })
}
