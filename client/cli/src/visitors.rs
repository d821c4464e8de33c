//! What a gateway remembers of its visitors: one small file each.
//!
//! Keys cost nothing to make. So a visitor's file starts in `newcomers/`, where the oldest are deleted,
//! and moves to `visitors/` once they have played. No newcomer can push a file out of there.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, SystemTime};

use sweepers_core::platform::Memory;
use sweepers_limits::read_small_file;
use sweepers_ssh::Memories;

use crate::profile::{parse_memory, write_memory};

/// How many files each of the two folders keeps.
const FILES_PER_FOLDER: usize = 100_000;
/// When `visitors/` is full, a file that has not been used for this long makes room for a new one.
const PLAYERS_KEPT_FOR: Duration = Duration::from_secs(365 * 24 * 60 * 60);

pub struct VisitorFiles {
    players: Folder,
    newcomers: Folder,
}

struct Folder {
    path: PathBuf,
    capacity: usize,
    /// A file that was used within this time is never deleted.
    protected_for: Duration,
    /// How many files may be added before the folder is counted again.
    adds_until_count: AtomicUsize,
    /// How many of those there is room for.
    free_places: AtomicUsize,
}

impl VisitorFiles {
    /// `state` is the gateway's own folder.
    pub fn in_folder(state: &Path) -> Self {
        Self::with_capacity(state, FILES_PER_FOLDER)
    }

    fn with_capacity(state: &Path, capacity: usize) -> Self {
        Self {
            players: Folder::new(state.join("visitors"), capacity, PLAYERS_KEPT_FOR),
            newcomers: Folder::new(state.join("newcomers"), capacity, Duration::ZERO),
        }
    }

    /// Release 407e9d3 kept names here, also those of players whom the server has erased since. This
    /// takes them out, once.
    pub fn remove_names(&self) {
        let done = self.players.path.with_extension("without-names");
        if done.exists() {
            return;
        }
        for entry in fs::read_dir(&self.players.path)
            .into_iter()
            .flatten()
            .flatten()
        {
            if let Some(mut memory) = read_file(&entry.path())
                && memory.name.take().is_some()
            {
                write_memory(&entry.path(), &memory);
            }
        }
        _ = fs::write(done, "");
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

impl Folder {
    fn new(path: PathBuf, capacity: usize, protected_for: Duration) -> Self {
        Self {
            path,
            capacity,
            protected_for,
            adds_until_count: 0.into(),
            free_places: 0.into(),
        }
    }

    /// Returns whether one more file may be added. Counting reads the whole folder, so it is done only
    /// once for each tenth of the capacity.
    fn make_room(&self) -> bool {
        if !take_one(&self.adds_until_count) {
            let batch = self.capacity / 10;
            let files = self.delete_oldest_beyond(self.capacity - batch);
            self.free_places
                .store(self.capacity.saturating_sub(files), Ordering::Relaxed);
            self.adds_until_count.store(batch - 1, Ordering::Relaxed);
        }
        take_one(&self.free_places)
    }

    /// Returns how many files are left.
    fn delete_oldest_beyond(&self, kept: usize) -> usize {
        let entries = fs::read_dir(&self.path).into_iter().flatten().flatten();
        let mut files: Vec<_> = entries
            .filter_map(|entry| Some((entry.metadata().ok()?.modified().ok()?, entry.path())))
            .collect();
        files.sort_unstable();
        let mut left = files.len();
        for (last_used, path) in files.iter().rev().skip(kept) {
            if last_used.elapsed().unwrap_or_default() >= self.protected_for
                && fs::remove_file(path).is_ok()
            {
                left -= 1;
            }
        }
        left
    }
}

/// Subtracts 1 unless the count is 0, and returns whether it did.
fn take_one(count: &AtomicUsize) -> bool {
    count
        .fetch_update(Ordering::Relaxed, Ordering::Relaxed, |count| {
            count.checked_sub(1)
        })
        .is_ok()
}

fn read_file(path: &Path) -> Option<Memory> {
    parse_memory(&read_small_file(path).ok()?).ok()
}

impl Memories for VisitorFiles {
    fn read(&self, key: &str) -> Option<Memory> {
        let path = self.path_of(key);
        _ = File::options()
            .write(true)
            .open(&path)
            .and_then(|file| file.set_modified(SystemTime::now()));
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
    fn a_file_of_the_last_release_loses_its_name_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let mut memory =
            parse_memory(include_bytes!("../../core/tests/fixtures/memory.json")).unwrap();
        write_memory(&folder.path().join("visitors/ann"), &memory);
        let files = VisitorFiles::in_folder(folder.path());
        files.remove_names();
        assert!(memory.name.take().is_some());
        assert!(files.read("ann") == Some(memory));
    }
}
