//! Logs, in which actors store their state as a sequence of steps.
//!
//! Each step raises the log's version by one. A row of `log` is one commit: a list of steps, and the
//! version after the last of them. A checkpoint holds the whole state at one version, so that loading
//! need not replay every step. Only the writer of the log's current epoch can append.
//!
//! Every log has a row in `rooms`, and the other tables call its id `room`, even if it is no room's.

use std::convert::Infallible;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::engine::{Append, Head, Job};
use super::name::LogName;
use super::sql::{Row, Rows, Statement, encode, sql};
use super::{Db, DbError, Result, off_thread};

/// A page of history ends with the commit in which it reaches this many steps, or [`PAGE_BYTES`].
const PAGE_STEPS: u64 = 512;
const PAGE_BYTES: u64 = 256 << 10;
/// Decoding this much takes about as long as handing it to another thread.
///
/// Unit tests have no limit. Another thread finishes at an unpredictable moment, and the simulation
/// must be reproducible.
const MAX_BYTES_DECODED_IN_PLACE: usize = if cfg!(test) { usize::MAX } else { 8 << 10 };

/// State that can be read back from a log.
pub(crate) trait Stored: Sized + Send + 'static {
    /// Integer columns of the log's row in `rooms` to load along with it, for [`Tail::extra_column`].
    const EXTRA_COLUMNS: &[&str] = &[];

    fn read(tail: &Tail) -> Result<Self>;
}

/// Steps for a log, and the writes to other tables that they cause. All is committed together.
pub(crate) trait Change: Send + 'static {
    type Step: Serialize;
    /// What the writer learns from the commit, such as the rank of a new score.
    type Receipt: Send + 'static;

    fn steps(&self) -> &[Self::Step];
    /// The writes to other tables. `id` is the log's.
    fn statements(&self, id: i64) -> Vec<Statement>;
    /// Makes the receipt from the rows that each of the statements returned.
    fn receipt(self, rows: &[Rows]) -> Self::Receipt;
}

/// For an actor that needs one owner, and stores nothing.
impl Stored for () {
    fn read(_: &Tail) -> Result<Self> {
        Ok(())
    }
}

/// For an actor that never commits a change.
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
    checkpoint: Row,
    commits: Rows,
}

impl Tail {
    pub fn checkpoint<T: DeserializeOwned>(&self) -> Result<T> {
        self.checkpoint.decode("data")
    }

    /// Reads one of [`Stored::EXTRA_COLUMNS`].
    pub fn extra_column<T: TryFrom<i64>>(&self, name: &str) -> Result<T> {
        self.checkpoint.int(name)
    }

    /// The steps since the checkpoint. It is an error if any is missing.
    pub fn steps<S: DeserializeOwned>(&self) -> Result<Vec<S>> {
        steps_in(&self.commits, self.checkpointed)
    }

    /// The steps that are left, for a log whose writer deletes those that it no longer needs.
    pub fn kept_steps<S: DeserializeOwned>(&self) -> Result<Vec<S>> {
        let mut steps = Vec::new();
        for commit in &self.commits {
            steps.extend(commit.decode::<Vec<S>>("data")?);
        }
        Ok(steps)
    }
}

impl Db {
    /// Creates an empty log with this name, unless there is one, so that a node can claim it.
    pub async fn register(&self, name: &LogName) -> Result<()> {
        let (_, statements) = begin(name, &Checkpoint::new(&(), 0, 0)?);
        self.write(statements).await?;
        Ok(())
    }

