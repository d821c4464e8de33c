//! A bounded cache of database rows, for the world's sectors and diggers.
//!
//! Rows are read outside the actor, so a row can be out of date by the time that it arrives:
//! meanwhile another copy may have been loaded, changed and evicted. To detect that, each read is
//! stamped with the batch in which it was requested. It is accepted only if no entry that has
//! changed since then has been evicted.

use std::cell::Cell;
use std::collections::HashMap;
use std::hash::Hash;

/// Counts an actor's batches, and serves as the cache's clock.
pub(super) type BatchNumber = u64;

pub(super) struct Cache<Key, Value> {
    entries: HashMap<Key, CacheEntry<Value>>,
    /// The most entries that are kept from one batch to the next.
    capacity: usize,
    current_batch: BatchNumber,
    /// The latest batch that changed an entry which has since been removed.
    last_removed_change: Option<BatchNumber>,
}

struct CacheEntry<Value> {
    value: Value,
    last_used: Cell<BatchNumber>,
    last_changed: Option<BatchNumber>,
}

impl<Key: Copy + Eq + Hash, Value> Cache<Key, Value> {
    pub fn new(capacity: usize) -> Self {
        Self {
            entries: HashMap::new(),
            capacity,
            current_batch: 0,
            last_removed_change: None,
        }
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn current_batch(&self) -> BatchNumber {
        self.current_batch
    }

    /// Returns a value, and marks it as used.
    pub fn get(&self, key: &Key) -> Option<&Value> {
        let entry = self.entries.get(key)?;
        entry.last_used.set(self.current_batch);
        Some(&entry.value)
    }

    /// Returns a value, and marks it as used and changed.
    pub fn get_mut(&mut self, key: &Key) -> Option<&mut Value> {
        let entry = self.entries.get_mut(key)?;
        entry.last_used.set(self.current_batch);
        entry.last_changed = Some(self.current_batch);
        Some(&mut entry.value)
    }

    pub fn values(&self) -> impl Iterator<Item = &Value> {
        self.entries.values().map(|entry| &entry.value)
    }

    /// Changing a value through this does not count as using it.
    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.entries.values_mut().map(|entry| &mut entry.value)
    }

    /// Whether a row that was requested in that batch, and is not in the cache, is sure to be the
    /// same as the stored one.
    pub fn is_read_current(&self, requested_in: BatchNumber) -> bool {
        self.last_removed_change
            .is_none_or(|changed| changed < requested_in)
    }

    pub fn insert(&mut self, key: Key, value: Value) {
        let entry = CacheEntry {
            value,
            last_used: Cell::new(self.current_batch),
            last_changed: None,
        };
        self.entries.insert(key, entry);
    }

    pub fn remove_if(&mut self, should_remove: impl Fn(&Value) -> bool) {
        self.remove_entries(|entry| should_remove(&entry.value));
    }

    fn remove_entries(&mut self, mut should_remove: impl FnMut(&CacheEntry<Value>) -> bool) {
        for (_, entry) in self.entries.extract_if(|_, entry| should_remove(entry)) {
            self.last_removed_change = self.last_removed_change.max(entry.last_changed);
        }
    }

    /// Ends a batch, all of whose changes must have been stored. If the cache is over its capacity,
    /// it shrinks to nine tenths of that, so that the next batches need not evict again.
    pub fn end_batch(&mut self, is_worth_keeping: impl Fn(&Value) -> bool) {
        self.current_batch += 1;
        if self.len() > self.capacity {
            let count = self.len() - self.capacity + self.capacity / 10;
            self.evict(count, is_worth_keeping);
        }
    }

    /// Removes `count` entries: first those not worth keeping, and then the least recently used.
    fn evict(&mut self, count: usize, is_worth_keeping: impl Fn(&Value) -> bool) {
        let rank =
            |entry: &CacheEntry<Value>| (is_worth_keeping(&entry.value), entry.last_used.get());
        let mut ranks: Vec<_> = self.entries.values().map(rank).collect();
        let (lower, &mut cutoff, _) = ranks.select_nth_unstable(count - 1);
        // Every entry below the cutoff goes, and as many at the cutoff as make up the count.
        let mut ties_to_remove = count - lower.iter().filter(|&&rank| rank < cutoff).count();
        self.remove_entries(|entry| {
            if rank(entry) == cutoff && ties_to_remove > 0 {
                ties_to_remove -= 1;
                return true;
            }
            rank(entry) < cutoff
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Adds `key` in a new batch, and returns the keys left. Even keys are not worth keeping.
    fn keys_after_adding(cache: &mut Cache<u32, u32>, key: u32) -> Vec<u32> {
        cache.insert(key, key);
        cache.end_batch(|value| value % 2 == 1);
        Vec::from_iter((0..10).filter(|key| cache.entries.contains_key(key)))
    }

    #[test]
    fn entries_not_worth_keeping_are_evicted_before_the_least_recently_used() {
        let mut cache = Cache::new(2);
        keys_after_adding(&mut cache, 1);
        assert_eq!(keys_after_adding(&mut cache, 3), [1, 3]);
        assert_eq!(keys_after_adding(&mut cache, 2), [1, 3]);
        cache.get(&1);
        assert_eq!(keys_after_adding(&mut cache, 5), [1, 5]);
    }

    #[test]
    fn a_read_is_refused_once_a_later_change_has_been_evicted() {
        let mut cache = Cache::new(1);
        let requested_in = cache.current_batch();
        keys_after_adding(&mut cache, 1);
        keys_after_adding(&mut cache, 3);
        cache.get_mut(&3);
        keys_after_adding(&mut cache, 2);
        assert!(cache.is_read_current(requested_in));
        assert_eq!(keys_after_adding(&mut cache, 5), [5]);
        assert!(
            !cache.is_read_current(requested_in) && cache.is_read_current(cache.current_batch())
        );
    }
}
