//! Streaming a replay, within what its caller may use.

use std::sync::Arc;

use futures_util::{StreamExt, TryStreamExt, stream};
use sweepers_api::pb::{GetReplayRequest, GetReplayResponse, ReplayFrame};
use sweepers_game::PlayerId;
use tokio::sync::Semaphore;
use tonic::Status;

use super::fields::key;
use super::{Handle, Service, Streamed};
use crate::encoded::Encoded;
use crate::errors;
use crate::identity::{Caller, InUse, Peer};
use crate::limits::{Limits, Permit};
use crate::rooms::Film;
use crate::store::{Replay, Store};

/// What a piece counts as, in snapshots.
const PIECE_COST: u32 = 5;
/// Replays that are read or projected at once. The store's other readers stay free for rooms.
pub(crate) const REPLAY_TURNS: usize = 2;

impl Handle<Streamed> for GetReplayRequest {
    async fn handle(self, service: &Service, caller: Caller) -> Result<Streamed, Status> {
        let (Service { store, limits, replay_turns, .. }, address) = (service, caller.peer.address);
        let id = key("a replay's id", self.id)?;
        let feed = limits.feeds.take(Some(address), 1)?;
        limits.snapshots.take(address, PIECE_COST)?;
        let replay = store.replay(id, caller.identity).await?.ok_or_else(|| {
            errors::not_found(
                "NO_SUCH_REPLAY",
                "there is no such replay, or it is not for you: that of a prepared room is for its creator",
            )
        })?;
        let summary = replay.summary.clone();
        let memory =
            limits.replay_bytes.take(Some(address), Film::bytes(&summary.settings.unwrap_or_default()))?;

        let turn = replay_turns.acquire().await;
        let room = store.replay_start(&replay).await?;
        let leader = summary.members.first().filter(|_| !room.has_public_board());
        let usual = replay.own_seat.or(leader.and_then(|member| PlayerId::new(member.player_id)));
        let (film, frame) =
            Film::new(room, summary.room.clone(), self.player_id.map_or(usual, PlayerId::new));
        drop(turn);

        let showing = Showing {
            film,
            replay,
            store: store.clone(),
            limits: limits.clone(),
            turns: replay_turns.clone(),
            _held: (feed, memory, caller.peer.in_use()),
            peer: caller.peer,
        };
        let first = GetReplayResponse { summary: Some(summary), frames: vec![frame] };
        let rest = stream::try_unfold(showing, Showing::next_piece)
            .try_filter(|frames| std::future::ready(!frames.is_empty()))
            .map_ok(|frames| GetReplayResponse { summary: None, frames });
        Ok(Streamed(tokio_stream::once(Ok(first)).chain(rest).map_ok(|piece| Encoded::new(&piece)).boxed()))
    }
}

/// One stream of a replay.
struct Showing {
    film: Film,
    replay: Replay,
    store: Arc<Store>,
    limits: Arc<Limits>,
    turns: Arc<Semaphore>,
    peer: Peer,
    _held: (Permit, Permit, InUse),
}

impl Showing {
    async fn next_piece(mut self) -> Result<Option<(Vec<ReplayFrame>, Self)>, Status> {
        let starved_at = self.film.starved_at();
        if starved_at.is_some_and(|version| version >= self.replay.last_version) {
            return Ok(None);
        }
        // A long replay is slowed to its address's allowance, not cut off.
        self.limits.snapshots.earn(self.peer.address, PIECE_COST).await;
        let turn = self.turns.clone().acquire_owned().await;
        if let Some(version) = starved_at {
            self.film.feed(self.store.replay_steps(&self.replay, version).await?);
        }
        let projected = tokio::task::spawn_blocking(move || {
            let _turn = turn;
            Some((self.film.piece(), self))
        });
        projected.await.map_err(|_| errors::unavailable("the replay could not be shown"))
    }
}
