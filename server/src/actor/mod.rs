//! What every actor with stored state needs, whatever its game.
//!
//! One task owns the state. It loads it under an epoch, answers a batch of calls, commits what
//! they changed, and only then releases the answers. After a failed commit or a panic it throws
//! its state away and loads it again. When its node loses the lease or stops, it ends.

mod directory;
mod handle;
mod lease;
mod task;
#[cfg(test)]
mod tests;

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tonic::Status;

pub(crate) use directory::Directory;
pub(crate) use handle::Handle;
pub(crate) use lease::{CurrentLease, Lease};

use crate::db::Db;
use crate::db::log::{Change, Stored};

/// How often an actor does its periodic work.
pub(crate) const SWEEP: Duration = Duration::from_secs(5);

/// What actors run on.
#[derive(Clone)]
pub(crate) struct ActorEnv {
    pub db: Arc<Db>,
    /// `None` unless other nodes may share the store.
    pub lease: Option<Arc<CurrentLease>>,
    pub tasks: TaskTracker,
    /// Cancelled when the shutdown begins.
    pub stopping: CancellationToken,
}

/// The part of an actor that outlives its reloads, and that its handles can reach: its watchers.
pub(crate) trait ActorContext: Send + Sync + 'static {
    /// Why there is no such thing, for a caller.
    fn not_found(&self) -> Status;

    /// The actor has ended, for this reason.
    fn end(&self, status: &Status);

    /// Work that runs in the actor's task whenever the actor waits.
    fn beside(&self) -> impl Future<Output = Infallible> + Send {
        std::future::pending()
    }
}

/// An actor's loaded state. It runs ahead of the store by one batch, and shows none of that to
/// anybody before [`ActorState::publish`].
pub(crate) trait ActorState: Sized + Send + 'static {
    type Context: ActorContext;
    type Stored: Stored;
    type Change: Change;
    type Request: Send;
    type Reply: Send;

    fn open(context: Arc<Self::Context>, stored: Self::Stored) -> Self;

    /// When [`ActorState::catch_up`] next has something to do.
    fn deadline(&self) -> Option<Instant>;

    /// Does what is due. It comes before each batch.
    fn catch_up(&mut self) -> impl Future<Output = ()> + Send;

    fn answer(
        &mut self,
        ask: Self::Request,
    ) -> impl Future<Output = Result<Self::Reply, Status>> + Send;

    /// Comes every [`SWEEP`].
    fn sweep(&mut self) -> impl Future<Output = ()> + Send;

    /// The server is stopping, and this batch is the last.
    fn suspend(&mut self) -> impl Future<Output = ()> + Send;

    /// What the batch must store, if anything.
    fn take_change(&mut self) -> Option<Self::Change>;

    /// How long the commit of that change took.
    fn waited(&mut self, _wait: Duration) {}

    /// The batch is committed, and may be shown. There is a receipt if there was a change.
    fn publish(&mut self, receipt: Option<<Self::Change as Change>::Receipt>);

    /// Whether it may be unloaded once nobody has called for a while.
    fn is_vacant(&self) -> bool;
}
