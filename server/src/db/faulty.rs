//! A database in memory that misbehaves when a test tells it to.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use tokio::time::sleep;

use super::engine::{Connection, Database, Job, JobResult, QueueKind};
use super::sql::Dialect;
use super::sqlite::Memory;
use super::{Db, DbError, Result};
use crate::metrics::Metrics;

/// How long each batch takes to reach the database, and its answer to come back.
const LATENCY: Duration = Duration::from_millis(2);

/// What happens to one transaction.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Fault {
    /// It fails, and is not committed.
    Fail,
    /// It is committed, and reports failure.
    LoseAnswer,
    /// It waits this long before it is committed.
    Stall(Duration),
    /// It reports failure at once, and still reaches the database after this long.
    Straggle(Duration),
}

/// One node's access to the database, with the faults that its next transactions will meet.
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

    /// Access to the same data for another node, which has its own faults.
    pub fn another(&self) -> Self {
        Self {
            memory: self.memory.clone(),
            faults: Arc::default(),
        }
    }

    pub async fn db(&self) -> Arc<Db> {
        Arc::new(
            Db::start(Arc::new(self.clone()), Arc::new(Metrics::new()))
                .await
                .unwrap(),
        )
    }

    /// Queues a fault. Each transaction takes the oldest one that is left.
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

    fn connect(&self, purpose: QueueKind) -> BoxFuture<'_, Result<Box<dyn Connection>>> {
        let connection = FaultyConnection {
            database: self.clone(),
            purpose,
        };
        async move { Ok(Box::new(connection) as _) }.boxed()
    }
}

struct FaultyConnection {
    database: Faulty,
    purpose: QueueKind,
}

impl Connection for FaultyConnection {
    fn run(&mut self, jobs: Vec<Job>) -> BoxFuture<'_, Result<Vec<JobResult>>> {
        let memory = self.database.memory.clone();
        let purpose = self.purpose;
        let fault = if purpose.writes() {
            self.database.faults.lock().pop_front()
        } else {
            None
        };
        let arrive_after = async move |delay| {
            sleep(LATENCY + delay).await;
            let results = memory.connect(purpose).await?.run(jobs).await;
            sleep(LATENCY).await;
            results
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
