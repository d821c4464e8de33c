//! Statements and rows as plain data, so that SQL is written once and many jobs can share a flight.

use std::borrow::Cow;
use std::io;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{DbError, Result};

/// Whose SQL a database speaks. The few statements that differ are chosen by a match on this.
#[derive(Clone, Copy)]
pub(crate) enum Dialect {
    Sqlite,
    #[cfg_attr(not(feature = "postgres"), expect(dead_code))]
    Postgres,
}

/// Parameters are written `$1`, `$2` and so on, which both engines take.
#[derive(Clone, Debug)]
pub(crate) struct Statement {
    /// One of a fixed set, since each is prepared once and kept.
    pub text: Cow<'static, str>,
    pub params: Vec<Value>,
}

/// A [`Statement`], from its text and its parameters.
macro_rules! sql {
    ($text:expr $(, $value:expr)* $(,)?) => {
        $crate::db::sql::Statement {
            text: $text.into(),
            params: vec![$($crate::db::sql::Value::from($value)),*],
        }
    };
}
pub(crate) use sql;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Value {
    Null,
    Int(i64),
    Text(String),
    Blob(Vec<u8>),
}

impl Value {
    pub fn bytes(&self) -> usize {
        match self {
            Self::Null | Self::Int(_) => size_of::<i64>(),
            Self::Text(text) => text.len(),
            Self::Blob(bytes) => bytes.len(),
        }
    }
}

macro_rules! values_from {
    ($($type:ty: |$it:ident| $value:expr;)*) => {$(
        impl From<$type> for Value {
            fn from($it: $type) -> Self {
                $value
            }
        }
    )*};
}

values_from! {
    i64: |it| Self::Int(it);
    u64: |it| Self::Int(it.try_into().unwrap_or(i64::MAX));
    i32: |it| Self::Int(it.into());
    u32: |it| Self::Int(it.into());
    bool: |it| Self::Int(it.into());
    &str: |it| Self::Text(it.to_owned());
    &String: |it| Self::Text(it.clone());
    Vec<u8>: |it| Self::Blob(it);
    &[u8]: |it| Self::Blob(it.to_vec());
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

/// What one statement returned.
pub(crate) type Rows = Vec<Row>;

#[derive(Debug)]
pub(crate) struct Row(pub Vec<Value>);

impl Row {
    pub fn int<T: TryFrom<i64>>(&self, column: usize) -> Result<T> {
        match self.0.get(column) {
            Some(&Value::Int(number)) => number.try_into().map_err(|_| wrong_type()),
            _ => Err(wrong_type()),
        }
    }

    /// NULL reads as empty.
    pub fn text(&self, column: usize) -> Result<String> {
        match self.0.get(column) {
            Some(Value::Text(text)) => Ok(text.clone()),
            Some(Value::Null) => Ok(String::new()),
            _ => Err(wrong_type()),
        }
    }

    pub fn blob(&self, column: usize) -> Result<&[u8]> {
        match self.0.get(column) {
            Some(Value::Blob(bytes)) => Ok(bytes),
            _ => Err(wrong_type()),
        }
    }

    /// Reads what [`encode`] wrote.
    pub fn decode<T: DeserializeOwned>(&self, column: usize) -> Result<T> {
        rmp_serde::from_slice(self.blob(column)?)
            .map_err(|error| DbError::Damaged(error.to_string()))
    }

    pub fn message<T: prost::Message + Default>(&self, column: usize) -> Result<T> {
        T::decode(self.blob(column)?).map_err(|error| DbError::Damaged(error.to_string()))
    }
}

fn wrong_type() -> DbError {
    DbError::Damaged("a column holds a value of the wrong type".to_owned())
}

/// MessagePack with field names, so that later formats can add fields.
pub(crate) fn encode(value: &impl Serialize) -> Result<Vec<u8>> {
    rmp_serde::to_vec_named(value).map_err(|error| DbError::Failed(error.to_string()))
}

/// The length of what [`encode`] would give.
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
