//! The handlers of `GetStatistics` and `ListGames`.
//!
//! A player's games are added to their statistics from the replays when the player asks, so that
//! keeping statistics does not slow down play.

use std::net::IpAddr;
use std::time::Duration;

use sweepers_api::View;
use sweepers_api::pb::*;
use sweepers_game::{Budget, Cell, Identity, Performance, Position, Room, Step, Tile, Unranked};
use tokio::time::Instant;
use tonic::Status;

use crate::db::DbError;
use crate::identity::Caller;
use crate::limits::solver_payer;
use crate::queries::Replay;
use crate::queries::statistics::counts_in_statistics;
use crate::rpc::Service;
use crate::rpc::shared::dispatch::Handle;
use crate::rpc::shared::fields::charge_list;
use crate::{errors, wire};

/// A call stops counting games after this long, and tells the client that there are more.
const MAX_COUNTING_TIME: Duration = Duration::from_secs(1);
/// A page of games is charged as this many lists.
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
        let lock = service.statistics_locks.acquire(who).await;
        let stop_at = Instant::now() + MAX_COUNTING_TIME;
        let mut more_to_count = true;
        while more_to_count && Instant::now() < stop_at {
            let address = caller.peer.address;
            more_to_count = judge_old_games(service, address, who, stop_at).await?
                || count_next_games(service, address, who, stop_at).await?;
        }
        drop(lock);
        let statistics = service
            .store
            .statistics()
            .statistics(who, self.board)
            .await?;
        Ok(GetStatisticsResponse {
            more_to_count,
            ..statistics
        })
    }
}

impl Handle<ListGamesResponse> for ListGamesRequest {
    async fn handle(self, service: &Service, caller: Caller) -> Result<ListGamesResponse, Status> {
        for _ in 0..LISTS_PER_PAGE {
            charge_list(service, &caller)?;
        }
        let board = self
            .board
            .ok_or_else(|| errors::invalid("give the kind of board"))?;
        let who = caller.who()?;
        let games = service
            .store
            .statistics()
            .games(who, board, self.skip)
            .await?;
        Ok(ListGamesResponse { games })
    }
}

/// Judges some of a player's games from before database format 5 again. Returns whether there were
/// any. A game whose replay is gone or damaged stays as it is.
async fn judge_old_games(
    service: &Service,
    address: IpAddr,
    who: Identity,
    stop_at: Instant,
) -> Result<bool, Status> {
    let store = &service.store;
    let Some(mut old) = store.statistics().old_games(who).await? else {
        return Ok(false);
    };
    let mut judged = 0;
    let mut now_forced = 0;
    for (_, game) in &mut old.games {
        // An avoidable loss may now be a forced one, and of a win it is not known if it had flags.
        if matches!(game.end(), GameEnd::AvoidableLoss | GameEnd::Won)
            && let Some(replay) = store
                .replays()
                .replay(game.replay_id.clone(), Some(who))
                .await?
        {
            match analyze_replay(service, address, &replay).await {
                Ok(Some(again)) => {
                    game.used_flags = again.used_flags;
                    if again.end() == GameEnd::ForcedLoss {
                        game.set_end(GameEnd::ForcedLoss);
                        now_forced += 1;
                    }
                }
                Ok(None) | Err(CountError::Store(DbError::Damaged(_))) => {}
                Err(CountError::Store(error)) => return Err(error.into()),
                Err(CountError::Refused(status)) if judged == 0 => return Err(status),
                Err(CountError::Refused(_)) => break,
            }
        }
        judged += 1;
        if Instant::now() >= stop_at {
            break;
        }
    }
    old.games.truncate(judged);
    store
        .statistics()
        .replace_old_games(who, &old, now_forced)
        .await?;
    Ok(true)
}

