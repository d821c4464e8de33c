//! A player's statistics. Their games are counted when they ask, so play pays nothing for it.

use std::net::IpAddr;
use std::time::Duration;

use sweepers_api::View;
use sweepers_api::pb::*;
use sweepers_game::{Budget, Cell, Identity, Performance, Position, Room, Step, Tile, Unranked};
use sweepers_limits::{JobSize, Payer};
use tokio::time::Instant;
use tonic::Status;

use super::fields::charge_list;
use super::{Handle, Service};
use crate::db::DbError;
use crate::identity::Caller;
use crate::queries::Replay;
use crate::queries::statistics::counts_in_statistics;
use crate::{errors, wire};

/// How long one call goes on counting.
const WORK_AT_ONCE: Duration = Duration::from_secs(1);
/// A page of games counts as this many lists.
const LISTS_PER_PAGE: u32 = 2;

impl Handle<GetStatisticsResponse> for GetStatisticsRequest {
    async fn handle(
        self,
        service: &Service,
        caller: Caller,
    ) -> Result<GetStatisticsResponse, Status> {
        let who = caller.who()?;
        charge_list(service, &caller)?;
        // Calls for the same player wait for the first, and then find its work done.
        let counting = service.counting.acquire(who).await;
        let stop_at = Instant::now() + WORK_AT_ONCE;
        let mut more_to_count = true;
        while more_to_count && Instant::now() < stop_at {
            more_to_count = count_some(service, caller.peer.address, who, stop_at).await?;
        }
        drop(counting);
        Ok(GetStatisticsResponse {
            more_to_count,
            ..service
                .store
                .statistics()
                .statistics(who, self.board)
                .await?
        })
    }
}

impl Handle<ListGamesResponse> for ListGamesRequest {
    async fn handle(self, service: &Service, caller: Caller) -> Result<ListGamesResponse, Status> {
        (0..LISTS_PER_PAGE).try_for_each(|_| charge_list(service, &caller))?;
        let board = self
            .board
            .ok_or_else(|| errors::invalid("give the kind of board"))?;
        Ok(ListGamesResponse {
            games: service
                .store
                .statistics()
                .games(caller.who()?, board, self.skip)
                .await?,
        })
    }
}

/// Counts some of a player's games that are not counted yet. Returns whether there were any.
async fn count_some(
    service: &Service,
    address: IpAddr,
    who: Identity,
    stop_at: Instant,
) -> Result<bool, Status> {
    let store = &service.store;
    let mut counted = Vec::new();
    for replay in store.statistics().uncounted(who).await? {
        let game = match play_through(service, address, &replay).await {
            Ok(game) => game,
            // It must not hold up the games that follow it.
            Err(CountError::Store(DbError::Damaged(why))) => {
                tracing::warn!(why, "a game is left out of a player's statistics");
                None
            }
            Err(CountError::Store(error)) => return Err(error.into()),
            Err(CountError::Refused(status)) if counted.is_empty() => return Err(status),
            // What has been paid for is kept.
            Err(CountError::Refused(_)) => break,
        };
        counted.push((replay.summary, game));
        if Instant::now() >= stop_at {
            break;
        }
    }
    let Some((first, _)) = counted.first() else {
        return Ok(false);
    };
    if let Err(error) = store.statistics().count_games(who, &counted).await {
        // Another node of a cluster may have counted the same games just now, which is no failure.
        if store
            .statistics()
            .uncounted(who)
            .await?
            .iter()
            .any(|replay| replay.summary.id == first.id)
        {
            return Err(error.into());
        }
    }
    Ok(true)
}

enum CountError {
    Store(DbError),
    Refused(Status),
}

impl CountError {
    fn refused(why: impl Into<Status>) -> Self {
        Self::Refused(why.into())
    }
}

impl From<DbError> for CountError {
    fn from(error: DbError) -> Self {
        Self::Store(error)
    }
}

/// Plays a replay to its end, to see how it went. `None` for a game that does not count.
async fn play_through(
    service: &Service,
    address: IpAddr,
    replay: &Replay,
) -> Result<Option<Game>, CountError> {
    if !counts_in_statistics(&replay.summary) {
        return Ok(None);
    }
    let Service { store, limits, .. } = service;
    // Judging the last move can take long on a board of any size.
    let payer = Payer {
        address,
        size: JobSize::Large,
    };

    let turn = limits
        .compute
        .turn(payer)
        .await
        .map_err(CountError::refused)?;
    let start = store.replays().replay_start(replay).await?;
    let mut room: Room = turn
        .run(move |_| start.decode())
        .await
        .map_err(CountError::refused)??;

    // A game that has been begun is finished, or a long one might never be counted.
    let mut last_mine = None;
    while room.version() < replay.last_version {
        let turn = limits.compute.turn_on_credit(payer).await;
        let page = store.replays().replay_steps(replay, room.version()).await?;
        let apply_page = move |_: &_| {
            let mine = apply(&mut room, &page.decode()?);
            Ok::<_, DbError>((room, mine.or(last_mine)))
        };
        (room, last_mine) = turn.run(apply_page).await.map_err(CountError::refused)??;
    }

    let summary = replay.summary.clone();
    let turn = limits.compute.turn_on_credit(payer).await;
    let game = turn
        .run(move |budget| game(&room, &summary, last_mine, budget))
        .await;
    game.map(Some).map_err(CountError::refused)
}

/// Returns the last mine that the steps set off.
fn apply(room: &mut Room, steps: &[Step]) -> Option<Cell> {
    let size = room.settings().size();
    let runs = steps.iter().flat_map(|step| room.apply(step).cells);
    let (_, mine) = runs.filter(|(_, run)| run.cells == "X").last()?;
    size.cell(mine.x, mine.y)
}

fn game(room: &Room, replay: &ReplaySummary, last_mine: Option<Cell>, budget: &Budget) -> Game {
    let mut view = View::default();
    _ = view.apply(wire::snapshot(room, "", None, room.time()), 0);
    // A mine opens nothing, so without it the board is as it was before that move.
    let before = |mine| {
        Position::new(view.size(), room.settings().mines, |cell| {
            if cell == mine {
                Tile::Hidden
            } else {
                view.tile(cell)
            }
        })
    };
    let end = match (replay.phase(), last_mine) {
        (Phase::Cleared, _) => GameEnd::Won,
        (Phase::Lost, Some(mine)) => {
            match before(mine).within(budget).judge(mine).map(|it| it.verdict) {
                Some(verdict) if verdict.is_mistake() => GameEnd::AvoidableLoss,
                _ => GameEnd::ForcedLoss,
            }
        }
        _ => GameEnd::GivenUp,
    };
    let figures = view
        .solution()
        .map(|mines| Performance::new(&mines, |cell| view.tile(cell).is_open(), 0, 0));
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
        name: replay
            .members
            .first()
            .map(|member| member.name.clone())
            .unwrap_or_default(),
    }
}
