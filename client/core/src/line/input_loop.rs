//! The loop of line mode, for rooms and the world alike. It prints what happens in the game while
//! it waits for the player's next line.

use std::ops::ControlFlow;
use std::time::Duration;

use anyhow::Result;
use sweepers_api::{Code, Status};
use tokio::time::{Instant, timeout};

use super::console::Console;
use super::transcript::Transcript;

/// How long a command waits for the feed to show its effect.
pub const CATCH_UP_TIMEOUT: Duration = Duration::from_secs(15);
/// How often a wait checks its condition without an event, since a condition may depend on the
/// time.
const CHECK_INTERVAL: Duration = Duration::from_millis(100);

/// A game that is played by typing lines.
pub trait LineGame: Send {
    /// The output that has not been printed yet.
    fn transcript(&mut self) -> &mut Transcript;

    /// Whether to go on after the input has ended, as a host does for their guests.
    fn outlasts_input(&self) -> bool;

    /// Waits for something to happen, and adds it to the transcript. It must be cancel-safe.
    fn narrate_next(&mut self) -> impl Future<Output = Result<()>> + Send;

    /// Carries out a line that the player has typed. `Break` leaves the game.
    fn run_line(
        &mut self,
        console: &mut Console,
        line: &str,
    ) -> impl Future<Output = Result<ControlFlow<()>>> + Send;
}

/// Plays until the player quits, or their input ends.
pub async fn run(game: &mut impl LineGame, console: &mut Console) -> Result<()> {
    if console.is_typed() && !console.wants_json() {
        game.transcript().note("Type `help` for the commands.");
    }
    let mut has_input = true;
    while has_input || game.outlasts_input() {
        flush(game, console).await?;
        let line = tokio::select! {
            // Events come first, so that a line is read against the latest state of the game.
            biased;
            narrated = game.narrate_next() => {
                narrated?;
                continue;
            }
            line = console.read_line(), if has_input => line,
        };
        match line {
            Some(line) if game.run_line(console, &line).await?.is_break() => break,
            Some(_) => {}
            None => has_input = false,
        }
    }
    flush(game, console).await
}

/// Prints what happens until `condition` holds. Returns false if `limit` passes first.
pub async fn narrate_until<G: LineGame>(
    game: &mut G,
    console: &mut Console,
    limit: Duration,
    condition: impl Fn(&G) -> bool,
) -> Result<bool> {
    let deadline = Instant::now() + limit;
    loop {
        flush(game, console).await?;
        if condition(game) {
            return Ok(true);
        }
        if Instant::now() >= deadline {
            return Ok(false);
        }
        if let Ok(narrated) = timeout(CHECK_INTERVAL, game.narrate_next()).await {
            narrated?;
        }
    }
}

/// Prints the transcript so far.
pub async fn flush(game: &mut impl LineGame, console: &mut Console) -> Result<()> {
    console.write(&game.transcript().take()).await
}

/// Whether a failed call ends the game. A script stops when its server stays out of reach, while a
/// person is told and can try again.
pub fn ends_game(status: &Status, is_script: bool) -> bool {
    is_script && status.code() == Code::Unavailable
}
