//! A search for a quick-match opponent. It runs in its own task, so that it continues while the
//! player races a bot.

use std::time::Duration;

use sweepers_api::{Backoff, Client, Code, ConnectionFault, Status, pb, printable};
use sweepers_game::RoomName;
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep};

use crate::text::words;

/// How long a search runs before the player is offered a race against a bot.
pub const OFFER_AFTER: Duration = Duration::from_secs(10);
/// How long the search keeps trying to reconnect to a server that has become unreachable.
const OUTAGE_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Clone)]
enum SearchState {
    /// The player is in the queue. This holds the server's latest update, and when it arrived.
    Waiting(pb::FindMatchResponse, Instant),
    /// The server has not answered yet, or the connection was lost.
    Connecting,
    Over(Result<RoomName, Status>),
}

/// A running search. Dropping it cancels the search.
pub struct Search {
    state: watch::Receiver<SearchState>,
    started_at: Instant,
    _task: JoinSet<()>,
}

/// Signals to a practice game that the search has ended, with a match or with an error.
#[derive(Clone)]
pub struct MatchFound(watch::Receiver<SearchState>);

impl MatchFound {
    /// Waits until the search has ended, or forever if `match_found` is `None`. Cancel-safe.
    pub async fn wait_if_searching(match_found: &mut Option<Self>) {
        let Some(Self(state)) = match_found else {
            return std::future::pending().await;
        };
        _ = state
            .wait_for(|state| matches!(state, SearchState::Over(_)))
            .await;
    }
}

impl Search {
    pub fn start(client: Client, name: String) -> Self {
        let (sender, state) = watch::channel(SearchState::Connecting);
        let mut task = JoinSet::new();
        task.spawn(async move {
            let request = pb::FindMatchRequest {
                name,
                ..Default::default()
            };
            let outcome = search(&client, request, &sender).await;
            sender.send_replace(SearchState::Over(outcome));
        });
        Self {
            state,
            started_at: Instant::now(),
            _task: task,
        }
    }

    pub fn waited(&self) -> Duration {
        self.started_at.elapsed()
    }

    /// The room of the race, or the error that ended the search. `None` while it is running.
    pub fn outcome(&self) -> Option<Result<RoomName, Status>> {
        if let SearchState::Over(outcome) = &*self.state.borrow() {
            Some(outcome.clone())
        } else {
            None
        }
    }

    pub fn match_found(&self) -> MatchFound {
        MatchFound(self.state.clone())
    }

    /// Waits until there is something new to show. Cancel-safe.
    pub async fn changed(&mut self) {
        _ = self.state.changed().await;
    }

    /// Returns how many players are searching, and the other players that the server lists, with
    /// their waiting times brought up to date. `None` unless the player is in the queue.
    pub fn queue(&self) -> Option<(u32, Vec<pb::Searcher>)> {
        let SearchState::Waiting(update, received_at) = self.state.borrow().clone() else {
            return None;
        };
        let up_to_date = |other: pb::Searcher| pb::Searcher {
            name: if other.name.is_empty() {
                "somebody".to_owned()
            } else {
                printable(&other.name)
            },
            waited_ms: other
                .waited_ms
                .saturating_add(received_at.elapsed().as_millis() as u32),
            ..other
        };
        Some((
            update.searching,
            update.others.into_iter().map(up_to_date).collect(),
        ))
    }

    /// A sentence that says how many others are searching, and then a line for each listed one.
    pub fn describe(&self) -> Vec<String> {
        let Some((searching, others)) = self.queue() else {
            return vec!["Waiting for the server.".to_owned()];
        };
        let sentence = match searching.saturating_sub(1) {
            0 => "Nobody else is searching yet.".to_owned(),
            1 => "One other is searching:".to_owned(),
            more => format!("{more} others are searching:"),
        };
        let mut lines = vec![sentence];
        for other in others {
            let waited = words::clock(other.waited_ms.into());
            lines.push(format!("  {} ({}), for {waited}", other.name, other.rating));
        }
        lines
    }
}

/// Publishes the server's updates until it names a room, and reconnects after an outage.
async fn search(
    client: &Client,
    request: pb::FindMatchRequest,
    sender: &watch::Sender<SearchState>,
) -> Result<RoomName, Status> {
    // If nothing has ever answered, the address may be mistyped, so that failure is not retried.
    let mut has_answered = false;
    let mut backoff = Backoff::new(OUTAGE_TIMEOUT);
    loop {
        let status = match client.open_stream(request.clone()).await {
            Err(status) => status,
            Ok(mut stream) => loop {
                match stream.message().await {
                    Ok(Some(update)) if update.room.is_empty() => {
                        has_answered = true;
                        backoff.reset();
                        sender.send_replace(SearchState::Waiting(update, Instant::now()));
                    }
                    Ok(Some(found)) => {
                        return RoomName::new(&found.room)
                            .map_err(|why| Status::internal(why.to_string()));
                    }
                    Ok(None) => break Status::unavailable("the server ended the search"),
                    Err(status) => break status,
                }
            },
        };
        let is_a_server = has_answered
            || matches!(
                ConnectionFault::of(&status),
                None | Some(ConnectionFault::Proxy)
            );
        let should_retry = status.code() == Code::Unavailable && is_a_server;
        let Some(delay) = backoff.next_delay(&status).filter(|_| should_retry) else {
            return Err(status);
        };
        sender.send_replace(SearchState::Connecting);
        sleep(delay).await;
    }
}
