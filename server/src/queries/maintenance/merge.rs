//! Merges one database of local games into another. Older clients gave each open window its own.

use std::fs;
use std::path::Path;

use rusqlite::{Connection, OpenFlags};
use sweepers_game::Identity;

use crate::db::sql::{encode, sql};
use crate::db::sqlite::{SqliteFile, backup, connect, lock, query, with_suffix};
use crate::db::{DbError, Result};
use crate::queries::Keys;

/// A SQLite file of local games, and the identity that its one player has in it.
pub(crate) struct PlayerFile<'a> {
    pub path: &'a Path,
    pub player: Identity,
}

/// Copies all rooms, replays and scores of `source` into `target`, as those of `target`'s player. It is one
/// transaction, which is safe to repeat. `source` is only read, and no server may be using either.
pub(crate) fn merge(source: &PlayerFile, target: &PlayerFile) -> Result<()> {
    let _source_lock = lock(&source.path.canonicalize()?)?;
    let _target_lock = SqliteFile::open(target.path)?;
    // The source's format is upgraded in a copy.
    let copy = with_suffix(source.path, ".merging");
    let remove_copy = || {
        for suffix in ["", "-wal", "-shm", "-journal", ".lock"] {
            _ = fs::remove_file(with_suffix(&copy, suffix));
        }
    };
    remove_copy();
    let merged = backup(source.path, &copy).and_then(|()| {
        let _copy_lock = SqliteFile::open(&copy)?;
        copy_rows(
            &PlayerFile {
                path: &copy,
                player: source.player,
            },
            target,
        )
    });
    remove_copy();
    merged
}

/// Runs `merge.sql`, which expects the source attached as `other`, and the table `change`.
fn copy_rows(source: &PlayerFile, target: &PlayerFile) -> Result<()> {
    let connection = connect(target.path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    let source_name = source
        .path
        .to_str()
        .ok_or_else(|| DbError::Failed("its name is not UTF-8".to_owned()))?;
    query(&connection, &sql!("ATTACH $1 AS other", source_name))?;
    let old_keys = keys_of(&connection, "other")?;
    let new_keys = keys_of(&connection, "main")?;
    let change = sql!(
        "CREATE TEMP TABLE change AS
         SELECT $1 AS old_identity, $2 AS old_key, $3 AS old_tag, $4 AS new_identity, $5 AS new_key, $6 AS new_tag",
        encode(&source.player)?,
        &old_keys.full_id(source.player),
        &old_keys.tag(source.player),
        encode(&target.player)?,
        &new_keys.full_id(target.player),
        &new_keys.tag(target.player),
    );
    query(&connection, &change)?;
    Ok(connection.execute_batch(concat!(
        "BEGIN IMMEDIATE;",
        include_str!("merge.sql"),
        "COMMIT"
    ))?)
}

/// The keys of the attached database with the name `schema`.
fn keys_of(connection: &Connection, schema: &str) -> Result<Keys> {
    let rows = query(
        connection,
        &sql!(format!("SELECT secret FROM {schema}.server")),
    )?;
    Ok(Keys::new(
        rows.first().ok_or(DbError::Foreign)?.blob("secret")?,
    ))
}
