//! The engine for PostgreSQL, which any number of nodes can share.

mod jobs;
mod options;
mod passfile;
mod pipeline;
mod servers;
mod tls;
mod verifier;

use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;

pub(super) use pipeline::Pipeline;
use servers::Servers;

use super::engine::{Connection, Database, QueueKind};
use super::sql::{Dialect, sql};
use super::{DbError, Result, leases, schema};

/// After this long without an answer the connection is closed. There is no other way to recover from
/// a network that silently drops packets.
const BATCH_TIMEOUT: Duration = Duration::from_secs(10);
/// The same limit for renewing a lease, where a later answer would be useless.
const LEASE_TIMEOUT: Duration = Duration::from_secs(4);
/// The same limit for an upgrade, an import or a deletion, which can be of any size.
const BULK_TIMEOUT: Duration = Duration::from_secs(600);
/// The settings of every connection.
///
/// The timeouts make a node lose its locks at about the same time as its lease, if it freezes inside
/// a transaction or its machine vanishes. `synchronous_commit` makes each commit reach the disk and
/// any synchronous standby, whatever the database's default. Only `remote_apply` is stricter than `on`.
const SESSION_SETTINGS: &str = "SET idle_in_transaction_session_timeout = '2s';
    SET tcp_keepalives_idle = 2; SET tcp_keepalives_interval = 1; SET tcp_keepalives_count = 4;
    SELECT set_config(name, '6s', false) FROM pg_settings WHERE name = 'tcp_user_timeout';
    SET default_transaction_isolation = 'read committed';
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') <> 'remote_apply'";
/// Further settings for connections whose statements only look rows up by key. Planning such a
/// statement costs more than running it, so it is planned once. That plan must use the index even if
/// the table is still small at the time.
const PLAN_ONCE_SETTINGS: &str = "SELECT set_config(name, wanted, false) FROM pg_settings JOIN (
        VALUES ('plan_cache_mode', 'force_generic_plan'), ('enable_seqscan', 'off'), ('jit', 'off')
    ) AS settings (name, wanted) USING (name)";
/// Lets one node at a time migrate. The number only has to differ from those of other programs.
const MIGRATION_LOCK: &str = "SELECT pg_advisory_xact_lock(1398231122)";
const FIRST_FORMAT_WITH_NODES: usize = 2;

pub(super) struct Postgres(Servers);

impl Postgres {
    /// Connects, and creates or upgrades the tables.
    pub async fn open(location: &str) -> Result<Self> {
        let database = Self(Servers::new(location, |name| std::env::var(name).ok())?);
        let mut pipeline = database.connect_for_bulk().await?;
        let fsync_is_off = sql!("SELECT 1 WHERE current_setting('fsync') = 'off'");
        if pipeline.has_rows(fsync_is_off).await? {
            tracing::warn!("PostgreSQL runs with fsync off, so a power cut can lose moves");
        }
        pipeline.script(&format!("BEGIN; {MIGRATION_LOCK}")).await?;
        let tables_exist = sql!("SELECT 1 WHERE to_regclass('server') IS NOT NULL");
        let format = if pipeline.has_rows(tables_exist).await? {
            schema::format(pipeline.query(&[sql!(schema::FIND_FORMAT)]).await?)?
        } else {
            0
        };
        // A node checks the format only when it starts, so a running one would keep writing the old one.
        let is_older = (FIRST_FORMAT_WITH_NODES..schema::FORMAT).contains(&format);
        if is_older && pipeline.has_rows(leases::running_nodes()).await? {
            let why = "this version upgrades its format, so stop every node first";
            return Err(DbError::Failed(why.to_owned()));
        }
        let (script, set_format) = schema::upgrade(format, Dialect::Postgres);
        pipeline.script(&script).await?;
        pipeline.query(&[set_format, sql!("COMMIT")]).await?;
        Ok(database)
    }

    /// Opens a connection for work that may take minutes.
    pub async fn connect_for_bulk(&self) -> Result<Pipeline> {
        Pipeline::open(&self.0, SESSION_SETTINGS, BULK_TIMEOUT).await
    }
}

impl Database for Postgres {
    fn dialect(&self) -> Dialect {
        Dialect::Postgres
    }

    fn connect(&self, purpose: QueueKind) -> BoxFuture<'_, Result<Box<dyn Connection>>> {
        let settings = if purpose == QueueKind::Lists {
            SESSION_SETTINGS.to_owned()
        } else {
            format!("{SESSION_SETTINGS};{PLAN_ONCE_SETTINGS}")
        };
        let time_limit = match purpose {
            QueueKind::Lease => LEASE_TIMEOUT,
            QueueKind::Retention => BULK_TIMEOUT,
            QueueKind::Moves | QueueKind::Background | QueueKind::Loads | QueueKind::Lists => {
                BATCH_TIMEOUT
            }
        };
        async move {
            let pipeline = Pipeline::open(&self.0, &settings, time_limit).await?;
            Ok(Box::new(jobs::JobRunner { pipeline, purpose }) as _)
        }
        .boxed()
    }
}

/// The URL of a new database on the throwaway server that `.ci/postgres` starts.
#[cfg(test)]
pub(crate) async fn test_postgres() -> String {
    let server = std::env::var("TEST_POSTGRES").unwrap();
    let name = format!("test_{}", rand::random::<u64>());
    let default_database = Postgres::open(&format!("{server}/postgres")).await.unwrap();
    let pipeline = default_database.connect_for_bulk().await.unwrap();
    let create = format!("CREATE DATABASE {name}");
    pipeline.script(&create).await.unwrap();
    format!("{server}/{name}")
}
