//! The handler of `GetReplay`, which streams a replay in pieces.

use futures_util::{StreamExt, TryStreamExt, stream};
use sweepers_api::pb::{GetReplayRequest, GetReplayResponse, ReplayFrame};
use sweepers_game::PlayerId;
use tonic::Status;

use crate::identity::Caller;
use crate::limits::payer;
use crate::rpc::Service;
use crate::rpc::shared::dispatch::Handle;
use crate::rpc::shared::replay_reader::{FoundReplay, ReplayReader};
use crate::rpc::shared::streams::EncodedStream;
use crate::wire::encoded::Encoded;

impl Handle<EncodedStream> for GetReplayRequest {
    async fn handle(self, service: &Service, caller: Caller) -> Result<EncodedStream, Status> {
        let replay = FoundReplay::find(service, &caller, self.id).await?;
        let viewer = self
            .player_id
            .map_or(replay.default_viewer(), PlayerId::new);
        let payer = payer(caller.peer.address, replay.cell_count());
        let summary = Some(replay.summary().clone());
        let encode = |frame, _: &_| {
            let frames = vec![frame];
            Encoded::new(&GetReplayResponse { summary, frames })
        };
        let (first, mut reader) = replay.start(viewer, payer, encode).await?;
        reader.reserve(first.len())?;

        let rest = stream::try_unfold(reader, next_piece)
            .try_filter_map(|piece| std::future::ready(Ok(piece)));
        Ok(EncodedStream(
            tokio_stream::once(Ok(first)).chain(rest).boxed(),
        ))
    }
}

/// Encodes the next piece, as a step of [`stream::try_unfold`]. The outer `None` ends the replay.
/// The inner `None` means that these steps gave nothing to send.
async fn next_piece(
    reader: ReplayReader,
) -> Result<Option<(Option<Encoded>, ReplayReader)>, Status> {
    if reader.is_finished() {
        return Ok(None);
    }
    let encode = |frames: Vec<ReplayFrame>, _: &_| {
        let summary = None;
        (!frames.is_empty()).then(|| Encoded::new(&GetReplayResponse { summary, frames }))
    };
    let (piece, mut reader) = reader.read_piece(encode).await?;
    // The caller may leave the piece unread, so it counts as held until the next one is made.
    reader.reserve(piece.as_ref().map_or(0, Encoded::len))?;
    Ok(Some((piece, reader)))
}
