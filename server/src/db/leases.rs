//! Leases, which decide which node of a cluster owns each log.
//!
//! A node holds a lease while its row in `nodes` has not expired, and owns the logs whose `heads` row
//! names it. Real clusters use PostgreSQL. SQLite is supported so that a test can run several nodes
//! in one process.

use std::time::Duration;

use super::engine::Job;
use super::name::LogName;
use super::sql::{Dialect, Rows, Statement, sql};
use super::{Db, Result, last_rows};

/// SQL for the time in Unix milliseconds by the database's clock, the only one that all nodes share.
pub(crate) fn now(dialect: Dialect) -> &'static str {
    match dialect {
        Dialect::Sqlite => "CAST(unixepoch('subsec') * 1000 AS BIGINT)",
        Dialect::Postgres => "CAST(EXTRACT(EPOCH FROM clock_timestamp()) * 1000 AS BIGINT)",
    }
}

/// The result of trying to become the owner of a log.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ClaimResult {
    Won {
        id: i64,
        epoch: i64,
    },
    /// Another node owns it, there is no such log, or the claimant has no lease.
    Refused,
}

/// A query with a row for each node that holds a lease.
#[cfg(feature = "postgres")]
pub(crate) fn running_nodes() -> Statement {
    sql!(format!(
        "SELECT 1 FROM nodes WHERE expires_at > {}",
        now(Dialect::Postgres)
    ))
}

impl Db {
    /// Commits statements on the queue for leases, and returns the rows of the last.
    async fn change_lease(&self, statements: impl Into<Vec<Statement>>) -> Result<Rows> {
        last_rows(self.lease.submit(Job::new(statements)).await)
    }

    /// Begins a lease for `node`. It also deletes all expired leases, and that of `predecessor`, the
    /// id that this process had before.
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
            .await?;
        Ok(())
    }

    /// Extends a lease to `term` from now. Returns false if it has expired or was deleted.
    pub async fn renew_lease(&self, node: i64, term: Duration) -> Result<bool> {
        let now = now(self.dialect);
        let renew = format!(
            "UPDATE nodes SET expires_at = {now} + $2 WHERE id = $1 AND expires_at > {now} RETURNING 1"
        );
        let term = term.as_millis() as u64;
        let renewed = self.change_lease([sql!(renew, node, term)]).await?;
        Ok(!renewed.is_empty())
    }

    /// Stores this node's counts of online and searching players, and returns the same two counts
    /// summed over the other nodes.
    pub async fn exchange_counts(
        &self,
        this_node: i64,
        [online, searching]: [u32; 2],
    ) -> Result<[u32; 2]> {
        let note = sql!(
            "UPDATE nodes SET online = $2, searching = $3 WHERE id = $1",
            this_node,
            online,
            searching
        );
        let others = format!(
            "SELECT online, searching FROM nodes WHERE id <> $1 AND expires_at > {}",
            now(self.dialect)
        );
        let rows = self.change_lease([note, sql!(others, this_node)]).await?;
        let sum = |column| {
            rows.iter()
                .map(|row| row.int::<u32>(column))
                .sum::<Result<u32>>()
        };
        Ok([sum("online")?, sum("searching")?])
    }

    /// The addresses of the nodes that hold a lease, except `this_node`.
    pub async fn other_nodes(&self, this_node: i64) -> Result<Vec<String>> {
        let others = format!(
            "SELECT address FROM nodes WHERE id <> $1 AND expires_at > {}",
            now(self.dialect)
        );
        let rows = self.list(sql!(others, this_node)).await?;
        rows.iter().map(|row| row.string("address")).collect()
    }

    /// Ends a node's lease, which frees all of its logs at once.
    pub async fn end_lease(&self, node: i64) -> Result<()> {
        self.change_lease([sql!("DELETE FROM nodes WHERE id = $1", node)])
            .await?;
        Ok(())
    }

    /// The address of the log's owner, if that is not `this_node` and still holds its lease.
    pub async fn other_owner(&self, name: &LogName, this_node: i64) -> Result<Option<String>> {
        let find = format!(
            "SELECT address FROM rooms JOIN heads ON room = rooms.id JOIN nodes ON nodes.id = owner
             WHERE name = $1 AND owner <> $2 AND expires_at > {}",
            now(self.dialect)
        );
        let rows = self.look_up(sql!(find, name.as_str(), this_node)).await?;
        rows.first().map(|row| row.string("address")).transpose()
    }

    /// Makes `this_node` the owner of a log, unless another node is.
    ///
    /// It raises the epoch, which fences every earlier writer. So if this node never got the answer to
    /// one of its commits, that commit has either been applied by now or never will be.
    pub async fn claim(&self, name: &LogName, this_node: i64) -> Result<ClaimResult> {
        // Many claims share a transaction. If they waited for locks, two nodes could deadlock.
        let unless_locked = match self.dialect {
            Dialect::Sqlite => "",
            Dialect::Postgres => "FOR UPDATE SKIP LOCKED",
        };
        // An expired owner's row is deleted instead of just read. A read could see the lease as expired
        // while a renewal is about to commit, but a deletion needs the lock that the renewal holds.
        let evict_expired = format!(
            "DELETE FROM nodes WHERE id = (
                SELECT id FROM nodes WHERE id = (SELECT owner FROM rooms JOIN heads ON room = rooms.id WHERE name = $1)
                AND expires_at <= {} {unless_locked}
            )",
            now(self.dialect)
        );
        // The head is locked only if it is free, because a lock would delay its owner's commits.
        // Comparing the epoch ensures that nobody has claimed or closed it since it was seen as free.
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
            .write([
                sql!(evict_expired, name.as_str()),
                sql!(claim, name.as_str(), this_node),
            ])
            .await?;
        match won.first() {
            Some(row) => Ok(ClaimResult::Won {
                id: row.int("room")?,
                epoch: row.int("epoch")?,
            }),
            None => Ok(ClaimResult::Refused),
        }
    }
}
