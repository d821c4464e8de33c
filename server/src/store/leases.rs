//! Which node owns what. Only PostgreSQL is shared, so this is in its dialect.

use std::time::Duration;

use super::name::Name;
use super::sql::{Sql, params};
use super::{Result, Store, StoreError};

/// The database's clock, which is the only one that all nodes share.
pub(super) const NOW: &str = "CAST(EXTRACT(EPOCH FROM clock_timestamp()) * 1000 AS BIGINT)";

/// A connection for one node's lease alone, so that a renewal never queues behind other work.
#[derive(Default)]
pub(crate) struct LeaseConnection(Option<Box<dyn Sql>>);

/// What came of asking to own something.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Claim {
    Won { id: i64, epoch: i64 },
    Taken,
    NoSuchName,
}

/// Whether any node holds a lease.
#[cfg(feature = "postgres")]
pub(super) fn any_node_runs(sql: &mut dyn Sql) -> Result<bool> {
    Ok(sql.first(&format!("SELECT 1 FROM nodes WHERE expires_at > {NOW}"), &[])?.is_some())
}

impl Store {
    async fn on_own_connection(
        &self,
        connection: &mut LeaseConnection,
        work: impl FnOnce(&mut dyn Sql) -> Result<u64> + Send + 'static,
    ) -> Result<bool> {
        let database = self.readers.lock().as_ref().map(|readers| readers.database.clone());
        let (database, idle) =
            (database.ok_or_else(|| StoreError::Failed("it is closed".to_owned()))?, connection.0.take());
        let done = tokio::task::spawn_blocking(move || {
            let mut sql = idle.filter(|sql| !sql.is_broken()).map_or_else(|| database.connect(), Ok)?;
            work(sql.as_mut()).map(|changed| (sql, changed))
        });
        let (sql, changed) = done.await.map_err(|error| StoreError::Failed(error.to_string()))??;
        connection.0 = Some(sql);
        Ok(changed == 1)
    }

    /// Begins a lease for the new `node`, and ends that of its `predecessor` in this process.
    pub async fn begin_lease(
        &self,
        connection: &mut LeaseConnection,
        node: i64,
        predecessor: i64,
        address: String,
        term: Duration,
    ) -> Result<bool> {
        self.on_own_connection(connection, move |sql| {
            sql.execute(
                &format!("DELETE FROM nodes WHERE id = $1 OR expires_at < {NOW}"),
                params![predecessor],
            )?;
            let begin = format!("INSERT INTO nodes (id, address, expires_at) VALUES ($1, $2, {NOW} + $3)");
            sql.execute(&begin, params![node, &address, term.as_millis() as u64])
        })
        .await
    }

    /// Returns false if the lease is gone.
    pub async fn renew_lease(
        &self,
        connection: &mut LeaseConnection,
        node: i64,
        term: Duration,
    ) -> Result<bool> {
        let renew = format!("UPDATE nodes SET expires_at = {NOW} + $2 WHERE id = $1 AND expires_at > {NOW}");
        self.on_own_connection(connection, move |sql| {
            sql.execute(&renew, params![node, term.as_millis() as u64])
        })
        .await
    }

    /// Frees all that a node owns, at once.
    pub async fn end_lease(&self, node: i64) -> Result<bool> {
        self.on_own_connection(&mut LeaseConnection::default(), move |sql| {
            sql.execute("DELETE FROM nodes WHERE id = $1", params![node])
        })
        .await
    }

    /// The address of the name's owner, if that is another node than `me` and holds its lease.
    pub async fn other_owner(&self, name: &Name, me: i64) -> Result<Option<String>> {
        let name = name.clone();
        let find = format!(
            "SELECT address FROM rooms JOIN heads ON room = rooms.id JOIN nodes ON nodes.id = owner
             WHERE name = $1 AND owner <> $2 AND expires_at > {NOW}"
        );
        self.read(move |sql| sql.first(&find, params![name.as_str(), me])?.map(|row| row.text(0)).transpose())
            .await
    }

    /// Makes `me` the owner, unless another node is. The new epoch fences every earlier writer,
    /// which also settles a commit of this node's own whose answer was lost.
    pub async fn claim(&self, name: &Name, me: i64) -> Result<Claim> {
        let name = name.clone();
        self.write(move |sql| {
            let find =
                "SELECT room, epoch, COALESCE(owner, $2) FROM rooms JOIN heads ON room = id WHERE name = $1";
            let Some(head) = sql.first(find, params![name.as_str(), me])? else {
                return Ok(Claim::NoSuchName);
            };
            let (id, epoch, owner): (i64, i64, i64) = (head.int(0)?, head.int(1)?, head.int(2)?);
            if owner != me {
                // Deleting the row, unlike reading it, waits for a renewal that is under way.
                sql.execute(
                    &format!("DELETE FROM nodes WHERE id = $1 AND expires_at <= {NOW}"),
                    params![owner],
                )?;
                if sql.first("SELECT 1 FROM nodes WHERE id = $1", params![owner])?.is_some() {
                    return Ok(Claim::Taken);
                }
            }
            let claim = "UPDATE heads SET owner = $1, epoch = epoch + 1
                WHERE room = $2 AND epoch = $3 AND EXISTS (SELECT 1 FROM nodes WHERE id = $1)";
            let won = sql.execute(claim, params![me, id, epoch])? == 1;
            Ok(if won { Claim::Won { id, epoch: epoch + 1 } } else { Claim::Taken })
        })
        .await
    }
}
