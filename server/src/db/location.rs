//! Tells from the value of `--db` which kind of database is meant.

use std::fmt;
use std::path::Path;

use super::{DbError, Result};

/// Nearly every connection string in libpq's keyword form has one of these.
const KEYWORDS: [&str; 7] = [
    "host", "hostaddr", "port", "dbname", "user", "password", "service",
];

/// Where a database is. `Postgres` omits the connection string, so that its password is never shown.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Location<'a> {
    Memory,
    File(&'a Path),
    Postgres,
}

impl<'a> Location<'a> {
    pub fn of(text: &'a str) -> Result<Self> {
        let refused = |why: &str| Err(DbError::Failed(why.to_owned()));
        if text == ":memory:" {
            Ok(Self::Memory)
        } else if text.starts_with("postgres://") || text.starts_with("postgresql://") {
            Ok(Self::Postgres)
        } else if has_keywords(text) && Path::new(text).exists() {
            refused(
                "--db is a PostgreSQL connection string, but a file has that name too; rename the file",
            )
        } else if has_keywords(text) {
            Ok(Self::Postgres)
        } else if text.contains("://") {
            refused("the only kind of URL that --db takes is postgres://")
        } else {
            Ok(Self::File(Path::new(text)))
        }
    }
}

/// Whether the word before some `=` is one of [`KEYWORDS`].
fn has_keywords(text: &str) -> bool {
    let before_each_equals_sign = text.rsplit('=').skip(1);
    before_each_equals_sign
        .filter_map(|before| before.split_whitespace().next_back())
        .any(|word| KEYWORDS.contains(&word))
}

impl fmt::Display for Location<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Memory => f.write_str("a database in memory"),
            Self::File(path) => write!(f, "the database {}", path.display()),
            Self::Postgres => f.write_str("the PostgreSQL database"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_connection_string_is_never_taken_for_a_file() {
        for text in [
            "host=db password=secret",
            " sslmode=require  dbname = games",
            "postgresql:///games",
        ] {
            assert_eq!(Location::of(text).unwrap(), Location::Postgres, "{text}");
        }
        for text in ["games.db", "./host=db", "year=2026/games.db", "my host"] {
            assert_eq!(Location::of(text).unwrap(), Location::File(Path::new(text)));
        }
        assert!(
            !Location::of("mysql://ann:secret@db")
                .unwrap_err()
                .to_string()
                .contains("secret")
        );
    }
}
