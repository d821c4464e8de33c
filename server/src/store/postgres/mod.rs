//! PostgreSQL, which any number of servers can share.

mod tls;

use std::collections::HashMap;
use std::error::Error;
use std::time::Duration;

use bytes::BytesMut;
use tokio::runtime::Handle;
use tokio::task::AbortHandle;
use tokio_postgres::types::{IsNull, ToSql, Type, to_sql_checked};
use tokio_postgres::{Client, Config, Statement};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::sql::{Database, Dialect, Row, Sql, Value};
use super::{Result, StoreError, leases, schema};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(3);
/// Beyond this the connection is given up, which is the only cure for a network that drops packets.
const CALL_TIMEOUT: Duration = Duration::from_secs(10);
/// A node that freezes inside a transaction must lose its locks before it loses its lease.
const SESSION: &str = "SET idle_in_transaction_session_timeout = '2s'";
/// Any number that no other program uses for an advisory lock on this database.
const MIGRATION_LOCK: &str = "SELECT pg_advisory_xact_lock(1398231122)";
const FIRST_FORMAT_WITH_NODES: usize = 2;

pub(super) struct Postgres {
    config: Config,
    tls: MakeRustlsConnect,
    runtime: Handle,
}

impl Postgres {
    /// Creates or upgrades the tables. It blocks, and needs a tokio runtime beside it.
    pub fn open(url: &str) -> Result<Self> {
        let (url, tls) = tls::split(url)?;
        let mut config: Config = url.parse()?;
        config.application_name("sweepers-server");
        let database = Self { config, tls, runtime: Handle::current() };
        let sql = &mut *database.connect()?;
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
}

impl Database for Postgres {
    fn connect(&self) -> Result<Box<dyn Sql>> {
        let (client, driver) = wait(&self.runtime, CONNECT_TIMEOUT, self.config.connect(self.tls.clone()))?;
        let driver = self.runtime.spawn(driver).abort_handle();
        let mut connection =
            Connection { client, driver, runtime: self.runtime.clone(), prepared: HashMap::new() };
        connection.script(SESSION)?;
        Ok(Box::new(connection))
    }
}

fn wait<T>(
    runtime: &Handle,
    patience: Duration,
    work: impl Future<Output = Result<T, tokio_postgres::Error>>,
) -> Result<T> {
    let waited = runtime.block_on(async { tokio::time::timeout(patience, work).await });
    Ok(waited.map_err(|_| StoreError::Failed("PostgreSQL did not answer in time".to_owned()))??)
}

struct Connection {
    client: Client,
    driver: AbortHandle,
    runtime: Handle,
    /// The store's statements are a fixed set.
    prepared: HashMap<String, Statement>,
}

impl Connection {
    fn prepare(&mut self, text: &str) -> Result<Statement> {
        if let Some(statement) = self.prepared.get(text) {
            return Ok(statement.clone());
        }
        let statement = wait(&self.runtime, CALL_TIMEOUT, self.client.prepare(text))?;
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
        wait(&self.runtime, CALL_TIMEOUT, self.client.execute_raw(&statement, params))
    }

    fn query(&mut self, statement: &str, params: &[Value]) -> Result<Vec<Row>> {
        let (statement, params) =
            (self.prepare(statement)?, params.iter().map(|it| it as _).collect::<Vec<_>>());
        let rows = wait(&self.runtime, CALL_TIMEOUT, self.client.query(&statement, &params))?;
        rows.iter()
            .map(|row| (0..row.len()).map(|column| value(row, column)).collect::<Result<_>>().map(Row))
            .collect()
    }

    fn script(&mut self, statements: &str) -> Result<()> {
        wait(&self.runtime, CALL_TIMEOUT, self.client.batch_execute(statements))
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