    /// Loads the last committed state of the named log, and the head at which to append to it.
    pub async fn load<T: Stored>(&self, name: &LogName) -> Result<Option<(Head, T)>> {
        // It must be one statement, to see one moment. If the epoch were read after the name, the log
        // could be closed in between. The caller would then get the new epoch, and never be fenced.
        //
        // The first row is the latest checkpoint, and the others are the commits since.
        let extra = T::EXTRA_COLUMNS.iter().flat_map(|&column| [", ", column]);
        let extra: String = extra.collect();
        let query = format!(
            "WITH found AS (
                SELECT id, epoch{extra}, (SELECT MAX(version) FROM checkpoints WHERE room = id) AS start
                FROM rooms JOIN heads ON room = id WHERE name = $1
            )
            SELECT version, state AS data, id, epoch{extra}
            FROM found LEFT JOIN checkpoints ON room = id AND version = start
            UNION ALL
            SELECT version, steps AS data, id, epoch{extra}
            FROM found JOIN log ON room = id AND version > start
            ORDER BY 1"
        );
        let rows = self.look_up(sql!(query, name.as_str())).await?;
        let Some(last) = rows.last() else {
            return Ok(None);
        };
        let head = Head {
            id: last.int("id")?,
            epoch: last.int("epoch")?,
            version: last.int("version")?,
        };
        let read = move |mut rows: Rows| {
            let checkpoint = rows.remove(0);
            T::read(&Tail {
                checkpointed: checkpoint.int("version")?,
                checkpoint,
                commits: rows,
            })
        };
        Ok(Some((head, decode(rows, read).await?)))
    }

    /// Commits a change. If the log does not end at `head`, it fails and stores nothing.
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
        let rows = self.moves.submit(job).await?;
        Ok(change.receipt(&rows))
    }

    /// The latest checkpoint that is not past `version`.
    pub(crate) async fn checkpoint(&self, id: i64, version: u64) -> Result<EncodedState> {
        let find = "SELECT state FROM checkpoints WHERE room = $1 AND version <= $2 ORDER BY version DESC LIMIT 1";
        let found = self.list(sql!(find, id, version)).await?.pop();
        found
            .map(EncodedState)
            .ok_or_else(|| DbError::Damaged("a room has no checkpoint".to_owned()))
    }

    /// Reads a page of the steps that follow version `after`. It has at least one, and none past
    /// version `last`.
    pub async fn steps(&self, id: i64, after: u64, last: u64) -> Result<EncodedSteps> {
        // The inner query reads only lengths, to find the first commit that takes the page past its bytes.
        let page = "SELECT version, steps AS data FROM log WHERE room = $1 AND version > $2 AND version <= (
                SELECT MAX(version) FROM (
                    SELECT version, SUM(LENGTH(steps)) OVER (ORDER BY version) - LENGTH(steps) AS bytes_before
                    FROM log WHERE room = $1 AND version > $2
                    AND version <= (SELECT MIN(version) FROM log WHERE room = $1 AND version >= $3)
                ) AS sizes WHERE bytes_before < CAST($4 AS BIGINT)
            ) ORDER BY version";
        let commits = self
            .list(sql!(
                page,
                id,
                after,
                last.min(after + PAGE_STEPS),
                PAGE_BYTES
            ))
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
        self.0.decode("state")
    }
}

/// A page of steps as they are stored. Its first and last commit may reach outside `after..=last`.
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
            Err(gap_error())
        } else {
            Ok(steps)
        }
    }
}

fn bytes_of(rows: &[Row]) -> usize {
    rows.iter().map(Row::bytes).sum()
}

/// Calls `read`, on another thread if the rows are large.
pub(crate) async fn decode<T: Send + 'static>(
    rows: Rows,
    read: impl FnOnce(Rows) -> Result<T> + Send + 'static,
) -> Result<T> {
    if bytes_of(&rows) < MAX_BYTES_DECODED_IN_PLACE {
        read(rows)
    } else {
        off_thread(|| read(rows)).await
    }
}

/// Decodes the steps that follow version `after`. Each commit has the columns `version` and `data`.
fn steps_in<S: DeserializeOwned>(commits: &[Row], after: u64) -> Result<Vec<S>> {
    let mut found = Vec::new();
    let mut reached = after;
    for commit in commits {
        let version: u64 = commit.int("version")?;
        let steps: Vec<S> = commit.decode("data")?;
        // The first commit may begin before `after`. One that begins after `reached` leaves a gap.
        let overlap = (reached + steps.len() as u64)
            .checked_sub(version)
            .ok_or_else(gap_error)?;
        found.extend(steps.into_iter().skip(overlap as usize));
        reached = version;
    }
    Ok(found)
}

fn gap_error() -> DbError {
    DbError::Damaged("a room's log has a gap".to_owned())
}

/// The whole state at one version of a log.
pub(crate) struct Checkpoint {
    version: u64,
    /// The number of the stage that starts here, or 0 if none does. A checkpoint with 0 is kept only
    /// until the next one.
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

    /// The statements that add it to the log with this `id`.
    pub fn insert(&self, id: i64) -> [Statement; 2] {
        // Only the latest checkpoint can have stage 0, because each deletes such a predecessor.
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

/// Returns a random id, and the statements that create a log with that id and a first checkpoint.
/// They do nothing if the name is taken.
///
/// Until its row in `rooms` is updated, the log is unlisted and never counts as idle.
pub(crate) fn begin(name: &LogName, first: &Checkpoint) -> (i64, Vec<Statement>) {
    let id = i64::from_ne_bytes(rand::random()) & i64::MAX;
    let register = "INSERT INTO rooms (id, name, listed, players, active_at, settings)
        VALUES ($1, $2, 0, 0, $3, $4) ON CONFLICT (name) DO NOTHING";
    let head = "INSERT INTO heads (room, epoch) SELECT id, 0 FROM rooms WHERE id = $1";
    let active_at = u64::MAX;
    let settings = Vec::new();
    let statements = vec![
        sql!(register, id, name.as_str(), active_at, settings),
        sql!(head, id),
        first.add(id),
    ];
    (id, statements)
}
