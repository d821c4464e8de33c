//! The store's statements, values and errors in SQLite's terms.

use rusqlite::types::{Assign, ToSql, ValueRef};
use rusqlite::{Connection, ErrorCode};

use crate::db::sql::{Row, Rows, Statement, Value};
use crate::db::{DbError, Result};

pub(crate) fn query(connection: &Connection, statement: &Statement) -> Result<Rows> {
    let mut prepared = connection.prepare_cached(&statement.text)?;
    bind(&mut prepared, &statement.params)?;
    Ok(prepared
        .raw_query()
        .mapped(read_row)
        .collect::<Result<_, _>>()?)
}

/// To SQLite `$2` is a name, whose place is wherever it first appears in the statement.
fn bind(statement: &mut rusqlite::Statement, params: &[Value]) -> Result<()> {
    for place in 1..=statement.parameter_count() {
        let number = statement
            .parameter_name(place)
            .and_then(|name| name.strip_prefix('$')?.parse().ok());
        let value = number.and_then(|number: usize| params.get(number.checked_sub(1)?));
        statement.raw_bind_parameter(place, value.ok_or(rusqlite::Error::InvalidQuery)?)?;
    }
    Ok(())
}

fn read_row(row: &rusqlite::Row) -> rusqlite::Result<Row> {
    (0..row.as_ref().column_count())
        .map(|column| row.get_ref(column).map(value))
        .collect::<Result<_, _>>()
        .map(Row)
}

/// Streams a result that may not fit in memory.
#[cfg(feature = "postgres")]
pub(crate) fn for_each_row(
    connection: &Connection,
    query: &str,
    mut take: impl FnMut(Row) -> Result<()>,
) -> Result<()> {
    connection
        .prepare(query)?
        .query_map((), read_row)?
        .try_for_each(|row| take(row?))
}

fn value(value: ValueRef) -> Value {
    match value {
        ValueRef::Null | ValueRef::Real(_) => Value::Null,
        ValueRef::Integer(number) => Value::Int(number),
        ValueRef::Text(text) => Value::Text(String::from_utf8_lossy(text).into_owned()),
        ValueRef::Blob(bytes) => Value::Blob(bytes.to_vec()),
    }
}

impl ToSql for Value {
    fn to_sql(&self, to: Assign) -> rusqlite::Result<()> {
        let value = match self {
            Self::Null => ValueRef::Null,
            Self::Int(number) => ValueRef::Integer(*number),
            Self::Text(text) => ValueRef::Text(text.as_bytes()),
            Self::Blob(bytes) => ValueRef::Blob(bytes),
        };
        value.to_sql(to)
    }
}

impl From<rusqlite::Error> for DbError {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => {
                Self::Damaged(error.to_string())
            }
            _ => Self::Failed(error.to_string()),
        }
    }
}
