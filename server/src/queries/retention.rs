//! Deleting old history, when the operator asks for it. Scores are never touched.

use super::RetentionQueries;
use crate::db::Result;
use crate::db::sql::{Statement, sql};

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

impl RetentionQueries<'_> {
    /// Does one slice of a pass, which deletes the replays that ended, and the rooms that were last
    /// used, before `cutoff`, and the history that no replay is left to show.
    pub async fn prune(self, pruning: Pruning, cutoff: u64) -> Result<Pruning> {
        Ok(match pruning {
            Pruning::Replays if self.prune_replays(cutoff).await? => pruning,
            Pruning::Replays => Pruning::Logs(0),
            Pruning::Logs(first) => self
                .trim_logs(first)
                .await?
                .map_or(Pruning::Rooms, Pruning::Logs),
            Pruning::Rooms if self.prune_rooms(cutoff).await? => pruning,
            Pruning::Rooms | Pruning::Done => Pruning::Done,
        })
    }

    /// Returns the id to go on from. Every log is looked at, since a stage without a move leaves
    /// history but no replay.
    async fn trim_logs(self, first: i64) -> Result<Option<i64>> {
        // The oldest replay that is left needs its start, and so does the current stage.
        let survey = "SELECT id, (SELECT MIN(version) FROM checkpoints WHERE room = rooms.id), COALESCE(
                (SELECT first_version FROM replays WHERE room = rooms.id ORDER BY stage LIMIT 1),
                (SELECT version FROM checkpoints WHERE room = rooms.id AND stage > 0 ORDER BY version DESC LIMIT 1),
                0
            ) FROM rooms WHERE id >= $1 ORDER BY id LIMIT $2";
        let (mut untrimmed, mut last) = (Vec::new(), None);
        for row in self.db.list(sql!(survey, first, SURVEYED)).await? {
            let (id, oldest, needed): (i64, i64, i64) = (row.int(0)?, row.int(1)?, row.int(2)?);
            last = Some(id);
            if oldest < needed {
                untrimmed.push(trim(id, needed));
            }
            if untrimmed.len() == SLICE as usize {
                break;
            }
        }
        self.db.tidy(untrimmed.concat()).await?;
        Ok(last.and_then(|id| id.checked_add(1)))
    }

    async fn prune_replays(self, cutoff: u64) -> Result<bool> {
        let old = "SELECT id FROM replays WHERE finished_at < $1 ORDER BY finished_at LIMIT $2";
        let mut deletions = Vec::new();
        for row in self.db.list(sql!(old, cutoff, SLICE)).await? {
            deletions.push(sql!(
                "DELETE FROM replay_players WHERE replay = $1",
                &row.text(0)?
            ));
            deletions.push(sql!("DELETE FROM replays WHERE id = $1", &row.text(0)?));
        }
        self.db.tidy(deletions).await
    }

    async fn prune_rooms(self, cutoff: u64) -> Result<bool> {
        const IDLE: &str = "FROM rooms WHERE active_at < $1 AND NOT EXISTS (SELECT 1 FROM replays WHERE room = rooms.id)";
        let mut deletions = Vec::new();
        for row in self
            .db
            .list(sql!(format!("SELECT id {IDLE} LIMIT $2"), cutoff, SLICE))
            .await?
        {
            let id: i64 = row.int(0)?;
            // This waits for any commit. Then the head goes, unless the room has been used since,
            // which fences any writer.
            deletions.push(sql!("UPDATE heads SET epoch = epoch WHERE room = $1", id));
            deletions.push(sql!(
                format!("DELETE FROM heads WHERE room = (SELECT id {IDLE} AND id = $2)"),
                cutoff,
                id
            ));
            // A team's score outlasts its room, and is found through its seats.
            let unneeded = "DELETE FROM seats WHERE room = $1 AND NOT EXISTS (SELECT 1 FROM heads WHERE room = $1)
                AND NOT EXISTS (SELECT 1 FROM scores WHERE room = $1 AND score_table > 'team-' AND score_table < 'team.')";
            deletions.push(sql!(unneeded, id));
            for (table, column) in [("log", "room"), ("checkpoints", "room"), ("rooms", "id")] {
                let headless = "NOT EXISTS (SELECT 1 FROM heads WHERE room = $1)";
                deletions.push(sql!(
                    format!("DELETE FROM {table} WHERE {column} = $1 AND {headless}"),
                    id
                ));
            }
        }
        self.db.tidy(deletions).await
    }
}

fn trim(id: i64, needed: i64) -> [Statement; 2] {
    [
        sql!(
            "DELETE FROM log WHERE room = $1 AND version <= $2",
            id,
            needed
        ),
        sql!(
            "DELETE FROM checkpoints WHERE room = $1 AND version < $2",
            id,
            needed
        ),
    ]
}
