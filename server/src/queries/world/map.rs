//! What is where in the world, read without its actor.

use std::collections::HashMap;

use sweepers_api::pb;
use sweepers_game::world::Spot;

use crate::db::engine::Job;
use crate::db::sql::sql;
use crate::db::{Result, off_thread};
use crate::queries::WorldQueries;

/// The nearest work is chosen from so many places above a cell, and so many below.
const WORKPLACES_READ: u32 = 200;

impl WorldQueries<'_> {
    /// An open cell of a sector that is not cleared, near `spot`.
    pub async fn work_near(self, spot: Spot) -> Result<Option<Spot>> {
        let near = "SELECT x, y FROM (SELECT x, y FROM workplaces WHERE y >= $1 ORDER BY y LIMIT $2) AS below
            UNION ALL SELECT x, y FROM (SELECT x, y FROM workplaces WHERE y < $1 ORDER BY y DESC LIMIT $2) AS above";
        let rows = self.db.look_up(sql!(near, spot.y, WORKPLACES_READ)).await?;
        let places: Result<Vec<_>> = rows
            .iter()
            .map(|row| {
                Ok(Spot {
                    x: row.int(0)?,
                    y: row.int(1)?,
                })
            })
            .collect();
        Ok(places?.into_iter().min_by_key(|place| place.distance(spot)))
    }

    /// The map of a window. Of the `active` diggers, those who have been erased are left out.
    pub async fn world_map(
        self,
        window: pb::Window,
        active: &[pb::Digger],
    ) -> Result<pb::GetWorldMapResponse> {
        // One search of the index for each row, so that the cost does not depend on the world's width.
        let summaries = "WITH RECURSIVE lines (line) AS (SELECT CAST($1 AS BIGINT) UNION ALL SELECT line + 1 FROM lines WHERE line + 1 < $2)
            SELECT x, y, mines, safe_left, credited, changed_at, (SELECT name FROM diggers JOIN players USING (player) WHERE id = credited LIMIT 1)
            FROM lines CROSS JOIN sectors WHERE y = line AND x >= $3 AND x < $4 AND mines > 0 ORDER BY y, x";
        let end = |first: i32, count: u32| i64::from(first) + i64::from(count);
        let mut statements = vec![sql!(
            summaries,
            window.y,
            end(window.y, window.height),
            window.x,
            end(window.x, window.width)
        )];
        statements.extend(
            active
                .iter()
                .map(|digger| sql!("SELECT 1 FROM diggers WHERE id = $1", digger.id)),
        );
        let found = self.db.lists.offer(Job::new(statements)).await?;
        let known = active
            .iter()
            .zip(&found[1..])
            .filter(|(_, rows)| !rows.is_empty());
        let diggers = known.map(|(digger, _)| digger.clone()).collect();
        off_thread(move || {
            let (mut sectors, mut names) = (Vec::new(), HashMap::new());
            for row in &found[0] {
                let (credited_id, name) = (row.int(4)?, row.text(6)?);
                names.extend((!name.is_empty()).then_some((credited_id, name)));
                sectors.push(pb::SectorSummary {
                    x: row.int(0)?,
                    y: row.int(1)?,
                    mines: row.int(2)?,
                    safe_left: row.int(3)?,
                    credited_id,
                    changed_at_ms: row.int(5)?,
                });
            }
            Ok(pb::GetWorldMapResponse {
                sectors,
                names,
                diggers,
            })
        })
        .await
    }
}
