//! A player's statistics. Their games are counted when they ask, so play pays nothing for it.

use std::time::Duration;

use sweepers_api::View;
use sweepers_api::pb::*;
use sweepers_game::{Cell, Identity, Performance, Position, Room, Tile, Unranked};
use tokio::task::spawn_blocking;
use tokio::time::Instant;
use tonic::Status;

use super::fields::charge_list;
use super::{Handle, Service};
use crate::identity::Caller;
use crate::limits::snapshot_cost;
use crate::store::statistics::counts_in_statistics;
use crate::store::{Replay, StoreError};
use crate::{errors, wire};

/// How long one call goes on counting.
const WORK_AT_ONCE: Duration = Duration::from_secs(1);
/// A game counts as one snapshot for each so many steps, and a page of games as so many lists.
const STEPS_PER_SNAPSHOT: u64 = 400;
const LISTS_PER_PAGE: u32 = 2;

impl Handle<GetStatisticsResponse> for GetStatisticsRequest {
    async fn handle(self, service: &Service, caller: Caller) -> Result<GetStatisticsResponse, Status> {
        let (who, pause) = (caller.who()?, Instant::now() + WORK_AT_ONCE);
        charge_list(service, &caller)?;
        let mut more_to_count = true;
        while more_to_count && Instant::now() < pause {
            more_to_count = count_some(service, &caller, who, pause).await?;
        }
        Ok(GetStatisticsResponse { more_to_count, ..service.store.statistics(who, self.board).await? })
    }
}

impl Handle<ListGamesResponse> for ListGamesRequest {
    async fn handle(self, service: &Service, caller: Caller) -> Result<ListGamesResponse, Status> {
        (0..LISTS_PER_PAGE).try_for_each(|_| charge_list(service, &caller))?;
        let board = self.board.ok_or_else(|| errors::invalid("give the kind of board"))?;
        Ok(ListGamesResponse { games: service.store.games(caller.who()?, board, self.skip).await? })
    }
}

/// Returns whether there were any.
async fn count_some(
    service: &Service,
    caller: &Caller,
    who: Identity,
    pause: Instant,
) -> Result<bool, Status> {
    let mut counted = Vec::new();
    for replay in service.store.uncounted(who).await? {
        let game = match play_through(service, caller, &replay).await {
            // It must not hold up the games that follow it.
            Err(StoreError::Damaged(why)) => {
                tracing::warn!(why, "a game is left out of a player's statistics");
                None
            }
            game => game?,
        };
        counted.push((replay.summary, game));
        if Instant::now() >= pause {
            break;
        }
    }
    if !counted.is_empty() {
        service.store.count_games(who, &counted).await?;
    }
    Ok(!counted.is_empty())
}

/// `None` for a game that does not count.
async fn play_through(
    service: &Service,
    caller: &Caller,
    replay: &Replay,
) -> Result<Option<Game>, StoreError> {
    if !counts_in_statistics(&replay.summary) {
        return Ok(None);
    }
    let failed = |_| StoreError::Failed("a game could not be counted".to_owned());
    let turn = service.replay_turns.acquire().await;
    let (mut room, mut last_mine) = (service.store.replay_start(replay).await?, None);
    let (size, first_version) = (room.settings().size(), room.version());
    while room.version() < replay.last_version {
        let steps = service.store.replay_steps(replay, room.version()).await?;
        let apply = move || {
            let runs = Vec::from_iter(
                steps.iter().flat_map(|step| room.apply(step).cells).filter(|(_, run)| run.cells == "X"),
            );
            (room, runs.last().and_then(|(_, run)| size.cell(run.x, run.y)).or(last_mine))
        };
        (room, last_mine) = spawn_blocking(apply).await.map_err(failed)?;
    }
    let (summary, steps) = (replay.summary.clone(), replay.last_version.saturating_sub(first_version));
    let game = spawn_blocking(move || game(&room, &summary, last_mine)).await.map_err(failed)?;
    drop(turn);
    let cost = snapshot_cost(size.area(), 0) + (steps / STEPS_PER_SNAPSHOT) as u32;
    service.limits.snapshots.earn(caller.peer.address, cost).await;
    Ok(Some(game))
}

fn game(room: &Room, replay: &ReplaySummary, last_mine: Option<Cell>) -> Game {
    let mut view = View::default();
    _ = view.apply(wire::snapshot(room, "", None, room.time()), 0);
    // A mine opens nothing, so without it the board is as it was before that move.
    let before = |mine| {
        Position::new(view.size(), room.settings().mines, |cell| {
            if cell == mine { Tile::Hidden } else { view.tile(cell) }
        })
    };
    let end = match (replay.phase(), last_mine) {
        (Phase::Cleared, _) => GameEnd::Won,
        (Phase::Lost, Some(mine)) => match before(mine).judge(mine).map(|it| it.verdict) {
            Some(verdict) if verdict.is_mistake() => GameEnd::AvoidableLoss,
            _ => GameEnd::ForcedLoss,
        },
        _ => GameEnd::GivenUp,
    };
    let figures =
        view.solution().map(|mines| Performance::new(&mines, |cell| view.tile(cell).is_open(), 0, 0));
    Game {
        replay_id: replay.id.clone(),
        finished_at_ms: replay.finished_at_ms,
        end: end.into(),
        elapsed_ms: replay.elapsed_ms,
        bbbv: figures.map_or(0, |it| it.bbbv),
        bbbv_solved: figures.map_or(0, |it| it.bbbv_solved),
        moves: view.progress().moves,
        clicks: view.progress().clicks,
        unranked: !matches!(room.stage().unranked, None | Some(Unranked::CustomBoard)),
        name: replay.members.first().map(|member| member.name.clone()).unwrap_or_default(),
    }
}
