//! A bot in the world. It never guesses, and keeps out of other diggers' way.

use std::convert::Infallible;
use std::time::Duration;

use sweepers_api::{Code, Status, pb};
use sweepers_game::world::{Claim, SIDE, WorldCell};
use tokio::time::{Instant, timeout_at};

use super::event::WorldEvent;
use super::next_cell::certain_near;
use super::session::WorldSession;
use crate::bots::skill::Skill;
use crate::retry::Retry;

/// It leaves the cells within so many steps of somebody who has moved within this time.
const ELBOW_ROOM: (u64, Duration) = (14, Duration::from_secs(20));
/// How long it waits for its move to show, or for work to turn up.
const PATIENCE: Duration = Duration::from_secs(3);
/// The times of an open and of a flag, in those of one 3BV.
const EFFORTS: (f64, f64) = (0.8, 0.4);

/// Digs until the server turns it away.
pub async fn dig_on(mut session: WorldSession, skill: Skill) -> Result<Infallible, Status> {
    let mut at = session.start;
    loop {
        session.lookout.look_at(at, at);
        watch(&mut session, PATIENCE, |it| {
            it.lookout.covers(at, at) && !it.moves.is_busy()
        })
        .await?;
        if let Some((claim, spot)) = choose(&session, at) {
            let effort = if claim == Claim::Flag {
                EFFORTS.1
            } else {
                EFFORTS.0
            };
            let delay =
                Duration::from_secs_f64(effort * rand::random_range(0.6..1.4) / skill.pace());
            _ = session.dig(claim, spot);
            watch(&mut session, delay, |_| false).await?;
            at = spot;
        } else {
            watch(&mut session, PATIENCE, |_| false).await?;
            at = far_work(&session).await.unwrap_or(at);
        }
    }
}

fn choose(session: &WorldSession, at: WorldCell) -> Option<(Claim, WorldCell)> {
    let others = Vec::from_iter(session.nearby.active(ELBOW_ROOM.1).map(pb::Digger::spot));
    let is_free = |(_, spot): &&(Claim, WorldCell)| {
        others
            .iter()
            .all(|other| other.distance(*spot) > ELBOW_ROOM.0)
    };
    let mut moves = certain_near(session.terrain(), at);
    // It finishes what it has begun.
    moves.sort_by_key(|(_, spot)| spot.sector() != at.sector());
    // In a crowd it tries its luck further off.
    let anywhere = || moves.get(rand::random_range(..moves.len().clamp(1, SIDE as usize)));
    moves.iter().find(is_free).or_else(anywhere).copied()
}

async fn far_work(session: &WorldSession) -> Option<WorldCell> {
    let again = pb::JoinWorldRequest {
        name: session.you.name.clone(),
        bot: true,
    };
    let pb::JoinWorldResponse { x, y, .. } =
        Retry::default().call(&session.client, again).await.ok()?;
    Some(WorldCell { x, y }.clamped())
}

/// Keeps up with the world for `time`, or until it is as wanted.
async fn watch(
    session: &mut WorldSession,
    time: Duration,
    is_wanted: impl Fn(&WorldSession) -> bool,
) -> Result<(), Status> {
    let end = Instant::now() + time;
    while !is_wanted(session) {
        let Ok(news) = timeout_at(end, session.next()).await else {
            break;
        };
        for news in news? {
            match news {
                WorldEvent::Refused(status)
                    if !matches!(status.code(), Code::Unavailable | Code::ResourceExhausted) =>
                {
                    return Err(status);
                }
                _ => {}
            }
        }
    }
    Ok(())
}
