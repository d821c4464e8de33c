//! The way to an actor.

use std::sync::{Arc, OnceLock};

use tokio::sync::{mpsc, oneshot};
use tokio::time::Instant;
use tonic::Status;

use super::{ActorContext, ActorState};
use crate::backlog::Backlog;
use crate::errors;

/// Calls that wait for one actor. Beyond that they wait in their handlers, which are bounded too.
const MAILBOX: usize = 256;

pub(super) type Reply<D> = oneshot::Sender<Result<<D as ActorState>::Reply, Status>>;

pub(super) enum Letter<D: ActorState> {
    Ask {
        ask: D::Request,
        reply: Reply<D>,
        came_in: Instant,
    },
    /// Wakes the actor, to find that it has been ended.
    Close,
}

/// What an actor and its handles share.
pub(super) struct Shared<D: ActorState> {
    pub context: Arc<D::Context>,
    pub ended: OnceLock<Status>,
    pub backlog: Backlog,
}

impl<D: ActorState> Shared<D> {
    /// Only the first reason counts.
    pub fn end(&self, status: Status) {
        self.context.end(self.ended.get_or_init(|| status));
    }
}

/// While one of these exists outside the directory, the actor stays loaded.
pub(crate) struct Handle<D: ActorState> {
    mailbox: mpsc::Sender<Letter<D>>,
    pub(super) shared: Arc<Shared<D>>,
}

impl<D: ActorState> Clone for Handle<D> {
    fn clone(&self) -> Self {
        Self {
            mailbox: self.mailbox.clone(),
            shared: self.shared.clone(),
        }
    }
}

impl<D: ActorState> Handle<D> {
    pub(super) fn new(context: D::Context) -> (Self, mpsc::Receiver<Letter<D>>) {
        let (mailbox, letters) = mpsc::channel(MAILBOX);
        let shared = Shared {
            context: Arc::new(context),
            ended: OnceLock::new(),
            backlog: Backlog::default(),
        };
        (
            Self {
                mailbox,
                shared: Arc::new(shared),
            },
            letters,
        )
    }

    pub fn context(&self) -> &D::Context {
        &self.shared.context
    }

    /// The answer comes only once all that it tells is committed. An actor that is far behind
    /// refuses at once, and an ask that is given up before its turn is never seen.
    pub async fn request(&self, ask: D::Request) -> Result<D::Reply, Status> {
        if self.shared.backlog.is_late() {
            return Err(errors::overloaded());
        }
        self.request_anyway(ask).await
    }

    /// For a caller who was let in earlier, such as an open feed.
    pub async fn request_anyway(&self, ask: D::Request) -> Result<D::Reply, Status> {
        let (reply, answer) = oneshot::channel();
        _ = self
            .mailbox
            .send(Letter::Ask {
                ask,
                reply,
                came_in: Instant::now(),
            })
            .await;
        answer.await.unwrap_or_else(|_| {
            let ended = self.shared.ended.get().cloned();
            Err(ended.unwrap_or_else(|| errors::unavailable("the room is reloading; try again")))
        })
    }

    /// Ends the actor of something that the store no longer has, and waits until it is gone.
    pub(super) async fn close(self) {
        self.shared.end(self.context().not_found());
        _ = self.mailbox.send(Letter::Close).await;
        self.mailbox.closed().await;
    }
}
