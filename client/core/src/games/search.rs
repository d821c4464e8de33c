//! A search for an opponent. It runs on a task of its own, so it goes on during a game with a bot.

use std::time::Duration;

use sweepers_api::{Backoff, Client, Code, ConnectionFault, Status, pb, printable};
use sweepers_game::RoomName;
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep};

use crate::text::words;

/// When a game with a bot is offered.
pub const OFFER_AFTER: Duration = Duration::from_secs(10);
/// How long a server that has answered may be out of reach.
const OUTAGE_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Clone)]
enum State {
    Waiting(pb::FindMatchResponse, Instant),
    /// There is no answer yet, or none any more.
    Connecting,
    Over(Result<RoomName, Status>),
}

/// Dropping it stops the search.
pub struct Search {
    state: watch::Receiver<State>,
    began: Instant,
    _task: JoinSet<()>,
}

/// Tells a game that the search behind it is over.
#[derive(Clone)]
pub struct MatchFound(watch::Receiver<State>);

impl MatchFound {
    /// Never returns without a summons. Cancel-safe.
    pub async fn comes(match_found: &mut Option<Self>) {
        let Some(Self(state)) = match_found else {
            return std::future::pending().await;
        };
        _ = state
            .wait_for(|state| matches!(state, State::Over(_)))
            .await;
    }
}

impl Search {
    pub fn begin(client: Client, name: String) -> Self {
        let ((news, state), mut _task) = (watch::channel(State::Connecting), JoinSet::new());
        _task.spawn(async move {
            let outcome = search(
                &client,
                pb::FindMatchRequest {
                    name,
                    ..Default::default()
                },
                &news,
            )
            .await;
            news.send_replace(State::Over(outcome));
        });
        Self {
            state,
            began: Instant::now(),
            _task,
        }
    }

    pub fn waited(&self) -> Duration {
        self.began.elapsed()
    }

    /// The race, or why there is none.
    pub fn outcome(&self) -> Option<Result<RoomName, Status>> {
        if let State::Over(outcome) = &*self.state.borrow() {
            Some(outcome.clone())
        } else {
            None
        }
    }

    pub fn match_found(&self) -> MatchFound {
        MatchFound(self.state.clone())
    }

    /// Cancel-safe.
    pub async fn changed(&mut self) {
        _ = self.state.changed().await;
    }

    /// How many are searching, and those of the others who are named, with their waits as they are now.
    pub fn queue(&self) -> Option<(u32, Vec<pb::Searcher>)> {
        let State::Waiting(told, at) = self.state.borrow().clone() else {
            return None;
        };
        let aged = |other: pb::Searcher| pb::Searcher {
            name: if other.name.is_empty() {
                "somebody".to_owned()
            } else {
                printable(&other.name)
            },
            waited_ms: other
                .waited_ms
                .saturating_add(at.elapsed().as_millis() as u32),
            ..other
        };
        Some((told.searching, told.others.into_iter().map(aged).collect()))
    }

    /// A sentence on who else is there, and a line for each who is named.
    pub fn describe(&self) -> Vec<String> {
        let Some((searching, others)) = self.queue() else {
            return vec!["Waiting for the server.".to_owned()];
        };
        let sentence = match searching.saturating_sub(1) {
            0 => "Nobody else is searching yet.".to_owned(),
            1 => "One other is searching:".to_owned(),
            more => format!("{more} others are searching:"),
        };
        let line = |it: pb::Searcher| {
            format!(
                "  {} ({}), for {}",
                it.name,
                it.rating,
                words::clock(it.waited_ms.into())
            )
        };
        [sentence]
            .into_iter()
            .chain(others.into_iter().map(line))
            .collect()
    }
}

async fn search(
    client: &Client,
    request: pb::FindMatchRequest,
    news: &watch::Sender<State>,
) -> Result<RoomName, Status> {
    // A server that never answers may be a mistyped one, which is said at once.
    let mut has_answered = false;
    let mut backoff = Backoff::new(OUTAGE_TIMEOUT);
    loop {
        let status = match client.open_stream(request.clone()).await {
            Err(status) => status,
            Ok(mut stream) => loop {
                match stream.message().await {
                    Ok(Some(told)) if told.room.is_empty() => {
                        has_answered = true;
                        backoff.reset();
                        news.send_replace(State::Waiting(told, Instant::now()));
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
        let may_pass = status.code() == Code::Unavailable && is_a_server;
        let Some(delay) = backoff.next_delay(&status).filter(|_| may_pass) else {
            return Err(status);
        };
        news.send_replace(State::Connecting);
        sleep(delay).await;
    }
}
