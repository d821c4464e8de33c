//! The handler of `GetReplay`. It streams a replay in pieces, each of which is encoded on the
//! compute pool and charged to the caller's address.

use std::sync::Arc;

use futures_util::{StreamExt, TryStreamExt, stream};
use sweepers_api::pb::{GetReplayRequest, GetReplayResponse};
use sweepers_game::{PlayerId, Room};
use sweepers_limits::{Payer, Permit};
use tonic::Status;

use crate::db::DbError;
use crate::errors;
use crate::identity::{Caller, InUse};
use crate::limits::{Limits, payer};
use crate::queries::{Replay, Store};
use crate::rooms::ReplayEncoder;
use crate::rpc::Service;
use crate::rpc::shared::dispatch::Handle;
use crate::rpc::shared::fields::lookup_key;
use crate::rpc::shared::streams::EncodedStream;
use crate::wire::encoded::Encoded;

/// Each piece of a replay is charged as this many snapshots.
const PIECE_COST: u32 = 5;

impl Handle<EncodedStream> for GetReplayRequest {
    async fn handle(self, service: &Service, caller: Caller) -> Result<EncodedStream, Status> {
        let Service { store, limits, .. } = service;
        let address = caller.peer.address;
        let id = lookup_key("a replay's id", self.id)?;
        let feed_permit = limits.feeds.take(Some(address), 1)?;
        limits.snapshots.take(address, PIECE_COST)?;
        let Some(replay) = store.replays().replay(id, caller.identity).await? else {
            let why = "there is no such replay, or it is not for you: \
                       that of a prepared room is for its creator";
            return Err(errors::not_found("NO_SUCH_REPLAY", why));
        };
        let settings = replay.summary.settings.unwrap_or_default();
        let mut memory = limits
            .replay_bytes
            .take(Some(address), ReplayEncoder::board_bytes(&settings))?;

        let payer = payer(address, settings.width * settings.height);
        let turn = limits.compute.turn(payer).await?;
        let start = store.replays().replay_start(&replay).await?;
        let summary = replay.summary.clone();
        let own_seat = replay.own_seat;
        let encode_first = move |_: &_| {
            let room: Room = start.decode()?;
            // Unless the request names a seat, the replay is seen from the caller's own. Failing
            // that, a game with private boards is seen from its first member's.
            let leader = summary.members.first().filter(|_| !room.has_public_board());
            let default_viewer =
                own_seat.or(leader.and_then(|member| PlayerId::new(member.player_id)));
            let viewer = self.player_id.map_or(default_viewer, PlayerId::new);
            let (encoder, frame) = ReplayEncoder::new(room, summary.room.clone(), viewer);
            let first = GetReplayResponse {
                summary: Some(summary),
                frames: vec![frame],
            };
            Ok::<_, DbError>((encoder, Encoded::new(&first)))
        };
        let (encoder, first) = turn.run(encode_first).await??;
        memory.try_resize(encoder.bytes() + first.len() as u64)?;

        let stream = ReplayStream {
            encoder,
            replay,
            payer,
            memory,
            store: store.clone(),
            limits: limits.clone(),
            _feed_permit: feed_permit,
            _in_use: caller.peer.in_use(),
        };
        let rest = stream::try_unfold(stream, ReplayStream::next_piece)
            .try_filter_map(|piece| std::future::ready(Ok(piece)));
        Ok(EncodedStream(
            tokio_stream::once(Ok(first)).chain(rest).boxed(),
        ))
    }
}

/// The state of a replay whose first message has been sent.
struct ReplayStream {
    encoder: ReplayEncoder,
    replay: Replay,
    payer: Payer,
    /// The stream's share of the memory for replays. It covers the encoder and the last piece,
    /// which the caller may not have read yet.
    memory: Permit,
    store: Arc<Store>,
    limits: Arc<Limits>,
    _feed_permit: Permit,
    _in_use: InUse,
}

impl ReplayStream {
    /// Encodes the next piece, as a step of [`stream::try_unfold`]. The outer `None` ends the
    /// replay. The inner `None` means that the viewer saw nothing in these steps, so there is
    /// nothing to send.
    async fn next_piece(mut self) -> Result<Option<(Option<Encoded>, Self)>, Status> {
        let needs_steps_after = self.encoder.needs_steps_after();
        if needs_steps_after.is_some_and(|version| version >= self.replay.last_version) {
            return Ok(None);
        }
        // Wait for the address's allowances instead of refusing, so that a long replay slows down
        // and is not cut off.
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
        let encode_next = move |_: &_| {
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
        turn.run(encode_next).await?
    }
}
