//! A bot in the world. It never guesses, and keeps out of other diggers' way.

use std::convert::Infallible;
use std::time::Duration;

use sweepers_api::{Code, Status, pb};
use sweepers_game::world::{Claim, SIDE, Spot};
use tokio::time::{Instant, timeout_at};

use super::expedition::Expedition;
use super::news::News;
use super::work::certain_near;
use crate::patience::Patience;
use crate::skill::Skill;

/// It leaves the cells within so many steps of somebody who has moved within this time.
const ELBOW_ROOM: (u64, Duration) = (14, Duration::from_secs(20));
/// How long it waits for its move to show, or for work to turn up.
const PATIENCE: Duration = Duration::from_secs(3);
/// The times of an open and of a flag, in those of one 3BV.
const EFFORTS: (f64, f64) = (0.8, 0.4);

/// Digs until the server turns it away.
pub async fn dig_on(mut expedition: Expedition, skill: Skill) -> Result<Infallible, Status> {
    let mut at = expedition.start;
    loop {
        expedition.lookout.look_at(at, at);
        watch(&mut expedition, PATIENCE, |it| {
            it.lookout.covers(at, at) && !it.spade.is_busy()
        })
        .await?;
        if let Some((claim, spot)) = choose(&expedition, at) {
            let effort = if claim == Claim::Flag {
                EFFORTS.1
            } else {
                EFFORTS.0
            };
            let delay =
                Duration::from_secs_f64(effort * rand::random_range(0.6..1.4) / skill.pace());
            _ = expedition.dig(claim, spot);
            watch(&mut expedition, delay, |_| false).await?;
            at = spot;
        } else {
            watch(&mut expedition, PATIENCE, |_| false).await?;
            at = far_work(&expedition).await.unwrap_or(at);
        }
    }
}

fn choose(expedition: &Expedition, at: Spot) -> Option<(Claim, Spot)> {
    let others = Vec::from_iter(
        expedition
            .company
            .active(ELBOW_ROOM.1)
            .map(pb::Digger::spot),
    );
    let is_free = |(_, spot): &&(Claim, Spot)| {
        others
            .iter()
            .all(|other| other.distance(*spot) > ELBOW_ROOM.0)
    };
    let mut moves = certain_near(expedition.terrain(), at);
    // It finishes what it has begun.
    moves.sort_by_key(|(_, spot)| spot.sector() != at.sector());
    // In a crowd it tries its luck further off.
    let anywhere = || moves.get(rand::random_range(..moves.len().clamp(1, SIDE as usize)));
    moves.iter().find(is_free).or_else(anywhere).copied()
}

async fn far_work(expedition: &Expedition) -> Option<Spot> {
    let again = pb::JoinWorldRequest {
        name: expedition.you.name.clone(),
        bot: true,
    };
    let pb::JoinWorldResponse { x, y, .. } = Patience::default()
        .call(&expedition.client, again)
        .await
        .ok()?;
    Some(Spot { x, y }.clamped())
}

/// Keeps up with the world for `time`, or until it is as wanted.
async fn watch(
    expedition: &mut Expedition,
    time: Duration,
    is_wanted: impl Fn(&Expedition) -> bool,
) -> Result<(), Status> {
    let end = Instant::now() + time;
    while !is_wanted(expedition) {
        let Ok(news) = timeout_at(end, expedition.next()).await else {
            break;
        };
        for news in news? {
            match news {
                News::Refused(status)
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
