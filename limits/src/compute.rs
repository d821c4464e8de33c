//! The pool that runs all heavy work, such as dealing boards and solving positions.
//!
//! A job first waits behind the other jobs of its own payer, and then for a free thread. Each payer
//! therefore has at most one job in the queue for threads, and payers take turns.

use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use cpu_time::ThreadTime;
use sweepers_api::{Code, Status, refusal};
use sweepers_game::Budget;
use tokio::runtime::{Builder, Handle, Runtime};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::keyed_semaphore::acquire;
use crate::{KeyedSemaphore, LimitError, Rate, RateLimiter};

/// The unit of the pool's rate. A rate of 25 is then 25% of one core.
const RATE_UNIT: Duration = Duration::from_millis(10);
/// Threads that large jobs never take, so that a small job does not wait for a large one.
const THREADS_FOR_SMALL_JOBS: usize = 2;
/// Jobs of one payer that may be waiting or running.
const MAX_QUEUED_JOBS: usize = 64;
/// A job that checks its budget is stopped after this long.
const MAX_JOB_DURATION: Duration = Duration::from_secs(10);

/// Whether a job finishes in about a millisecond, or can take much longer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum JobSize {
    /// Such as dealing an ordinary board.
    Small,
    /// Such as reviewing a game, or any work on a huge board.
    Large,
}

/// Who pays for a job. An address has a separate queue and allowance for each size of job, so that
/// one person's large jobs do not hold up the ordinary games of everybody else at that address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Payer {
    /// The address that caused the job.
    pub address: IpAddr,
    /// Which of the address's two allowances pays.
    pub size: JobSize,
}

/// Why a job has no result.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum JobError {
    /// It used up its budget.
    #[error("that takes over {} s to work out", MAX_JOB_DURATION.as_secs())]
    TooLong,
    /// It panicked, or the program is stopping.
    #[error("that could not be worked out")]
    Failed,
}

impl From<JobError> for Status {
    fn from(error: JobError) -> Self {
        match error {
            JobError::TooLong => refusal(
                Code::ResourceExhausted,
                "TOO_LARGE",
                error.to_string(),
                None,
            ),
            JobError::Failed => refusal(Code::Unavailable, "UNAVAILABLE", error.to_string(), None),
        }
    }
}

/// Runs jobs off the async threads, takes turns between payers, and charges them for CPU time.
pub struct ComputePool {
    /// Each payer's allowance of CPU time.
    allowances: RateLimiter<Payer>,
    /// Makes the jobs of one payer wait for each other.
    payer_queues: KeyedSemaphore<Payer>,
    /// One permit for each thread that large jobs may use.
    large_jobs: Arc<Semaphore>,
    /// One permit for each thread.
    threads: Arc<Semaphore>,
    /// Owns the low-priority threads that run the jobs. It is `None` if there are no limits, and
    /// then jobs run on the blocking threads of their caller's runtime.
    runtime: Option<Runtime>,
    /// Whether queues are bounded and long jobs are cut short. This holds even if `runtime` could
    /// not be built.
    has_limits: bool,
}

impl ComputePool {
    /// `rate` is each payer's allowance, in hundredths of a second. `refusal` is the message for a
    /// payer who has used it up. Without a rate, nobody is refused and no job is cut short.
    pub fn new(rate: Option<Rate>, refusal: String) -> Arc<Self> {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let threads = cores + THREADS_FOR_SMALL_JOBS;
        let jobs_per_payer = if rate.is_some() { 1 } else { threads };
        Arc::new(Self {
            allowances: RateLimiter::new(rate, refusal),
            payer_queues: KeyedSemaphore::new(jobs_per_payer),
            large_jobs: Arc::new(Semaphore::new(cores)),
            threads: Arc::new(Semaphore::new(threads)),
            runtime: rate.and_then(|_| low_priority_runtime()),
            has_limits: rate.is_some(),
        })
    }

    /// A pool for somebody's own machine, which has no limits.
    pub fn unlimited() -> Arc<Self> {
        Self::new(None, String::new())
    }

