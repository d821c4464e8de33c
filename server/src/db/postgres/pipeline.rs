//! One connection, which sends many statements before it reads the first answer.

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
use crate::db::sql::{Row, Rows, Statement, Value};
use crate::db::{DbError, Result};

const CANCEL_TIMEOUT: Duration = Duration::from_secs(3);

pub(in crate::db) struct Pipeline {
    client: Client,
    driver: AbortHandle,
    tls: MakeRustlsConnect,
    patience: Duration,
    prepared: HashMap<Cow<'static, str>, tokio_postgres::Statement>,
}

/// A statement, whose parameters may also be arrays.
pub(super) struct Call<'a> {
    pub text: &'a Cow<'static, str>,
    pub params: Vec<&'a (dyn ToSql + Sync)>,
}

impl<'a> From<&'a Statement> for Call<'a> {
    fn from(statement: &'a Statement) -> Self {
        Self {
            text: &statement.text,
            params: statement.params.iter().map(|value| value as _).collect(),
        }
    }
}

pub(super) type Answer = Result<Rows, tokio_postgres::Error>;

impl Pipeline {
    /// `session` is a script of its settings.
    pub(super) async fn open(servers: &Servers, session: &str, patience: Duration) -> Result<Self> {
        let (client, driver) = servers.connect().await?;
        let pipeline = Self {
            client,
            driver,
            tls: servers.connector(),
            patience,
            prepared: HashMap::new(),
        };
        pipeline.script(session).await?;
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
        let calls: Vec<_> = statements.iter().map(Call::from).collect();
        Ok(self
            .fly(&calls)
            .await?
            .into_iter()
            .try_fold(Rows::new(), |_, answer| answer)?)
    }

    pub async fn finds(&mut self, statement: Statement) -> Result<bool> {
        Ok(!self.query(&[statement]).await?.is_empty())
    }

    /// Sends all `calls` in order, in one round trip. It takes one more if any is new to this connection.
    pub(super) async fn fly(&mut self, calls: &[Call<'_>]) -> Result<Vec<Answer>> {
        self.prepare(calls).await?;
        let answers = calls.iter().map(async |call| {
            let rows = self
                .client
                .query_raw(&self.prepared[call.text], call.params.iter().copied())
                .await?;
            rows.and_then(async |row| read_row(&row))
                .try_collect()
                .await
        });
        // Each is sent when it is first polled.
        self.wait(join_all(answers)).await
    }

    async fn prepare(&mut self, calls: &[Call<'_>]) -> Result<()> {
        let new: BTreeSet<_> = calls
            .iter()
            .map(|call| call.text)
            .filter(|&text| !self.prepared.contains_key(text))
            .collect();
        if !new.is_empty() {
            let prepared = self
                .wait(try_join_all(
                    new.iter().map(|text| self.client.prepare(text)),
                ))
                .await??;
            self.prepared.extend(new.into_iter().cloned().zip(prepared));
        }
        // The driver would leave out a call that does not fit, and still send the COMMIT behind it.
        let fits = |call: &Call| {
            let kinds = self.prepared[call.text].params();
            let fits = |(param, kind): (&&(dyn ToSql + Sync), &Type)| {
                param.to_sql_checked(kind, &mut BytesMut::new()).is_ok()
            };
            kinds.len() == call.params.len() && call.params.iter().zip(kinds).all(fits)
        };
        match calls.iter().find(|call| calls.len() > 1 && !fits(call)) {
            Some(call) => Err(DbError::Failed(format!(
                "the parameters do not fit: {}",
                call.text
            ))),
            None => Ok(()),
        }
    }

    /// Work that takes too long ends the connection, and is cancelled: PostgreSQL does not notice
    /// that a client has gone while it waits for a lock or a standby. `statement_timeout` would not
    /// do, since a commit whose wait for a standby is cancelled reports success.
    async fn wait<T>(&self, work: impl Future<Output = T>) -> Result<T> {
        timeout(self.patience, work).await.map_err(|_| {
            self.driver.abort();
            let (token, tls) = (self.client.cancel_token(), self.tls.clone());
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

fn read_row(row: &tokio_postgres::Row) -> Result<Row, tokio_postgres::Error> {
    (0..row.len())
        .map(|column| value(row, column))
        .collect::<Result<_, _>>()
        .map(Row)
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

    fn accepts(_: &Type) -> bool {
        true
    }

    to_sql_checked!();
}

impl From<tokio_postgres::Error> for DbError {
    fn from(error: tokio_postgres::Error) -> Self {
        // Not the database's detail, which quotes rows.
        Self::Failed(match (error.as_db_error(), error.source()) {
            (Some(refusal), _) => refusal.message().to_owned(),
            (None, Some(cause)) => format!("{error}: {cause}"),
            (None, None) => error.to_string(),
        })
    }
}
