//! The machinery that rooms, the world and the matchmaking queue share. It knows no game.
//!
//! An actor is one task that owns some stored state. It loads the state, handles a batch of
//! requests, commits what they changed, and only then sends the replies. After a failed commit or
//! a panic it throws its state away and loads it again. It ends when its node loses its lease or
//! shuts down.
//!
//! To add a kind of actor, implement [`ActorState`] and [`ActorContext`], and start it through a
//! [`Directory`]. If clients can watch it, keep them in [`Subscribers`].

mod dealer;
mod directory;
mod handle;
mod lease;
mod subscribers;
mod task;
#[cfg(test)]
pub(crate) mod testing;
#[cfg(test)]
mod tests;

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tonic::Status;

pub(crate) use dealer::Dealer;
pub(crate) use directory::Directory;
pub(crate) use handle::ActorHandle;
pub(crate) use lease::{CurrentLease, Lease};
pub(crate) use subscribers::{FeedAction, Notices, Subscriber, SubscriberId, Subscribers};

use crate::db::Db;
use crate::db::log::{Change, Stored};

/// How often [`ActorState::sweep`] is called.
const SWEEP_INTERVAL: Duration = Duration::from_secs(5);

/// What every actor needs from the server that runs it.
#[derive(Clone)]
pub(crate) struct ActorEnv {
    pub db: Arc<Db>,
    /// This node's lease. It is `None` unless other nodes may share the database.
    pub lease: Option<Arc<CurrentLease>>,
    /// Tracks the actors' tasks, so that a shutdown can wait for their last commits.
    pub tasks: TaskTracker,
    /// Cancelled when the shutdown begins.
    pub stopping: CancellationToken,
}

/// The part of an actor that survives a reload, such as its subscribers. Holders of an
/// [`ActorHandle`] can use it directly, without sending a request.
pub(crate) trait ActorContext: Send + Sync + 'static {
    /// The error that callers get if the database has no state under the actor's name.
    fn not_found(&self) -> Status;

    /// Called when the actor ends for good, with the error that its callers get from then on.
    fn on_end(&self, status: &Status);

    /// Work that runs in the actor's task whenever the actor itself is waiting.
    fn background_work(&self) -> impl Future<Output = Infallible> + Send {
        std::future::pending()
    }
}

/// An actor's state in memory. During a batch it is ahead of the database, so it must not show
/// any change to subscribers before [`ActorState::publish`].
pub(crate) trait ActorState: Sized + Send + 'static {
    type Context: ActorContext;
    type Stored: Stored;
    type Change: Change;
    type Request: Send;
    type Reply: Send;

    /// Builds the state from what the database holds. It is called again on every reload.
    fn from_stored(context: Arc<Self::Context>, stored: Self::Stored) -> Self;

    /// When [`ActorState::run_due_work`] next has something to do, if ever.
    fn deadline(&self) -> Option<Instant>;

    /// Waits until work that the state has started elsewhere has a result, which then begins a
    /// batch. It must be safe to cancel.
    fn wait_for_result(&mut self) -> impl Future<Output = ()> + Send {
        std::future::pending()
    }

    /// Does the work whose time has come. It is called at the start of each batch.
    fn run_due_work(&mut self) -> impl Future<Output = ()> + Send;

    /// Handles one request. The reply is held back until the batch is committed.
    fn handle_request(
        &mut self,
        request: Self::Request,
    ) -> impl Future<Output = Result<Self::Reply, Status>> + Send;

    /// Whether requests take so long that other tasks should get a turn after each one.
    fn should_yield(&self) -> bool {
        false
    }

    /// Does periodic housekeeping. It is called every [`SWEEP_INTERVAL`].
    fn sweep(&mut self) -> impl Future<Output = ()> + Send;

    /// Called in the last batch before the server shuts down.
    fn suspend(&mut self) -> impl Future<Output = ()> + Send;

    /// Takes what the batch must store, if anything.
    fn take_change(&mut self) -> Option<Self::Change>;

    /// Called after a change is committed, with the time that the commit took.
    fn note_commit_time(&mut self, _commit_time: Duration) {}

    /// Shows the committed batch to subscribers. There is a receipt if the batch stored a change.
    fn publish(&mut self, receipt: Option<<Self::Change as Change>::Receipt>);

    /// Whether the actor may be unloaded once nobody has called it for a while.
    fn can_unload(&self) -> bool;
}
