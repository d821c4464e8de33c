//! PostgreSQL, which any number of servers can share.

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

use super::engine::{Connection, Database, Purpose};
use super::sql::{Dialect, sql};
use super::{DbError, Result, leases, schema};

/// Beyond this the connection is given up, which is the only cure for a network that drops packets.
const FLIGHT_TIMEOUT: Duration = Duration::from_secs(10);
/// A later answer is of no use to a lease.
const LEASE_TIMEOUT: Duration = Duration::from_secs(4);
/// For an upgrade, an import or a deletion, which can be of any size.
const BULK_TIMEOUT: Duration = Duration::from_secs(600);
/// A node that freezes inside a transaction, or whose machine vanishes in the middle of a flight, must
/// lose its locks about when it loses its lease. And a commit must be on disk, and on any synchronous
/// standby, whatever the database's own default: only `remote_apply` is stricter than `on`.
const SESSION: &str = "SET idle_in_transaction_session_timeout = '2s';
    SET tcp_keepalives_idle = 2; SET tcp_keepalives_interval = 1; SET tcp_keepalives_count = 4;
    SELECT set_config(name, '6s', false) FROM pg_settings WHERE name = 'tcp_user_timeout';
    SET default_transaction_isolation = 'read committed';
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') <> 'remote_apply'";
/// For statements that only follow keys. Planning one costs more than running it, so it is planned
/// once, and with its index even if the table is still small then.
const PLANNED_ONCE: &str = "SELECT set_config(name, wanted, false) FROM pg_settings JOIN (
        VALUES ('plan_cache_mode', 'force_generic_plan'), ('enable_seqscan', 'off'), ('jit', 'off')
    ) AS settings (name, wanted) USING (name)";
/// Any number that no other program uses for an advisory lock on this database.
const MIGRATION_LOCK: &str = "SELECT pg_advisory_xact_lock(1398231122)";
const FIRST_FORMAT_WITH_NODES: usize = 2;

pub(super) struct Postgres(Servers);

impl Postgres {
    /// Creates or upgrades the tables.
    pub async fn open(location: &str) -> Result<Self> {
        let database = Self(Servers::new(location, |name| std::env::var(name).ok())?);
        let mut pipeline = database.connect_for_bulk().await?;
        if pipeline
            .finds(sql!("SELECT 1 WHERE current_setting('fsync') = 'off'"))
            .await?
        {
            tracing::warn!("PostgreSQL runs with fsync off, so a power cut can lose moves");
        }
        pipeline.script(&format!("BEGIN; {MIGRATION_LOCK}")).await?;
        let format = match pipeline
            .finds(sql!("SELECT 1 WHERE to_regclass('server') IS NOT NULL"))
            .await?
        {
            true => schema::format(pipeline.query(&[sql!(schema::FIND_FORMAT)]).await?)?,
            false => 0,
        };
        // A node checks the format only when it starts, and would go on writing the old one.
        let is_older = (FIRST_FORMAT_WITH_NODES..schema::FORMAT).contains(&format);
        if is_older && pipeline.finds(leases::running_nodes()).await? {
            let why = "this version upgrades its format, so stop every node first";
            return Err(DbError::Failed(why.to_owned()));
        }
        let (script, note) = schema::upgrade(format, Dialect::Postgres);
        pipeline.script(&script).await?;
        pipeline.query(&[note, sql!("COMMIT")]).await?;
        Ok(database)
    }

    pub async fn connect_for_bulk(&self) -> Result<Pipeline> {
        Pipeline::open(&self.0, SESSION, BULK_TIMEOUT).await
    }
}

impl Database for Postgres {
    fn dialect(&self) -> Dialect {
        Dialect::Postgres
    }

    fn connect(&self, purpose: Purpose) -> BoxFuture<'_, Result<Box<dyn Connection>>> {
        let session = [
            SESSION,
            if purpose == Purpose::Lists {
                ""
            } else {
                PLANNED_ONCE
            },
        ]
        .join(";");
        let patience = match purpose {
            Purpose::Lease => LEASE_TIMEOUT,
            Purpose::Retention => BULK_TIMEOUT,
            _ => FLIGHT_TIMEOUT,
        };
        async move {
            let pipeline = Pipeline::open(&self.0, &session, patience).await?;
            Ok(Box::new(jobs::Runner { pipeline, purpose }) as _)
        }
        .boxed()
    }
}

/// The URL of a new database on the throwaway server that `.ci/postgres` starts.
#[cfg(test)]
pub(crate) async fn test_postgres() -> String {
    let (server, name) = (
        std::env::var("TEST_POSTGRES").unwrap(),
        format!("test_{}", rand::random::<u64>()),
    );
    let usual = Postgres::open(&format!("{server}/postgres")).await.unwrap();
    usual
        .connect_for_bulk()
        .await
        .unwrap()
        .script(&format!("CREATE DATABASE {name}"))
        .await
        .unwrap();
    format!("{server}/{name}")
}
