//! A bot in the world. It never guesses, and keeps out of other players' way.

use std::convert::Infallible;
use std::time::Duration;

use sweepers_api::{Code, Status, pb};
use sweepers_game::world::{Claim, SIDE, WorldCell};
use tokio::time::{Instant, timeout_at};

use super::event::WorldEvent;
use super::next_cell::certain_moves_near;
use super::session::WorldSession;
use crate::retry::Retry;
use sweepers_game::Skill;

/// The bot avoids the cells within this many steps of another active player.
const DISTANCE_KEPT: u64 = 14;
/// A player counts as active for this long after a move.
const ACTIVE_FOR: Duration = Duration::from_secs(20);
/// How long the bot waits for its move to show, or for a certain move to turn up.
const WAIT_TIMEOUT: Duration = Duration::from_secs(3);
/// The time that an open takes, as a share of the time that the bot's skill gives for one 3BV.
const OPEN_EFFORT: f64 = 0.8;
/// The time that a flag takes, in the same unit.
const FLAG_EFFORT: f64 = 0.4;
/// How many of the nearest moves the bot picks from when all of them are near other players.
const CHOICES_IN_A_CROWD: usize = SIDE as usize;

/// Plays until the server refuses the bot for good, and returns that error.
pub async fn dig_on(mut session: WorldSession, skill: Skill) -> Result<Infallible, Status> {
    let mut position = session.start;
    loop {
        session.lookout.look_at(position, position);
        let is_up_to_date = |session: &WorldSession| {
            session.lookout.covers(position, position) && !session.moves.is_busy()
        };
        follow_until(&mut session, WAIT_TIMEOUT, is_up_to_date).await?;
        if let Some((claim, cell)) = choose_move(&session, position) {
            let delay = time_for_move(claim, skill);
            _ = session.dig(claim, cell);
            follow_for(&mut session, delay).await?;
            position = cell;
        } else {
            follow_for(&mut session, WAIT_TIMEOUT).await?;
            position = ask_server_for_cell(&session).await.unwrap_or(position);
        }
    }
}

/// How long the bot pauses after a move. It varies at random, as a person's pace does.
fn time_for_move(claim: Claim, skill: Skill) -> Duration {
    let effort = if claim == Claim::Flag {
        FLAG_EFFORT
    } else {
        OPEN_EFFORT
    };
    Duration::from_secs_f64(effort * rand::random_range(0.6..1.4) / skill.pace())
}

fn choose_move(session: &WorldSession, position: WorldCell) -> Option<(Claim, WorldCell)> {
    let mut moves = certain_moves_near(session.terrain(), position);
    // Moves in the current sector come first, so that the bot finishes what it has begun.
    moves.sort_by_key(|(_, cell)| cell.sector() != position.sector());

    let others: Vec<_> = session
        .nearby
        .active(ACTIVE_FOR)
        .map(pb::Digger::cell)
        .collect();
    let is_free = |cell| {
        others
            .iter()
            .all(|other| other.distance(cell) > DISTANCE_KEPT)
    };
    if let Some(&free) = moves.iter().find(|&&(_, cell)| is_free(cell)) {
        return Some(free);
    }
    // Every move is near somebody. A random one is less likely to be theirs than the nearest.
    let choices = moves.len().clamp(1, CHOICES_IN_A_CROWD);
    moves.get(rand::random_range(..choices)).copied()
}

/// Joins again, because the reply names a cell in an unfinished sector, however far away that is.
async fn ask_server_for_cell(session: &WorldSession) -> Option<WorldCell> {
    let request = pb::JoinWorldRequest {
        name: session.you.name.clone(),
        bot: true,
    };
    let pb::JoinWorldResponse { x, y, .. } =
        Retry::default().call(&session.client, request).await.ok()?;
    Some(WorldCell { x, y }.clamped())
}

/// Keeps the session up to date for `duration`.
async fn follow_for(session: &mut WorldSession, duration: Duration) -> Result<(), Status> {
    follow_until(session, duration, |_| false).await
}

/// Keeps the session up to date until `condition` holds, or `limit` has passed. A refused move is
/// an error, unless an outage or a rate limit caused it.
async fn follow_until(
    session: &mut WorldSession,
    limit: Duration,
    condition: impl Fn(&WorldSession) -> bool,
) -> Result<(), Status> {
    let deadline = Instant::now() + limit;
    while !condition(session) {
        let Ok(events) = timeout_at(deadline, session.next()).await else {
            break;
        };
        for event in events? {
            if let WorldEvent::Refused(status) = event
                && !matches!(status.code(), Code::Unavailable | Code::ResourceExhausted)
            {
                return Err(status);
            }
        }
    }
    Ok(())
}
