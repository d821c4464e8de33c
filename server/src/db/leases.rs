//! Which node owns what. Only PostgreSQL is shared in earnest. SQLite's dialect is here so that a
//! test can run several nodes in one process.

use std::time::Duration;

use super::engine::Job;
use super::name::LogName;
use super::sql::{Dialect, Statement, sql};
use super::{Db, Result, last};

/// The database's clock, which is the only one that all nodes share.
pub(crate) fn now(dialect: Dialect) -> &'static str {
    match dialect {
        Dialect::Sqlite => "CAST(unixepoch('subsec') * 1000 AS BIGINT)",
        Dialect::Postgres => "CAST(EXTRACT(EPOCH FROM clock_timestamp()) * 1000 AS BIGINT)",
    }
}

/// What came of asking to own something.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ClaimResult {
    Won {
        id: i64,
        epoch: i64,
    },
    /// Another node has it, or there is no such name.
    Refused,
}

/// Returns a row for each node that holds a lease.
#[cfg(feature = "postgres")]
pub(crate) fn running_nodes() -> Statement {
    sql!(format!(
        "SELECT 1 FROM nodes WHERE expires_at > {}",
        now(Dialect::Postgres)
    ))
}

impl Db {
    /// Returns whether the last statement returned a row.
    async fn change_lease(&self, statements: impl Into<Vec<Statement>>) -> Result<bool> {
        Ok(!last(self.lease.submit(Job::new(statements)).await)?.is_empty())
    }

    /// Begins a lease for the new `node`, and ends that of its `predecessor` in this process.
    pub async fn begin_lease(
        &self,
        node: i64,
        predecessor: i64,
        address: &str,
        term: Duration,
    ) -> Result<()> {
        let now = now(self.dialect);
        let end = format!("DELETE FROM nodes WHERE id = $1 OR expires_at < {now}");
        let begin =
            format!("INSERT INTO nodes (id, address, expires_at) VALUES ($1, $2, {now} + $3)");
        let term = term.as_millis() as u64;
        self.change_lease([sql!(end, predecessor), sql!(begin, node, address, term)])
            .await
            .map(drop)
    }

    /// Returns false if the lease is gone.
    pub async fn renew_lease(&self, node: i64, term: Duration) -> Result<bool> {
        let now = now(self.dialect);
        let renew = format!(
            "UPDATE nodes SET expires_at = {now} + $2 WHERE id = $1 AND expires_at > {now} RETURNING 1"
        );
        self.change_lease([sql!(renew, node, term.as_millis() as u64)])
            .await
    }

    /// Notes how many are online and searching at a node, and returns the sums of all the others.
    pub async fn exchange_counts(
        &self,
        me: i64,
        [online, searching]: [u32; 2],
    ) -> Result<[u32; 2]> {
        let note = sql!(
            "UPDATE nodes SET online = $2, searching = $3 WHERE id = $1",
            me,
            online,
            searching
        );
        let others = format!(
            "SELECT online, searching FROM nodes WHERE id <> $1 AND expires_at > {}",
            now(self.dialect)
        );
        let rows = last(self.lease.submit(Job::new([note, sql!(others, me)])).await)?;
        let sum = |column| {
            rows.iter()
                .map(|row| row.int::<u32>(column))
                .sum::<Result<u32>>()
        };
        Ok([sum(0)?, sum(1)?])
    }

    /// The addresses of the nodes that hold a lease, but for `me`.
    pub async fn other_nodes(&self, me: i64) -> Result<Vec<String>> {
        let others = format!(
            "SELECT address FROM nodes WHERE id <> $1 AND expires_at > {}",
            now(self.dialect)
        );
        self.list(sql!(others, me))
            .await?
            .iter()
            .map(|row| row.text(0))
            .collect()
    }

    /// Frees all that a node owns, at once.
    pub async fn end_lease(&self, node: i64) -> Result<()> {
        self.change_lease([sql!("DELETE FROM nodes WHERE id = $1", node)])
            .await
            .map(drop)
    }

    /// The address of the name's owner, if that is another node than `me` and holds its lease.
    pub async fn other_owner(&self, name: &LogName, me: i64) -> Result<Option<String>> {
        let find = format!(
            "SELECT address FROM rooms JOIN heads ON room = rooms.id JOIN nodes ON nodes.id = owner
             WHERE name = $1 AND owner <> $2 AND expires_at > {}",
            now(self.dialect)
        );
        self.look_up(sql!(find, name.as_str(), me))
            .await?
            .first()
            .map(|row| row.text(0))
            .transpose()
    }

    /// Makes `me` the owner, unless another node is. The new epoch fences every earlier writer,
    /// which also settles a commit of this node's own whose answer was lost.
    pub async fn claim(&self, name: &LogName, me: i64) -> Result<ClaimResult> {
        // Many claims share a transaction. If they waited for locks, two nodes' would deadlock.
        let unless_locked = match self.dialect {
            Dialect::Sqlite => "",
            Dialect::Postgres => "FOR UPDATE SKIP LOCKED",
        };
        // Deleting the owner's row, unlike reading it, cannot overtake a renewal that is under way.
        let depose = format!(
            "DELETE FROM nodes WHERE id = (
                SELECT id FROM nodes WHERE id = (SELECT owner FROM rooms JOIN heads ON room = rooms.id WHERE name = $1)
                AND expires_at <= {} {unless_locked}
            )",
            now(self.dialect)
        );
        // Only a free head is locked, since its owner's commits would wait for that. Its epoch must
        // still be the one that was seen with that owner, and under that name.
        let claim = format!(
            "WITH free AS (
                SELECT room, epoch FROM rooms JOIN heads ON room = rooms.id WHERE name = $1
                AND NOT EXISTS (SELECT 1 FROM nodes WHERE nodes.id = owner AND nodes.id <> $2)
                AND EXISTS (SELECT 1 FROM nodes WHERE nodes.id = $2)
            ) UPDATE heads SET owner = $2, epoch = epoch + 1 WHERE room = (
                SELECT room FROM heads WHERE room = (SELECT room FROM free) AND epoch = (SELECT epoch FROM free)
                {unless_locked}
            ) RETURNING room, epoch"
        );
        let won = self
            .write([sql!(depose, name.as_str()), sql!(claim, name.as_str(), me)])
            .await?;
        won.first().map_or(Ok(ClaimResult::Refused), |row| {
            Ok(ClaimResult::Won {
                id: row.int(0)?,
                epoch: row.int(1)?,
            })
        })
    }
}
