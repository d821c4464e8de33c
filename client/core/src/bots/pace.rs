//! How fast this player is, so that a bot can be their match.

use std::time::Duration;

use sweepers_api::{Client, View};
use sweepers_game::Performance;
use tokio::time::timeout;

use crate::bots::skill::{Pace, Skill};
use crate::context::ClientContext;
use crate::room::modes::{self, Authorship};

const NOTE: &str = "pace";
/// In 3BV/s, for somebody who has finished no game.
const NEWCOMER: f64 = 0.4;
/// How much of the estimate the latest game makes up.
const LATEST_WEIGHT: f64 = 0.4;
/// A game that has solved less says more about luck.
const LEAST_BBBV: u32 = 10;
/// It is a convenience, which must not hold up leaving.
const PATIENCE: Duration = Duration::from_millis(500);

pub fn matching_bot(context: &ClientContext) -> Skill {
    Skill::new(
        None,
        Some(Pace::nearest(
            context.platform.memory().note(NOTE).unwrap_or(NEWCOMER),
        )),
    )
}

/// Takes the game that has just ended in `room` into account, if the player had a board to themselves.
/// Returns the room as it was left.
pub async fn learn(context: &ClientContext, room: &Client) -> Option<View> {
    let mut view = View::default();
    view.apply(timeout(PATIENCE, room.look()).await.ok()?.ok()?, 0)
        .ok()?;
    if let Some(speed) = speed(&view) {
        context.remember(|memory| {
            let before: f64 = memory.note(NOTE).unwrap_or(speed);
            memory.set_note(NOTE, &(before + LATEST_WEIGHT * (speed - before)));
        });
    }
    Some(view)
}

fn speed(view: &View) -> Option<f64> {
    let me = view
        .me()
        .filter(|_| modes::current(view).authorship(view) == Authorship::AllMine)?;
    let time = if me.place > 0 {
        me.finish_ms
    } else {
        view.progress().elapsed_ms
    };
    let performance =
        Performance::new(&view.solution()?, |cell| view.tile(cell).is_open(), 0, time);
    performance
        .speed()
        .filter(|_| performance.bbbv_solved >= LEAST_BBBV)
}
