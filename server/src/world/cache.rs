//! The part of a table that the world's actor has in memory.

use std::collections::HashMap;
use std::hash::Hash;

/// Counts an actor's batches.
pub(super) type Tick = u64;

/// Rows are read outside the actor, and may be overtaken on their way: by a copy that was loaded, changed and
/// dropped again meanwhile. So a row comes with the tick at which it was asked for, and is taken only if nothing
/// that has changed since then has been dropped.
pub(super) struct Cache<Key, Value> {
    entries: HashMap<Key, Entry<Value>>,
    limit: usize,
    now: Tick,
    /// The latest change to anything that has been dropped.
    dropped_change: Option<Tick>,
}

struct Entry<Value> {
    value: Value,
    used: std::cell::Cell<Tick>,
    changed: Option<Tick>,
}

impl<Key: Copy + Eq + Hash, Value> Cache<Key, Value> {
    pub fn new(limit: usize) -> Self {
        Self {
            entries: HashMap::new(),
            limit,
            now: 0,
            dropped_change: None,
        }
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn now(&self) -> Tick {
        self.now
    }

    pub fn get(&self, key: &Key) -> Option<&Value> {
        self.entries
            .get(key)
            .inspect(|entry| entry.used.set(self.now))
            .map(|entry| &entry.value)
    }

    pub fn change(&mut self, key: &Key) -> Option<&mut Value> {
        let entry = self.entries.get_mut(key)?;
        entry.used.set(self.now);
        entry.changed = Some(self.now);
        Some(&mut entry.value)
    }

    pub fn values(&self) -> impl Iterator<Item = &Value> {
        self.entries.values().map(|entry| &entry.value)
    }

    /// Whether what was asked for at that tick is still as it is stored.
    pub fn is_current(&self, asked: Tick) -> bool {
        self.dropped_change.is_none_or(|changed| changed < asked)
    }

    pub fn insert(&mut self, key: Key, value: Value) {
        self.entries.insert(
            key,
            Entry {
                value,
                used: self.now.into(),
                changed: None,
            },
        );
    }

    pub fn remove_if(&mut self, is_unwanted: impl Fn(&Value) -> bool) {
        self.drop_entries(|entry| is_unwanted(&entry.value));
    }

    fn drop_entries(&mut self, mut is_unwanted: impl FnMut(&Entry<Value>) -> bool) {
        for (_, entry) in self.entries.extract_if(|_, entry| is_unwanted(entry)) {
            self.dropped_change = self.dropped_change.max(entry.changed);
        }
    }

    /// Ends a batch, of which everything is stored. Past the limit a tenth goes: first what is not worth
    /// keeping, and then what was used longest ago.
    pub fn end_batch(&mut self, is_worth_keeping: impl Fn(&Value) -> bool) {
        self.now += 1;
        if self.len() > self.limit {
            let rank = |entry: &Entry<Value>| (is_worth_keeping(&entry.value), entry.used.get());
            let mut excess = self.len() - self.limit + self.limit / 10;
            let mut ranks = Vec::from_iter(self.entries.values().map(rank));
            let (lower, &mut last, _) = ranks.select_nth_unstable(excess - 1);
            excess -= lower.iter().filter(|&&it| it < last).count();
            self.drop_entries(|entry| {
                let is_a_tie = rank(entry) == last && excess > 0;
                excess -= usize::from(is_a_tie);
                is_a_tie || rank(entry) < last
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Even keys are not worth keeping.
    fn keys_after_adding(cache: &mut Cache<u32, u32>, key: u32) -> Vec<u32> {
        cache.insert(key, key);
        cache.end_batch(|value| value % 2 == 1);
        Vec::from_iter((0..10).filter(|key| cache.entries.contains_key(key)))
    }

    #[test]
    fn the_worthless_goes_first_and_then_the_least_used() {
        let mut cache = Cache::new(2);
        keys_after_adding(&mut cache, 1);
        assert_eq!(keys_after_adding(&mut cache, 3), [1, 3]);
        assert_eq!(keys_after_adding(&mut cache, 2), [1, 3]);
        cache.get(&1);
        assert_eq!(keys_after_adding(&mut cache, 5), [1, 5]);
    }

    #[test]
    fn a_read_is_refused_once_a_later_change_has_been_dropped() {
        let mut cache = Cache::new(1);
        let asked = cache.now();
        keys_after_adding(&mut cache, 1);
        keys_after_adding(&mut cache, 3);
        cache.change(&3);
        keys_after_adding(&mut cache, 2);
        assert!(cache.is_current(asked));
        assert_eq!(keys_after_adding(&mut cache, 5), [5]);
        assert!(!cache.is_current(asked) && cache.is_current(cache.now()));
    }
}
