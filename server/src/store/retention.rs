//! Deleting old history, when the operator asks for it. Scores are never touched.

use super::sql::{Sql, params};
use super::{Result, Store, rooms};

/// Replays or rooms in one transaction, few enough that play does not notice.
const SLICE: u32 = 50;
/// Logs that one read looks at, to find those that can be trimmed.
const SURVEYED: u32 = 1_000;

/// What a pass of deleting does next.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Pruning {
    #[default]
    Replays,
    /// The logs from this id on.
    Logs(i64),
    Rooms,
    Done,
}

impl Store {
    /// Does one slice of a pass, which deletes the replays that ended, and the rooms that were last
    /// used, before `cutoff`, and the history that no replay is left to show.
    pub async fn prune(&self, pruning: Pruning, cutoff: u64) -> Result<Pruning> {
        Ok(match pruning {
            Pruning::Replays if self.write(move |sql| prune_replays(sql, cutoff)).await? => pruning,
            Pruning::Replays => Pruning::Logs(0),
            Pruning::Logs(first) => self.trim_logs(first).await?.map_or(Pruning::Rooms, Pruning::Logs),
            Pruning::Rooms if self.write(move |sql| prune_rooms(sql, cutoff)).await? => pruning,
            Pruning::Rooms | Pruning::Done => Pruning::Done,
        })
    }

    /// Returns the id to go on from. Every log is looked at, since a stage without a move leaves
    /// history but no replay.
    async fn trim_logs(&self, first: i64) -> Result<Option<i64>> {
        // The oldest replay that is left needs its start, and so does the current stage.
        let survey = "SELECT id, (SELECT MIN(version) FROM checkpoints WHERE room = rooms.id), COALESCE(
                (SELECT first_version FROM replays WHERE room = rooms.id ORDER BY stage LIMIT 1),
                (SELECT version FROM checkpoints WHERE room = rooms.id AND stage > 0 ORDER BY version DESC LIMIT 1),
                0
            ) FROM rooms WHERE id >= $1 ORDER BY id LIMIT $2";
        let (mut untrimmed, mut last) = (Vec::new(), None);
        for row in self.read(move |sql| sql.query(survey, params![first, SURVEYED])).await? {
            let (id, oldest, needed): (i64, i64, i64) = (row.int(0)?, row.int(1)?, row.int(2)?);
            last = Some(id);
            if oldest < needed {
                untrimmed.push((id, needed));
            }
            if untrimmed.len() == SLICE as usize {
                break;
            }
        }
        if !untrimmed.is_empty() {
            self.write(move |sql| untrimmed.iter().try_for_each(|&(id, needed)| trim(sql, id, needed)))
                .await?;
        }
        Ok(last.and_then(|id| id.checked_add(1)))
    }
}

fn trim(sql: &mut dyn Sql, id: i64, needed: i64) -> Result<()> {
    sql.execute("DELETE FROM log WHERE room = $1 AND version <= $2", params![id, needed])?;
    sql.execute("DELETE FROM checkpoints WHERE room = $1 AND version < $2", params![id, needed]).map(drop)
}

fn prune_replays(sql: &mut dyn Sql, cutoff: u64) -> Result<bool> {
    let old = "SELECT id FROM replays WHERE finished_at < $1 ORDER BY finished_at LIMIT $2";
    let old = sql.query(old, params![cutoff, SLICE])?;
    for row in &old {
        sql.execute("DELETE FROM replay_players WHERE replay = $1", params![&row.text(0)?])?;
        sql.execute("DELETE FROM replays WHERE id = $1", params![&row.text(0)?])?;
    }
    Ok(!old.is_empty())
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
