//! What a gateway remembers of its visitors: one small file each.

use std::fs::{self, File};
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::SystemTime;

use sweepers_gateway::Memories;
use sweepers_play::platform::Memory;

use crate::profile::{read_memory, write_memory};

/// Keys cost nothing to make, so only this many of the latest visitors are sure to be remembered.
const REMEMBERED: usize = 100_000;

pub struct VisitorFiles {
    folder: PathBuf,
    most: usize,
    new_files: AtomicUsize,
}

impl VisitorFiles {
    pub fn in_folder(folder: PathBuf) -> Self {
        Self { folder, most: REMEMBERED, new_files: AtomicUsize::new(0) }
    }

    fn forget_the_oldest(&self) {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let mut files: Vec<_> =
            entries.filter_map(|it| Some((it.metadata().ok()?.modified().ok()?, it.path()))).collect();
        files.sort_unstable();
        files.iter().rev().skip(self.most).for_each(|(_, path)| _ = fs::remove_file(path));
    }
}

impl Memories for VisitorFiles {
    fn read(&self, key: &str) -> Memory {
        let path = self.folder.join(key);
        _ = File::options().write(true).open(&path).and_then(|file| file.set_modified(SystemTime::now()));
        read_memory(&path)
    }

    fn write(&self, key: &str, memory: &Memory) {
        let path = self.folder.join(key);
        if !path.exists() && self.new_files.fetch_add(1, Ordering::Relaxed).is_multiple_of(self.most / 10) {
            self.forget_the_oldest();
        }
        write_memory(&path, memory);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_of_new_keys_is_bounded_and_a_regular_stays() {
        let folder = tempfile::tempdir().unwrap();
        let (files, mut memory) =
            (VisitorFiles { most: 20, ..VisitorFiles::in_folder(folder.path().into()) }, Memory::default());
        memory.name = Some("ann".to_owned());
        files.write("regular", &memory);
        for key in 0..60 {
            assert!(files.read("regular") == memory);
            files.write(&key.to_string(), &Memory::default());
        }
        assert!(fs::read_dir(folder.path()).unwrap().count() <= 22);
    }
}
