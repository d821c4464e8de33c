//! A connection to PostgreSQL that sends many statements before it reads the first answer.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};
use std::error::Error;
use std::time::Duration;

use bytes::BytesMut;
use futures_util::TryStreamExt;
use futures_util::future::{join_all, try_join_all};
use tokio::task::AbortHandle;
use tokio::time::timeout;
use tokio_postgres::Client;
use tokio_postgres::types::{IsNull, ToSql, Type, to_sql_checked};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::servers::Servers;
use crate::db::sql::{ColumnNames, Row, Rows, Statement, Value};
use crate::db::{DbError, Result};

const CANCEL_TIMEOUT: Duration = Duration::from_secs(3);

pub(in crate::db) struct Pipeline {
    client: Client,
    /// Ends the task that reads and writes the socket.
    driver: AbortHandle,
    /// For the second connection that cancelling a query takes.
    tls: MakeRustlsConnect,
    /// How long to wait for the answers of one round trip.
    time_limit: Duration,
    prepared: HashMap<Cow<'static, str>, Prepared>,
}

struct Prepared {
    statement: tokio_postgres::Statement,
    names: ColumnNames,
}

/// A borrowed [`Statement`] in the form that the driver takes. Its parameters may also be arrays.
pub(super) struct BorrowedStatement<'a> {
    pub text: &'a Cow<'static, str>,
    pub params: Vec<&'a (dyn ToSql + Sync)>,
}

impl<'a> From<&'a Statement> for BorrowedStatement<'a> {
    fn from(statement: &'a Statement) -> Self {
        Self {
            text: &statement.text,
            params: statement.params.iter().map(|value| value as _).collect(),
        }
    }
}

/// The result of one [`BorrowedStatement`].
pub(super) type Answer = Result<Rows, tokio_postgres::Error>;

impl Pipeline {
    /// Connects, and runs the script `settings`.
    pub(super) async fn open(
        servers: &Servers,
        settings: &str,
        time_limit: Duration,
    ) -> Result<Self> {
        let (client, driver) = servers.connect().await?;
        let pipeline = Self {
            client,
            driver,
            tls: servers.connector(),
            time_limit,
            prepared: HashMap::new(),
        };
        pipeline.script(settings).await?;
        Ok(pipeline)
    }

    pub(super) fn is_broken(&self) -> bool {
        self.client.is_closed()
    }

    /// Runs statements that have no parameters.
    pub async fn script(&self, statements: &str) -> Result<()> {
        Ok(self.wait(self.client.batch_execute(statements)).await??)
    }

    /// Returns the rows of the last statement, if all succeed.
    pub async fn query(&mut self, statements: &[Statement]) -> Result<Rows> {
        let calls: Vec<_> = statements.iter().map(BorrowedStatement::from).collect();
        let mut last_rows = Rows::new();
        for answer in self.send_batch(&calls).await? {
            last_rows = answer?;
        }
        Ok(last_rows)
    }

    pub async fn has_rows(&mut self, statement: Statement) -> Result<bool> {
        Ok(!self.query(&[statement]).await?.is_empty())
    }

