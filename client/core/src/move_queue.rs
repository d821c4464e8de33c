//! Sends a player's moves to the server in order, without making the player wait for the network.
//! Rooms and the world both use it.
//!
//! Only one call is under way at a time. The moves that are made meanwhile go together in the next
//! call, so a slow link costs one round trip for a burst of moves instead of one for each.

use std::collections::VecDeque;
use std::time::Duration;

use sweepers_api::{Client, Status, pb};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::timeout;

/// How many items may wait to be sent: a drag across the widest board, and as much again.
pub const MAX_WAITING: usize = 1_024;
/// How many results may wait to be read. Sending pauses when there are more.
const MAX_UNREAD_RESULTS: usize = 64;
/// How long closing the queue waits for the items that are still in it.
pub const CLOSE_TIMEOUT: Duration = Duration::from_secs(2);

/// Something that a [`MoveQueue`] can send.
pub trait QueueItem: Clone + Send + Sync + 'static {
    type Reply: Send + 'static;

    /// Whether `next` can be sent in the same call as this item.
    fn batches_with(&self, next: &Self) -> bool;

    /// Makes one call. `batch` is never empty, and all of it batches with its first item.
    fn send(
        client: &Client,
        batch: &[Self],
    ) -> impl Future<Output = Result<Self::Reply, Status>> + Send;

    /// Whether the reply says that a move was a mistake.
    fn is_mistake(reply: &Self::Reply) -> bool;
}

/// The result of one call.
pub struct SentBatch<T: QueueItem> {
    pub items: Vec<T>,
    pub reply: Result<T::Reply, Status>,
    /// How many of the next items were dropped without being sent. That happens after a mistake or
    /// an error, because the player made them before knowing of it and they may depend on it.
    pub dropped: usize,
}

/// A queue whose items are sent by a task of its own. Dropping the queue stops the task.
pub struct MoveQueue<T: QueueItem> {
    /// `None` once the queue is closed.
    items: Option<mpsc::Sender<T>>,
    results: mpsc::Receiver<SentBatch<T>>,
    sender: JoinSet<()>,
}

impl<T: QueueItem> MoveQueue<T> {
    pub fn new(client: Client) -> Self {
        let (items, items_rx) = mpsc::channel(MAX_WAITING);
        let (results_tx, results) = mpsc::channel(MAX_UNREAD_RESULTS);
        let mut sender = JoinSet::new();
        sender.spawn(send_in_order(client, items_rx, results_tx));
        Self {
            items: Some(items),
            results,
            sender,
        }
    }

    /// Adds an item. Returns false, and does not add it, if the queue is full or closed.
    pub fn push(&self, item: T) -> bool {
        self.items
            .as_ref()
            .is_some_and(|items| items.try_send(item).is_ok())
    }

    /// Waits for the next call to end. Returns `None` once the queue is closed. Cancel-safe.
    pub async fn next_result(&mut self) -> Option<SentBatch<T>> {
        self.results.recv().await
    }

    /// Takes no more items, and waits a moment for the remaining ones to be sent.
    pub async fn close(&mut self) {
        self.items = None;
        self.results.close();
        _ = timeout(CLOSE_TIMEOUT, self.sender.join_next()).await;
    }
}

async fn send_in_order<T: QueueItem>(
    client: Client,
    incoming: mpsc::Receiver<T>,
    results: mpsc::Sender<SentBatch<T>>,
) {
    let mut backlog = Backlog {
        incoming,
        waiting: VecDeque::new(),
    };
    while let Some(first) = backlog.next().await {
        let mut items = vec![first.clone()];
        items.extend(backlog.take_batching_with(&first, pb::MAX_BATCH - 1));
        let reply = T::send(&client, &items).await;
        let went_wrong = reply.as_ref().map_or(true, T::is_mistake);
        let dropped = if went_wrong {
            backlog.take_batching_with(&first, MAX_WAITING).len()
        } else {
            0
        };
        // Nobody reads the results of a closed queue, but its items are still sent.
        _ = results
            .send(SentBatch {
                items,
                reply,
                dropped,
            })
            .await;
    }
}

/// The items that have not been sent yet. A channel cannot be peeked at, so they are moved to
/// `waiting` first.
struct Backlog<T> {
    incoming: mpsc::Receiver<T>,
    waiting: VecDeque<T>,
}

impl<T: QueueItem> Backlog<T> {
    /// Waits for the oldest item. Returns `None` when the queue is closed and empty.
    async fn next(&mut self) -> Option<T> {
        match self.waiting.pop_front() {
            Some(item) => Some(item),
            None => self.incoming.recv().await,
        }
    }

    /// Takes up to `limit` of the oldest items, stopping at one that does not batch with `first`.
    fn take_batching_with(&mut self, first: &T, limit: usize) -> Vec<T> {
        while self.waiting.len() < MAX_WAITING
            && let Ok(item) = self.incoming.try_recv()
        {
            self.waiting.push_back(item);
        }
        let matching = self
            .waiting
            .iter()
            .take(limit)
            .take_while(|item| first.batches_with(item))
            .count();
        self.waiting.drain(..matching).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Letters batch with letters, and digits with nothing. `x` is a mistake, and `e` an error.
    impl QueueItem for char {
        type Reply = bool;

        fn batches_with(&self, next: &char) -> bool {
            self.is_alphabetic() && next.is_alphabetic()
        }

        async fn send(_: &Client, batch: &[char]) -> Result<bool, Status> {
            tokio::time::sleep(Duration::from_millis(100)).await;
            if batch.contains(&'e') {
                return Err(Status::unavailable("no answer"));
            }
            Ok(batch.contains(&'x'))
        }

        fn is_mistake(reply: &bool) -> bool {
            *reply
        }
    }

    /// Returns a queue that is in the middle of sending `first`, and has `rest` waiting.
    async fn sending(first: char, rest: &str) -> MoveQueue<char> {
        let unused = Client::new(&"127.0.0.1:1".parse().unwrap(), None).unwrap();
        let queue = MoveQueue::new(unused);
        assert!(queue.push(first));
        tokio::time::sleep(Duration::from_millis(1)).await;
        for item in rest.chars() {
            assert!(queue.push(item));
        }
        queue
    }

    async fn next_call(queue: &mut MoveQueue<char>) -> (String, usize) {
        let sent = queue.next_result().await.unwrap();
        (sent.items.into_iter().collect(), sent.dropped)
    }

    #[tokio::test(start_paused = true)]
    async fn moves_made_during_a_call_go_together_and_keep_their_order() {
        let mut queue = sending('a', "bc1d").await;
        for expected in ["a", "bc", "1", "d"] {
            assert_eq!(next_call(&mut queue).await, (expected.to_owned(), 0));
        }
    }

    #[tokio::test(start_paused = true)]
    async fn a_mistake_or_an_error_drops_the_moves_behind_it_but_no_other_request() {
        for wrong in ['x', 'e'] {
            let mut queue = sending(wrong, "ab1c").await;
            assert_eq!(next_call(&mut queue).await, (wrong.to_string(), 2));
            assert_eq!(next_call(&mut queue).await, ("1".to_owned(), 0));
            assert_eq!(next_call(&mut queue).await, ("c".to_owned(), 0));
        }
    }

    #[tokio::test(start_paused = true)]
    async fn a_full_queue_refuses_more_and_is_sent_in_batches_that_the_server_accepts() {
        let mut queue = sending('a', &"b".repeat(MAX_WAITING)).await;
        assert!(!queue.push('c'));
        next_call(&mut queue).await;
        assert_eq!(next_call(&mut queue).await.0.len(), pb::MAX_BATCH);
    }
}
