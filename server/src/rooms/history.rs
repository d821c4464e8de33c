//! A room's latest updates, from which each subscriber's missed ones are merged into one delta.

use std::collections::VecDeque;
use std::ops::Range;
use std::time::Duration;

use sweepers_api::pb;
use sweepers_game::{Identity, PlayerId};
use tokio::time::Instant;

use super::request::SnapshotCharge;
use crate::actor::FeedAction;
use crate::wire::encoded::Encoded;
use crate::wire::{self, MAX_DELTA_BYTES, Update};

/// The limit on the history's size. A subscriber that falls further behind gets a snapshot.
const MAX_BYTES: usize = 2 << 20;
/// How long an encoded delta is reused. The game clocks in it can be off by this much.
const CACHED_DELTA_TTL: Duration = Duration::from_millis(10);

/// A resync says who pays for its snapshot. Whoever resets the room for everybody has paid for
/// those snapshots. A subscriber that fell behind, or took or left a seat, pays for its own.
pub(super) type RoomFeedAction = FeedAction<Encoded, SnapshotCharge>;

#[derive(Default)]
pub(super) struct History {
    /// Updates with consecutive versions, of which the last has `version`.
    entries: VecDeque<HistoryEntry>,
    bytes: usize,
    version: u64,
    /// Subscribers that keep up have all missed the same updates, so one delta serves them all.
    cached: Option<CachedDelta>,
}

struct HistoryEntry {
    update: Update,
    committed_at: Instant,
    bytes: usize,
}

struct CachedDelta {
    /// The delta leads from version `start` to version `end`.
    versions: Range<u64>,
    encoded_at: Instant,
    /// `None` if those updates changed nothing that is public.
    delta: Option<Encoded>,
}

impl History {
    pub fn starting_at(version: u64) -> Self {
        Self {
            version,
            ..Self::default()
        }
    }

    pub fn version(&self) -> u64 {
        self.version
    }

    pub fn extend(&mut self, updates: impl Iterator<Item = Update>) {
        let committed_at = Instant::now();
        for update in updates {
            let bytes = update.bytes();
            self.version = update.version;
            self.bytes += bytes;
            self.entries.push_back(HistoryEntry {
                update,
                committed_at,
                bytes,
            });
        }
        // No update has version 0, so this only enforces the size limit.
        self.discard_up_to(0);
    }

    /// Drops the updates up to `version`, and as many more as exceed the size limit.
    pub fn discard_up_to(&mut self, version: u64) {
        while let Some(entry) = self
            .entries
            .pop_front_if(|entry| entry.update.version <= version || self.bytes > MAX_BYTES)
        {
            self.bytes -= entry.bytes;
            self.cached = None;
        }
    }

    /// Works out what to send a viewer who has version `sent` and may read as far as `up_to`. It
    /// advances `sent` past the updates that it has used.
    pub fn take_missed(
        &mut self,
        sent: &mut u64,
        up_to: u64,
        who: Option<Identity>,
        seat: Option<PlayerId>,
    ) -> RoomFeedAction {
        let up_to = up_to.min(self.version);
        if *sent >= up_to {
            return FeedAction::Wait;
        }
        let behind_by = (self.version - *sent) as usize;
        let Some(first) = self.entries.len().checked_sub(behind_by) else {
            // Some of the missed updates have been discarded.
            return FeedAction::Resync(SnapshotCharge::Due);
        };
        // Stop before an update that needs a snapshot. What led up to it goes out first, or the
        // viewer could miss the last move of a stage.
        let count = self
            .entries
            .range(first..)
            .take_while(|entry| entry.update.version <= up_to && !entry.update.resets(who))
            .count();
        let end = first + count;
        let versions = *sent..*sent + count as u64;
        *sent = versions.end;

        match self.delta(first..end, versions, seat) {
            Some(delta) if delta.len() <= MAX_DELTA_BYTES => FeedAction::Send(delta),
            Some(_too_large) => FeedAction::Resync(SnapshotCharge::Paid),
            None if *sent == up_to => FeedAction::Wait,
            // The next update needs a snapshot, either for everybody or only for this viewer.
            None if self.entries[end].update.resets(None) => {
                FeedAction::Resync(SnapshotCharge::Paid)
            }
            None => FeedAction::Resync(SnapshotCharge::Due),
        }
    }

    /// Merges the entries at `indices`, which span `versions`, into one delta for `seat`. Returns
    /// `None` if that seat sees none of them.
    fn delta(
        &mut self,
        indices: Range<usize>,
        versions: Range<u64>,
        seat: Option<PlayerId>,
    ) -> Option<Encoded> {
        let now = Instant::now();
        let entries = self.entries.range(indices);
        let has_private_cells = entries
            .clone()
            .any(|entry| entry.update.private_cells(seat).next().is_some());
        if !has_private_cells
            && let Some(cached) = &self.cached
            && cached.versions == versions
            && now - cached.encoded_at <= CACHED_DELTA_TTL
        {
            return cached.delta.clone();
        }
        let with_ages = entries.map(|entry| {
            let age_ms = (now - entry.committed_at).as_millis() as u32;
            (&entry.update, age_ms)
        });
        let delta =
            wire::merge(with_ages, seat).map(|delta| Encoded::new(&pb::WatchResponse::from(delta)));
        if !has_private_cells {
            self.cached = Some(CachedDelta {
                versions,
                encoded_at: now,
                delta: delta.clone(),
            });
        }
        delta
    }
}
