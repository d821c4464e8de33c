//! A log of steps with checkpoints, which only the writer of its current epoch can append to.
//!
//! The tables call a log's id `room`, whatever owns it.

use std::convert::Infallible;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::engine::{Append, Head, Job};
use super::name::LogName;
use super::sql::{Row, Rows, Statement, encode, sql};
use super::{Db, DbError, Result, off_thread};

/// How many steps of history are read at once, and how many bytes. A page runs on to the end of the
/// commit in which it reaches either.
const PAGE: u64 = 512;
const PAGE_BYTES: u64 = 256 << 10;
/// Decoding this much takes about as long as handing it to another thread.
const DECODED_IN_PLACE: usize = 8 << 10;

/// State that can be read back from a log.
pub(crate) trait Stored: Sized + Send + 'static {
    fn read(tail: &Tail) -> Result<Self>;
}

/// Steps for a log and all that follows from them, to be stored together or not at all.
pub(crate) trait Change: Send + 'static {
    type Step: Serialize;
    /// What only the database could tell about it, such as a place in a table.
    type Receipt: Send + 'static;

    fn steps(&self) -> &[Self::Step];
    /// What follows from the steps, for the log with this `id`.
    fn statements(&self, id: i64) -> Vec<Statement>;
    /// `rows` are those of each statement.
    fn receipt(self, rows: &[Rows]) -> Self::Receipt;
}

/// For an actor that needs one owner, and stores nothing.
impl Stored for () {
    fn read(_: &Tail) -> Result<Self> {
        Ok(())
    }
}

impl Change for Infallible {
    type Step = ();
    type Receipt = ();

    fn steps(&self) -> &[()] {
        match *self {}
    }

    fn statements(&self, _: i64) -> Vec<Statement> {
        match *self {}
    }

    fn receipt(self, _: &[Rows]) {}
}

/// A log's latest checkpoint, and the steps since.
pub(crate) struct Tail {
    /// The checkpoint's version.
    pub checkpointed: u64,
    /// How many players its row in the list of rooms counts.
    pub listed_players: u32,
    checkpoint: Row,
    commits: Rows,
}

impl Tail {
    pub fn checkpoint<T: DeserializeOwned>(&self) -> Result<T> {
        self.checkpoint.decode(1)
    }

    pub fn steps<S: DeserializeOwned>(&self) -> Result<Vec<S>> {
        steps_in(&self.commits, self.checkpointed)
    }

    /// Of a log whose writer deletes the steps that it no longer needs.
    pub fn kept_steps<S: DeserializeOwned>(&self) -> Result<Vec<S>> {
        let commits: Result<Vec<Vec<S>>> =
            self.commits.iter().map(|commit| commit.decode(1)).collect();
        Ok(commits?.into_iter().flatten().collect())
    }
}

impl Db {
    /// Gives a name an empty log, unless it has one, so that a node can own it.
    pub async fn register(&self, name: &LogName) -> Result<()> {
        self.write(begin(name, &Checkpoint::new(&(), 0, 0)?).1)
            .await
            .map(drop)
    }

    /// The named thing as it was last committed.
    pub async fn load<T: Stored>(&self, name: &LogName) -> Result<Option<(Head, T)>> {
        // One statement sees one moment. An epoch that was read later than the name could be the one
        // after the name was closed, and its writer would never be fenced.
        let find = "WITH found AS (
                SELECT id, epoch, players, (SELECT MAX(version) FROM checkpoints WHERE room = id) AS start
                FROM rooms JOIN heads ON room = id WHERE name = $1
            )
            SELECT version, state, id, epoch, players FROM found LEFT JOIN checkpoints ON room = id AND version = start
            UNION ALL SELECT version, steps, id, epoch, players FROM found JOIN log ON room = id AND version > start
            ORDER BY 1";
        let rows = self.look_up(sql!(find, name.as_str())).await?;
        let Some(end) = rows.last() else {
            return Ok(None);
        };
        let head = Head {
            id: end.int(2)?,
            epoch: end.int(3)?,
            version: end.int(0)?,
        };
        let read = move |mut commits: Rows| {
            let checkpoint = commits.remove(0);
            let (checkpointed, listed_players) = (checkpoint.int(0)?, checkpoint.int(4)?);
            T::read(&Tail {
                checkpointed,
                listed_players,
                checkpoint,
                commits,
            })
        };
        Ok(Some((head, decode(rows, read).await?)))
    }

    /// Appends at `head`. If the log does not end there, it fails and stores nothing.
    pub async fn append<C: Change>(&self, head: Head, change: C) -> Result<C::Receipt> {
        let append = Append {
            head,
            count: change.steps().len() as u64,
            steps: encode(&change.steps())?,
        };
        let job = Job {
            append: Some(append),
            ..Job::new(change.statements(head.id))
        };
        Ok(change.receipt(&self.moves.submit(job).await?))
    }

    /// The latest checkpoint that is not past `version`.
    pub(crate) async fn checkpoint(&self, id: i64, version: u64) -> Result<EncodedState> {
        let find = "SELECT state FROM checkpoints WHERE room = $1 AND version <= $2 ORDER BY version DESC LIMIT 1";
        let found = self.list(sql!(find, id, version)).await?.pop();
        found
            .map(EncodedState)
            .ok_or_else(|| DbError::Damaged("a room has no checkpoint".to_owned()))
    }

    /// A page with at least one of the steps that follow version `after`, and none past version `last`.
    pub async fn steps(&self, id: i64, after: u64, last: u64) -> Result<EncodedSteps> {
        // The inner query reads only lengths, to find the first commit that takes the page past its bytes.
        let page = "SELECT version, steps FROM log WHERE room = $1 AND version > $2 AND version <= (
                SELECT MAX(version) FROM (
                    SELECT version, SUM(LENGTH(steps)) OVER (ORDER BY version) - LENGTH(steps) AS bytes_before
                    FROM log WHERE room = $1 AND version > $2
                    AND version <= (SELECT MIN(version) FROM log WHERE room = $1 AND version >= $3)
                ) AS sizes WHERE bytes_before < CAST($4 AS BIGINT)
            ) ORDER BY version";
        let commits = self
            .list(sql!(page, id, after, last.min(after + PAGE), PAGE_BYTES))
            .await?;
        Ok(EncodedSteps {
            commits,
            after,
            last,
        })
    }
}

