//! Statements and rows as plain data that belongs to neither engine. This lets a query be written
//! once for both, and lets the statements of many callers be queued and sent together.

use std::borrow::Cow;
use std::io;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{DbError, Result};

/// The variant of SQL that a database takes. The few statements that differ match on this.
#[derive(Clone, Copy)]
pub(crate) enum Dialect {
    Sqlite,
    #[cfg_attr(not(feature = "postgres"), expect(dead_code))]
    Postgres,
}

/// SQL with its parameters, which are written `$1`, `$2` and so on. Both engines take that form.
#[derive(Clone, Debug)]
pub(crate) struct Statement {
    /// Must come from a fixed set of texts, because a connection prepares each once and keeps it.
    pub text: Cow<'static, str>,
    pub params: Vec<Value>,
}

/// Makes a [`Statement`] from its text and its parameters.
macro_rules! sql {
    ($text:expr $(, $value:expr)* $(,)?) => {
        $crate::db::sql::Statement {
            text: $text.into(),
            params: vec![$($crate::db::sql::Value::from($value)),*],
        }
    };
}
pub(crate) use sql;

/// A parameter, or the content of a column. Booleans are stored as 0 and 1.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Value {
    Null,
    Int(i64),
    Text(String),
    Blob(Vec<u8>),
}

impl Value {
    /// Its approximate size.
    pub fn bytes(&self) -> usize {
        match self {
            Self::Null | Self::Int(_) => size_of::<i64>(),
            Self::Text(text) => text.len(),
            Self::Blob(bytes) => bytes.len(),
        }
    }
}

impl From<i64> for Value {
    fn from(number: i64) -> Self {
        Self::Int(number)
    }
}

/// Both engines store signed integers, so a larger number becomes `i64::MAX`.
impl From<u64> for Value {
    fn from(number: u64) -> Self {
        Self::Int(number.try_into().unwrap_or(i64::MAX))
    }
}

impl From<i32> for Value {
    fn from(number: i32) -> Self {
        Self::Int(number.into())
    }
}

impl From<u32> for Value {
    fn from(number: u32) -> Self {
        Self::Int(number.into())
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Self::Int(flag.into())
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<&String> for Value {
    fn from(text: &String) -> Self {
        Self::Text(text.clone())
    }
}

impl From<Vec<u8>> for Value {
    fn from(bytes: Vec<u8>) -> Self {
        Self::Blob(bytes)
    }
}

impl From<&[u8]> for Value {
    fn from(bytes: &[u8]) -> Self {
        Self::Blob(bytes.to_vec())
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

/// What one statement returned.
pub(crate) type Rows = Vec<Row>;

/// The names of a statement's columns, in order. A connection collects them once for each
/// statement, and all rows of that statement share them.
pub(super) type ColumnNames = Arc<[String]>;

/// One row of a result. Its columns are read by name, so a computed column needs an `AS` name.
#[derive(Debug)]
pub(crate) struct Row {
    pub(super) names: ColumnNames,
    pub(super) values: Vec<Value>,
}

impl Row {
    fn value(&self, column: &str) -> Result<&Value> {
        let index = self.names.iter().position(|name| name == column);
        // This is a mistake in the query. It is not `Damaged`, which some callers skip over.
        index
            .and_then(|index| self.values.get(index))
            .ok_or_else(|| DbError::Failed(format!("a query returned no column named {column}")))
    }

    /// Reads an integer, which must fit in `T`.
    pub fn int<T: TryFrom<i64>>(&self, column: &str) -> Result<T> {
        match *self.value(column)? {
            Value::Int(number) => number.try_into().map_err(|_| wrong_type()),
            _ => Err(wrong_type()),
        }
    }

    /// Reads a boolean that is stored as 0 or 1.
    pub fn bool(&self, column: &str) -> Result<bool> {
        Ok(self.int::<u8>(column)? == 1)
    }

    /// Reads text. NULL reads as the empty string.
    pub fn string(&self, column: &str) -> Result<String> {
        match self.value(column)? {
            Value::Text(text) => Ok(text.clone()),
            Value::Null => Ok(String::new()),
            _ => Err(wrong_type()),
        }
    }

    pub fn blob(&self, column: &str) -> Result<&[u8]> {
        match self.value(column)? {
            Value::Blob(bytes) => Ok(bytes),
            _ => Err(wrong_type()),
        }
    }

    /// Reads a blob that [`encode`] wrote.
    pub fn decode<T: DeserializeOwned>(&self, column: &str) -> Result<T> {
        rmp_serde::from_slice(self.blob(column)?)
            .map_err(|error| DbError::Damaged(error.to_string()))
    }

    /// Reads a blob that holds a protobuf message.
    pub fn message<T: prost::Message + Default>(&self, column: &str) -> Result<T> {
        T::decode(self.blob(column)?).map_err(|error| DbError::Damaged(error.to_string()))
    }

    /// The approximate size of its values.
    pub(super) fn bytes(&self) -> usize {
        self.values.iter().map(Value::bytes).sum()
    }
}

fn wrong_type() -> DbError {
    DbError::Damaged("a column holds a value of the wrong type".to_owned())
}

/// Encodes a value as MessagePack with field names, so that later formats can add fields.
pub(crate) fn encode(value: &impl Serialize) -> Result<Vec<u8>> {
    rmp_serde::to_vec_named(value).map_err(|error| DbError::Failed(error.to_string()))
}

/// The number of bytes that [`encode`] would return, counted without allocating them.
pub(crate) fn encoded_len(value: &impl Serialize) -> usize {
    struct Counter(usize);

    impl io::Write for Counter {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0 += bytes.len();
            Ok(bytes.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    let mut counter = Counter(0);
    _ = rmp_serde::encode::write_named(&mut counter, value);
    counter.0
}
