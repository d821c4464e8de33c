//! Waiting when a server says that waiting helps, as when a whole class joins at once.

use std::time::Duration;

use sweepers_api::{Call, Client, Status, retry_delay};
use tokio::sync::watch;
use tokio::time::{Instant, sleep};

use crate::words;

/// Longer than the longest wait after a mine.
const PATIENCE: Duration = Duration::from_secs(120);
/// Those who were refused together are told the same delay, so each adds a random part. Its bound
/// doubles with each try.
const FIRST_SPREAD: Duration = Duration::from_millis(100);
const WIDEST_SPREAD: Duration = Duration::from_secs(3);

/// Makes calls that may have to wait, and tells whoever listens why they do.
#[derive(Default)]
pub struct Patience(watch::Sender<String>);

impl Patience {
    /// Changes to a sentence for the player, whenever a call starts to wait for another reason.
    pub fn news(&self) -> watch::Receiver<String> {
        self.0.send_replace(String::new());
        self.0.subscribe()
    }

    pub async fn call<C: Call>(&self, client: &Client, request: C) -> Result<C::Reply, Status> {
        let (give_up, mut spread) = (Instant::now() + PATIENCE, FIRST_SPREAD);
        loop {
            let refusal = match client.call(request.clone()).await {
                Ok(reply) => return Ok(reply),
                Err(refusal) => refusal,
            };
            let time_left = give_up.saturating_duration_since(Instant::now());
            let Some(delay) = retry_delay(&refusal).filter(|&delay| delay < time_left) else {
                return Err(refusal);
            };
            let news = format!(
                "Waiting for the server to let you in. {}",
                words::sentence(refusal.message())
            );
            self.0
                .send_if_modified(|told| std::mem::replace(told, news) != *told);
            sleep(delay + spread.mul_f64(rand::random())).await;
            spread = WIDEST_SPREAD.min(2 * spread);
        }
    }
}