    /// Refuses a payer who has spent more CPU time than their allowance, and so is in debt.
    pub fn check(&self, payer: Payer) -> Result<(), LimitError> {
        self.allowances.check(payer)
    }

    /// Charges for time that was spent, in the pool or elsewhere.
    pub fn charge(&self, payer: Payer, time: Duration) {
        self.allowances
            .charge(payer, time.div_duration_f64(RATE_UNIT));
    }

    /// Waits for a turn. It refuses a payer who is in debt, or has too many jobs queued.
    pub async fn turn(self: &Arc<Self>, payer: Payer) -> Result<Turn, LimitError> {
        self.check(payer)?;
        if self.has_limits && self.payer_queues.users(&payer) >= MAX_QUEUED_JOBS {
            let message =
                format!("your address has {MAX_QUEUED_JOBS} calls waiting to be worked out");
            return Err(LimitError::RateLimited {
                message,
                retry_after: Duration::from_secs(1),
            });
        }
        let payer_permit = self.payer_queues.acquire(payer).await;
        // The jobs ahead of this one may have used up the allowance.
        self.check(payer)?;
        Ok(self.wait_for_thread(payer, payer_permit).await)
    }

    /// Waits for a turn, and for the payer to be out of debt. It is for a long task that should be
    /// slowed down and not cut off. The caller must bound how many such tasks a payer has.
    pub async fn turn_when_affordable(self: &Arc<Self>, payer: Payer) -> Turn {
        loop {
            // Wait before entering the payer's queue. Waiting inside it would hold up the jobs from
            // `turn_on_credit`.
            self.allowances.wait_out_debt(payer).await;
            let payer_permit = self.payer_queues.acquire(payer).await;
            if self.check(payer).is_ok() {
                return self.wait_for_thread(payer, payer_permit).await;
            }
        }
    }

    /// Waits for a turn even if the payer is in debt. It is for work that can no longer be refused.
    pub async fn turn_on_credit(self: &Arc<Self>, payer: Payer) -> Turn {
        let payer_permit = self.payer_queues.acquire(payer).await;
        self.wait_for_thread(payer, payer_permit).await
    }

    async fn wait_for_thread(
        self: &Arc<Self>,
        payer: Payer,
        payer_permit: OwnedSemaphorePermit,
    ) -> Turn {
        let mut permits = vec![payer_permit];
        if payer.size == JobSize::Large {
            permits.push(acquire(self.large_jobs.clone()).await);
        }
        permits.push(acquire(self.threads.clone()).await);
        Turn {
            pool: self.clone(),
            payer,
            _permits: permits,
        }
    }
}

impl Drop for ComputePool {
    fn drop(&mut self) {
        // A plain drop would wait for the threads, which async code must not do.
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}

/// The right to run one job. Its holder may first fetch the job's input, so that a payer has only
/// one such input in memory at a time.
pub struct Turn {
    pool: Arc<ComputePool>,
    payer: Payer,
    _permits: Vec<OwnedSemaphorePermit>,
}

impl Turn {
    /// Runs `job`, and charges its payer for the CPU time, whether or not anybody waits for the
    /// result.
    ///
    /// The job's budget runs out when this future is dropped, or when the job has taken too long.
    pub async fn run<T: Send + 'static>(
        self,
        job: impl FnOnce(&Budget) -> T + Send + 'static,
    ) -> Result<T, JobError> {
        let stop = StopOnDrop(Arc::default());
        let is_stopped = stop.0.clone();
        let runtime = match &self.pool.runtime {
            Some(runtime) => runtime.handle().clone(),
            None => Handle::current(),
        };
        let running = runtime.spawn_blocking(move || {
            let budget = job_budget(is_stopped.clone(), self.pool.has_limits);
            let cpu_time = ThreadTime::now();
            let result = job(&budget);
            self.pool.charge(self.payer, cpu_time.elapsed());
            // The turn ends with the job, and not earlier, even if its caller has stopped waiting.
            drop(self);
            // A job that was told to stop has cut its work short, so its result is worthless.
            if is_stopped.load(Ordering::Relaxed) {
                Err(JobError::TooLong)
            } else {
                Ok(result)
            }
        });
        running.await.unwrap_or(Err(JobError::Failed))
    }
}

