//! Follows every racer's board, for a screen that all can see.

use std::time::Duration;

use sweepers_api::{Client, View, pb};
use sweepers_game::Mode;
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::sleep;

const POLL_INTERVAL: Duration = Duration::from_millis(300);
const RETRY_INTERVAL: Duration = Duration::from_secs(2);

/// Asks the server for the boards a few times a second, for as long as the host shows them.
pub struct RaceBoards {
    is_wanted: watch::Sender<bool>,
    latest: watch::Receiver<pb::GetRaceBoardsResponse>,
    _task: JoinSet<()>,
}

impl RaceBoards {
    pub fn new(client: Client) -> Self {
        let (is_wanted, wanted_receiver) = watch::channel(false);
        let (replies, latest) = watch::channel(Default::default());
        let mut task = JoinSet::new();
        task.spawn(poll(client, wanted_receiver, replies));
        Self {
            is_wanted,
            latest,
            _task: task,
        }
    }

    /// Starts or stops asking, as the room requires. Call it whenever `view` has changed.
    pub fn follow(&self, view: &View) {
        self.is_wanted.send_replace(shows_boards(view));
    }

    /// Waits for the next boards. Cancel-safe.
    pub async fn next(&mut self) -> pb::GetRaceBoardsResponse {
        _ = self.latest.changed().await;
        self.latest.borrow_and_update().clone()
    }
}

/// Whether a race is being played whose boards anybody may see.
pub fn shows_boards(view: &View) -> bool {
    view.mode() == Some(Mode::Race) && view.shows_boards() && view.phase().takes_moves()
}

async fn poll(
    client: Client,
    mut is_wanted: watch::Receiver<bool>,
    replies: watch::Sender<pb::GetRaceBoardsResponse>,
) {
    while is_wanted.wait_for(|&is_wanted| is_wanted).await.is_ok() {
        match client.call(pb::GetRaceBoardsRequest::default()).await {
            Ok(reply) => {
                replies.send_replace(reply);
                sleep(POLL_INTERVAL).await;
            }
            Err(_) => sleep(RETRY_INTERVAL).await,
        }
    }
}
