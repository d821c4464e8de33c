//! Deleting old history, when the operator asks for it. Scores are never touched.

use std::collections::BTreeSet;

use super::sql::{Sql, params};
use super::{Result, Store, rooms};

/// Replays or rooms in one transaction, few enough that play does not notice.
const SLICE: u32 = 50;

impl Store {
    /// Deletes some of the replays that ended, and of the rooms that were last used, before
    /// `cutoff`. Returns whether there may be more.
    pub async fn prune(&self, cutoff: u64) -> Result<bool> {
        self.write(move |sql| Ok(prune_replays(sql, cutoff)? || prune_rooms(sql, cutoff)?)).await
    }
}

fn prune_replays(sql: &mut dyn Sql, cutoff: u64) -> Result<bool> {
    let old = "SELECT id, room FROM replays WHERE finished_at < $1 ORDER BY finished_at LIMIT $2";
    let mut rooms = BTreeSet::<i64>::new();
    for row in sql.query(old, params![cutoff, SLICE])? {
        sql.execute("DELETE FROM replay_players WHERE replay = $1", params![&row.text(0)?])?;
        sql.execute("DELETE FROM replays WHERE id = $1", params![&row.text(0)?])?;
        rooms.insert(row.int(1)?);
    }
    for &room in &rooms {
        // The oldest replay that is left needs its start, and so does the current stage.
        let needed = "SELECT COALESCE(
            (SELECT first_version FROM replays WHERE room = $1 ORDER BY stage LIMIT 1),
            (SELECT version FROM checkpoints WHERE room = $1 AND stage > 0 ORDER BY version DESC LIMIT 1), 0)";
        let needed: i64 = sql.first(needed, params![room])?.map_or(Ok(0), |row| row.int(0))?;
        sql.execute("DELETE FROM log WHERE room = $1 AND version <= $2", params![room, needed])?;
        sql.execute("DELETE FROM checkpoints WHERE room = $1 AND version < $2", params![room, needed])?;
    }
    Ok(!rooms.is_empty())
}

fn prune_rooms(sql: &mut dyn Sql, cutoff: u64) -> Result<bool> {
    let idle = "SELECT id, name FROM rooms
        WHERE active_at < $1 AND NOT EXISTS (SELECT 1 FROM replays WHERE room = rooms.id) LIMIT $2";
    let idle = sql.query(idle, params![cutoff, SLICE])?;
    for row in &idle {
        rooms::close(sql, &row.text(1)?)?;
        for (table, column) in [("heads", "room"), ("log", "room"), ("checkpoints", "room"), ("rooms", "id")]
        {
            sql.execute(&format!("DELETE FROM {table} WHERE {column} = $1"), params![row.int::<i64>(0)?])?;
        }
    }
    Ok(!idle.is_empty())
}