/// Tells a job to stop when the future that waits for it is dropped.
struct StopOnDrop(Arc<AtomicBool>);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// A budget that is spent once `is_stopped` is set. With a time limit, it sets that flag itself
/// after [`MAX_JOB_DURATION`].
fn job_budget(is_stopped: Arc<AtomicBool>, has_time_limit: bool) -> Budget {
    let started = Instant::now();
    Budget::until(move || {
        if has_time_limit && started.elapsed() > MAX_JOB_DURATION {
            is_stopped.store(true, Ordering::Relaxed);
        }
        is_stopped.load(Ordering::Relaxed)
    })
}

/// A runtime that is used only for its pool of blocking threads, which start when they are needed.
fn low_priority_runtime() -> Option<Runtime> {
    Builder::new_current_thread()
        .thread_name("compute")
        .on_thread_start(lower_priority)
        .build()
        .ok()
}

/// Lowers the priority of the current thread, so that handling moves and drawing screens go first
/// when the cores are busy. Only Linux has a priority for each thread.
fn lower_priority() {
    #[cfg(target_os = "linux")]
    {
        const NICENESS: i32 = 10;
        _ = rustix::process::setpriority_process(Some(rustix::thread::gettid()), NICENESS);
    }
}

#[cfg(test)]
mod tests {
    use tokio::sync::oneshot;

    use super::*;

    fn payer(last_byte: u8, size: JobSize) -> Payer {
        let address = IpAddr::from([192, 0, 2, last_byte]);
        Payer { address, size }
    }

    /// Each payer has 10 ms, which do not refill while a test runs.
    fn small_pool() -> Arc<ComputePool> {
        ComputePool::new(Some(Rate::new(0.001, 1)), "too much".to_owned())
    }

    #[tokio::test]
    async fn a_cancelled_job_stops_and_is_still_charged() {
        let pool = small_pool();
        let ann = payer(1, JobSize::Large);
        let (overspent, has_overspent) = oneshot::channel();
        let job = pool.turn(ann).await.unwrap().run(|budget| {
            let cpu_time = ThreadTime::now();
            while cpu_time.elapsed() < 2 * RATE_UNIT {}
            overspent.send(()).unwrap();
            while !budget.is_spent() {}
        });
        tokio::select! {
            result = job => panic!("the job ended by itself: {result:?}"),
            _ = has_overspent => {}
        }
        // This waits behind the cancelled job, and then finds the debt that it has left.
        assert_eq!(pool.turn(ann).await.err().unwrap().to_string(), "too much");
    }

    #[tokio::test]
    async fn a_long_queue_holds_up_neither_another_address_nor_small_jobs() {
        let pool = small_pool();
        let ann = payer(1, JobSize::Large);
        let _running = pool.turn(ann).await.unwrap();
        for _ in 1..MAX_QUEUED_JOBS {
            let pool = pool.clone();
            tokio::spawn(async move { pool.turn(ann).await.map(drop) });
        }
        while pool.payer_queues.users(&ann) < MAX_QUEUED_JOBS {
            tokio::task::yield_now().await;
        }
        assert!(pool.turn(ann).await.is_err());

        for other in [payer(1, JobSize::Small), payer(2, JobSize::Small)] {
            assert_eq!(pool.turn(other).await.unwrap().run(|_| 7).await, Ok(7));
        }
    }

    #[tokio::test]
    async fn a_panic_costs_only_its_own_job() {
        let pool = small_pool();
        let ann = payer(1, JobSize::Small);
        let failed = pool
            .turn_on_credit(ann)
            .await
            .run(|_| panic!("a bug"))
            .await;
        assert_eq!(failed, Err::<(), _>(JobError::Failed));
        assert_eq!(pool.turn_on_credit(ann).await.run(|_| 7).await, Ok(7));
    }
}
