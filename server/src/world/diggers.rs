//! The diggers that the world's actor has in memory, and which of them must be stored.
//!
//! A digger's own row is written with each of their moves. The score table is only updated now
//! and then, since writing it each time would double the cost of a move. A digger whose latest
//! score is not in the table yet is called unlisted.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::sync::Arc;

use sweepers_api::pb;
use sweepers_game::Identity;
use sweepers_game::world::DiggerId;

use super::cache::Cache;
use crate::queries::world::{Digger, TableUpdate};
use crate::util::clock::unix_ms;

const MAX_LOADED: usize = 20_000;
/// With more unlisted diggers than this, the score table is updated without waiting for a sweep.
const MAX_UNLISTED: usize = 2_000;
/// The most diggers in the list of active ones.
const MAX_ACTIVE_SHOWN: usize = 100;
/// A digger counts as active for this long after a move.
const ACTIVE_FOR_MS: u64 = 120_000;
/// How long the list of active diggers is reused before it is built again.
const ACTIVE_LIST_TTL_MS: u64 = 1_000;

pub(super) struct LoadedDiggers {
    pub cache: Cache<Identity, Digger>,
    /// The diggers that this batch has changed.
    changed: HashSet<Identity>,
    unlisted: HashSet<Identity>,
    /// The unlisted diggers that the world's log does not name yet. It names them so that their
    /// scores still reach the table after a crash.
    newly_unlisted: Vec<Identity>,
    is_table_update_due: bool,
    active: ActiveDiggers,
}

#[derive(Default)]
struct ActiveDiggers {
    diggers: Arc<[pb::Digger]>,
    built_at_ms: u64,
}

impl LoadedDiggers {
    pub fn new() -> Self {
        Self {
            cache: Cache::new(MAX_LOADED),
            changed: HashSet::new(),
            unlisted: HashSet::new(),
            newly_unlisted: Vec::new(),
            is_table_update_due: false,
            active: ActiveDiggers::default(),
        }
    }

    /// Returns a digger for changing, and notes that the next commit must store them.
    pub fn get_mut(&mut self, who: Identity) -> Option<&mut Digger> {
        self.changed.insert(who);
        if self.unlisted.insert(who) {
            self.newly_unlisted.push(who);
        }
        self.cache.get_mut(&who)
    }

    /// Adds the diggers who were still unlisted when the world was loaded.
    pub fn add_unlisted(&mut self, diggers: Vec<(Identity, Digger)>) {
        for (who, digger) in diggers {
            self.unlisted.insert(who);
            if self.cache.get(&who).is_none() {
                self.cache.insert(who, digger);
            }
        }
        self.request_table_update();
    }

    /// Forgets the digger with this full id. Returns their id in the world if they were in memory.
    pub fn erase(&mut self, full_id: &str) -> Option<DiggerId> {
        let id = self.cache.values().find(|digger| digger.key == full_id)?.id;
        self.cache.remove_if(|digger| digger.id == id);
        self.active = ActiveDiggers::default();
        Some(id)
    }

    /// Makes the next commit update the score table.
    pub fn request_table_update(&mut self) {
        self.is_table_update_due = true;
    }

    /// Takes the diggers whose rows the next commit must write.
    pub fn take_changed(&mut self) -> Vec<Digger> {
        self.changed
            .drain()
            .filter_map(|who| self.cache.get(&who).cloned())
            .collect()
    }

    /// Takes what the next commit must do about the score table.
    pub fn take_table_update(&mut self) -> TableUpdate {
        let newly_unlisted = std::mem::take(&mut self.newly_unlisted);
        let is_due = self.is_table_update_due || self.unlisted.len() > MAX_UNLISTED;
        self.is_table_update_due = false;
        if !is_due || self.unlisted.is_empty() {
            return TableUpdate::Later(newly_unlisted);
        }
        // The table leaves out bots, and players who have never dug.
        let ranked = self
            .unlisted
            .drain()
            .filter_map(|who| self.cache.get(&who))
            .filter(|digger| !digger.is_bot && digger.state.dug_at > 0);
        TableUpdate::Now(ranked.cloned().collect())
    }

    /// Returns the diggers who have moved recently, the most recent first.
    pub fn active(&mut self) -> Arc<[pb::Digger]> {
        let now = unix_ms();
        if now.abs_diff(self.active.built_at_ms) >= ACTIVE_LIST_TTL_MS {
            let mut recent: Vec<&Digger> = self
                .cache
                .values()
                .filter(|digger| now.saturating_sub(digger.state.dug_at) < ACTIVE_FOR_MS)
                .collect();
            recent.sort_unstable_by_key(|digger| Reverse(digger.state.dug_at));
            recent.truncate(MAX_ACTIVE_SHOWN);
            self.active = ActiveDiggers {
                diggers: recent.into_iter().map(Digger::message).collect(),
                built_at_ms: now,
            };
        }
        self.active.diggers.clone()
    }
}
