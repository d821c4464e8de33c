//! The handle through which other tasks send requests to an actor.

use std::sync::{Arc, OnceLock};

use tokio::sync::{mpsc, oneshot};
use tokio::time::Instant;
use tonic::Status;

use super::{ActorContext, ActorState};
use crate::errors;
use crate::util::backlog::Backlog;

/// How many requests can queue for one actor. Further callers wait in their RPC handlers, whose
/// number is limited too.
const MAILBOX_CAPACITY: usize = 256;

pub(super) type ReplySender<S> = oneshot::Sender<Result<<S as ActorState>::Reply, Status>>;

pub(super) enum ActorMessage<S: ActorState> {
    Request {
        request: S::Request,
        reply_to: ReplySender<S>,
        sent_at: Instant,
    },
    /// Wakes the actor, so that it notices that [`ActorShared::ended`] is set.
    Close,
}

impl<S: ActorState> ActorMessage<S> {
    /// Whether this is a request whose caller no longer waits for the reply.
    pub fn is_abandoned(&self) -> bool {
        match self {
            Self::Request { reply_to, .. } => reply_to.is_closed(),
            Self::Close => false,
        }
    }
}

/// What an actor and its handles share.
pub(super) struct ActorShared<S: ActorState> {
    pub context: Arc<S::Context>,
    /// The error that callers get once the actor has ended.
    pub ended: OnceLock<Status>,
    pub backlog: Backlog,
}

impl<S: ActorState> ActorShared<S> {
    /// Marks the actor as ended. If this is called more than once, the first status is kept.
    pub fn end(&self, status: Status) {
        let status = self.ended.get_or_init(|| status);
        self.context.on_end(status);
    }
}

/// A reference to a running actor. The actor stays loaded for as long as anything other than its
/// directory holds one.
pub(crate) struct ActorHandle<S: ActorState> {
    mailbox: mpsc::Sender<ActorMessage<S>>,
    pub(super) shared: Arc<ActorShared<S>>,
}

impl<S: ActorState> Clone for ActorHandle<S> {
    fn clone(&self) -> Self {
        Self {
            mailbox: self.mailbox.clone(),
            shared: self.shared.clone(),
        }
    }
}

impl<S: ActorState> ActorHandle<S> {
    /// Returns the handle, and the receiving end of its mailbox for the actor.
    pub(super) fn new(context: S::Context) -> (Self, mpsc::Receiver<ActorMessage<S>>) {
        let (sender, receiver) = mpsc::channel(MAILBOX_CAPACITY);
        let shared = ActorShared {
            context: Arc::new(context),
            ended: OnceLock::new(),
            backlog: Backlog::default(),
        };
        let handle = Self {
            mailbox: sender,
            shared: Arc::new(shared),
        };
        (handle, receiver)
    }

    pub fn context(&self) -> &S::Context {
        &self.shared.context
    }

    /// Sends a request and waits for the reply, which comes only after its batch is committed.
    ///
    /// An overloaded actor rejects the request at once. If this future is dropped before the
    /// request's batch begins, the actor skips the request.
    pub async fn request(&self, request: S::Request) -> Result<S::Reply, Status> {
        if self.shared.backlog.is_overloaded() {
            return Err(errors::overloaded());
        }
        self.request_admitted(request).await
    }

    /// Like [`ActorHandle::request`], but it waits even if the actor is overloaded. It is for a
    /// caller who was admitted earlier, such as an open feed.
    pub async fn request_admitted(&self, request: S::Request) -> Result<S::Reply, Status> {
        let (reply_to, reply) = oneshot::channel();
        let message = ActorMessage::Request {
            request,
            reply_to,
            sent_at: Instant::now(),
        };
        // If the actor is gone, the message is dropped, which fails the wait for its reply.
        _ = self.mailbox.send(message).await;
        match reply.await {
            Ok(reply) => reply,
            Err(_) => match self.shared.ended.get() {
                Some(status) => Err(status.clone()),
                None => Err(errors::unavailable("the room is reloading; try again")),
            },
        }
    }

    /// Ends an actor whose state is no longer in the database, and waits until it is gone.
    pub(super) async fn close(self) {
        self.shared.end(self.context().not_found());
        _ = self.mailbox.send(ActorMessage::Close).await;
        self.mailbox.closed().await;
    }
}
