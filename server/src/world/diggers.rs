//! The diggers whom the world's actor has in memory.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::sync::Arc;

use sweepers_api::pb;
use sweepers_game::Identity;
use sweepers_game::world::DiggerId;

use super::cache::Cache;
use crate::clock::unix_ms;
use crate::queries::world::{Digger, TableUpdate};

const MAX_LOADED: usize = 20_000;
/// So many wait for the table at most. One more, and they are listed without waiting for a sweep.
const MAX_UNLISTED: usize = 2_000;
const ACTIVE_SHOWN: usize = 100;
const ACTIVE_FOR_MS: u64 = 120_000;
const ACTIVE_KEPT_MS: u64 = 1_000;

pub(super) struct Diggers {
    pub loaded: Cache<Identity, Digger>,
    /// Those whom this batch has changed.
    changed: HashSet<Identity>,
    /// Those whose score the table lacks. Writing it with each move would double the move's cost.
    unlisted: HashSet<Identity>,
    /// Those of them whom the log does not name yet.
    newly_unlisted: Vec<Identity>,
    is_listing_due: bool,
    /// With the time at which it was made.
    active: (Arc<[pb::Digger]>, u64),
}

impl Diggers {
    pub fn new() -> Self {
        Self {
            loaded: Cache::new(MAX_LOADED),
            changed: HashSet::new(),
            unlisted: HashSet::new(),
            newly_unlisted: Vec::new(),
            is_listing_due: false,
            active: Default::default(),
        }
    }

    pub fn change(&mut self, who: Identity) -> Option<&mut Digger> {
        self.changed.insert(who);
        if self.unlisted.insert(who) {
            self.newly_unlisted.push(who);
        }
        self.loaded.change(&who)
    }

    /// Takes up the diggers whom an earlier load of the world left out of the table.
    pub fn inherit(&mut self, unlisted: Vec<(Identity, Digger)>) {
        for (who, digger) in unlisted {
            self.unlisted.insert(who);
            if self.loaded.get(&who).is_none() {
                self.loaded.insert(who, digger);
            }
        }
        self.list_soon();
    }

    /// Returns the id of the digger with this key, if they were in memory.
    pub fn erase(&mut self, key: &str) -> Option<DiggerId> {
        let id = self.loaded.values().find(|digger| digger.key == key)?.id;
        self.loaded.remove_if(|digger| digger.id == id);
        self.active = Default::default();
        Some(id)
    }

    pub fn list_soon(&mut self) {
        self.is_listing_due = true;
    }

    /// Those to store, and what becomes of the table.
    pub fn take_changes(&mut self) -> (Vec<Digger>, TableUpdate) {
        let changed = self
            .changed
            .drain()
            .filter_map(|who| self.loaded.get(&who).cloned())
            .collect();
        let newly_unlisted = std::mem::take(&mut self.newly_unlisted);
        let is_due = std::mem::take(&mut self.is_listing_due) || self.unlisted.len() > MAX_UNLISTED;
        if !is_due || self.unlisted.is_empty() {
            return (changed, TableUpdate::Later(newly_unlisted));
        }
        let unlisted = self
            .unlisted
            .drain()
            .filter_map(|who| self.loaded.get(&who));
        (
            changed,
            TableUpdate::Now(
                unlisted
                    .filter(|it| !it.is_bot && it.career.dug_at > 0)
                    .cloned()
                    .collect(),
            ),
        )
    }

    /// Those who have dug of late, the latest first.
    pub fn active(&mut self) -> Arc<[pb::Digger]> {
        let now = unix_ms();
        if now.abs_diff(self.active.1) >= ACTIVE_KEPT_MS {
            let mut active = Vec::from_iter(
                self.loaded
                    .values()
                    .filter(|it| now.saturating_sub(it.career.dug_at) < ACTIVE_FOR_MS),
            );
            active.sort_unstable_by_key(|it| Reverse(it.career.dug_at));
            self.active = (
                active
                    .into_iter()
                    .take(ACTIVE_SHOWN)
                    .map(Digger::message)
                    .collect(),
                now,
            );
        }
        self.active.0.clone()
    }
}
