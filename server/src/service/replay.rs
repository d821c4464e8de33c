//! A replay is a stage's log, projected into the messages that its feed had.

use futures_util::{StreamExt, TryStreamExt, stream};
use prost::Message;
use sweepers_api::pb::*;
use sweepers_api::retry_delay;
use sweepers_game::{Millis, PlayerId, Step};
use tonic::Status;

use super::{Handle, Service, Streamed, key};
use crate::encoded::Encoded;
use crate::errors;
use crate::identity::{Caller, Peer};
use crate::limits::Limits;
use crate::store::Replay;
use crate::wire::{self, MAX_DELTA_BYTES, Update};

/// A piece ends with the frame that takes it past this, so it stays well under 4 MiB.
const PIECE_BYTES: usize = 256 * 1024;
/// What a piece counts as, in snapshots.
const PIECE_COST: u32 = 5;

/// Whose feed is played again, and when it began.
#[derive(Clone, Copy)]
struct Camera {
    player: Option<PlayerId>,
    began: Millis,
}

impl Handle<Streamed> for GetReplayRequest {
    async fn handle(self, service: &Service, caller: Caller) -> Result<Streamed, Status> {
        let id = key("a replay's id", self.id)?;
        let held = (service.limits.feeds.take(Some(caller.peer.address), 1)?, caller.peer.in_use());
        service.limits.snapshots.take(caller.peer.address, PIECE_COST)?;
        let replay = service.store.replay(id, caller.identity).await?.ok_or_else(|| {
            errors::not_found(
                "NO_SUCH_REPLAY",
                "there is no such replay, or it is only for its room's creator",
            )
        })?;
        let leader = replay.summary.members.first().filter(|_| !replay.room.has_public_board());
        let usual = replay.own_seat.or(leader.and_then(|member| PlayerId::new(member.player_id)));
        let camera =
            Camera { player: self.player_id.map_or(usual, PlayerId::new), began: replay.room.time() };
        let frames = vec![camera.frame(&replay, camera.snapshot(&replay))];
        let first = GetReplayResponse { summary: Some(replay.summary.clone()), frames };
        let state = (replay, service.store.clone(), service.limits.clone(), caller.peer, held);
        let rest = stream::try_unfold(state, move |(replay, store, limits, peer, held)| async move {
            if replay.room.version() >= replay.last_version {
                return Ok(None);
            }
            pace(&limits, &peer).await;
            let (replay, frames) =
                store.advance_replay(replay, move |replay, steps| camera.film(replay, &steps)).await?;
            Ok(Some((GetReplayResponse { summary: None, frames }, (replay, store, limits, peer, held))))
        });
        Ok(Streamed(tokio_stream::once(Ok(first)).chain(rest).map_ok(|piece| Encoded::new(&piece)).boxed()))
    }
}

/// A long replay is slowed to its address's allowance, not cut off.
async fn pace(limits: &Limits, peer: &Peer) {
    limits.snapshots.owe(peer.address, PIECE_COST);
    if let Some(delay) = limits.snapshots.take(peer.address, 0).err().as_ref().and_then(retry_delay) {
        tokio::time::sleep(delay).await;
    }
}

impl Camera {
    /// Applies as many of `steps` as fit into one piece.
    fn film(self, replay: &mut Replay, steps: &[Step]) -> Vec<ReplayFrame> {
        let (mut frames, mut bytes) = (Vec::new(), 0);
        for step in steps {
            let before = self.seat(replay);
            let changes = replay.room.apply(step);
            let (update, seat) = (Update::new(&replay.room, &changes), self.seat(replay));
            let event = match wire::merge([(&update, 0)].into_iter(), seat) {
                _ if update.resets(None) || seat != before => self.snapshot(replay),
                Some(delta) if delta.encoded_len() > MAX_DELTA_BYTES => self.snapshot(replay),
                Some(delta) if !delta.log.iter().any(is_chat) => delta.into(),
                _ => continue,
            };
            bytes += event.encoded_len();
            frames.push(self.frame(replay, event));
            if bytes > PIECE_BYTES {
                break;
            }
        }
        frames
    }

    fn seat(self, replay: &Replay) -> Option<PlayerId> {
        self.player.filter(|&player| replay.room.seat(player).is_some())
    }

    fn snapshot(self, replay: &Replay) -> WatchResponse {
        let mut snapshot =
            wire::snapshot(&replay.room, &replay.summary.room, self.seat(replay), replay.room.time());
        snapshot.log.retain(|line| !is_chat(line));
        snapshot.into()
    }

    fn frame(self, replay: &Replay, event: WatchResponse) -> ReplayFrame {
        ReplayFrame { at_ms: replay.room.time() - self.began, event: Some(event) }
    }
}

/// People talk to the room, not to whoever later has the replay's id.
fn is_chat(line: &LogLine) -> bool {
    line.kind() == LogKind::Chat
}
