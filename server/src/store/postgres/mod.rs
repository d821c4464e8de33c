//! PostgreSQL, which any number of servers can share.

mod options;
mod passfile;
mod servers;
mod tls;
mod verifier;

use std::collections::HashMap;
use std::error::Error;
use std::time::Duration;

use bytes::BytesMut;
use tokio::runtime::Handle;
use tokio::task::AbortHandle;
use tokio::time::timeout;
use tokio_postgres::types::{IsNull, ToSql, Type, to_sql_checked};
use tokio_postgres::{Client, Statement};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::sql::{Database, Dialect, Row, Sql, Value};
use super::{Result, StoreError, leases, schema};
use servers::Servers;

/// Beyond this the connection is given up, which is the only cure for a network that drops packets.
const CALL_TIMEOUT: Duration = Duration::from_secs(10);
const CANCEL_TIMEOUT: Duration = Duration::from_secs(3);
/// A node that freezes inside a transaction must lose its locks before it loses its lease. And a
/// commit must be on disk, and on any synchronous standby, whatever the database's own default:
/// only `remote_apply` is stricter than `on`.
const SESSION: &str = "SET idle_in_transaction_session_timeout = '2s';
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') <> 'remote_apply'";
const MIGRATION_TIMEOUT: Duration = Duration::from_secs(600);
/// Any number that no other program uses for an advisory lock on this database.
const MIGRATION_LOCK: &str = "SELECT pg_advisory_xact_lock(1398231122)";
const FIRST_FORMAT_WITH_NODES: usize = 2;

pub(super) struct Postgres {
    servers: Servers,
    runtime: Handle,
}

impl Postgres {
    /// Creates or upgrades the tables. It blocks, and needs a tokio runtime beside it.
    pub fn open(location: &str) -> Result<Self> {
        let servers = Servers::new(location, |name| std::env::var(name).ok())?;
        let database = Self { servers, runtime: Handle::current() };
        // An upgrade rewrites tables of any size, and other nodes that start wait for it.
        let sql = &mut database.connect_with(MIGRATION_TIMEOUT)?;
        if sql.first("SELECT 1 WHERE current_setting('fsync') = 'off'", &[])?.is_some() {
            tracing::warn!("PostgreSQL runs with fsync off, so a power cut can lose moves");
        }
        sql.begin()?;
        sql.script(MIGRATION_LOCK)?;
        let has_tables = sql.first("SELECT 1 WHERE to_regclass('server') IS NOT NULL", &[])?.is_some();
        let format = if has_tables { schema::format(sql)? } else { 0 };
        // A node checks the format only when it starts, and would go on writing the old one.
        if (FIRST_FORMAT_WITH_NODES..schema::FORMAT).contains(&format) && leases::any_node_runs(sql)? {
            let why = "this version upgrades its format, so stop every node first";
            return Err(StoreError::Failed(why.to_owned()));
        }
        schema::migrate(sql, format)?;
        sql.script("COMMIT")?;
        Ok(database)
    }

    fn connect_with(&self, patience: Duration) -> Result<Connection> {
        let (client, driver) = self.runtime.block_on(self.servers.connect())?;
        let (runtime, tls) = (self.runtime.clone(), self.servers.connector());
        let mut connection = Connection { client, driver, runtime, tls, patience, prepared: HashMap::new() };
        connection.script(SESSION)?;
        Ok(connection)
    }
}

impl Database for Postgres {
    fn connect(&self) -> Result<Box<dyn Sql>> {
        Ok(Box::new(self.connect_with(CALL_TIMEOUT)?))
    }
}

struct Connection {
    client: Client,
    driver: AbortHandle,
    runtime: Handle,
    tls: MakeRustlsConnect,
    patience: Duration,
    /// The store's statements are a fixed set.
    prepared: HashMap<String, Statement>,
}

