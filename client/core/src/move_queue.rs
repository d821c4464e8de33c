//! Sends a player's moves to the server in order, without making the player wait for the network.
//! Rooms and the world both use it.
//!
//! Only one call is under way at a time. The moves that are made meanwhile go together in the next
//! call, so a slow link costs one round trip for a burst of moves instead of one for each.

use std::collections::VecDeque;
use std::time::Duration;

use sweepers_api::{Client, Status, pb};
use tokio::task::JoinSet;
use tokio::time::timeout;

/// How many items may wait to be sent: a drag across the widest board, and as much again.
pub const MAX_WAITING: usize = 1_024;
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

/// The items that have yet to be answered. Call [`MoveQueue::next_result`] in a loop: the next call
/// only starts once the previous result has been read, so that nothing slips out behind a mistake
/// that the player has not seen yet. Dropping the queue cancels its call.
pub struct MoveQueue<T: QueueItem> {
    client: Client,
    /// The items that have not been sent yet, oldest first.
    waiting: VecDeque<T>,
    /// Holds at most one call, which stays here until its result has been read.
    call: JoinSet<SentBatch<T>>,
}

impl<T: QueueItem> MoveQueue<T> {
    pub fn new(client: Client) -> Self {
        Self {
            client,
            waiting: VecDeque::new(),
            call: JoinSet::new(),
        }
    }

    /// Adds an item. Returns false, and does not add it, if the queue is full.
    pub fn push(&mut self, item: T) -> bool {
        if self.waiting.len() >= MAX_WAITING {
            return false;
        }
        self.waiting.push_back(item);
        self.start_call_if_idle();
        true
    }

    /// Waits for the current call to end. Returns `None` at once if there is none. Cancel-safe.
    pub async fn next_result(&mut self) -> Option<SentBatch<T>> {
        let mut sent = self.call.join_next().await?.ok()?;
        if sent.reply.as_ref().map_or(true, T::is_mistake) {
            sent.dropped = self.take_batching_with(&sent.items[0], MAX_WAITING).len();
        }
        self.start_call_if_idle();
        Some(sent)
    }

    /// Waits a moment for the remaining items to be sent, and discards their results.
    pub async fn close(&mut self) {
        let send_all = async { while self.next_result().await.is_some() {} };
        _ = timeout(CLOSE_TIMEOUT, send_all).await;
    }

    fn start_call_if_idle(&mut self) {
        if !self.call.is_empty() {
            return;
        }
        let Some(first) = self.waiting.pop_front() else {
            return;
        };
        let mut items = self.take_batching_with(&first, pb::MAX_BATCH - 1);
        items.insert(0, first);
        let client = self.client.clone();
        self.call.spawn(async move {
            let reply = T::send(&client, &items).await;
            SentBatch {
                items,
                reply,
                dropped: 0,
            }
        });
    }

    /// Takes up to `limit` of the oldest items, stopping at one that does not batch with `first`.
    fn take_batching_with(&mut self, first: &T, limit: usize) -> Vec<T> {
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
        let mut queue = MoveQueue::new(unused);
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
    async fn a_move_made_before_the_mistake_was_read_is_dropped_too() {
        let mut queue = sending('x', "").await;
        tokio::time::sleep(Duration::from_secs(1)).await;
        assert!(queue.push('a'));
        assert_eq!(next_call(&mut queue).await, ("x".to_owned(), 1));
        assert!(queue.next_result().await.is_none());
    }

    #[tokio::test(start_paused = true)]
    async fn a_full_queue_refuses_more_and_is_sent_in_batches_that_the_server_accepts() {
        let mut queue = sending('a', &"b".repeat(MAX_WAITING)).await;
        assert!(!queue.push('c'));
        next_call(&mut queue).await;
        assert_eq!(next_call(&mut queue).await.0.len(), pb::MAX_BATCH);
    }
}