    /// Sends all `calls` in order, in one round trip. It takes one more if any is new to this connection.
    pub(super) async fn send_batch(
        &mut self,
        calls: &[BorrowedStatement<'_>],
    ) -> Result<Vec<Answer>> {
        self.prepare(calls).await?;
        // The driver would skip a call whose parameters do not fit, and still send the COMMIT behind it.
        if calls.len() > 1
            && let Some(call) = calls.iter().find(|call| !self.params_fit(call))
        {
            let why = format!("the parameters do not fit: {}", call.text);
            return Err(DbError::Failed(why));
        }
        let answers = calls.iter().map(async |call| {
            let Prepared { statement, names } = &self.prepared[call.text];
            let params = call.params.iter().copied();
            let rows = self.client.query_raw(statement, params).await?;
            rows.and_then(async |row| read_row(&row, names.clone()))
                .try_collect()
                .await
        });
        // Each call is sent when its future is first polled, which `join_all` does in order.
        self.wait(join_all(answers)).await
    }

    /// Prepares the statements that this connection has not seen yet.
    async fn prepare(&mut self, calls: &[BorrowedStatement<'_>]) -> Result<()> {
        let new_texts: BTreeSet<_> = calls
            .iter()
            .map(|call| call.text)
            .filter(|&text| !self.prepared.contains_key(text))
            .collect();
        if new_texts.is_empty() {
            return Ok(());
        }
        let preparing = try_join_all(new_texts.iter().map(|text| self.client.prepare(text)));
        let statements = self.wait(preparing).await??;
        for (text, statement) in new_texts.into_iter().zip(statements) {
            let columns = statement.columns().iter();
            let names = columns.map(|column| column.name().to_owned()).collect();
            self.prepared
                .insert(text.clone(), Prepared { statement, names });
        }
        Ok(())
    }

    /// Whether a call has the number and types of parameters that its prepared statement takes.
    fn params_fit(&self, call: &BorrowedStatement) -> bool {
        let types = self.prepared[call.text].statement.params();
        if types.len() != call.params.len() {
            return false;
        }
        let mut params = call.params.iter().zip(types);
        params.all(|(param, kind)| param.to_sql_checked(kind, &mut BytesMut::new()).is_ok())
    }

    /// Waits for `work`. If it takes too long, closes the connection and cancels the query.
    ///
    /// Closing is not enough, because PostgreSQL does not notice that a client has gone while it waits
    /// for a lock or a standby. `statement_timeout` is no substitute, because a commit reports success
    /// when its wait for a standby is cancelled.
    async fn wait<T>(&self, work: impl Future<Output = T>) -> Result<T> {
        timeout(self.time_limit, work).await.map_err(|_| {
            self.driver.abort();
            let token = self.client.cancel_token();
            let tls = self.tls.clone();
            tokio::spawn(async move { timeout(CANCEL_TIMEOUT, token.cancel_query(tls)).await });
            DbError::Failed("PostgreSQL did not answer in time".to_owned())
        })
    }
}

impl Drop for Pipeline {
    fn drop(&mut self) {
        self.driver.abort();
    }
}

fn read_row(row: &tokio_postgres::Row, names: ColumnNames) -> Result<Row, tokio_postgres::Error> {
    let mut values = Vec::with_capacity(row.len());
    for index in 0..row.len() {
        values.push(value(row, index)?);
    }
    Ok(Row { names, values })
}

fn value(row: &tokio_postgres::Row, column: usize) -> Result<Value, tokio_postgres::Error> {
    Ok(match *row.columns()[column].type_() {
        Type::INT8 => row.try_get::<_, Option<i64>>(column)?.into(),
        Type::INT4 => row.try_get::<_, Option<i32>>(column)?.map(i64::from).into(),
        Type::BYTEA => row.try_get::<_, Option<Vec<u8>>>(column)?.into(),
        _ => row.try_get::<_, Option<&str>>(column)?.into(),
    })
}

impl ToSql for Value {
    fn to_sql(
        &self,
        kind: &Type,
        out: &mut BytesMut,
    ) -> Result<IsNull, Box<dyn Error + Sync + Send>> {
        match self {
            Self::Null => Ok(IsNull::Yes),
            Self::Int(number) => number.to_sql_checked(kind, out),
            Self::Text(text) => text.to_sql_checked(kind, out),
            Self::Blob(bytes) => bytes.to_sql_checked(kind, out),
        }
    }

    /// Each variant checks the type for itself, in `to_sql`.
    fn accepts(_: &Type) -> bool {
        true
    }

    to_sql_checked!();
}

impl From<tokio_postgres::Error> for DbError {
    fn from(error: tokio_postgres::Error) -> Self {
        // The detail of a database error is left out, because it quotes the content of rows.
        Self::Failed(match (error.as_db_error(), error.source()) {
            (Some(refusal), _) => refusal.message().to_owned(),
            (None, Some(cause)) => format!("{error}: {cause}"),
            (None, None) => error.to_string(),
        })
    }
}
