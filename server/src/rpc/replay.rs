//! Streaming a replay, within what its caller may use.

use std::sync::Arc;

use futures_util::{StreamExt, TryStreamExt, stream};
use sweepers_api::pb::{GetReplayRequest, GetReplayResponse};
use sweepers_game::{PlayerId, Room};
use sweepers_limits::{Payer, Permit};
use tonic::Status;

use super::fields::key;
use super::{Handle, Service, Streamed};
use crate::db::DbError;
use crate::encoded::Encoded;
use crate::errors;
use crate::identity::{Caller, InUse};
use crate::limits::{Limits, payer};
use crate::queries::{Replay, Store};
use crate::rooms::ReplayEncoder;

/// What a piece counts as, in snapshots.
const PIECE_COST: u32 = 5;

impl Handle<Streamed> for GetReplayRequest {
    async fn handle(self, service: &Service, caller: Caller) -> Result<Streamed, Status> {
        let Service { store, limits, .. } = service;
        let address = caller.peer.address;
        let id = key("a replay's id", self.id)?;
        let feed = limits.feeds.take(Some(address), 1)?;
        limits.snapshots.take(address, PIECE_COST)?;
        let replay = store.replays().replay(id, caller.identity).await?.ok_or_else(|| {
            errors::not_found(
                "NO_SUCH_REPLAY",
                "there is no such replay, or it is not for you: that of a prepared room is for its creator",
            )
        })?;
        let settings = replay.summary.settings.unwrap_or_default();
        let mut memory = limits
            .replay_bytes
            .take(Some(address), ReplayEncoder::board_bytes(&settings))?;

        let payer = payer(address, settings.width * settings.height);
        let turn = limits.compute.turn(payer).await?;
        let start = store.replays().replay_start(&replay).await?;
        let summary = replay.summary.clone();
        let own_seat = replay.own_seat;
        let begin = move |_: &_| {
            let room: Room = start.decode()?;
            let leader = summary.members.first().filter(|_| !room.has_public_board());
            let usual_viewer =
                own_seat.or(leader.and_then(|member| PlayerId::new(member.player_id)));
            let viewer = self.player_id.map_or(usual_viewer, PlayerId::new);
            let (encoder, frame) = ReplayEncoder::new(room, summary.room.clone(), viewer);
            let first = GetReplayResponse {
                summary: Some(summary),
                frames: vec![frame],
            };
            Ok::<_, DbError>((encoder, Encoded::new(&first)))
        };
        let (encoder, first) = turn.run(begin).await??;
        memory.try_resize(encoder.bytes() + first.len() as u64)?;

        let stream = ReplayStream {
            encoder,
            replay,
            payer,
            memory,
            store: store.clone(),
            limits: limits.clone(),
            _held: (feed, caller.peer.in_use()),
        };
        let rest = stream::try_unfold(stream, ReplayStream::next_piece)
            .try_filter_map(|piece| std::future::ready(Ok(piece)));
        Ok(Streamed(tokio_stream::once(Ok(first)).chain(rest).boxed()))
    }
}

struct ReplayStream {
    encoder: ReplayEncoder,
    replay: Replay,
    payer: Payer,
    /// Covers the encoder, and the piece that was sent last, which the caller may not have read yet.
    memory: Permit,
    store: Arc<Store>,
    limits: Arc<Limits>,
    _held: (Permit, InUse),
}

impl ReplayStream {
    /// The inner `None` is for steps in which the viewer saw nothing.
    async fn next_piece(mut self) -> Result<Option<(Option<Encoded>, Self)>, Status> {
        let needs_steps_after = self.encoder.starved_at();
        if needs_steps_after.is_some_and(|version| version >= self.replay.last_version) {
            return Ok(None);
        }
        // A long replay is slowed to its address's allowances, and not cut off.
        self.limits
            .snapshots
            .charge_and_wait(self.payer.address, PIECE_COST)
            .await;
        let turn = self.limits.compute.turn_when_affordable(self.payer).await;
        let page = match needs_steps_after {
            Some(version) => Some(
                self.store
                    .replays()
                    .replay_steps(&self.replay, version)
                    .await?,
            ),
            None => None,
        };
        let project = move |_: &_| {
            if let Some(page) = page {
                self.encoder.feed(page.decode()?, page.bytes());
            }
            let frames = self.encoder.piece();
            let has_frames = !frames.is_empty();
            let piece = has_frames.then(|| {
                Encoded::new(&GetReplayResponse {
                    summary: None,
                    frames,
                })
            });
            let piece_bytes = piece.as_ref().map_or(0, Encoded::len);
            self.memory
                .try_resize(self.encoder.bytes() + piece_bytes as u64)?;
            Ok(Some((piece, self)))
        };
        turn.run(project).await?
    }
}
