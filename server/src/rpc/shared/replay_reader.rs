//! Reads a stored replay as one viewer saw it, for `GetReplay` and `GetReview`. It goes a piece at a
//! time, each of which is worked on in the compute pool and charged to the caller's address.

use std::sync::Arc;

use sweepers_api::pb::{ReplayFrame, ReplaySummary};
use sweepers_game::{Budget, PlayerId, Room};
use sweepers_limits::{Payer, Permit};
use tonic::Status;

use super::fields::lookup_key;
use super::moderation::HiddenNames;
use crate::db::DbError;
use crate::errors;
use crate::identity::{Caller, InUse};
use crate::limits::Limits;
use crate::queries::{Replay, Store};
use crate::rooms::ReplayEncoder;
use crate::rpc::Service;

/// Each piece of a replay is charged as this many snapshots.
const PIECE_COST: u32 = 5;

/// A replay that the caller may fetch, and their share of the quotas for reading it.
pub(crate) struct FoundReplay {
    replay: Replay,
    /// Its share of the memory for replays.
    memory: Permit,
    store: Arc<Store>,
    limits: Arc<Limits>,
    _feed_permit: Permit,
    _in_use: InUse,
}

/// A replay whose first frame has been read.
pub(crate) struct ReplayReader {
    found: FoundReplay,
    encoder: ReplayEncoder,
    hidden_names: HiddenNames,
    payer: Payer,
}

impl FoundReplay {
    pub async fn find(service: &Service, caller: &Caller, id: String) -> Result<Self, Status> {
        let Service { store, limits, .. } = service;
        let address = caller.peer.address;
        let id = lookup_key("a replay's id", id)?;
        let feed_permit = limits.feeds.take(Some(address), 1)?;
        limits.snapshots.take(address, PIECE_COST)?;
        let Some(mut replay) = store.replays().replay(id, caller.identity).await? else {
            let why = "there is no such replay, or it is not for you: \
                       that of a prepared room is for its creator";
            return Err(errors::not_found("NO_SUCH_REPLAY", why));
        };
        service.hide_names_in_replay(&mut replay.summary);
        let board_bytes = ReplayEncoder::board_bytes(&replay.summary.settings.unwrap_or_default());
        Ok(Self {
            replay,
            memory: limits.replay_bytes.take(Some(address), board_bytes)?,
            store: store.clone(),
            limits: limits.clone(),
            _feed_permit: feed_permit,
            _in_use: caller.peer.in_use(),
        })
    }

    pub fn summary(&self) -> &ReplaySummary {
        &self.replay.summary
    }

    /// The number of cells on its board.
    pub fn cell_count(&self) -> u32 {
        let settings = self.summary().settings.unwrap_or_default();
        settings.width * settings.height
    }

    /// Whose view to show if the request names none: the caller's own, or failing that, in a game
    /// with private boards, that of its first member.
    pub fn default_viewer(&self) -> Option<PlayerId> {
        let mode = self.summary().settings?.mode().known()?;
        let leader = self.summary().members.first();
        let leader = leader.filter(|_| !mode.has_public_board());
        let leader = leader.and_then(|member| PlayerId::new(member.player_id));
        self.replay.own_seat.or(leader)
    }

    /// Starts to read the view of `viewer`, and passes the first frame to `job` in the pool.
    pub async fn start<T: Send + 'static>(
        self,
        viewer: Option<PlayerId>,
        payer: Payer,
        job: impl FnOnce(ReplayFrame, &Budget) -> T + Send + 'static,
    ) -> Result<(T, ReplayReader), Status> {
        let turn = self.limits.compute.turn(payer).await?;
        let start = self.store.replays().replay_start(&self.replay).await?;
        let room_name = self.summary().room.clone();
        let mut hidden_names = HiddenNames::new(self.limits.clone(), self.store.keys());
        let read_first = move |budget: &Budget| {
            let room: Room = start.decode()?;
            let (mut encoder, mut frame) = ReplayEncoder::new(room, room_name, viewer);
            hidden_names.apply(&mut encoder, std::slice::from_mut(&mut frame));
            Ok::<_, DbError>((job(frame, budget), encoder, hidden_names))
        };
        let (result, encoder, hidden_names) = turn.run(read_first).await??;
        let reader = ReplayReader {
            found: self,
            encoder,
            hidden_names,
            payer,
        };
        Ok((result, reader))
    }
}

impl ReplayReader {
    /// Adjusts its share of the memory for replays, to cover itself and the `extra` bytes that its
    /// caller holds.
    pub fn reserve(&mut self, extra: usize) -> Result<(), Status> {
        let bytes = self.encoder.bytes() + extra as u64;
        Ok(self.found.memory.try_resize(bytes)?)
    }

    pub fn is_finished(&self) -> bool {
        let needs_steps_after = self.encoder.needs_steps_after();
        needs_steps_after.is_some_and(|version| version >= self.found.replay.last_version)
    }

    /// Passes the next frames to `job` in the pool. There are none if the viewer saw nothing in
    /// those steps.
    pub async fn read_piece<T: Send + 'static>(
        mut self,
        job: impl FnOnce(Vec<ReplayFrame>, &Budget) -> T + Send + 'static,
    ) -> Result<(T, Self), Status> {
        let FoundReplay {
            replay,
            store,
            limits,
            ..
        } = &self.found;
        // Wait for the address's allowances instead of refusing, so that a long replay slows down
        // and is not cut off.
        let address = self.payer.address;
        limits.snapshots.charge_and_wait(address, PIECE_COST).await;
        let turn = limits.compute.turn_when_affordable(self.payer).await;
        let page = match self.encoder.needs_steps_after() {
            Some(version) => Some(store.replays().replay_steps(replay, version).await?),
            None => None,
        };
        let read = move |budget: &Budget| {
            if let Some(page) = page {
                self.encoder.feed(page.decode()?, page.bytes());
            }
            let mut frames = self.encoder.piece();
            self.hidden_names.apply(&mut self.encoder, &mut frames);
            Ok((job(frames, budget), self))
        };
        turn.run(read).await?
    }
}
