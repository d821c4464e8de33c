//! A log of steps with checkpoints, which only the writer of its current epoch can append to.
//!
//! Rooms were the first things to have one, so the tables' column for a log's id is `room`.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::name::Name;
use super::sql::{Dialect, Sql, encode, params};
use super::{Result, Store, StoreError};

/// How many steps are read at once. A page runs on to the end of the commit that holds its last.
const PAGE: u64 = 2_048;

/// The end of a log, as its writer believes it to be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Head {
    pub id: i64,
    pub epoch: i64,
    pub version: u64,
}

/// State that can be read back from a log.
pub(crate) trait Stored: Sized + Send + 'static {
    /// The state as of `head`.
    fn read(sql: &mut dyn Sql, head: Head) -> Result<Self>;
}

/// Steps for a log and all that follows from them, to be stored together or not at all.
pub(crate) trait Change: Send + 'static {
    /// What only the database could tell about it, such as a place in a table.
    type Receipt: Send + 'static;

    /// How far it moves the log's version.
    fn steps(&self) -> u64;
    /// Writes it after `head`. It may be run again if its transaction is rolled back.
    fn write(&self, sql: &mut dyn Sql, head: Head) -> Result<Self::Receipt>;
}

/// A log that is new, or that retention has emptied, ends at its checkpoint.
macro_rules! find_head {
    ($lock:literal) => {
        concat!(
            "SELECT epoch, COALESCE(
                (SELECT MAX(version) FROM log WHERE room = $1),
                (SELECT MAX(version) FROM checkpoints WHERE room = $1)
            ) FROM heads WHERE room = $1",
            $lock
        )
    };
}

impl Head {
    /// The epoch cannot rise until the transaction ends. An epoch has one writer, so neither can
    /// the version.
    fn read(sql: &mut dyn Sql, id: i64) -> Result<Option<Self>> {
        let find = match sql.dialect() {
            // Its writers take turns anyway.
            Dialect::Sqlite => find_head!(""),
            Dialect::Postgres => find_head!(" FOR SHARE"),
        };
        let row = sql.first(find, params![id])?;
        row.map(|row| Ok(Self { id, epoch: row.int(0)?, version: row.int(1)? })).transpose()
    }
}

impl Store {
    /// The named thing as it was last committed.
    pub async fn load<T: Stored>(&self, name: &Name) -> Result<Option<(Head, T)>> {
        let name = name.clone();
        self.read(move |sql| {
            // The epoch is read together with the name. Read later, it could be the one after the
            // name was closed, and the writer would never be fenced.
            let find = "SELECT id, epoch FROM rooms JOIN heads ON room = id WHERE name = $1";
            let Some(row) = sql.first(find, params![name.as_str()])? else { return Ok(None) };
            let Some(head) = Head::read(sql, row.int(0)?)? else { return Ok(None) };
            let head = Head { epoch: row.int(1)?, ..head };
            Ok(Some((head, T::read(sql, head)?)))
        })
        .await
    }

    /// Appends at `head`. Returns `None`, with nothing stored, if the head has moved.
    pub async fn append<C: Change>(&self, head: Head, change: C) -> Result<Option<C::Receipt>> {
        self.write(move |sql| {
            let is_current = Head::read(sql, head.id)? == Some(head);
            is_current.then(|| change.write(sql, head)).transpose()
        })
        .await
    }
}

/// The whole state at one version of a log.
pub(crate) struct Checkpoint {
    version: u64,
    /// The stage that starts here. With 0, the checkpoint is kept only until the next.
    stage: u32,
    state: Vec<u8>,
}

impl Checkpoint {
    pub fn new(state: &impl Serialize, version: u64, stage: u32) -> Result<Self> {
        Ok(Self { version, stage, state: encode(state)? })
    }

    pub fn insert(&self, sql: &mut dyn Sql, id: i64) -> Result<()> {
        // Each checkpoint deletes its predecessor if that began no stage, so no older one is left.
        sql.execute(
            "DELETE FROM checkpoints WHERE room = $1 AND stage = 0
             AND version = (SELECT MAX(version) FROM checkpoints WHERE room = $1)",
            params![id],
        )?;
        let insert = "INSERT INTO checkpoints (room, version, stage, state) VALUES ($1, $2, $3, $4)";
        sql.execute(insert, params![id, self.version, self.stage, &self.state[..]]).map(drop)
    }
}

/// Begins the log of a new name, with its first checkpoint. Returns its id, or `None` if the name
/// is taken. It is in no list of rooms and never counts as idle, until its row says otherwise.
pub(crate) fn begin(sql: &mut dyn Sql, name: &Name, first: &Checkpoint) -> Result<Option<i64>> {
    let id = i64::from_ne_bytes(rand::random()) & i64::MAX;
    let register = "INSERT INTO rooms (id, name, listed, players, active_at, settings)
        VALUES ($1, $2, 0, 0, $3, $4) ON CONFLICT DO NOTHING";
    if sql.execute(register, params![id, name.as_str(), u64::MAX, Vec::new()])? == 0 {
        return Ok(None);
    }
    sql.execute("INSERT INTO heads (room, epoch) VALUES ($1, 0)", params![id])?;
    first.insert(sql, id)?;
    Ok(Some(id))
}

pub(crate) fn insert_steps<S: Serialize>(sql: &mut dyn Sql, head: Head, steps: &[S]) -> Result<()> {
    if !steps.is_empty() {
        let append = "INSERT INTO log (room, version, steps) VALUES ($1, $2, $3)";
        sql.execute(append, params![head.id, head.version + steps.len() as u64, encode(&steps)?])?;
    }
    Ok(())
}

/// The latest checkpoint that is not past `version`.
pub(crate) fn checkpoint<T: DeserializeOwned>(sql: &mut dyn Sql, id: i64, version: u64) -> Result<T> {
    let find =
        "SELECT state FROM checkpoints WHERE room = $1 AND version <= $2 ORDER BY version DESC LIMIT 1";
    let row = sql.first(find, params![id, version])?;
    row.ok_or_else(|| StoreError::Damaged("a room has no checkpoint".to_owned()))?.decode(0)
}

/// At least one of the steps that follow version `after`, and none past version `last`.
pub(crate) fn steps<S: DeserializeOwned>(
    sql: &mut dyn Sql,
    id: i64,
    after: u64,
    last: u64,
) -> Result<Vec<S>> {
    let page = "SELECT version, steps FROM log WHERE room = $1 AND version > $2
        AND version <= (SELECT MIN(version) FROM log WHERE room = $1 AND version >= $3) ORDER BY version";
    let gap = || StoreError::Damaged("a room's log has a gap".to_owned());
    let (mut found, mut reached) = (Vec::new(), after);
    for row in sql.query(page, params![id, after, last.min(after + PAGE)])? {
        let (version, steps): (u64, Vec<S>) = (row.int(0)?, row.decode(1)?);
        let known = (reached + steps.len() as u64).checked_sub(version).ok_or_else(gap)?;
        found.extend(steps.into_iter().skip(known as usize));
        reached = version;
    }
    found.truncate((last - after) as usize);
    if found.is_empty() { Err(gap()) } else { Ok(found) }
}