/// A checkpoint as it is stored. Decoding is left to the reader, who is charged for the time.
pub(crate) struct EncodedState(Row);

impl EncodedState {
    pub fn decode<T: DeserializeOwned>(&self) -> Result<T> {
        self.0.decode(0)
    }
}

/// A page of steps as they are stored.
pub(crate) struct EncodedSteps {
    commits: Rows,
    after: u64,
    last: u64,
}

impl EncodedSteps {
    pub fn bytes(&self) -> usize {
        bytes_of(&self.commits)
    }

    pub fn decode<S: DeserializeOwned>(&self) -> Result<Vec<S>> {
        let mut steps = steps_in(&self.commits, self.after)?;
        steps.truncate((self.last - self.after) as usize);
        if steps.is_empty() {
            Err(gap())
        } else {
            Ok(steps)
        }
    }
}

fn bytes_of(rows: &[Row]) -> usize {
    rows.iter()
        .flat_map(|row| &row.0)
        .map(|value| value.bytes())
        .sum()
}

async fn decode<T: Send + 'static>(
    rows: Rows,
    read: impl FnOnce(Rows) -> Result<T> + Send + 'static,
) -> Result<T> {
    if bytes_of(&rows) <= DECODED_IN_PLACE {
        read(rows)
    } else {
        off_thread(|| read(rows)).await
    }
}

/// The steps that follow version `after`, from rows of a version and the steps that lead up to it.
fn steps_in<S: DeserializeOwned>(commits: &[Row], after: u64) -> Result<Vec<S>> {
    let (mut found, mut reached) = (Vec::new(), after);
    for commit in commits {
        let (version, steps): (u64, Vec<S>) = (commit.int(0)?, commit.decode(1)?);
        let known = (reached + steps.len() as u64)
            .checked_sub(version)
            .ok_or_else(gap)?;
        found.extend(steps.into_iter().skip(known as usize));
        reached = version;
    }
    Ok(found)
}

fn gap() -> DbError {
    DbError::Damaged("a room's log has a gap".to_owned())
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
        Ok(Self {
            version,
            stage,
            state: encode(state)?,
        })
    }

    pub fn bytes(&self) -> usize {
        self.state.len()
    }

    pub fn insert(&self, id: i64) -> [Statement; 2] {
        // Each checkpoint deletes its predecessor if that began no stage, so no older one is left.
        let delete = "DELETE FROM checkpoints WHERE room = $1 AND stage = 0
            AND version = (SELECT MAX(version) FROM checkpoints WHERE room = $1)";
        [sql!(delete, id), self.add(id)]
    }

    fn add(&self, id: i64) -> Statement {
        let add = "INSERT INTO checkpoints (room, version, stage, state)
            SELECT room, $2, $3, $4 FROM heads WHERE room = $1";
        sql!(add, id, self.version, self.stage, &self.state[..])
    }
}

/// Returns a new id, and what begins its log with a first checkpoint, unless the name is taken. It
/// is in no list of rooms and never counts as idle, until its row says otherwise.
pub(crate) fn begin(name: &LogName, first: &Checkpoint) -> (i64, Vec<Statement>) {
    let id = i64::from_ne_bytes(rand::random()) & i64::MAX;
    let register = "INSERT INTO rooms (id, name, listed, players, active_at, settings)
        VALUES ($1, $2, 0, 0, $3, $4) ON CONFLICT (name) DO NOTHING";
    let head = "INSERT INTO heads (room, epoch) SELECT id, 0 FROM rooms WHERE id = $1";
    (
        id,
        vec![
            sql!(register, id, name.as_str(), u64::MAX, Vec::new()),
            sql!(head, id),
            first.add(id),
        ],
    )
}
