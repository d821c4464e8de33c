//! Stores each visitor's settings in one small file.
//!
//! Anybody can make any number of SSH keys, so the number of files must be bounded. A visitor's
//! file starts in `newcomers/`, where the least recently used are deleted, and moves to `visitors/`
//! once they have played. So a flood of new keys cannot push out a player's file.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, SystemTime};

use sweepers_core::platform::Memory;
use sweepers_limits::read_small_file;
use sweepers_ssh::VisitorStore;

use crate::storage::{parse_memory, write_memory};

/// How many files each of the two folders keeps.
const MAX_FILES_PER_FOLDER: usize = 100_000;
/// When `visitors/` is full, a file that has not been used for this long is deleted to make room.
const PLAYER_RETENTION: Duration = Duration::from_secs(365 * 24 * 60 * 60);

pub struct VisitorFiles {
    players: BoundedFolder,
    newcomers: BoundedFolder,
}

/// A folder that holds at most `capacity` files.
struct BoundedFolder {
    path: PathBuf,
    capacity: usize,
    /// A file that was used within this time is never deleted.
    protected_for: Duration,
    /// How many files may be added before the folder is counted again.
    adds_until_recount: AtomicUsize,
    /// How many more files fit, going by the last count.
    free_slots: AtomicUsize,
}

impl VisitorFiles {
    /// `state` is the gateway's own folder.
    pub fn in_folder(state: &Path) -> Self {
        Self::with_capacity(state, MAX_FILES_PER_FOLDER)
    }

    fn with_capacity(state: &Path, capacity: usize) -> Self {
        Self {
            players: BoundedFolder::new(state.join("visitors"), capacity, PLAYER_RETENTION),
            newcomers: BoundedFolder::new(state.join("newcomers"), capacity, Duration::ZERO),
        }
    }

    /// Removes players' names from the files, once. The first release stored them here, even for
    /// players whom the server has erased since.
    pub fn remove_names(&self) {
        let marker = self.players.path.with_extension("without-names");
        if marker.exists() {
            return;
        }
        for entry in entries_of(&self.players.path) {
            if let Some(mut memory) = read_file(&entry.path())
                && memory.name.take().is_some()
            {
                write_memory(&entry.path(), &memory);
            }
        }
        _ = fs::write(marker, "");
    }

    fn path_of(&self, key: &str) -> PathBuf {
        let as_player = self.players.path.join(key);
        if as_player.exists() {
            as_player
        } else {
            self.newcomers.path.join(key)
        }
    }
}

impl BoundedFolder {
    fn new(path: PathBuf, capacity: usize, protected_for: Duration) -> Self {
        Self {
            path,
            capacity,
            protected_for,
            adds_until_recount: 0.into(),
            free_slots: 0.into(),
        }
    }

    /// Returns whether one more file may be added. Counting reads the whole folder, so it is done
    /// only once in a batch of additions, a tenth of the capacity, and makes room for the whole
    /// batch.
    fn make_room(&self) -> bool {
        if !try_decrement(&self.adds_until_recount) {
            let batch = self.capacity / 10;
            let files = self.delete_oldest_beyond(self.capacity - batch);
            self.free_slots
                .store(self.capacity.saturating_sub(files), Ordering::Relaxed);
            self.adds_until_recount.store(batch - 1, Ordering::Relaxed);
        }
        try_decrement(&self.free_slots)
    }

    /// Deletes all but the `kept` most recently used files, unless they are protected. Returns how
    /// many files remain.
    fn delete_oldest_beyond(&self, kept: usize) -> usize {
        let entries = entries_of(&self.path);
        let mut files: Vec<_> = entries
            .filter_map(|entry| Some((entry.metadata().ok()?.modified().ok()?, entry.path())))
            .collect();
        files.sort_unstable();
        let mut remaining = files.len();
        for (last_used, path) in files.iter().rev().skip(kept) {
            if last_used.elapsed().unwrap_or_default() >= self.protected_for
                && fs::remove_file(path).is_ok()
            {
                remaining -= 1;
            }
        }
        remaining
    }
}

/// Subtracts 1 unless the count is 0, and returns whether it did.
fn try_decrement(count: &AtomicUsize) -> bool {
    count
        .fetch_update(Ordering::Relaxed, Ordering::Relaxed, |count| {
            count.checked_sub(1)
        })
        .is_ok()
}

/// A folder that is missing or cannot be read has no entries.
fn entries_of(folder: &Path) -> impl Iterator<Item = fs::DirEntry> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

fn read_file(path: &Path) -> Option<Memory> {
    parse_memory(&read_small_file(path).ok()?).ok()
}

impl VisitorStore for VisitorFiles {
    fn read(&self, key: &str) -> Option<Memory> {
        let path = self.path_of(key);
        // The time of modification serves as the time of last use.
        if let Ok(file) = File::options().write(true).open(&path) {
            _ = file.set_modified(SystemTime::now());
        }
        read_file(&path)
    }

    fn write(&self, key: &str, memory: &Memory) {
        let path = self.path_of(key);
        if path.exists() || self.newcomers.make_room() {
            write_memory(&path, memory);
        }
    }

    fn mark_as_player(&self, key: &str) {
        let as_newcomer = self.newcomers.path.join(key);
        if as_newcomer.exists() && self.players.make_room() {
            _ = fs::create_dir_all(&self.players.path);
            _ = fs::rename(as_newcomer, self.players.path.join(key));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_of_new_keys_is_bounded_and_pushes_out_nobody_who_has_played() {
        let folder = tempfile::tempdir().unwrap();
        let files = VisitorFiles::with_capacity(folder.path(), 20);
        let mut memory = Memory::default();
        memory.has_played_bots = true;
        files.write("player", &memory);
        files.mark_as_player("player");

        for key in (0..100).map(|number| number.to_string()) {
            files.write(&key, &Memory::default());
            files.mark_as_player(&key);
        }
        assert!(files.read("player") == Some(memory));
        assert!(files.read("99").is_some());
        for name in ["visitors", "newcomers"] {
            assert!(fs::read_dir(folder.path().join(name)).unwrap().count() <= 20);
        }
    }

    #[test]
    fn a_file_of_the_first_release_loses_its_name_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let mut memory =
            parse_memory(include_bytes!("../../../core/tests/fixtures/memory.json")).unwrap();
        write_memory(&folder.path().join("visitors/ann"), &memory);
        let files = VisitorFiles::in_folder(folder.path());
        files.remove_names();
        assert!(memory.name.take().is_some());
        assert!(files.read("ann") == Some(memory));
    }
}
