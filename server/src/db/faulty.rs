//! A database in memory that misbehaves when a test tells it to.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use tokio::time::sleep;

use super::engine::{Connection, Database, Done, Job, Purpose};
use super::sql::{Dialect, sql};
use super::sqlite::Memory;
use super::{Db, DbError, LogName, Result};
use crate::metrics::Metrics;

/// Each way, for every flight.
const DISTANCE: Duration = Duration::from_millis(2);

/// What happens to one transaction.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Fault {
    Fail,
    /// It is committed, and reports failure.
    LoseAnswer,
    /// It waits this long before it is committed.
    Stall(Duration),
    /// It reports failure at once, and still reaches the database after this long.
    Straggle(Duration),
}

/// One node's way to the database.
#[derive(Clone)]
pub(crate) struct Faulty {
    memory: Arc<Memory>,
    faults: Arc<Mutex<VecDeque<Fault>>>,
}

impl Faulty {
    pub fn new() -> Self {
        Self {
            memory: Arc::new(Memory::new().unwrap()),
            faults: Arc::default(),
        }
    }

    /// The same data, with faults of its own.
    pub fn another(&self) -> Self {
        Self {
            memory: self.memory.clone(),
            faults: Arc::default(),
        }
    }

    pub async fn db(&self) -> Arc<Db> {
        Arc::new(
            Db::on(Arc::new(self.clone()), Arc::new(Metrics::new()))
                .await
                .unwrap(),
        )
    }

    /// For the next transaction that has none.
    pub fn inject(&self, fault: Fault) {
        self.faults.lock().push_back(fault);
    }

    pub fn has_faults_left(&self) -> bool {
        !self.faults.lock().is_empty()
    }
}

impl Database for Faulty {
    fn dialect(&self) -> Dialect {
        Dialect::Sqlite
    }

    fn connect(&self, purpose: Purpose) -> BoxFuture<'_, Result<Box<dyn Connection>>> {
        async move { Ok(Box::new((self.clone(), purpose)) as _) }.boxed()
    }
}

impl Connection for (Faulty, Purpose) {
    fn run(&mut self, jobs: Vec<Job>) -> BoxFuture<'_, Result<Vec<Done>>> {
        let (memory, purpose) = (self.0.memory.clone(), self.1);
        let fault = if purpose.writes() {
            self.0.faults.lock().pop_front()
        } else {
            None
        };
        let arrive_after = async move |delay| {
            sleep(DISTANCE + delay).await;
            let done = memory.connect(purpose).await?.run(jobs).await;
            sleep(DISTANCE).await;
            done
        };
        async move {
            match fault {
                None => return arrive_after(Duration::ZERO).await,
                Some(Fault::Stall(delay)) => return arrive_after(delay).await,
                Some(Fault::Fail) => {}
                Some(Fault::LoseAnswer) => _ = arrive_after(Duration::ZERO).await,
                Some(Fault::Straggle(delay)) => _ = tokio::spawn(arrive_after(delay)),
            }
            Err(DbError::Failed("a test said so".to_owned()))
        }
        .boxed()
    }
}

impl Db {
    /// A log's first checkpoint, and every step since.
    pub async fn whole_log(
        &self,
        name: &LogName,
    ) -> (sweepers_game::Room, Vec<sweepers_game::Step>) {
        let end =
            "SELECT id, (SELECT MAX(version) FROM log WHERE room = id) FROM rooms WHERE name = $1";
        let end = self.list(sql!(end, name.as_str())).await.unwrap().remove(0);
        let (id, last, mut steps) = (end.int(0).unwrap(), end.int(1).unwrap(), Vec::new());
        while (steps.len() as u64) < last {
            steps.extend(
                self.steps(id, steps.len() as u64, last)
                    .await
                    .unwrap()
                    .decode()
                    .unwrap(),
            );
        }
        (
            self.checkpoint(id, 0).await.unwrap().decode().unwrap(),
            steps,
        )
    }
}
