//! Repeating a call that has failed. [`Backoff`] decides how long to wait, and this file decides
//! which failures the client repeats a call for.

use std::time::Duration;

use sweepers_api::{Backoff, Call, Client, Code, Status, retry_delay};
use tokio::sync::watch;
use tokio::time::sleep;

use crate::text::words;

/// How long a player waits to be let in. It is longer than the longest wait after a mine.
const ADMISSION_TIMEOUT: Duration = Duration::from_secs(120);
/// How long a request in a game keeps trying. It covers a cluster's failover.
const OUTAGE_TIMEOUT: Duration = Duration::from_secs(12);

/// Makes the calls that get a player into a game. It waits whenever the server says that waiting
/// will help, as when a whole class joins at once, and publishes the reason for a screen to show.
///
/// A server that is out of reach is not waited for, because its address may be mistyped.
#[derive(Default)]
pub struct Retry {
    reason: watch::Sender<String>,
}

impl Retry {
    /// Changes to a sentence for the player whenever a call starts to wait for a new reason.
    pub fn reasons(&self) -> watch::Receiver<String> {
        self.reason.send_replace(String::new());
        self.reason.subscribe()
    }

    pub async fn call<C: Call>(&self, client: &Client, request: C) -> Result<C::Reply, Status> {
        let names_a_delay = |status: &Status| retry_delay(status).is_some();
        let publish = |status: &Status| self.publish_reason(status);
        call_with_backoff(client, request, ADMISSION_TIMEOUT, names_a_delay, publish).await
    }

    fn publish_reason(&self, status: &Status) {
        let why = words::sentence(status.message());
        let sentence = format!("Waiting for the server to let you in. {why}");
        self.reason.send_if_modified(|published| {
            let is_new = *published != sentence;
            *published = sentence;
            is_new
        });
    }
}

/// Makes a call during a game, and repeats it through an outage or a rate limit. The request must
/// be safe to repeat, since a call that seems to have failed may have happened.
pub async fn call_repeatedly<C: Call>(client: &Client, request: C) -> Result<C::Reply, Status> {
    let may_pass = |status: &Status| match status.code() {
        Code::Unavailable => true,
        Code::ResourceExhausted => retry_delay(status).is_some(),
        _ => false,
    };
    call_with_backoff(client, request, OUTAGE_TIMEOUT, may_pass, |_| {}).await
}

async fn call_with_backoff<C: Call>(
    client: &Client,
    request: C,
    limit: Duration,
    should_retry: impl Fn(&Status) -> bool,
    before_waiting: impl Fn(&Status),
) -> Result<C::Reply, Status> {
    let mut backoff = Backoff::new(limit);
    loop {
        let status = match client.call(request.clone()).await {
            Err(status) if should_retry(&status) => status,
            result => return result,
        };
        let Some(delay) = backoff.next_delay(&status) else {
            return Err(status);
        };
        before_waiting(&status);
        sleep(delay).await;
    }
}
