//! Runs one statement on SQLite, and converts values and errors to and from SQLite's.

use std::borrow::Cow;
use std::collections::HashMap;

use rusqlite::types::{Assign, ToSql, ValueRef};
use rusqlite::{Connection, ErrorCode};

use crate::db::sql::{ColumnNames, Row, Rows, Statement, Value};
use crate::db::{DbError, Result};

/// Runs a statement that is too rare to need a [`ColumnCache`].
pub(crate) fn query(connection: &Connection, statement: &Statement) -> Result<Rows> {
    ColumnCache::default().query(connection, statement)
}

/// The column names of each statement that has returned a row, so that they are copied only once.
#[derive(Default)]
pub(super) struct ColumnCache(HashMap<Cow<'static, str>, ColumnNames>);

impl ColumnCache {
    /// Runs a statement, and returns all of its rows.
    pub fn query(&mut self, connection: &Connection, statement: &Statement) -> Result<Rows> {
        let mut prepared = connection.prepare_cached(&statement.text)?;
        bind(&mut prepared, &statement.params)?;
        let mut cursor = prepared.raw_query();
        let mut rows = Rows::new();
        while let Some(row) = cursor.next()? {
            let names = match rows.first() {
                Some(first) => first.names.clone(),
                None => self.names(statement, row.as_ref()),
            };
            rows.push(read_row(row, names)?);
        }
        Ok(rows)
    }

    fn names(&mut self, statement: &Statement, prepared: &rusqlite::Statement) -> ColumnNames {
        if let Some(names) = self.0.get(&statement.text) {
            return names.clone();
        }
        let names = column_names(prepared);
        self.0.insert(statement.text.clone(), names.clone());
        names
    }
}

/// Passes each row to `visit` as it is read, for a result that may not fit in memory.
#[cfg(feature = "postgres")]
pub(crate) fn for_each_row(
    connection: &Connection,
    query: &str,
    mut visit: impl FnMut(Row) -> Result<()>,
) -> Result<()> {
    let mut prepared = connection.prepare(query)?;
    let names = column_names(&prepared);
    let mut cursor = prepared.raw_query();
    while let Some(row) = cursor.next()? {
        visit(read_row(row, names.clone())?)?;
    }
    Ok(())
}

/// Binds `$1` to the first parameter, and so on. SQLite takes `$2` for a name instead of a number, and
/// gives it an index by where it first appears in the statement.
fn bind(statement: &mut rusqlite::Statement, params: &[Value]) -> Result<()> {
    let param_named = |name: &str| {
        let number: usize = name.strip_prefix('$')?.parse().ok()?;
        params.get(number.checked_sub(1)?)
    };
    for index in 1..=statement.parameter_count() {
        let value = statement.parameter_name(index).and_then(param_named);
        statement.raw_bind_parameter(index, value.ok_or(rusqlite::Error::InvalidQuery)?)?;
    }
    Ok(())
}

fn column_names(prepared: &rusqlite::Statement) -> ColumnNames {
    prepared.column_names().map(str::to_owned).collect()
}

fn read_row(row: &rusqlite::Row, names: ColumnNames) -> Result<Row> {
    let mut values = Vec::with_capacity(names.len());
    for index in 0..names.len() {
        values.push(value(row.get_ref(index)?));
    }
    Ok(Row { names, values })
}

/// Converts a column's value. No table has floating-point numbers, so one reads as NULL.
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