impl Connection {
    /// A call that takes too long ends the connection, and is cancelled: PostgreSQL does not notice
    /// that a client has gone while it waits for a lock or a standby. `statement_timeout` would not
    /// do, since a commit whose wait for a standby is cancelled reports success.
    fn wait<T>(&self, work: impl Future<Output = Result<T, tokio_postgres::Error>>) -> Result<T> {
        self.runtime.block_on(async {
            if let Ok(done) = timeout(self.patience, work).await {
                return Ok(done?);
            }
            self.driver.abort();
            _ = timeout(CANCEL_TIMEOUT, self.client.cancel_token().cancel_query(self.tls.clone())).await;
            Err(StoreError::Failed("PostgreSQL did not answer in time".to_owned()))
        })
    }

    fn prepare(&mut self, text: &str) -> Result<Statement> {
        if let Some(statement) = self.prepared.get(text) {
            return Ok(statement.clone());
        }
        let statement = self.wait(self.client.prepare(text))?;
        self.prepared.insert(text.to_owned(), statement.clone());
        Ok(statement)
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.driver.abort();
    }
}

impl Sql for Connection {
    fn dialect(&self) -> Dialect {
        Dialect::Postgres
    }

    fn execute(&mut self, statement: &str, params: &[Value]) -> Result<u64> {
        let statement = self.prepare(statement)?;
        self.wait(self.client.execute_raw(&statement, params))
    }

    fn query(&mut self, statement: &str, params: &[Value]) -> Result<Vec<Row>> {
        let (statement, params) =
            (self.prepare(statement)?, params.iter().map(|it| it as _).collect::<Vec<_>>());
        let rows = self.wait(self.client.query(&statement, &params))?;
        rows.iter()
            .map(|row| (0..row.len()).map(|column| value(row, column)).collect::<Result<_>>().map(Row))
            .collect()
    }

    fn script(&mut self, statements: &str) -> Result<()> {
        self.wait(self.client.batch_execute(statements))
    }

    fn begin(&mut self) -> Result<()> {
        self.script("BEGIN ISOLATION LEVEL READ COMMITTED")
    }

    fn is_broken(&self) -> bool {
        self.client.is_closed()
    }
}

fn value(row: &tokio_postgres::Row, column: usize) -> Result<Value> {
    Ok(match *row.columns()[column].type_() {
        Type::INT8 => row.try_get::<_, Option<i64>>(column)?.into(),
        Type::INT4 => row.try_get::<_, Option<i32>>(column)?.map(i64::from).into(),
        Type::BYTEA => row.try_get::<_, Option<Vec<u8>>>(column)?.into(),
        _ => row.try_get::<_, Option<&str>>(column)?.into(),
    })
}

impl ToSql for Value {
    fn to_sql(&self, kind: &Type, out: &mut BytesMut) -> Result<IsNull, Box<dyn Error + Sync + Send>> {
        match self {
            Self::Null => Ok(IsNull::Yes),
            Self::Int(number) => number.to_sql_checked(kind, out),
            Self::Text(text) => text.to_sql_checked(kind, out),
            Self::Blob(bytes) => bytes.to_sql_checked(kind, out),
        }
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    to_sql_checked!();
}

impl From<tokio_postgres::Error> for StoreError {
    fn from(error: tokio_postgres::Error) -> Self {
        // Not the database's detail, which quotes rows.
        Self::Failed(match (error.as_db_error(), error.source()) {
            (Some(refusal), _) => refusal.message().to_owned(),
            (None, Some(cause)) => format!("{error}: {cause}"),
            (None, None) => error.to_string(),
        })
    }
}

/// The URL of a new database on the throwaway server that `.ci/postgres` starts.
#[cfg(test)]
pub(crate) fn test_postgres() -> String {
    let (server, name) = (std::env::var("TEST_POSTGRES").unwrap(), format!("test_{}", rand::random::<u64>()));
    let usual = Postgres::open(&format!("{server}/postgres")).unwrap();
    usual.connect().unwrap().script(&format!("CREATE DATABASE {name}")).unwrap();
    format!("{server}/{name}")
}
