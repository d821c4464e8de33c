//! The lines of chat that players have reported to the operator.

use sweepers_api::pb;

use crate::db::sql::{Row, sql};
use crate::db::{Db, Result};
use crate::util::clock::{DAY_MS, unix_ms};

const KEPT_FOR_MS: u64 = 30 * DAY_MS;
const MAX_REPORTS: u32 = 10_000;
const MAX_LISTED: u32 = 500;

/// The queries that [`Store::reports`](crate::queries::Store::reports) returns.
#[derive(Clone, Copy)]
pub(crate) struct ReportQueries<'a> {
    pub db: &'a Db,
}

impl ReportQueries<'_> {
    /// Stores a report unless that line has one, and deletes the reports that are too old or too many.
    pub async fn add(self, line: &pb::ChatRecord) -> Result<()> {
        let now = unix_ms();
        let insert = "INSERT INTO reports (room, line, player, name, text, reported_at)
            VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING";
        let trim = "DELETE FROM reports WHERE reported_at < $1
            OR reported_at <= (SELECT reported_at FROM reports ORDER BY reported_at DESC LIMIT 1 OFFSET $2)";
        let statements = [
            sql!(
                insert,
                &line.room,
                line.line_id,
                &line.full_id,
                &line.name,
                &line.text,
                now
            ),
            sql!(trim, now.saturating_sub(KEPT_FOR_MS), MAX_REPORTS),
        ];
        self.db.write(statements).await?;
        Ok(())
    }

    /// The latest reports, oldest first.
    pub async fn list(self) -> Result<Vec<pb::ChatRecord>> {
        let query = "SELECT room, line, player, name, text, reported_at FROM reports
            WHERE reported_at >= $1 ORDER BY reported_at DESC LIMIT $2";
        let since = unix_ms().saturating_sub(KEPT_FOR_MS);
        let rows = self.db.list(sql!(query, since, MAX_LISTED)).await?;
        rows.iter().rev().map(read_report).collect()
    }

    /// Deletes the report of a line, and returns whether there was one.
    pub async fn remove(self, room: &str, line_id: u64) -> Result<bool> {
        let delete = "DELETE FROM reports WHERE room = $1 AND line = $2 RETURNING 1";
        Ok(!self
            .db
            .write([sql!(delete, room, line_id)])
            .await?
            .is_empty())
    }
}

fn read_report(row: &Row) -> Result<pb::ChatRecord> {
    Ok(pb::ChatRecord {
        room: row.string("room")?,
        line_id: row.int("line")?,
        full_id: row.string("player")?,
        name: row.string("name")?,
        text: row.string("text")?,
        reported_at_ms: row.int("reported_at")?,
    })
}
