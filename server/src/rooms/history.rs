//! A room's latest updates, and the deltas that they come to.

use std::collections::VecDeque;
use std::ops::Range;
use std::time::Duration;

use sweepers_api::pb;
use sweepers_game::{Identity, PlayerId};
use tokio::time::Instant;

use super::request::Payment;
use crate::encoded::Encoded;
use crate::wire::{self, MAX_DELTA_BYTES, Update};

/// A watcher that falls further behind than this gets a snapshot.
const MAX_BYTES: usize = 2 << 20;
/// How far off the clocks in a shared delta may be.
const SHARED_FOR: Duration = Duration::from_millis(10);

/// What a watcher should do next.
pub(super) enum Next {
    Send(Encoded),
    /// Whoever changed the room for everybody has paid for that snapshot. A watcher that fell behind,
    /// or took or left a seat, pays for its own.
    Snapshot(Payment),
    Wait,
}

#[derive(Default)]
pub(super) struct History {
    /// Consecutive versions, up to `version`.
    entries: VecDeque<Entry>,
    bytes: usize,
    version: u64,
    /// Watchers that keep up have all missed the same updates, so one delta serves them all.
    shared: Option<Shared>,
}

struct Entry {
    update: Update,
    committed: Instant,
    bytes: usize,
}

struct Shared {
    versions: Range<u64>,
    made: Instant,
    delta: Option<Encoded>,
}

impl History {
    pub fn at(version: u64) -> Self {
        Self {
            version,
            ..Self::default()
        }
    }

    pub fn version(&self) -> u64 {
        self.version
    }

    pub fn extend(&mut self, updates: impl Iterator<Item = Update>) {
        let committed = Instant::now();
        for update in updates {
            let bytes = update.bytes();
            (self.version, self.bytes) = (update.version, self.bytes + bytes);
            self.entries.push_back(Entry {
                update,
                committed,
                bytes,
            });
        }
        self.forget(0);
    }

    /// Drops the updates up to `version`, and whatever else exceeds the bound.
    pub fn forget(&mut self, version: u64) {
        while let Some(entry) = self
            .entries
            .pop_front_if(|entry| entry.update.version <= version || self.bytes > MAX_BYTES)
        {
            self.bytes -= entry.bytes;
            self.shared = None;
        }
    }

    /// What a viewer at version `seen` has missed up to version `due`. It moves `seen` past that.
    pub fn take(
        &mut self,
        seen: &mut u64,
        due: u64,
        who: Option<Identity>,
        seat: Option<PlayerId>,
    ) -> Next {
        let due = due.min(self.version);
        if *seen >= due {
            return Next::Wait;
        }
        let Some(first) = self
            .entries
            .len()
            .checked_sub((self.version - *seen) as usize)
        else {
            return Next::Snapshot(Payment::Due);
        };
        // What led up to a reset goes out first, or a stage's last move could be missed.
        let goes_out = |entry: &&Entry| entry.update.version <= due && !entry.update.resets(who);
        let count = self.entries.range(first..).take_while(goes_out).count();
        let (missed, versions) = (
            self.entries.range(first..first + count),
            *seen..*seen + count as u64,
        );
        *seen = versions.end;

        let now = Instant::now();
        let merge = || {
            let aged = missed
                .clone()
                .map(|entry| (&entry.update, (now - entry.committed).as_millis() as u32));
            wire::merge(aged, seat).map(|delta| Encoded::new(&pb::WatchResponse::from(delta)))
        };
        let delta = if missed
            .clone()
            .any(|entry| entry.update.private_cells(seat).next().is_some())
        {
            merge()
        } else {
            self.shared
                .take_if(|shared| shared.versions != versions || now - shared.made > SHARED_FOR);
            self.shared
                .get_or_insert_with(|| Shared {
                    versions,
                    made: now,
                    delta: merge(),
                })
                .delta
                .clone()
        };
        match delta {
            Some(delta) if delta.len() <= MAX_DELTA_BYTES => Next::Send(delta),
            None if *seen == due => Next::Wait,
            None if !self.entries[first + count].update.resets(None) => {
                Next::Snapshot(Payment::Due)
            }
            _ => Next::Snapshot(Payment::Made),
        }
    }
}
