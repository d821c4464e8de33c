//! Deleting old history, when the operator asks for it. Scores are never touched.

use crate::db::sql::{Statement, sql};
use crate::db::{Db, Result};

/// How many replays, logs or rooms one transaction deletes from. It is small so that play is not delayed.
const BATCH_SIZE: u32 = 50;
/// How many logs one read examines, to find those that can be trimmed.
const LOGS_PER_SCAN: u32 = 1_000;
/// Finds the rooms that were last used before `$1`, and have no replays.
const IDLE_ROOMS: &str = "SELECT id FROM rooms
    WHERE active_at < $1 AND NOT EXISTS (SELECT 1 FROM replays WHERE room = rooms.id)";

/// How far a pass of deletion has got. It goes through these phases in order.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum PruneProgress {
    #[default]
    Replays,
    /// The logs from this id on.
    Logs(i64),
    Rooms,
    Done,
}

/// The queries that [`Store::retention`](crate::queries::Store::retention) returns.
#[derive(Clone, Copy)]
pub(crate) struct RetentionQueries<'a> {
    pub db: &'a Db,
}

impl RetentionQueries<'_> {
    /// Does one batch of a pass, and returns what to do next.
    ///
    /// A pass deletes the replays that ended before `cutoff`, then the history that no remaining replay
    /// needs, and then the rooms that have no replays and were last used before `cutoff`.
    pub async fn prune(self, pruning: PruneProgress, cutoff: u64) -> Result<PruneProgress> {
        Ok(match pruning {
            PruneProgress::Replays if self.prune_replays(cutoff).await? => pruning,
            PruneProgress::Replays => PruneProgress::Logs(0),
            PruneProgress::Logs(first) => match self.trim_logs(first).await? {
                Some(next) => PruneProgress::Logs(next),
                None => PruneProgress::Rooms,
            },
            PruneProgress::Rooms if self.prune_rooms(cutoff).await? => pruning,
            PruneProgress::Rooms | PruneProgress::Done => PruneProgress::Done,
        })
    }

    /// Trims a batch of logs from the id `first` on, and returns the id to continue from.
    ///
    /// It examines every log, not only those that lost replays, because a stage without a move leaves
    /// history but no replay.
    async fn trim_logs(self, first: i64) -> Result<Option<i64>> {
        // History is needed from the start of the oldest replay, or else of the current stage.
        let query = "SELECT id, (SELECT MIN(version) FROM checkpoints WHERE room = rooms.id) AS oldest, COALESCE(
                (SELECT first_version FROM replays WHERE room = rooms.id ORDER BY stage LIMIT 1),
                (SELECT version FROM checkpoints WHERE room = rooms.id AND stage > 0 ORDER BY version DESC LIMIT 1),
                0
            ) AS needed FROM rooms WHERE id >= $1 ORDER BY id LIMIT $2";
        let mut trims = Vec::new();
        let mut last_id = None;
        for row in self.db.list(sql!(query, first, LOGS_PER_SCAN)).await? {
            let id: i64 = row.int("id")?;
            let oldest: i64 = row.int("oldest")?;
            let needed: i64 = row.int("needed")?;
            last_id = Some(id);
            if oldest < needed {
                trims.push(trim_log(id, needed));
            }
            if trims.len() == BATCH_SIZE as usize {
                break;
            }
        }
        self.db.write_background(trims.concat()).await?;
        Ok(last_id.and_then(|id| id.checked_add(1)))
    }

    /// Deletes a batch of old replays, and returns whether there were any.
    async fn prune_replays(self, cutoff: u64) -> Result<bool> {
        let query = "SELECT id FROM replays WHERE finished_at < $1 ORDER BY finished_at LIMIT $2";
        let old = self.db.list(sql!(query, cutoff, BATCH_SIZE)).await?;
        let mut deletions = Vec::new();
        for row in &old {
            let id = row.string("id")?;
            deletions.push(sql!("DELETE FROM replay_players WHERE replay = $1", &id));
            deletions.push(sql!("DELETE FROM replays WHERE id = $1", &id));
        }
        self.db.write_background(deletions).await?;
        Ok(!old.is_empty())
    }

    /// Deletes a batch of idle rooms, and returns whether there were any.
    async fn prune_rooms(self, cutoff: u64) -> Result<bool> {
        let query = format!("{IDLE_ROOMS} LIMIT $2");
        let idle = self.db.list(sql!(query, cutoff, BATCH_SIZE)).await?;
        let mut deletions = Vec::new();
        for row in &idle {
            deletions.extend(delete_room_if_idle(row.int("id")?, cutoff));
        }
        self.db.write_background(deletions).await?;
        Ok(!idle.is_empty())
    }
}

/// Deletes the part of a log that precedes the checkpoint at version `needed`.
fn trim_log(id: i64, needed: i64) -> [Statement; 2] {
    let steps = "DELETE FROM log WHERE room = $1 AND version <= $2";
    let checkpoints = "DELETE FROM checkpoints WHERE room = $1 AND version < $2";
    [sql!(steps, id, needed), sql!(checkpoints, id, needed)]
}

/// Deletes a room, unless it has been used since it was found to be idle.
fn delete_room_if_idle(id: i64, cutoff: u64) -> Vec<Statement> {
    // This changes nothing. It locks the head, and so waits for any commit that is under way.
    let lock_head = "UPDATE heads SET epoch = epoch WHERE room = $1";
    // Without its head, the room takes no more commits. The rest is deleted only if the head was.
    let delete_head = format!("DELETE FROM heads WHERE room = ({IDLE_ROOMS} AND id = $2)");
    let head_is_gone = "NOT EXISTS (SELECT 1 FROM heads WHERE room = $1)";
    // A team's score outlasts its room, and erasing a member finds that score through the seats.
    let delete_seats = format!(
        "DELETE FROM seats WHERE room = $1 AND {head_is_gone}
        AND NOT EXISTS (SELECT 1 FROM scores WHERE room = $1 AND score_table > 'team-' AND score_table < 'team.')"
    );
    let mut statements = vec![
        sql!(lock_head, id),
        sql!(delete_head, cutoff, id),
        sql!(delete_seats, id),
    ];
    for (table, column) in [("log", "room"), ("checkpoints", "room"), ("rooms", "id")] {
        let delete = format!("DELETE FROM {table} WHERE {column} = $1 AND {head_is_gone}");
        statements.push(sql!(delete, id));
    }
    statements
}