/// Counts some of a player's games that are not counted yet. Returns whether there were any.
async fn count_next_games(
    service: &Service,
    address: IpAddr,
    who: Identity,
    stop_at: Instant,
) -> Result<bool, Status> {
    let store = &service.store;
    let mut counted = Vec::new();
    for replay in store.statistics().uncounted(who).await? {
        let game = match analyze_replay(service, address, &replay).await {
            Ok(game) => game,
            // A damaged replay is skipped, or it would block all the games after it.
            Err(CountError::Store(DbError::Damaged(why))) => {
                tracing::warn!(why, "a game is left out of a player's statistics");
                None
            }
            Err(CountError::Store(error)) => return Err(error.into()),
            Err(CountError::Refused(status)) if counted.is_empty() => return Err(status),
            // Store the games counted so far, since the caller has been charged for them.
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
        let uncounted = store.statistics().uncounted(who).await?;
        if uncounted.iter().any(|replay| replay.summary.id == first.id) {
            return Err(error.into());
        }
    }
    Ok(true)
}

/// Why a game could not be counted.
enum CountError {
    Store(DbError),
    /// The compute pool refused the work, or the work failed.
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
async fn analyze_replay(
    service: &Service,
    address: IpAddr,
    replay: &Replay,
) -> Result<Option<Game>, CountError> {
    if !counts_in_statistics(&replay.summary) {
        return Ok(None);
    }
    let Service { store, limits, .. } = service;
    let payer = solver_payer(address);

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

    // From here on the work runs on credit. If it could be refused halfway, a long game might never
    // be counted.
    let mut notes = ReplayNotes::default();
    while room.version() < replay.last_version {
        let turn = limits.compute.turn_on_credit(payer).await;
        let page = store.replays().replay_steps(replay, room.version()).await?;
        let apply_page = move |_: &_| {
            let notes = apply_steps(&mut room, &page.decode()?, notes);
            Ok::<_, DbError>((room, notes))
        };
        (room, notes) = turn.run(apply_page).await.map_err(CountError::refused)??;
    }

    let summary = replay.summary.clone();
    let turn = limits.compute.turn_on_credit(payer).await;
    let game = turn
        .run(move |budget| summarize_game(&room, &summary, notes, budget))
        .await;
    game.map(Some).map_err(CountError::refused)
}

/// What happened during a game that its last position does not show.
#[derive(Clone, Copy, Default)]
struct ReplayNotes {
    last_mine: Option<Cell>,
    used_flags: bool,
}

/// Applies `steps` to the room, and adds what they did to `notes`.
fn apply_steps(room: &mut Room, steps: &[Step], mut notes: ReplayNotes) -> ReplayNotes {
    let size = room.settings().size();
    for (_, run) in steps.iter().flat_map(|step| room.apply(step).cells) {
        if run.cells.chars().eq([Tile::Exploded.to_char()]) {
            notes.last_mine = size.cell(run.x, run.y);
        }
        notes.used_flags |= run.cells.contains(Tile::Flag.to_char());
    }
    notes
}

/// Describes a finished game. For a lost one, the solver decides whether the loss was avoidable.
fn summarize_game(
    room: &Room,
    replay: &ReplaySummary,
    notes: ReplayNotes,
    budget: &Budget,
) -> Game {
    let mut view = View::default();
    _ = view.apply(wire::snapshot(room, "", None, room.time()), 0);
    // Hitting a mine opens no other cell, so hiding the mine gives the position before that move.
    let position_before = |mine| {
        Position::new(view.size(), room.settings().mines, |cell| {
            if cell == mine {
                Tile::Hidden
            } else {
                view.tile(cell)
            }
        })
    };
    let end = match (replay.phase(), notes.last_mine) {
        (Phase::Cleared, _) => GameEnd::Won,
        (Phase::Lost, Some(mine)) => {
            let judgement = position_before(mine).within(budget).judge(mine);
            match judgement.map(|judgement| judgement.verdict) {
                Some(verdict) if verdict.is_mistake() => GameEnd::AvoidableLoss,
                _ => GameEnd::ForcedLoss,
            }
        }
        _ => GameEnd::GivenUp,
    };
    let performance = view
        .solution()
        .map(|mines| Performance::new(&mines, |cell| view.tile(cell).is_open(), 0, 0));
    Game {
        replay_id: replay.id.clone(),
        finished_at_ms: replay.finished_at_ms,
        end: end.into(),
        elapsed_ms: replay.elapsed_ms,
        bbbv: performance.map_or(0, |performance| performance.bbbv),
        bbbv_solved: performance.map_or(0, |performance| performance.bbbv_solved),
        moves: view.progress().moves,
        clicks: view.progress().clicks,
        used_flags: Some(notes.used_flags),
        unranked: !matches!(room.stage().unranked, None | Some(Unranked::CustomBoard)),
        name: replay
            .members
            .first()
            .map(|member| member.name.clone())
            .unwrap_or_default(),
    }
}
