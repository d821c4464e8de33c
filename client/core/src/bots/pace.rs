//! Keeps an estimate of the player's speed, so that they can be offered a bot that matches it.

use std::time::Duration;

use sweepers_api::{Client, View};
use sweepers_game::{Pace, Performance, Skill};
use tokio::time::timeout;

use crate::context::ClientContext;
use crate::room::modes::{self, CellOwnership};

/// The key of the estimate in the player's [`Memory`](crate::platform::Memory).
const MEMORY_KEY: &str = "pace";
/// The pace, in 3BV/s, that is assumed for a player who has not finished a game yet.
const DEFAULT_PACE: f64 = 0.4;
/// The weight of the latest game in the estimate, which is a moving average.
const LATEST_WEIGHT: f64 = 0.4;
/// A game with less 3BV solved is ignored, because its speed is mostly luck.
const MIN_BBBV_SOLVED: u32 = 10;
/// How long to wait for the room's snapshot. The estimate is not worth delaying the player for.
const SNAPSHOT_TIMEOUT: Duration = Duration::from_millis(500);

/// The skill of a bot that is about as fast as this player.
pub fn matching_bot(context: &ClientContext) -> Skill {
    let estimate = context.platform.memory().get(MEMORY_KEY);
    let pace = Pace::nearest(estimate.unwrap_or(DEFAULT_PACE));
    Skill::new(None, Some(pace))
}

/// Updates the estimate from the game that has just ended in `room`, if the player had a board to
/// themselves. Returns the room's final state, or `None` if it could not be fetched in time.
pub async fn learn(context: &ClientContext, room: &Client) -> Option<View> {
    let snapshot = timeout(SNAPSHOT_TIMEOUT, room.look()).await.ok()?.ok()?;
    let mut view = View::default();
    view.apply(snapshot, 0).ok()?;
    if let Some(speed) = own_speed(&view) {
        context.remember(|memory| {
            let before: f64 = memory.get(MEMORY_KEY).unwrap_or(speed);
            let after = before + LATEST_WEIGHT * (speed - before);
            memory.set(MEMORY_KEY, &after);
        });
    }
    Some(view)
}

/// The player's speed in 3BV/s, if this game is a fair measure of it.
fn own_speed(view: &View) -> Option<f64> {
    let me = view.me()?;
    if modes::current(view).cell_ownership(view) != CellOwnership::AllMine {
        return None;
    }
    let has_finished = me.place > 0;
    let time_ms = if has_finished {
        me.finish_ms
    } else {
        view.progress().elapsed_ms
    };
    let performance = Performance::new(
        &view.solution()?,
        |cell| view.tile(cell).is_open(),
        0,
        time_ms,
    );
    if performance.bbbv_solved < MIN_BBBV_SOLVED {
        return None;
    }
    performance.speed()
}
